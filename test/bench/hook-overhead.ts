// What Crucible's hooks add to a tool call inside the real `claude`, and what a Stop costs. Run: node .scripts/hook-overhead.mjs [rounds]
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, watch } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { activationOf } from "../../src/evidence/activation.ts";
import { prepareEvidenceRoot } from "../../src/evidence/folders.ts";
import { openProject } from "../../src/workspace/project.ts";
import { copyPlugin, withoutMod } from "../hooks/plugin-copies.ts";
import { claudeEnvironment } from "../support/agent-programs.ts";
import { planText, RIGHT, TASK, WRONG } from "../support/forge.ts";
import { bareEnvironment, CLI, REPOSITORY, writeFiles } from "../support/project.ts";
import { scriptedAnthropic } from "../support/scripted-anthropic.ts";

const PLUGIN = join(REPOSITORY, "plugin");
const WARM_UP = 5;
const SETTLE_MS = 10;
const MANY_RECEIPTS = 10_000;

/** The tool calls are measured against a pair of empty Node hooks, and a Stop against 3.5 Node starts and 3 of `git status`. */
export const LIMITS = {
  mod: 1 / 5,
  modWithReceipts: 1 / 5,
  commands: 1.25,
  commandsWithReceipts: 1.25,
  notOptedIn: 1 / 10,
  stopAfterQuestion: 1,
  stopUnproven: 1,
  stopProven: 1,
  stopRefused: 1,
  stopProvenInTerminal: 1,
};

export async function measureHookOverhead({ rounds = 100 } = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "crucible-bench-")));
  try {
    const ms = { ...(await timeToolCalls(scratch, rounds)), ...(await timeStops(scratch, Math.ceil(rounds / 3))) };
    const ratioOf = (name) =>
      name.startsWith("stop")
        ? ms[name] / (3.5 * ms.node + 3 * ms.gitStatus)
        : (ms[name] - ms.none) / (ms.emptyNode - ms.none);
    return { rounds, ms, ratios: Object.fromEntries(Object.keys(LIMITS).map((name) => [name, ratioOf(name)])) };
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Every variant runs once in each round, in an order that turns, so that a change of load falls on all alike. */
async function medians(variants: Record<string, () => Promise<number> | number>, rounds) {
  const names = Object.keys(variants);
  const samples = Object.fromEntries(names.map((name) => [name, [] as number[]]));
  for (let round = -WARM_UP; round < rounds; round++) {
    for (const [index] of names.entries()) {
      const name = names[(index + round + WARM_UP) % names.length];
      const ms = await variants[name]();
      if (round >= 0) samples[name].push(ms);
    }
  }
  return Object.fromEntries(names.map((name) => [name, samples[name].sort((a, b) => a - b)[rounds >> 1]]));
}

function projectIn(scratch, name, { active = true } = {}) {
  const [root, home] = [join(scratch, name), join(scratch, `${name}-home`)];
  mkdirSync(home);
  writeFiles(root, { "greet.sh": 'echo hello "$1"\n', ".crucible/config.json": '{"assurance":"mechanical"}' });
  const env = bareEnvironment(home);
  const run = (program, ...args) => execFileSync(program, args, { cwd: root, env, stdio: "pipe" });
  run("git", "init", "-q");
  run("git", "add", ".");
  run("git", "commit", "-qm", "start");
  if (active) run("node", CLI, "enable");
  return { root, home, env, run };
}

async function timeToolCalls(scratch, rounds) {
  const empty = [{ hooks: [{ type: "command", command: "node -e 0" }] }];
  writeFiles(join(scratch, "empty-plugin"), {
    ".claude-plugin/plugin.json": '{"name":"empty"}',
    "hooks/hooks.json": JSON.stringify({ hooks: { PreToolUse: empty, PostToolUse: empty } }),
  });
  const commandsOnly = withoutMod(copyPlugin(join(scratch, "commands-plugin")));
  const variants = {
    none: { active: false },
    emptyNode: { active: false, plugin: join(scratch, "empty-plugin") },
    mod: { plugin: PLUGIN },
    modWithReceipts: { plugin: PLUGIN, receipts: MANY_RECEIPTS },
    commands: { plugin: commandsOnly },
    commandsWithReceipts: { plugin: commandsOnly, receipts: MANY_RECEIPTS },
    notOptedIn: { plugin: PLUGIN, active: false },
  };
  const sessions: [string, Awaited<ReturnType<typeof openSession>>][] = [];
  try {
    for (const [name, variant] of Object.entries(variants))
      sessions.push([name, await openSession(scratch, name, variant)]);
    const result = await medians(Object.fromEntries(sessions.map(([name, { call }]) => [name, call])), rounds);
    for (const [, { checkReceipts }] of sessions) checkReceipts(rounds + WARM_UP);
    return result;
  } finally {
    await Promise.all(sessions.map(([, { close }]) => close()));
  }
}

/** A live session whose model waits. `call` gives it one Write, and times the way to its next request. */
async function openSession(scratch, name, { plugin = "", active = true, receipts = 0 }) {
  const { root, home } = projectIn(scratch, name, { active });
  const folder = join(root, "evidence/session-receipts");
  writeFiles(folder, Object.fromEntries(Array.from({ length: receipts }, (_, index) => [`old-${index}.json`, "{}"])));
  let reply;
  let onRequest;
  const requested = () => new Promise((resolve) => (onRequest = resolve));
  const script = () =>
    new Promise<never>((resolve) => {
      reply = resolve;
      onRequest();
    });
  const server = await scriptedAnthropic(script, () => {});
  const args = ["-p", "--permission-mode", "acceptEdits", ...(plugin ? ["--plugin-dir", plugin] : [])];
  const env = claudeEnvironment(home, server.url);
  const claude = execa("claude", args, { cwd: root, env, extendEnv: false, input: "Go", reject: false });
  const ended = claude.then(({ stderr }) => Promise.reject(new Error(`The ${name} session ended early. ${stderr}`)));
  await Promise.race([requested(), ended]);
  const watcher = watch(active ? folder : home);
  let calls = 0;
  return {
    call: async () => {
      const receiptWritten = active && once(watcher, "change");
      const began = performance.now();
      reply({ tool: "Write", input: { file_path: join(root, `src/file-${calls++}.js`), content: "export {};\n" } });
      await Promise.race([requested(), ended]);
      const ms = performance.now() - began;
      // A receipt is written in the background, and must not slow the variant that comes next.
      await Promise.race([receiptWritten, ended]);
      await setTimeout(SETTLE_MS);
      return ms;
    },
    checkReceipts: (made) => {
      const found = existsSync(folder) ? readdirSync(folder).filter((file) => file.startsWith("toolu")).length : 0;
      if (found !== (active ? made : 0))
        throw new Error(`The ${name} session left ${found} receipts for ${made} calls`);
    },
    close: async () => {
      watcher.close();
      claude.kill();
      await claude;
      server.close();
    },
  };
}

async function timeStops(scratch, rounds) {
  const timed = (program, args, options, status = 0) => {
    const began = performance.now();
    const result = spawnSync(program, args, options);
    if (result.status !== status)
      throw new Error(`${args.join(" ")} exited ${result.status}: ${String(result.stderr)}`);
    return performance.now() - began;
  };
  const stopIn = (name, status, work) => {
    const { root, home, env } = projectIn(scratch, name);
    const options = {
      cwd: root,
      env: { ...env, CLAUDE_PLUGIN_ROOT: PLUGIN, CLAUDE_CODE_SESSION_ID: "one", CLAUDE_PID: String(process.pid) },
    };
    const fire = (event, fields = {}, expected = 0) => {
      const input = JSON.stringify({ hook_event_name: event, session_id: "one", cwd: root, ...fields });
      return timed("sh", [join(PLUGIN, "hooks/run.sh"), "event"], { ...options, input }, expected);
    };
    fire("SessionStart");
    work?.(options, home);
    return () => {
      if (work) fire("PreToolUse", { tool_name: "Bash", tool_input: { command: "make" } });
      rmSync(join(root, ".crucible/state/sessions/one.blocks"), { force: true });
      return fire("Stop", {}, status);
    };
  };
  const { root, env } = projectIn(scratch, "plain");
  const forge = (options, home, line, status) => {
    writeFiles(home, { "plan.md": planText() });
    timed(
      "node",
      [CLI, "forge", TASK, "--agent", "builtin", "--plan", join(home, "plan.md"), "--exec", line],
      options,
      status,
    );
  };
  return medians(
    {
      node: () => timed("node", ["-e", "0"], { env }),
      gitStatus: () => timed("git", ["status"], { cwd: root, env }),
      stopAfterQuestion: stopIn("asked", 0, undefined),
      stopUnproven: stopIn("edited", 2, (options) => timed("sh", ["-c", RIGHT], options)),
      stopProven: stopIn("proven", 0, (options, home) => forge(options, home, RIGHT, 0)),
      stopRefused: stopIn("refused", 2, (options, home) => forge(options, home, WRONG, 2)),
      stopProvenInTerminal: stopIn("terminal", 0, ({ cwd }, home) => forge({ cwd, env }, home, RIGHT, 0)),
    },
    rounds,
  );
}

/** Prints the table, and keeps it as evidence when the working folder is in a project that has opted in. */
export async function main() {
  const result = await measureHookOverhead({ rounds: Number(process.argv[2] ?? 100) });
  const { ms, ratios, rounds } = result;
  const row = (name) => {
    const limit = LIMITS[name];
    const judged =
      limit === undefined
        ? " | | "
        : `${ratios[name].toFixed(2)} | ${limit} | ${ratios[name] <= limit ? "met" : "MISSED"}`;
    return `| ${name} | ${ms[name].toFixed(1)} | ${judged} |`;
  };
  const summary = [
    "# Hook overhead\n",
    `Medians of ${rounds} tool calls, on ${cpus().length} cores at load ${loadavg()[0].toFixed(1)}, Node ${process.version}.\n`,
    "| Variant | ms | Ratio | Limit | |\n|---|---|---|---|---|",
    `${Object.keys(ms).map(row).join("\n")}\n`,
  ].join("\n");
  process.stdout.write(summary);
  if (Object.keys(LIMITS).some((name) => ratios[name] > LIMITS[name])) process.exitCode = 1;
  const project = await openProject(process.cwd()).catch(() => undefined);
  if (!project || activationOf(project.root) === "inactive") return;
  prepareEvidenceRoot(project.evidenceRoot);
  writeFiles(join(project.evidenceRoot, "performance"), {
    "SUMMARY.md": summary,
    "hook-overhead.json": JSON.stringify(result, null, 2),
  });
}
