import { basename, join } from "node:path";
import { keepNewest } from "../../project/private-records.ts";
import { ensureStateFolder } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";
import { writeWithFolders } from "../../process/writing.ts";

const MOST_KEPT = { files: 500, bytes: 100 * 1024 * 1024 };

/** Keeps what a capture was cut from, on this machine only. The oldest outputs make room for it. */
export function keepWholeOutput(project: Project, name: string, text: string): void {
  const folder = join(ensureStateFolder(project), "output");
  writeWithFolders(join(folder, basename(name)), text, { mode: 0o600 });
  keepNewest(folder, MOST_KEPT);
}
