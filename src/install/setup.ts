import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../machines/schemas/config.ts";
import { activationOf, enable } from "../evidence/activation.ts";
import { ACTIVE_SENTINEL } from "../project/controls.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { redact } from "../evidence/redaction.ts";
import { acceptConfig, unacceptedCommands } from "../project/accepted-config.ts";
import { isInstalled } from "../agents/call.ts";
import { setStandingConsent } from "../sandbox/consent.ts";
import { CONFIG_PATH, parseConfig } from "../project/config.ts";
import { updateConfig } from "../project/config-edits.ts";
import { requireUsersConfig } from "../project/executor-config.ts";
import { UserError } from "../errors.ts";
import { pluginRoot } from "../project/installation.ts";
import type { Project } from "../project/project.ts";
import { planWorkflow } from "./ci.ts";
import { requireWritable, writeRaw } from "./files.ts";
import { ALL_HOSTS, hostsInUse, recordPath } from "./hosts/hosts.ts";
import type { Installer } from "./hosts/installer.ts";
import { versionOf } from "./hosts/plugin-files.ts";
import { planOtherTools } from "./other-tools.ts";
import { findPrepare } from "./prepare.ts";
import { findProjectChecks, tryProjectChecks } from "./project-checks.ts";
import { describeSandbox } from "./sandbox-advice.ts";
import { globalRuleFile, globalRules, hasRules, localRuleFiles, planRules, projectRules } from "./rules.ts";

export type SetupChoices = Partial<Pick<Config, "assurance" | "tests" | "enforce" | "evidenceDir">>;

export interface SetupOptions {
  hosts: Installer[];
  /** Whose file gets the rules: the project's or the user's. */
  target: "local" | "global";
  force: boolean;
  ci: boolean;
  choices: SetupChoices;
  givesConsent: boolean;
  signal: AbortSignal;
  /** Told of a step that may take long. */
  onProgress: (line: string) => void;
}

/** The project's checks, and what to tell the user of them. */
interface TriedChecks {
  settings: Pick<Config, "checks" | "prepare">;
  said: string[];
}

/** Every check comes before the first change. Without a project there is only the user's own part to do. */
export async function setUp(found: Project | undefined, options: SetupOptions): Promise<string[]> {
  const project = found && withChoices(found, options.choices);
  const carryOut = await planSetup(project, options);
  const trial = project && (await tryChecks(project, options));
  // A trial can take minutes, and what the user wrote to these files meanwhile must not be lost.
  return (trial ? await planSetup(project, options) : carryOut)(trial);
}

async function planSetup(
  project: Project | undefined,
  { hosts, target, force, ci, choices, givesConsent }: SetupOptions,
): Promise<(trial: TriedChecks | undefined) => Promise<string[]>> {
  // Setup would run that config's `prepare`, and accept its commands.
  if (project) requireUsersConfig(project);
  const ruleSteps =
    project && target === "local"
      ? planProjectRules(project, hosts, force)
      : hosts.map((host) => planRules(globalRuleFile(host), globalRules(), force));
  const writeWorkflow = project && ci ? await planWorkflow(project.root, force) : undefined;
  const settleOtherTools = project && planOtherTools(project);
  for (const host of hosts) requireWritable(recordPath(host));
  if (project) requireWritable(join(project.root, CONFIG_PATH));
  const installSteps = await Promise.all(hosts.map((host) => planGate(host, project?.root ?? process.cwd())));
  // This refuses a folder that holds the user's files, and otherwise makes it. So it comes after every other check.
  if (project) prepareEvidenceRoot(project.evidenceRoot);

  return async (trial) => {
    const done: string[] = [];
    for (const install of installSteps) done.push(await install());
    done.push(...ruleSteps.flatMap((write) => write()));
    if (givesConsent) setStandingConsent(true);
    done.push(...(await describeSandbox()), ...(trial?.said ?? []));
    if (project) done.push(...activate(project, trial ? { ...choices, ...trial.settings } : choices));
    if (settleOtherTools) done.push(...(await settleOtherTools()));
    if (writeWorkflow) done.push(writeWorkflow());
    const record = { setupCompleted: true, setupVersion: versionOf(pluginRoot()), target, timestamp: new Date() };
    for (const host of hosts) writeRaw(recordPath(host), `${JSON.stringify(record, null, 2)}\n`);
    return done;
  };
}

/** Without `named`, from every host. The project stays on while another host's file holds the rules. */
export function uninstallLocal(root: string, named: Installer[] | undefined): string[] {
  const withRules = (): Installer[] => ALL_HOSTS.filter((host) => hasRules(host, root));
  const hosts = named ?? (withRules().length > 0 ? withRules() : hostsInUse(root));
  const steps = localRuleFiles(root, hosts).map((file) => planRules(file, undefined, false));
  const done = steps.flatMap((remove) => remove());
  const others = withRules().map(({ title }) => title);
  if (others.length === 0) rmSync(join(root, ACTIVE_SENTINEL), { force: true });
  return [
    ...done,
    others.length === 0
      ? "Crucible is off in this project. Its evidence and config are kept."
      : `Crucible stays on in this project for ${others.join(" and ")}, and so in every host that has its hooks.`,
    `To remove the hooks too, for every project: crucible setup --uninstall --global${(named ?? []).map(({ name }) => ` --host ${name}`).join("")}`,
  ];
}

export async function uninstallGlobal(named: Installer[] | undefined): Promise<string[]> {
  const recorded = ALL_HOSTS.filter((host) => existsSync(recordPath(host)));
  const hosts = named ?? (recorded.length > 0 ? recorded : hostsInUse(undefined));
  const steps = hosts.map((host) => ({ host, removeRules: planRules(globalRuleFile(host), undefined, false) }));
  const done: string[] = [];
  for (const { host, removeRules } of steps) {
    done.push(await host.uninstall(process.cwd()), ...removeRules());
    rmSync(recordPath(host), { force: true });
  }
  return done;
}

/** The rules follow the config, so a block that a teammate's host reads is brought up to date too. */
function planProjectRules(project: Project, hosts: Installer[], force: boolean): (() => string[])[] {
  const readers = ALL_HOSTS.filter((host) => hosts.includes(host) || hasRules(host, project.root));
  return localRuleFiles(project.root, readers).map((file) => planRules(file, projectRules(project, file), force));
}

async function planGate(host: Installer, cwd: string): Promise<() => Promise<string>> {
  if (isInstalled(host.name)) return host.planInstall(cwd);
  return async () =>
    `\`${host.name}\` is not on PATH, so no hook is installed to enforce the rules. The CLI works without it. ` +
    `Run \`crucible setup --host ${host.name}\` once ${host.title} is there.`;
}

function withChoices(project: Project, choices: SetupChoices): Project {
  const { config, faults } = parseConfig({ ...project.config, ...choices });
  if (!config) throw new UserError(faults.join("\n"));
  return { ...project, config, evidenceRoot: join(project.root, config.evidenceDir) };
}

/** Checks that the config names, even none, are the user's choice. A trial that cannot be made does not stop setup. */
async function tryChecks(project: Project, { signal, onProgress }: SetupOptions): Promise<TriedChecks | undefined> {
  const found = project.config.checks === undefined ? await findProjectChecks(project) : {};
  if (Object.keys(found).length === 0) return undefined;
  onProgress(`Trying the project's checks on a copy: ${Object.values(found).join(", ")}`);
  const heading = `These checks will run in every proof. Change them under "checks" in ${CONFIG_PATH}.`;
  const build = project.config.prepare === undefined ? await findPrepare(project, found.tests ?? "") : undefined;
  const added = build === undefined ? {} : { prepare: build };
  const opening = [heading, ...(build ? [`  prepare (${build}): runs first, since the tests load its output`] : [])];
  try {
    const prepared = { ...project, config: { ...project.config, ...added } };
    const { checks, tried } = await tryProjectChecks(prepared, found, { signal });
    const lines = tried.map(({ name, run, summary }) => `  ${name} (${run}): ${summary}`);
    return { settings: { ...added, checks }, said: [...opening, ...lines] };
  } catch (error) {
    if (signal.aborted || !(error instanceof UserError)) throw error;
    return { settings: { ...added, checks: found }, said: [...opening, `They could not be tried: ${error.message}`] };
  }
}

function activate(project: Project, changes: Partial<Config>): string[] {
  const accepted = unacceptedCommands(project).map((command) => `  ${redact(command)}`);
  acceptConfig({ ...project, config: updateConfig(project.root, changes) });
  enable(project);
  const { assurance, tests, enforce } = project.config;
  const state = activationOf(project.root) === "active" ? "on" : "set up, though CRUCIBLE_DISABLE keeps it off,";
  return [
    ...(accepted.length > 0 ? ["Accepted on this machine, from the config:", ...accepted] : []),
    `Crucible is ${state} in this project: assurance ${assurance}, tests ${tests}, enforce ${enforce}.`,
  ];
}
