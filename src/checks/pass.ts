import { realpath } from "node:fs/promises";
import type { Contract, Criterion } from "../../machines/schemas/plan.ts";
import type { CheckResult } from "../../machines/schemas/results.ts";
import { redactDeep } from "../evidence/redaction.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { collectArtifacts } from "./artifacts.ts";
import { type Observation, renderCapture } from "./capture.ts";
import { runFileCheck } from "./file-check.ts";
import { runHttpCheck } from "./http-check.ts";
import { type PassContext, portVariable } from "./pass-context.ts";
import { oneLine } from "./readable.ts";
import { runShellCheck } from "./run-check.ts";
import { assignPorts, type RunningService, startService } from "./services.ts";
import { SurroundingsError } from "./surroundings-error.ts";

export interface PassOptions {
  contract: Contract;
  root: string;
  /** Added to the user's environment. */
  env?: Record<string, string>;
  /** For `prepare`, for each service to become ready, and for each check without a `timeout` of its own. */
  timeoutSeconds: number;
  signal?: AbortSignal | undefined;
  /** Stores one file of evidence and returns its project-relative path. */
  store: (name: string, content: string | Uint8Array) => Promise<string>;
  onResult?: ((result: CheckResult) => void) | undefined;
}

export interface Pass {
  results: CheckResult[];
  /** Why `prepare` or a service failed. Every result is then NOT_RUN, with that step's capture. */
  setupFailure?: string;
}

interface OpenPass extends PassOptions {
  context: PassContext;
  services: RunningService[];
  usedNames: Set<string>;
}

interface SetupFailure {
  reason: string;
  capture: string;
}

const FAULTS_IN_REASON = 3;

async function createContext(
  { contract, root, env, timeoutSeconds, signal }: PassOptions,
  scratch: string,
): Promise<PassContext> {
  const missing = contract.needs.filter((name) => !process.env[name]).join(", ");
  if (missing)
    throw new SurroundingsError(`The plan needs ${missing} in the environment. Export a value and try again.`);
  const ports = await assignPorts(contract.services);
  const realRoot = await realpath(root);
  const needs = Object.fromEntries(contract.needs.map((name) => [name, process.env[name] ?? ""]));
  const portVariables = Object.fromEntries([...ports].map(([name, port]) => [portVariable(name), String(port)]));
  const variables = { ...needs, ...portVariables, SCRATCH: scratch };
  const secrets = Object.values(needs);
  return { root: realRoot, scratch, ports, variables, env: { ...env, ...variables }, secrets, timeoutSeconds, signal };
}

function conclude(
  heading: Observation["facts"],
  seen: Observation,
  secrets: string[],
): { reason: string; text: string } {
  const reason = oneLine(seen.faults.slice(0, FAULTS_IN_REASON).join("; "), secrets);
  const outcome: Observation["facts"] = reason
    ? [
        ["outcome", "FAIL"],
        ["reason", reason],
      ]
    : [["outcome", "PASS"]];
  return {
    reason,
    text: renderCapture({ facts: [...heading, ...outcome, ...seen.facts], sections: seen.sections }, secrets),
  };
}

/** Stops the services, last first, and only then stores their logs, which may fail. Gives the last one's path. */
async function stopServices({ services, store }: OpenPass): Promise<string> {
  const logs: [name: string, text: string][] = [];
  for (const service of services.splice(0).reverse()) logs.unshift([service.name, await service.stop()]);
  let lastPath = "";
  for (const [name, text] of logs) lastPath = await store(`_service-${name}.txt`, text);
  return lastPath;
}

async function setUp(pass: OpenPass): Promise<SetupFailure | undefined> {
  const { contract, context } = pass;
  if (contract.prepare !== undefined) {
    const seen = await runShellCheck({ run: contract.prepare }, context);
    const { reason, text } = conclude([["step", "prepare"]], seen, context.secrets);
    const capture = await pass.store("_prepare.txt", text);
    if (reason) return { reason: `prepare failed: ${reason}`, capture };
  }
  for (const [name, definition] of Object.entries(contract.services)) {
    const service = await startService(name, definition, context);
    pass.services.push(service);
    const failure = await service.awaitReady();
    if (failure) return { reason: oneLine(failure, context.secrets), capture: await stopServices(pass) };
  }
  return undefined;
}

async function observe(criterion: Criterion, { context, store, usedNames }: OpenPass): Promise<Observation> {
  if ("http" in criterion) return runHttpCheck(criterion, context);
  if ("file" in criterion) return runFileCheck(criterion, context);
  const seen = await runShellCheck(criterion, context);
  for (const artifact of collectArtifacts(criterion, context, usedNames)) {
    const fate =
      "problem" in artifact
        ? `is not kept: ${artifact.problem}`
        : `is kept as ${await store(artifact.name, artifact.content)}`;
    seen.facts.push(["artifact", `${artifact.source} ${fate}`]);
  }
  return seen;
}

async function runCriterion(criterion: Criterion, pass: OpenPass): Promise<CheckResult> {
  const { id, kind, claim, expect } = criterion;
  const { secrets } = pass.context;
  const seen = await observe(criterion, pass);
  for (const service of pass.services) {
    const death = await service.death();
    if (death === undefined) continue;
    // A check may stop a service on purpose, so a death explains a failure but is not one.
    if (seen.faults.length > 0) seen.faults.splice(1, 0, `${death} (see _service-${service.name}.txt)`);
    else seen.facts.push(["note", death]);
  }
  const expected = { ...("run" in criterion && { exit: 0 }), ...("file" in criterion && { exists: true }), ...expect };
  seen.facts.unshift(["expected", JSON.stringify(redactDeep(expected, secrets))]);
  const { reason, text } = conclude(
    [
      ["check", `${id} (${kind})`],
      ["claim", claim],
    ],
    seen,
    secrets,
  );
  return { id, status: reason ? "FAIL" : "PASS", reason, capture: await pass.store(`${id}.txt`, text) };
}

async function runIn(scratch: string, options: PassOptions): Promise<Pass> {
  const { contract, signal, onResult } = options;
  signal?.throwIfAborted();
  const usedNames = new Set(contract.criteria.map(({ id }) => `${id}.txt`.toLowerCase()));
  const pass: OpenPass = { ...options, context: await createContext(options, scratch), services: [], usedNames };
  try {
    const failure = await setUp(pass);
    const results: CheckResult[] = [];
    for (const criterion of contract.criteria) {
      signal?.throwIfAborted();
      const result: CheckResult = failure
        ? { id: criterion.id, status: "NOT_RUN", ...failure }
        : await runCriterion(criterion, pass);
      results.push(result);
      onResult?.(result);
    }
    await stopServices(pass);
    return { results, ...(failure && { setupFailure: failure.reason }) };
  } finally {
    for (const service of pass.services.reverse()) await service.stop();
  }
}

/** One pass of the checks: a new `$SCRATCH`, `prepare`, the services, then the criteria in order. */
export function runPass(options: PassOptions): Promise<Pass> {
  return withScratchFolder((scratch) => runIn(scratch, options));
}
