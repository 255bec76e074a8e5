import { Flags } from "@oclif/core";
import { uninstallGlobal, uninstallLocal } from "../install/setup.ts";
import { findRepository } from "../project/project.ts";
import { projectFlags, SettingUpCommand } from "./support/setting-up.ts";

const PROJECT_FLAGS = Object.keys(projectFlags);

export default class Setup extends SettingUpCommand {
  static override summary = "Take this project from nothing to enforced";
  static override description =
    "Installs or refreshes the Claude Code plugin, writes the rules between two markers in CLAUDE.md, and switches Crucible on. The first time, on a terminal, it asks for the settings that no flag gives. Safe to run again.";
  static override examples = [
    "crucible setup",
    "crucible setup --tests allow --assurance partial --enforce runs",
    "crucible setup --ci github",
    "crucible setup --uninstall",
  ];
  static override flags = {
    local: Flags.boolean({ summary: "Put the rules in the project's CLAUDE.md (the default)", exclusive: ["global"] }),
    global: Flags.boolean({ summary: "Put the rules in ~/.claude/CLAUDE.md" }),
    force: Flags.boolean({ summary: "Replace a rule block that was edited, and with --ci the copy that CI runs" }),
    uninstall: Flags.boolean({
      summary: "Remove the rules and switch off. With --global: the global rules and the plugin",
      exclusive: PROJECT_FLAGS,
    }),
    ...projectFlags,
  };

  async run(): Promise<{ done: string[] }> {
    const { flags } = await this.parse(Setup);
    if (flags.uninstall && flags.global) return this.say(await uninstallGlobal());
    if (flags.uninstall) return this.say(uninstallLocal((await findRepository(process.cwd())).root));
    const needsProject = !flags.global || PROJECT_FLAGS.some((name) => name in flags);
    const project = await (needsProject ? this.openProject() : this.projectIfAny());
    return this.setUp(project, flags, { target: flags.global ? "global" : "local", force: flags.force });
  }
}
