import { Flags } from "@oclif/core";
import { INSTALLERS } from "../install/hosts/hosts.ts";
import { uninstallGlobal, uninstallLocal } from "../install/setup.ts";
import { findRepository } from "../git/checkout.ts";
import { hostFlag, projectFlags, SettingUpCommand } from "./support/setting-up.ts";

const PROJECT_FLAGS = Object.keys(projectFlags);

export default class Setup extends SettingUpCommand {
  static override summary = "Set Crucible up in this project, and switch it on";
  static override description =
    "Installs or refreshes the gate in Claude Code, Codex or Gemini CLI, writes the rules between two markers in that host's own file, finds and tries the project's checks, accepts the config and switches Crucible on. It asks only when a check fails or has no command, or when there is no sandbox. Safe to run again.";
  static override examples = [
    "crucible setup",
    "crucible setup --host codex",
    "crucible setup --tests allow --assurance partial --enforce runs",
    "crucible setup --ci github",
    "crucible setup --uninstall",
  ];
  static override flags = {
    host: hostFlag,
    local: Flags.boolean({
      summary: "Put the rules in the project's CLAUDE.md, AGENTS.md or GEMINI.md (the default)",
      exclusive: ["global"],
    }),
    global: Flags.boolean({ summary: "Put the rules in your own file for that host, such as ~/.claude/CLAUDE.md" }),
    force: Flags.boolean({ summary: "Replace a rule block that was edited, and with --ci the copy that CI runs" }),
    uninstall: Flags.boolean({
      summary: "Remove the rules and switch off. With --global: the global rules and the hooks",
      exclusive: PROJECT_FLAGS,
    }),
    ...projectFlags,
  };

  async run(): Promise<{ done: string[] }> {
    const { flags } = await this.parse(Setup);
    const named = flags.host?.map((name) => INSTALLERS[name]);
    if (flags.uninstall && flags.global) return this.say(await uninstallGlobal(named));
    if (flags.uninstall) return this.say(uninstallLocal((await findRepository(process.cwd())).root, named));
    const needsProject = !flags.global || PROJECT_FLAGS.some((name) => name in flags);
    const project = await (needsProject ? this.openProject() : this.projectIfAny());
    return this.setUp(project, flags, { target: flags.global ? "global" : "local", force: flags.force });
  }
}
