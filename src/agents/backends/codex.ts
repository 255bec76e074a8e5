import { realpathSync } from "node:fs";
import fg from "fast-glob";
import * as z from "zod";
import { findProgram } from "../../process/find-program.ts";
import { runProcess } from "../../process/processes.ts";
import type { Backend, Invocation, BackendRequest, ProgramOutput, ProgramReply } from "./backend.ts";
import { lastJsonLine, describeExit } from "./output.ts";
import { jsonSchemaOf } from "./reply-format.ts";

// Events of type "error" are not read: runs that succeed have them too.
const endingSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional(),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

const messageSchema = z.object({
  type: z.literal("item.completed"),
  item: z.object({ type: z.literal("agent_message"), text: z.string() }),
});

/** Left on, this waits for an unreachable server for ever. */
const ENDLESS_RETRIES = "unbounded_connection_retries";
const OFF_FOR_JUDGES = ["hooks", "plugins", "apps"];
const WILDCARD = /[*?[\]]/;
const FEATURE_LIST_MS = 10_000;

export const codex: Backend = {
  maxInputBytes: 1_000_000,
  howToInstall: "Install it with: npm install -g @openai/codex",
  howToSignIn: "Run `codex login`, or set your provider's key.",
  prepare,
  read,
};

async function prepare(job: BackendRequest): Promise<Invocation> {
  const schemaFile = job.write("schema.json", jsonSchemaOf(job.schema));
  const judging = job.access === "read";
  const settings = [
    'approval_policy="never"',
    "shell_environment_policy.ignore_default_excludes=false",
    `developer_instructions=${JSON.stringify(job.prompt)}`,
    ...(judging ? judgeSettings(job) : []),
  ];
  const unwanted = await knownFeatures(job, [ENDLESS_RETRIES, ...(judging ? OFF_FOR_JUDGES : [])]);
  return {
    args: [
      ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--output-schema", schemaFile],
      // A command that the user's rules allow would run outside the sandbox.
      judging ? ["--ignore-rules"] : ["--sandbox", "workspace-write"],
      job.argument ? ["--model", job.argument] : [],
      settings.flatMap((setting) => ["-c", setting]),
      unwanted.flatMap((feature) => ["--disable", feature]),
      "-",
    ].flat(),
    input: job.brief,
  };
}

function judgeSettings(job: BackendRequest): string[] {
  const { cwd } = job;
  const table = (paths: string[], access: string): string =>
    [...new Set(paths)].map((path) => `${JSON.stringify(path)}="${access}"`).join(",");
  const profile = job.isConfined
    ? `filesystem={${table([":minimal", cwd, installedFiles()], "read")}}`
    : `extends=":read-only",filesystem={${table(hiddenPaths(job), "deny")}}`;
  return [
    // A version that has no permission profiles still obeys this.
    'sandbox_mode="read-only"',
    'default_permissions="crucible"',
    `permissions.crucible={${profile}}`,
    // The work under judgement could have written .codex/config.toml, which can replace the model's instructions.
    `projects={${JSON.stringify(cwd)}={trust_level="untrusted"}}`,
    "project_doc_max_bytes=0",
    'web_search="disabled"',
  ];
}

/** The sandbox is given plain paths, and only those that exist now: it may put a placeholder where one is missing. */
function hiddenPaths({ cwd, projectRoot = cwd, hidden = [] }: BackendRequest): string[] {
  const globs = hidden.map((glob) => glob.replace(/\/\*\*$/, ""));
  const paths = fg.sync(globs, { cwd: projectRoot, dot: true, onlyFiles: false, absolute: true });
  // A path with a wildcard's character in it is taken for a glob, which matches only files.
  return paths.flatMap((path) =>
    WILDCARD.test(path) ? ["", "/**"].map((end) => path.replace(new RegExp(WILDCARD, "g"), "?") + end) : path,
  );
}

/** Codex starts itself again inside its sandbox. From npm, its program is in a package beside the launcher's. */
function installedFiles(): string {
  return realpathSync(findProgram("codex") ?? "codex").replace(/(\/@openai)\/.*/, "$1");
}

/** Those of `features` that the installed version has: naming any other is fatal. */
async function knownFeatures({ cwd, signal }: BackendRequest, features: string[]): Promise<string[]> {
  const args = ["features", "list"];
  const { stdout } = await runProcess({ command: "codex", args, cwd, signal, timeoutMs: FEATURE_LIST_MS });
  const known = stdout.split("\n").map((line) => line.split(/\s/, 1)[0]);
  return features.filter((feature) => known.includes(feature));
}

function read(output: ProgramOutput): ProgramReply {
  const ending = lastJsonLine(output.stdout, endingSchema);
  if (ending?.type === "turn.failed") return { error: ending.error.message };
  if (!ending || output.exitCode !== 0) return { error: describeExit(output) };
  return {
    usage: { inputTokens: ending.usage?.input_tokens, outputTokens: ending.usage?.output_tokens },
    text: lastJsonLine(output.stdout, messageSchema)?.item.text ?? "",
  };
}
