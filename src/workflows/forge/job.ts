import type * as z from "zod";
import type { ForgeContext } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { Refusal } from "../../../machines/forge/records.ts";
import { BUILTIN, type ForgeRole } from "../../../machines/schemas/roles.ts";
import { type BriefRequest, briefFor, promptFor } from "../../agents/briefs/forge.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { hiddenFromSeats } from "../../evidence/layout.ts";
import { usageOf } from "../../evidence/usage.ts";
import { insistOn } from "../ask.ts";
import { Halted } from "../host.ts";
import type { Job } from "../loop.ts";
import { withRoleCopy } from "./role-copy.ts";

export type ForgeJob = Job<ForgeContext, ForgeEvent>;

export function refuse(refusal: Refusal): ForgeEvent {
  return { type: "refusal.raised", refusal };
}

export function isBuiltin({ context }: ForgeState, role: ForgeRole): boolean {
  return context.settings.cast[role] === BUILTIN;
}

/** The backend as it can be run, with any secret in its shell line put back. */
export function backendOf({ project, context }: ForgeState, role: ForgeRole): string {
  return reveal(project, context.settings.cast)[role];
}

/** Asks a role that only reads. */
export function askRole<Reply>(
  job: ForgeJob,
  role: ForgeRole,
  schema: z.ZodType<Reply>,
  about: Omit<BriefRequest, "role" | "retry"> = {},
): Promise<Reply> {
  const { run } = job;
  const backend = backendOf(run, role);
  haltIfOverBudget(run);
  return withRoleCopy(job, { role, backend }, async (root, isClosed) => {
    const reply = await insistOn(job, {
      role,
      backend,
      prompt: promptFor(role),
      brief: (retry) => briefFor(run, { role, retry, ...about }),
      schema,
      access: "read",
      cwd: root,
      projectRoot: run.project.root,
      isConfined: isClosed,
      hidden: hiddenFromSeats(run.project),
    });
    // A script or a citation that names the copy means the project.
    return JSON.parse(JSON.stringify(reply), (_, part: unknown) =>
      typeof part === "string" ? part.replaceAll(root, () => run.project.root) : part,
    ) as Reply;
  });
}

/** Over all of the task's attempts. */
export function spentUsd({ context, lines }: ForgeState): number {
  return context.inherited.spentUsd + usageOf(lines).costUsd;
}

export function haltIfOverBudget(run: ForgeState): void {
  const { budgetUsd } = run.context.settings.options;
  const spent = spentUsd(run);
  if (budgetUsd === undefined || spent < budgetUsd) return;
  const next = `crucible resume --budget-usd ${Math.max(1, Math.ceil(spent * 2))}`;
  throw new Halted(`The budget of $${budgetUsd} is spent ($${spent.toFixed(4)} so far).`, next);
}
