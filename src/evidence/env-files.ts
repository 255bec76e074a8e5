import { readdirSync, readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { fileAt } from "../git/git.ts";
import { ifReadable } from "../process/if-readable.ts";
import { ignoredPaths } from "../git/checkout.ts";
import { secretsOfEnvFile } from "../secrets/variables.ts";
import { textOfFile } from "../text/decode.ts";
import { registerSecrets } from "./redaction.ts";

/** `.env`, `.env.local`, `.envrc`, `staging.env` and Cloudflare's `.dev.vars`, but no template for one. */
const ENV_FILE = /(?:^|\/)(?:\.env(?:rc|[.-](?!example$|sample$|template$)[^/]+)?|[^/]+\.env|\.dev\.vars)$/;
/** What these hold is not the user's own, and they are large. */
const INSTALLED_OR_BUILT = /(?:^|\/)(?:node_modules|vendor|\.?venv|target|__pycache__|\.git|\.crucible)\/$/;
const VALUE_WITH_HASH = /^(?:export )?(\w+)=([^\s"'#]*#\S+)/gm;
const MOST_FOLDERS = 200;
const LARGEST_BYTES = 1024 * 1024;

/**
 * From here on, nothing that this process writes shows the values in the project's git-ignored `.env` files. A caller that
 * has the answer of `ignoredPaths` gives it as `ignored`, which saves a walk of the tree.
 */
export async function hideEnvFiles({ root }: { root: string }, ignored?: string[]): Promise<void> {
  for (const path of envFilesAmong(root, ignored ?? (await ignoredPaths(root)))) {
    const text = ifReadable(() => textOfEnvFile(fileAt(root, path))) ?? "";
    registerSecrets([parseEnv(text), parseAsShellDoes(text)].flatMap(secretsOfEnvFile));
  }
}

/** Node ends a bare value at any `#`. A shell and Docker Compose do so only after a blank. */
function parseAsShellDoes(text: string): Record<string, string> {
  return Object.fromEntries(Array.from(text.matchAll(VALUE_WITH_HASH), ([, name, value]) => [name, value]));
}

/** Git lists a wholly ignored folder, such as `secrets/`, without its files. The shallowest such folders are searched. */
function envFilesAmong(root: string, ignored: string[]): string[] {
  const paths = new Set(ignored);
  let foldersRead = 0;
  for (const folder of paths) {
    if (!folder.endsWith("/") || INSTALLED_OR_BUILT.test(folder) || ++foldersRead > MOST_FOLDERS) continue;
    const options = { encoding: "latin1", withFileTypes: true } as const;
    for (const entry of ifReadable(() => readdirSync(fileAt(root, folder), options)) ?? []) {
      paths.add(`${folder}${entry.name}${entry.isDirectory() ? "/" : ""}`);
    }
  }
  return [...paths].filter((path) => ENV_FILE.test(path));
}

/** A secrets manager may put a pipe here, and reading that would wait. */
function textOfEnvFile(file: Buffer): string | undefined {
  const stats = statSync(file);
  return stats.isFile() && stats.size <= LARGEST_BYTES
    ? textOfFile(readFileSync(file))?.replace(/\r\n?/g, "\n")
    : undefined;
}
