// The settings that decide how a check runs. In a file that also holds other things, as package.json does, only they are put back.
import { posix } from "node:path";
import { mentionsIn } from "../../shell-word.ts";
import { isRecord } from "../kinds/matchers.ts";
import { unlessThrows } from "../../errors.ts";

/** Gives the new text with the old settings. A file that was absent comes as empty text. */
export type Restorer = (before: string, after: string) => string;

const WHOLLY_SETTINGS =
  /^(?:\.npmrc|\.taprc|\.[cn]y?c8?rc(?:\.\w+)?|\.coveragerc|tox\.ini|noxfile\.py|sitecustomize\.py|nextest\.toml|\.rspec|phpunit(?:\.dist)?\.xml(?:\.dist)?|bunfig\.toml|eslint\.config\.\w+|\.eslint(?:rc(?:\.\w+)?|ignore)|\.oxlintrc\.json|biome\.jsonc?|\.prettierignore|\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.golangci\.\w+)$/;
const MANIFEST_KEYS = ["jest", "mocha", "ava", "tap", "c8", "nyc", "eslintConfig", "eslintIgnore"];
const TOOL_SECTION = /^\[(?:tool[.:])?(?:pytest|coverage|ruff|mypy|flake8)\b.*\n?(?:(?!\[).*\n|(?!\[).+$)*/gm;
const VITE_TEST_OPTIONS = /\btest\s*:\s*\{[^]*/;
const CHECKING_NAME = /(?:^|[/_.-])(?:tests?|checks?|lint|smoke|verify|ci)(?:[/_.-]|$)/i;
const LONE_SHELL_SCRIPT = /^(?:(?:ba)?sh +)?(?:\.\/)?(\S+\.sh)$/;

function parseManifest(text: string): Record<string, unknown> {
  const manifest: unknown = unlessThrows(() => JSON.parse(text.replace(/^\uFEFF/, "")));
  return isRecord(manifest) ? manifest : {};
}

export function scriptsOf(manifest: string): Record<string, string> {
  const { scripts } = parseManifest(manifest);
  const entries = isRecord(scripts) ? Object.entries(scripts) : [];
  return Object.fromEntries(entries.flatMap(([name, line]) => (typeof line === "string" ? [[name, line]] : [])));
}

function wordsOf(line: string): string[] {
  return mentionsIn(line).map((word) => word.replace(/^\.\//, ""));
}

/** The check's line, and each package script that it may lead to. */
export function linesReachedBy(run: string, manifests: string[]): string[] {
  const scripts = manifests.map(scriptsOf).flatMap((table) => Object.entries(table));
  const reached = new Set([run]);
  for (const line of reached) {
    const names = scriptNames([line]);
    for (const [name, script] of scripts) if (names.has(name)) reached.add(script);
  }
  return [...reached];
}

function scriptNames(lines: string[]): Set<string> {
  const words = lines.flatMap(wordsOf).map((word) => (word === "t" ? "test" : word));
  return new Set(words.flatMap((word) => [word, `pre${word}`, `post${word}`]));
}

function restoreManifest(names: Set<string>): Restorer {
  const settingsOf = (text: string): Record<string, unknown> => {
    const [manifest, scripts] = [parseManifest(text), scriptsOf(text)];
    const keys = Object.fromEntries(MANIFEST_KEYS.map((key) => [key, manifest[key]]));
    return { ...keys, scripts: Object.fromEntries([...names].map((name) => [name, scripts[name]])) };
  };
  return (before, after) => {
    const old = settingsOf(before);
    if (before === "" || JSON.stringify(old) === JSON.stringify(settingsOf(after))) return after;
    const restored = { ...parseManifest(after), ...old, scripts: Object.assign(scriptsOf(after), old.scripts) };
    return `${JSON.stringify(restored, undefined, /^[ \t]+/m.exec(after)?.[0])}\n`;
  };
}

/** In TOML and in a Makefile, a section means the same at the end of the file. */
function restoreSections(pattern: RegExp): Restorer {
  const sectionsOf = (text: string): string => (text.match(pattern) ?? []).map((one) => `${one.trim()}\n`).join("");
  return (before, after) =>
    sectionsOf(before) === sectionsOf(after) ? after : `${after.replace(pattern, "")}\n${sectionsOf(before)}`;
}

function makeRules(words: string[]): RegExp {
  const targets = words.filter((word) => /^\w[\w-]*$/.test(word)).join("|");
  const rule = String.raw`(?:${targets}|(?:test|check|lint)[\w-]*) *:(?!=).*\n?(?:[\t ].*\n?)*`;
  return new RegExp(String.raw`^(?:${rule}|(?:\.IGNORE|\.PHONY|\.SHELLFLAGS|SHELL|MAKEFLAGS)\b.*\n?)`, "gm");
}

function isRunnerScript(path: string, lines: string[]): boolean {
  const isIt = (word: string | undefined): boolean => word === path || path.endsWith(`/${word}`);
  if (lines.some((line) => isIt(LONE_SHELL_SCRIPT.exec(line.trim())?.[1]))) return true;
  return CHECKING_NAME.test(path) && lines.flatMap(wordsOf).some(isIt);
}

/** How to put back the settings in `path`, if it can hold any for a check that runs these lines. */
export function restorerFor(path: string, lines: string[]): Restorer | "whole" | undefined {
  const name = posix.basename(path);
  const words = lines.flatMap(wordsOf);
  if (name === "package.json") return restoreManifest(scriptNames(lines));
  if (name === "pyproject.toml" || name === "setup.cfg") return restoreSections(TOOL_SECTION);
  if (/^(?:GNUm|M|m)akefile$|^[jJ]ustfile$/.test(name)) {
    return words.includes("make") || words.includes("just") ? restoreSections(makeRules(words)) : undefined;
  }
  if (name.startsWith("vite.config.")) {
    return (before, after) =>
      VITE_TEST_OPTIONS.exec(before)?.[0] === VITE_TEST_OPTIONS.exec(after)?.[0] ? after : before;
  }
  return WHOLLY_SETTINGS.test(name) || isRunnerScript(path, lines) ? "whole" : undefined;
}
