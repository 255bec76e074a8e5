import { planOf } from "../../../machines/forge/context.ts";
import { MAX_PROBES } from "../../../machines/schemas/replies.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import type { Section } from "./compose.ts";
import { listExhibit } from "./exhibit.ts";
import { changeSections, planSection, taskSection, validationSection } from "./materials.ts";
import { SHELL_RULES, testsSection } from "./rules.ts";
import { toolsSection } from "./tools.ts";

const PROBE_FORMAT = `A probe is a shell script that exits 0 when its claim holds. Probes run as criteria do, after the plan's \
\`prepare\` and with its services, but in a pass of their own: nothing that a criterion created is there. One that fails is \
also run on the base tree. Only the exit status counts, so the script makes the comparison itself. Have it print what it saw \
first, since its capture is all that the judges have:

    got=$(node cli.js slug 'Two  Spaces')
    echo "got: $got"
    [ "$got" = two-spaces ]`;

const REPLY = `- \`summary\`: what the criteria leave untried, and what your probes go after.
- \`probes\`: ${MAX_PROBES} at most, each with a \`claim\` (one sentence on behaviour that the task requires) and the script to \`run\`. \
A few sharp ones are better than many alike. Give none if nothing that the task requires is left to try by running it.`;

export function keptProbesSection({ context }: ForgeState): Section {
  return {
    title: "Probes from earlier attempts",
    text: "These run again anyway, so do not repeat them. The author may have seen them: try the same behaviour on other inputs.",
    exhibits: context.inherited.probes.flatMap(({ claim, run: script }) => listExhibit(claim, [script])),
  };
}

export function validatorOutline(run: ForgeState): Section[] {
  const hasServices = Object.keys(planOf(run.context).contract.services).length > 0;
  const ports = hasServices ? "The port of a service named app is `$PORT_APP`." : "This plan starts no service.";
  return [
    taskSection(run),
    planSection(run),
    ...changeSections(run),
    validationSection(run),
    keptProbesSection(run),
    testsSection(run.context.settings.config.tests),
    { title: "How probes run", text: [PROBE_FORMAT, ports, SHELL_RULES].join("\n\n") },
    toolsSection(run.project),
    { title: "Your reply", text: REPLY },
  ];
}
