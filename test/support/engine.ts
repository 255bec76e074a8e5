import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dispatch } from "../../src/app/dispatch.ts";
import { carryOn, remediate, resume } from "../../src/workflows/task/continuation.ts";
import { startTask } from "../../src/workflows/task/start.ts";
import { wholeBrief } from "../../src/agents/backends/reply-format.ts";
import { verify } from "../../src/gate/verify.ts";
import { openProject } from "../../src/project/project.ts";
import { planText, TASK } from "./forge.ts";
import { openRepository } from "./workspace.ts";

export const GREETS = { hello: 'echo hello "$1"\n', right: 'echo goodbye "$1"\n', wrong: 'echo farewell "$1"\n' };
export const COST = 0.25;

export const approving = ({ role, cited }) => ({
  verdict: role.startsWith("reviewer") ? "PASS" : "APPROVE",
  summary: "Sound",
  citations: [cited],
  blockers: [],
});

/** A seat that objects on these panels, and approves on the others. */
export const objecting =
  (panels = ["consensus", "quorum", "judge"], severity = "major") =>
  (call) =>
    panels.includes(call.panel)
      ? {
          verdict: call.role.startsWith("reviewer") ? "FAIL" : "BLOCK",
          summary: "Not sound",
          citations: [call.cited],
          blockers: [{ severity, summary: "It misses the point", citation: call.cited }],
        }
      : approving(call);

/** An executor that writes these files. */
export const writing =
  (files) =>
  ({ write }) => {
    write(files);
    return { status: "done", summary: "Done" };
  };

export const greeting = (name) => writing({ "greet.sh": GREETS[name] });
export const planning =
  (frontMatter, amendments = [], probes = []) =>
  () => ({ plan: planText(frontMatter), amendments, probes });

/** The first of these answers a role's first call, the second its second, and the last all that follow. */
export const byTurn =
  (...answers) =>
  (call) =>
    answers[Math.min(call.turn, answers.length) - 1](call);

const AGREEABLE = {
  "codebase-analyst": () => ({ summary: "A small project" }),
  "documentation-researcher": () => ({ summary: "No outside dependency" }),
  planner: planning(undefined),
  prover: planning(undefined),
  executor: greeting("right"),
  validator: () => ({ summary: "Nothing more to try" }),
};

/**
 * The real engine in this process, on a real repository. Each role is a function in `roles`, which gives its reply, or
 * nothing for a failed call.
 */
export async function engineProject({
  roles = {},
  config = {},
  files = { "greet.sh": GREETS.hello },
  commit = true,
} = {}) {
  const repository = await openRepository({ ...files, ".crucible/config.json": JSON.stringify(config) }, { commit });
  const calls = [];
  const callsTo = (name = "", panel?: string) =>
    calls.filter((call) => call.role.startsWith(name) && (panel === undefined || call.panel === panel));

  const command = async (work, more = {}) => {
    const interrupt = new AbortController();
    const answer = async ({ role, backend, prompt, brief, schema, signal }, run, order) => {
      const cited = `evidence/prd/${run.id}/task.txt:1`;
      const whole = wholeBrief({ prompt, brief, schema });
      const call = { role, backend, brief, whole, cited, run, panel: order.item, turn: callsTo(role).length + 1 };
      calls.push(call);
      const tools = { signal, write: repository.write, git: repository.git, interrupt: () => interrupt.abort() };
      const reply = await (roles[role] ?? AGREEABLE[role] ?? approving)({ ...call, ...tools });
      signal.throwIfAborted();
      const usage = { role, backend, ms: 1, inputTokens: 100, outputTokens: 10, costUsd: COST };
      return reply === undefined
        ? { call: usage, ok: false, failure: { kind: "error", message: "It is out of quota." } }
        : { call: usage, ok: true, reply: schema.parse(reply) };
    };
    const host = { signal: interrupt.signal, delegate: { fills: () => true, answer }, ...more };
    const { run, note } = await work(await openProject(repository.root), host);
    return {
      run,
      note,
      status: run?.status,
      refusal: run?.context.refusal,
      attempt: run && run.context.inherited.history.length + 1,
    };
  };

  const starting =
    (kind) =>
    ({ task = TASK, base, maxAttempts, ...given } = {}, host = {}) =>
      command(async (project, driver) => {
        const options = { consented: true, workIsDone: base !== undefined, ...given };
        return carryOn(await startTask(project, { kind, task, base, maxAttempts, options }, driver), driver);
      }, host);

  return {
    ...repository,
    roles,
    command,
    callsTo,
    exists: (path) => existsSync(repository.at(path)),
    configure: (settings) => repository.write({ ".crucible/config.json": JSON.stringify(settings) }),
    /** Writes a whole plan file outside the project, and returns its path. */
    planFile(text, name = "plan.md") {
      writeFileSync(join(repository.outside, name), text);
      return join(repository.outside, name);
    },
    forge: starting("forge"),
    /** Judges the change since `base`, by default the uncommitted one. */
    prove: (request = {}, host = {}) => starting("prove")({ base: "HEAD", ...request }, host),
    resume: (changes = {}, host = {}) => command((project, driver) => resume(project, changes, driver), host),
    remediate: (changes = {}, host = {}) => command((project, driver) => remediate(project, changes, driver), host),
    approve: () => command((project, host) => dispatch(project, { type: "approve" }, { host, by: "user" })),
    verify: async () => verify(await openProject(repository.root)),
    artifact: ({ run }, name) => repository.read(`evidence/validation-artifacts/${run.id}/${name}`),
  };
}

/** What a refusal names, each as `id` or, for a file, `path`. */
export function faultsOf({ refusal }) {
  return refusal?.gaps.map(({ id, citation }) => (id === "diff" ? citation.replace(/:\d+$/, "") : id));
}
