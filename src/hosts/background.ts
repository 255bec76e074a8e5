// Sees a session's unproven work through while the user goes on. The mod starts this, and it ends when nothing is pending.
import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "../../machines/checkout/records.ts";
import { sessionOf } from "../../machines/checkout/turns.ts";
import { startsAt } from "../../machines/session.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { liveHolder } from "../project/holder.ts";
import { openProject, type Project } from "../project/project.ts";
import type { Conclusion, ModAnswer } from "../session/channel.ts";
import { readCheckout, send } from "../session/checkout.ts";
import { stopProof } from "../session/closing.ts";
import { sessionInProcess } from "../session/sessions.ts";
import { afterLostProof, lookAtFiles } from "../session/turns.ts";
import { type HookCaller, type Mod, proveFrozenWork } from "./engine.ts";

const TICK_MS = 250;
const LOOK_MS = 3000;

/** `isOn` says whether Crucible is still on in the checkout. */
type Attended = HookCaller & { mod: Mod; isOn: () => Promise<boolean> };
type Way = "wake" | "news" | "wait";

export async function proveInBackground(started: Attended): Promise<void> {
  let project = await openProject(started.cwd);
  if (!project.config.background || !started.hostSession.isInteractive) return;
  for (; await started.isOn(); await sleep(TICK_MS)) {
    const checkout = await afterLostProof(project);
    // /clear puts a new session in the same process.
    const session = sessionInProcess(checkout, started.hostSession.pid);
    const id = session?.id ?? "";
    const caller = { ...started, hostSession: { ...started.hostSession, id } };
    const { state, works } = checkout;
    if (!works.some((work) => work.session === id && !work.forge)) return;
    if (state !== "waiting" && state !== "proving" && state !== "consenting") return;
    if (state === "proving" || liveHolder(project)) continue;
    if (state === "waiting" ? Date.now() < startsAt(checkout) : isBusy(session)) continue;

    project = await openProject(started.cwd);
    const [work] = (await lookAtFiles(project)).works;
    if (work?.since !== works[0]?.since)
      caller.mod.tell({ type: "notice", text: "The work is undone. There is nothing to prove." });
    else if (state === "waiting") await prove(project, caller, "next");
    else await askForConsent(project, caller, work?.consent ?? "");
  }
}

function isBusy(session: Session | undefined): boolean {
  return session?.turn !== undefined || session?.isInCommand === true;
}

async function prove(project: Project, caller: Attended, command: "next" | "approve"): Promise<void> {
  const [work] = readCheckout(project.root).works;
  const proof = proveFrozenWork(project, caller, "background", command);
  while (!(await Promise.race([proof, sleep(LOOK_MS, undefined, { ref: false })])))
    await ((await caller.isOn()) ? lookAtFiles(project) : stopProof(project)).catch(() => undefined);
  const { conclusion, checkout } = await proof;
  caller.mod.tell({ type: "progress", text: "" });
  if (!(await caller.isOn())) return;
  const isPaused = conclusion.status === "NOTHING_TO_PROVE" && checkout.state === "postponed";
  if (conclusion.toAgent !== undefined && work) await passRefusalOn(project, caller, conclusion, work.since);
  else if (!isPaused && checkout.state !== "consenting") caller.mod.tell({ type: "notice", text: conclusion.toUser });
}

/** The agent is woken only to files that are as they were judged. Otherwise it hears of the refusal as it goes on. */
async function passRefusalOn(project: Project, caller: Attended, refusal: Conclusion, judged: number): Promise<void> {
  const { hostSession, mod, isOn } = caller;
  const { toUser, toAgent = "", whileHeld = "", asNews = "" } = refusal;
  let next = await wayToAgent(project, hostSession.id, judged, true);
  // The wake itself shows the user the refusal.
  mod.tell({ type: "notice", text: next === "wake" ? whileHeld.replace(/\n.*/s, "") : toUser });
  for (let ticks = 1; next === "wait"; ticks++) {
    await sleep(TICK_MS);
    next = await wayToAgent(project, hostSession.id, judged, ticks % (LOOK_MS / TICK_MS) === 0);
  }
  if (next && (await isOn())) mod.tell({ type: next, text: next === "wake" ? toAgent : asNews });
}

/** Undefined once the refusal is of no more concern. While the session is busy, the files are read only if `looks`. */
async function wayToAgent(project: Project, id: string, judged: number, looks: boolean): Promise<Way | undefined> {
  const checkout = readCheckout(project.root);
  const { state } = checkout;
  const [work] = checkout.works;
  const session = sessionOf(checkout, id);
  if (work?.since !== judged || state === "mending" || state === "proving") return undefined;
  if (state !== "waking" || work.session !== id) return "news";
  if (isBusy(session) && !looks) return "wait";
  if (session?.hasEnded || (await fingerprint(project)) !== work.tree) {
    await send(project, id, { type: "refusal.passedOn" });
    return (await lookAtFiles(project)).works[0]?.since === judged ? "news" : undefined;
  }
  return !isBusy(session) && (await send(project, id, { type: "agent.woken" })).state === "mending" ? "wake" : "wait";
}

async function askForConsent(project: Project, caller: Attended, question: string): Promise<void> {
  const { mod, hostSession } = caller;
  const answer = await new Promise<ModAnswer>((resolve) => {
    mod.listen((message) => resolve(message as ModAnswer));
    mod.tell({ type: "user.asked", id: 0, question, canWait: true });
  });
  if (answer.type !== "user.answered" || answer.agrees === undefined) return sleep(LOOK_MS);
  if (answer.agrees) return prove(project, caller, "approve");
  await send(project, hostSession.id, { type: "consent.withheld" });
  mod.tell({ type: "notice", text: "Not complete. It waits for your approval.\nTo go on: /crucible:approve" });
}
