import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { forge } from "../../machines/forge/machine.ts";
import { phasesOf } from "../../machines/workflow.ts";
import { forgeProject, say, TASK } from "../support/forge.ts";
import { CLI } from "../support/project.ts";
import { programOnPath } from "./support.ts";

it("pipes plain lines in the phases' order, though the first phase ends last", async () => {
  const afterTheOthers =
    'until grep -qs documentation.researched "$here"/../project/evidence/runs/*/journal.jsonl; do sleep 0.05; done';
  const project = forgeProject({ roles: { "codebase-analyst": `${afterTheOthers}\n${say({ summary: "Small" })}` } });
  const { stdout } = await project.forge();
  const numbers = [...stdout.matchAll(/^ *([\d.]+) .* done /gm)].map(([, number]) => number);
  expect(numbers).toEqual(phasesOf(forge.machine).map(({ number }) => number));
  expect(stdout).not.toContain("\x1b");
});

it("leaves the consent prompt in view on a narrow terminal, and draws again once it is answered", async ({ skip }) => {
  const program = programOnPath("tmux");
  skip(!program, "tmux is not on the PATH");
  const project = forgeProject();
  const tmux = (...args) =>
    execFileSync(program, ["-u", "-S", join(project.outside, "tmux"), ...args], {
      cwd: project.root,
      env: project.env,
      encoding: "utf8",
    });
  tmux("new-session", "-d", "-x", "40", "-y", "60", `node '${CLI}' forge '${TASK}'; read line`);
  onTestFinished(() => void tmux("kill-session"));
  const screen = () => expect.poll(() => tmux("capture-pane", "-p").trimEnd(), { timeout: 100_000, interval: 200 });
  await screen().toMatch(/Run them\? \[y\/N\]$/);
  tmux("send-keys", "y", "Enter");
  await screen().toMatch(/\[y\/N\] y\nRun .*\n(?:✓ .*\ds\n){11}\nMake greet[^]*\nCOMPLETE[^]*Next: crucible verify$/);
});
