import type { AnyStateMachine } from "xstate";
import { activationMachine } from "../../../machines/activation.ts";
import { sessionMachine } from "../../../machines/session.ts";
import { WORKFLOWS } from "../../../machines/workflows.ts";
import { activationOf } from "../../evidence/activation.ts";
import { currentRun } from "../../evidence/current-run.ts";
import { DamagedEvidenceError, unlessDamaged } from "../../evidence/journal.ts";
import { kindOfRun, listRunIds } from "../../evidence/run-ids.ts";
import { Run, type RunState } from "../../evidence/run.ts";
import type { Project } from "../../project/project.ts";
import { readCheckout } from "../../session/checkout.ts";
import { type PhaseState, phaseStates } from "../phase-states.ts";
import { type MachineOutline, outlineOf } from "./outline.ts";

const SESSION = "session";
const ACTIVATION = "activation";

export const MACHINES = new Map<string, AnyStateMachine>([
  ...WORKFLOWS.map(({ kind, machine }) => [kind, machine] as const),
  [SESSION, sessionMachine],
  [ACTIVATION, activationMachine],
]);

/** Where this project stands in a machine. */
interface MachinePosition {
  runId?: string;
  status: string;
  /** By the stage's key. */
  states: Record<string, PhaseState["state"]>;
}

export interface Explanation extends MachineOutline {
  machine: string;
  /** Every machine that can be explained. */
  machines: string[];
  position?: MachinePosition;
}

export function explain(name: string, project: Project | undefined): Explanation | undefined {
  const machine = MACHINES.get(name);
  if (!machine) return undefined;
  const position = project && positionIn(name, project);
  return { machine: name, ...outlineOf(machine), position, machines: [...MACHINES.keys()] };
}

function positionIn(name: string, project: Project): MachinePosition | undefined {
  if (name === ACTIVATION || name === SESSION) {
    const status = name === SESSION ? readCheckout(project.root).state : activationOf(project.root);
    return { status, states: { [status]: "open" } };
  }
  const run = unlessDamaged(() => presentRun(name, project));
  if (run instanceof DamagedEvidenceError) return { status: "DAMAGED", states: {} };
  if (!run) return undefined;
  const states = Object.fromEntries(phaseStates(run).map(({ key, state }) => [key, state]));
  if (run.status === "COMPLETE") states.complete = "done";
  if (run.status === "REFUSED") states.refused = "refused";
  return { runId: run.id, status: run.status, states };
}

function presentRun(kind: string, project: Project): RunState | undefined {
  if (kind === "forge" || kind === "prove") {
    const run = currentRun(project);
    return run?.context.kind === kind ? run : undefined;
  }
  const workflow = WORKFLOWS.find((candidate) => candidate.kind === kind);
  const newest = listRunIds(project).find((id) => kindOfRun(id) === kind);
  return workflow && newest !== undefined ? Run.open(workflow, project, newest) : undefined;
}
