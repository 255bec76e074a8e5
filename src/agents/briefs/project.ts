import { projectJudgement } from "../../../machines/forge/failures.ts";
import { listed } from "../../../machines/project-checks.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { wholeCaptures } from "./captures.ts";
import type { Section } from "./compose.ts";
import { listExhibit } from "./exhibit.ts";

const FOR_PLANNERS = `Crucible runs the project's checks itself, before and after the change, so write no criterion that only runs them \
again. Under \`edits\`, list each test, helper or runner's settings file whose old form the task makes obsolete, and no other.`;

const NAMED_SERVICES = `The project defines the services below. To use one, name it in \`http.service\` or use its \`$PORT_<NAME>\`, and do not \
define it again.`;

const FOR_SEATS = `Crucible ran the project's own checks before and after the change, and compared them test by test. A test that \
was excused is a defect unless the task makes it obsolete. A new test that passes on the old code guards nothing of this change, \
which is a defect only if the task asks for a test of it.`;

const ACCEPTED_FAILURES = `These checks fail with and without the change, and that was accepted. It can hide a new fault, so compare the two \
outputs of each: a failure that only the change brings is a defect.`;

export const RETIRING = `These criteria proved earlier tasks on this branch, and must still pass. Where this task is meant to replace \
that behaviour, retire the criterion: add an amendment with its whole id as the \`subject\`, and the reason. Never retire one \
that the work merely breaks.`;

/** A prover starts while the checks still run, and sees their results only when it is asked again. */
export function projectChecksForPlanner({ context }: ForgeState): Section {
  const { checks = {}, services = {} } = context.settings.config;
  const { against, excused } = projectJudgement(context);
  const lines = [
    ...Object.entries(checks).map(
      ([name, check]) => `check ${name}: ${typeof check === "string" ? check : check?.run}`,
    ),
    ...Object.entries(services).map(([name, { run }]) => `service ${name}: ${run}`),
    ...against.map(({ id, reason }) => `${id}: ${reason}`),
    ...excused,
  ];
  const text = Object.keys(services).length > 0 ? `${FOR_PLANNERS} ${NAMED_SERVICES}` : FOR_PLANNERS;
  return { title: "The project's own checks", text, exhibits: listExhibit("checks", lines), weight: 2 };
}

export function projectChecksForSeat(run: ForgeState): Section[] {
  const { results, excused, notes } = projectJudgement(run.context);
  const checks = run.context.projectChecks?.checks ?? [];
  const outcomes = results.map(
    ({ id, status, reason, capture }) => `${id}: ${status}${reason && `, ${reason}`}${capture && ` (${capture})`}`,
  );
  const idle = checks.flatMap(({ name, passOnOldCode }) =>
    passOnOldCode ? `${name}: new, and passing on the old code too: ${listed(passOnOldCode)}` : [],
  );
  const outputs = checks.flatMap(({ baseCapture, capture }) =>
    baseCapture ? [{ capture: baseCapture }, { capture }] : [],
  );
  const lines = [...outcomes, ...excused, ...notes, ...idle];
  return [
    { title: "The project's own checks", text: FOR_SEATS, exhibits: listExhibit("results", lines), weight: 2 },
    {
      title: "Failures that were not counted",
      text: ACCEPTED_FAILURES,
      exhibits: wholeCaptures(run, outputs),
      weight: 2,
    },
  ];
}

export function failedEarlierSection(run: ForgeState, text: string): Section {
  const failed = run.context.earlier?.filter(({ status }) => status !== "PASS") ?? [];
  const claims = failed.map(({ id, claim }) => `${id}: ${claim}`);
  const exhibits = [...listExhibit("criteria", claims), ...wholeCaptures(run, failed)];
  return { title: "Criteria of earlier tasks that fail on this work", text, exhibits, weight: 2 };
}
