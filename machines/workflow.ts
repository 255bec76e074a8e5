import { type AnyMachineSnapshot, type AnyStateMachine, initialTransition, type StateNode, transition } from "xstate";
import type * as z from "zod";

/** What a state says about itself. Work orders, progress and diagrams are all read from this. */
export interface StateMeta<Context = never, StepName extends string = string> {
  title: string;
  /** Marks the state as a phase, and gives its number. */
  phase?: string;
  /** The engine step that must be carried out while the machine is here. */
  step?: StepName;
  role?: string;
  /** What the step is about, where several states share one step. */
  item?: string;
  /** Fans the step out: one order for each item that is still to do. */
  items?: (context: Context) => string[];
  /** When its step halts, the other orders are stopped, and not waited for. */
  haltsOthers?: boolean;
  /** What the state leaves in the evidence folder. */
  artifacts?: string[];
  refusal?: string;
}

export interface WorkOrder extends Pick<StateMeta, "title" | "role" | "item" | "haltsOthers"> {
  id: string;
  step: string;
  /** The key of the phase that the order belongs to, if it is inside one. */
  phase?: string;
  /** While it is carried out: the project check that it is at, and how long that took last time. */
  activity?: { name: string; lastMs?: number | undefined } | undefined;
}

export interface Phase {
  key: string;
  number: string;
  title: string;
}

export interface Workflow<Context, Event extends { type: string }> {
  kind: string;
  machine: AnyStateMachine;
  events: z.ZodType<Event>;
  /** Never set: it carries the context's type. */
  context?: Context;
}

export type Snapshot<Context> = Omit<AnyMachineSnapshot, "context"> & { context: Context };

/** Each is also the name of its state, in lower case. */
const OUTCOMES = ["COMPLETE", "REFUSED", "HALTED", "ABANDONED"] as const;

export type RunStatus = (typeof OUTCOMES)[number] | "IN_PROGRESS";

export function initialSnapshot<Context>(workflow: Workflow<Context, { type: string }>): Snapshot<Context> {
  return initialTransition(workflow.machine)[0];
}

/** The snapshot after `event`, or undefined when the machine does not take that event there. */
export function advance<Context, Event extends { type: string }>(
  workflow: Workflow<Context, Event>,
  snapshot: Snapshot<Context>,
  event: Event,
): Snapshot<Context> | undefined {
  if (isFinished(snapshot)) return undefined;
  const [next] = transition(workflow.machine, snapshot as AnyMachineSnapshot, event);
  // `can` repeats every guard, so it is asked only about an event that changed nothing.
  return next !== snapshot || (snapshot as AnyMachineSnapshot).can(event) ? next : undefined;
}

export function statusOf(snapshot: Snapshot<unknown>): RunStatus {
  return OUTCOMES.find((outcome) => outcome.toLowerCase() === snapshot.value) ?? "IN_PROGRESS";
}

export function isFinished(snapshot: Snapshot<unknown>): boolean {
  return snapshot.status === "done";
}

export function openOrders<Context>(snapshot: Snapshot<Context>): WorkOrder[] {
  return Object.entries(snapshot.getMeta()).flatMap(([id, value]) => {
    const { step, title, role, item, items, haltsOthers } = value as StateMeta<Context>;
    if (step === undefined) return [];
    const phase = phaseAround(snapshot.machine.getStateNodeById(id))?.key;
    const order = { id, step, title, role, item, haltsOthers, phase };
    return items ? items(snapshot.context).map((item) => ({ ...order, id: `${id}:${item}`, item })) : [order];
  });
}

/** A machine's phases, in the order that it declares them. */
export function phasesOf(machine: AnyStateMachine): Phase[] {
  const within = (node: StateNode): Phase[] => {
    const meta = node.meta as StateMeta | undefined;
    if (meta?.phase !== undefined) return [{ key: node.key, number: meta.phase, title: meta.title }];
    return Object.values(node.states).flatMap(within);
  };
  return within(machine.root);
}

function phaseAround(node: StateNode | undefined): StateNode | undefined {
  return node === undefined || node.meta?.phase !== undefined ? node : phaseAround(node.parent);
}
