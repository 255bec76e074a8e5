import { join, resolve } from "node:path";
import { portVariable } from "../../../machines/blame.ts";
import type { Config, TestsPolicy } from "../../../machines/schemas/config.ts";
import type { Contract, RunCriterion } from "../../../machines/schemas/plan.ts";
import { judgeShell } from "../../guard/shell-rules.ts";
import { isInside } from "../../project/paths.ts";
import { kindOf } from "../kinds/kinds.ts";
import { locate, SCRATCH_PREFIX } from "../pass-context.ts";
import { quote } from "../output/readable.ts";
import { machineFaults, reachFaults } from "./portability.ts";
import { expectationFaults, weakShellFaults } from "./weak-checks.ts";
import { commandsOf } from "../../guard/shell/read-shell.ts";
import { parseScript } from "../../guard/shell/bash-syntax.ts";
import { unreadStatuses } from "./shell-strength.ts";

export interface PlanScope {
  root: string;
  evidenceDir: string;
  tests: TestsPolicy;
  /** The config's, which a plan may name. */
  services?: Config["services"];
  /** Whether a path that is named like a test or a fixture is product code all the same. */
  isProduct?: (path: string) => boolean;
  /** Only a forge has an executor who reads the plan's body. */
  needsBody?: boolean;
  /** Its proof is committed, and so must replay in a clone on another machine. */
  isPortable?: boolean;
  /** In CI: all that a plan may name under `needs`. It then gets no network either. */
  allowedNeeds?: string[];
}

export interface ShellLine {
  /** Where the plan has it. */
  key: string;
  run: string;
  check?: RunCriterion;
}

type ShellCheck = Pick<RunCriterion, "cwd" | "env" | "expect"> & { isProbe?: boolean };

/** Stands in for `$SCRATCH`, which exists only during a pass. */
const SOME_SCRATCH = "/crucible-scratch";
const REQUIRED_SKILLS = /^ {0,3}##[ \t]+Required Skills\b/im;
const LOOPBACK_URL = /^(?:\w+:\/\/)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):(\d+)/;
/** Lines that bring up a server of their own, in the background or in a container. */
const STARTS_SERVER = /(?<![&>|])&(?![&>])|\b(?:docker|podman|kubectl)\b/;

export function shellLinesOf({ prepare, services, criteria }: Contract): ShellLine[] {
  return [
    ...(prepare === undefined ? [] : [{ key: "prepare", run: prepare }]),
    ...Object.entries(services).flatMap(([name, { run, ready }]) => [
      { key: `services.${name}.run`, run },
      ...(typeof ready === "object" ? [{ key: `services.${name}.ready.run`, run: ready.run }] : []),
    ]),
    ...criteria.flatMap((check) => ("run" in check ? [{ key: `${check.id}.run`, run: check.run, check }] : [])),
  ];
}

/** Syntax and the Iron Rule for any line; for a check's, also whether it can fail. */
export function* shellFaults(run: string, scope: PlanScope, check?: ShellCheck): Generator<string> {
  const [syntaxError] = parseScript(run).errors;
  if (syntaxError !== undefined) return yield `${quote(run)} is not valid bash: ${syntaxError}`;
  const cwd = locate(check?.cwd ?? ".", { root: scope.root, scratch: SOME_SCRATCH });
  const breach = judgeShell(run, { ...scope, cwd });
  if (breach) yield `${quote(run)}: ${breach.reason}`;
  if (check) yield* weakShellFaults({ ...check, run });
  for (const line of unreadStatuses(run))
    yield `if ${quote(line)} fails, bash -e ends the script before $? is read. Write: status=0; command || status=$?`;
  if (scope.isPortable) yield* machineFaults([run, ...Object.values(check?.env ?? {})], scope.root, check?.isProbe);
}

function* pathFaults(key: string, path: string | undefined, scope: PlanScope, from = "."): Generator<string> {
  if (!path) return;
  const { root, evidenceDir } = scope;
  const roots = { root, scratch: SOME_SCRATCH };
  const target = SCRATCH_PREFIX.test(path) ? locate(path, roots) : resolve(locate(from, roots), path);
  // An absolute path would still name the working tree when the checks run on a copy.
  if (/^(?:\/|~\/|[A-Za-z]:[\\/])/.test(path) || !(isInside(root, target) || isInside(SOME_SCRATCH, target)))
    yield `${key}: expected a relative path inside the project, got ${quote(path)}. Example: src/app.js`;
  else if (isInside(join(root, evidenceDir), target))
    yield `${key}: ${quote(path)} is in the evidence folder, which only Crucible writes`;
}

/** The items whose `identity` an earlier item has. */
function repeats<Item>(items: Item[], identity: (item: Item) => unknown): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => seen.size === seen.add(identity(item)).size);
}

function* serviceFaults({ services, criteria }: Contract): Generator<string> {
  const names = Object.keys(services);
  const known =
    names.length > 0 ? `The plan has: ${names.join(", ")}` : "Example: services: { app: { run: node server.js } }";
  for (const name of repeats(names, portVariable))
    yield `services.${name}: another service also gives $${portVariable(name)}. Rename one`;
  for (const name of repeats(names, (one) => services[one]?.port ?? one))
    yield `services.${name}.port: another service has this port`;
  for (const check of criteria) {
    if ("http" in check && !names.includes(check.http.service))
      yield `${check.id}.http.service: there is no service ${quote(check.http.service)}. ${known}`;
  }
}

/** A request to a port that the pass does not hold may be answered by a server from before the change. */
function* strayPortFaults(contract: Contract): Generator<string> {
  const lines = shellLinesOf(contract);
  if (lines.some(({ run }) => STARTS_SERVER.test(run))) return;
  const services = Object.values(contract.services);
  const isHeld = (port: string): boolean =>
    services.some(
      ({ run, port: fixed }) =>
        String(fixed) === port || (run.includes(port) && (fixed !== undefined || /\$\{?PORT\b/.test(run))),
    );
  for (const { key, run } of lines) {
    const urls = commandsOf(run).flatMap(({ program, args }) => (program === "curl" || program === "wget" ? args : []));
    const port = urls.map((url) => LOOPBACK_URL.exec(url ?? "")?.[1]).find((found) => found && !isHeld(found));
    if (port === undefined) continue;
    yield `${key}: no service of this plan has port ${port}, so a server from before the change could answer. ` +
      `Start it as a service and use localhost:$PORT_APP, or declare it: services: { app: { run: npm start, port: ${port} } }`;
  }
}

/** What is wrong with a plan whose shape is right. */
export function* lintPlan(contract: Contract, body: string, scope: PlanScope): Generator<string> {
  const { criteria, refactor } = contract;
  for (const { id } of repeats(criteria, (check) => check.id.toLowerCase()))
    yield `${id}.id: an earlier criterion has this id. Ids name files, so they must differ by more than case`;
  yield* serviceFaults(contract);
  for (const key of ["protect", "edits", "absent"] as const)
    for (const path of contract[key] ?? []) yield* pathFaults(key, path, scope);
  for (const check of criteria)
    for (const { key, path, from } of kindOf(check).paths?.(check) ?? [])
      yield* pathFaults(`${check.id}.${key}`, path, scope, from);
  for (const { key, run, check } of shellLinesOf(contract))
    for (const fault of shellFaults(run, scope, check)) yield `${key}: ${fault}`;
  yield* strayPortFaults(contract);
  if (scope.allowedNeeds) yield* reachFaults(contract, scope.allowedNeeds);
  for (const check of criteria) for (const fault of expectationFaults(check)) yield `${check.id}.${fault}`;
  if (!refactor && !criteria.some(({ kind }) => kind === "change"))
    yield 'criteria: none has "kind: change". Add one that fails before the work and passes after, or say "refactor: true"';
  if (scope.needsBody && !REQUIRED_SKILLS.test(body))
    yield 'body: there is no "## Required Skills" section after the closing "---". List the skills there, or write "None."';
}
