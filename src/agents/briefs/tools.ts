import { readFileSync } from "node:fs";
import { join } from "node:path";
import fastGlob from "fast-glob";
import { commitsProofs } from "../../evidence/proof/committed.ts";
import type { Project } from "../../project/project.ts";
import type { Section } from "./compose.ts";
import { findProgram } from "../../process/find-program.ts";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome"];
/** A model reaches for these unasked, so it must hear of those that are missing too. */
const BASICS = ["node", "python", "python3", "curl", "jq", "sqlite3"];
const LANGUAGES = "npm bun deno ruby php perl go cargo java dotnet cc make".split(" ");
/** Where a project shows how it is built and run. */
const INSTRUCTIONS = [
  "{README,CONTRIBUTING,AGENTS,CLAUDE}*",
  "{Makefile,justfile,Taskfile.yml,package.json,pyproject.toml,tox.ini,.tool-versions,.gitlab-ci.yml}",
  ".github/workflows/*",
  ".crucible/config.json",
];
/** A word where a command would start, or a table of pyproject.toml that belongs to a tool. */
const PROGRAM = /(?:^|[`|;]|&&|\$ |run:|": "|\[tool\.)[ \t@]*([a-z][\w+-]+)(?=[ .\]"`]|$)/gm;
const MOST_BYTES = 200_000;
const MOST_PROGRAMS = 30;

/** The most often named first. Some are only words of prose that a program shares. */
function programsNamedIn(root: string): string[] {
  const counts = new Map<string, number>();
  const files = fastGlob.sync(INSTRUCTIONS, {
    cwd: root,
    stats: true,
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  for (const { path } of files.filter(({ stats }) => stats && stats.size <= MOST_BYTES)) {
    for (const [, name = ""] of readFileSync(join(root, path), "utf8").matchAll(PROGRAM)) {
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
  return [...counts].toSorted(([, a], [, b]) => b - a).map(([name]) => name);
}

function browserAdvice(browser: string): string {
  return `\n\nFor what a page shows: \`${browser} --headless --no-sandbox --user-data-dir=$SCRATCH/p --virtual-time-budget=5000 \
--dump-dom URL\`. Or give it \`--screenshot=$SCRATCH/page.png\`, with \`artifacts: ['$SCRATCH/page.png']\` on the criterion, and the judge sees it.`;
}

const IN_CI = "This is CI: `network` is refused, and `needs` may name only what the project's own checks need.";
const IN_A_CLONE =
  "Your scripts are committed and run again in fresh clones, so rely on no ignored file but dependencies, and name no branch.";

/** For roles that write commands and cannot try them. */
export function toolsSection(project: Project): Section {
  const named = programsNamedIn(project.root).filter(findProgram).slice(0, MOST_PROGRAMS);
  const installed = new Set([...[...BASICS, ...LANGUAGES].filter(findProgram), ...named]);
  const missing = BASICS.filter((program) => !installed.has(program));
  const browser = BROWSERS.find(findProgram);
  return {
    title: `This machine: ${process.platform}`,
    text:
      `It has the project's installed dependencies, and among other programs: ${[...installed].join(" ")}.` +
      (missing.length > 0 ? ` It lacks: ${missing.join(" ")}.` : "") +
      (project.target ? ` ${IN_CI}` : commitsProofs(project) ? ` ${IN_A_CLONE}` : "") +
      (browser ? browserAdvice(browser) : ""),
  };
}
