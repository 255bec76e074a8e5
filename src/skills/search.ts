import { homedir } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { redact } from "../evidence/redaction.ts";
import { isInside } from "../project/paths.ts";
import { bullets, code, document, inline, listSection, table } from "../text/markdown.ts";
import { present } from "../text/phrases.ts";
import { installedSkills, REPEATS, type Skill, type Skipped } from "./installed.ts";
import { readSettings, type SearchSettings } from "./settings.ts";
import { wordsOfTask } from "./words.ts";

interface RankedSkill extends Skill {
  /** The share of the task's words that the skill's name and description also have. */
  score: number;
  overlap: string[];
}

export interface SkillSearch {
  candidates: RankedSkill[];
  /** How many distinct skills were ranked. */
  scanned: number;
  skipped: Skipped[];
  settings: SearchSettings;
  /** MIN_CANDIDATES or `minCandidates` was set. */
  minimumIsBinding: boolean;
}

const MOST_SKIPPED_SHOWN = 50;

/** Ranks the installed skills against a task. The list is never padded to reach the minimum. */
export async function findSkills(task: string, root: string, minCandidates?: number): Promise<SkillSearch> {
  const { settings, minimumIsBinding } = readSettings(minCandidates);
  const { skills, skipped } = installedSkills(root);
  const words = wordsOfTask(task);
  const candidates = skills
    .flatMap((skill) => {
      const overlap = words.sharedWith(`${skill.name} ${skill.description}`);
      const score = overlap.length / words.count;
      const matches = score > 0 && score >= settings.scoreFloor && overlap.length >= settings.minOverlap;
      return matches ? [{ ...skill, score, overlap: overlap.sort() }] : [];
    })
    // On a tie, the shorter description is the more specific.
    .sort((a, b) => b.score - a.score || a.description.length - b.description.length)
    .slice(0, settings.maxCandidates);
  return { candidates, scanned: skills.length, skipped, settings, minimumIsBinding };
}

export function renderSkills({ candidates, scanned, skipped, settings }: SkillSearch, root: string): string {
  const rows = candidates.map(({ name, score, overlap, source, path }) => {
    return [code(name), score.toFixed(2), inline(overlap.join(", ")), inline(source), code(portablePath(root, path))];
  });
  const descriptions = candidates.map(({ name, description }) => `${code(name)}: ${inline(redact(description))}`);
  const tooFew = `That is fewer than the minimum of ${settings.minCandidates}. Weaker matches were not added.`;
  const rule =
    `Ranked: ${scanned}. Listed: ${candidates.length}, of at most ${settings.maxCandidates}. A skill's score is the ` +
    `share of the task's words found in its name and description. It is listed with a score of ` +
    `${settings.scoreFloor} or more and at least ${settings.minOverlap} shared words.`;
  const ranked = rows.length > 0 && [
    table(["Skill", "Score", "Shared words", "Source", "File"], rows),
    bullets(descriptions),
  ];
  const blocks = present(rule, candidates.length < settings.minCandidates && tooFew, ranked);
  return document("Skills for this task", [...blocks, ...listSection("Skipped", skippedLines(skipped, root))]);
}

/** A broken file is named, so that it can be mended. What else the user has installed is no business of the evidence. */
function skippedLines(skipped: Skipped[], root: string): string[] {
  const shown = skipped
    .filter(({ path, reason }) => isInside(root, path) || !reason.startsWith(REPEATS))
    .slice(0, MOST_SKIPPED_SHOWN);
  const portable = (text: string): string => text.replaceAll(root + sep, "").replaceAll(homedir() + sep, "~/");
  const lines = shown.map(({ path, reason }) => `${code(portablePath(root, path))}: ${inline(portable(reason))}`);
  const others = skipped.length - shown.length;
  if (others > 0) lines.push(`Not named here: ${others}. \`crucible skill-enrichment "<task>" --json\` lists them.`);
  return lines;
}

/** Evidence is committed, so it names a skill's file without saying whose machine it was on. */
export function portablePath(root: string, path: string): string {
  if (isInside(root, path)) return relative(root, path);
  return isInside(homedir(), path) ? join("~", relative(homedir(), path)) : path;
}

export function localPath(root: string, portable: string): string {
  return portable.startsWith("~/") ? join(homedir(), portable.slice(1)) : resolve(root, portable);
}
