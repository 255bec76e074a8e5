import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/hash.ts";
import { alsoRunning, RIGHT, say } from "../support/forge.ts";
import { type Bench, compare, inNodeStarts, type Job, time } from "./measure.ts";
import { GREETING, type Project, projectIn, range, sourceFiles } from "./projects.ts";
import { sessionIn } from "./sessions.ts";

const afresh = (project: Project) => project.forge({ reset: () => removeEveryRun(project) });

function removeEveryRun({ root }: Project) {
  for (const folder of ["evidence", ".crucible/state"]) rmSync(join(root, folder), { recursive: true, force: true });
}

/** The whole command's time: what its fourteen shell agents and its checks take is not subtracted. */
export function* forge({ scratch, rounds }: Bench) {
  yield { name: "Forge, instant agents", ...inNodeStarts(afresh(projectIn(scratch, "instant")), rounds(9)) };
}

export function* largeForge({ scratch, rounds }: Bench) {
  for (const size of [5000, 50_000]) {
    const project = projectIn(scratch, `files-${size}`, { files: sourceFiles(size) });
    yield { name: "Forge, so many tracked files", size, ...inNodeStarts(afresh(project), rounds(3)) };
  }
  for (const size of [10_000, 100_000]) {
    const project = projectIn(scratch, `diff-${size}`);
    const lines = `seq 100 | sed "s/.*/export const value& = compute(&, $file);/" > module-$file.js`;
    const executor = `for file in $(seq ${size / 100}); do ${lines}; done`;
    project.run("sh", "-c", `mkdir ../change-${size} && cd ../change-${size} && ${executor}`);
    project.agent.cast({
      executor: `${RIGHT}\ncp -R ../change-${size} src\n${say({ status: "done", summary: "Done" })}`,
    });
    const reset = () => {
      removeEveryRun(project);
      rmSync(join(project.root, "src"), { recursive: true, force: true });
    };
    yield { name: "Forge, a diff of so many lines", size, ...inNodeStarts(project.forge({ reset }), rounds(3)) };
  }
}

export function* flood({ scratch, rounds }: Bench) {
  for (const size of [100, 1000]) {
    const project = projectIn(scratch, `flood-${size}`);
    const script = `echo world; { yes 'compiled one more module of the project' || true; } | head -c ${size}000000`;
    const job = project.prove(RIGHT, { prints: "COMPLETE" }, alsoRunning(script));
    yield { name: "Forge, a check that prints so many MB", size, ...inNodeStarts(job, rounds(1)) };
  }
  // V8 holds such text at two bytes a character.
  const print = "{ yes 'модуль собран 模块已编译' || true; } | head -c 10000000";
  const criteria = alsoRunning(`echo world; ${print}; ${print} >&2`);
  const job = projectIn(scratch, "non-latin").prove(RIGHT, { prints: "COMPLETE" }, criteria);
  yield { name: "Forge, 10 MB of non-Latin text on each stream", ...inNodeStarts(job, rounds(3)) };
}

/** The proofs are committed on the trunk and pushed, and a clone has them alone. */
export function* committedTasks({ scratch, rounds }: Bench) {
  const size = 1000;
  const [many, one] = [size, 1].map((tasks) => {
    const project = projectIn(scratch, `tasks-${tasks}`, { config: { commitProofs: true } });
    time(project.forge());
    addEarlierProofs(project, tasks - 1);
    project.commit();
    project.run(
      "sh",
      "-c",
      'git init -q --bare "$PWD.git" && git remote add origin "$PWD.git" && git push -qu origin HEAD',
    );
    time(project.crucible(["prune"]));
    return everydayJobs(project, "one");
  });
  for (const name of Object.keys(many)) {
    const { of, ...measured } = compare(many[name], { one: one[name] }, rounds(name === "forge" ? 5 : 15));
    yield { name: `${name}, committed tasks`, size, ...measured, ratio: measured.ms / of.one, unit: "of one task" };
  }
}

const proofIds = ({ root }: Project) =>
  readdirSync(join(root, "evidence/proofs"))
    .flatMap((name) => /^.*(?=\.proof$)/.exec(name) ?? [])
    .sort();

/** Copies the project's only proof to earlier ids. */
function addEarlierProofs(project: Project, count: number) {
  const [id] = proofIds(project);
  const pathOf = (runId) => join(project.root, `evidence/proofs/${runId}.proof`);
  const body = readFileSync(pathOf(id), "utf8").replace(/end \w+\n$/, "");
  for (const index of range(count)) {
    const earlier = new Date(Date.UTC(2020, 0, 1, index)).toISOString().replace(/[-:]/g, "");
    const copy = body.replaceAll(id, earlier);
    writeFileSync(pathOf(earlier), `${copy}end ${sha256(copy)}\n`);
  }
}

function everydayJobs(project: Project, sessionId: string): Record<string, Job> {
  const last = proofIds(project).at(-1);
  project.write(GREETING);
  const session = sessionIn(project, sessionId);
  session.useTool();
  project.run("sh", "-c", RIGHT);
  const removeLaterRuns = () => {
    for (const id of proofIds(project).filter((one) => one > last)) project.run("sh", "-c", `rm -r evidence/*/${id}*`);
  };
  return {
    "`status`": project.crucible(["status"], { prints: "COMPLETE" }),
    Stop: session.stop(),
    forge: project.forge({ reset: removeLaterRuns }),
  };
}

const FINDINGS = 12;
const VERIFIERS = ["first", "second"];

/** The whole command's time, start-up and finder included, over the time that the verifiers alone would take in turn. */
export function* verifiers({ scratch, rounds }: Bench) {
  const agent = (reply, before = ":") => `cmd:cat >/dev/null; ${before}; echo '${JSON.stringify(reply)}'`;
  const project = projectIn(scratch, "review");
  const lines = range(FINDINGS).map((index) => index + 1);
  project.write({ "app.js": lines.map((line) => `step(${line});\n`).join("") });
  const findings = lines.map((line) => ({ file: "app.js", line, severity: "major", title: `Defect ${line}` }));
  const seats = VERIFIERS.flatMap((reason) => ["--verifier", agent({ refuted: false, reason }, "sleep 1")]);
  const calls = FINDINGS * VERIFIERS.length;
  const job = project.crucible(["review", "--json", "--finder", agent({ findings }), ...seats], {
    exit: 2,
    prints: `"calls": ${1 + calls}`,
  });
  const { ms, peakMb } = compare(job, {}, rounds(3));
  const name = "`review`, 12 findings and 2 verifiers of 1 s";
  yield { name, ms, peakMb, ratio: ms / (calls * 1000), unit: "of the serial time" };
}
