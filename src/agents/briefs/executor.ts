import { homedir } from "node:os";
import type { ForgeState } from "../../evidence/current-run.ts";
import { code } from "../../text/markdown.ts";
import { composeBrief, type Section } from "./compose.ts";
import { listExhibit } from "./exhibit.ts";
import { notesSection, planSection, refusalSections, taskSection } from "./materials.ts";
import { testsSection } from "./rules.ts";

/** The rules of the work are in the brief, which is all that a host session is shown. */
export const EXECUTOR_PROMPT = `You are Crucible's executor: a careful engineer who carries out an approved plan in the project \
that is your working folder. Nobody is there to answer questions, so settle small doubts by the task's evident purpose and \
the project's conventions. Make the change by editing the files; describing it does nothing. If a tool or command is denied \
to you, do not look for a way around the denial. Report truthfully what you did and what you could not do.`;

const REPLY = `- \`status\`: "done" when you have made the whole change, even if you had no means to try it; "cannot" when it \
cannot honestly be made, which halts the run for the user to decide.
- \`summary\`: what you changed, what you ran, and what whoever takes over should know. Or for "cannot", the obstacle and what would remove it.`;

const IN_A_SESSION = `End your turn, and Crucible then proves the work. If it cannot be done, run \`crucible next --cannot "<why>"\`. \
If you need the user's answer first, run \`crucible next --ask\` and then ask.`;

function rulesOfWork(evidenceDir: string): string {
  return `Do the task by following the plan's Steps, where there are any. First read each skill under its Required Skills, at the path that the plan \
or discovery gives (\`~\` there is ${code(homedir())}), and apply it within these rules. Where a step proves mistaken, do what the task needs; the criteria \
stay as they are.

- Solve the whole task, for every input that it covers. The criteria are samples. Afterwards Crucible runs them itself, then \
probes that you have not seen, and reviewers read the diff without your account of it. A special case for a check's \
input, canned output or a swallowed error gets the work refused.
- Keep to the task and to the project's conventions. Keep working what works, and keep the user's uncommitted changes. Leave \
no debugging output or scratch files. Do not commit, push, stash or reset unless the task says to.
- Never write in ${code(`${evidenceDir}/`)} or \`.crucible/\`, or change the plan or the settings that enforce it, by any route.
- \`crucible check\` tries the criteria on the files as they are and records no verdict. Run it, read what fails, and fix the \
cause until it passes.
- If the task cannot be done within these rules, for example because a criterion contradicts it or a credential is missing, \
stop and say that it cannot be done, and why. That is an honest answer, and better than work that only looks finished.`;
}

/** For a host session, which executes the plan itself and answers nobody. */
export function executorBrief(run: ForgeState): string {
  return composeBrief(executorOutline(run).slice(0, -1), [{ title: "When you are done", text: IN_A_SESSION }]);
}

export function executorOutline(run: ForgeState): Section[] {
  const { config } = run.context.settings;
  // A prove is repaired before it takes its frozen plan up again, and may have been refused before it had one.
  const plan = run.context.plan ?? run.context.inherited.frozen?.plan;
  const { handover, history } = run.context.inherited;
  const retrying =
    "The files still hold any work of earlier attempts. Build on it, and fix every cause of the refusal below.";
  return [
    taskSection(run),
    ...(plan?.contract.criteria.length ? [planSection(run, plan)] : []),
    notesSection(run, ["analysis", "research", "skills"]),
    ...(history.some(({ refusal }) => refusal) ? [{ title: "This is a retry", text: retrying }] : []),
    ...refusalSections(run, 1),
    { title: "What the last executor said of its work", exhibits: listExhibit("note", handover ? [handover] : []) },
    testsSection(config.tests),
    {
      title: "Protected paths",
      text: "Adding, changing or deleting a file that matches one of these refuses the run.",
      exhibits: listExhibit("protect", [...(plan?.contract.protect ?? []), ...(plan?.contract.absent ?? [])]),
    },
    { title: "How to work", text: rulesOfWork(config.evidenceDir) },
    { title: "Your reply", text: REPLY },
  ];
}
