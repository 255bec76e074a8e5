// Runs what people wait for most often, once each, so that V8 compiles the functions that those need and no others.
// Loading the code of every function would cost a start more than it saves.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PLAN = `---
criteria:
  - { id: MSC-1, claim: It greets, kind: change, run: sh greet.sh, expect: { stdout: hello } }
---
## Steps
Write greet.sh.
## Required Skills
None.
`;

/** `dist` holds launchers that were bundled for a rehearsal. One that fails costs only speed, so the build goes on. */
export function rehearse(dist) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "crucible-build-")));
  try {
    play(dist, home);
  } catch (error) {
    console.warn(`Crucible will start more slowly, because its rehearsal failed. ${error.message}`);
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

function play(dist, home) {
  const cwd = join(home, "project");
  const options = {
    cwd,
    env: { PATH: process.env.PATH, HOME: home, XDG_CACHE_HOME: join(home, "cache") },
    stdio: "pipe",
    timeout: 60_000,
  };
  const node = (args, input, env) =>
    execFileSync(process.execPath, args, { ...options, input, env: { ...options.env, ...env } });
  const crucible = (...args) => node([join(home, "crucible.cjs"), ...args]);
  const hook = (event, fields) =>
    node([join(dist, "hook.cjs")], JSON.stringify({ hook_event_name: event, session_id: "one", cwd, ...fields }));
  mkdirSync(join(cwd, ".crucible"), { recursive: true });
  writeFileSync(join(cwd, ".crucible/config.json"), '{"assurance":"mechanical"}');
  writeFileSync(join(cwd, ".crucible/active"), "");
  writeFileSync(join(home, "plan.md"), PLAN);
  const [main, root] = [join(dist, "main.cjs"), dist].map((path) => JSON.stringify(path));
  writeFileSync(join(home, "crucible.cjs"), `require(${main}).main(${root});`);
  execFileSync("git", ["init", "-q"], options);

  hook("SessionStart");
  crucible("forge", "Greet", "--agent", "builtin", "--plan", "../plan.md", "--exec", "echo 'echo hello' > greet.sh");
  execFileSync("git", ["add", "greet.sh", ".crucible"], options);
  execFileSync(
    "git",
    ["-c", "user.name=Crucible", "-c", "user.email=build@example.com", "commit", "-qm", "Greet"],
    options,
  );
  // In a sandbox, the worker of a pass could not keep its compiled code.
  node([join(home, "crucible.cjs"), "check"], "", { CRUCIBLE_SANDBOX: "off" });
  writeFileSync(join(cwd, "greet.sh"), "echo hello there\n");
  writeFileSync(join(home, "plan.md"), PLAN.replace("hello", "there"));
  const verdict = JSON.stringify({ verdict: "APPROVE", citations: ["%s"] });
  const judge = `cmd:printf '${verdict}' "$(ls evidence/prd/*-prove/task.txt)"`;
  crucible("prove", "Greet more", "--agent", judge, "--plan", "../plan.md", "--base", "HEAD");
  crucible("status");
  crucible("explain");
  hook("PreToolUse", { tool_name: "Bash", tool_input: { command: 'cd src && make "$GOAL" 2>&1 | tail > log' } });
  const write = { tool_name: "Write", tool_input: { file_path: join(cwd, "app.js"), content: "export {};\n" } };
  hook("PreToolUse", write);
  hook("PostToolUse", write);
  hook("Stop", { last_assistant_message: "Done." });
  hook("UserPromptSubmit", { prompt: "Thanks" });
}
