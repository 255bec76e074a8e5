import type { ForgeState } from "../../evidence/current-run.ts";
import type { Section } from "./compose.ts";
import { type Exhibit, listExhibit } from "./exhibit.ts";
import { ifRecorded, notesSection, refusalSections, taskSection } from "./materials.ts";
import { PLAN_FORMAT } from "./plan-format.ts";
import { RETIRING } from "./project.ts";
import { testsSection } from "./rules.ts";
import { TITLE } from "./seat-questions.ts";
import { toolsSection } from "./tools.ts";

const BASELINE = `Crucible lints the plan and then runs it on the base tree, which is the project without any work on this \
task. There every \`change\` criterion must fail and every \`preserve\` criterion must pass, or the plan comes back to you. A \
\`change\` criterion should fail because the behaviour is missing, not because its command is broken. Beware of one that \
passes by accident, as "exits with an error" does for a flag that does not exist yet.

Three oracles then read the plan and those captures, and ask whether passing every criterion would mean that the task is \
done. Once they approve, the criteria are frozen: one that correct work cannot pass dooms the attempt. The commands must \
not publish or deploy anything, or touch real data.`;

const WORK_IS_DONE = `The files that you can read already hold someone's work on this task, and the base tree, which you cannot \
read, is the project before it. Take the criteria from the task, not from that work: it may be wrong or unfinished, and \
criteria fitted to it would hide that. Read it only to learn how to call it. Behaviour that the task asks for is still \
\`change\`, although it may pass now, because it must fail on the base tree. Under Steps, say what the task requires.`;

const DELTA = `This plan passed review and is frozen. The files that you can read hold the last attempt's work, but the base \
tree is still the project before the first attempt. Find the cause of the refusal, and write a delta:

- Give the whole plan file again, with its front matter unchanged except for criteria that you add under new ids.
- Add a criterion for each defect that the criteria missed. Its \`kind\` goes by the base tree: \`preserve\` for something that \
worked there and that the last attempt broke.
- Under Steps, put only what repairs the failures. Keep Required Skills.
- A failing criterion usually means that the work is wrong. Amend only what is itself mistaken, never to make the task \
easier. To change or drop a frozen criterion (even its claim), \`prepare\` or a service, to shorten \`protect\` or to lengthen \
\`edits\`, declare it in \`amendments\`. All three oracles must approve, and the report shows it to the user.`;

const REFUSED_PLAN = `This plan was refused before it was frozen, so nothing that only it holds is binding. Keep what was sound, \
and answer each reason for the refusal.`;

const CORRECTION = `Crucible sent your last draft back for the faults below, and allows two corrections at most. Fix the cause of \
every fault and give your whole reply again. Do not drop a part of the task, or flip a \`kind\`, just to silence one: a \
\`change\` criterion that already passes usually needs a sharper check.`;

export const PLAN_REPLY = `- ${TITLE}
- \`plan\`: the plan's whole text, from its first "---", with no code fence.`;

export const AMENDMENTS_REPLY = `- \`amendments\`: empty unless you change something frozen. Then one entry for each, with its \`subject\` (the criterion's id, \
\`prepare\`, \`services.<name>\`, \`protect\`, \`absent\` or \`edits\`) and the \`reason\` why the frozen form was wrong.`;

export function plannerOutline(run: ForgeState, earlier: { id: string; claim: string }[] = []): Section[] {
  const { settings, inherited } = run.context;
  const workIsDone = settings.options.workIsDone && !inherited.frozen;
  const claims = earlier.map(({ id, claim }) => `${id}: ${claim}`);
  return [
    taskSection(run),
    ...(workIsDone ? [{ title: "The work is already there", text: WORK_IS_DONE }] : []),
    notesSection(run, ["analysis", "research", "skills", "inventory"]),
    testsSection(settings.config.tests),
    PLAN_FORMAT,
    toolsSection(run.project),
    { title: "What happens to your plan", text: BASELINE },
    { title: "Criteria of earlier tasks", text: RETIRING, exhibits: listExhibit("criteria", claims) },
    ...refusalSections(run),
    { title: "The frozen plan", text: DELTA, exhibits: frozenPlan(run), weight: 6 },
    { title: "The refused plan", text: REFUSED_PLAN, exhibits: toCopy(run, inherited.refusedPlan), weight: 3 },
    ...correctionSections(run),
    { title: "Your reply", text: `${PLAN_REPLY}\n${AMENDMENTS_REPLY}` },
  ];
}

/** Without line numbers, which a planner would have to strip from every line that it keeps. */
function toCopy(run: ForgeState, path: string | undefined): Exhibit[] {
  return ifRecorded(run, path).map((exhibit) => ({ ...exhibit, lineNumber: undefined }));
}

export function frozenPlan(run: ForgeState): Exhibit[] {
  const plan = run.context.inherited.frozen?.plan;
  if (!plan?.contract.criteria.length) return [];
  const file = toCopy(run, plan.path);
  // The journal still has the contract when the earlier run's file is gone.
  return file.length > 0 ? file : listExhibit("its front matter, as JSON", [JSON.stringify(plan.contract, null, 1)]);
}

export function correctionSections(run: ForgeState): Section[] {
  const { faults = [], folder } = run.context.correction ?? {};
  if (faults.length === 0) return [];
  const shelved = folder === undefined ? [] : [...run.artifacts.keys()].filter((path) => path.startsWith(`${folder}/`));
  const captures = shelved.filter((path) => path.endsWith(".txt"));
  const atFault = faults.flatMap(({ id }) => captures.filter((path) => path.endsWith(`/${id}.txt`)));
  const outcomes = [...new Set([...atFault, ...captures])].flatMap((path) => ifRecorded(run, path));
  const reasons = faults.map(({ id, reason }) => `- ${id}: ${reason}`);
  return [
    { title: "Correct your draft", text: CORRECTION, exhibits: listExhibit("faults", reasons), weight: 2 },
    { title: "The draft", exhibits: toCopy(run, folder && `${folder}/plan.md`), weight: 6 },
    { title: "What the draft's checks did on the base tree", exhibits: outcomes, weight: 2 },
  ];
}
