import { constants, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { unlessThrows } from "../errors.ts";
import { mayAccess } from "../process/if-readable.ts";

/** Below the home folder. */
const CREDENTIALS = [
  ".aws",
  ".azure",
  ".cache/huggingface/token",
  ".cargo/credentials",
  ".cargo/credentials.toml",
  ".claude.json",
  ".claude/.credentials.json",
  ".codex/auth.json",
  ".config/BraveSoftware",
  ".config/chromium",
  ".config/composer/auth.json",
  ".config/containers/auth.json",
  ".config/doctl",
  ".config/gcloud",
  ".config/gh",
  ".config/git/credentials",
  ".config/github-copilot",
  ".config/glab-cli",
  ".config/google-chrome",
  ".config/op",
  ".config/pypoetry/auth.toml",
  ".config/rclone",
  ".config/sops",
  ".docker/config.json",
  ".gem/credentials",
  ".gemini/.env",
  ".gemini/oauth_creds.json",
  ".git-credentials",
  ".gnupg",
  ".kube",
  ".local/share/keyrings",
  ".mozilla",
  ".my.cnf",
  ".netrc",
  ".npmrc",
  ".oci",
  ".password-store",
  ".pgpass",
  ".pypirc",
  ".ssh",
  ".terraform.d/credentials.tfrc.json",
  ".vault-token",
  "Library/Application Support/Firefox",
  "Library/Application Support/Google/Chrome",
  "Library/Keychains",
];
/** The credentials that a variable has moved, with the path below the variable's. */
const MOVED_CREDENTIALS = {
  AWS_SHARED_CREDENTIALS_FILE: "",
  CARGO_HOME: "credentials.toml",
  CLAUDE_CONFIG_DIR: ".credentials.json",
  CODEX_HOME: "auth.json",
  DOCKER_CONFIG: "config.json",
  GH_CONFIG_DIR: "",
  GNUPGHOME: "",
  NETRC: "",
  NPM_CONFIG_USERCONFIG: "",
  PGPASSFILE: "",
  XDG_CONFIG_HOME: "gh",
};
const NPM_SECRET = /^.*(?:_auth|_password|:\/\/[^/\s]+@).*$/gim;

export interface Credential {
  /** Free of links. */
  path: string;
  isFolder: boolean;
  isNpmSettings: boolean;
  /** What a check may see in place of a file. */
  harmless: () => string;
}

/** The credential files and folders that this user has. */
export function findCredentials(): Credential[] {
  const moved = Object.entries(MOVED_CREDENTIALS).flatMap(([name, below]) => {
    const value = process.env[name];
    return value ? [join(value, below)] : [];
  });
  // ssh goes by the account's home folder, whatever HOME says.
  const homes = new Set([homedir(), unlessThrows(() => userInfo())?.homedir ?? homedir()]);
  const atHome = [...homes].flatMap((home) => CREDENTIALS.map((path) => join(home, path)));
  const found = [...moved, ...atHome].flatMap(credentialAt);
  return [...new Map(found.map((credential) => [credential.path, credential])).values()];
}

function credentialAt(named: string): Credential[] {
  // What this user cannot read, no check can.
  const stats = mayAccess(named, constants.R_OK) ? statSync(named, { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile() && !stats?.isDirectory()) return [];
  const path = realpathSync(named);
  const isNpmSettings = /(?:\.|\/)npmrc$/.test(named);
  // npm keeps its registry's address, which a check needs, in the same file as its tokens.
  const harmless = (): string => {
    if (isNpmSettings) return readFileSync(path, "utf8").replace(NPM_SECRET, "");
    return named.endsWith(".json") ? "{}" : "";
  };
  return [{ path, isFolder: stats.isDirectory(), isNpmSettings, harmless }];
}
