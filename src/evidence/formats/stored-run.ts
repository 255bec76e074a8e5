import type { Settings } from "../../../machines/forge/records.ts";
import { type Config, configSchema } from "../../../machines/schemas/config.ts";
import type { Facts } from "../../../machines/schemas/facts.ts";
import { BUILTIN, castSchema, FORGE_ROLES } from "../../../machines/schemas/roles.ts";
import type { RunStatus } from "../../../machines/workflow.ts";
import type { Line } from "../journal.ts";

/** The facts that a record states. The rest follow from its context. */
export type RecordedFacts = Partial<Omit<Facts, "report">> & { report?: Partial<Facts["report"]> };

/** A run that is read from its record, and never folded through a machine. */
export interface StoredRun {
  status: RunStatus;
  lines: Line[];
  /** As much as a further attempt needs. */
  context: object;
  recorded?: RecordedFacts;
}

/** A setting that a record lacks has its default, and a role that it lacks was filled by nobody. */
export function storedSettings(
  config: Partial<Config>,
  cast: Record<string, string>,
  options: Settings["options"],
): Settings {
  const roles = Object.fromEntries(FORGE_ROLES.map((role) => [role, cast[role] ?? BUILTIN]));
  return { config: { ...configSchema.parse({}), ...config }, cast: castSchema.parse(roles), options };
}
