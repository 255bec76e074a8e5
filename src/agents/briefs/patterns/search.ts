import type { PatternRequest } from "../../../../machines/patterns/request.ts";
import type { Finding } from "../../../../machines/schemas/finding.ts";
import { composeBrief, type Section } from "../compose.ts";
import { type Exhibit, listExhibit } from "../exhibit.ts";
import { replySections, taskSection } from "./common.ts";

/** What is under review, as far as a brief can show it. */
export interface Material {
  /** A change, as one exhibit for each file. */
  patches: Exhibit[];
  /** Whole files. */
  files: Exhibit[];
  /** Paths in the target that are among neither. */
  others: string[];
}

const MASKS = "Where a value looked like a secret, Crucible has masked it here; the file itself holds the value.";

const DIFF_RULE = `There is one block for each file. Its numbers are those of the file as it is now, so line 12 of the block \
named src/app.js is line 12 of that file. Removed lines have no number. ${MASKS}`;

const FINDER_REPLY = `\`findings\`: one entry for each defect, the most serious first. Empty only if you looked and found none.

- \`file\` and \`line\`: the path from the project root, and the one line at which the defect is best fixed. A finding \
whose line does not exist is set aside. For a removal, give the nearest line that remains; for a deleted file, its path and \
the line's number in the file as it was.
- \`severity\`: critical for lost data, a security hole, or the main purpose failing; major for a wrong result or crash that \
users will meet; minor for a real fault in a rare case or with little harm.
- \`title\`: the defect, in one line.
- \`detail\`: what triggers it, what then happens, what should happen, and the fix if it is plain. It is read without your \
other findings.`;

const VERIFIER_REPLY = `- \`refuted\`: true if you have shown the claim to be wrong, otherwise false.
- \`reason\`: what you traced and what decided it, in a few sentences.
- \`citation\`: the lines that decided it, as \`path:N\` or \`path:N-M\` from the project root, with nothing after it. Crucible \
resolves it, and a refutation that does not cite real lines counts for nothing.`;

const REMOVED_LINE =
  "The change removed this line. It is numbered as in the file before the change, and can be cited so.";

const CONFIRMED_BEFORE = `An earlier review confirmed this claim, and these files have changed since. Judge only whether the \
defect has been fixed. If it has, refute the claim and cite the fix, which must be in one of these files.`;

const TASK_CHECK = `The claim is that the change below does not do the task. Nobody has observed this: it is put to you for every \
change, so that the change gets checked. List what the task asks for, and find where the code does each part. If all are \
done, refute the claim and cite the lines that do the main part. If one is missing, wrong or only pretended, let the claim \
stand and say which. Ask for nothing that the task neither states nor plainly implies.`;

export function finderBrief(request: PatternRequest, material: Material, known: Finding[], retry?: string): string {
  const body = [
    { title: "What to examine", text: scopeOf(request) },
    taskSection(request.task),
    {
      title: "Already reported",
      text: "Earlier rounds reported these. Do not repeat or reword them. Look in other places and for other kinds of defect.",
      exhibits: listExhibit(
        "findings",
        known.map(({ file, line, title }) => `${file}:${line} ${title}`),
      ),
    },
    changeSection(material.patches),
    { title: "The files", text: MASKS, exhibits: material.files, weight: 8 },
    {
      title: "Also to be examined",
      text: "These are not shown above. Open those that hold code.",
      exhibits: listExhibit("paths", material.others),
    },
  ];
  return composeBrief(body, replySections(FINDER_REPLY, retry));
}

export function verifierBrief(
  { task }: PatternRequest,
  { file, line, severity, title, detail, removed, earlier }: Finding,
  { excerpt, patches }: { excerpt: Exhibit; patches: Exhibit[] },
  retry?: string,
): string {
  const claim = [`file: ${file}`, `line: ${line}`, `severity: ${severity}`, `title: ${title}`, `detail: ${detail}`];
  const body = [
    { title: "The claim", exhibits: listExhibit("finding", claim), weight: 8 },
    {
      title: "Changed since it was confirmed",
      text: CONFIRMED_BEFORE,
      exhibits: listExhibit("paths", earlier?.changed ?? []),
    },
    taskSection(task, "The task that the code was written for"),
    {
      title: "The code around it",
      text: `${removed ? REMOVED_LINE : "Open the file for the rest."} ${MASKS}`,
      exhibits: [excerpt],
      weight: 4,
    },
    changeSection(patches),
  ];
  return composeBrief(body, replySections(VERIFIER_REPLY, retry));
}

export function taskCheckBrief({ task }: PatternRequest, patches: Exhibit[], retry?: string): string {
  const body = [{ title: "The claim", text: TASK_CHECK }, taskSection(task), changeSection(patches)];
  return composeBrief(body, replySections(VERIFIER_REPLY, retry));
}

function changeSection(patches: Exhibit[]): Section {
  return { title: "The change", text: DIFF_RULE, exhibits: patches, weight: 8 };
}

function scopeOf({ target, task }: PatternRequest): string {
  if (target.from === undefined) return "The files below, whole. Any defect in them counts, however old it is.";
  return [
    "The change below, which the files in your working folder already hold. Report what it gets wrong, and what it breaks " +
      "elsewhere. Leave out faults that were there before and that it neither touches nor makes worse.",
    task !== undefined &&
      "It was made for the task below. A part of the task that is missing or wrong is a defect too.",
  ]
    .filter(Boolean)
    .join(" ");
}
