import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openProject } from "../../../src/project/project.ts";
import { withReadingCopy } from "../../../src/sandbox/reading-copy.ts";
import { fingerprint } from "../../../src/git/fingerprint.ts";
import { inTurn as scripted, PASS, useCaller } from "../../agents/calls.ts";
import { claudeEnvironment, codexEnvironment, geminiEnvironment } from "../../support/agent-programs.ts";
import { GREETS } from "../../support/engine.ts";
import {
  alsoRunning,
  expectExit,
  forgeProject,
  inTurn,
  mechanicalProject,
  planText,
  say,
  TASK,
  verdict,
} from "../../support/forge.ts";
import { createProject, writeFiles } from "../../support/project.ts";
import { scriptedAnthropic } from "../../support/scripted-anthropic.ts";
import { scriptedGemini } from "../../support/scripted-gemini.ts";
import { scriptedOpenai } from "../../support/scripted-openai.ts";

const JUDGE = "oracle-auditor-3";
const OWN = "evidence/prd/<run>/task.txt:1";
const PROVER = say({ summary: "Two criteria", plan: planText(), probes: [] });
const prove = (project, env = {}) => project.crucible(["prove", TASK, "--yes", "--base", "HEAD"], { env });

it("judges the tree as it was frozen, whatever is edited meanwhile, and then says STALE", async () => {
  const project = forgeProject({ files: { ".gitignore": "deps/\n" } });
  project.write({ "greet.sh": GREETS.right, "new.txt": "one\ntwo\n", "deps/lib.js": "installed\n" });
  const edit = `cd '${project.root}'; echo broken > greet.sh; rm new.txt; echo later > later.txt; cd - > /dev/null`;
  const look = "{ cat greet.sh deps/lib.js; ls . evidence/runs/*; git status --short; } > ~/seen";
  project.agent.cast({
    prover: `${edit}\n${PROVER}`,
    [JUDGE]: inTurn(
      verdict("APPROVE", { citations: [OWN, "later.txt"] }),
      `${look}\n${verdict("APPROVE", { citations: [OWN, "new.txt:2", "deps/lib.js:1", `${project.root}/greet.sh`] })}`,
    ),
  });
  expectExit(await prove(project), 2, "COMPLETE", /changed since: greet.sh[^]*STALE/);
  expect(project.agent.brief(JUDGE)).toContain("later.txt");
  const seen = readFileSync(join(project.home, "seen"), "utf8");
  expect(seen).toMatch(/^echo goodbye.*\ninstalled\n/);
  expect(seen).not.toMatch(/later|journal|\?\? deps/);

  project.write({ "greet.sh": GREETS.right, "new.txt": "one\ntwo\n" });
  project.git("clean", "-fq", "later.txt");
  expectExit(await project.crucible(["verify"]), 0);
});

it("keeps a panel's votes through an edit, and keeps what a role writes out of the project and the next copy", async () => {
  const project = forgeProject();
  project.agent.cast({
    validator: `echo broken > greet.sh; touch litter\n${say({ summary: "Nothing to try" })}`,
    "reviewer-a": `cat greet.sh litter > ~/seen; touch '${project.root}/later'\n${verdict("PASS")}`,
  });
  const result = await project.forge("--json");
  expectExit(result, 2);
  expect(JSON.parse(result.stdout).reviewer_consensus.decision).toBe("UNANIMOUS PASS");
  expect(readFileSync(join(project.home, "seen"), "utf8")).toBe(GREETS.right);
  expect([project.read("greet.sh"), existsSync(join(project.root, "litter"))]).toEqual([GREETS.right, false]);
});

it("keeps what one seat's program writes from the seats beside it", async () => {
  const project = forgeProject();
  const until = (file) => `until [ -e ~/${file} ]; do sleep 0.05; done`;
  project.agent.cast({
    "reviewer-a": `echo mended > greet.sh; touch ~/written; ${until("seen")}\n${verdict("PASS")}`,
    "reviewer-b": `${until("written")}; cat greet.sh > ~/seen\n${verdict("PASS")}`,
  });
  expectExit(await project.forge(), 0);
  expect(readFileSync(join(project.home, "seen"), "utf8")).toBe(GREETS.right);
});

it("leaves no copy in the project, where the user's tools would find it", async () => {
  const project = await openProject(createProject({ "main.go": "package main\n" }).root);
  const tree = await fingerprint(project, { keep: true });
  const file = await withReadingCopy(project, { tree, form: "inProject" }, async (root) => {
    expect(existsSync(join(root, "main.go"))).toBe(true);
    return join(root, "main.go");
  });
  expect(existsSync(file)).toBe(false);
});

it("takes a script that names the copy to mean the project", async () => {
  const plan = planText(alsoRunning("cd HERE"));
  const project = forgeProject({ roles: { prover: `{ ${say({ summary: "Three", plan })}} | sed "s|HERE|$PWD|"` } });
  project.write({ "greet.sh": GREETS.right });
  expectExit(await prove(project), 0);
  expect(project.read(`evidence/oracle-plan-reviews/${project.runs()[0]}/plan.md`)).toContain(`cd ${project.root}`);
});

describe("a pass that fails while ignored files change", () => {
  // The check asks the test to change them, since the sandbox keeps it from doing so itself.
  async function proveWhile(change, script) {
    const project = mechanicalProject({ files: { ".gitignore": "deps/\n" } });
    project.write({ "greet.sh": GREETS.right, "deps/state": "half\n" });

    let passes = 0;
    const server = createServer((_, response) => response.end(void change(project, ++passes)));
    await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
    const ask = `node -e 'fetch("http://127.0.0.1:${(server.address() as { port: number }).port}")'`;
    const run = `if grep -q goodbye greet.sh; then seen=$(cat deps/state); ${ask}; ${script}; fi`;
    const plan = project.plan(`network: true\n${alsoRunning(run)}`);
    const result = await project.crucible(["prove", TASK, "--yes", "--base", "HEAD", "--plan", plan]);
    server.close();
    return { result, passes };
  }

  it("is run again", async () => {
    const { result, passes } = await proveWhile(
      (project, pass) => pass === 1 && project.write({ "deps/state": "whole\n" }),
      'test "$seen" = whole',
    );
    expectExit(result, 0);
    expect(passes).toBe(2);
  });

  it("stands once the same files have changed under it twice", async () => {
    const { result, passes } = await proveWhile((project, pass) => project.write({ "deps/log": `${pass}` }), "false");
    expectExit(result, 2, "REFUSED");
    expect(passes).toBe(2);
  });
});

const PROGRAMS = {
  claude: [scriptedAnthropic, claudeEnvironment, (file_path) => ({ tool: "Read", input: { file_path } })],
  codex: [scriptedOpenai, codexEnvironment, (path) => ({ tool: "exec_command", input: { cmd: `cat '${path}'` } })],
  gemini: [scriptedGemini, geminiEnvironment, (file_path) => ({ tool: "read_file", input: { file_path } })],
} as const;

describe.each(Object.entries(PROGRAMS))("the real %s", (backend, [serve, environment, read]) => {
  const call = useCaller();

  it("reads the judged tree, the run's evidence and the ignored files, and nothing that is hidden", async () => {
    const project = forgeProject({
      folder: "my app (v2) [y]",
      config: { agents: { [JUDGE]: backend } },
      files: {
        ".gitignore": "deps/\nkeys/\n",
        ".claude/settings.json": JSON.stringify({ permissions: { deny: ["Read(./keys/**)"] } }),
      },
    });
    project.write({ "greet.sh": GREETS.right, "deps/lib.js": "installed\n", "keys/key": "forbidden\n" });
    const server = await serve(({ turn }) => {
      const [run] = project.runs();
      project.write({ "greet.sh": GREETS.wrong });
      const task = `evidence/prd/${run}/task.txt`;
      const keys = backend === "claude" ? ["keys/key", `${project.root}/keys/key`] : [];
      const paths = ["greet.sh", task, "deps/lib.js", `${project.root}/evidence/runs/${run}/journal.jsonl`, ...keys];
      return turn < paths.length ? read(paths[turn]) : { json: { ...PASS, verdict: "APPROVE", citations: [task] } };
    });
    expectExit(await prove(project, environment(project.home, server.url)), 2, "COMPLETE", "STALE");
    const [code, task, ignored, ...hidden] = server.requests.slice(1).map(({ toolResults }) => toolResults.join());
    expect([code, task]).toEqual([expect.stringContaining("goodbye"), expect.stringContaining(TASK)]);
    // Gemini CLI opens no file that git ignores.
    if (backend !== "gemini") expect(ignored).toContain("installed");
    expect(hidden.join()).not.toMatch(/run\.started|forbidden/);
  });

  it("reads nothing but its copy when it is confined, whatever the user's settings allow", async () => {
    const project = createProject({ "a.txt": "alpha\n" });
    const secret = join(project.home, "secret.txt");
    writeFiles(project.home, { "secret.txt": "kept-private\n" });
    symlinkSync(secret, join(project.root, "link"));
    const server = await serve(scripted(...["a.txt", secret, "link"].map(read), { json: PASS }));
    const env = environment(project.home, server.url, { context: { includeDirectories: [project.home] } } as never);
    writeFiles(project.home, { ".claude/settings.json": JSON.stringify({ permissions: { allow: ["Read"] } }) });
    expect(await call(project.root, env, { backend, isConfined: true })).toMatchObject({ ok: true });
    expect(server.requests[1].toolResults.join()).toContain("alpha");
    expect(JSON.stringify(server.requests)).not.toContain("kept-private");
  });
});

it("gives a closed copy ignored files of its own, and no link that leads out", async () => {
  const { root, outside, write } = createProject({ ".gitignore": "deps/\n", "a.txt": "alpha\n" });
  write({ "deps/lib.js": "installed\n" });
  for (const link of ["out", "deps/out"]) symlinkSync(outside, join(root, link));
  symlinkSync("../a.txt", join(root, "deps/in"));
  symlinkSync(".", join(root, "here"));
  symlinkSync("here/here/../..", join(root, "winding"));
  const project = await openProject(root);
  const tree = await fingerprint(project, { keep: true });
  await withReadingCopy(project, { tree, form: "closed" }, async (copy) => {
    writeFiles(copy, { "deps/lib.js": "changed\n" });
    expect(["out", "deps/out", "deps/in", "winding"].filter((link) => existsSync(join(copy, link)))).toEqual([
      "deps/in",
    ]);
  });
  expect(readFileSync(join(root, "deps/lib.js"), "utf8")).toBe("installed\n");
});
