import { existsSync } from "node:fs";
import { join } from "node:path";
import { Args, Flags } from "@oclif/core";
import { effectiveSettings, type Setting, settingsAt, under } from "../app/effective-settings.ts";
import { prepareGate } from "../evidence/activation.ts";
import { ACTIVE_SENTINEL } from "../project/controls.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { redactDeep } from "../evidence/redaction.ts";
import { settingsText, valueText } from "../views/settings.ts";
import { CONFIG_PATH, readConfigFile } from "../project/config.ts";
import { updateConfig, valueAt, valueFromText } from "../project/config-edits.ts";
import { UserError } from "../errors.ts";
import { acceptConfig } from "../project/accepted-config.ts";
import { adoptConfig } from "../project/executor-config.ts";
import { findRepository, type Repository } from "../git/checkout.ts";
import { noteUsersConfig, stateOfConfig } from "../session/agents-config.ts";
import { CrucibleCommand } from "./support/base.ts";

const USAGE =
  "Use one of: crucible config, config get <key>, config set <key> <value>, config unset <key>, config accept, config --verifier <backend>";
/** How many each action takes. */
const OPERANDS = { get: 1, set: 2, unset: 1, accept: 0 };

export default class Config extends CrucibleCommand {
  static override summary = "Show the settings and where each comes from, or change one";
  static override description =
    `Changes go to ${CONFIG_PATH}, and only if the result is valid. That file counts as code, so changing it makes a verdict stale. \`accept\` makes a config yours that came with a clone or that an executor wrote.`;
  static override examples = [
    "crucible config",
    "crucible config get tests",
    "crucible config set agents.oracle-auditor-3 codex",
    "crucible config set executorTools '[\"Bash(npm run build)\"]'",
    "crucible config unset timeouts.check",
    "crucible config --verifier both",
    "crucible config accept",
  ];
  static override args = {
    action: Args.string({ description: "What to do", options: Object.keys(OPERANDS), ignoreStdin: true }),
    key: Args.string({ description: "A setting, such as tests or timeouts.check", ignoreStdin: true }),
    value: Args.string({ description: "Text, a number, or JSON for a list", ignoreStdin: true }),
  };
  static override flags = {
    verifier: Flags.string({
      description: "Set who tries to refute findings: auto, both, or a backend",
      helpValue: "BACKEND",
    }),
  };

  async run(): Promise<{ settings: Setting[] }> {
    const { args, flags } = await this.parse(Config);
    // Not `openProject`, which needs a valid config: this is the command that repairs one.
    const repository = await findRepository(process.cwd());
    const { root } = repository;
    const { action, key, value } = args;
    const { verifier } = flags;
    if (action === undefined)
      return verifier === undefined
        ? this.show(effectiveSettings(root))
        : this.change(repository, "verifier", verifier);
    const operands = [key, value].filter((operand) => operand !== undefined);
    if (verifier !== undefined || operands.length !== OPERANDS[action as keyof typeof OPERANDS])
      throw new UserError(USAGE);
    if (key === undefined) return this.accept();
    if (action === "get") return this.show(settingsAt(root, key), key);
    return this.change(repository, key, value === undefined ? undefined : valueFromText(key, value));
  }

  private async accept(): Promise<{ settings: Setting[] }> {
    if (process.env.CRUCIBLE_ROLE) throw new UserError("Only the user can accept a config, not an agent in a role.");
    const project = await this.openProject();
    acceptConfig(project);
    adoptConfig(project);
    await noteUsersConfig(project);
    const shown = this.show(effectiveSettings(project.root));
    this.print(`Accepted ${CONFIG_PATH} on this machine. Runs and hooks may start the commands that it names.`);
    return shown;
  }

  private async change(repository: Repository, key: string, value: unknown): Promise<{ settings: Setting[] }> {
    const { root } = repository;
    // Unsetting a misspelt key is an error, unless that is how the file spells it.
    if (value === undefined && valueAt(readConfigFile(root), key) === undefined)
      return this.show(settingsAt(root, key));
    const before = stateOfConfig(repository);
    const config = updateConfig(root, { [key]: value }, ({ evidenceDir }) => {
      if (key !== "evidenceDir") return;
      const folder = join(root, evidenceDir);
      if (existsSync(join(root, ACTIVE_SENTINEL))) prepareGate(folder);
      else if (existsSync(folder)) prepareEvidenceRoot(folder);
    });
    acceptConfig({ ...repository, config });
    await noteUsersConfig(repository, before);
    this.print(`${value === undefined ? "Removed from" : "Saved in"} ${CONFIG_PATH}.`);
    return this.show(under(effectiveSettings(root), key));
  }

  /** The setting that was asked for by `key` is printed bare, for scripts. */
  private show(found: Setting[], key?: string): { settings: Setting[] } {
    const settings = found.map((setting) => ({ ...setting, value: redactDeep(setting.value) }));
    const asked = settings.find((setting) => setting.key === key);
    if (settings.length > 0) this.print(asked ? valueText(asked) : settingsText(settings));
    return { settings };
  }
}
