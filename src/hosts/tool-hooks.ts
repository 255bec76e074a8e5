// What happens before and after a tool call. The mod runs this too, so it uses nothing of Node's, and no zod: loading that
// would double what a command hook adds to every call. Each field is narrowed where it is read.
import { askingIn } from "../guard/control-rules.ts";
import { type Decision, judgeToolEffects, mayWrite } from "../guard/effects.ts";
import { judgeKnowingProduct, REASONS } from "../guard/scope.ts";
import { linesThatMayPublish } from "../guard/publications.ts";
import { checkoutFile, inboxFile, receiptFile, receiptsFolder } from "../session/session-files.ts";
import { type HookReply, PROCEED, type SessionEvent, type ToolOutcome, type ToolUse } from "./protocol.ts";
import { type ActiveCheckout, leaveEvent, peekAt } from "./active-checkout.ts";

export interface ToolHook extends ActiveCheckout {
  session: string;
  cwd: string;
  /** An agent that the engine started is guarded, but has no work of its own to prove. */
  isRole: boolean;
  /** Hands over whatever needs git or the engine. */
  send: (event: SessionEvent) => Promise<HookReply>;
}

export async function beforeTool(hook: ToolHook, use: ToolUse): Promise<HookReply> {
  const ruling = await judge(hook, use);
  if (ruling.decision === "deny") {
    await leaveReceipt(hook, use, { rule: ruling.rule });
    return { type: "deny", reason: `Crucible: ${ruling.reason}` };
  }
  if (hook.isRole) return ruling.decision === "ask" ? { type: "ask", reason: ruling.reason } : PROCEED;

  const asking = askingIn(use.effects);
  if (asking) await leaveEvent(hook, { type: "agent.asking", session: hook.session });
  if (asking === "alone") return { type: "allow" };
  // A full or read-only disk is for the end of the turn to report. It is no reason to refuse the call.
  await noteWriting(hook, use).catch(() => undefined);

  const lines = linesThatMayPublish(use.tool, use.effects, hook);
  const gate = lines.length > 0 ? await hook.send({ type: "work.publishing", lines }) : undefined;
  if (gate?.type === "deny") {
    await leaveReceipt(hook, use, { rule: "unproven-push" });
    return gate;
  }
  if (ruling.decision !== "ask") return gate ?? PROCEED;
  const commands = ruling.reason === REASONS.consent && (await peekAt(hook))?.works?.[0]?.consent;
  return { type: "ask", reason: commands || ruling.reason };
}

/** With the result of a call of its own, the agent gets whatever the user has typed meanwhile. */
export async function afterTool(hook: ToolHook, use: ToolUse, outcome: ToolOutcome): Promise<void> {
  const { disk, root, session, isRole } = hook;
  if (!isRole && use.agentId === undefined && (await disk.exists(checkoutFile(root))))
    await leaveEvent(hook, { type: "tool.ended", session }).catch(() => undefined);
  await leaveReceipt(hook, use, outcome);
}

/** A receipt that cannot be written never costs the user a tool call. The folder is made only where it is git-ignored. */
async function leaveReceipt(hook: ToolHook, use: ToolUse, outcome: ToolOutcome): Promise<void> {
  const { disk, root, evidenceDir, session } = hook;
  if (use.id === "" || !(await disk.exists(receiptsFolder(root, evidenceDir)))) return;
  // Loaded here, since setting up the rules for secrets would slow every call that is only judged.
  const { receiptOf } = await import("./receipts.ts");
  const path = receiptFile(root, evidenceDir, use.id);
  if (await disk.exists(path)) return;
  await disk.write(path, receiptOf(root, session, use, outcome)).catch(() => undefined);
}

async function judge(hook: ToolHook, { effects }: ToolUse): Promise<Decision> {
  // From a worktree, the first checkout's switches and evidence are still out of bounds.
  const atHome = hook.home !== hook.root && judgeToolEffects(effects, { ...hook, root: hook.home, tests: "allow" });
  if (atHome && atHome.decision === "deny") return atHome;
  return judgeKnowingProduct(
    (isProduct) => judgeToolEffects(effects, { ...hook, isProduct }),
    async (paths) => {
      const reply = await hook.send({ type: "files.doubted", paths });
      return (reply.type === "proceed" && reply.productFiles) || [];
    },
  );
}

/** Notes that the turn may change the tree. A session with no mark here, as in a new worktree, takes one first. */
async function noteWriting(hook: ToolHook, { effects }: ToolUse): Promise<void> {
  const { disk, root, session, send } = hook;
  const event = { type: "agent.writing", session } as const;
  if ((await disk.exists(inboxFile(root, event))) || !mayWrite(effects)) return;
  if (!(await peekAt(hook))?.sessions?.some(({ id }) => id === session))
    await send({ type: "session.started" }).catch(() => undefined);
  await leaveEvent(hook, event);
}
