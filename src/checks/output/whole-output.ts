import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ensureStateFolder, type Project } from "../../project/project.ts";

const MOST_BYTES = 100 * 1024 * 1024;
const MOST_FILES = 500;

/** Keeps what a capture was cut from, on this machine only. The oldest outputs make room for it. */
export async function keepWholeOutput(project: Project, name: string, text: string): Promise<void> {
  const folder = join(ensureStateFolder(project), "output");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, basename(name)), text, { mode: 0o600 });
  const files = readdirSync(folder).flatMap((file) => {
    const stats = statSync(join(folder, file), { throwIfNoEntry: false });
    return stats ? [{ file, stats }] : [];
  });
  let bytes = 0;
  for (const [index, { file, stats }] of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).entries()) {
    bytes += stats.size;
    if (bytes > MOST_BYTES || index >= MOST_FILES) rmSync(join(folder, file), { force: true });
  }
}
