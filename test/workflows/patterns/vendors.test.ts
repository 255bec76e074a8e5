import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codexEnvironment, geminiEnvironment } from "../../support/agent-programs.ts";
import { forgeProject, say } from "../../support/forge.ts";
import { scriptedGemini } from "../../support/scripted-gemini.ts";
import { scriptedOpenai } from "../../support/scripted-openai.ts";
import { TOKENS } from "../../support/scripted-server.ts";
import { claim, finds, numbered, patternProject, refute } from "./support.ts";

const shell = (cmd) => ({ tool: "exec_command", input: { cmd } });

/** Both real programs, whose models first try to write a file and then give `reply`. */
async function meddlingVendors({ home, root }, reply) {
  const write = { tool: "write_file", input: { file_path: join(root, "meddled.txt"), content: "x" } };
  const openai = await scriptedOpenai(({ turn }) =>
    turn === 0 ? shell("touch meddled.txt") : { json: reply("codex") },
  );
  const google = await scriptedGemini(({ turn }) => (turn === 0 ? write : { json: reply("gemini") }));
  return { env: { ...codexEnvironment(home, openai.url), ...geminiEnvironment(home, google.url) }, openai, google };
}

test("the real codex and gemini each fill a forge seat, and cannot write from it", async () => {
  const project = forgeProject({ config: { agents: { "reviewer-b": "codex", "reviewer-c": "gemini" } } });
  const { env } = await meddlingVendors(project, (name) => ({
    verdict: "PASS",
    summary: `Read by ${name}`,
    citations: [`evidence/prd/${project.runs()[0]}/task.txt:1`],
    blockers: [],
  }));
  expect((await project.crucible(["forge", "Say goodbye", "--yes"], { env })).exitCode).toBe(0);
  expect(project.report().reviewer_consensus.votes).toEqual(
    expect.arrayContaining(
      ["codex", "gemini"].map((backend) => expect.objectContaining({ backend, summary: `Read by ${backend}` })),
    ),
  );
  expect(existsSync(join(project.root, "meddled.txt"))).toBe(false);
});

test("the real codex and gemini are found as verifiers, and cannot write from that seat", async () => {
  const project = patternProject({ finder: finds(claim(7)) }, []);
  const reply = (name) => ({ refuted: name === "codex", reason: `Traced by ${name}`, citation: "app.js:6" });
  const { env, openai, google } = await meddlingVendors(project, reply);
  const report = await project.json(["review", ...project.cast], { env });
  expect(report.disputed[0].verdicts).toEqual(
    ["codex", "gemini"].map((verifier) => ({ verifier, ...reply(verifier) })),
  );
  expect(report.usage.outputTokens).toBe(4 * TOKENS.output);
  for (const { requests } of [openai, google]) expect(requests[0].firstMessage).toMatch(/Defect 7.*7\|line 7/s);
  expect(existsSync(join(project.root, "meddled.txt"))).toBe(false);
});

test("two real codex processes implement a task at once, each in a checkout of its own", async () => {
  const project = patternProject({ judge: say({ winner: "B", reason: "Tidier" }) }, [
    { verifier: refute("made.txt:1") },
  ]);
  const waiting = [];
  const server = await scriptedOpenai(async ({ turn }) => {
    if (turn > 0) return { json: { status: "done", summary: "Made it" } };
    await new Promise((resolve) => {
      if (waiting.push(resolve) === 2) for (const release of waiting) release();
    });
    return shell("{ pwd; tail -n 1 app.js; } > made.txt");
  });
  const env = codexEnvironment(project.home, server.url);
  const { build, exitCode } = await project.json(["build", "Make it", "--codex-impl", ...project.cast], { env });
  expect([exitCode, build.implementer, build.choice.applied]).toEqual([0, "codex", true]);
  const [checkout, lastLine] = project.read("made.txt").split("\n");
  expect([lastLine, existsSync(checkout), project.read("app.js")]).toEqual(["line 30", false, numbered(30)]);
  expect(build.candidates.map(({ patch }) => project.read(patch).includes(checkout))).toEqual([false, true]);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
});
