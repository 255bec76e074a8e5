import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { initialTransition, transition } from "xstate";
import { type Activation, type ActivationEvent, activationMachine } from "../../machines/activation.ts";
import type { Project } from "../project/project.ts";
import { ACTIVE_SENTINEL, KILL_SWITCH } from "../project/controls.ts";
import { prepareEvidenceRoot } from "./folders.ts";
import { writeWithFolders } from "../process/writing.ts";

/** Whether the hooks act in the checkout at `root`. A linked worktree has its own sentinel files. */
export function activationOf(root: string): Activation {
  const findings: [ActivationEvent["type"], boolean][] = [
    ["sentinel.found", existsSync(join(root, ACTIVE_SENTINEL))],
    ["killSwitch.found", existsSync(join(root, KILL_SWITCH))],
    ["environment.disables", process.env.CRUCIBLE_DISABLE === "1"],
  ];
  let [snapshot] = initialTransition(activationMachine);
  for (const [type, found] of findings) if (found) [snapshot] = transition(activationMachine, snapshot, { type });
  return snapshot.value as Activation;
}

/** Stop checks nothing until the gate's folder is there. */
export function prepareGate(evidenceRoot: string): void {
  prepareEvidenceRoot(evidenceRoot);
  for (const folder of ["completion-gate", "session-receipts"])
    mkdirSync(join(evidenceRoot, folder), { recursive: true });
}

export function enable({ root, evidenceRoot }: Project): void {
  prepareGate(evidenceRoot);
  writeWithFolders(join(root, ACTIVE_SENTINEL), "", { flag: "a" });
  rmSync(join(root, KILL_SWITCH), { force: true });
}

/** Leaves the sentinel, which a team may have committed. It needs no config, so a broken one cannot stand in its way. */
export function disable({ root }: Pick<Project, "root">): void {
  writeWithFolders(join(root, KILL_SWITCH), "", { flag: "a" });
}
