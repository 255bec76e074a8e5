import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import type { ForgeState } from "../../evidence/current-run.ts";
import type { IgnoredPath } from "../../git/diff.ts";
import type { Breach, FileDiff } from "../../guard/diff-rules.ts";
import { readPatch } from "../../guard/patch.ts";
import { isSource, testArtifactKind } from "../../guard/testing/test-paths.ts";
import { startOfTask } from "./passes.ts";

const DEPENDENCIES_OR_OUTPUT =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor|third_party|deps|bower_components|Pods|v?env|dist|_?build[\w-]*|cmake-build[\w-]*|out|output|target|lib|bin|obj|coverage)\//;

/**
 * The tests and mocks that this task wrote and hid by an ignore rule of its own. Ignored files come along to every check,
 * so one of these could make a criterion pass with no seat ever seeing it. `changed` is the task's own diff.
 */
export async function hiddenTests(run: ForgeState, ignored: IgnoredPath[], changed: FileDiff[]): Promise<Breach[]> {
  const { root, config } = run.project;
  if (config.tests === "allow") return [];
  const start = startOfTask(run);
  const isNew = (path: string): boolean =>
    (lstatSync(resolve(root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) > start;
  const addedRules = new Map(
    changed.filter(({ path }) => path.endsWith(".gitignore")).map(({ path, patch }) => [path, newLines(patch)]),
  );
  const breaches = new Map<string, Breach>();
  for (const { path: hidden, rules, pattern, isRuleInTree } of ignored) {
    if (DEPENDENCIES_OR_OUTPUT.test(hidden)) continue;
    if (!(isRuleInTree ? addedRules.get(rules)?.has(pattern) : isNew(rules))) continue;
    for (const path of hidden.endsWith("/") ? await filesBelow(root, hidden) : [hidden]) {
      const kind = isSource(path) && !DEPENDENCIES_OR_OUTPUT.test(path) ? testArtifactKind(path) : undefined;
      // No diff shows which lines of a rule file outside the tree are new, so there the file itself must be.
      if (!kind || !(isRuleInTree || isNew(path))) continue;
      const reason = `A ${kind} was added, which \`tests: ${config.tests}\` does not allow, and ${rules} hides it. Remove it.`;
      breaches.set(path, { path, reason });
    }
  }
  return [...breaches.values()];
}

function newLines(patch = ""): Set<string> {
  const lines = readPatch(patch);
  const old = new Set(lines.filter(({ mark }) => mark !== "+").map(({ text }) => text.trimEnd()));
  return new Set(lines.map(({ text }) => text.trimEnd()).filter((text) => !old.has(text)));
}

async function filesBelow(root: string, folder: string): Promise<string[]> {
  const { default: glob } = await import("fast-glob");
  const options = { followSymbolicLinks: false, suppressErrors: true, ignore: ["**/node_modules", "**/site-packages"] };
  return (await glob("**", { ...options, cwd: resolve(root, folder) })).map((path) => folder + path);
}
