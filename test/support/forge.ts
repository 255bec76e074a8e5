import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { FINAL_SEATS } from "../../machines/schemas/roles.ts";
import { createProject, writeFiles } from "./project.ts";

export const TASK = "Make greet.sh say goodbye";
export const RIGHT = "echo 'echo goodbye \"$1\"' > greet.sh";
export const WRONG = "echo 'echo farewell \"$1\"' > greet.sh";

export const CRITERIA = `criteria:
  - id: MSC-1
    claim: It says goodbye
    kind: change
    run: sh greet.sh world
    expect: { stdout: ^goodbye }
  - id: MSC-2
    claim: It still names who is greeted
    kind: preserve
    run: sh greet.sh world
    expect: { stdout: world }
`;

export function planText(frontMatter = CRITERIA) {
  return `---\n${frontMatter}---\n## Steps\nEdit the code.\n\n## Required Skills\nNone.\n`;
}

/** A shell snippet that prints this reply, with the id of the newest forge run in place of `<run>`. */
export function say(reply) {
  return `sed "s/<run>/$RUN/g" <<'REPLY'\n${typeof reply === "string" ? reply : JSON.stringify(reply)}\nREPLY\n`;
}

export function verdict(word, more = {}) {
  return say({
    verdict: word,
    summary: `My verdict is ${word}`,
    citations: ["evidence/prd/<run>/task.txt:1"],
    blockers: [],
    ...more,
  });
}

export function objection(word, severity = "major") {
  return verdict(word, {
    blockers: [{ severity, summary: "It misses the point", citation: "evidence/prd/<run>/task.txt:1" }],
  });
}

/** A snippet that runs the first of these on a role's first call, the second on its second, and the last from then on. */
export function inTurn(...snippets) {
  const cases = snippets.map((snippet, index) => `${index === snippets.length - 1 ? "*" : index + 1})\n${snippet}\n;;`);
  return `case $CALL in\n${cases.join("\n")}\nesac\n`;
}

const AGREEABLE = {
  "codebase-analyst": say({ summary: "A small project" }),
  "documentation-researcher": say({ summary: "No outside dependency" }),
  planner: say({ plan: planText() }),
  prover: say({ summary: "Two criteria", plan: planText(), probes: [] }),
  executor: `${RIGHT}\n${say({ status: "done", summary: "The executor's own account" })}`,
  validator: say({ summary: "Nothing more to try", probes: [] }),
  ...Object.fromEntries(FINAL_SEATS.map((seat) => [seat, verdict(seat.startsWith("reviewer") ? "PASS" : "APPROVE")])),
};

/** A `cmd:` backend that fills each role with a shell snippet, and keeps every brief that it was given. */
export function scriptedAgent(outside, roles = {}) {
  const folder = join(outside, "agent");
  const cast = (snippets) => writeFiles(join(folder, "roles"), snippets);
  mkdirSync(join(folder, "briefs"), { recursive: true });
  cast({ ...AGREEABLE, ...roles });
  writeFiles(folder, {
    "agent.sh": `here=\${0%/*}
CALL=1
until mkdir "$here/briefs/$CRUCIBLE_ROLE.$CALL" 2>/dev/null; do CALL=$((CALL + 1)); done
BRIEF="$here/briefs/$CRUCIBLE_ROLE.$CALL/brief"
cat > "$BRIEF"
for run in evidence/runs/*; do case $run in *Z | *Z-prove) RUN=\${run##*/} ;; esac; done
. "$here/roles/$CRUCIBLE_ROLE"
`,
  });
  const calls = (role = "") => readdirSync(join(folder, "briefs")).filter((name) => name.startsWith(role)).length;
  return {
    backend: `cmd:sh '${join(folder, "agent.sh")}'`,
    /** Changes what some roles do from now on. */
    cast,
    /** How many calls went to roles whose name starts like this. */
    calls,
    brief: (role, call = calls(role)) => readFileSync(join(folder, "briefs", `${role}.${call}`, "brief"), "utf8"),
  };
}

/** A committed project with greet.sh, whose every role is filled by a scripted agent. */
export function forgeProject({ roles = {}, config = {}, files = {}, commit = true, folder = "project" } = {}) {
  const project = createProject({ "greet.sh": 'echo hello "$1"\n', ...files }, { commit: false, folder });
  const agent = scriptedAgent(project.outside, roles);
  const configure = (more) => {
    const settings = { ...more, agents: { default: agent.backend, ...more.agents } };
    project.write({ ".crucible/config.json": JSON.stringify(settings) });
  };
  configure(config);
  if (commit) project.commit("start");
  const runIds = () =>
    existsSync(join(project.root, "evidence/runs")) ? readdirSync(join(project.root, "evidence/runs")) : [];
  return {
    ...project,
    agent,
    configure,
    /** Writes a plan outside the project and returns its path. */
    plan(frontMatter = CRITERIA) {
      writeFiles(project.outside, { "plan.md": planText(frontMatter) });
      return join(project.outside, "plan.md");
    },
    forge: (...flags) => project.crucible(["forge", TASK, "--yes", ...flags]),
    report: () => JSON.parse(project.read("evidence/completion-gate/report.json")),
    /** The forge runs' ids, oldest first. */
    runs: () =>
      runIds()
        .filter((name) => /Z(?:-prove)?$/.test(name))
        .sort(),
  };
}

/** A project in which no agent takes part, which is the quickest way to a verdict. */
export function mechanicalProject({ config = {}, ...more }: Parameters<typeof forgeProject>[0] = {}) {
  const project = forgeProject({
    ...more,
    config: { assurance: "mechanical", agents: { default: "builtin" }, ...config },
  });
  return {
    ...project,
    prove: (line = RIGHT, frontMatter = CRITERIA) => project.forge("--plan", project.plan(frontMatter), "--exec", line),
  };
}

/** The front matter of a plan with one more criterion, which holds before the change and after it. */
export function alsoRunning(script, more = "") {
  const run = JSON.stringify(`${script}\nsh greet.sh world`);
  return `${CRITERIA}  - { id: MSC-3, claim: It runs, kind: preserve, run: ${run}, expect: { stdout: world }${more} }\n`;
}

/** The lines of the newest forge run's journal. */
export function journalOf(project) {
  const text = project.read(`evidence/runs/${project.runs().at(-1)}/journal.jsonl`);
  return text
    .trimEnd()
    .split("\n")
    .map((row) => JSON.parse(row));
}

/** Expects an exit code and some words, and shows all that was printed when the code is another. */
export function expectExit(result, exitCode, ...phrases) {
  expect(result.exitCode, `${result.signal ?? ""} ${result.all}`).toBe(exitCode);
  for (const phrase of phrases) expect(result.all).toMatch(phrase);
}

/** The command lines of the processes that have the project's scratch HOME, as all that Crucible starts do. Linux only. */
export function processesOf({ home }) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      // A zombie has no environment.
      if (!readFileSync(`/proc/${pid}/environ`, "latin1").includes(`HOME=${home}\0`)) return [];
      return readFileSync(`/proc/${pid}/cmdline`, "latin1").replaceAll("\0", " ").trim();
    } catch {
      return [];
    }
  });
}

export async function expectNoProcess(project) {
  if (existsSync("/proc")) await vi.waitFor(() => expect(processesOf(project)).toEqual([]), 30_000);
}
