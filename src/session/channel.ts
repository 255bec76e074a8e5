// A hook runs the engine as a command of the CLI, in a process of its own, which can still halt its run and stop its
// checks when the host kills the hook. These are the messages between them. The mod takes part through the hook.
import * as z from "zod";

const usageSchema = z.object({ inputTokens: z.number(), outputTokens: z.number(), costUsd: z.number() }).partial();

/** The hook's first message. */
export const hookCallSchema = z.object({
  /** Missing where Crucible is off. */
  session: z.string().optional(),
  command: z.string(),
  /** What the user typed after the command. Missing when the hook acts by itself. */
  typed: z.string().optional(),
  /** The push that is waiting for this proof. */
  publication: z.object({ refs: z.array(z.string()), commitsAll: z.boolean() }).optional(),
  /** The proof is of the files as the last turn left them, and a turn's end waits for it or does not. */
  proof: z.enum(["awaited", "background"]).optional(),
  /** The mod is there, to fill roles with subagents and to put questions to the user. */
  hasMod: z.boolean(),
  isInteractive: z.boolean(),
});

export const answerSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("role.answered"), id: z.int(), text: z.string(), usage: usageSchema }),
  z.object({ type: z.literal("role.failed"), id: z.int(), error: z.string(), usage: usageSchema }),
  /** `agrees` is missing if a question that can wait was not put, because the user is busy. */
  z.object({ type: z.literal("user.answered"), id: z.int(), agrees: z.boolean().optional() }),
]);

export type HookCall = z.infer<typeof hookCallSchema>;
export type ModAnswer = z.infer<typeof answerSchema>;

export interface RoleWanted {
  type: "role.wanted";
  role: string;
  prompt: string;
  brief: string;
  model?: string;
  cwd: string;
  hidden: string[];
}

export type UserAsked = { type: "user.asked"; question: string; canWait?: boolean };
export type ModQuestion = RoleWanted | UserAsked;

/** Where a command left the session's work, and what each side is to be told. */
export interface Conclusion {
  type: "concluded";
  status: "COMPLETE" | "REFUSED" | "HALTED" | "IN_PROGRESS" | "ABANDONED" | "EXECUTING" | "NOTHING_TO_PROVE";
  toUser: string;
  /** Only if there is something for the agent to do. */
  toAgent?: string;
  /** What the user is told in place of `toUser` while the agent goes on. */
  whileHeld?: string;
  /** What the agent is told of a refusal that it is not sent back for. */
  asNews?: string;
}

export type EngineMessage =
  (ModQuestion & { id: number }) | { type: "withdrawn"; id: number } | { type: "progress"; text: string } | Conclusion;

/** From a proof in the background: for the user, to start a turn with, or to join the agent's next request. */
export type BackgroundMessage = { type: "notice" | "wake" | "news"; text: string };
