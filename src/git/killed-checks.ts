// A pass that is ended by `kill -9` cannot say what it left behind. Its files are found afterwards, by their times.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asFields, fields } from "./git.ts";
import { ensureStateFolder, type Project } from "../project/project.ts";
import { statOf } from "./working-files.ts";

const KILLED = ".killed";
/** Its input ends without a line only when this process dies. Renaming the note stamps it with that moment. */
const WITNESS = `read -r line || mv "$1" "$1${KILLED}"`;

export interface KilledPass {
  /** Whether this raw, untracked path was last written while the pass ran, and was not code before it. */
  wrote: (path: string) => boolean;
  forget: () => void;
}

/** Leaves a note of the pass if this process dies during `run`. `code` lists the raw untracked paths that are code. */
export async function notingDeath<T>(project: Project, code: string[], run: () => Promise<T>): Promise<T> {
  const note = join(ensureStateFolder(project), `pass-${randomUUID()}`);
  writeFileSync(note, asFields(code), "latin1");
  const witness = spawn("/bin/sh", ["-c", WITNESS, "sh", note], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without a witness, the files of a killed pass count as code, which is the safe side.
  for (const emitter of [witness, witness.stdin]) emitter.on("error", () => {});
  try {
    return await run();
  } finally {
    rmSync(note, { force: true });
    witness.stdin.end("\n");
  }
}

export function killedPasses({ root, stateRoot }: Project): KilledPass[] {
  const names = existsSync(stateRoot) ? readdirSync(stateRoot).filter((name) => name.endsWith(KILLED)) : [];
  return names.map((name) => {
    const note = join(stateRoot, name);
    const { mtimeMs: began, ctimeMs: died } = statSync(note);
    const code = new Set(fields(readFileSync(note, "latin1")));
    const wrote = (path: string): boolean => {
      const written = statOf(root, path)?.ctimeMs ?? 0;
      return !code.has(path) && began <= written && written <= died;
    };
    return { wrote, forget: () => rmSync(note, { force: true }) };
  });
}
