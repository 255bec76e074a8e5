// Tells the checkout's machine of a session's start, of what the user types, and of a turn's end.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Checkout, Mark, Session, Settings, TurnEnded } from "../../machines/checkout/records.ts";
import { isAgentWriting, sessionOf } from "../../machines/checkout/turns.ts";
import { HOSTS } from "../../machines/schemas/hosts.ts";
import { prepareGate } from "../evidence/activation.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { git } from "../git/git.ts";
import { liveHolder } from "../project/holder.ts";
import type { Project } from "../project/project.ts";
import { stateOfConfig } from "../project/controls.ts";
import { hasAgentsConfig } from "./agents-config.ts";
import { type Happening, readCheckout, send } from "./checkout.ts";
import { keptMessage, questionIn } from "./conversation.ts";
import { freeze, placesOf } from "./frozen-files.ts";
import { markAtHead, takeMark, workingTree } from "./marks.ts";
import { receiptFile, receiptsFolder, type StoredCheckout } from "./session-files.ts";
import { isLive, isSilent, sessionInProcess } from "./sessions.ts";

/** The session that an event comes from, as its host describes it. */
export interface HostSession extends Pick<Session, "id" | "host" | "pid" | "model" | "isInteractive"> {
  origin: "cli" | "sdk";
  entrypoint?: string;
  /** It takes the place of another in the same process, as after /clear. */
  isSuccessor: boolean;
}

export type Joined = StoredCheckout & { hasAdopted: boolean };

interface Arrival {
  /** The host has just started it, so a record with its id is of an earlier process. */
  isStart?: boolean;
  /** It has been at work here with no record, so all that is uncommitted counts as its own. */
  isLate?: boolean;
}

/** Brings the checkout up to date with who is there, and takes over what those who have gone left unproven. */
export async function joinSession(project: Project, hostSession: HostSession, arrival: Arrival = {}): Promise<Joined> {
  const { id, isInteractive, isSuccessor } = hostSession;
  const isGone = (session: Session | undefined): boolean =>
    session?.id === id ? Boolean(session.hasEnded || (arrival.isStart && !isLive(session))) : !isLive(session);
  let checkout = await afterLostProof(project);
  for (const session of checkout.sessions) {
    if (session.turn && (isGone(session) || (session.id !== id && isSilent(session))))
      checkout = await endTurn(project, checkout, session.id, { reply: "", isInterrupted: true });
  }
  const orphans = checkout.works.filter((work) => isGone(sessionOf(checkout, work.session)));
  const works = orphans.flatMap(({ since, forge }) => (isSuccessor || (isInteractive && !forge?.isOpen) ? since : []));
  const { enforce } = project.config;
  const happenings: Happening[] = [
    ...(await arrivalOf(project, checkout, hostSession, arrival.isLate)),
    ...(works.length > 0 ? [{ type: "work.adopted", works, enforce, isSuccessor } as const] : []),
  ];
  if (happenings.length > 0) checkout = await send(project, id, ...happenings);
  return { ...checkout, hasAdopted: works.length > 0 };
}

/** A process that was killed could not say that its proof had ended. */
export async function afterLostProof(project: Project): Promise<StoredCheckout> {
  const checkout = readCheckout(project.root);
  const { proof } = checkout;
  if (!proof || liveHolder(project)?.pid === proof.pid) return checkout;
  return send(project, "", { type: "proof.ended", pid: proof.pid, outcome: "interrupted" });
}

async function arrivalOf(
  project: Project,
  checkout: Checkout,
  hostSession: HostSession,
  isLate = false,
): Promise<Happening[]> {
  const { id, host, pid, isInteractive, isSuccessor } = hostSession;
  const known = sessionOf(checkout, id);
  const model = hostSession.model ?? known?.model;
  const record = { host, pid, model, isInteractive };
  if (known) {
    const isSame = known.pid === pid && known.model === model && known.isInteractive === isInteractive;
    return isSame && !known.hasEnded ? [] : [{ type: "session.joined", record, settings: {} }];
  }
  const mark = isLate ? (checkout.mark ?? (await markAtHead(project))) : await takeMark(project);
  leaveFirstReceipt(project, hostSession, mark);
  // Git brings a clone or a linked worktree the sentinel, but not the gate's folder, which it ignores.
  const isLinked = project.gitFolder !== join(project.root, ".git");
  if (!checkout.mark && (isLinked || (await git(project, ["remote"])) !== "")) prepareGate(project.evidenceRoot);
  // A session that moves into a linked worktree is still at the task that it was given.
  const atHome = isLinked ? sessionOf(readCheckout(join(project.objectFolder, "../..")), id) : undefined;
  const { isPaused } = atHome ?? (isSuccessor ? sessionInProcess(checkout, pid) : undefined) ?? {};
  // Another hook may have joined meanwhile. The turn that it began must stay, or what that has written would go unproved.
  const turn = { received: [], queued: [], ...atHome?.turn, hasWritten: isLate };
  const inTurn = atHome?.turn || isLate ? { turn } : {};
  return [{ type: "session.joined", record: { ...record, isPaused, ...inTurn }, settings: settingsOf(project, mark) }];
}

function leaveFirstReceipt({ root, config, evidenceRoot }: Project, hostSession: HostSession, { tree }: Mark): void {
  const { id, origin, entrypoint } = hostSession;
  prepareEvidenceRoot(evidenceRoot);
  mkdirSync(receiptsFolder(root, config.evidenceDir), { recursive: true });
  const path = receiptFile(root, config.evidenceDir, id);
  const receipt = { event: "SessionStart", session: id, origin, entrypoint, at: new Date().toISOString(), tree };
  if (!existsSync(path)) writeFileSync(path, `${JSON.stringify(receipt)}\n`);
}

/** What differs from these when a turn ends is the agent's doing. */
function settingsOf(project: Project, mark: Mark): Settings {
  return { mark, config: stateOfConfig(project), hadGate: existsSync(join(project.evidenceRoot, "completion-gate")) };
}

/** With no `prompt`, the user typed a command. `hasRun`: that has now run, and what it did to the config is the user's doing. */
export async function userTyped(
  project: Project,
  hostSession: HostSession,
  { prompt, hasRun }: { prompt?: { text: string; turn?: string }; hasRun?: boolean },
): Promise<Joined> {
  const { id, host } = hostSession;
  const checkout = await joinSession(project, hostSession);
  // If a turn was cut short, its end never looked at the config, which would now pass for the user's.
  if (!hasRun) await hasAgentsConfig(project, checkout);
  const mark = await takeMark(project);
  const message = prompt && keptMessage({ ...prompt, question: questionIn(sessionOf(checkout, id)?.reply ?? "") });
  const settings = settingsOf(project, mark);
  const places = isAgentWriting(checkout) ? {} : await placesOf(project, checkout, mark.tree);
  const isAtEnter = HOSTS[host].tellsAtEnter;
  const typed: Happening = { type: "user.typed", message, turn: prompt?.turn, isAtEnter, settings };
  return { ...(await send(project, id, typed, { type: "files.seen", places })), hasAdopted: checkout.hasAdopted };
}

/** Tells the machine what the user has done to the files, unless an agent is at them. */
export async function lookAtFiles(project: Project): Promise<StoredCheckout> {
  const checkout = readCheckout(project.root);
  if (isAgentWriting(checkout)) return checkout;
  const places = await placesOf(project, checkout, await workingTree(project));
  return isAgentWriting(readCheckout(project.root)) ? checkout : send(project, "", { type: "files.seen", places });
}

/** `isLastWord`: the engine will not be asked whether a proof covers the files. */
export async function endTurn(
  project: Project,
  checkout: StoredCheckout,
  id: string,
  ending: Omit<TurnEnded, "type" | "session" | "at" | "files">,
  isLastWord = false,
): Promise<StoredCheckout> {
  const { turn, hasShell } = sessionOf(checkout, id) ?? {};
  const last = checkout.works.at(-1);
  const isInItsHands = last?.due === "afterTurn" || checkout.state === "mending" || checkout.state === "executing";
  const looks = turn?.hasWritten || hasShell || (isInItsHands && last?.session === id);
  const files = looks ? await freeze(project, checkout, isLastWord) : undefined;
  return send(project, id, { type: "turn.ended", enforce: project.config.enforce, ...ending, files });
}
