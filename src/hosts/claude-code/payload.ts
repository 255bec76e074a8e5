import * as z from "zod";
import type { Arrival } from "../../session/session-marks.ts";

export const payloadSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  cwd: z.string(),
  entrypoint: z.string().optional(),
  source: z.string().optional(),
  prompt: z.string().default(""),
  command_name: z.string().default(""),
  command_args: z.string().default(""),
  tool_name: z.string().default(""),
  tool_use_id: z.string().default(""),
  tool_input: z.record(z.string(), z.unknown()).default({}),
  tool_response: z
    .object({ agentId: z.string().optional(), status: z.string().optional() })
    .optional()
    .catch(undefined),
  agent_id: z.string().default(""),
  agent_type: z.string().default(""),
  last_assistant_message: z.string().nullish(),
  background_tasks: z.array(z.object({ id: z.string(), type: z.string(), status: z.string() }).partial()).catch([]),
});

export type Payload = z.infer<typeof payloadSchema>;

/** `claude -p` calls itself sdk-cli, though no SDK drives it. */
export function arrivalOf(payload: Payload): Arrival {
  const { CLAUDE_PID, CLAUDE_CODE_ENTRYPOINT, CLAUDE_SESSION_ENTRYPOINT, CLAUDE_AGENT_SDK_VERSION } = process.env;
  const entrypoint = payload.entrypoint ?? CLAUDE_SESSION_ENTRYPOINT ?? CLAUDE_CODE_ENTRYPOINT;
  const isSdk = Boolean(CLAUDE_AGENT_SDK_VERSION) || /^sdk(?!-cli)/.test(entrypoint ?? "");
  return {
    id: payload.session_id,
    pid: Number(CLAUDE_PID) || process.ppid,
    origin: isSdk ? "sdk" : "cli",
    entrypoint,
    isSuccessor: ["clear", "compact", "fork"].includes(payload.source ?? ""),
  };
}
