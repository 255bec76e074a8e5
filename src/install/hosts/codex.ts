// In Codex the gate is a few entries in the user's hooks.json, and a skill for each typed command. A plugin would need a
// feature that may be off, and runs from a copy that goes stale.
import { existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import glob from "fast-glob";
import * as z from "zod";
import { execa } from "execa";
import { ErrorWithRemedy, UserError } from "../../errors.ts";
import { toRaw } from "../../git/git.ts";
import { requireWritable, template, writeRaw } from "../files.ts";
import { readSettings, settingsWithHooks } from "../settings.ts";
import type { InstalledGate } from "./installer.ts";
import { HOOK_SECONDS, hookCommand, pluginOfHook, typedCommands } from "./plugin-files.ts";
import { readJson } from "../../agents/backends/output.ts";

const EVENTS = {
  SessionStart: {},
  UserPromptSubmit: { timeout: HOOK_SECONDS, statusMessage: "Crucible" },
  PreToolUse: { timeout: HOOK_SECONDS, statusMessage: "Crucible" },
  Stop: { timeout: HOOK_SECONDS, statusMessage: "Crucible is proving the work" },
  // Codex allows no more.
  SessionEnd: { timeout: 3 },
};

const TRUST = "Start `codex` and trust Crucible's hooks when it asks, or under /hooks";
const SKILL_MARK = "Written by `crucible setup`";

const groupSchema = z.object({ hooks: z.tuple([z.object({ command: z.string() })]) });

export function ruleFileIn(folder: string): string {
  return [join(folder, "AGENTS.override.md")].find(existsSync) ?? join(folder, "AGENTS.md");
}

export function userFolder(): string {
  return resolve(process.env.CODEX_HOME || join(homedir(), ".codex"));
}

function hooksFile(): string {
  return join(userFolder(), "hooks.json");
}

function isOurs(group: unknown): boolean {
  return pluginOfHook(groupSchema.safeParse(group).data?.hooks[0].command ?? "") !== undefined;
}

export async function planInstall(): Promise<() => Promise<string>> {
  const hooks = { ...readSettings(hooksFile()).hooks };
  for (const [event, settings] of Object.entries(EVENTS)) {
    const groups = hooks[event] ?? [];
    const ours = { hooks: [{ type: "command", command: hookCommand("codex", event), ...settings }] };
    // Codex remembers trust by a hook's place in its list, so no entry is moved.
    hooks[event] = groups.some(isOurs) ? groups.map((group) => (isOurs(group) ? ours : group)) : [...groups, ours];
  }
  const text = settingsWithHooks(hooksFile(), hooks);
  requireWritable(hooksFile());
  requireWritable(join(userFolder(), "skills", "crucible"));
  return async () => {
    writeRaw(hooksFile(), text);
    removeSkills();
    for (const { name, description } of typedCommands()) {
      const folder = join(userFolder(), "skills", `crucible-${name}`);
      // A skill of the user's keeps its folder. The command works without one.
      if (existsSync(folder)) continue;
      const values = { name, description: JSON.stringify(description), mark: SKILL_MARK };
      writeRaw(join(folder, "SKILL.md"), toRaw(template("hosts/codex-skill.md", values)));
      writeRaw(join(folder, "agents/openai.yaml"), "policy:\n  allow_implicit_invocation: false\n");
    }
    return `Installed the hooks in ${hooksFile()}. Codex runs none that is new or changed until you say so. ${TRUST}.`;
  };
}

export async function uninstall(): Promise<string> {
  const path = hooksFile();
  const { hooks = {}, ...others } = readSettings(path);
  removeSkills();
  if (!Object.values(hooks).flat().some(isOurs)) return `${path} holds no hook of Crucible's.`;
  const rest = Object.entries(hooks).flatMap(([event, groups]) =>
    groups.length > 0 && groups.every(isOurs) ? [] : [[event, groups.filter((group) => !isOurs(group))] as const],
  );
  if (rest.length + Object.keys(others).length === 0 && realpathSync(path) === path) rmSync(path);
  else writeRaw(path, settingsWithHooks(path, Object.fromEntries(rest)));
  return `Removed Crucible's hooks from ${path}.`;
}

function removeSkills(): void {
  for (const file of glob.sync("skills/crucible-*/SKILL.md", { cwd: userFolder(), absolute: true })) {
    if (readFileSync(file, "utf8").includes(SKILL_MARK)) rmSync(dirname(file), { recursive: true });
  }
}

export async function inspect(cwd: string): Promise<InstalledGate> {
  const { hooks = {} } = readSettings(hooksFile());
  const missing = Object.keys(EVENTS).find((event) => !hooks[event]?.some(isOurs));
  if (missing) throw new UserError(`${hooksFile()} has no ${missing} hook of Crucible's`);
  const { command } = groupSchema.parse(hooks.PreToolUse?.find(isOurs)).hooks[0];
  const loaded = (await listHooks(cwd)).filter((hook) => pluginOfHook(hook.command) !== undefined);
  return {
    folder: pluginOfHook(command) ?? "",
    guardHook() {
      if (loaded.length < Object.keys(EVENTS).length)
        throw new ErrorWithRemedy("Codex does not load Crucible's hooks", "codex features enable hooks");
      if (!loaded.every(({ enabled, trustStatus }) => enabled && trustStatus === "trusted"))
        throw new ErrorWithRemedy("Codex skips Crucible's hooks, which are not all trusted and switched on", TRUST);
      const input = (path: string): object => ({
        command: `*** Begin Patch\n*** Add File: ${path}\n+\n*** End Patch\n`,
      });
      return { commands: [command], event: "PreToolUse", tool: "apply_patch", input };
    },
  };
}

const hookSchema = z.object({ command: z.string().catch(""), enabled: z.boolean(), trustStatus: z.string() });
const replySchema = z.object({
  id: z.literal("hooks"),
  result: z.object({ data: z.tuple([z.object({ hooks: z.array(hookSchema) })]) }).optional(),
});

/** The hooks that Codex finds in `cwd`. It skips untrusted ones in silence, and only its app server tells which they are. */
async function listHooks(cwd: string): Promise<z.infer<typeof hookSchema>[]> {
  const requests = [
    { id: "start", method: "initialize", params: { clientInfo: { name: "crucible", version: "1" } } },
    { method: "initialized" },
    { id: "hooks", method: "hooks/list", params: { cwds: [cwd] } },
  ];
  const server = execa("codex", ["app-server"], { cwd, timeout: 30_000, reject: false });
  // It ends with its input, without answering what is still open.
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  let reply: z.infer<typeof replySchema> | undefined;
  for await (const line of server) {
    reply ??= readJson(line, replySchema);
    if (reply) server.stdin.end();
  }
  if (reply?.result) return reply.result.data[0].hooks;
  throw new UserError(`\`codex app-server\` did not list its hooks. ${(await server).stderr.slice(-300)}`.trim());
}
