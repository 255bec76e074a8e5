import { planOf } from "../../../machines/forge/context.ts";
import type { Notes, Plan, Refusal } from "../../../machines/forge/records.ts";
import { artifactExhibit, partialCaptures } from "./captures.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { artifactPath, PLACES, type Place } from "../../evidence/layout.ts";
import type { Section } from "./compose.ts";
import { type Exhibit, listExhibit } from "./exhibit.ts";
import { PATCH_RULE, patchExhibits } from "./patch.ts";

/** For what a run may lack, such as a note of a role that no agent filled, or an earlier run's file. */
export function ifRecorded(run: ForgeState, path: string | undefined): Exhibit[] {
  return path !== undefined && run.artifacts.has(path) ? [artifactExhibit(run, path)] : [];
}

export function taskSection(run: ForgeState): Section {
  const [stored] = ifRecorded(run, artifactPath(run.project, run.id, PLACES.task));
  const text =
    "Committing, pushing and opening a pull request come after the verdict, and are no part of what is judged.";
  return {
    title: "The task",
    text: /commit|push|pull request|\bPR\b/i.test(run.context.task) ? text : undefined,
    exhibits: [{ path: stored?.path, read: () => run.context.task }],
    whole: true,
  };
}

export function notesSection(run: ForgeState, kinds: Exclude<keyof Notes, "skillsFound">[]): Section {
  return {
    title: "What discovery found",
    text: "These notes were made before this attempt. Where the code disagrees with them, the code is right.",
    exhibits: kinds
      .filter((kind) => kind !== "skills" || run.context.notes.skillsFound !== 0)
      .flatMap((kind) => ifRecorded(run, run.context.notes[kind])),
    weight: 2,
  };
}

export function planSection(run: ForgeState, plan: Plan = planOf(run.context)): Section {
  return {
    title: "The plan",
    text: `Its front matter holds the criteria, which Crucible runs in order under \`bash -eo pipefail\`, after \`prepare\` \
and with the \`services\` up. A \`change\` criterion must fail before the work and pass after it; a \`preserve\` criterion \
must pass both times. A bare string under stdout, stderr, body, headers or content is a regular expression.`,
    exhibits: [artifactExhibit(run, plan.path)],
    weight: 3,
  };
}

/** Seven briefs show the diff, and parsing a large one for each would take hundreds of megabytes. */
let lastParsed: { key: string; exhibits: Exhibit[] } | undefined;

export function patchAt(run: ForgeState, place: Place): Exhibit[] {
  const path = artifactPath(run.project, run.id, place);
  if (!run.artifacts.has(path)) return [];
  const key = `${run.artifacts.get(path)} ${path}`;
  if (lastParsed?.key !== key) lastParsed = { key, exhibits: patchExhibits(path, readArtifact(run, path).toString()) };
  return lastParsed.exhibits;
}

export function changeSections(run: ForgeState): Section[] {
  return [
    { title: "The changed files", exhibits: ifRecorded(run, artifactPath(run.project, run.id, PLACES.changes)) },
    { title: "The diff from the base tree", text: PATCH_RULE, exhibits: patchAt(run, PLACES.diff), weight: 6 },
  ];
}

export function validationSection(run: ForgeState): Section {
  return {
    title: "Captures after the change",
    text: `Crucible ran each criterion itself and wrote these. Lines that start with "| " are what it printed, and what the plan \
already says is left out. The logs of \`prepare\` and the services, and any files that a check kept, are in the same folder.`,
    exhibits: partialCaptures(run, "outcomes", run.context.validation?.results),
    weight: 3,
  };
}

export function describeBlocker({ severity, summary, citation }: Omit<Refusal["blockers"][number], "role">): string {
  return `- ${severity}: ${summary} (${citation})`;
}

/** Why each of the last `count` refused attempts was refused, newest first, and the captures that the newest cites. */
export function refusalSections(run: ForgeState, count = Number.POSITIVE_INFINITY): Section[] {
  const refused = run.context.inherited.history
    .flatMap(({ refusal }, index) => (refusal ? [{ refusal, attempt: index + 1 }] : []))
    .slice(-count)
    .reverse();
  const { gaps = [], blockers = [] } = refused[0]?.refusal ?? {};
  const cited = new Set([...gaps, ...blockers].map(({ citation }) => citation.replace(/:\d+(?:-\d+)?$/, "")));
  return [
    {
      title: "Why earlier work on this task was refused",
      exhibits: refused.flatMap(({ refusal, attempt }) => listExhibit(`attempt ${attempt}`, describeRefusal(refusal))),
      weight: 2,
    },
    {
      title: "Captures that the last refusal cites",
      exhibits: [...cited].filter((path) => path.endsWith(".txt")).flatMap((path) => ifRecorded(run, path)),
      weight: 2,
    },
  ];
}

function describeRefusal({ phase, summary, gaps, blockers }: Refusal): string[] {
  return [
    `Refused at ${phase}: ${summary}`,
    ...gaps.map(({ id, status, reason, citation }) => `- ${id} ${status}: ${reason}${citation && ` (${citation})`}`),
    ...blockers.map(describeBlocker),
  ];
}
