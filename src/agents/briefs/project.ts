import { projectJudgement } from "../../../machines/forge/failures.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { wholeCaptures } from "./captures.ts";
import type { Section } from "./compose.ts";
import { listExhibit } from "./exhibit.ts";

const FOR_PLANNERS = `Crucible runs these itself, before and after the change, so write no criterion that only runs them again. List a \
test's file under \`edits\` only if the task makes that test obsolete.`;

const FOR_SEATS = `Crucible ran the project's own checks before and after the change, and compared them test by test. A test that \
was excused is a defect unless the task makes it obsolete.`;

export const RETIRING = `These criteria proved earlier tasks on this branch, and must still pass. Where this task is meant to replace \
that behaviour, retire the criterion: add an amendment with its whole id as the \`subject\`, and the reason. Never retire one \
that the work merely breaks.`;

export function projectChecksSection({ context }: ForgeState, reader: "planner" | "seat"): Section {
  const { results, excused, notes } = projectJudgement(context);
  const outcomes = results.map(
    ({ id, status, reason, capture }) => `${id}: ${status}${reason && `, ${reason}`} (${capture})`,
  );
  return {
    title: "The project's own checks",
    text: reader === "seat" ? FOR_SEATS : FOR_PLANNERS,
    exhibits: listExhibit("results", [...outcomes, ...excused, ...notes]),
    weight: 2,
  };
}

export function failedEarlierSection(run: ForgeState, text: string): Section {
  const failed = run.context.earlier?.filter(({ status }) => status !== "PASS") ?? [];
  const claims = failed.map(({ id, claim }) => `${id}: ${claim}`);
  return {
    title: "Criteria of earlier tasks that fail on this work",
    text,
    exhibits: [...listExhibit("criteria", claims), ...wholeCaptures(run, failed)],
    weight: 2,
  };
}
