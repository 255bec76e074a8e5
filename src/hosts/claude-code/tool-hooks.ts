// What happens before and after a tool call, for both transports. It uses nothing of Node's, and no zod: loading that
// would double what a command hook adds to every call. Each field is narrowed where it is read.
import { receiptFile, receiptsFolder, seatFile, sessionFile } from "../../session/session-places.ts";
import { APPROVAL } from "../../guard/control-rules.ts";
import type { Scope } from "../../guard/scope.ts";
import { judgeSeatRead, narrowedSearch } from "../../guard/seat-reads.ts";
import { canWrite, type Decision, judgeToolCall, type ToolCall } from "../../guard/tool-calls.ts";
import { type Outcome, receiptOf } from "./receipts.ts";
import type { Disk, Site } from "./site.ts";

export interface ToolUse extends ToolCall {
  id: string;
  session: string;
  cwd: string;
  agentId?: string;
}

/** `rewritten` replaces the call's input. */
export type Ruling = Decision & { rewritten?: Record<string, unknown> };

export type Policy = Pick<Scope, "tests" | "evidenceDir">;

const READING_TOOLS = ["Read", "Grep", "Glob"];

/** A config that cannot be read leaves the defaults in force. The session's start and `crucible` say what is wrong with it. */
export async function policyOf(disk: Disk, { root }: Site): Promise<Policy> {
  let config: Partial<Record<keyof Policy, unknown>> = {};
  try {
    config = { ...JSON.parse((await disk.read(`${root}/.crucible/config.json`))?.trim() ?? "{}") };
  } catch {}
  const { tests, evidenceDir } = config;
  return {
    tests: tests === "run" || tests === "allow" ? tests : "forbid",
    evidenceDir: typeof evidenceDir === "string" && /^(?!.*\.\.)[^/]/.test(evidenceDir) ? evidenceDir : "evidence",
  };
}

export async function ruleOn(disk: Disk, site: Site, policy: Policy, use: ToolUse): Promise<Ruling> {
  const scope = { ...policy, root: site.root, cwd: use.cwd };
  if (READING_TOOLS.includes(use.tool)) return ruleOnRead(disk, scope, use);
  // From a worktree, the first checkout's switches and evidence are still out of bounds.
  const atHome =
    site.home === site.root ? undefined : judgeToolCall(use, { ...scope, root: site.home, tests: "allow" });
  const decision = atHome?.decision === "deny" ? atHome : judgeToolCall(use, scope);
  if (decision.decision !== "ask" || decision.reason !== APPROVAL.reason) return decision;
  return { ...decision, reason: (await disk.read(sessionFile(site.root, use.session, "consent"))) ?? decision.reason };
}

async function ruleOnRead(disk: Disk, scope: Scope, use: ToolUse): Promise<Ruling> {
  const hidden = use.agentId && (await disk.read(seatFile(scope.root, use.agentId, "hidden")))?.split("\n");
  if (!hidden) return { decision: "allow" };
  const denial = judgeSeatRead(use, scope, hidden, use.session);
  if (denial) return { decision: "deny", ...denial };
  return { decision: "allow", rewritten: use.tool === "Grep" ? narrowedSearch(use, hidden, use.session) : undefined };
}

/** Notes that the turn may change the tree. `join` takes the mark first where the session has none, as in a new worktree. */
export async function noteWriting(
  disk: Disk,
  { root }: Site,
  use: ToolUse,
  join: () => Promise<unknown>,
): Promise<void> {
  const flag = sessionFile(root, use.session, "wrote");
  if ((await disk.exists(flag)) || !canWrite(use)) return;
  if (!(await disk.exists(sessionFile(root, use.session, "record")))) await join().catch(() => undefined);
  await disk.create(flag, "");
}

/** A receipt that cannot be written never costs the user a tool call. The folder is made only where it is git-ignored. */
export async function leaveReceipt(
  disk: Disk,
  site: Site,
  policy: Policy,
  use: ToolUse,
  outcome: Outcome,
): Promise<void> {
  if (use.id === "" || !(await disk.exists(receiptsFolder(site.root, policy.evidenceDir)))) return;
  await disk
    .create(receiptFile(site.root, policy.evidenceDir, use.id), receiptOf(site.root, use, outcome))
    .catch(() => undefined);
}
