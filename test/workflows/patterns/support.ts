import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { say, scriptedAgent } from "../../support/forge.ts";
import { createProject } from "../../support/project.ts";

export const numbered = (count, word = "line") =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join("");

export const claim = (line, more = {}) => ({
  file: "app.js",
  line,
  severity: "major",
  title: `Defect ${line}`,
  detail: "It goes wrong",
  ...more,
});

export const finds = (...findings) => say({ findings });
export const UPHOLD = say({ refuted: false, reason: "I traced it", citation: "" });
export const refute = (citation = "app.js:1") => say({ refuted: true, reason: "It is guarded", citation });
export const fail = (message) => `echo '${message}' >&2; exit 1\n`;

/** A snippet that runs the one whose key is in the brief, or else `otherwise`. */
export function byBrief(snippets, otherwise) {
  const cases = Object.entries(snippets).map(([text, snippet]) => `*"${text}"*)\n${snippet as string}\n;;`);
  return `case $(cat "$BRIEF") in\n${cases.join("\n")}\n*)\n${otherwise}\n;;\nesac\n`;
}

/** A project with an uncommitted change to app.js. `lead` holds the default agent's roles, and `others` each other vendor's. */
export function patternProject(lead = {}, others: object[] = [{ verifier: UPHOLD }], options = {}) {
  const project = createProject({ "app.js": numbered(2), "lib/util.js": "helper\n" }, options);
  project.write({ "app.js": numbered(30) });
  const agent = scriptedAgent(project.outside, { finder: finds(), ...lead });
  const vendors = others.map((roles, index) => scriptedAgent(join(project.outside, `vendor-${index}`), roles));
  const cast = ["--agent", agent.backend, ...vendors.flatMap(({ backend }) => ["--verifier", backend])];
  const json = async (args, more = {}) => {
    const { stdout, stderr, exitCode } = await project.crucible([...args, "--json"], more);
    return { ...JSON.parse(stdout), exitCode, stderr };
  };
  return {
    ...project,
    agent,
    vendors,
    cast,
    /** The report of any command, with its `exitCode`. */
    json,
    /** The same, with the scripted agents in every role. */
    run: (...args) => json([...args, ...cast]),
  };
}

export const linesIn = (findings) => findings.map(({ line }) => line);

/** Every file below `folder` with its content, for telling whether anything there changed. */
export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, "latin1")]));
}

/** A snippet that signals the Crucible process which is driving the project's run. */
export const signalCrucible = ({ root }, signal = "INT") =>
  `kill -${signal} $(sed 's/.*"pid":\\([0-9]*\\).*/\\1/' '${root}/.crucible/state/holder.json')`;
