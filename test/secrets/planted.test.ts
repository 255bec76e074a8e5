import { join } from "node:path";
import { expect, it } from "vitest";
import { FINAL_SEATS } from "../../machines/schemas/roles.ts";
import { MAX_STREAM_BYTES } from "../../src/process/processes.ts";
import { activeProject, startedSession } from "../hosts/claude-code/host.ts";
import { claim, contentsOf, finds, patternProject, refute } from "../workflows/patterns/support.ts";
import {
  alsoRunning,
  expectExit,
  forgeProject,
  inTurn,
  planText,
  RIGHT,
  say,
  TASK,
  verdict,
} from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
import { PLANTED_SECRETS } from "../support/secrets.ts";

const SURVIVORS = ["3f786850e387550fdab836ed7e6dc881de23001b", "123e4567-e89b-42d3-a456-426614174000"];
const textOf = (secrets) =>
  `commit ${SURVIVORS[0]} of request ${SURVIVORS[1]}\n${secrets.map(({ text }) => `${text}\n\n`).join("")}`;
const ALL = textOf(PLANTED_SECRETS);
/** Tasks, plans and probes keep what only looks like a password, so they get the kinds that are known by their shape. */
const SHAPED = PLANTED_SECRETS.filter(({ kind, text }) => text.startsWith("saw ") || kind === "private key");
const INSTRUCTIONS = textOf(SHAPED);
const [TOKEN] = SHAPED;
const PRINT = 'cat "$HOME/all"; cat "$HOME/all" >&2';
const BREAK = `${PRINT}; exit 1\n`;
const DONE = say({ status: "done", summary: ALL });
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** No file of evidence holds a secret or the start of one, be it as it is, in JSON, in Markdown or in a sealed verdict. */
function expectNoSecret(project) {
  const files = Object.entries(contentsOf(join(project.root, "evidence"))).map(([path, content]) => {
    const sealed = [...content.matchAll(/"sealed":"([^"]+)"/g)].map(([, code]) => atob(code));
    return [path, [content, ...sealed].join("\n").replaceAll("\\", "")];
  });
  const leaks = files.flatMap(([path, text]) =>
    PLANTED_SECRETS.flatMap(({ kind, secret }) => {
      const at = text.indexOf(secret.slice(0, 16));
      return at < 0 ? [] : `${path.slice(project.root.length)}: ${kind}: ${text.slice(Math.max(0, at - 40), at + 30)}`;
    }),
  );
  expect(leaks).toEqual([]);
  return files;
}

function expectSurvivors(files, ...names) {
  for (const name of names) {
    const text = files.filter(([path]) => path.includes(name)).join();
    for (const kept of [...SURVIVORS, "REDACTED"]) expect(text.includes(kept), `${kept} in ${name}`).toBe(true);
  }
}

it("keeps every kind of secret out of a forge's evidence, whoever says it", async () => {
  // The pause ends a chunk of the pipe inside the token, and so does the limit on a stream.
  const split = 'head -c 14 "$HOME/token"; sleep 0.1; tail -c +15 "$HOME/token"';
  const cut = `head -c ${MAX_STREAM_BYTES - 24} /dev/zero | tr '\\0' ' ' >&2; cat "$HOME/token" >&2`;
  const criteria = `prepare: ${JSON.stringify(PRINT)}
services: { app: { run: ${JSON.stringify(`${PRINT}; sleep 600`)}, ready: { run: sleep 0.1 } } }
${alsoRunning(`${split}; ${cut}; cat "$HOME/all" | tee shown.log`, ", artifacts: [shown.log]")}`;
  const blockers = [{ severity: "minor", summary: ALL, citation: "greet.sh:1" }];
  const seats = FINAL_SEATS.map((seat) => [
    seat,
    verdict(seat.startsWith("reviewer") ? "PASS" : "APPROVE", { summary: ALL, blockers }),
  ]);
  // The inventory clips long lines, and some of these are clipped inside the token.
  const scripts = Object.fromEntries(
    Array.from({ length: 12 }, (_, index) => [`s${index}`, `${"a ".repeat(index * 8 + 20)}${TOKEN.secret}`]),
  );
  const project = forgeProject({
    files: { "guide.md": ALL, "package.json": JSON.stringify({ scripts }) },
    roles: {
      ...Object.fromEntries(seats),
      "codebase-analyst": inTurn(
        BREAK,
        say({
          summary: ALL,
          risks: [ALL],
          relevantFiles: [{ path: ALL, why: ALL }],
          commands: [{ purpose: ALL, run: ALL }],
        }),
      ),
      "documentation-researcher": inTurn(
        say(ALL),
        say({ summary: ALL, sources: [{ location: "guide.md", why: ALL, needed: true }] }),
      ),
      planner: inTurn(say({ plan: INSTRUCTIONS }), say({ plan: planText(criteria) + INSTRUCTIONS })),
      executor: `${RIGHT}; cp "$HOME/all" settings.txt; rm guide.md\n${DONE}`,
      validator: say({
        summary: ALL,
        probes: [{ claim: INSTRUCTIONS, run: `${PRINT}; echo ${TOKEN.secret}; sh greet.sh | grep goodbye` }],
      }),
    },
  });
  writeFiles(project.home, { all: ALL, token: `${TOKEN.text}\n` });
  project.configure({ agents: { default: `${project.agent.backend} ${quoted(INSTRUCTIONS)}` } });
  project.commit(`${PLANTED_SECRETS.find(({ kind }) => kind === "XML element")?.text}`);
  let result = await project.crucible(["trial", TOKEN.text, `${TASK}\n${INSTRUCTIONS}`, "--yes"]);
  if (result.exitCode === 3) result = await project.crucible(["resume"]);
  expectExit(result, 0);
  expect(result.all).not.toContain(TOKEN.secret);
  const kept = [
    "task.txt",
    "plan.md",
    "MSC-3.txt",
    "_prepare.txt",
    "shown.log",
    "diff.patch",
    "analysis.md",
    "reviewer-a.json",
  ];
  expectSurvivors(expectNoSecret(project), ...kept);
  expectExit(await project.crucible(["verify"]), 0);
});

it("keeps them out of halts and refusals", async () => {
  const objection = { summary: ALL, blockers: [{ severity: "critical", summary: ALL, citation: "greet.sh:1" }] };
  const misciting = verdict("FAIL", { citations: PLANTED_SECRETS.map(({ text }) => text) });
  const project = forgeProject({ roles: { "reviewer-a": inTurn(misciting, BREAK, verdict("FAIL", objection)) } });
  writeFiles(project.home, { all: ALL });
  const line = `: ${quoted(INSTRUCTIONS)}; ${PRINT}; test -e ../again && ${RIGHT}`;
  expectExit(await project.forge("--exec", line), 3);
  writeFiles(project.outside, { again: "" });
  expectExit(await project.crucible(["resume"]), 3);
  expectExit(await project.crucible(["resume"]), 2);
  expectSurvivors(expectNoSecret(project), "REFUSAL.md", "execution-log.txt");
});

it("keeps them out of the patterns' evidence", async () => {
  const proposer = say({ title: ALL, proposal: ALL });
  const scores = ["A", "B", "C"].map((proposal) => ({ proposal, score: 5, reason: ALL }));
  const findings = PLANTED_SECRETS.slice(0, 2).map(({ text }, index) => claim(index + 1, { title: text, detail: ALL }));
  const project = patternProject(
    {
      finder: finds(...findings, claim(1, { file: ALL, title: ALL })),
      implementer: `cat "$HOME/all" > settings.txt; echo $CALL >> settings.txt\n${DONE}`,
      judge: say({ winner: "A", reason: ALL }),
      proposer,
      juror: say({ scores }),
      synthesiser: say({ proposal: ALL, borrowed: [{ from: "P2", idea: ALL }] }),
    },
    [
      { verifier: say({ refuted: false, reason: ALL, citation: ALL }), proposer, juror: say(ALL) },
      { verifier: BREAK, proposer: BREAK, juror: BREAK },
    ],
  );
  writeFiles(project.home, { all: ALL });
  project.write({ "app.js": ALL });
  const implementer = `${project.agent.backend} ${TOKEN.secret}`;
  for (const [exitCode, ...args] of [
    [2, "review"],
    [2, "audit"],
    [2, "build", INSTRUCTIONS, "--codex-impl", "--implementer", implementer],
    [0, "bench", INSTRUCTIONS],
  ]) {
    expect(await project.run(...args)).toMatchObject({ exitCode });
  }
  expectSurvivors(expectNoSecret(project), "-review/", "-audit/", "candidate-A.patch", "-bench/");
});

it("keeps them out of receipts and stored session logs", async () => {
  const project = activeProject();
  const session = await startedSession(project);
  for (const [tool_name, tool_input] of [
    ["Bash", { command: `${TOKEN.secret} ${quoted(ALL)}`, description: ALL }],
    ["Write", { file_path: `${TOKEN.secret}.test.js`, content: ALL }],
    ["WebFetch", { url: ALL, prompt: ALL }],
  ] as const) {
    await session.before(tool_name, tool_input);
    await session.fire("PostToolUseFailure", { tool_name, tool_input, tool_use_id: tool_name, error: ALL });
  }
  const entry = (text) => `${JSON.stringify({ type: "assistant", message: { content: [{ type: "text", text }] } })}\n`;
  // One line of two megabytes, in which the reader's chunks end at many different places in the secrets.
  writeFiles(project.outside, { "log.jsonl": entry(`All tests pass. ${ALL}`) + entry(ALL.repeat(600)) });
  expectExit(await project.crucible(["session-log-audit", join(project.outside, "log.jsonl")]), 0);
  const files = expectNoSecret(project);
  expect(files.filter(([path]) => path.includes("session-receipts/")).length).toBeGreaterThanOrEqual(3);
  expectSurvivors(files, "session-logs/");
});

it("names no home folder or unrelated personal skill, and still tells the executor where its skills are", async () => {
  const project = forgeProject();
  writeFiles(project.home, {
    ".claude/skills/greeting/SKILL.md": `---\nname: greeting\ndescription: ${TASK}\n---\nBe polite.\n`,
    ".claude/skills/job-hunt/SKILL.md": "---\nname: job-hunt\ndescription: Polish letters\n---\n",
    ".claude/skills/job-hunt-copy/SKILL.md": "---\nname: job-hunt\ndescription: Polish letters\n---\n",
    ".claude/skills/broken/SKILL.md": "No front matter\n",
  });
  expectExit(await project.forge(), 0);
  project.agent.cast({ implementer: `echo x > x.txt\n${DONE}`, finder: finds(), verifier: refute("x.txt:1") });
  await project.crucible(["build", TASK, "--verifier", project.agent.backend]);
  const evidence = Object.values(contentsOf(join(project.root, "evidence"))).join();
  expect([evidence.includes(project.home), evidence.includes("job-hunt")]).toEqual([false, false]);
  expect(project.agent.brief("executor")).toContain("~/.claude/skills/greeting/SKILL.md");
  expect(project.agent.brief("executor")).toContain(project.home);
  expect(project.agent.brief("implementer")).toContain("Be polite.");
});
