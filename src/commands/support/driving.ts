import { join, relative } from "node:path";
import { createInterface } from "node:readline/promises";
import type { Session } from "../../../machines/checkout/records.ts";
import type { Report } from "../../../machines/schemas/report.ts";
import type { Caller } from "../../app/caller.ts";
import { dispatch } from "../../app/dispatch.ts";
import type { SessionOutcome } from "../../app/in-session.ts";
import type { DispatchRequest } from "../../app/requests.ts";
import { UserError } from "../../errors.ts";
import { activationOf } from "../../evidence/activation.ts";
import type { ForgeRun } from "../../evidence/current-run.ts";
import { hiddenFromGit } from "../../evidence/hidden-from-git.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { filesIn, refusedWork } from "../../gate/branch/refused-work.ts";
import { runFacts } from "../../gate/facts.ts";
import { publishViews, reportAsVerified } from "../../gate/shared-views.ts";
import { DAMAGE_ADVICE, verifyRun } from "../../gate/verify.ts";
import { whileHolding } from "../../project/holder.ts";
import type { Project } from "../../project/project.ts";
import { readSession, sessionOfShell } from "../../session/sessions.ts";
import { named, present } from "../../text/phrases.ts";
import { stopNote } from "../../views/phase-states.ts";
import { progressOn } from "../../views/progress.ts";
import { conclusionOf, NOTHING_TO_PROVE } from "../../views/session-conclusion.ts";
import { printable } from "../../views/terminal.ts";
import { verdictText, verificationText, withFileCitations } from "../../views/verdict.ts";
import type { Host } from "../../workflows/host.ts";
import { command, exitCodeOf, invocation, print, projectHere, untilInterrupted } from "./base.ts";
import { hookCall, tellHook } from "./hook-call.ts";
import { confirmThroughMod, progressThroughMod, sessionRoles } from "./session-host.ts";

type RequestFor = (project: Project) => DispatchRequest;

/** A command that drives a run, which damaged evidence refuses. */
export const drivingCommand: typeof command = (definition) =>
  command({
    ...definition,
    refusalIn: (error) =>
      error instanceof DamagedEvidenceError && `${error.message} ${DAMAGE_ADVICE.summary}\nNext: ${DAMAGE_ADVICE.next}`,
  });

/** Holds the project, shows progress, and turns Ctrl-C into a halt. */
export async function driving<T>(work: (project: Project, caller: Caller) => Promise<T>): Promise<T> {
  const project = await projectHere();
  const session = callingSession(project);
  const by = hookCall ? (hookCall.typed === undefined ? "hook" : "user") : session ? "agent" : "user";
  const progress = hookCall ? progressThroughMod() : progressOn(invocation.isJson ? process.stderr : process.stdout);
  const canAsk = hookCall ? hookCall.hasMod && hookCall.isInteractive : process.stdin.isTTY && process.stderr.isTTY;
  let isAsking = false;
  return untilInterrupted((interrupt) => {
    const confirm = (question: string): Promise<boolean> => {
      if (hookCall) return confirmThroughMod(question, interrupt.signal);
      // Nothing is drawn while a question is on the screen, although other orders go on.
      progress.settle();
      isAsking = true;
      return askToRun(question, interrupt).finally(() => (isAsking = false));
    };
    const host: Host = {
      signal: interrupt.signal,
      observe: (run, running) => (isAsking ? undefined : progress.show(run, running)),
      confirm: canAsk ? confirm : undefined,
      delegate: session && sessionRoles(session, hookCall?.hasMod === true),
      hasSubagents: hookCall?.hasMod,
    };
    return whileHolding(project, invocation.id, () => work(project, { by, host, session }), interrupt.signal);
  }).finally(() => progress.settle());
}

/** Sends a request about a task that there must be, and ends with where it stands. */
export async function forging(requestFor: RequestFor, ifNone = "There is no run to go on with."): Promise<Report> {
  const report = await proving(requestFor);
  if (!report) throw new UserError(ifNone);
  return report;
}

/** Undefined where there is nothing to prove. */
export async function proving(requestFor: RequestFor): Promise<Report | undefined> {
  if (hookCall && !hookCall.session) {
    await projectHere();
    throw new UserError("Crucible is off in this project. Type /crucible:enable or /crucible:setup first.");
  }
  const outcome = await driving((project, caller) => dispatch(project, requestFor(project), caller));
  if (!outcome && hookCall) await tellHook(NOTHING_TO_PROVE);
  return outcome && conclude(outcome);
}

/** Ends with the verdict, its evidence and the next command. */
async function conclude(outcome: SessionOutcome): Promise<Report> {
  const { run, brief } = outcome;
  const notes = await notesOn(outcome);
  // A session's next proof takes in what was edited meanwhile.
  const verification = run.status === "COMPLETE" && !hookCall ? await verifyRun(run) : undefined;
  const stale = verification?.status === "STALE" ? verification : undefined;
  const report = reportAsVerified(run, stale);
  if (hookCall) {
    await tellHook(conclusionOf(outcome, notes));
  } else if (brief !== undefined) {
    const orders = conclusionOf(outcome, notes).toAgent ?? "";
    print(orders);
    return Object.assign(report, { next: "crucible next", orders });
  } else {
    const judged = withFileCitations(runFacts(run).report, run);
    const verdict = verdictText(judged, relative(process.cwd(), evidenceOf(run)), notes);
    // The way on is then the verification's.
    print(stale ? verdict.replace(/Next: .*$/, () => verificationText(stale)) : verdict);
  }
  if (stale) await publishViews(run.project, run, stale);
  process.exitCode = exitCodeOf(report.overall);
  return report;
}

/** The session whose hook or shell started this process, if Crucible's hooks are at work in it. */
export function callingSession({ root, gitFolder }: Project): Session | undefined {
  if (hookCall) return hookCall.session === undefined ? undefined : readSession(root, hookCall.session);
  const activation = activationOf(root);
  const isLinkedWorktree = gitFolder !== join(root, ".git");
  return activation === "active" || (activation === "inactive" && isLinkedWorktree) ? sessionOfShell(root) : undefined;
}

export async function notesOn({ run, note, brief, through }: SessionOutcome): Promise<string[]> {
  const { project, status } = run;
  const hidden = status === "COMPLETE" ? await hiddenFromGit(project) : [];
  const refused = status === "COMPLETE" ? filesIn(await refusedWork(project)) : [];
  const remedy = hookCall ? "/crucible:prove" : "`crucible prove`";
  return present(
    note,
    refused.length > 0 &&
      `Earlier work is still refused, so \`verify\` fails: ${named(refused)}. Revert it, or once it is mended have it judged with ${remedy}.`,
    status === "IN_PROGRESS" && brief === undefined && through !== undefined && stopNote(run, through),
    hidden.map(({ problem, remedy }) => `A clone cannot verify this, because ${problem}. ${remedy}`),
  );
}

function evidenceOf({ project, id, status, finished, proofFile }: ForgeRun): string {
  if (proofFile) return proofFile;
  if (!finished) return join(project.evidenceRoot, ...PLACES.report);
  return join(project.root, artifactPath(project, id, status === "REFUSED" ? PLACES.refusal : PLACES.report));
}

async function askToRun(question: string, interrupt: AbortController): Promise<boolean> {
  process.stderr.write(`\n${printable(question)}\n`);
  const { signal } = interrupt;
  const terminal = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: "Run them? [y/N] ",
    signal,
  });
  terminal.once("SIGINT", () => interrupt.abort()).prompt();
  const { value: typed = "" } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  return /^y(?:es)?$/i.test(typed.trim());
}
