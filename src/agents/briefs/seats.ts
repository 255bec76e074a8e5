import { failingProbes, resultOf } from "../../../machines/forge/failures.ts";
import { rulingPanel } from "../../../machines/forge/final-seats.ts";
import { attemptOf, type ForgeContext, planOf } from "../../../machines/forge/context.ts";
import type { Amendment } from "../../../machines/forge/records.ts";
import { isRegression, rulingsOf } from "../../../machines/forge/rulings.ts";
import { judgeMayAskForChecks } from "../../../machines/prove/conditions.ts";
import type { CheckResult } from "../../../machines/schemas/results.ts";
import { JUDGE, type SeatRole } from "../../../machines/schemas/roles.ts";
import type { Panel } from "../../../machines/schemas/verdict.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { code } from "../../text/markdown.ts";
import { partialCaptures, screenshotSection, wholeCaptures } from "./captures.ts";
import type { Section } from "./compose.ts";
import { type Exhibit, listExhibit } from "./exhibit.ts";
import { changeSections, describeBlocker, patchAt, planSection, taskSection, validationSection } from "./materials.ts";
import { failedEarlierSection, projectChecksForSeat } from "./project.ts";
import { testsSection, verdictSection } from "./rules.ts";
import * as ask from "./seat-questions.ts";

export type FurtherField = keyof typeof ask.FURTHER_FIELDS;

/** A file of the project's own rules. */
export interface Rule {
  path: string;
  text: string;
}

/** A seat is offered only the fields that its question calls for. */
export function furtherFields(context: ForgeContext, panel: Panel, role: SeatRole): Record<FurtherField, boolean> {
  const isJudge = role === JUDGE && (panel === "judge" || panel === "quorum");
  const isProse = planOf(context).contract.criteria.length === 0;
  return {
    rulings: panel === rulingPanel(context) && failingProbes(context).length > 0,
    checksWanted: panel === "judge" && judgeMayAskForChecks(context),
    unchecked: isJudge && !isProse,
    title: isJudge && isProse,
  };
}

export function seatOutline(run: ForgeState, panel: Panel, role: SeatRole, rules: Rule[] = []): Section[] {
  const { context } = run;
  const body = panel === "plan" ? planReview(run) : panel === "appeal" ? appeal(run) : workReview(run, panel, rules);
  const judged = panel === "plan" ? context.baseline : panel === "appeal" ? context.probing : context.validation;
  const example = judged?.results[0]?.capture ?? artifactPath(run.project, run.id, PLACES.diff);
  const offered: Record<string, boolean> = furtherFields(context, panel, role);
  const further = Object.entries(ask.FURTHER_FIELDS).flatMap(([field, text]) => (offered[field] ? text : []));
  return [...body, earlierBlockers(run), ownScripts(run, role), verdictSection(panel, code(example), further)];
}

function planReview(run: ForgeState): Section[] {
  const { context } = run;
  const amendments = amendmentExhibits(
    planOf(context).amendments.filter(({ attempt }) => attempt === attemptOf(context)),
  );
  return [
    { title: "Your question: plan review", text: ask.PLAN_QUESTION },
    taskSection(run),
    testsSection(context.settings.config.tests),
    planSection(run),
    { title: "Amendments that need your approval", text: ask.AMENDMENTS, exhibits: amendments, weight: 3 },
    { ...baselineSection(run, partialCaptures(run, "outcomes", context.baseline?.results)), weight: 3 },
  ];
}

function appeal(run: ForgeState): Section[] {
  return [
    { title: "Your question: failed probes", text: ask.APPEAL_QUESTION },
    taskSection(run),
    failedProbesSection(run),
    planSection(run),
    ...changeSections(run),
  ];
}

function workReview(run: ForgeState, panel: Panel, rules: Rule[]): Section[] {
  const { context } = run;
  const { amendments, contract } = planOf(context);
  const { tests } = context.settings.config;
  const isProse = contract.criteria.length === 0;
  const question = [
    isProse ? ask.PROSE_QUESTION : ask.WORK_QUESTION,
    ...(panel === "judge" ? [ask.ONLY_JUDGE] : []),
    ...(context.inherited.renews ? [ask.RENEWAL] : []),
  ];
  const before = (context.before ?? context.baseline)?.results.filter(({ status }) => status !== "PASS");
  const passedProbes = context.probing?.results.filter(({ status }) => status === "PASS");
  const ruleFiles = rules.flatMap(({ path, text }) => listExhibit(path, [text]));
  const sinceLastAttempt = patchAt(run, PLACES.sinceLastAttempt);
  const onTests = [testsSection(tests), ...(tests === "allow" ? [{ title: "Test edits", text: ask.TEST_EDITS }] : [])];
  return [
    { title: "Your question: the finished work", text: question.join("\n\n") },
    taskSection(run),
    { title: "The project's rules", text: ask.PROJECT_RULES, exhibits: ruleFiles, weight: 3 },
    ...(isProse ? [] : [...onTests, planSection(run)]),
    { title: "Amendments", text: ask.AMENDMENTS, exhibits: amendmentExhibits(amendments) },
    ...changeSections(run),
    { title: "Since the last attempt", text: ask.SINCE_LAST_ATTEMPT, exhibits: sinceLastAttempt, weight: 2 },
    baselineSection(run, partialCaptures(run, "reasons", before)),
    validationSection(run),
    ...projectChecksForSeat(run),
    failedEarlierSection(run, ask.RETIRED),
    { title: "Flaky criteria", text: ask.FLAKY, exhibits: listExhibit("flaky", context.flaky ?? []) },
    { title: "Probes that passed", text: ask.PASSED_PROBES, exhibits: partialCaptures(run, "claims", passedProbes) },
    panel === "judge" ? failedProbesSection(run) : ruledProbesSection(run),
    screenshotSection(run),
  ];
}

function amendmentExhibits(amendments: readonly Amendment[]): Exhibit[] {
  return amendments.flatMap(({ subject, before, after, reason, attempt }) => {
    const lines = [`before: ${before}`, `after: ${after}`, `reason: ${reason}`];
    return listExhibit(`${subject}, amended in attempt ${attempt}`, lines);
  });
}

function failedResults({ context }: ForgeState): CheckResult[] {
  return failingProbes(context).flatMap(({ id }) => resultOf(context.probing, id) ?? []);
}

function failedProbesSection(run: ForgeState): Section {
  const { context } = run;
  const failed = failedResults(run);
  const history = failed.map(({ id }) => {
    const regressed = isRegression(context, id);
    const before = regressed ? "passes, so this is a regression" : "fails too";
    return `${id}: on the base tree it ${regressed === undefined ? "could not be judged" : before}`;
  });
  const failedBefore = context.probingBefore?.results.filter(({ status }) => status === "FAIL");
  const captures = [...wholeCaptures(run, failed), ...partialCaptures(run, "outcomes", failedBefore)];
  const exhibits = [...listExhibit("before the change", history), ...captures];
  return { title: "Failed probes, for your ruling", text: ask.RULING_RULES, exhibits, weight: 6 };
}

function ruledProbesSection(run: ForgeState): Section {
  const rulings = rulingsOf(run.context).map(({ probe, ruling }) => {
    return `${probe}: ruled ${ruling}${isRegression(run.context, probe) ? "; it passes on the base tree" : ""}`;
  });
  const exhibits = [...listExhibit("rulings", rulings), ...wholeCaptures(run, failedResults(run))];
  return { title: "Probes that failed, and were not found to show a defect", exhibits, weight: 2 };
}

function baselineSection(run: ForgeState, exhibits: Exhibit[]): Section {
  const { setupFailure, lostDependencies } = run.context.before ?? run.context.baseline ?? {};
  const ordinary =
    "Crucible ran the criteria on the base tree, the project without the work. A `change` criterion is meant to fail here.";
  const notRun = `No criterion ran on the base tree, because \`prepare\` or a service failed there. That is sound only if the work \
itself is what makes it start.`;
  const unknown = `How things were before is not known: the work changed a lockfile, and the old dependencies are gone, so the base \
tree ran with the new ones. Judge from the diff whether it is what makes the criteria pass.`;

  const title = "Captures before the change";
  if (lostDependencies)
    return { title, text: unknown, exhibits: [...listExhibit("lockfiles", lostDependencies), ...exhibits] };
  return { title, text: setupFailure ? notRun : ordinary, exhibits };
}

/** Who raised a blocker is not said, so that no seat defers to another or defends its own. */
function earlierBlockers(run: ForgeState): Section {
  const { inherited, tree } = run.context;
  const onThisTree = inherited.dissent
    .filter((dissent) => dissent.tree === tree)
    .flatMap(({ vote }) => (vote.blockers.length > 0 ? vote.blockers.map(describeBlocker) : [`- ${vote.summary}`]));
  const previous = (inherited.history.at(-1)?.refusal?.blockers ?? []).map(describeBlocker);
  const others = previous.filter((line) => !onThisTree.includes(line));
  const exhibits = [
    ...listExhibit("raised on exactly these files", [...new Set(onThisTree)]),
    ...listExhibit("raised in the previous attempt", others),
  ];
  return { title: "Earlier blockers", text: ask.EARLIER_BLOCKERS, exhibits };
}

function ownScripts(run: ForgeState, role: SeatRole): Section {
  const { scripts = [], askedAgain } = run.context;
  const own = askedAgain?.includes(role) ? scripts.filter((script) => script.role === role) : [];
  const results = own.map(({ result }) => result);
  const exhibits = wholeCaptures(run, results);
  return { title: "Your script did not fail", text: ask.SCRIPT_DID_NOT_FAIL, exhibits, weight: 3 };
}
