import { existsSync, rmSync } from "node:fs";
import type { Ending, Proof, Turn } from "../../machines/session.ts";
import { messageOf } from "../errors.ts";
import { openProject } from "../project/project.ts";
import { hasAgentsConfig } from "../session/agents-config.ts";
import { joinSession } from "../session/session-marks.ts";
import { receiptFile, sessionFile } from "../session/session-places.ts";
import { hasWritten, type Mark, readSession, type Session, updateSession } from "../session/sessions.ts";
import type { Findings } from "../session/stop.ts";
import type { Caller, CommandResult } from "./engine.ts";
import { type Holds, readHolds, writeHolds } from "./holds.ts";
import { isGateSetUp } from "./idle-turn.ts";
import { nodeDisk } from "./node-disk.ts";
import type { Reply, SessionEvent } from "./protocol.ts";
import { ESCAPE_HATCHES, type Site } from "./site.ts";
import { policyOf } from "./tool-hooks.ts";

type TurnEnd = Extract<SessionEvent, { type: "turn.ended" }>;

/** What the session machine's steps found. */
interface Steps {
  findings?: Findings;
  result?: CommandResult;
}

const MOST_TURNS = 30;
const NOT_COMPLETE = "Crucible: not complete.";
const UNPROVEN = "The files changed in this session, and no run proves the change.";

export async function onTurnEnd({ running = [] }: TurnEnd, caller: Caller, site: Site): Promise<Reply> {
  const { root, home } = site;
  const { id } = caller.arrival;
  const { evidenceDir } = await policyOf(nodeDisk, site);
  const known = readSession(root, id);
  const isSetUp = await isGateSetUp(nodeDisk, site, evidenceDir);
  if (!isSetUp && (known?.run ?? known?.completed) === undefined) {
    const warning = `Crucible checks nothing until ${evidenceDir}/completion-gate/ exists. Type /crucible:enable to make it.`;
    return { type: "proceed", toUser: warning };
  }
  // The host wakes the agent when the subagent finishes, and that turn's end is the one to judge.
  if (running.includes("subagent")) return { type: "proceed" };

  // Its record may be lost, or it may have come from another checkout with its writing done.
  const isLate = !known && (hasWritten(home, id) || existsSync(receiptFile(root, evidenceDir, id)));
  if (isLate || known?.background) await nodeDisk.create(sessionFile(root, id, "wrote"), "");
  if (!hasWritten(root, id) && !known?.run && !known?.letGo) return { type: "proceed" };

  const holds = readHolds(root, id);
  return judgeTurn(root, caller, holds, running.includes("shell")).catch((error: unknown): Reply => {
    const text = `${NOT_COMPLETE} The gate could not run: ${messageOf(error)}`;
    if (holds.hasCrashed) return { type: "proceed", toUser: `${text}\nTry /crucible:doctor.` };
    writeHolds(root, id, { ...holds, hasCrashed: true });
    return { type: "hold", toAgent: `${text}\nNext: crucible doctor\n${ESCAPE_HATCHES}`, isFault: true };
  });
}

async function judgeTurn(root: string, caller: Caller, holds: Holds, isShellRunning: boolean): Promise<Reply> {
  const { arrival } = caller;
  // The machine loads while git answers.
  const [project, { endingOf }] = await Promise.all([openProject(root), import("../../machines/session.ts")]);
  const session = await joinSession(project, arrival);
  const turn: Turn = {
    enforce: (await hasAgentsConfig(project, session)) ? "changes" : project.config.enforce,
    isPaused: session.isPaused === true,
    isOrdered: session.isOrdered === true,
    isAsking: arrival.isInteractive && existsSync(sessionFile(root, session.id, "asking")),
    refusals: holds.refusals,
  };
  const steps: Steps = {};
  const ending = await endingOf(turn, {
    async survey() {
      steps.findings = await (await import("../session/stop.ts")).surveyWork(project, session, holds.tree);
      return steps.findings;
    },
    async prove(): Promise<Proof> {
      steps.result = await (await import("./engine.ts")).runCommand({ session: session.id, command: "next" }, caller);
      const { status = "UNPROVED", toAgent } = steps.result.conclusion ?? {};
      return { status, isMendable: toAgent !== undefined };
    },
  });
  const reply = replyTo(ending, steps);
  const tree = steps.findings?.tree;
  if (ending === "mending" || ending === "unprovable")
    writeHolds(root, session.id, { refusals: holds.refusals + 1, tree });
  else if (ending === "notComplete") endTurn(root, session, { letGo: tree }, isShellRunning);
  else if (ending === "idle" || ending === "complete") endTurn(root, session, { letGo: undefined }, isShellRunning);
  return reply;
}

function replyTo(ending: Ending, { findings, result }: Steps): Reply {
  const { toUser, toAgent = "" } = result?.conclusion ?? {};
  const { summary = UNPROVEN, next = "crucible prove" } = findings?.standing ?? {};
  const telling = (text: string): Reply => ({ type: "proceed", toUser: `${NOT_COMPLETE} ${text}` });
  switch (ending) {
    case "idle":
    case "postponed":
      return { type: "proceed" };
    case "complete":
      return { type: "proceed", toUser };
    case "asking":
      return telling("The agent has a question for you. The work will be proved when it is finished.");
    case "busy":
      return telling(`${findings?.holder} This work can be proved once that is over.`);
    case "notComplete":
      if (toUser) return { type: "proceed", toUser };
      return telling(result ? result.output : `${summary}\nTo go on: ${next.replace(/^crucible /, "/crucible:")}`);
    case "executing":
    case "mending":
      return { type: "hold", toAgent };
    case "unprovable": {
      const command = findings?.standing?.next ?? "crucible prove --plan FILE";
      const way = `No agent is cast as prover. Prove the work with \`${command}\`, or say that it is unproven.`;
      return { type: "hold", toAgent: `${NOT_COMPLETE} ${summary}\nNext: ${way}\n${ESCAPE_HATCHES}`, isFault: true };
    }
  }
}

/** In every other ending the flag of writing stays, so that the next turn's end takes the work up. */
function endTurn(root: string, joined: Session, { letGo }: Pick<Session, "letGo">, isShellRunning: boolean): void {
  const session = readSession(root, joined.id) ?? joined;
  const wrote = hasWritten(root, session.id);
  const mark = wrote && !letGo ? withTurnEnded(session.mark) : session.mark;
  updateSession(root, session, { letGo, mark, background: wrote && isShellRunning });
  for (const name of ["wrote", "holds"] as const) rmSync(sessionFile(root, session.id, name), { force: true });
}

function withTurnEnded(mark: Mark): Mark {
  const { earlier = [], ...turn } = mark;
  return {
    ...mark,
    earlier: [...earlier, { ...turn, until: Math.floor(Date.now() / 1000) }].slice(-MOST_TURNS),
  };
}
