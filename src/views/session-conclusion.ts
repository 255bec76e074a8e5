// What the user and the agent are each told when the engine has done what it can for a session.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { isMendable, type SessionOutcome } from "../app/in-session.ts";
import type { Obstacle } from "../app/publishing.ts";
import { artifactPath, PLACES } from "../evidence/layout.ts";
import { runFacts } from "../gate/facts.ts";
import { remedyFor } from "../gate/refusal-text.ts";
import type { Conclusion } from "../session/channel.ts";
import { clipped, joinLines, named, present } from "../text/phrases.ts";
import { printable, printableLine } from "./terminal.ts";
import { objectionLines, shortVerdict, withFileCitations } from "./verdict.ts";

/** Hosts cut what a hook adds to the conversation at about 10,000 characters. */
const LONGEST_FOR_AGENT = 9000;
const MOST_FILES = 10;
const MEND_NOW =
  "Mend the work and end your turn, and it is proved again. If it should not be mended, change nothing and tell the user why.";
const MEND_LATER = "The next proof judges that work together with whatever you change, so mend what still applies.";

export const NOTHING_TO_PROVE: Conclusion = {
  type: "concluded",
  status: "NOTHING_TO_PROVE",
  toUser: "Crucible: There is nothing to prove. No file has changed that a proof does not cover.",
};

export function conclusionOf({ run, brief }: SessionOutcome, notes: string[]): Conclusion {
  const report = withFileCitations(runFacts(run).report, run);
  const concluded = { type: "concluded", status: run.status } as const;
  if (brief !== undefined) {
    const whileHeld = `Crucible: ${report.attempt > 1 ? `Attempt ${report.attempt}.` : "The plan is approved."} The agent now carries it out.`;
    const toAgent = `Crucible: Carry this out yourself, now.\n\n${briefOrItsPath(run.project.stateRoot, printable(brief))}`;
    return { ...concluded, status: "EXECUTING", toUser: whileHeld, whileHeld, toAgent };
  }
  if (run.status === "COMPLETE")
    return { ...concluded, toUser: [`Crucible: ${shortVerdict(report)}`, ...notes.map(printable)].join("\n") };
  const { refusal, halt = [] } = report;
  const objections = objectionLines(report).map(stripVTControlCharacters);
  const halted = run.context.halt?.consent ? "It waits for your approval." : "HALTED:";
  const heading = refusal ? `REFUSED: ${printableLine(refusal.summary)}` : run.status === "HALTED" && halted;
  const toUser = joinLines(
    present("Crucible: not complete.", heading).join(" "),
    objections,
    [...halt, ...notes].map(printable),
    `To go on: ${report.next.replace(/^crucible /, "/crucible:")}`,
  );
  if (!refusal || !isMendable(run)) return { ...concluded, toUser };
  const summary = printableLine(refusal.summary);
  const whole = `The whole refusal: ${artifactPath(run.project, run.id, PLACES.refusal)}`;
  const details = joinLines(
    clipped(joinLines(objections, remedyFor(refusal, report)), LONGEST_FOR_AGENT - 1000),
    whole,
  );
  return {
    ...concluded,
    toUser,
    toAgent: `Crucible: The work is REFUSED, so do not say that it is done. ${summary}\n${details}\n${MEND_NOW}`,
    asNews: `Crucible: Earlier work in these files was REFUSED, so do not say that it is done. ${summary}\n${details}\n${MEND_LATER}`,
    whileHeld: joinLines(`Crucible: Refused, and sent back to the agent. ${summary}`, objections),
  };
}

/** `toAgent` is why the push may not go ahead, if it may not. `proof` is the run that was driven for it. */
export function publishingConclusion(proof: Conclusion | undefined, obstacle: Obstacle | undefined): Conclusion {
  const conclusion = proof ?? { ...NOTHING_TO_PROVE, toUser: "" };
  if (!obstacle) return conclusion;
  // What only the user can act on, such as commands that wait for consent, must not depend on the agent's retelling.
  const toUser = conclusion.whileHeld ?? conclusion.toUser;
  return { ...conclusion, toUser, toAgent: `Crucible: Nothing was pushed. ${obstacleText(obstacle, proof)}` };
}

function obstacleText({ cause, details }: Obstacle, proof: Conclusion | undefined): string {
  const files = named(details.map(printableLine), MOST_FILES);
  const failures = printable(joinLines("A check that was left for the push does not pass.", details));
  return {
    proofFailed: (proof?.toAgent ?? `Tell the user that the work is ${proof?.toUser}`).replace("Crucible: ", ""),
    proofUncommitted: `The work is proved, but the commits lack its proof. Commit ${files}, and push again. If that has nothing new, first run \`crucible prove\`.`,
    checksFailed: clipped(failures, LONGEST_FOR_AGENT),
    notCheckedOut: `No proof here covers ${files} in a branch that is not checked out. Push it from where it is checked out.`,
    uncommitted: `No proof covers ${files} as they would be pushed. Commit the files as they are now, then push in a command of its own.`,
  }[cause];
}

function briefOrItsPath(folder: string, brief: string): string {
  if (brief.length <= LONGEST_FOR_AGENT) return brief;
  const path = join(folder, "executor-brief.md");
  writeFileSync(path, brief);
  return `First read all of your brief: ${path}`;
}
