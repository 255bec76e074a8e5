import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { hasCode } from "../errors.ts";
import { fileAt } from "../git/git.ts";
import { ignoredPaths } from "../project/project.ts";
import { secretsOfEnvFile } from "../secrets/variables.ts";
import { textOfFile } from "../text/decode.ts";
import { registerSecrets } from "./redaction.ts";

/** `.env`, `.env.local`, `.envrc`, `staging.env` and Cloudflare's `.dev.vars`, but no template for one. */
const ENV_FILE = /(?:^|\/)(?:\.env(?:rc|[.-](?!example$|sample$|template$)[^/]+)?|[^/]+\.env|\.dev\.vars)$/;
const LARGEST_BYTES = 1024 * 1024;

/**
 * From here on, nothing that this process writes shows the values in the project's git-ignored `.env` files. A caller that
 * has the answer of `ignoredPaths` gives it as `ignored`, which saves a walk of the tree.
 */
export async function hideEnvFiles({ root }: { root: string }, ignored?: string[]): Promise<void> {
  for (const path of (ignored ?? (await ignoredPaths(root))).filter((name) => ENV_FILE.test(name))) {
    registerSecrets(secretsOfEnvFile(parseEnv(readIfPossible(fileAt(root, path)))));
  }
}

/** What this user cannot read, no check can print. A secrets manager may put a pipe here, and reading that would wait. */
function readIfPossible(file: Buffer): string {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= LARGEST_BYTES ? (textOfFile(readFileSync(file)) ?? "") : "";
  } catch (error) {
    if (hasCode(error, "ENOENT", "EACCES", "ELOOP")) return "";
    throw error;
  }
}
