// What Crucible's hooks add to a tool call inside the real `claude`, against what a pair of empty Node hooks adds.
import { once } from "node:events";
import { existsSync, readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { copyPlugin, withoutMod } from "../hosts/claude-code/plugin-copies.ts";
import { claudeEnvironment } from "../support/agent-programs.ts";
import { writeFiles } from "../support/project.ts";
import { scriptedAnthropic } from "../support/scripted-anthropic.ts";
import { type Bench, median, turns } from "./measure.ts";
import { projectIn } from "./projects.ts";
import { PLUGIN } from "./sessions.ts";

const WARM_UP = 5;
const SETTLE_MS = 10;
const MANY_RECEIPTS = 10_000;

const JUDGED: [variant: string, name: string, limit?: number][] = [
  ["mod", "mod", 0.3],
  ["modWithReceipts", "mod, 10,000 receipts", 0.3],
  ["commands", "command hooks"],
  ["commandsWithReceipts", "command hooks, 10,000 receipts"],
  ["notOptedIn", "not opted in"],
  ["emptyShell", "shell hooks that do nothing"],
];

export async function* hooks({ scratch, rounds }: Bench) {
  const times = await timeToolCalls(scratch, rounds(100));
  const empty = times.emptyNode - times.none;
  for (const [variant, name, limit] of JUDGED) {
    const ms = times[variant] - times.none;
    yield {
      name: `Added to a tool call: ${name}`,
      ms,
      ratio: ms / empty,
      unit: `of empty hooks, ${empty.toFixed(0)} ms`,
      limit,
    };
  }
}

async function timeToolCalls(scratch, rounds) {
  const emptyPlugin = (name, command, after = {}) => {
    const hook = (more) => [{ hooks: [{ type: "command", command, ...more }] }];
    writeFiles(join(scratch, name), {
      ".claude-plugin/plugin.json": JSON.stringify({ name }),
      "hooks/hooks.json": JSON.stringify({ hooks: { PreToolUse: hook({}), PostToolUse: hook(after) } }),
    });
    return join(scratch, name);
  };
  const commandsOnly = withoutMod(copyPlugin(join(scratch, "commands-plugin")));
  const variants = {
    none: { active: false },
    emptyNode: { active: false, plugin: emptyPlugin("empty-node", "node -e 0") },
    emptyShell: { active: false, plugin: emptyPlugin("empty-shell", ":", { async: true }) },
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
    const samples = Object.fromEntries(sessions.map(([name]) => [name, [] as number[]]));
    for (const [name, { call }] of turns(sessions, WARM_UP + rounds)) samples[name].push(await call());
    for (const [, { checkReceipts }] of sessions) checkReceipts(rounds + WARM_UP);
    return Object.fromEntries(sessions.map(([name]) => [name, median(samples[name].slice(WARM_UP))]));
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
      const receiptWritten = active && once(watcher, "change", { signal: AbortSignal.timeout(30_000) });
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
