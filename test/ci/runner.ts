// Runs a GitHub workflow as a runner would: its shell steps for real, and a stand-in for each action, after its README.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import yaml from "js-yaml";
import { bareEnvironment, writeFiles } from "../support/project.ts";

const STATUS_FUNCTION = /\b(?:always|cancelled|failure|success)\(\)/;

function evaluate(expression, contexts, failed = false) {
  const functions = {
    always: () => true,
    cancelled: () => false,
    format: (text, ...values) => text.replace(/\{(\d)\}/g, (_, index) => values[index]),
    lookUp: (path) => path.split(".").reduce((value, key) => value?.[key], contexts) ?? "",
    success: () => !failed,
  };
  const script = expression.replace(/'((?:[^']|'')*)'|([a-z][\w.-]*)(\()?/gi, (whole, text, name, isCall) => {
    if (text !== undefined) return JSON.stringify(text.replaceAll("''", "'"));
    return isCall ? whole : `lookUp(${JSON.stringify(name)})`;
  });
  // oxlint-disable-next-line typescript/no-implied-eval
  return new Function(...Object.keys(functions), `return (${script})`)(...Object.values(functions));
}

function expand(values = {}, contexts): Record<string, string> {
  const filled = (value) => String(value).replace(/\$\{\{(.*?)\}\}/gs, (_, inner) => evaluate(inner, contexts));
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, filled(value)]));
}

function isDue(condition = "success()", contexts, failed) {
  const expression = condition.trim().replace(/^\$\{\{(.*)\}\}$/s, "$1");
  return Boolean(evaluate(expression, contexts, failed)) && (STATUS_FUNCTION.test(expression) || !failed);
}

function readOutputs(text) {
  const pairs = [...text.matchAll(/^(\w+)(?:=(.*)|<<(.+)\n([^]*?)\n\3)$/gm)];
  return Object.fromEntries(pairs.map(([, name, line, , block]) => [name, line ?? block]));
}

/** The commands that a runner would obey in a step's output. */
export function commandsIn(output) {
  const commands = [];
  let resumesAt;
  for (const line of output.split("\n")) {
    const [, name, properties = "", message] =
      /^\s*::([\w-]+)(?: (.*?))?::(.*)$/.exec(line) ?? /##\[([\w-]+)()\](.*)/.exec(line) ?? [];
    if (resumesAt) resumesAt = name === resumesAt ? undefined : resumesAt;
    else if (name === "stop-commands") resumesAt = message;
    else if (name) {
      const pairs = properties
        .split(",")
        .flatMap((pair) => (pair ? [pair.split(/=(.*)/).map(decodeURIComponent)] : []));
      commands.push({ name, ...Object.fromEntries(pairs), message: decodeURIComponent(message) });
    }
  }
  return commands;
}

const ACTIONS = {
  "actions/checkout"(inputs, { git, remote }) {
    const depth = inputs["fetch-depth"] ?? "1";
    git("init", "-q");
    git("remote", "add", "origin", `file://${remote}`);
    if (depth === "0") git("fetch", "-q", "origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*");
    git("fetch", "-q", ...(depth === "0" ? [] : [`--depth=${depth}`]), "origin", inputs.ref);
    git("checkout", "-q", "--detach", inputs.ref);
  },
  "actions/setup-node"() {},
  "actions/cache/restore"(inputs, { caches }) {
    const keys = existsSync(caches) ? readdirSync(caches).filter((key) => key.startsWith(inputs["restore-keys"])) : [];
    const newest = keys.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
    if (newest) cpSync(join(caches, newest), inputs.path, { recursive: true });
  },
  "actions/cache/save"({ key, path }, { caches }) {
    if (existsSync(path) && !existsSync(join(caches, key))) cpSync(path, join(caches, key), { recursive: true });
  },
  "actions/upload-artifact"({ path }, { result }) {
    for (const name of existsSync(path) ? readdirSync(path) : [])
      result.artifact[name] = readFileSync(join(path, name), "utf8");
  },
};

/** Every job gets a new machine, at the same paths. */
async function runJob(job, contexts, { machine, remote, caches, variables, programs, result }) {
  rmSync(machine, { recursive: true, force: true });
  const [cwd, temp, home] = ["work/shop", "temp", "home"].map((name) => join(machine, name));
  for (const folder of [cwd, temp, home]) mkdirSync(folder, { recursive: true });
  const [paths, outputs, summary, eventFile] = ["path", "output", "summary", "event.json"].map((name) =>
    join(temp, name),
  );
  writeFiles(temp, { path: "", summary: "", "event.json": JSON.stringify(contexts.github.event) });
  const bare = bareEnvironment(home);
  const git = (...args) => execFileSync("git", args, { cwd, env: bare, stdio: "pipe" });
  const own = { ...contexts, steps: {}, runner: { temp } };
  let failed = false;
  for (const step of job.steps) {
    const record = (outcome, more = {}) => (own.steps[step.id] = { outcome, outputs: more });
    record("skipped");
    if (!isDue(step.if, own, failed)) continue;
    if (step.uses) {
      ACTIONS[step.uses.split("@")[0]](expand(step.with, own), { git, remote, caches, result });
      continue;
    }
    writeFileSync(outputs, "");
    const env = {
      ...bare,
      ...variables,
      PATH: `${readFileSync(paths, "utf8").replaceAll("\n", ":")}${programs}:${bare.PATH}`,
      RUNNER_TEMP: temp,
      GITHUB_EVENT_PATH: eventFile,
      GITHUB_OUTPUT: outputs,
      GITHUB_PATH: paths,
      GITHUB_STEP_SUMMARY: summary,
      ...expand({ ...job.env, ...step.env }, own),
    };
    const options = { cwd, env, extendEnv: false, reject: false, all: true, stdin: "ignore" } as const;
    const { exitCode, all } = await execa("bash", ["-e", "-c", step.run], options);
    result.log += `--- ${step.name ?? step.run}: exit ${exitCode}\n${all}\n`;
    result.commands.push(...commandsIn(all));
    record(exitCode === 0 ? "success" : "failure", readOutputs(readFileSync(outputs, "utf8")));
    if (exitCode !== 0 && !failed) result.exitCode ||= exitCode;
    failed ||= exitCode !== 0;
  }
  result.summary += readFileSync(summary, "utf8");
  return { result: failed ? "failure" : "success", outputs: expand(job.outputs, own) };
}

/** `tokenFor` gives the token of a job with these permissions. `exitCode` is that of the first step that failed. */
export async function runWorkflow(text, { github, secrets, action, tokenFor, ...place }) {
  const workflow = yaml.safeLoad(text) as { on; permissions; jobs };
  const types = workflow.on[github.event_name]?.types ?? ["opened", "synchronize", "reopened", "checks_requested"];
  if (!(github.event_name in workflow.on) || !types.includes(action)) return undefined;
  const result = {
    exitCode: 0,
    log: "",
    summary: "",
    commands: [],
    artifact: {} as Record<string, string>,
    jobs: {} as Record<string, { result }>,
  };
  for (const [name, job] of Object.entries<{ if; needs; permissions }>(workflow.jobs)) {
    const token = tokenFor(job.permissions ?? workflow.permissions);
    const contexts = { github: { ...github, token }, secrets, needs: result.jobs };
    const isBlocked = job.needs !== undefined && result.jobs[job.needs].result !== "success";
    result.jobs[name] = isDue(job.if, contexts, isBlocked)
      ? await runJob(job, contexts, { ...place, result } as Parameters<typeof runJob>[2])
      : { result: "skipped" };
  }
  return result;
}
