// What is stored of a checkout, and the events that change it.
import * as z from "zod";
import type { Config } from "../schemas/config.ts";
import { HOST_NAMES } from "../schemas/hosts.ts";

const baseSchema = z.object({ tree: z.string(), commit: z.string().nullable() });

const markedTurnSchema = baseSchema.extend({
  /** The length of HEAD's reflog, and the time in seconds: what git did after these happened since the mark. */
  moves: z.int(),
  at: z.int(),
  /** The commits that were there already, though dated no earlier than `at`. */
  seen: z.array(z.string()).optional(),
  /** When its turn ended, once it has. */
  until: z.int().optional(),
});

const markSchema = markedTurnSchema.extend({
  /** How git's logs stood. */
  logs: z.string().optional(),
  /** The last turns that could write and left nothing in the tree. They may have left commits on another branch. */
  earlier: z.array(markedTurnSchema).optional(),
});

const messageSchema = z.object({
  /** The user's message or answer, or the plan that they approved. */
  text: z.string(),
  isPlan: z.boolean().optional(),
  /** The agent's question that `text` answers. */
  question: z.string().optional(),
});

const exchangeSchema = messageSchema.extend({
  number: z.int(),
  session: z.string(),
  /** It came with a command, as the whole of its task. */
  isStated: z.boolean().optional(),
  /** How the agent ended the turn, if that turn changed nothing. */
  reply: z.string().optional(),
});

const turnSchema = z.object({
  /** The host's name for it, where it has one. */
  id: z.string().optional(),
  received: z.array(messageSchema),
  /** Typed while the agent was at work, and not yet passed to it. */
  queued: z.array(messageSchema),
  /** The tree when the last of those was typed. */
  queuedOn: z.string().optional(),
  /** The number of its first exchange, once a proof in the middle of it has taken that into the conversation. */
  from: z.int().optional(),
  /** It has made a call that can write. */
  hasWritten: z.boolean().optional(),
  /** The agent ran `crucible next --ask`. */
  isAsking: z.boolean().optional(),
});

const sessionSchema = z.object({
  id: z.string(),
  host: z.enum(HOST_NAMES),
  model: z.string().optional(),
  /** The host's process, where one process serves one session. */
  pid: z.int().positive().optional(),
  /** A person is there. */
  isInteractive: z.boolean(),
  heardAt: z.number(),
  hasEnded: z.boolean().optional(),
  isPaused: z.boolean().optional(),
  /** A command that the user typed is running. */
  isInCommand: z.boolean().optional(),
  /** A shell that may write was still running when its last turn ended. */
  hasShell: z.boolean().optional(),
  /** The agent's last message, until the user answers it. */
  reply: z.string().optional(),
  turn: turnSchema.optional(),
});

const workSchema = z.object({
  /** When it was first left unproven, which also names it. */
  since: z.number(),
  /** The session that is answerable for it. */
  session: z.string(),
  /** That session took it over from one that has gone, and is not to be woken for it. */
  isAdopted: z.boolean().optional(),
  /** Where it began. */
  mark: markSchema,
  /** The files as the last turn left them, and the mark as git had moved it by then. */
  tree: z.string(),
  base: baseSchema,
  /** The base if the work before it has to be taken in. */
  wholeBase: baseSchema.optional(),
  head: z.object({ branch: z.string().nullable(), commit: z.string().nullable() }),
  frozenAt: z.number(),
  /** It has gone into a stash, or stayed on another branch, so no later work builds on it. */
  isAside: z.boolean().optional(),
  /** The numbers of the first exchange of its task, and of the last that a run has seen. */
  from: z.int(),
  judgedUpTo: z.int().optional(),
  due: z.enum(["soon", "afterTurn", "onRequest"]),
  /** The user asked for its proof, so neither a pause nor `enforce` puts the next one off. */
  isOrdered: z.boolean().optional(),
  /** The last run that was driven for it. */
  run: z.string().optional(),
  /** That run is a forge. `through` is the key of the phase that it is to stop after. */
  forge: z.object({ isOpen: z.boolean(), isBriefed: z.boolean(), through: z.string().optional() }).optional(),
  /** What that run waits for the user to agree to. */
  consent: z.string().optional(),
});

export const checkoutSchema = z.object({
  /** The files when they last held nothing new of an agent's. A turn's work is what differs from it. */
  mark: markSchema.optional(),
  /** The config's hash, and whether the gate's folder was there, as the user last left them. */
  config: z.string().optional(),
  hadGate: z.boolean().optional(),
  sessions: z.array(sessionSchema),
  /** What finished turns have received, oldest first. */
  conversation: z.array(exchangeSchema),
  /** Oldest first. The machine's state is that of the first, and the rest wait for it. */
  works: z.array(workSchema),
  /** The process that is proving the first. */
  proof: z.object({ work: z.number(), pid: z.int(), upTo: z.int() }).optional(),
  /** The last changes that were proved. */
  proved: z.array(z.object({ base: z.string(), tree: z.string() })),
  /** How often an agent has been sent back to its work since the user last typed. */
  sentBack: z.int(),
  /** When the user last typed, or a turn last ended. */
  activeAt: z.number(),
});

export type Checkout = z.infer<typeof checkoutSchema>;
export type Mark = z.infer<typeof markSchema>;
export type Message = z.infer<typeof messageSchema>;
export type Exchange = z.infer<typeof exchangeSchema>;
export type Turn = z.infer<typeof turnSchema>;
export type Session = z.infer<typeof sessionSchema>;
export type Work = z.infer<typeof workSchema>;

/** The files at one moment, beside the checkout's marks. */
export interface Frozen {
  mark: Mark;
  head: Work["head"];
  /** The checkout's mark, moved by what git has brought since. */
  base: Work["base"];
  /** The same for each work's mark, by its `since`. */
  bases: Record<number, Work["base"]>;
  /** The files are proved as they are, or are back where a proved change began. */
  isProved: boolean;
}

/** How the user has left things. */
export type Settings = Pick<Checkout, "mark" | "config" | "hadGate">;

export type Place = "here" | "aside" | "undone";

export interface ProofEnd {
  /** `undecided`: the request failed, or its verdict is about something else. */
  outcome: "complete" | "nothing" | "refused" | "executing" | "consent" | "halted" | "interrupted" | "undecided";
  /** What the run adds to the record of the work. */
  learned?: Partial<Pick<Work, "run" | "forge" | "consent" | "isOrdered" | "mark" | "base" | "due">>;
  /** The agent drove it, and could still spoil its evidence before the turn ends. */
  isAgents?: boolean;
}

type Of<Type extends string, Fields = object> = { type: Type; session: string; at: number } & Fields;

export type TurnEnded = Of<
  "turn.ended",
  {
    reply: string;
    /** Missing if the turn cannot have changed any. */
    files?: Frozen;
    enforce?: Config["enforce"];
    isInterrupted?: boolean;
    hasShell?: boolean;
    /** Another live session has a forge under way, which will judge whatever this turn changed. */
    isHeld?: boolean;
  }
>;

export type CheckoutEvent =
  | Of<"session.joined", { record: Omit<Session, "id" | "heardAt">; settings: Settings }>
  | Of<"session.ended" | "command.ended">
  | Of<"user.paused">
  | Of<"work.adopted", { works: number[]; enforce: Config["enforce"]; isSuccessor: boolean }>
  /** With no message, it was a command. `isAtEnter`: the host tells of it when it is typed, not when it is passed on. */
  | Of<"user.typed", { message?: Message; turn?: string; isAtEnter?: boolean; settings: Settings }>
  | Of<"user.answered", { message: Message }>
  | Of<"agent.writing" | "agent.asking" | "tool.ended">
  | TurnEnded
  /** The turn ended in a linked worktree, whose task it is. */
  | Of<"turn.moved">
  | Of<"files.seen", { places: Record<number, Place> }>
  /** A proof is asked for now. `stated` is a task that the user gave with the command. */
  | Of<"proof.requested", { files: Frozen; stated?: string; endsPause: boolean }>
  | Of<"proof.started", { pid: number }>
  | Of<"proof.ended", ProofEnd & { pid: number }>
  /** None could be started. The agent may be able to do something about that. */
  | Of<"proof.failed", { isMendable: boolean }>
  | Of<"agent.woken" | "refusal.passedOn" | "consent.withheld" | "gate.failed">
  /** It was given up, or a run that no session drove has proved it. */
  | Of<"work.closed", { works: number[]; mark?: Mark }>
  | Of<"config.seen", { config: string | undefined }>;

export type EventOf<Type extends CheckoutEvent["type"]> = CheckoutEvent & { type: Type };
