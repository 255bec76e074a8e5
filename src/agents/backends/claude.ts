import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { claudeFolder } from "../../project/claude-folder.ts";
import type { Backend, Invocation, BackendRequest, ProgramOutput, ProgramReply } from "./backend.ts";
import { describeExit, readJson, readSettingsText } from "./output.ts";
import { jsonSchemaOf } from "./reply-format.ts";

const tokensSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadInputTokens: z.number().default(0),
  cacheCreationInputTokens: z.number().default(0),
});
const resultSchema = z.object({
  is_error: z.boolean(),
  subtype: z.string(),
  result: z.string().default(""),
  structured_output: z.unknown().optional(),
  errors: z.array(z.string()).default([]),
  api_error_status: z.number().nullish(),
  total_cost_usd: z.number().optional(),
  modelUsage: z.record(z.string(), tokensSchema).default({}),
});

// A user's `verbose` setting turns the result into a list of events that ends with it.
const outputSchema = z.preprocess((value) => (Array.isArray(value) ? value.at(-1) : value), resultSchema);

const rulesSchema = z.array(z.string().catch("")).catch([]);
const settingsSchema = z.object({ permissions: z.object({ deny: rulesSchema, ask: rulesSchema }) });

const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];
const READING_RULE = /^(?:Read|Grep|Glob)(?:\(|$)/;

// --bare would lose a subscription's sign-in, and --restricted the settings that name a gateway.
const JUDGE = ["--safe-mode", "--strict-mcp-config", "--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk"];
// The work under review can write the project's settings, whose `env` picks the model and `apiKeyHelper` runs a command.
const USER_SETTINGS_ONLY = ["--setting-sources", "user"];
const EDITOR = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash(crucible check)", "Bash(crucible check *)"];

export const claude: Backend = {
  maxInputBytes: 3_000_000,
  howToInstall: "Install it with: npm install -g @anthropic-ai/claude-code",
  howToSignIn:
    "Run `claude auth login`, or set ANTHROPIC_API_KEY. A judge takes no sign-in from the project's settings.",
  prepare,
  read,
};

function prepare(job: BackendRequest): Invocation {
  const promptFile = job.write("prompt.md", job.prompt);
  const schema = jsonSchemaOf(job.schema, { isStrict: false });
  const judging = job.access === "read";
  const { cwd, projectRoot } = job;
  const hidden = [...(job.hidden ?? []), ...(projectRoot ? deniedPaths(projectRoot) : [])];
  const folders = ["", ...(projectRoot ? [absolutePattern(projectRoot)] : [])];
  const denied = [
    ...folders.flatMap((folder) => hidden.flatMap((glob) => [`Read(${folder}/${glob})`, `Edit(${folder}/${glob})`])),
    ...(judging ? forbiddenReads(projectRoot ?? cwd) : []),
  ];
  // A read through a link needs a rule for both of its ends.
  const ends = projectRoot
    ? ["--allowedTools", ...[cwd, projectRoot].map((end) => `Read(${absolutePattern(end)}/**)`)]
    : [];
  const reach = job.isConfined ? ["--restricted"] : ends;
  return {
    args: [
      ["-p", "--output-format", "json", "--no-session-persistence", "--json-schema", schema],
      job.argument ? ["--model", job.argument] : [],
      judging
        ? [...JUDGE, ...USER_SETTINGS_ONLY, ...reach, "--system-prompt-file", promptFile]
        : [...EDITOR, ...(job.extraTools ?? []), "--append-system-prompt-file", promptFile],
      denied.length > 0 ? ["--disallowedTools", ...denied] : [],
    ].flat(),
    // Fixed words come first, since a leading slash would run a command.
    input: `Your brief:\n\n${job.brief}`,
    env: {
      CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
      // The default of ten takes three minutes to report a bad key.
      CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? "4",
    },
  };
}

/** All that a judge takes from the project's settings. Nobody is there to ask, so an `ask` rule denies too. */
function forbiddenReads(root: string): string[] {
  const files = [...PROJECT_SETTINGS.map((path) => join(root, path)), join(claudeFolder(), "settings.json")];
  return files.flatMap((file) => {
    const { deny = [], ask = [] } = readJson(readSettingsText(file), settingsSchema)?.permissions ?? {};
    return [...deny, ...ask].filter((rule) => READING_RULE.test(rule));
  });
}

/** The globs below the project that those rules deny. They hold in a copy of it as well, and through its links. */
export function deniedPaths(root: string): string[] {
  return forbiddenReads(root).flatMap((rule) => {
    const path = /\((.+)\)$/.exec(rule)?.[1]?.replace(/^~\//, () => `/${homedir()}/`);
    if (path === undefined) return [];
    if (path.startsWith("//")) return path.startsWith(`/${root}/`) ? path.slice(root.length + 2) : [];
    return path.startsWith("/") ? path.slice(1) : `**/${path.replace(/^\.\//, "")}`;
  });
}

/** A rule has no way to escape these characters. */
function absolutePattern(folder: string): string {
  return `/${folder.replace(/[\\*[\]()]+/g, "*")}`;
}

function read(output: ProgramOutput): ProgramReply {
  const result = readJson(output.stdout, outputSchema);
  if (!result) return { error: describeExit(output) };
  const usage = { inputTokens: 0, outputTokens: 0, costUsd: result.total_cost_usd };
  for (const model of Object.values(result.modelUsage)) {
    usage.inputTokens += model.inputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens;
    usage.outputTokens += model.outputTokens;
  }
  // The model did answer, but never in the format: that is a malformed reply and no fault of the program.
  if (result.subtype === "error_max_structured_output_retries") return { usage, text: "" };
  if (result.is_error || output.exitCode !== 0) {
    const status = result.api_error_status ? ` (HTTP ${result.api_error_status})` : "";
    return { usage, error: `${result.result || result.errors.join("; ") || result.subtype}${status}` };
  }
  return { usage, text: result.structured_output ? JSON.stringify(result.structured_output) : result.result };
}
