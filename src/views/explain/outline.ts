import type { AnyStateMachine, AnyTransitionDefinition, StateNode } from "xstate";
import type { StateMeta } from "../../../machines/workflow.ts";

export const START = "start";
export const REFUSED = "refused";

/** A phase, an outcome, or a state of a machine that has no phases. */
export interface Stage extends Pick<StateMeta, "title" | "refusal"> {
  key: string;
  number?: string;
  final: boolean;
  /** Stages with the same group run at the same time. */
  group?: string;
  steps: string[];
  roles: string[];
  artifacts: string[];
}

interface Edge {
  from: string;
  to: string;
  /** The guards, the events or the refusal trigger that lead this way. Absent for the ordinary way on. */
  when?: string;
}

/** A machine with the states inside each phase folded away. */
export interface MachineOutline {
  stages: Stage[];
  edges: Edge[];
  /** Whether a run can halt in any phase, and be resumed there. */
  resumable: boolean;
}

interface Way {
  to: StateNode;
  guard?: string;
  event?: string;
}

export function outlineOf({ root }: AnyStateMachine): MachineOutline {
  const phases = within(root).filter((node) => metaOf(node).phase !== undefined);
  const outer = Object.values<StateNode>(root.states);
  const shown = phases.length > 0 ? [...phases, ...outer.filter(({ type }) => type === "final")] : outer;
  const paths = new Paths(shown);
  const edges = [
    ...edgesOf(START, paths.into(root), () => false),
    ...shown.flatMap((node) => {
      const { refusal } = metaOf(node);
      const ways = paths.outOf(node).filter(({ to }) => to !== node && (refusal === undefined || to.key !== REFUSED));
      const isNotable = (to: StateNode): boolean => phases.length === 0 || to.order < node.order || to.key === REFUSED;
      const onward = edgesOf(node.key, ways, isNotable);
      return refusal === undefined ? onward : [...onward, { from: node.key, to: REFUSED, when: refusal }];
    }),
  ];
  const stages = shown.filter(({ key }) => edges.some(({ to }) => to === key)).map(stageOf);
  return { stages, edges, resumable: "halted" in root.states };
}

/** Follows transitions through the states that are not shown, to those that are. */
class Paths {
  constructor(private readonly shown: readonly StateNode[]) {}

  /** What all of a parent's phases share, such as halting, is left out. Those that run at once also leave at once. */
  outOf(stage: StateNode): Way[] {
    const { parent } = stage;
    const own = this.follow(within(stage).flatMap(transitionsOf), []);
    if (parent?.type !== "parallel") return own;
    const joined = this.follow([...onDone(parent), ...within(parent).slice(1).flatMap(transitionsOf)], []);
    return [...own, ...joined.filter(({ to }) => to.key !== REFUSED && to.parent !== parent)];
  }

  into(node: StateNode, seen: readonly StateNode[] = []): Way[] {
    const stage = lineage(node).find((candidate) => this.shown.includes(candidate));
    if (stage) return [{ to: stage }];
    if (seen.includes(node)) return [];
    const passed = [...seen, node];
    if (within(node).some((inner) => this.shown.includes(inner))) {
      const entered = node.type === "parallel" ? Object.values<StateNode>(node.states) : node.initial.target;
      return entered.flatMap((child) => this.into(child, passed));
    }
    return this.follow(node.type === "final" ? onDone(node.parent) : within(node).flatMap(transitionsOf), passed);
  }

  private follow(transitions: AnyTransitionDefinition[], seen: readonly StateNode[]): Way[] {
    return transitions.flatMap(({ target = [], guard, eventType }) => {
      const name: unknown = typeof guard === "object" ? guard.type : guard;
      const own = {
        guard: typeof name === "string" ? inWords(name) : undefined,
        event: /^$|^xstate\./.test(eventType) ? undefined : inWords(eventType),
      };
      // Where phases that run at once are entered together, one that is entered at its end does not run.
      const entered = target.filter(({ type }) => target.length === 1 || type !== "final");
      const ways = entered.flatMap((node) => this.into(node, seen));
      return ways.map(({ to, guard = own.guard, event = own.event }) => ({ to, guard, event }));
    });
  }
}

/** One edge for each destination. It names its guards where there is a choice; a notable one, failing that, its events. */
function edgesOf(from: string, ways: Way[], isNotable: (to: StateNode) => boolean): Edge[] {
  const destinations = unique(ways.map(({ to }) => to));
  const hasChoice = destinations.filter((to) => !isNotable(to)).length > 1;
  return destinations.map((to) => {
    const conditions = unique(
      ways.filter((way) => way.to === to).map(({ guard, event }) => guard ?? (isNotable(to) ? event : undefined)),
    );
    const isNamed = (hasChoice || isNotable(to)) && !conditions.includes(undefined);
    return { from, to: to.key, when: isNamed ? conditions.join(" or ") : undefined };
  });
}

function stageOf(node: StateNode): Stage {
  const { phase, title = node.key, refusal } = metaOf(node);
  const metas = within(node).map(metaOf);
  return {
    key: node.key,
    number: phase,
    title,
    final: node.type === "final",
    group: lineage(node.parent).find(({ type }) => type === "parallel")?.key,
    steps: unique(metas.flatMap((meta) => (meta.step === undefined ? [] : (meta.title ?? [])))),
    roles: unique(metas.flatMap(({ role }) => role ?? [])),
    artifacts: unique(metas.flatMap(({ artifacts }) => artifacts ?? [])),
    refusal,
  };
}

function metaOf(node: StateNode): Partial<StateMeta> {
  return node.meta ?? {};
}

function within(node: StateNode): StateNode[] {
  return [node, ...Object.values<StateNode>(node.states).flatMap(within)];
}

function lineage(node: StateNode | undefined): StateNode[] {
  return node ? [node, ...lineage(node.parent)] : [];
}

function transitionsOf(node: StateNode): AnyTransitionDefinition[] {
  return [...(node.always ?? []), ...[...node.transitions.values()].flat()];
}

function onDone(node: StateNode | undefined): AnyTransitionDefinition[] {
  return node?.transitions.get(`xstate.done.state.${node.id}`) ?? [];
}

function inWords(name: string): string {
  return name.replace(/\.|(?=[A-Z])/g, " ").toLowerCase();
}

function unique<T>(items: T[]): T[] {
  return [...new Set(items)];
}
