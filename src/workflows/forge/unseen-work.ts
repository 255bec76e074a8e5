import { type Dirent, existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { needsExecution } from "../../../machines/forge/conditions.ts";
import { ACTIVE_SENTINEL, KILL_SWITCH } from "../../project/controls.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { EVIDENCE_FOLDERS, INDEX_FILES, isLitter } from "../../evidence/folders.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import type { Breach, FileDiff } from "../../guard/diff-rules.ts";
import { readHunks } from "../../guard/patch.ts";
import { testArtifactKind } from "../../guard/test-paths.ts";
import { CONFIG_PATH } from "../../project/config.ts";
import type { IgnoredPath } from "../../git/diff.ts";
import { hasCode } from "../../errors.ts";
import { BY_PRODUCT } from "../../git/leftovers.ts";

const DEPENDENCIES_OR_OUTPUT =
  /(?:^|\/)(?:\.(?:git|tox|nox|next|nuxt|output|svelte-kit|turbo|gradle|terraform|yarn|bundle|build|dart_tool)|vendor|third_party|deps|bower_components|Pods|site-packages|dist|_?build|out|output|target|lib|bin|obj|coverage|htmlcov|[\w-]+-(?:results|reports?))\//;
const MARKS_OF_A_TOOL = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

const OWN_SETTINGS =
  /^\.crucible\/(?:state(?:\/|$)|rules\/[^/]+\.md$|ci\/(?:crucible\.tgz|\.gitignore|\.gitattributes)$)/;
const OWN_SWITCHES = [CONFIG_PATH, ACTIVE_SENTINEL, KILL_SWITCH];
/** Their files are named after sessions and measurements, and git ignores the first two. */
const LOOSE_EVIDENCE = /^(?:session-receipts|session-logs|performance)$/;
const BESIDE_THE_JOURNAL: string[] = [...INDEX_FILES, "journal.jsonl"];
const OWN_EVIDENCE = [...INDEX_FILES, ".gitignore", ".gitattributes", "report.json", "REFUSAL.md", "decision.md"];

/** The test artifacts that this task wrote and put out of git's sight. `changed` is the task's own diff. */
export function hiddenTests(run: ForgeState, ignored: IgnoredPath[], changed: FileDiff[]): Breach[] {
  const { root, config } = run.project;
  if (config.tests === "allow" || ignored.length === 0) return [];
  const { inherited, settings } = run.context;
  const isNew = writtenSince(run, inherited.history[0]?.runId ?? run.id);
  const wasOffered = settings.options.workIsDone === true && inherited.history.length === 0;
  const refused = refusedBefore(run);
  const added = new Map(
    changed.filter(({ path }) => basename(path) === ".gitignore").map(({ path, patch }) => [path, newLines(patch)]),
  );
  const isGenerated = (path: string): boolean =>
    DEPENDENCIES_OR_OUTPUT.test(path) ||
    BY_PRODUCT.test(path) ||
    (path.endsWith("/") && MARKS_OF_A_TOOL.some((name) => existsSync(join(root, path, name))));
  const generated = ignored.map(({ path }) => path).filter((path) => path.endsWith("/") && isGenerated(path));

  const breaches = new Map<string, Breach>();
  for (const { path: hidden, rules, pattern, isRuleInTree } of ignored) {
    if (!(isRuleInTree ? added.get(rules)?.has(pattern) : isNew(rules))) continue;
    if (isGenerated(hidden) || generated.some((folder) => hidden.startsWith(folder))) continue;
    for (const path of hidden.endsWith("/") ? filesBelow(root, hidden, isGenerated) : [hidden]) {
      const kind = basename(path).startsWith(".") ? undefined : testArtifactKind(path);
      if (!kind || !(isNew(path) || refused.has(path) || (wasOffered && isRuleInTree))) continue;
      const reason = `A ${kind} was added, which \`tests: ${config.tests}\` does not allow, and ${rules} hides it. Remove it.`;
      breaches.set(path, { path, reason });
    }
  }
  return [...breaches.values()];
}

/** The files that execution left in Crucible's own folders, which no fingerprint covers. No earlier run is entered. */
export function strayFiles(run: ForgeState): Breach[] {
  const { root, config } = run.project;
  const previous = run.context.inherited.history.at(-1);
  // An attempt that was refused for its settings never came to the scan.
  const unscanned = previous?.refusal?.cause === "controls" ? previous.runId : undefined;
  const executed = unscanned ?? (needsExecution(run.context) ? run.id : undefined);
  const isNew = executed === undefined ? (): boolean => false : writtenSince(run, executed);
  const refused = refusedBefore(run);

  const { evidenceDir } = config;
  const isRecord = (path: string): boolean => {
    const [folder = "", name = "", ...rest] = path.slice(evidenceDir.length + 1).split("/");
    if (!path.endsWith("/") && rest.length === 0) return OWN_EVIDENCE.includes(basename(path));
    if (!Object.hasOwn(EVIDENCE_FOLDERS, folder)) return false;
    if (LOOSE_EVIDENCE.test(folder)) return true;
    if (name === run.id && folder === "runs")
      return run.artifacts.has(path) || BESIDE_THE_JOURNAL.includes(basename(path));
    return /^\d{8}T\d/.test(name) || (folder === "robust-trials" && name !== "");
  };
  const strays = [
    ...filesBelow(
      root,
      ".crucible/",
      (path) => OWN_SETTINGS.test(path) || OWN_SWITCHES.includes(path) || path === `${evidenceDir}/`,
    ),
    ...filesBelow(root, `${evidenceDir}/`, isRecord),
  ];
  const reason =
    "It was written in Crucible's own folders, which no diff or verdict covers. Move it into the project, or remove it.";
  return strays.filter((path) => refused.has(path) || isNew(path)).map((path) => ({ path, reason }));
}

/** By the file system's own clock, against the first file that the run wrote. No program can set a change time back. */
function writtenSince({ project }: ForgeState, runId: string): (path: string) => boolean {
  const changedAt = (path: string): number | undefined =>
    lstatSync(resolve(project.root, path), { throwIfNoEntry: false })?.ctimeMs;
  const start = changedAt(artifactPath(project, runId, PLACES.task)) ?? Number.POSITIVE_INFINITY;
  return (path) => (changedAt(path) ?? 0) > start;
}

function refusedBefore({ context }: ForgeState): Set<string> {
  const gaps = context.inherited.history.flatMap(({ refusal }) => refusal?.gaps ?? []);
  return new Set(gaps.filter(({ id }) => id === "diff").map(({ citation }) => citation));
}

function newLines(patch = ""): Set<string> {
  const lines = readHunks(patch).flat();
  const old = new Set(lines.filter(({ mark }) => mark !== "+").map(({ text }) => text.trimEnd()));
  return new Set(lines.map(({ text }) => text.trimEnd()).filter((text) => !old.has(text)));
}

/** A folder's path ends in a slash, also when it is put to `isSkipped`. */
function filesBelow(root: string, folder: string, isSkipped: (path: string) => boolean): string[] {
  return entriesOf(join(root, folder)).flatMap((entry) => {
    const path = folder + entry.name + (entry.isDirectory() ? "/" : "");
    if (isLitter(entry) || isSkipped(path)) return [];
    return entry.isDirectory() ? filesBelow(root, path, isSkipped) : [path];
  });
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (hasCode(error, "ENOENT", "EACCES")) return [];
    throw error;
  }
}
