// Tells the checkout's machine that a turn has ended, and answers the host by the state that it comes to.
import { existsSync } from "node:fs";
import type { Work } from "../../machines/checkout/records.ts";
import { anotherAtWork, sessionOf } from "../../machines/checkout/turns.ts";
import { messageOf } from "../errors.ts";
import { liveHolder } from "../project/holder.ts";
import { openProject, type Project } from "../project/project.ts";
import { hasAgentsConfig } from "../session/agents-config.ts";
import { readCheckout, send } from "../session/checkout.ts";
import { receiptFile, type StoredCheckout } from "../session/session-files.ts";
import { heldByAnother } from "../session/sessions.ts";
import { endTurn, joinSession, lookAtFiles } from "../session/turns.ts";
import { ESCAPE_HATCHES, type ActiveCheckout } from "./active-checkout.ts";
import { type HookCaller, proveFrozenWork } from "./engine.ts";
import { isGateSetUp, keptOf } from "./idle-turn.ts";
import { type HookReply, PROCEED, type TurnEnd } from "./protocol.ts";

const NOT_COMPLETE = "Crucible: not complete.";
const UNPROVEN = "The files changed in this session, and no run proves the change.";
const LATER = "This work is proved when a later turn ends, or by /crucible:prove.";

function notComplete(why: string): HookReply {
  return { type: "proceed", toUser: `${NOT_COMPLETE} ${why}` };
}

export async function onTurnEnd(ending: TurnEnd, caller: HookCaller, active: ActiveCheckout): Promise<HookReply> {
  const { root, home, evidenceDir } = active;
  const { id } = caller.hostSession;
  const checkout = readCheckout(root);
  const known = sessionOf(checkout, id);
  if (!checkout.hadGate && checkout.works.length === 0 && !(await isGateSetUp(active))) {
    const warning = `Crucible checks nothing until ${evidenceDir}/completion-gate/ exists. Type /crucible:enable to make it.`;
    return { type: "proceed", toUser: warning };
  }
  // A session whose record is lost, or that wrote here from another checkout, may have work that nothing has noted.
  const isLate =
    !known && (sessionOf(readCheckout(home), id)?.turn?.hasWritten || existsSync(receiptFile(root, evidenceDir, id)));
  if (!known && !isLate) return PROCEED;

  return judgeTurn(ending, caller, isLate).catch(async (error: unknown): Promise<HookReply> => {
    const text = `${NOT_COMPLETE} The gate could not run: ${messageOf(error)}`;
    const { sentBack } = await send(active, id, { type: "gate.failed" });
    if (sentBack > 1) return { type: "proceed", toUser: `${text}\nTry /crucible:doctor.` };
    return { type: "hold", toAgent: `${text}\nNext: crucible doctor\n${ESCAPE_HATCHES}`, isFault: true };
  });
}

async function judgeTurn(ending: TurnEnd, caller: HookCaller, isLate: boolean): Promise<HookReply> {
  const { lastMessage, running = [], isInterrupted } = ending;
  const { hostSession, mod } = caller;
  const { id } = hostSession;
  const project = await openProject(caller.cwd);
  const { agents, background } = project.config;
  const before = await joinSession(project, hostSession, { isLate });
  const { turn } = sessionOf(before, id) ?? {};
  const enforce = (await hasAgentsConfig(project, before)) ? "changes" : project.config.enforce;
  const hasProver = (agents.prover ?? agents.default) !== "builtin";
  const held = await forgeOfAnother(project, before, id);
  const facts = { reply: keptOf(lastMessage), hasShell: running.includes("shell"), enforce, isInterrupted };
  const isLastWord = !hasProver || enforce === "runs";
  const checkout = await endTurn(project, before, id, { ...facts, isHeld: held !== undefined }, isLastWord);
  if (held) return turn?.hasWritten ? notComplete(`${held} That run judges what changes here.`) : PROCEED;

  const work = checkout.works.findLast(({ session }) => session === id);
  if (!work) return PROCEED;
  if (work.due === "onRequest") return enforce === "runs" && !isInterrupted ? reminder(project, work) : PROCEED;
  if (work.due === "afterTurn") {
    const other = anotherAtWork(checkout, id);
    if (isInterrupted) return notComplete(`The turn was cut short. ${LATER}`);
    if (other) return notComplete(`The session ${other.id} (process ${other.pid}) is still at work here. ${LATER}`);
    return notComplete("The agent has a question for you. The work will be proved when it is finished.");
  }
  const isInBackground = background && mod !== undefined && hostSession.isInteractive && !work.forge;
  if (isInterrupted || (isInBackground && (checkout.state === "waking" || checkout.state === "consenting")))
    return PROCEED;
  if (checkout.state !== "waiting" && checkout.state !== "proving")
    return work.isAdopted ? PROCEED : reminder(project, work);
  if (!hasProver && !work.isOrdered && !work.forge?.isOpen) return withNoProver(project, id, work);
  if (!isInBackground) return awaitProof(project, caller);
  const isNew = !before.works.some(
    ({ since, tree, due }) => since === work.since && tree === work.tree && due === "soon",
  );
  return isNew
    ? { type: "proceed", toUser: "Crucible: Not proved yet. A proof will follow in the background." }
    : PROCEED;
}

/** The machines of runs are loaded only where there is a forge. */
async function forgeOfAnother(project: Project, { works }: StoredCheckout, id: string): Promise<string | undefined> {
  if (!works.some(({ forge, session }) => forge?.isOpen && session !== id)) return undefined;
  const { currentRun, ifWhole } = await import("../evidence/current-run.ts");
  const run = ifWhole(() => currentRun(project));
  return heldByAnother(run, id);
}

/** Work that lies aside is proved before this turn's, and its verdict is shown too. */
async function awaitProof(project: Project, caller: HookCaller): Promise<HookReply> {
  const { id } = caller.hostSession;
  const holder = liveHolder(project);
  if (holder && holder.command !== "next")
    return notComplete(`\`crucible ${holder.command}\` (process ${holder.pid}) is running here. ${LATER}`);
  const { conclusion, checkout } = await proveFrozenWork(project, caller, "awaited");
  const { status, toUser, toAgent, whileHeld } = conclusion;
  if (checkout.state === "waiting" && checkout.works[0]?.session === id) {
    const later = await awaitProof(project, caller);
    const shown = [status !== "NOTHING_TO_PROVE" && toUser, "toUser" in later && later.toUser].filter(Boolean);
    return { ...later, toUser: shown.join("\n") || undefined } as HookReply;
  }
  if (status === "NOTHING_TO_PROVE") return PROCEED;
  const isHeld = toAgent !== undefined && (status === "EXECUTING" || (await wakes(project, id)));
  return isHeld ? { type: "hold", toAgent, toUser: whileHeld } : { type: "proceed", toUser };
}

async function wakes(project: Project, id: string): Promise<boolean> {
  return (await send(project, id, { type: "agent.woken" })).state === "mending";
}

async function withNoProver(project: Project, id: string, work: Work): Promise<HookReply> {
  await send(project, id, { type: "proof.failed", isMendable: true });
  if (!(await wakes(project, id))) return reminder(project, work);
  const { summary } = await standingOf(project, work);
  const way =
    "No agent is cast as prover. Prove the work with `crucible prove --plan FILE`, or say that it is unproven.";
  return { type: "hold", toAgent: `${NOT_COMPLETE} ${summary}\nNext: ${way}\n${ESCAPE_HATCHES}`, isFault: true };
}

async function reminder(project: Project, work: Work): Promise<HookReply> {
  if ((await lookAtFiles(project)).state === "clean") return PROCEED;
  const { summary, next = "crucible prove" } = await standingOf(project, work);
  return notComplete(`${summary}\nTo go on: ${next.replace(/^crucible /, "/crucible:")}`);
}

/** What the work's own run says of it, if it has one. */
async function standingOf(project: Project, { run }: Work): Promise<{ summary: string; next?: string }> {
  const verified = run === undefined ? undefined : await (await import("../gate/verify.ts")).verify(project);
  if (!verified || verified.runId !== run) return { summary: UNPROVEN };
  return { summary: `${verified.status}: ${verified.summary}`, next: verified.next };
}
