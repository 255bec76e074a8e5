import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { forge } from "../../machines/forge/machine.ts";
import { phasesOf } from "../../machines/workflow.ts";
import { forgeProject, say, TASK } from "../support/forge.ts";
import { CLI } from "../support/project.ts";
import { programOnPath } from "./support.ts";

function onTerminal(project, width, line) {
  const tmux = (...args) =>
    execFileSync(programOnPath("tmux"), ["-u", "-S", join(project.outside, "tmux"), ...args], {
      cwd: project.root,
      env: project.env,
      encoding: "utf8",
    });
  tmux("new-session", "-d", "-x", String(width), "-y", "60", `node '${CLI}' ${line}; read line`);
  onTestFinished(() => void tmux("kill-session"));
  const screen = () => expect.poll(() => tmux("capture-pane", "-p").trimEnd(), { timeout: 100_000, interval: 200 });
  return { tmux, screen };
}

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
  skip(!programOnPath("tmux"), "tmux is not on the PATH");
  const project = forgeProject();
  const { tmux, screen } = onTerminal(project, 40, `forge '${TASK}'`);
  await screen().toMatch(/Run them\? \[y\/N\]$/);
  tmux("send-keys", "y", "Enter");
  await screen().toMatch(/\[y\/N\] y\nRun .*\n(?:✓ .*\ds\n){11}\nMake greet[^]*\nCOMPLETE[^]*Next: crucible report$/);
});

it("writes the report as a page that git ignores, when it is asked for on a terminal", async ({ skip }) => {
  skip(!programOnPath("tmux"), "tmux is not on the PATH");
  const project = forgeProject();
  await project.forge();
  const { screen } = onTerminal(project, 200, "report");
  await screen().toMatch(/^COMPLETE +Make greet.*\nOpen in a browser: file:.*\/state\/report\.html$/);
  expect(project.read(".crucible/state/report.html")).toMatch(/^<!doctype html>/);
  expect((await project.crucible(["verify"])).exitCode).toBe(0);
});
