import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../machines/schemas/config.ts";
import { activationOf, enable } from "../evidence/activation.ts";
import { ACTIVE_SENTINEL } from "../project/controls.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { claudeFolder } from "../project/claude-folder.ts";
import { CONFIG_PATH, parseConfig } from "../project/config.ts";
import { updateConfig } from "../project/config-edits.ts";
import { UserError } from "../errors.ts";
import { pluginRoot } from "../project/installation.ts";
import type { Project } from "../project/project.ts";
import { planWorkflow } from "./ci.ts";
import { requireWritable, writeRaw } from "./files.ts";
import { planPlugin, removePlugin, versionOf } from "./plugin.ts";
import { globalRuleFile, globalRules, localRuleFile, planRules, projectRules } from "./rules.ts";

export type Choices = Partial<Pick<Config, "assurance" | "tests" | "enforce" | "evidenceDir">>;

export interface SetupOptions {
  /** Whose CLAUDE.md gets the rules. */
  target: "local" | "global";
  force: boolean;
  ci: boolean;
  choices: Choices;
}

/** Every check comes before the first change. Without a project there is only the user's own part to do. */
export async function setUp(found: Project | undefined, options: SetupOptions): Promise<string[]> {
  const { target, force, ci, choices } = options;
  const project = found && withChoices(found, choices);
  const isLocal = project !== undefined && target === "local";
  const file = isLocal ? localRuleFile(project.root) : globalRuleFile();
  const writeRules = planRules(file, isLocal ? projectRules(project, file) : globalRules(), force);
  const writeWorkflow = project && ci ? await planWorkflow(project.root, force) : undefined;
  requireWritable(recordPath());
  if (project) requireWritable(join(project.root, CONFIG_PATH));
  const installPlugin = await planPlugin(project?.root ?? process.cwd());
  // The last check is also the first change.
  if (project) prepareEvidenceRoot(project.evidenceRoot);

  const done = [await installPlugin(), ...writeRules()];
  if (project) done.push(...activate(project, choices));
  if (writeWorkflow) done.push(writeWorkflow());
  const record = { setupCompleted: true, setupVersion: versionOf(pluginRoot()), target, timestamp: new Date() };
  writeRaw(recordPath(), `${JSON.stringify(record, null, 2)}\n`);
  return done;
}

export function uninstallLocal(root: string): string[] {
  const done = planRules(localRuleFile(root), undefined, false)();
  rmSync(join(root, ACTIVE_SENTINEL), { force: true });
  return [
    ...done,
    "Crucible is off in this project. Its evidence and config are kept.",
    "To remove the plugin too: crucible setup --uninstall --global",
  ];
}

export async function uninstallGlobal(): Promise<string[]> {
  const removeRules = planRules(globalRuleFile(), undefined, false);
  const done = [await removePlugin(process.cwd()), ...removeRules()];
  rmSync(recordPath(), { force: true });
  return done;
}

function recordPath(): string {
  return join(claudeFolder(), ".crucible-config.json");
}

function withChoices(project: Project, choices: Choices): Project {
  const { config, faults } = parseConfig({ ...project.config, ...choices });
  if (!config) throw new UserError(faults.join("\n"));
  return { ...project, config, evidenceRoot: join(project.root, config.evidenceDir) };
}

function activate(project: Project, choices: Choices): string[] {
  updateConfig(project.root, choices);
  enable(project);
  const { assurance, tests, enforce } = project.config;
  const state = activationOf(project.root) === "active" ? "on" : "set up, though CRUCIBLE_DISABLE keeps it off,";
  return [`Crucible is ${state} in this project: assurance ${assurance}, tests ${tests}, enforce ${enforce}.`];
}
