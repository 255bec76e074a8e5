import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../machines/schemas/config.ts";
import { DEFAULT_HOST } from "../../machines/schemas/hosts.ts";
import { activationOf, enable } from "../evidence/activation.ts";
import { ACTIVE_SENTINEL } from "../project/controls.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { redact } from "../evidence/redaction.ts";
import { acceptConfig, unacceptedCommands } from "../project/accepted-config.ts";
import { isInstalled } from "../agents/call.ts";
import { giveStandingConsent } from "../sandbox/consent.ts";
import { parseConfig, readConfigFile } from "../project/config.ts";
import { updateConfig, valueAt } from "../project/config-edits.ts";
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
import { type SettledChecks, settleChecks, type TrialUser } from "./project-checks.ts";
import { askCommitProofs, askConsent } from "./questions.ts";
import { describeSandbox } from "../checks/find-sandbox.ts";
import { globalRuleFile, globalRules, hasRules, localRuleFiles, planRules, projectRules } from "./rules.ts";
import { CONFIG_PATH } from "../git/checkout.ts";

export type SetupChoices = Partial<Pick<Config, "assurance" | "tests" | "enforce" | "evidenceDir" | "commitProofs">>;

export interface SetupOptions extends TrialUser {
  hosts: Installer[];
  /** Whose file gets the rules: the project's or the user's. */
  target: "local" | "global";
  force: boolean;
  ci: boolean;
  choices: SetupChoices;
}

const TESTS_ALLOWED =
  "This project has a test suite, so the agent may run it and add to it. Tests never count as proof. To forbid them: crucible setup --tests forbid";
const TESTS_FORBIDDEN =
  "This project has a test suite, which the agent may not run. To let it: crucible setup --tests allow";

/** Every check comes before the first change. Without a project there is only the user's own part to do. */
export async function setUp(found: Project | undefined, given: SetupOptions): Promise<string[]> {
  const options = { ...given, choices: { ...given.choices } };
  if (given.ci) options.choices.commitProofs ??= found?.config.commitProofs ?? (await askCommitProofs(given.ask));
  const project = found && withChoices(found, options.choices);
  const carryOut = await planSetup(project, options);
  const trial = project && (await settleChecks(project, options));
  if (await askConsent(options.ask)) giveStandingConsent();
  if (!project || !trial) return carryOut(undefined);

  // A config that names checks was set up before, by someone who kept the default.
  const leavesTestsOpen = valueAt(readConfigFile(project.root), "tests") === undefined && !project.config.checks;
  const isUndecided = trial.hasSuite && !options.choices.tests && leavesTestsOpen;
  // An agent may run a bare `setup`, which must not loosen the settings of a project that is on.
  const allowsTests = isUndecided && !existsSync(join(project.root, ACTIVE_SENTINEL));
  const choices: SetupChoices = { ...options.choices, ...(allowsTests && { tests: "allow" }) };
  // A trial can take minutes, and what the user wrote to these files meanwhile must not be lost.
  const done = await (await planSetup(withChoices(project, choices), { ...options, choices }))(trial);
  return isUndecided ? [...done, allowsTests ? TESTS_ALLOWED : TESTS_FORBIDDEN] : done;
}

async function planSetup(
  project: Project | undefined,
  { hosts, target, force, ci, choices }: SetupOptions,
): Promise<(trial: SettledChecks | undefined) => Promise<string[]>> {
  // Setup would run that config's `prepare`, and accept its commands.
  if (project) requireUsersConfig(project);
  // The rules follow the config, so a block that a teammate's host reads is brought up to date too.
  const readers = ALL_HOSTS.filter((host) => hosts.includes(host) || (project && hasRules(host, project.root)));
  const ruleSteps =
    project && target === "local"
      ? localRuleFiles(project.root, readers).map((file) => planRules(file, projectRules(project, file), force))
      : hosts.map((host) => planRules(globalRuleFile(host), globalRules(), force));
  const writeWorkflow = project && ci ? await planWorkflow(project, hosts[0]?.name ?? DEFAULT_HOST, force) : undefined;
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
    done.push(...(await describeSandbox()), ...(trial?.said ?? []));
    if (project) done.push(...activate(project, { ...choices, ...trial?.settings }));
    if (settleOtherTools) done.push(...(await settleOtherTools()));
    if (writeWorkflow) done.push(...(await writeWorkflow()));
    const record = { setupCompleted: true, setupVersion: versionOf(pluginRoot()), target, timestamp: new Date() };
    for (const host of hosts) writeRaw(recordPath(host), `${JSON.stringify(record, null, 2)}\n`);
    return done;
  };
}

/** Without `named`, from every host. The project stays on while another host's file holds the rules. */
export function uninstallLocal(root: string, named: Installer[] | undefined): string[] {
  const withRules = (): Installer[] => ALL_HOSTS.filter((host) => hasRules(host, root));
  const hosts = named ?? (withRules().length > 0 ? withRules() : hostsInUse(root));
  const steps = localRuleFiles(root, hosts).map((file) => planRules(file));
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
  const steps = hosts.map((host) => ({ host, removeRules: planRules(globalRuleFile(host)) }));
  const done: string[] = [];
  for (const { host, removeRules } of steps) {
    done.push(await host.uninstall(process.cwd()), ...removeRules());
    rmSync(recordPath(host), { force: true });
  }
  return done;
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

function activate(project: Project, changes: Record<string, unknown>): string[] {
  const accepted = unacceptedCommands(project).map((command) => `  ${redact(command)}`);
  // Even an empty config marks the change that sets Crucible up, whose files need no proof.
  const isFirst = ![CONFIG_PATH, ACTIVE_SENTINEL].some((path) => existsSync(join(project.root, path)));
  if (isFirst) writeRaw(join(project.root, CONFIG_PATH), "{}\n");
  acceptConfig({ ...project, config: updateConfig(project.root, changes) });
  enable(project);
  const { assurance, tests, enforce } = project.config;
  const state = activationOf(project.root) === "active" ? "on" : "set up, though CRUCIBLE_DISABLE keeps it off,";
  return [
    ...(accepted.length > 0 ? ["Accepted on this machine, from the config:", ...accepted] : []),
    `Crucible is ${state} in this project: assurance ${assurance}, tests ${tests}, enforce ${enforce}.`,
  ];
}
