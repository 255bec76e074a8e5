import type { Contract } from "../../../machines/schemas/plan.ts";
import type { Probe } from "../../../machines/schemas/replies.ts";
import { messageOf } from "../../errors.ts";
import { commentFaults, type PlanData, readPlanData } from "./data.ts";
import { lintPlan, type PlanScope, shellFaults, type ShellLine } from "./lint.ts";
import { parseContract } from "./shape.ts";
import { oneLine } from "../output/readable.ts";
import { portVariable } from "../../../machines/blame.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import { few, listed } from "../../text/phrases.ts";
import { isRecord } from "../kinds/matchers.ts";

/** A `malformed` plan is not in the format at all, rather than failing the lint. */
export type PlanReading =
  { ok: true; contract: Contract; body: string } | { ok: false; errors: string[]; malformed: boolean };

const MAX_ERRORS = 50;
const QUOTING_ADVICE = `Quote a value that holds ": " or starts with one of [ { * & ! | > % @, or write it under "run: |"`;

function refuse(errors: string[], malformed = true): PlanReading {
  return { ok: false, malformed, errors: few(errors, MAX_ERRORS, oneLine) };
}

function describeUnreadable(error: unknown, text: string): string {
  if (!(error instanceof Error) || error.name !== "YAMLException") return messageOf(error);
  const pasted = text.split("\n").findIndex((line) => /^[ -]*(?:\w+:)?\u00a0/.test(line));
  if (pasted >= 0) return `line ${pasted + 1} has a no-break space where YAML needs a plain one. Type it again.`;
  const [problem = "", source = ""] = error.message.split("\n");
  const advice = problem.includes("escape sequence") ? "Use single quotes around a backslash: '\\d+'" : QUOTING_ADVICE;
  return `${problem.replace(/:$/, "")}${source && ` (${source.trim()})`}. ${advice}`;
}

/** Parses and lints a plan file. Each error is one line that starts with the key at fault. */
export function readPlan(text: string, scope: PlanScope): PlanReading {
  let plan: PlanData;
  try {
    plan = readPlanData(text);
  } catch (error) {
    return refuse([`front matter: ${describeUnreadable(error, text)}`]);
  }
  const contract = parseContract(withNamedServices(plan.data, scope.services));
  if (Array.isArray(contract)) return refuse(contract);
  const errors = [...commentFaults(contract, plan.comments), ...lintPlan(contract, plan.body, scope)];
  return errors.length > 0 ? refuse(errors, false) : { ok: true, contract, body: plan.body };
}

/** Holds the validator's probes to the rules for a plan's shell checks. */
export function lintProbes(probes: Probe[], scope: PlanScope): string[] {
  return probes.flatMap(({ run }, index) => {
    const faults = run.includes("\0") ? ["it holds a NUL character"] : shellFaults(run, scope, { isProbe: true });
    return [...faults].map((fault) => oneLine(`probe ${index + 1}: ${fault}`));
  });
}

/** As `key: line`, with the folder and variables that it runs under, for the user's consent. */
export function describeShellLine({ key, run, check }: ShellLine): string {
  const variables = Object.entries(check?.env ?? {}).map(([name, value]) => `${name}=${value}`);
  const setting = listed(check?.cwd !== undefined && `in ${check.cwd}`, variables);
  return `${key.replace(/\.run$/, "")}${setting && ` (${setting})`}: ${run.trimEnd()}`;
}

/**
 * A plan gets each of the config's services that it lists under `services`, sends a request to or takes the port of,
 * and those that the config starts before it. One that the plan defines itself stays the plan's.
 */
function withNamedServices(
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
