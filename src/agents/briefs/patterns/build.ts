import type { CandidateName, SkillChoice } from "../../../../machines/patterns/work.ts";
import type { TestsPolicy } from "../../../../machines/schemas/config.ts";
import { code } from "../../../text/markdown.ts";
import { composeBrief } from "../compose.ts";
import { type Exhibit, listExhibit } from "../exhibit.ts";
import { testsSection } from "../rules.ts";
import { replySections, taskSection } from "./common.ts";

const SELECTOR_REPLY = `- \`summary\`: one sentence on what the task needs.
- \`skills\`: each with its \`name\`, exactly as listed, and \`why\` the task needs it.`;

const IMPLEMENTER_REPLY = `- \`status\`: "done" when you have made the whole change, even if you had no means to try it; "cannot" \
when it cannot honestly be made.
- \`summary\`: what you changed and what you ran, or for "cannot", the obstacle and what would remove it.`;

const JUDGE_REPLY = `- \`winner\`: "A" or "B".
- \`reason\`: the differences that decided it, with their files, and anything that the other patch does better.`;

export function selectorBrief(
  task: string | undefined,
  skills: { name: string; description: string }[],
  retry?: string,
): string {
  const lines = skills.map(({ name, description }) => `${name}: ${description.replace(/\s+/g, " ")}`);
  const body = [taskSection(task), { title: "Installed skills", exhibits: listExhibit("skills", lines) }];
  return composeBrief(body, replySections(SELECTOR_REPLY, retry));
}

/** `tests` is given where the project's rules are in force. */
export function implementerBrief(
  task: string | undefined,
  skills: (SkillChoice["chosen"][number] & { read: () => string })[],
  { evidenceDir, tests }: { evidenceDir: string; tests?: TestsPolicy },
): string {
  const body = [
    { ...taskSection(task), text: "Carry this out. If the files already hold a part of it, build on that." },
    {
      title: "Skills",
      text: "These were chosen for the task. Follow their guidance where it applies, within your own rules.",
      exhibits: skills,
    },
    ...(tests ? [testsSection(tests)] : []),
    { title: "Out of bounds", text: `Never write in ${code(`${evidenceDir}/`)} or \`.crucible/\`, by any route.` },
  ];
  return composeBrief(body, replySections(IMPLEMENTER_REPLY));
}

export function judgeBrief(
  task: string | undefined,
  candidates: { name: CandidateName; patches: Exhibit[] }[],
  retry?: string,
): string {
  const patches = candidates.map(({ name, patches: exhibits }) => ({ title: `Patch ${name}`, exhibits }));
  return composeBrief([taskSection(task), ...patches], replySections(JUDGE_REPLY, retry));
}
