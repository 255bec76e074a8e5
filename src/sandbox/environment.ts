// The variables that a check gets: the user's own, less what would lead out of its copy or sign it in as someone.
import { join, resolve } from "node:path";
import { git, unlessGitFails } from "../git/git.ts";
import { isInside } from "../project/paths.ts";
import type { PassLocation } from "./pass-location.ts";
import { relocate } from "./relocation.ts";

type Variables = Record<string, string>;

/** Set for a git hook or alias, these would point a check's git at the user's repository. */
const GIT_LOCATION =
  /^GIT_(?:ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|WORK_TREE)$/;
const AGENT_KEYS = [
  /^(?:ANTHROPIC|CLAUDE|(?:AZURE_)?OPENAI|CODEX|GEMINI|ANTIGRAVITY)_\w*(?:KEY|TOKEN|SECRET|HEADERS|PASSPHRASE)$/,
  /^(?:GOOGLE_(?:API_KEY|CLOUD_ACCESS_TOKEN)|AWS_BEARER_TOKEN_BEDROCK)$/,
];
const CI_CREDENTIALS = [
  /^(?:GITHUB|GH|GITLAB|GITEA|FORGEJO|ACTIONS|CI|BUILDKITE|CIRCLE|BITBUCKET)_\w*(?:TOKEN(?:_V2)?|PASSWORD|JWT\w*)$/,
  /^(?:CI_REPOSITORY_URL|SYSTEM_ACCESSTOKEN)$/,
];
/** A cloud's credentials are an agent's when one of these variables has it call its model there. */
const CLOUD_CREDENTIALS = {
  CLAUDE_CODE_USE_BEDROCK: /^AWS_(?:ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/,
  CLAUDE_CODE_USE_VERTEX: /^GOOGLE_APPLICATION_CREDENTIALS$/,
  GOOGLE_GENAI_USE_VERTEXAI: /^GOOGLE_APPLICATION_CREDENTIALS$/,
};
const SIGNING = ["commit.gpgsign", "tag.gpgsign", "tag.forcesignannotated"];

function isAgentKey(name: string, env: NodeJS.ProcessEnv): boolean {
  const ofClouds = Object.entries(CLOUD_CREDENTIALS).flatMap(([chooser, pattern]) => (env[chooser] ? [pattern] : []));
  return [...AGENT_KEYS, ...ofClouds].some((pattern) => pattern.test(name));
}

/** The variables of this process that could sign an agent in. */
export function agentKeyNames(): string[] {
  return Object.keys(process.env).filter((name) => process.env[name] && isAgentKey(name, process.env));
}

/** Less the credentials of the agents and of the CI service, except those that `needs` names. */
export function withoutCredentials(env: Variables, needs: readonly string[]): Variables {
  const isCredential = (name: string): boolean => isAgentKey(name, env) || CI_CREDENTIALS.some((one) => one.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => needs.includes(name) || !isCredential(name)));
}

/** The user's variables. Those that lead into the project, such as an activated virtualenv's, lead into the copy. */
export function environmentIn({ kind, liveRoot, copy }: PassLocation): Variables {
  const move = { from: liveRoot, to: copy.root };
  const inherited = Object.entries(process.env).filter(([name]) => !GIT_LOCATION.test(name));
  const env = Object.fromEntries(inherited.map(([name, value = ""]) => [name, relocate(value, move)]));
  // Only an overlay keeps one tree's build in a shared folder from passing for the next tree's.
  const target = env.CARGO_TARGET_DIR;
  if (kind !== "overlay" && target && !isInside(move.to, resolve(move.to, target))) {
    env.CARGO_TARGET_DIR = join(move.to, "target");
  }
  return env;
}

/** A check does not get the user's signing key, so for a user who signs, every test that commits would fail. */
export async function withoutSigning(root: string): Promise<Variables> {
  const signs = await unlessGitFails(git({ root }, ["config", "--bool", "--get-regexp", `^(${SIGNING.join("|")})$`]));
  if (!signs?.includes("true")) return {};
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const settings = SIGNING.flatMap((key, index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, "false"],
  ]);
  return { ...Object.fromEntries(settings), GIT_CONFIG_COUNT: String(first + SIGNING.length) };
}
