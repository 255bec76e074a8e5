// Roles read a copy of the run's tree, so that the project may change while they work.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { programOf } from "../../../machines/schemas/roles.ts";
import { isLeftOut, readArtifact } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { hiddenFromSeats } from "../../evidence/layout.ts";
import { ACTIVE_SENTINEL } from "../../project/controls.ts";
import { type ReadingForm, withReadingCopy } from "../../sandbox/reading-copy.ts";
import type { Host } from "../host.ts";
import { writeWithFolders } from "../../process/writing.ts";

interface Loan {
  root: Promise<string>;
  readers: number;
  end: () => Promise<void>;
}

/** Roles that work at the same time share one copy. */
const loans = new Map<string, Loan>();

export async function withRoleCopy<T>(
  { run, host }: { run: ForgeState; host: Host },
  { role, backend }: { role: string; backend: string },
  use: (root: string, isClosed: boolean) => Promise<T>,
): Promise<T> {
  // agy has no read-only mode, so what it writes must reach neither the project nor another role.
  const mayWrite = programOf(backend) === "agy";
  const isSubagent = host.hasSubagents && host.delegate?.fills(backend);
  const form = mayWrite || host.confinesRoles ? "closed" : isSubagent ? "inProject" : "linked";
  // Nor may a program of the user's change the code under the seats beside it.
  const isAlone = mayWrite || backend.startsWith("cmd:");
  const key = [run.project.root, run.id, run.context.tree, form, isAlone && role].join("\0");
  const loan = loans.get(key) ?? borrow(run, form);
  loans.set(key, loan);
  loan.readers += 1;
  try {
    const root = await loan.root;
    copyEvidence(run, root);
    // No tree holds it, and the hooks guard a role's program only in a folder that has it.
    if (existsSync(join(run.project.root, ACTIVE_SENTINEL))) writeWithFolders(join(root, ACTIVE_SENTINEL), "");
    return await use(root, form === "closed");
  } finally {
    loan.readers -= 1;
    if (loan.readers === 0 && loans.delete(key)) await loan.end();
  }
}

function borrow({ project, context: { tree } }: ForgeState, form: ReadingForm): Loan {
  let end = async (): Promise<void> => {};
  const root = new Promise<string>((lend, fail) => {
    const returned = withReadingCopy(project, { tree, form }, (folder) => {
      lend(folder);
      return new Promise<void>((giveBack) => {
        end = () => {
          giveBack();
          return returned;
        };
      });
    }).catch(fail);
  });
  return { root, readers: 0, end: () => end() };
}

/** The run's own folder is there by name, without its journal. */
function copyEvidence(run: ForgeState, root: string): void {
  const isHidden = picomatch(hiddenFromSeats(run.project), { dot: true });
  mkdirSync(join(root, run.project.config.evidenceDir, "runs", run.id), { recursive: true });
  for (const path of run.artifacts.keys()) {
    if (isHidden(path) || existsSync(join(root, path)) || isLeftOut(run, path)) continue;
    writeWithFolders(join(root, path), readArtifact(run, path));
  }
}
