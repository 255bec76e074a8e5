import type { ForgeState } from "../../evidence/current-run.ts";
import type { Section } from "./compose.ts";
import { listExhibit } from "./exhibit.ts";
import { ifRecorded, taskSection } from "./materials.ts";
import { testsSection } from "./rules.ts";

const ANALYST_REPLY = `- \`summary\`: how the part of the project that the task concerns works, and where the change belongs. \
A few short paragraphs at most.
- \`relevantFiles\`: files that exist, most important first, each with its project-relative \`path\` and \`why\` it matters, \
naming the function or lines.
- \`commands\`: shell lines that build, start or call the real program from the project root, each with its \`purpose\`. Give \
only those that you found support for in the project and that the rule on tests permits.
- \`risks\`: particular things that this change could break, or that would make it hard to check. It may be empty.`;

const RESEARCHER_REPLY = `- \`summary\`: the outside facts that the plan must respect, with the version that they hold for, and \
which of them you could not confirm. If the task rests on none, say "No outside dependency" and give no sources.
- \`sources\`: ten at most. Crucible fetches and stores each one after you reply.
  - \`location\`: the project-relative path of one file of an installed package, such as node_modules/express/Readme.md, or \
a public https URL. Not a folder, a private address or a page behind a sign-in.
  - \`why\`: the question that it answers.
  - \`needed\`: true refuses the whole run if this source does not resolve, and the machine may be offline. Say true only \
when the work truly cannot be planned without it; a source that would merely help is false.`;

const DISCOVERER_REPLY = `- \`summary\`: a sentence or two on what the ranked skills offer this task.
- \`skills\`: those worth using, best first, each with its \`name\` exactly as ranked and \`why\`: the part of the task that \
it helps with. Choose only from the ranking. An empty list is a valid answer.`;

export function analystOutline(run: ForgeState): Section[] {
  const { notes, settings } = run.context;
  return [
    taskSection(run),
    { title: "Inventory of the repository", exhibits: ifRecorded(run, notes.inventory) },
    testsSection(settings.config.tests),
    { title: "Your reply", text: ANALYST_REPLY },
  ];
}

export function researcherOutline(run: ForgeState): Section[] {
  const start = "The project is your working folder. Its manifests and lock files say what it depends on.";
  return [taskSection(run), { title: "Where to start", text: start }, { title: "Your reply", text: RESEARCHER_REPLY }];
}

export function discovererOutline(run: ForgeState, ranking = ""): Section[] {
  const exhibits = listExhibit("ranking", [ranking.trim() || "No skill was ranked."]);
  return [
    taskSection(run),
    { title: "Installed skills, ranked by the words that they share with the task", exhibits },
    { title: "Your reply", text: DISCOVERER_REPLY },
  ];
}
