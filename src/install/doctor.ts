import { existsSync } from "node:fs";
import { join } from "node:path";
import { FORGE_ROLES, programOf } from "../../machines/schemas/roles.ts";
import { WORKFLOWS } from "../../machines/workflows.ts";
import { isInstalled } from "../agents/call.ts";
import { settingsFor } from "../workflows/forge/cast.ts";
import { activationOf } from "../evidence/activation.ts";
import { Run } from "../evidence/run.ts";
import { kindOfRun, listRunIds } from "../evidence/run-ids.ts";
import { artifactGaps } from "../gate/gate.ts";
import { claudeFolder } from "../project/claude-folder.ts";
import { CONFIG_PATH } from "../project/config.ts";
import { messageOf, UserError } from "../errors.ts";
import { pluginRoot } from "../project/installation.ts";
import { runProcess } from "../process/processes.ts";
import { findRepository, openProject, type Project } from "../project/project.ts";
import { probeGuard } from "./hook-probe.ts";
import { type InstalledPlugin, installedPlugin, versionOf } from "./plugin.ts";
import { globalRuleFile, globalRules, holdsRules, localRuleFile, projectRules } from "./rules.ts";
import { readSettings } from "./settings.ts";

export interface Finding {
  name: string;
  /** A check is skipped when one that it depends on has failed. */
  status: "ok" | "failed" | "skipped";
  detail: string;
  remedy?: string;
}

const OLDEST_NODE = "v20.17";
const SETUP = "crucible setup";

class Fault extends UserError {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

/** Changes nothing. Each check returns what it saw, or throws. */
export async function diagnose(cwd: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  async function check<T>(
    name: string,
    input: T | undefined,
    remedy: string,
    look: (input: T) => Promise<string> | string,
  ): Promise<void> {
    try {
      if (input === undefined) findings.push({ name, status: "skipped", detail: "needs a check that failed above" });
      else findings.push({ name, status: "ok", detail: await look(input) });
    } catch (error) {
      findings.push({
        name,
        status: "failed",
        detail: messageOf(error),
        remedy: error instanceof Fault ? error.remedy : remedy,
      });
    }
  }

  const found: { root?: string; project?: Project; plugin?: InstalledPlugin } = {};
  await check("runtime", cwd, `Put bash and Node ${OLDEST_NODE} or later on PATH`, runtime);
  await check("git", cwd, "Install git 2.31 or later, and run `crucible stack-new` in the project", async () => {
    found.root = (await findRepository(cwd)).root;
    return `the project is ${found.root}`;
  });
  await check("config", found.root, `Correct ${CONFIG_PATH}`, async (root) => {
    found.project = await openProject(root);
    const { assurance, tests, enforce } = found.project.config;
    return `assurance ${assurance}, tests ${tests}, enforce ${enforce}`;
  });
  await check("agents", found.project, "Install the program, or: crucible config set agents.default <backend>", agents);
  await check("plugin", found.root ?? cwd, SETUP, async (folder) => {
    found.plugin = await loadedPlugin(folder);
    return sameVersion(found.plugin);
  });
  await check("hook", found.plugin, `Install Crucible again, then: ${SETUP}`, (plugin) =>
    hook(plugin, found.root ?? cwd),
  );
  await check("rules", found.project, SETUP, rules);
  await check("activation", found.project, "crucible enable", activation);
  await check(
    "evidence",
    found.project,
    "Restore the files from git. If they are gone for good, remove that run's folder from runs/ and prove the work again",
    evidence,
  );
  return findings;
}

/** The hooks and the checks take these from PATH, whatever is running this. */
async function runtime(cwd: string): Promise<string> {
  const ask = async (command: string): Promise<string> => {
    const { exitCode, stdout } = await runProcess({ command, args: ["--version"], cwd, timeoutMs: 30_000 });
    if (exitCode !== 0) throw new UserError(`\`${command}\` is not on PATH, or does not run`);
    return stdout.trim();
  };
  const [node] = await Promise.all([ask("node"), ask("bash")]);
  if (node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0) throw new UserError(`Node ${node} is too old`);
  return `Node ${node} and bash`;
}

function agents(project: Project): string {
  const { cast } = settingsFor(project, {});
  const missing = FORGE_ROLES.find((role) => !isInstalled(cast[role]));
  if (missing) throw new UserError(`the ${missing} needs \`${programOf(cast[missing])}\`, which is not on PATH`);
  return `${[...new Set(Object.values(cast).map(programOf))].join(", ")}; signing in is not checked`;
}

async function loadedPlugin(cwd: string): Promise<InstalledPlugin> {
  if (!isInstalled("claude")) throw new Fault("`claude` is not on PATH", `Install Claude Code, then: ${SETUP}`);
  const plugin = await installedPlugin(cwd);
  if (!plugin) throw new UserError("it is not installed in Claude Code");
  if (!plugin.enabled) throw new Fault("it is disabled in Claude Code", "claude plugin enable crucible");
  if (plugin.errors.length > 0) throw new UserError(`Claude Code cannot load it: ${plugin.errors.join("; ")}`);
  return plugin;
}

function sameVersion({ folder }: InstalledPlugin): string {
  const [installed, ours] = [versionOf(folder), versionOf(pluginRoot())];
  if (installed !== ours) throw new UserError(`it is at ${installed}, and this CLI is at ${ours}`);
  return `${installed}, from ${folder}`;
}

async function hook({ folder }: InstalledPlugin, root: string): Promise<string> {
  const files = [
    join(root, ".claude/settings.local.json"),
    join(root, ".claude/settings.json"),
    join(claudeFolder(), "settings.json"),
  ];
  const nearest = files.find((file) => hooksAreOff(file) !== undefined);
  if (nearest && hooksAreOff(nearest))
    throw new Fault("Claude Code runs no hooks", `Remove "disableAllHooks" from ${nearest}`);
  const fault = await probeGuard(folder);
  if (fault) throw new UserError(fault);
  return "the installed guard ran, and denied a forbidden write";
}

function hooksAreOff(settingsFile: string): boolean | undefined {
  try {
    return readSettings(settingsFile).disableAllHooks;
  } catch (error) {
    throw new Fault(messageOf(error), `Correct ${settingsFile}`);
  }
}

function rules(project: Project): string {
  const local = localRuleFile(project.root);
  const isLocal = local.blocks.length > 0;
  const file = isLocal ? local : globalRuleFile();
  if (file.blocks.length === 0) throw new UserError("no CLAUDE.md holds Crucible's rules");
  if (holdsRules(file, isLocal ? projectRules(project, file) : globalRules())) return `up to date in ${file.path}`;
  throw new Fault(
    `the block in ${file.path} is out of date or edited`,
    `${SETUP}${isLocal ? "" : " --global"} --force`,
  );
}

function activation(project: Project): string {
  if (process.env.CRUCIBLE_DISABLE === "1") throw new Fault("CRUCIBLE_DISABLE is set", "unset CRUCIBLE_DISABLE");
  if (activationOf(project.root) !== "active") throw new UserError("Crucible is off in this project");
  if (listRunIds(project).length === 0 && !existsSync(join(project.evidenceRoot, "completion-gate"))) {
    throw new Fault(
      `${project.config.evidenceDir}/completion-gate is missing, so no turn is held back`,
      "crucible fix",
    );
  }
  return "on in this project";
}

function evidence(project: Project): string {
  const ids = listRunIds(project);
  for (const id of ids) {
    const workflow = WORKFLOWS.find(({ kind }) => kind === kindOfRun(id));
    if (!workflow) throw new Fault(`run ${id} is of a kind that this version does not know`, "Update Crucible");
    const [gap] = artifactGaps(Run.open(workflow, project, id));
    if (gap) throw new UserError(gap.reason);
  }
  return ids.length === 0 ? "no runs yet" : `every journal and hash holds (runs: ${ids.length})`;
}
