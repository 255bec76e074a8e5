import { planOf } from "../../../machines/forge/context.ts";
import { MAX_PROBES } from "../../../machines/schemas/replies.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { listExhibit } from "./exhibit.ts";
import { changeSections, type Outline, planSection, taskSection, validationSection } from "./materials.ts";
import { SHELL_TRAPS, testsSection } from "./rules.ts";

const PROBES = `A probe is a shell script that exits 0 when its claim holds. Crucible runs your probes in order from the project \
root, under \`bash -eo pipefail\`, after the plan's \`prepare\` and with its services started afresh. The criteria do not run \
first, so nothing that they created is there. \`$SCRATCH\` is a new folder, and the port of a service named app is \
\`$PORT_APP\`. A failed probe refuses the work unless three oracles all find the probe wrong.

Only the exit status is judged, so the script must make the comparison itself. Have it print what it saw first, since its \
capture is all that others will have:

    got=$(node cli.js slug 'Two  Spaces')
    echo "got: $got"
    [ "$got" = two-spaces ]

A probe obeys the rule on tests, leaves the project's files as they are, and touches nothing outside the project, \
\`$SCRATCH\` and the plan's services. It does not call the internet or install anything.
${SHELL_TRAPS}`;

const REPLY = `- \`summary\`: what the criteria leave untried, and what your probes go after.
- \`probes\`: ${MAX_PROBES} at most, each with a \`claim\` (one sentence on behaviour that the task requires) and the script to \`run\`. \
A few sharp ones are better than many alike. Give none if nothing that the task requires is left to try by running it.`;

export function validatorOutline(run: ForgeState): Outline {
  const { settings, inherited } = run.context;
  const services = Object.keys(planOf(run.context).contract.services);
  return {
    body: [
      taskSection(run),
      planSection(run),
      ...changeSections(run),
      validationSection(run),
      {
        title: "Probes that failed in an earlier attempt",
        text: "These run again anyway, so do not repeat them. The executor has seen them: try the same behaviour on other inputs.",
        exhibits: inherited.probes.flatMap(({ claim, run: script }) => listExhibit(claim, [script])),
      },
      testsSection(settings.config.tests),
      { title: "How probes run", text: services.length > 0 ? PROBES : `This plan starts no service.\n\n${PROBES}` },
    ],
    closing: [{ title: "Your reply", text: REPLY }],
  };
}
