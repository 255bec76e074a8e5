// The sections of each pattern role's brief. The role adds how to reply.
import type { Bias, RankedProposal, SeatedProposal } from "../../../../machines/patterns/jury.ts";
import type { PatternRequest } from "../../../../machines/patterns/request.ts";
import type { TestsPolicy } from "../../../../machines/schemas/config.ts";
import type { Finding } from "../../../../machines/schemas/finding.ts";
import { code } from "../../../text/markdown.ts";
import type { Section } from "../compose.ts";
import { type Exhibit, listExhibit } from "../exhibit.ts";
import { testsSection } from "../rules.ts";
import { BIASES } from "./roles.ts";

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

const NO_REPEATS = `Earlier rounds reported these. Do not repeat or reword them. Look in other places and for other \
kinds of defect.`;

const REMOVED_LINE =
  "The change removed this line. It is numbered as in the file before the change, and can be cited so.";

const CONFIRMED_BEFORE = `An earlier review confirmed this claim, and these files have changed since. Judge only whether the \
defect has been fixed. If it has, refute the claim and cite the fix, which must be in one of these files.`;

const TASK_CHECK = `The claim is that the change below does not do the task. Nobody has observed this: it is put to you for every \
change, so that the change gets checked. List what the task asks for, and find where the code does each part. If all are \
done, refute the claim and cite the lines that do the main part. If one is missing, wrong or only pretended, let the claim \
stand and say which. Ask for nothing that the task neither states nor plainly implies.`;

export function finderBrief(request: PatternRequest, material: Material, known: Finding[]): Section[] {
  const reported = known.map(({ file, line, title }) => `${file}:${line} ${title}`);
  return [
    { title: "What to examine", text: scopeOf(request) },
    taskSection(request.task),
    { title: "Already reported", text: NO_REPEATS, exhibits: listExhibit("findings", reported) },
    changeSection(material.patches),
    { title: "The files", text: MASKS, exhibits: material.files, weight: 8 },
    {
      title: "Also to be examined",
      text: "These are not shown above. Open those that hold code.",
      exhibits: listExhibit("paths", material.others),
    },
  ];
}

export function verifierBrief(
  { task }: PatternRequest,
  { file, line, severity, title, detail, removed, earlier }: Finding,
  { excerpt, patches }: { excerpt: Exhibit; patches: Exhibit[] },
): Section[] {
  const claim = [`file: ${file}`, `line: ${line}`, `severity: ${severity}`, `title: ${title}`, `detail: ${detail}`];
  return [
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
}

export function taskCheckBrief({ task }: PatternRequest, patches: Exhibit[]): Section[] {
  return [{ title: "The claim", text: TASK_CHECK }, taskSection(task), changeSection(patches)];
}

function changeSection(patches: Exhibit[]): Section {
  return { title: "The change", text: DIFF_RULE, exhibits: patches, weight: 8 };
}

function scopeOf({ target, task }: PatternRequest): string {
  if (target.from === undefined) return "The files below, whole. Any defect in them counts, however old it is.";
  const change = `The change below, which the files in your working folder already hold. Report what it gets wrong, and what \
it breaks elsewhere. Leave out faults that were there before and that it neither touches nor makes worse.`;
  if (task === undefined) return change;
  return `${change} It was made for the task below. A part of the task that is missing or wrong is a defect too.`;
}

export function selectorBrief({ task }: PatternRequest, skills: { name: string; description: string }[]): Section[] {
  const lines = skills.map(({ name, description }) => `${name}: ${description.replace(/\s+/g, " ")}`);
  return [taskSection(task), { title: "Installed skills", exhibits: listExhibit("skills", lines) }];
}

/** `tests` is given where the project's rules are in force. */
export function implementerBrief(
  { task }: PatternRequest,
  skills: Exhibit[],
  { evidenceDir, tests }: { evidenceDir: string; tests?: TestsPolicy },
): Section[] {
  return [
    { ...taskSection(task), text: "Carry this out. If the files already hold a part of it, build on that." },
    {
      title: "Skills",
      text: "These were chosen for the task. Follow their guidance where it applies, within your own rules.",
      exhibits: skills,
    },
    ...(tests ? [testsSection(tests)] : []),
    { title: "Out of bounds", text: `Never write in ${code(`${evidenceDir}/`)} or \`.crucible/\`, by any route.` },
  ];
}

export function judgeBrief({ task }: PatternRequest, candidates: { name: string; patches: Exhibit[] }[]): Section[] {
  return [taskSection(task), ...candidates.map(({ name, patches }) => ({ title: `Patch ${name}`, exhibits: patches }))];
}

const QUESTION = "The question";

export function proposerBrief({ task }: PatternRequest, bias: Bias): Section[] {
  return [taskSection(task, QUESTION), { title: "Your emphasis", text: BIASES[bias] }];
}

/** `entries` is by letter, in the order to be shown. */
export function jurorBrief({ task }: PatternRequest, entries: Map<string, SeatedProposal>): Section[] {
  const proposals = [...entries].map(([letter, entry]) => proposalSection(`Proposal ${letter}`, entry));
  return [taskSection(task, QUESTION), ...proposals];
}

export function synthesiserBrief({ task }: PatternRequest, ranked: RankedProposal[]): Section[] {
  const proposals = ranked.map((entry, place) => {
    const remarks = entry.scores.map(({ score, reason }) => `${score} of 10: ${reason}`);
    return proposalSection(place === 0 ? "The winner" : `Runner-up ${entry.id}`, entry, remarks);
  });
  return [taskSection(task, QUESTION), ...proposals];
}

function proposalSection(heading: string, { title, proposal }: SeatedProposal, remarks: string[] = []): Section {
  const exhibits = [...listExhibit("proposal", [title, "", proposal]), ...listExhibit("jurors", remarks)];
  return { title: heading, exhibits };
}

function taskSection(task: string | undefined, title = "The task"): Section {
  return { title, exhibits: listExhibit("task", task === undefined ? [] : [task]), whole: true };
}
