import { existsSync, rmSync } from "node:fs";
import type { TurnEnding, ProofResult, Turn } from "../../machines/session.ts";
import { messageOf } from "../errors.ts";
import { openProject } from "../project/project.ts";
import { hasAgentsConfig } from "../session/agents-config.ts";
import { workingTree } from "../session/marks.ts";
import { joinSession } from "../session/session-marks.ts";
import { receiptFile, sessionFile } from "../session/session-files.ts";
import { hasWritten, type Mark, readSession, type Session, updateSession } from "../session/sessions.ts";
import type { WorkSurvey } from "../session/survey.ts";
import type { HookCaller, CommandResult } from "./engine.ts";
import { type Holds, readHolds, writeHolds } from "../session/holds.ts";
import { isGateSetUp } from "./idle-turn.ts";
import { nodeDisk } from "./node-disk.ts";
import type { HookReply, SessionEvent } from "./protocol.ts";
import { ESCAPE_HATCHES, type ActiveCheckout } from "./active-checkout.ts";
import { policyOf } from "./policy.ts";

type TurnEnded = Extract<SessionEvent, { type: "turn.ended" }>;

/** What the session machine's steps found. */
interface StepResults {
  survey?: WorkSurvey;
  result?: CommandResult;
}

const MOST_TURNS = 30;
const NOT_COMPLETE = "Crucible: not complete.";
const UNPROVEN = "The files changed in this session, and no run proves the change.";

export async function onTurnEnd(
  { running = [] }: TurnEnded,
  caller: HookCaller,
  checkout: ActiveCheckout,
): Promise<HookReply> {
  const { root, home } = checkout;
  const { id } = caller.hostSession;
  const { evidenceDir } = await policyOf(nodeDisk, checkout);
  const known = readSession(root, id);
  const isSetUp = await isGateSetUp(nodeDisk, checkout, evidenceDir);
  if (!isSetUp && !known?.hadGate && (known?.run ?? known?.completed) === undefined) {
    const warning = `Crucible checks nothing until ${evidenceDir}/completion-gate/ exists. Type /crucible:enable to make it.`;
    return { type: "proceed", toUser: warning };
  }
  // The host wakes the agent when the subagent finishes, and that turn's end is the one to judge.
  if (running.includes("subagent")) return { type: "proceed" };

  // A session whose record is lost, or that wrote here from another checkout, has no `wrote` flag but may have work.
  const isLate = !known && (hasWritten(home, id) || existsSync(receiptFile(root, evidenceDir, id)));
  if (isLate || known?.background) await nodeDisk.create(sessionFile(root, id, "wrote"), "");
  if (!hasWritten(root, id) && !known?.run && !known?.notCompleteOn) return { type: "proceed" };

  const holds = readHolds(root, id);
  return judgeTurn(root, caller, holds, running.includes("shell")).catch((error: unknown): HookReply => {
    const text = `${NOT_COMPLETE} The gate could not run: ${messageOf(error)}`;
    if (holds.hasCrashed) return { type: "proceed", toUser: `${text}\nTry /crucible:doctor.` };
    writeHolds(root, id, { ...holds, hasCrashed: true });
    return { type: "hold", toAgent: `${text}\nNext: crucible doctor\n${ESCAPE_HATCHES}`, isFault: true };
  });
}

async function judgeTurn(root: string, caller: HookCaller, holds: Holds, isShellRunning: boolean): Promise<HookReply> {
  const { hostSession } = caller;
  const project = await openProject(root);
  const session = await joinSession(project, hostSession);
  const turn: Turn = {
    enforce: (await hasAgentsConfig(project, session)) ? "changes" : project.config.enforce,
    isPaused: session.isPaused === true,
    isOrdered: session.isOrdered === true,
    isAsking: hostSession.isInteractive && existsSync(sessionFile(root, session.id, "asking")),
    refusals: holds.refusals,
  };
  // Most turns that could write changed nothing. The machine would end them as idle, so they need not pay to load it.
  const isOrdinary = !turn.isPaused && turn.enforce !== "push" && !session.run && !session.completed;
  const present = isOrdinary ? await workingTree(project) : undefined;
  if (present === session.mark.tree) {
    endTurn(root, session, { notCompleteOn: undefined }, isShellRunning);
    return { type: "proceed" };
  }
  const { endingOf } = await import("../../machines/session.ts");
  const steps: StepResults = {};
  const ending = await endingOf(turn, {
    async survey() {
      const { surveyWork } = await import("../session/survey.ts");
      steps.survey = await surveyWork(project, session, present ?? (await workingTree(project)), holds.tree);
      return steps.survey;
    },
    async prove(): Promise<ProofResult> {
      steps.result = await (await import("./engine.ts")).runCommand({ session: session.id, command: "next" }, caller);
      const { status = "UNPROVED", toAgent } = steps.result.conclusion ?? {};
      return { status, isMendable: toAgent !== undefined };
    },
  });
  const reply = replyTo(ending, steps);
  const tree = steps.survey?.tree;
  if (ending === "mending" || ending === "unprovable")
    writeHolds(root, session.id, { refusals: holds.refusals + 1, tree });
  else if (ending === "notComplete") endTurn(root, session, { notCompleteOn: tree }, isShellRunning);
  else if (ending === "idle" || ending === "complete")
    endTurn(root, session, { notCompleteOn: undefined }, isShellRunning);
  return reply;
}

function replyTo(ending: TurnEnding, { survey, result }: StepResults): HookReply {
  const { toUser, toAgent = "" } = result?.conclusion ?? {};
  const { summary = UNPROVEN, next = "crucible prove" } = survey?.standing ?? {};
  const telling = (text: string): HookReply => ({ type: "proceed", toUser: `${NOT_COMPLETE} ${text}` });
  switch (ending) {
    case "idle":
    case "postponed":
      return { type: "proceed" };
    case "complete":
      return { type: "proceed", toUser };
    case "asking":
      return telling("The agent has a question for you. The work will be proved when it is finished.");
    case "busy":
      return telling(`${survey?.holder} This work is proved when a later turn ends, or by /crucible:prove.`);
    case "notComplete":
      if (toUser) return { type: "proceed", toUser };
      return telling(result ? result.output : `${summary}\nTo go on: ${next.replace(/^crucible /, "/crucible:")}`);
    case "executing":
    case "mending":
      return { type: "hold", toAgent };
    case "unprovable": {
      const command = survey?.standing?.next ?? "crucible prove --plan FILE";
      const way = `No agent is cast as prover. Prove the work with \`${command}\`, or say that it is unproven.`;
      return { type: "hold", toAgent: `${NOT_COMPLETE} ${summary}\nNext: ${way}\n${ESCAPE_HATCHES}`, isFault: true };
    }
  }
}

/** In every other ending the `wrote` flag stays, so that the next turn's end takes the work up. */
function endTurn(
  root: string,
  joined: Session,
  { notCompleteOn }: Pick<Session, "notCompleteOn">,
  isShellRunning: boolean,
): void {
  const session = readSession(root, joined.id) ?? joined;
  const wrote = hasWritten(root, session.id);
  const mark = wrote && !notCompleteOn ? withTurnEnded(session.mark) : session.mark;
  updateSession(root, session, { notCompleteOn, mark, background: wrote && isShellRunning });
  for (const name of ["wrote", "holds"] as const) rmSync(sessionFile(root, session.id, name), { force: true });
}

function withTurnEnded(mark: Mark): Mark {
  const { earlier = [], ...turn } = mark;
  return {
    ...mark,
    earlier: [...earlier, { ...turn, until: Math.floor(Date.now() / 1000) }].slice(-MOST_TURNS),
  };
}
