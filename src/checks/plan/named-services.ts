import { portVariable } from "../../../machines/blame.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import { isRecord } from "../kinds/matchers.ts";

/**
 * A plan gets each of the config's services that it lists under `services`, sends a request to or takes the port of,
 * and those that the config starts before it. One that the plan defines itself stays the plan's.
 */
export function withNamedServices(
  plan: Record<string, unknown>,
  configured: Config["services"] = {},
): Record<string, unknown> {
  const { services = {}, criteria } = plan;
  const isList = Array.isArray(services) && services.every((name) => Object.hasOwn(configured, name));
  const own = isList ? {} : services;
  if (!isRecord(own)) return plan;
  const requested = (Array.isArray(criteria) ? criteria : []).map((check) => check?.http?.service);
  const named = new Set([...(isList ? services : []), ...requested]);
  const words = new Set(JSON.stringify(plan).split(/\W+/));
  const entries = Object.entries(configured).filter(([name]) => !Object.hasOwn(own, name));
  const last = entries.findLastIndex(([name]) => named.has(name) || words.has(portVariable(name)));
  return { ...plan, services: { ...Object.fromEntries(entries.slice(0, last + 1)), ...own } };
}
