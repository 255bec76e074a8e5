import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { DEFAULT_HOST } from "../../machines/schemas/hosts.ts";
import { FORGE_ROLES, programOf } from "../../machines/schemas/roles.ts";
import { WORKFLOWS } from "../../machines/workflows.ts";
import { isInstalled } from "../agents/call.ts";
import { settingsFor } from "../workflows/forge/cast.ts";
import { activationOf } from "../evidence/activation.ts";
import { NewerFormatError } from "../evidence/journal.ts";
import { Run } from "../evidence/run.ts";
import { kindOfRun, listRunIds } from "../evidence/run-ids.ts";
import { artifactGaps } from "../gate/recorded-files.ts";
import { redact } from "../evidence/redaction.ts";
import { ACCEPT_COMMAND, unacceptedCommands } from "../project/accepted-config.ts";
import { executorConfigProblem } from "../project/executor-config.ts";
import { ErrorWithRemedy, messageOf, UserError } from "../errors.ts";
import { pluginRoot } from "../project/installation.ts";
import { runProcess } from "../process/processes.ts";
import { CONFIG_PATH, findRepository } from "../git/checkout.ts";
import { openProject, type Project } from "../project/project.ts";
import { hostsInUse } from "./hosts/hosts.ts";
import { askProgram, type InstalledGate, type Installer, probeGuard } from "./hosts/installer.ts";
import { versionOf } from "./hosts/plugin-files.ts";
import { digest } from "./marked-block.ts";
import { otherToolObstacles } from "./other-tools.ts";
import { unfilledNote } from "./project-checks.ts";
import { globalRuleFile, globalRules, localRuleFile, projectRules } from "./rules.ts";
import { describeSandbox } from "../checks/find-sandbox.ts";

export interface Diagnosis {
  /** A check on Codex or Gemini has that host's name in front, as in `codex hook`. */
  name: string;
  /** A check is skipped when one that it depends on has failed. */
  status: "ok" | "failed" | "skipped";
  detail: string;
  remedy?: string;
}

const OLDEST_NODE = "v20.17";
const UPDATE = "Update Crucible";

type Check = <T>(name: string, input: T | undefined, remedy: string, look: Look<T>) => Promise<void>;
/** Returns what it saw, or throws. */
type Look<T> = (input: T) => Promise<string> | string;

/** Changes nothing. `named` takes the place of the hosts that are set up here. */
export async function diagnose(cwd: string, named?: Installer[]): Promise<Diagnosis[]> {
  const findings: Diagnosis[] = [];
  const check = checkInto(findings);
  const found: { root?: string; project?: Project } = {};
  await check("runtime", cwd, `Put bash and Node ${OLDEST_NODE} or later on PATH`, runtime);
  await check("git", cwd, "Install git 2.31 or later, and run `crucible stack-new` in the project", async () => {
    found.root = (await findRepository(cwd)).root;
    return `the project is ${found.root}`;
  });
  await check("config", found.root, `Correct ${CONFIG_PATH}`, async (root) => {
    found.project = await openProject(root);
    return config(found.project);
  });
  await check("checks", found.project, "On a terminal: crucible setup", projectChecks);
  await check("sandbox", cwd, "Try again", async () => (await describeSandbox()).join("\n"));
  const hosts = named ?? hostsInUse(found.root);
  const toCast = "Install the program, or: crucible config set agents.default <backend>";
  await check("agents", found.project, toCast, (project) => agents(project, hosts));
  for (const host of hosts) await diagnoseHost(findings, host, found.root ?? cwd, found.project);
  await check("other tools", found.project, "crucible setup", otherTools);
  await check("activation", found.project, "crucible enable", activation);
  await check("evidence", found.project, "crucible fix", evidence);
  return findings;
}

function checkInto(findings: Diagnosis[], prefix = ""): Check {
  return async (subject, input, usualRemedy, look) => {
    const name = prefix + subject;
    try {
      if (input === undefined) findings.push({ name, status: "skipped", detail: "needs a check that failed above" });
      else findings.push({ name, status: "ok", detail: await look(input) });
    } catch (error) {
      const remedy =
        error instanceof ErrorWithRemedy ? error.remedy : error instanceof NewerFormatError ? UPDATE : usualRemedy;
      findings.push({ name, status: "failed", detail: messageOf(error), remedy });
    }
  };
}

async function diagnoseHost(findings: Diagnosis[], host: Installer, cwd: string, project?: Project): Promise<void> {
  const check = checkInto(findings, host.name === DEFAULT_HOST ? "" : `${host.name} `);
  const setup = `crucible setup --host ${host.name}`;
  const isThere = isInstalled(host.name);
  const found: { isTooOld?: boolean; gate?: InstalledGate } = {};
  if (isThere) {
    await check("version", cwd, host.howToUpdate ?? `npm install -g ${host.npm}`, async () => {
      const version = /\d+\.\d+\.\d+/.exec((await askProgram(host.name, ["--version"], cwd)).stdout)?.[0];
      if (!version) throw new UserError(`\`${host.name} --version\` printed no version`);
      found.isTooOld = isOlder(version, host.version);
      if (!found.isTooOld) return `${host.title} ${version}`;
      throw new UserError(`${host.title} is at ${version}, and the oldest that is supported is ${host.version}`);
    });
  }
  await check("plugin", found.isTooOld ? undefined : cwd, setup, async () => {
    if (!isThere) throw new ErrorWithRemedy(`\`${host.name}\` is not on PATH`, `Install ${host.title}, then: ${setup}`);
    found.gate = await host.inspect(cwd);
    const [installed, ours] = [versionOf(found.gate.folder), versionOf(pluginRoot())];
    if (installed !== ours) throw new UserError(`it is at ${installed}, and this CLI is at ${ours}`);
    return `${installed}, from ${found.gate.folder}`;
  });
  await check("hook", found.gate, `Install Crucible again, then: ${setup}`, async (gate) => {
    await probeGuard(gate.guardHook());
    return "the installed guard ran, and denied a forbidden write";
  });
  await check("rules", project, setup, (opened) => rules(opened, host, setup));
}

function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, "en", { numeric: true }) < 0;
}

/** The hooks and the checks take these from PATH, whatever is running this. */
async function runtime(cwd: string): Promise<string> {
  const ask = async (command: string): Promise<string> => {
    const { exitCode, stdout } = await runProcess({ command, args: ["--version"], cwd, timeoutMs: 30_000 });
    if (exitCode !== 0) throw new UserError(`\`${command}\` is not on PATH, or does not run`);
    return stdout.trim();
  };
  const [node] = await Promise.all([ask("node"), ask("bash")]);
  if (isOlder(node, OLDEST_NODE)) throw new UserError(`Node ${node} is too old`);
  return `Node ${node} and bash`;
}

function config(project: Project): string {
  const problem = executorConfigProblem(project);
  if (problem) throw new ErrorWithRemedy(problem, ACCEPT_COMMAND);
  const unaccepted = unacceptedCommands(project).map((command) => redact(command));
  if (unaccepted.length > 0) {
    const detail = ["it names commands that you have not accepted on this machine:", ...unaccepted].join("\n");
    throw new ErrorWithRemedy(detail, `Read them, then: ${ACCEPT_COMMAND}`);
  }
  const { assurance, tests, enforce } = project.config;
  return `assurance ${assurance}, tests ${tests}, enforce ${enforce}`;
}

function projectChecks({ config: { checks, tests } }: Project): string {
  if (!checks && tests !== "forbid") return "the config names none, so the suites that the project declares run";
  const unfilled = Object.entries(checks ?? {}).flatMap(([name, given]) => (given === null ? unfilledNote(name) : []));
  if (unfilled.length > 0) throw new UserError(unfilled.join("\n"));
  return Object.keys(checks ?? {}).join(", ") || "none of the project's own run";
}

/** A role that the config leaves open goes to the session's own host. */
function agents(project: Project, hosts: Installer[]): string {
  const programs = hosts.flatMap(({ name }) => {
    const { cast } = settingsFor(project, { hostAgent: name });
    const missing = FORGE_ROLES.find((role) => !isInstalled(cast[role]));
    if (missing) throw new UserError(`the ${missing} needs \`${programOf(cast[missing])}\`, which is not on PATH`);
    return Object.values(cast).map(programOf);
  });
  return `${[...new Set(programs)].join(", ")}; signing in is not checked`;
}

function rules(project: Project, host: Installer, setup: string): string {
  const local = localRuleFile(project.root, host);
  const isLocal = local.blocks.length > 0;
  const file = isLocal ? local : globalRuleFile(host);
  if (file.blocks.length === 0) throw new UserError(`no ${basename(local.path)} holds Crucible's rules`);
  const wanted = digest(isLocal ? projectRules(project, file) : globalRules());
  if (file.blocks.length === 1 && file.blocks.every(({ body }) => digest(body) === wanted))
    return `up to date in ${file.path}`;
  const remedy = `${setup}${isLocal ? "" : " --global"} --force`;
  throw new ErrorWithRemedy(`the block in ${file.path} is out of date or edited`, remedy);
}

async function otherTools(project: Project): Promise<string> {
  const obstacles = await otherToolObstacles(project);
  if (obstacles.length === 0) return "git sees the proofs and the config, and no formatter would touch them";
  const remedies = new Set(obstacles.map(({ remedy }) => remedy));
  throw new ErrorWithRemedy(obstacles.map(({ problem }) => problem).join("\n"), [...remedies].join("\n"));
}

function activation(project: Project): string {
  if (process.env.CRUCIBLE_DISABLE === "1")
    throw new ErrorWithRemedy("CRUCIBLE_DISABLE is set", "unset CRUCIBLE_DISABLE");
  if (activationOf(project.root) !== "active") throw new UserError("Crucible is off in this project");
  if (listRunIds(project).length === 0 && !existsSync(join(project.evidenceRoot, "completion-gate"))) {
    const problem = `${project.config.evidenceDir}/completion-gate is missing, so no turn is held back`;
    throw new ErrorWithRemedy(problem, "crucible fix");
  }
  return "on in this project";
}

function evidence(project: Project): string {
  const ids = listRunIds(project);
  for (const id of ids) {
    const workflow = WORKFLOWS.find(({ kind }) => kind === kindOfRun(id));
    if (!workflow) throw new ErrorWithRemedy(`run ${id} is of a kind that this version does not know`, UPDATE);
    const [gap] = artifactGaps(Run.open(workflow, project, id));
    if (gap) throw new UserError(gap.reason);
  }
  return ids.length === 0 ? "no runs yet" : `every journal and hash holds (runs: ${ids.length})`;
}
