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

type Copy = { root: string; giveBack: () => void; returned: Promise<void> };

/** Roles that work at the same time share one copy. */
const loans = new Map<string, { copy: Promise<Copy>; readers: number }>();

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
  const loan = loans.get(key) ?? { copy: borrow(run, form), readers: 0 };
  loans.set(key, loan);
  loan.readers += 1;
  try {
    const { root } = await loan.copy;
    copyEvidence(run, root);
    // No tree holds it, and the hooks guard a role's program only in a folder that has it.
    if (existsSync(join(run.project.root, ACTIVE_SENTINEL))) writeWithFolders(join(root, ACTIVE_SENTINEL), "");
    return await use(root, form === "closed");
  } finally {
    loan.readers -= 1;
    if (loan.readers === 0 && loans.delete(key)) {
      const { giveBack, returned } = await loan.copy;
      giveBack();
      await returned;
    }
  }
}

function borrow({ project, context: { tree } }: ForgeState, form: ReadingForm): Promise<Copy> {
  return new Promise((lend, fail) => {
    const hold = (root: string): Promise<void> => new Promise((giveBack) => lend({ root, giveBack, returned }));
    const returned: Promise<void> = withReadingCopy(project, { tree, form }, hold).catch(fail);
  });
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
