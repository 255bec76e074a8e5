// What the user has agreed to, as hashes. Kept outside the project, so that no clone can bring consent along.
import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { sha256 } from "../hash.ts";
import type { Repository } from "../git/checkout.ts";

export function consentKey(subject: string): string {
  return sha256(subject).slice(0, 32);
}

export function consentsIn(repository: Repository): Set<string> {
  const file = consentFile(repository);
  return new Set(existsSync(file) ? readFileSync(file, "utf8").split("\n") : []);
}

/** An agent in a role agrees to nothing. */
export function recordConsent(repository: Repository, keys: string[]): void {
  if (keys.length === 0 || process.env.CRUCIBLE_ROLE) return;
  const file = consentFile(repository);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendFileSync(file, `${keys.join("\n")}\n`, { mode: 0o600 });
}

/** By the object folder, which a repository's worktrees share. */
export function consentFile({ objectFolder }: Repository, kind = "commands"): string {
  const settings = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  return join(settings, "crucible", kind, sha256(realpathSync(objectFolder)));
}
