import * as z from "zod";
import { UserError } from "../../errors.ts";
import { regexLiteral } from "../../text/regex-literal.ts";
import type { Backend, Invocation, BackendRequest, ProgramOutput, ProgramReply } from "./backend.ts";
import { prepareGeminiHome } from "./gemini-home.ts";
import { describeExit, readJson } from "./output.ts";
import { wholeBrief } from "./reply-format.ts";

const tokensSchema = z.object({ prompt: z.number(), candidates: z.number(), thoughts: z.number().default(0) });

const resultSchema = z.object({
  response: z.string().default(""),
  stats: z.object({ models: z.record(z.string(), z.object({ tokens: tokensSchema })) }).optional(),
  error: z.object({ type: z.string().optional(), message: z.string(), code: z.unknown().optional() }).optional(),
});

const READING = ["read_file", "list_directory", "glob"];
const WRITING = ["write_file", "replace"];
const AT_SIGN_NOTE =
  "In this message a backslash was put before every at sign, so that no file gets attached. Read the text without " +
  "those backslashes, and do not copy them into files or into your reply.";

export const gemini: Backend = {
  maxInputBytes: 1_500_000,
  howToInstall: "Install it with: npm install -g @google/gemini-cli",
  howToSignIn:
    "Set GEMINI_API_KEY, or run `gemini` once to sign in to Code Assist Standard or Enterprise. With a personal Google account, install Antigravity CLI (`agy`) and sign in there: it then takes Gemini's roles.",
  successor: "agy",
  prepare,
  read,
};

async function prepare(job: BackendRequest): Promise<Invocation> {
  const policyFile = job.write("policy.toml", policyFor(job));
  // Gemini CLI would split the path, find no policy and go ahead without one.
  if (policyFile.includes(",")) throw new UserError("The temporary folder's path has a comma. Set TMPDIR to another.");
  return {
    args: [
      ["--skip-trust", "--policy", policyFile, "--extensions", "none", "--output-format", "json"],
      ["--approval-mode", job.access === "read" ? "default" : "auto_edit"],
      job.argument ? ["--model", job.argument] : [],
    ].flat(),
    // The note comes first, since a leading slash would run a command.
    input: `${AT_SIGN_NOTE}\n\n${wholeBrief(job).replaceAll("@", "\\@")}`,
    env: await prepareGeminiHome(job),
  };
}

/** No approval mode is a limit: without a policy a model can reach every tool by entering and leaving plan mode. */
function policyFor({ access, cwd, projectRoot, hidden = [] }: BackendRequest): string {
  // grep_search pays no heed to ignore files, so it would show a judge what is hidden. A copy has none of that.
  const searching = access === "read" && hidden.length > 0 && !projectRoot ? [] : ["grep_search"];
  // These match the JSON arguments of a tool that is given a hidden path.
  const hiddenPaths = hidden.flatMap((glob) => {
    const path = regexLiteral(glob).replaceAll("\\*\\*", '[^"]*').replaceAll("\\*", '[^"/]*');
    return ["", "./", `${cwd}/`].map((folder) => `"file_path":"${regexLiteral(folder)}${path}"`);
  });
  const rules = [
    { toolName: "*", decision: "deny", priority: 997 },
    { toolName: [...READING, ...searching, ...(access === "edit" ? WRITING : [])], decision: "allow", priority: 998 },
    ...hiddenPaths.map((argsPattern) => ({ toolName: WRITING, argsPattern, decision: "deny", priority: 999 })),
  ];
  const setting = ([key, value]: [string, unknown]): string => `${key} = ${JSON.stringify(value)}\n`;
  return rules.map((rule) => `[[rule]]\n${Object.entries(rule).map(setting).join("")}`).join("\n");
}

function read(output: ProgramOutput): ProgramReply {
  // After an API failure the result is the last thing on stderr, below any stack traces.
  const lastOnStderr = output.stderr.slice(output.stderr.lastIndexOf("\n{\n") + 1);
  const result = readJson(output.stdout, resultSchema) ?? readJson(lastOnStderr, resultSchema);
  const models = Object.values(result?.stats?.models ?? {});
  const usage = result?.stats && {
    inputTokens: models.reduce((sum, { tokens }) => sum + tokens.prompt, 0),
    outputTokens: models.reduce((sum, { tokens }) => sum + tokens.candidates + tokens.thoughts, 0),
  };
  if (result?.error) {
    const { type, message, code } = result.error;
    if (type === "INVALID_STREAM") return { usage, text: "" };
    return { usage, error: typeof code === "number" ? `${message} (code ${code})` : message };
  }
  return result && output.exitCode === 0 ? { usage, text: result.response } : { usage, error: describeExit(output) };
}
