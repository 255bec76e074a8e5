import type { ForgeState } from "../../evidence/current-run.ts";
import { fenced } from "../../text/markdown.ts";
import type { Section } from "./compose.ts";
import { listExhibit } from "./exhibit.ts";
import { changeSections, ifRecorded, refusalSections, taskSection } from "./materials.ts";
import { AMENDMENTS_REPLY, correctionSections, frozenPlan, PLAN_REPLY } from "./planner.ts";
import { failedEarlierSection, projectChecksForPlanner, RETIRING } from "./project.ts";
import { SHELL_RULES, testsSection } from "./rules.ts";
import { toolsSection } from "./tools.ts";
import { keptProbesSection } from "./validator.ts";

const EXAMPLE = `---
criteria:
  - id: doubled-spaces
    claim: "A run of spaces becomes one hyphen"
    kind: change
    run: |
      for title in 'a  b' 'a   b c'; do node cli.js slug "$title"; done
    expect: { stdout: { equals: "a-b\\na-b-c" } }
---`;

const PLAN = `${fenced(EXAMPLE, "yaml")}

The files that you read hold the work. Criteria also run on the base tree, without it, where a \`change\` must fail and a \
\`preserve\` must pass, or the plan comes back. Give what the task asks a \`change\`. One that fails on the work refuses it with no \
appeal, so it holds only what the task plainly asks. What you merely suspect, or what the diff may have broken, is a probe.

A script must exit 0, or as \`expect.exit\` says. \`stdout\` and \`stderr\` take \`equals\` or \`contains\`. Quote every claim, \
and write every script as a block. Beside \`criteria\`, only where needed:
- \`prepare\`: a shell line to run first, such as a build.
- \`services: { app: { run: node server.js --port $PORT } }\`: kept running in the foreground, and reached at \`localhost:$PORT_APP\`. \
Add \`port: N\` if it is fixed, and \`kind: change\` if it cannot start without the work. Nothing else is reachable.
- \`network: true\` or \`needs: [VARIABLE]\`: the user is asked, so avoid them.
- \`edits: [path]\`: existing tests or fixtures that the task rightly alters or makes obsolete.
- \`refactor: true\`: if the task changes no behaviour, so that all are \`preserve\`.`;

const PROBES = `A probe is a script that prints what it saw, and exits 0 only if its claim holds. It runs with the plan's \
\`prepare\` and services, apart from the criteria. A judge rules on each that fails.`;

const ASKED_BY_JUDGE =
  "The judge could not decide from the evidence so far, and wants this checked. Cover it with criteria or probes.";

const KEEPS_FAILING = `This has now failed in two attempts. That usually means that the work is still wrong: then give the frozen \
plan again as it is. Amend it only where the plan itself is mistaken, as when a script is broken, a criterion expects what \
the task does not ask, or \`edits\` lacks a test that the task makes obsolete. The judge must approve each amendment, and \
the user sees it.`;

const SPOKEN_SINCE = `The user has spoken since this plan's work was refused. Its criteria stay without your repeating them: \
add what the new words ask for, under new ids. Amend a criterion only where those words show it to be mistaken or no longer \
wanted. The judge must approve each amendment, and the user sees it.`;

const FROZEN = `Give its front matter again unchanged, apart from criteria that you add under new ids and amendments that you \
declare.`;

const REPLY = `${PLAN_REPLY}
- \`probes\`: each with a \`claim\` of one sentence and the script to \`run\`.`;

export function proverOutline(run: ForgeState): Section[] {
  const { settings, inherited, proverRequest } = run.context;
  return [
    taskSection(run),
    // It cites nothing, so it need not be told how to.
    ...changeSections(run).map((section) => ({ ...section, text: undefined })),
    testsSection(settings.config.tests),
    projectChecksForPlanner(run),
    failedEarlierSection(run, RETIRING),
    { title: "The plan", text: PLAN },
    { title: "Probes and scripts", text: `${PROBES}\n\n${SHELL_RULES}` },
    toolsSection(run.project),
    // Where a check keeps failing, this attempt's capture says all that the last one's did.
    ...(proverRequest?.cause === "failure" ? [] : refusalSections(run, 1)),
    {
      title: "The frozen plan",
      text: inherited.hasSpoken ? SPOKEN_SINCE : FROZEN,
      exhibits: frozenPlan(run),
      weight: 6,
    },
    keptProbesSection(run),
    requestSection(run),
    ...correctionSections(run),
    { title: "Your reply", text: inherited.frozen ? `${REPLY}\n${AMENDMENTS_REPLY}` : REPLY },
  ];
}

function requestSection(run: ForgeState): Section {
  const { cause, gaps = [], drafts } = run.context.proverRequest ?? {};
  const shelved = [...run.artifacts.keys()].filter((path) => path.includes(`/${run.id}/rejected-${drafts}/`));
  const paths = gaps.map(({ id }) => shelved.find((path) => path.endsWith(`-${drafts}/${id}.txt`)));
  const reasons = gaps.map(({ id, reason }) => `- ${id}: ${reason}`);
  const exhibits = [...listExhibit("request", reasons), ...paths.flatMap((path) => ifRecorded(run, path))];
  return { title: "Why you are asked", text: cause === "judge" ? ASKED_BY_JUDGE : KEEPS_FAILING, exhibits, weight: 3 };
}
