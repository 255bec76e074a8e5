import { lowestAssurance, reasonForFullPanels } from "../../../machines/assurance.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { hasEnoughSeats } from "../../../machines/forge/final-seats.ts";
import type { ForgeOptions, Settings } from "../../../machines/forge/records.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import {
  assuranceOf,
  BUILTIN,
  type Cast,
  FINAL_SEATS,
  FORGE_ROLES,
  type ForgeRole,
  JUDGE,
  meetsAssurance,
} from "../../../machines/schemas/roles.ts";
import { backendFor, requireBackend } from "../cast.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { conceal, reveal } from "../../evidence/concealment.ts";
import { redact } from "../../evidence/redaction.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { Halted, type Host } from "../host.ts";
import type { ForgeJob } from "./job.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

export const EXEC_PREFIX = "exec:";
const PLAN_PREFIX = "plan:";
const PLANNING_ROLES: ForgeRole[] = ["planner", "prover"];
const QUICK_ROLES: ForgeRole[] = [...PLANNING_ROLES, "executor", JUDGE];

/** The project's present config with the user's options. Throws if no change could meet the minimum assurance so. */
export function settingsFor(project: Project, options: ForgeOptions): Settings {
  const { config } = project;
  const cast = Object.fromEntries(FORGE_ROLES.map((role) => [role, fillerOf(role, config, options)])) as Cast;
  const assurance = assuranceOf(FINAL_SEATS.map((seat) => cast[seat]));
  if (!meetsAssurance(assurance, lowestAssurance(config))) {
    const seats =
      config.assurance === "independent" ? "all six final seats to agents" : `the seat of ${JUDGE} to an agent`;
    throw new UserError(
      `This run's assurance would be ${assurance}, and "assurance" in ${CONFIG_PATH} requires ${config.assurance}. ` +
        `Give ${seats}, or lower the minimum with \`crucible config set assurance ${assurance}\`.`,
    );
  }
  const hidden = <T>(value: T): T => value && conceal(project, value, redact);
  return {
    config: { ...config, ...hidden({ agents: config.agents, verifier: config.verifier }) },
    cast: hidden(cast),
    options: { ...options, agent: hidden(options.agent), exec: hidden(options.exec) },
  };
}

/** The run's options as the user gave them. No flag undoes `--quick`, so it lapses once the project asks for more. */
export function optionsOf({ project, context }: ForgeState): ForgeOptions {
  const { options } = context.settings;
  const quick = project.config.assurance === "independent" ? undefined : options.quick;
  return { ...options, quick, agent: reveal(project, options.agent), exec: reveal(project, options.exec) };
}

/** Stops a run before it starts if one of the roles that it will need cannot be filled. */
export function requireCast(cast: Cast, needed: readonly ForgeRole[], host: Host): void {
  for (const role of needed) {
    const backend = cast[role];
    if (backend === BUILTIN && PLANNING_ROLES.includes(role)) {
      throw new UserError(`The builtin backend cannot plan. Give --plan FILE, or an agent for the ${role}.`);
    }
    // A command that stops at an earlier phase may never get that far.
    if (backend === BUILTIN && role === "executor" && !host.wants) {
      throw new UserError(
        "The builtin backend cannot execute. Give --exec 'shell line' or an agent for the executor. " +
          "Work that you do yourself is proved by `crucible prove`.",
      );
    }
    if (backend.startsWith(PLAN_PREFIX) || backend.startsWith(EXEC_PREFIX)) continue;
    requireBackend(role, backend, `--agent or with "agents" in ${CONFIG_PATH}`, host);
  }
}

/** The change has turned out to need all six seats, so `--quick` lapses. */
export async function fillSeats({ run, host }: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = run;
  const settings = settingsFor(project, { ...optionsOf(run), quick: undefined });
  if (!hasEnoughSeats({ ...context, settings })) {
    const reason = context.scan?.size && reasonForFullPanels(context.scan.size, settings.config);
    throw new Halted(
      `This change needs ${reason ? `all six final seats, because ${reason}` : "an agent as its judge"}. ` +
        `Give ${reason ? "them" : "that seat"} to agents under "agents" in ${CONFIG_PATH}, or with --agent.`,
    );
  }
  requireCast(settings.cast, FINAL_SEATS, host);
  return { type: "seats.filled", settings };
}

function fillerOf(role: ForgeRole, { agents }: Config, options: ForgeOptions): string {
  if (PLANNING_ROLES.includes(role) && options.planFile !== undefined) return PLAN_PREFIX + options.planFile;
  if (role === "executor" && options.exec !== undefined) return EXEC_PREFIX + options.exec;
  if (options.quick && !QUICK_ROLES.includes(role)) return BUILTIN;
  // The ranking needs no model, so this role is only filled for a user who names it.
  if (role === "skill-discoverer") return agents[role] ?? BUILTIN;
  return backendFor({ agents }, options, role);
}
