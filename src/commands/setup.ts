import { existsSync } from "node:fs";
import { join } from "node:path";
import { Flags } from "@oclif/core";
import { configSchema, testsPolicySchema } from "../../machines/schemas/config.ts";
import { ASSURANCES } from "../../machines/schemas/roles.ts";
import { START_COMMAND } from "../gate/next-command.ts";
import { askChoices, hasTestSuite } from "../install/questions.ts";
import { type Choices, setUp, uninstallGlobal, uninstallLocal } from "../install/setup.ts";
import { printable } from "../views/terminal.ts";
import { CONFIG_PATH } from "../workspace/config.ts";
import { findRepository, NotARepositoryError, type Project } from "../workspace/project.ts";
import { CrucibleCommand } from "./support/base.ts";

const { assurance, tests, enforce, evidenceDir } = configSchema.shape;
const exclusive = ["uninstall"];

export default class Setup extends CrucibleCommand {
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
    uninstall: Flags.boolean({ summary: "Remove the rules and switch off. With --global: your rules and the plugin" }),
    ci: Flags.option({
      options: ["github"],
      summary: "Also write a workflow that verifies pull requests",
      exclusive,
    })(),
    assurance: Flags.option({ options: ASSURANCES, summary: `${assurance.description}`, exclusive })(),
    tests: Flags.option({ options: testsPolicySchema.options, summary: `${tests.description}`, exclusive })(),
    enforce: Flags.option({ options: enforce.unwrap().options, summary: `${enforce.description}`, exclusive })(),
    "evidence-dir": Flags.string({ summary: `${evidenceDir.description}`, helpValue: "DIR", exclusive }),
  };

  async run(): Promise<{ done: string[] }> {
    const { flags } = await this.parse(Setup);
    if (flags.uninstall) {
      return this.say(
        flags.global ? await uninstallGlobal() : uninstallLocal((await findRepository(process.cwd())).root),
      );
    }
    const { assurance, tests, enforce, "evidence-dir": evidenceDir } = flags;
    const given: Choices = Object.fromEntries(
      Object.entries({ assurance, tests, enforce, evidenceDir }).filter(([, value]) => value !== undefined),
    );
    const needsProject = !flags.global || flags.ci !== undefined || Object.keys(given).length > 0;
    const project = await this.findProject(needsProject);
    const isNew = project !== undefined && !existsSync(join(project.root, CONFIG_PATH));
    const asks = isNew && process.stdin.isTTY && process.stderr.isTTY && !this.jsonEnabled();
    const choices = asks ? await askChoices(project, given) : given;
    const target = flags.global ? "global" : "local";
    const done = await setUp(project, { target, force: flags.force, ci: flags.ci !== undefined, choices });
    if (isNew && !choices.tests && (await hasTestSuite(project.root))) {
      done.push(
        "This project has a test suite, which the agent may not run. Recommended: crucible setup --tests allow",
      );
    }
    const next = project ? `${START_COMMAND}, or /crucible:forge in Claude Code` : "crucible enable, in a project";
    return this.say(done, `\nNext: ${next}`);
  }

  private async findProject(isNeeded: boolean): Promise<Project | undefined> {
    return this.openProject().catch((error: unknown) => {
      if (isNeeded || !(error instanceof NotARepositoryError)) throw error;
      return undefined;
    });
  }

  private say(done: string[], ...closing: string[]): { done: string[] } {
    this.print(printable([...done, ...closing].join("\n")));
    return { done };
  }
}
