import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Contract } from "../../machines/schemas/plan.ts";
import { ifReadable } from "../process/if-readable.ts";
import { removeFolder } from "../process/scratch-folders.ts";

/** The first name after `$SCRATCH/`, which is empty where the folder itself is meant. */
const NAME_IN_SCRATCH = /\$\{?SCRATCH\b\}?"?\/?([\w.-]*)/g;

/**
 * Called once the services are ready. It gives a function that removes what checks have added to `$SCRATCH` since. A
 * service may make a file only when it is first used, so what its line names is spared, and so is `db-wal` beside `db`.
 */
export function scratchClearer(scratch: string, services: Contract["services"]): () => Promise<void> {
  const names = (): string[] => ifReadable(() => readdirSync(scratch)) ?? [];
  const prepared = new Set(names());
  const lines = Object.values(services).map(({ run }) => run);
  const served = Array.from(lines.join("\n").matchAll(NAME_IN_SCRATCH), ([, name = ""]) => name);
  const isLeftOver = (name: string): boolean => !prepared.has(name) && !served.some((start) => name.startsWith(start));
  return async () => {
    for (const name of names().filter(isLeftOver)) await removeFolder(join(scratch, name));
  };
}
