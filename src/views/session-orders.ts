import { writeFileSync } from "node:fs";
import { openOrders, phasesOf } from "../../machines/workflow.ts";
import { APPROVE_COMMAND } from "../app/session/advance.ts";
import { EXECUTOR } from "../app/session/delegate.ts";
import type { SessionOutcome } from "../app/session/turn.ts";
import { stateOfOrder } from "../session/orders.ts";
import { ordersFolder } from "../session/session-places.ts";
import { asSlashCommand } from "../session/stop.ts";
import { printable } from "./terminal.ts";

/** The host cuts what a command prints at 30,000 characters. */
const LONGEST_PRINTED = 25_000;

/** What the session is to do now. Its first line is all that the user sees of it. */
export function ordersText({ run, orders }: SessionOutcome): string {
  const { root } = run.project;
  const open = new Set(openOrders(run.snapshot).map(({ phase }) => phase));
  const phases = phasesOf(run.snapshot.machine).filter(({ key }) => open.has(key));
  const heading = `${phases.map(({ number, title }) => `Phase ${number}, ${title}`).join("; ")} (run ${run.id})`;
  const execution = orders.find(({ role }) => role === EXECUTOR);
  if (execution) {
    return [
      heading,
      "The plan is approved. Carry it out yourself, then run `crucible next`, which takes the work as done.",
      'If it cannot honestly be done, run: crucible next --cannot "<why>"\n',
      briefOrItsPath(root, printable(execution.brief)),
    ].join("\n");
  }
  const waiting = orders.filter((order) => stateOfOrder(root, order) === "open");
  const atWork = orders.filter((order) => !waiting.includes(order));
  const named = ({ role }: { role: string }): string => `  crucible:${role}`;
  const dispatch =
    'Dispatch these subagents in one message, each with the prompt "go". Crucible supplies their briefs.';
  return [
    heading,
    ...(waiting.length > 0 ? [dispatch, ...waiting.map(named)] : []),
    ...(atWork.length > 0 ? ["These are at work. Wait for them:", ...atWork.map(named)] : []),
    "If they run in the background, end your turn: each wakes you as it finishes. When all have, run: crucible next",
  ].join("\n");
}

/** For a run with no order open: what to tell the user, and the command that the agent should run next. */
export function closingFor({ run, isUsersTurn }: SessionOutcome, next: string): { advice?: string; next: string } {
  const typed = asSlashCommand(next);
  if (next === APPROVE_COMMAND) {
    return { advice: "Run `crucible approve` now. It shows these commands to the user and asks them.", next };
  }
  if (run.status === "COMPLETE") return { next: "tell the user the verdict" };
  if (isUsersTurn || run.status === "HALTED") {
    return {
      advice: "Tell the user where the run stands, and that the work is not complete. The next step is theirs.",
      next: typed,
    };
  }
  return { next: "crucible next" };
}

function briefOrItsPath(root: string, brief: string): string {
  if (brief.length <= LONGEST_PRINTED) return brief;
  const path = `${ordersFolder(root)}/${EXECUTOR}.md`;
  writeFileSync(path, brief);
  return `First read all of your brief: ${path}`;
}
