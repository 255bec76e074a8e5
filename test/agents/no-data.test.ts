import { mkdtempSync, readdirSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, test } from "vitest";
import { claudeEnvironment, codexEnvironment, geminiEnvironment } from "../support/agent-programs.ts";
import { bareEnvironment, writeFiles } from "../support/project.ts";
import { scriptedAnthropic } from "../support/scripted-anthropic.ts";
import { scriptedGemini } from "../support/scripted-gemini.ts";
import { scriptedOpenai } from "../support/scripted-openai.ts";
import { agyEnvironment, PASS, useCaller } from "./calls.ts";

const call = useCaller();

const CASES = {
  401: { kind: "auth", reply: { status: 401 } },
  429: { kind: "quota", reply: { status: 429 } },
  500: { kind: "error", reply: { status: 500 } },
  "a hang": { kind: "timeout", reply: { hang: true }, request: { timeoutSeconds: 4 } },
  "an empty reply": { kind: "malformed", reply: { text: "" } },
  "an oversized brief": { kind: "oversized", reply: { json: PASS }, request: { brief: "x".repeat(10_000_001) } },
};

/** One parser reads the text of every backend, so the quickest stands for all. */
const MALFORMED = {
  prose: { kind: "malformed", reply: { text: "I would say PASS." } },
  "fenced JSON that is no verdict": { kind: "malformed", reply: { text: '```json\n{"approved": true}\n```' } },
  "a truncated reply": { kind: "malformed", reply: { text: JSON.stringify(PASS).slice(0, -1) } },
};

/** Each gives the environment in which its agent behaves as `reply` says. Retries stay as the backend sets them. */
const BACKENDS = {
  claude: async (home, reply, finished) =>
    claudeEnvironment(home, (await scriptedAnthropic(() => reply, finished)).url),
  // Its own thirty tries at a 500 would only slow the test down.
  codex: async (home, reply, finished) =>
    codexEnvironment(home, (await scriptedOpenai(() => reply, finished)).url, { retries: 1 }),
  gemini: async (home, reply, finished) => geminiEnvironment(home, (await scriptedGemini(() => reply, finished)).url),
  agy: async (home, { status, hang, text }) =>
    agyEnvironment(
      home,
      status
        ? { exit: 3, stderr: `AGY_ERROR: {"http_status": ${status}}` }
        : { shell: hang && "sleep 100", result: { response: text } },
    ),
  "cmd:bash ~/agent.sh": async (home, { status, hang, text = "" }) => {
    const script = status ? `echo HTTP ${status} >&2; exit 1` : hang ? "sleep 100 & wait" : "cat ~/reply";
    writeFiles(home, { "agent.sh": script, reply: text });
    return bareEnvironment(home);
  },
};

/** The live processes whose working folder is below `home`. */
async function processesIn(home) {
  if (process.platform !== "linux") {
    const { stdout } = await execa("lsof", ["-d", "cwd", "-Fn"], { reject: false });
    return stdout.split("\n").filter((line) => line.includes(home));
  }
  return readdirSync("/proc").filter((id) => {
    try {
      return readlinkSync(`/proc/${id}/cwd`).startsWith(home);
    } catch {
      return false;
    }
  });
}

describe.concurrent.each(Object.entries(BACKENDS))("%s", (backend, environment) => {
  test.for(Object.entries({ ...CASES, ...(backend.startsWith("cmd:") && MALFORMED) }))(
    "%s is no data, and leaves no process",
    async ([, { kind, reply, request }], context) => {
      const home = realpathSync(mkdtempSync(join(tmpdir(), "crucible-test-")));
      context.onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
      const root = join(home, "project");
      await execa("git", ["init", root], { env: bareEnvironment(home), extendEnv: false });
      const answer = await call(root, await environment(home, reply, context.onTestFinished), { backend, ...request });
      context.expect(answer).toMatchObject({ ok: false, failure: { kind } });
      context.expect(answer).not.toHaveProperty("reply");
      await context.expect.poll(() => processesIn(home), { timeout: 10_000 }).toEqual([]);
    },
  );
});
