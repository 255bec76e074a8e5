import { attemptOf, planOf } from "../../../machines/forge/context.ts";
import type { CheckResult } from "../../../machines/schemas/results.ts";
import type { Panel } from "../../../machines/schemas/verdict.ts";
import { approvalOf } from "../../../machines/tallies.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { PLACES } from "../../evidence/layout.ts";
import { code } from "../../text/markdown.ts";
import type { Section } from "./compose.ts";
import { listExhibit } from "./exhibit.ts";
import {
  amendmentExhibits,
  capturesOf,
  changeSections,
  describeBlocker,
  type Outline,
  patchAt,
  planSection,
  taskSection,
  validationSection,
} from "./materials.ts";
import { testsSection, verdictSection } from "./rules.ts";

const PLAN_QUESTION = `You are judging a plan. No work is judged yet, even if the files already hold some. If you approve, the \
criteria are frozen and the work will be held to them. Crucible has checked the plan's form, and that on the base tree no \
\`change\` criterion passed and no \`preserve\` criterion failed. Decide what it cannot:

1. Would passing every criterion mean that the task is done? Look for a part of the task that none covers, and for a check \
that an empty or plainly wrong change would pass, such as a search of the source where the task asks for behaviour.
2. Does each \`change\` criterion fail for the right reason? A missing feature, or a file that the work is to create, is \
right. A typo, a tool that is not installed or a wrong expectation would fail after correct work too.
3. Does any criterion demand something that contradicts the task?
4. Are the commands safe on the user's machine? They must not destroy data, publish, deploy, send out secrets or run code \
fetched from an unknown source.

Criteria are samples, and further probes and a review of the diff will follow. Do not block a plan that covers each part of \
the task because one more case could be added, or because its inputs could be hard-coded.`;

const APPEAL_QUESTION = `Every criterion passed. A validator then wrote further probes without being able to try them, and those \
shown below failed. For each one, decide whether the fault is in the probe or in the work.

A probe is wrong if its script is broken, if it relies on a tool or state that is not there, or if it expects what the task \
neither states nor plainly implies. It is right if its capture shows the work doing what the task rules out, or breaking \
what worked before. That the criteria passed is no argument against it, and a probe that never ran because \`prepare\` or a \
service failed has not been shown wrong.

APPROVE means that every failed probe is itself wrong: say why for each. BLOCK means that at least one shows a real defect: \
cite its capture. A wrong probe is not a blocker.`;

const WORK_QUESTION = `You are judging finished work: does this change do what the task asks, and does the evidence show it? The \
task is the measure; the plan is only someone's reading of it. The project's files are the work as it now stands, so open \
them where the diff shows too little. You are given no account by the author and no other seat's verdict on this attempt. \
Do not look for them.

Crucible has verified that the evidence exists and is unaltered, that every criterion passed on these files, and that the \
changed paths keep to the rule on tests and to \`protect\`. Do not spend your time on that. Look for what code cannot see: a \
part of the task left undone, a criterion that misses the task, a special case that games a check, a claim that its \
capture does not support, and a regression.

Crucible refuses any change made to its own .crucible/config.json during the work. If the diff shows one, it is the user's: \
do not judge or report it.`;

const TEST_EDITS = `Judge every edit to a test, including any that this brief leaves out. An assertion that is loosened, skipped \
or deleted is a defect unless the task changes the behaviour that it asserted.`;

const AMENDMENTS = `An amendment changes something that an earlier review had frozen; "after: null" means that it was dropped. It \
is acceptable only if it corrects a mistake and what the task asks is still checked as strictly. That the work could not \
pass is no reason. One that weakens what the task asks is a defect.`;

const SINCE_LAST_ATTEMPT = `This part of the diff is new since the last attempt. New behaviour in it that no criterion covers is a \
major defect, unless the list of changed files says that a merge brought it. A repair of what the task asks, or an edit \
that changes no behaviour, is not new behaviour.`;

const EARLIER_BLOCKERS = `These were raised against earlier attempts, and their line numbers may have moved. They are claims, not \
findings. Check each that bears on your question, and raise it yourself if it holds now.`;

export function seatOutline(run: ForgeState, panel: Panel): Outline {
  const body = panel === "plan" ? planReview(run) : panel === "appeal" ? appeal(run) : workReview(run);
  const { baseline, validation, probing } = run.context;
  const judged = {
    plan: baseline?.results,
    appeal: failed(probing?.results),
    consensus: validation?.results,
    quorum: validation?.results,
  };
  const example = judged[panel]?.[0]?.capture ?? planOf(run.context).path;
  const refusal = panel === "consensus" ? "FAIL" : "BLOCK";
  return {
    body: [...body, earlierBlockers(run)],
    closing: [verdictSection(approvalOf(panel), refusal, code(example))],
  };
}

function planReview(run: ForgeState): Section[] {
  const { context } = run;
  const amendments = planOf(context).amendments.filter(({ attempt }) => attempt === attemptOf(context));
  return [
    { title: "Your question: plan review", text: PLAN_QUESTION },
    taskSection(run),
    testsSection(context.settings.config.tests),
    planSection(run),
    {
      title: "Amendments that need your approval",
      text: AMENDMENTS,
      exhibits: amendmentExhibits(amendments),
      weight: 3,
    },
    { ...baselineSection(run), weight: 3 },
  ];
}

function appeal(run: ForgeState): Section[] {
  return [
    { title: "Your question: failed probes", text: APPEAL_QUESTION },
    taskSection(run),
    { title: "The failed probes", exhibits: capturesOf(run, failed(run.context.probing?.results)), weight: 6 },
    planSection(run),
    ...changeSections(run),
  ];
}

function workReview(run: ForgeState): Section[] {
  const { settings, probing } = run.context;
  const { tests } = settings.config;
  const overruled = failed(probing?.results).map(({ id }) => id);
  const appealed = `These failed and were overruled on appeal as faults of the probe: ${overruled.join(", ")}.`;
  return [
    { title: "Your question: the finished work", text: WORK_QUESTION },
    taskSection(run),
    testsSection(tests),
    ...(tests === "allow" ? [{ title: "Test edits", text: TEST_EDITS }] : []),
    planSection(run),
    { title: "Amendments", text: AMENDMENTS, exhibits: amendmentExhibits(planOf(run.context).amendments) },
    ...changeSections(run),
    {
      title: "Since the last attempt",
      text: SINCE_LAST_ATTEMPT,
      exhibits: patchAt(run, PLACES.sinceLastAttempt),
      weight: 2,
    },
    baselineSection(run),
    validationSection(run),
    {
      title: "Captures of the probes",
      text: `A validator wrote these further checks after the work was done. ${overruled.length > 0 ? appealed : "All passed."}`,
      exhibits: capturesOf(run, probing?.results),
      weight: 2,
    },
  ];
}

function failed(results: CheckResult[] = []): CheckResult[] {
  return results.filter(({ status }) => status !== "PASS");
}

function baselineSection(run: ForgeState): Section {
  const { results, setupFailure } = run.context.baseline ?? {};
  const ordinary =
    "Crucible ran the criteria on the base tree, the project without the work. A `change` criterion is meant to fail here.";
  const notRun = `No criterion ran on the base tree, because \`prepare\` or a service failed there. That is sound only if the work \
itself is what makes it start.`;
  return {
    title: "Captures before the change",
    text: setupFailure ? notRun : ordinary,
    exhibits: capturesOf(run, results),
  };
}

/** Who raised a blocker is not said, so that no seat defers to another or defends its own. */
function earlierBlockers(run: ForgeState): Section {
  const { inherited, tree } = run.context;
  const onThisTree = inherited.dissent
    .filter((dissent) => dissent.tree === tree)
    .flatMap(({ vote }) => (vote.blockers.length > 0 ? vote.blockers.map(describeBlocker) : [`- ${vote.summary}`]));
  const previous = (inherited.history.at(-1)?.refusal?.blockers ?? []).map(describeBlocker);
  const exhibits = [
    ...listExhibit("raised on exactly these files", [...new Set(onThisTree)]),
    ...listExhibit(
      "raised in the previous attempt",
      previous.filter((line) => !onThisTree.includes(line)),
    ),
  ];
  return { title: "Earlier blockers", text: EARLIER_BLOCKERS, exhibits };
}
