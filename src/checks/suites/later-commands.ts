// A failing test keeps the commands after it from running, as in `jest && eslint`. Accepting that test would switch them off.
import { join } from "node:path";
import glob from "fast-glob";
import { readShell } from "../../guard/shell/read-shell.ts";
import { runsTests } from "../../guard/testing/test-commands.ts";
import { mentionsIn } from "../../shell-word.ts";
import { scriptsOf } from "./runner-settings.ts";
import { textOrEmpty } from "../../process/if-readable.ts";

const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun)(?: run)?(?: -\S+)* ([\w:.-]+)/g;
const RUNS_PACKAGES = /\b(?:npm|pnpm|yarn|bun|turbo|lerna|nx) /;
const STOPS_AT_FAILURE = /^(?:#!\S+|\s*set) -(?:[a-z]*e|o errexit)/m;
const RECIPE_FILES = { make: ["Makefile"], just: ["justfile", "Justfile"] };
const RULE = /^@?([\w.-]+)[^:=\n]*:(?!=)([^#\n]*).*((?:\n[ \t].*)*)/gm;
const TOX_COMMANDS = /(?<=^commands *=).*(?:\n[ \t].*)*/gm;
const JUDGES_NOTHING = /^[\s(]*(?:#|$|(?:cd|export|source|\.|set|echo|exit|rm|fi)(?:\s[^;|]*)?$)/;

/** The first command that the check `line` would run after its tests, if only they passed. */
export function skippedAfterTests(root: string, line: string): string | undefined {
  // The set grows while it is read.
  const chains = new Set([withScriptsSpelledOut(line, textOrEmpty(join(root, "package.json")))]);
  for (const chain of chains) {
    const steps = chain.split("&&").filter((step) => !JUDGES_NOTHING.test(step));
    const tests = steps.findIndex((step) => readShell(step, { root, cwd: root }).commands.some(runsTests));
    const [runner = "", next] = steps.slice(Math.max(tests, 0));
    if (next) return next.trim();
    for (const inner of chainsBehind(root, runner)) chains.add(inner);
  }
  return undefined;
}

/** What a step starts in a recipe, tox, a shell script or a workspace's packages, as commands joined by `&&`. */
function chainsBehind(root: string, step: string): string[] {
  const words = mentionsIn(step);
  const read = (path: string): string => textOrEmpty(join(root, path));
  if (words.includes("tox")) return read("tox.ini").match(TOX_COMMANDS)?.map(asChain) ?? [];
  const [tool, files] = Object.entries(RECIPE_FILES).find(([name]) => words.includes(name)) ?? [];
  if (files) {
    return files
      .flatMap((path) => [...read(path).matchAll(RULE)])
      .filter(([, target = ""]) => words.includes(target))
      .map(
        ([, , first = "", recipe = ""]) => first.replace(/\S+/g, `${tool} $&\n`) + recipe.replace(/^[ \t]+[@+]*/gm, ""),
      )
      .map(asChain);
  }
  if (RUNS_PACKAGES.test(step)) {
    const manifests = glob.sync("*/**/package.json", { cwd: root, deep: 4, ignore: ["**/node_modules/**"] });
    return manifests.map(read).flatMap((manifest) =>
      Object.keys(scriptsOf(manifest))
        .filter((name) => words.includes(name))
        .map((name) => withScriptsSpelledOut(`npm run ${name}`, manifest)),
    );
  }
  const scripts = words.filter((word) => /\.(?:ba)?sh$/.test(word)).map(read);
  return scripts.filter((text) => STOPS_AT_FAILURE.test(text)).map(asChain);
}

function withScriptsSpelledOut(line: string, manifest: string): string {
  const scripts = new Map(Object.entries(scriptsOf(manifest)));
  const spelledOut = (text: string): string =>
    text.replace(SCRIPT_CALL, (call, name: string) => {
      const steps = [name, `post${name}`].flatMap((step) => scripts.get(step) ?? []);
      return scripts.delete(name) ? spelledOut(steps.join(" && ")) : call;
    });
  return spelledOut(line);
}

function asChain(lines: string): string {
  return lines.replaceAll("\\\n", " ").replaceAll("\n", "&&");
}
