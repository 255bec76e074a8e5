import { existsSync } from "node:fs";
import { join } from "node:path";
import { Args } from "@oclif/core";
import chalk from "chalk";
import type { Activation } from "../../machines/activation.ts";
import { effectiveSettings, type Setting, settingsAt, under } from "../app/effective-settings.ts";
import { UserError } from "../errors.ts";
import { activationOf, disable, enable, prepareGate } from "../evidence/activation.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { redactDeep } from "../evidence/redaction.ts";
import { CONFIG_PATH, findRepository, type Repository } from "../git/checkout.ts";
import { acceptConfig, unacceptedCommands } from "../project/accepted-config.ts";
import { updateConfig, valueAt, valueFromText } from "../project/config-edits.ts";
import { readConfigFile } from "../project/config.ts";
import { ACTIVE_SENTINEL, stateOfConfig } from "../project/controls.ts";
import { adoptConfig } from "../project/executor-config.ts";
import { noteUsersConfig } from "../session/agents-config.ts";
import { printableLine } from "../views/terminal.ts";
import { command, print, projectHere, valueFlag } from "./support/base.ts";

const VALUE_COLUMN = 14;
const USAGE =
  "Use one of: crucible config, config get <key>, config set <key> <value>, config unset <key>, config accept, config --verifier <backend>";
/** How many each action takes. */
const OPERANDS = { get: 1, set: 2, unset: 1, accept: 0 };

export const configCommand = command({
  summary: "Show the settings and where each comes from, or change one",
  description: `Changes go to ${CONFIG_PATH}, and only if the result is valid. That file counts as code, so changing it makes a verdict stale. \`accept\` makes a config yours that came with a clone or that an executor wrote.`,
  examples: [
    "crucible config",
    "crucible config get tests",
    "crucible config set agents.oracle-auditor-3 codex",
    "crucible config set executorTools '[\"Bash(npm run build)\"]'",
    "crucible config unset timeouts.check",
    "crucible config --verifier both",
    "crucible config accept",
  ],
  args: {
    action: Args.string({ description: "What to do", options: Object.keys(OPERANDS) }),
    key: Args.string({ description: "A setting, such as tests or timeouts.check" }),
    value: Args.string({ description: "Text, a number, or JSON for a list" }),
  },
  flags: {
    verifier: valueFlag("BACKEND", "Set who tries to refute findings: auto, both, or a backend"),
  },
  async run({ args, flags }): Promise<{ settings: Setting[] }> {
    // Not `openProject`, which needs a valid config: this is the command that repairs one.
    const repository = await findRepository(process.cwd());
    const { root } = repository;
    const { action, key, value } = args;
    const { verifier } = flags;
    if (action === undefined)
      return verifier === undefined ? show(effectiveSettings(root)) : change(repository, "verifier", verifier);
    const operands = [key, value].filter((operand) => operand !== undefined);
    if (verifier !== undefined || operands.length !== OPERANDS[action as keyof typeof OPERANDS])
      throw new UserError(USAGE);
    if (key === undefined) return accept();
    if (action === "get") return show(settingsAt(root, key), key);
    return change(repository, key, value === undefined ? undefined : valueFromText(key, value));
  },
});

async function accept(): Promise<{ settings: Setting[] }> {
  if (process.env.CRUCIBLE_ROLE) throw new UserError("Only the user can accept a config, not an agent in a role.");
  const project = await projectHere();
  acceptConfig(project);
  adoptConfig(project);
  await noteUsersConfig(project);
  const shown = show(effectiveSettings(project.root));
  print(`Accepted ${CONFIG_PATH} on this machine. Runs and hooks may start the commands that it names.`);
  return shown;
}

async function change(repository: Repository, key: string, value: unknown): Promise<{ settings: Setting[] }> {
  const { root } = repository;
  // Unsetting a misspelt key is an error, unless that is how the file spells it.
  if (value === undefined && valueAt(readConfigFile(root), key) === undefined) return show(settingsAt(root, key));
  const before = stateOfConfig(repository);
  const config = updateConfig(root, { [key]: value }, ({ evidenceDir }) => {
    if (key !== "evidenceDir") return;
    const folder = join(root, evidenceDir);
    if (existsSync(join(root, ACTIVE_SENTINEL))) prepareGate(folder);
    else if (existsSync(folder)) prepareEvidenceRoot(folder);
  });
  acceptConfig({ ...repository, config });
  await noteUsersConfig(repository, before);
  print(`${value === undefined ? "Removed from" : "Saved in"} ${CONFIG_PATH}.`);
  return show(under(effectiveSettings(root), key));
}

/** The setting that was asked for by `key` is printed bare, for scripts. */
function show(found: Setting[], key?: string): { settings: Setting[] } {
  const settings = found.map((setting) => ({ ...setting, value: redactDeep(setting.value) }));
  const asked = settings.find((setting) => setting.key === key);
  if (settings.length > 0) print(asked ? valueText(asked) : settingsText(settings));
  return { settings };
}

export const enableCommand = command({
  summary: "Switch Crucible's hooks on in this project",
  description:
    "Makes .crucible/active, removes the kill switch, and accepts the config on this machine. Commit .crucible/active to switch the hooks on for everyone who has the plugin.",
  examples: ["crucible enable"],
  async run(): Promise<{ activation: Activation }> {
    const project = await projectHere();
    enable(project);
    const accepted = unacceptedCommands(project).map((line) => `  ${printableLine(line)}`);
    acceptConfig(project);
    if (accepted.length > 0) print(["Hooks may now run what the config names:", ...accepted].join("\n"));
    const activation = activationOf(project.root);
    print(
      activation === "active"
        ? "Crucible is on in this project. Switch it off with: crucible disable"
        : "The project is enabled, but CRUCIBLE_DISABLE=1 keeps the hooks off. Unset it and start the agent again.",
    );
    return { activation };
  },
});

export const disableCommand = command({
  summary: "Switch Crucible's hooks off in this project",
  description: "Makes the kill switch, .crucible/disabled. Evidence stays, and the CLI goes on working.",
  examples: ["crucible disable"],
  async run(): Promise<{ activation: Activation }> {
    const repository = await findRepository(process.cwd());
    disable(repository);
    print("Crucible is off in this project. Switch it on again with: crucible enable");
    return { activation: activationOf(repository.root) };
  },
});

function settingsText(settings: Setting[]): string {
  const width = Math.max(...settings.map(({ key }) => key.length));
  const row = (setting: Setting): string =>
    `${setting.key.padEnd(width)}  ${valueText(setting).padEnd(VALUE_COLUMN)}  ${chalk.dim(`(${setting.source})`)}`;
  return settings.map(row).join("\n");
}

function valueText({ value }: Setting): string {
  return printableLine(typeof value === "string" ? value : JSON.stringify(value));
}
