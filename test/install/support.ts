import { cpSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { claudeEnvironment } from "../support/agent-programs.ts";
import { REPOSITORY } from "../support/project.ts";
import { scriptedAnthropic } from "../support/scripted-anthropic.ts";
import type { Script } from "../support/scripted-server.ts";

export const START = "<!-- CRUCIBLE:START -->";
export const END = "<!-- CRUCIBLE:END -->";

/** Gives a project the real `claude`, with a scripted model, and a copy of the plugin that lies outside the checkout. */
export async function withClaude(project, script: Script = () => ({ text: "ok" })) {
  const server = await scriptedAnthropic(script);
  const env = claudeEnvironment(project.home, server.url);
  const plugin = join(project.outside, "plugin copy");
  cpSync(join(REPOSITORY, "plugin"), plugin, { recursive: true });
  const options = { cwd: project.root, env, extendEnv: false, reject: false, all: true } as const;
  const claude = (args, input = "") => execa("claude", args, { ...options, input });
  return {
    ...project,
    plugin,
    claude,
    requests: server.requests,
    crucible: (args, { from = plugin } = {}) =>
      execa(process.execPath, [join(from, "bin/crucible"), ...args], { ...options, stdin: "ignore" }),
    /** One headless turn. Returns what the session said it had loaded. */
    async session(prompt, ...flags) {
      const { stdout } = await claude(["-p", "--verbose", "--output-format", "json", ...flags], prompt);
      return JSON.parse(stdout).find(({ subtype }) => subtype === "init");
    },
  };
}

/** Every path below a folder, with each file's bytes. */
export function contentsOf(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (path) => !/(^|\/)\.git\//.test(path),
  );
  const read = (path) => (lstatSync(path).isFile() ? readFileSync(path, "latin1") : null);
  return Object.fromEntries(paths.map((path) => [path, read(join(folder, path))]));
}
