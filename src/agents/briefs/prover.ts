import { MAX_PROBES } from "../../../machines/schemas/replies.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import type { Section } from "./compose.ts";
import { listExhibit } from "./exhibit.ts";
import { changeSections, ifRecorded, type Outline, refusalSections, taskSection } from "./materials.ts";
import { PLAN_FORMAT } from "./plan-format.ts";
import { AMENDMENTS_REPLY, correctionSections, frozenPlan, PLAN_REPLY } from "./planner.ts";
import { failedEarlierSection, projectChecksSection, RETIRING } from "./project.ts";
import { testsSection } from "./rules.ts";
import { toolsSection } from "./tools.ts";
import { keptProbesSection, PROBE_FORMAT } from "./validator.ts";

const WHAT_HAPPENS = `The files that you can read hold the work. The base tree is the project without it, and the diff leads from \
one to the other. Crucible first runs your criteria on the base tree, where each \`change\` must fail and each \`preserve\` \
must pass, or the plan comes back to you. Then it runs criteria and probes on the work.

A criterion that fails on the work refuses it with no appeal, and stays for every retry. So a criterion holds only what the \
task plainly asks, in a script that you are sure of. Whatever takes judgement, or that you only suspect, is a probe: a judge \
rules on each one that fails. Nobody carries out Steps, so one line there is enough, and Required Skills is "None."`;

const ASKED_BY_JUDGE =
  "The judge could not decide from the evidence so far, and wants this checked. Cover it with criteria or probes.";

const KEEPS_FAILING = `This has now failed in two attempts. That usually means that the work is still wrong: then give the frozen \
plan again as it is. Amend it only where the plan itself is mistaken, as when a script is broken, a criterion expects what \
the task does not ask, or \`edits\` lacks a test that the task makes obsolete. The judge must approve each amendment, and \
the user sees it.`;

const FROZEN = `Give its front matter again unchanged, apart from criteria that you add under new ids and amendments that you \
declare.`;

const REPLY = `- \`summary\`: a sentence or two on what you check and what you suspect.
${PLAN_REPLY}
- \`probes\`: ${MAX_PROBES} at most, each with a \`claim\` (one sentence on what should hold) and the script to \`run\`.
${AMENDMENTS_REPLY}`;

export function proverOutline(run: ForgeState): Outline {
  return {
    body: [
      taskSection(run),
      ...changeSections(run),
      testsSection(run.context.settings.config.tests),
      projectChecksSection(run, "planner"),
      failedEarlierSection(run, RETIRING),
      { title: "What happens to your plan", text: WHAT_HAPPENS },
      PLAN_FORMAT,
      { title: "The probe format", text: PROBE_FORMAT },
      toolsSection(),
      // Where a check keeps failing, this attempt's capture says all that the last one's did.
      ...(run.context.proverRequest?.cause === "failure" ? [] : refusalSections(run, 1)),
      { title: "The frozen plan", text: FROZEN, exhibits: frozenPlan(run), weight: 6 },
      keptProbesSection(run),
      requestSection(run),
      ...correctionSections(run),
    ],
    closing: [{ title: "Your reply", text: REPLY }],
  };
}

function requestSection(run: ForgeState): Section {
  const { cause, gaps = [], drafts } = run.context.proverRequest ?? {};
  const shelved = [...run.artifacts.keys()].filter((path) => path.includes(`/${run.id}/rejected-${drafts}/`));
  const captures = gaps.flatMap(({ id }) =>
    ifRecorded(
      run,
      shelved.find((path) => path.endsWith(`-${drafts}/${id}.txt`)),
    ),
  );
  return {
    title: "Why you are asked",
    text: cause === "judge" ? ASKED_BY_JUDGE : KEEPS_FAILING,
    exhibits: [
      ...listExhibit(
        "request",
        gaps.map(({ id, reason }) => `- ${id}: ${reason}`),
      ),
      ...captures,
    ],
    weight: 3,
  };
}
