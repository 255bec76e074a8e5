import { existsSync } from "node:fs";
import { mkdir, readdir, realpath, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { parseEnv } from "node:util";
import * as z from "zod";
import { UserError } from "../../errors.ts";
import { ifReadable } from "../../process/if-readable.ts";
import { readConfig } from "../../project/config.ts";
import type { BackendRequest } from "./backend.ts";
import { readJson, readSettingsText } from "./output.ts";

const group = z.looseObject({}).optional();
const settingsSchema = z.looseObject({ general: group, context: group, security: group });
type GeminiSettings = z.infer<typeof settingsSchema>;

/** The default of ten takes four minutes to report a dead server. */
const ATTEMPTS = 3;
/** Settings are written anew; the rest would collect this call's transcript in the user's folder. */
const NOT_LINKED = ["settings.json", "tmp", "history", "projects.json"];
/** A user's policies can outrank ours, and a trusted folder's settings can run commands. */
const NOT_LINKED_FOR_JUDGES = ["policies", "trustedFolders.json"];
const VARIABLE_NAME = /(?<![\w.-])[\w.-]+(?=\s*[=:])/g;
const SIGN_IN = /^(?:(?:GEMINI|GOOGLE)_API_KEY|GOOGLE_CLOUD_(?:PROJECT|LOCATION))$/;
const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;

/**
 * Gemini CLI has no flag for retries, hooks or ignored files, and reads system settings only if root owns them. So a
 * call gets a home folder of its own: the user's settings with ours on top, and links to the rest, sign-in included.
 * Returns the environment that selects it.
 */
export async function prepareGeminiHome(job: BackendRequest): Promise<Record<string, string | undefined>> {
  const users = geminiFolder();
  const ours = join(job.scratch, ".gemini");
  const judging = job.access === "read";
  await mkdir(ours);
  const skipped = [...NOT_LINKED, ...(judging ? NOT_LINKED_FOR_JUDGES : [])];
  for (const name of existsSync(users) ? await readdir(users) : []) {
    if (!skipped.includes(name)) await symlink(join(users, name), join(ours, name));
  }
  await symlink(join(dirname(users), ".env"), join(job.scratch, ".env"));

  // Gemini opens no file that git ignores, and a brief points to captures and screenshots that git does.
  const patterns = [`!/${readConfig(job.cwd).evidenceDir}/**`, ...(job.hidden ?? []).map((glob) => `/${glob}`)];
  const ignoreFile = job.write("hidden", `${patterns.join("\n")}\n`);
  // An ignore file's path is always taken from the project's real folder.
  const fromProject = relative(await realpath(job.cwd), ignoreFile);
  job.write(".gemini/settings.json", JSON.stringify(settingsFor(job, fromProject)));

  // Gemini CLI skips the user's own .gemini/.env, a common place for the key, in a folder that is not trusted.
  const fromFile = Object.entries(parseEnv(readSettingsText(join(users, ".env"))));
  const blanked = judging ? namesSetByWork(job).map((name) => [name, ""] as const) : [];
  return {
    ...Object.fromEntries([...blanked, ...fromFile].filter(([name]) => !(name in process.env))),
    GEMINI_CLI_HOME: job.scratch,
    ...(judging && { GEMINI_CLI_TRUST_WORKSPACE: undefined, GEMINI_CLI_TRUSTED_FOLDERS_PATH: undefined }),
  };
}

/**
 * Gemini CLI loads the project's own variables, which can replace a judge's instructions or send the key to another server.
 * It passes over those that are set, even to nothing. Outside CI, a user may keep their sign-in there.
 */
function namesSetByWork({ cwd, isConfined }: BackendRequest): string[] {
  const text = [".env", ".gemini/.env"].map((path) => ifReadable(() => readSettingsText(join(cwd, path)))).join("\n");
  return (text.match(VARIABLE_NAME) ?? []).filter((name) => isConfined || !SIGN_IN.test(name));
}

/** Where Gemini CLI keeps the user's settings, sign-in and extensions. */
export function geminiFolder(): string {
  return join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini");
}

export function readGeminiSettings(path: string): GeminiSettings {
  const text = readSettingsText(path).replace(STRING_OR_COMMENT, "$1").trim();
  const settings = readJson(text || "{}", settingsSchema);
  if (!settings) throw new UserError(`${path} is not a JSON object of settings. Correct it and try again.`);
  return settings;
}

function settingsFor({ access, isConfined }: BackendRequest, ignoreFile: string): GeminiSettings {
  const settings = readGeminiSettings(join(geminiFolder(), "settings.json"));
  const filtering = z
    .looseObject({ customIgnoreFilePaths: z.array(z.string()).default([]) })
    .parse(settings.context?.fileFiltering ?? {});
  const fileFiltering = { ...filtering, customIgnoreFilePaths: [ignoreFile, ...filtering.customIgnoreFilePaths] };
  const general = { maxAttempts: ATTEMPTS, ...settings.general };
  const context = { ...settings.context, fileFiltering, ...(isConfined && { includeDirectories: [] }) };
  const security = { ...settings.security, folderTrust: { enabled: true } };
  const ofJudge = { hooksConfig: { enabled: false }, mcpServers: {}, security };
  return { ...settings, general, context, ...(access === "read" && ofJudge) };
}
