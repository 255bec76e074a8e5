import { realpath } from "node:fs/promises";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { portVariable } from "../../machines/blame.ts";
import type { Pass } from "../../machines/forge/records.ts";
import type { Contract, Criterion } from "../../machines/schemas/plan.ts";
import type { CheckResult, Trouble } from "../../machines/schemas/results.ts";
import { redactDeep, registerSecrets } from "../evidence/redaction.ts";
import { type Observation, renderCapture, ROOM } from "./output/capture.ts";
import { kindOf } from "./kinds/kinds.ts";
import type { PassContext, PassOptions } from "./pass-context.ts";
import { oneLine } from "./output/readable.ts";
import { runPrepare } from "./kinds/run-check.ts";
import { assignPorts, startService } from "./services.ts";
import type { SuiteReport } from "./suites/test-result.ts";
import { EnvironmentError } from "../errors.ts";
import { ifReadable } from "../process/if-readable.ts";
import { removeFolder } from "../process/scratch-folders.ts";

/** A `setupFailure` says why `prepare` or a service failed. Every result is then NOT_RUN, with that step's capture. */
export interface PassResults extends Pick<Pass, "results" | "setupFailure" | "troubles"> {
  /** By criterion, under `readsTests`. */
  reports?: Record<string, SuiteReport>;
}

const FAULTS_IN_REASON = 3;
const LOOPBACK_HOSTS = "localhost,127.0.0.1,::1";

/** A proxy would be asked for its own loopback, and not the pass's. */
function proxyExceptions(): Record<string, string> {
  const { no_proxy: lower, NO_PROXY: upper } = process.env;
  if (!Object.keys(process.env).some((name) => /^(?:https?|all)_proxy$/i.test(name))) return {};
  const extended = (hosts = ""): string => (hosts === "*" ? hosts : `${hosts && `${hosts},`}${LOOPBACK_HOSTS}`);
  return { no_proxy: extended(lower || upper), NO_PROXY: extended(upper || lower) };
}

async function createContext(options: PassOptions): Promise<PassContext> {
  const { contract, scratch, base, env } = options;
  const missing = contract.needs.filter((name) => !process.env[name]).join(", ");
  if (missing)
    throw new EnvironmentError(`The plan needs ${missing} in the environment. Export a value and try again.`);
  const ports = await assignPorts(contract.services);
  const needs = Object.fromEntries(contract.needs.map((name) => [name, process.env[name] ?? ""]));
  registerSecrets(Object.values(needs));
  const portVariables = Object.fromEntries([...ports].map(([name, port]) => [portVariable(name), String(port)]));
  const variables = { ...needs, ...portVariables, ...(base && { BASE: base }), SCRATCH: scratch };
  return {
    ...options,
    root: await realpath(options.root),
    ports,
    variables,
    env: { ...proxyExceptions(), ...env, ...variables },
    usedNames: new Set(contract.criteria.map(({ id }) => `${id}.txt`.toLowerCase())),
    services: [],
  };
}

/** Stores a step's capture as `name`. The reason is empty if the step passed. */
async function conclude(
  name: string,
  heading: Record<string, string>,
  seen: Observation,
  context: PassContext,
): Promise<{ reason: string; capture: string }> {
  const reason = oneLine(seen.faults.slice(0, FAULTS_IN_REASON).join("; "));
  const facts = Object.entries({ ...heading, ...(reason ? { outcome: "FAIL", reason } : { outcome: "PASS" }) });
  const roomIfPassed = seen.report || heading.step ? ROOM.summary : ROOM.pass;
  const shown = { facts: [...facts, ...seen.facts], sections: seen.sections };
  const text = renderCapture(shown, reason ? ROOM.failure : roomIfPassed, context);
  return { reason, capture: await context.store(name, text) };
}

/** Stops the services, last first, and only then stores their logs, which may fail. Gives the last one's path. */
async function stopServices({ services, store }: PassContext): Promise<string> {
  const logs: [name: string, text: string][] = [];
  for (const service of services.splice(0).reverse()) logs.unshift([service.name, await service.stop()]);
  let lastPath = "";
  for (const [name, text] of logs) lastPath = await store(`_service-${name}.txt`, text);
  return lastPath;
}

async function setUp(pass: PassContext): Promise<Trouble | undefined> {
  const { contract } = pass;
  if (contract.prepare !== undefined) {
    const seen = await runPrepare(contract.prepare, pass);
    const { reason, capture } = await conclude("_prepare.txt", { step: "prepare" }, seen, pass);
    const code = seen.trouble ?? "does-not-start";
    if (reason) return { code, subject: "prepare", reason: `prepare failed: ${reason}`, capture };
  }
  for (const [name, definition] of Object.entries(contract.services)) {
    const failure = await startService(name, definition, pass);
    if (!failure) continue;
    const reason = oneLine(failure.reason);
    return { code: failure.code, subject: `services.${name}`, reason, capture: await stopServices(pass) };
  }
  return undefined;
}

/** Adds what it finds to `outcome`. */
async function runCriterion(criterion: Criterion, pass: PassContext, outcome: PassResults): Promise<void> {
  const { id, kind, claim, expect } = criterion;
  const seen = await kindOf(criterion).observe(criterion, pass);
  for (const service of pass.services) {
    const death = await service.death();
    if (death === undefined) continue;
    // A check may stop a service on purpose, so a death explains a failure but is not one.
    if (seen.faults.length > 0) seen.faults.splice(1, 0, `${death} (see _service-${service.name}.txt)`);
    else seen.facts.push(["note", death]);
  }
  const expected = { ...kindOf(criterion).implied, ...expect };
  seen.facts.unshift(["expected", JSON.stringify(redactDeep(expected))]);
  const { reason, capture } = await conclude(`${id}.txt`, { check: `${id} (${kind})`, claim }, seen, pass);
  outcome.results.push({ id, status: reason ? "FAIL" : "PASS", reason, capture });
  if (seen.trouble) (outcome.troubles ??= []).push({ code: seen.trouble, subject: id, reason, capture });
  if (seen.report) outcome.reports = { ...outcome.reports, [id]: seen.report };
}

/** One pass of the checks: `prepare`, the services, then the criteria in order. */
export async function runPass(options: PassOptions): Promise<PassResults> {
  const { contract, signal } = options;
  signal?.throwIfAborted();
  const pass = await createContext(options);
  try {
    const failure = await setUp(pass);
    if (failure) {
      signal?.throwIfAborted();
      const { reason, capture } = failure;
      const results = contract.criteria.map(({ id }): CheckResult => ({ id, status: "NOT_RUN", reason, capture }));
      return { results, setupFailure: reason, troubles: [failure] };
    }
    const clearScratch = scratchClearer(pass.scratch, contract.services);
    const outcome: PassResults = { results: [] };
    for (const criterion of contract.criteria) {
      signal?.throwIfAborted();
      if (contract.freshScratch && "run" in criterion) await clearScratch();
      await runCriterion(criterion, pass, outcome);
    }
    await stopServices(pass);
    return outcome;
  } finally {
    for (const service of pass.services.reverse()) await service.stop();
  }
}

/** The first name after `$SCRATCH/`, which is empty where the folder itself is meant. */
const NAME_IN_SCRATCH = /\$\{?SCRATCH\b\}?"?\/?([\w.-]*)/g;

/**
 * Called once the services are ready. It gives a function that removes what checks have added to `$SCRATCH` since. A
 * service may make a file only when it is first used, so what its line names is spared, and so is `db-wal` beside `db`.
 */
function scratchClearer(scratch: string, services: Contract["services"]): () => Promise<void> {
  const names = (): string[] => ifReadable(() => readdirSync(scratch)) ?? [];
  const prepared = new Set(names());
  const lines = Object.values(services).map(({ run }) => run);
  const served = Array.from(lines.join("\n").matchAll(NAME_IN_SCRATCH), ([, name = ""]) => name);
  const isLeftOver = (name: string): boolean => !prepared.has(name) && !served.some((start) => name.startsWith(start));
  return async () => {
    for (const name of names().filter(isLeftOver)) await removeFolder(join(scratch, name));
  };
}
