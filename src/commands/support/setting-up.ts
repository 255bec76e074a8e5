import { existsSync } from "node:fs";
import { join } from "node:path";
import { Flags, type Interfaces } from "@oclif/core";
import { configSchema, testsPolicySchema } from "../../../machines/schemas/config.ts";
import { ASSURANCES } from "../../../machines/schemas/roles.ts";
import { START_COMMAND } from "../../gate/next-command.ts";
import { askChoices, hasTestSuite } from "../../install/questions.ts";
import { type Choices, type SetupOptions, setUp } from "../../install/setup.ts";
import { printable } from "../../views/terminal.ts";
import { CONFIG_PATH } from "../../project/config.ts";
import { NotARepositoryError, type Project } from "../../project/project.ts";
import { CrucibleCommand } from "./base.ts";

const { assurance, tests, enforce, evidenceDir } = configSchema.shape;

export const projectFlags = {
  ci: Flags.option({ options: ["github"], summary: "Also write a workflow that verifies pull requests" })(),
  assurance: Flags.option({ options: ASSURANCES, summary: assurance.description })(),
  tests: Flags.option({ options: testsPolicySchema.options, summary: tests.description })(),
  enforce: Flags.option({ options: enforce.unwrap().options, summary: enforce.description })(),
  "evidence-dir": Flags.string({ summary: evidenceDir.description, helpValue: "DIR" }),
};

type ProjectFlags = Omit<Interfaces.InferredFlags<typeof projectFlags>, "json">;

export abstract class SettingUpCommand extends CrucibleCommand {
  protected async projectIfAny(): Promise<Project | undefined> {
    return this.openProject().catch((error: unknown) => {
      if (error instanceof NotARepositoryError) return undefined;
      throw error;
    });
  }

  protected async setUp(
    project: Project | undefined,
    flags: ProjectFlags,
    options: Pick<SetupOptions, "target" | "force">,
  ): Promise<{ done: string[] }> {
    const named = {
      assurance: flags.assurance,
      tests: flags.tests,
      enforce: flags.enforce,
      evidenceDir: flags["evidence-dir"],
    };
    const given: Choices = Object.fromEntries(Object.entries(named).filter(([, value]) => value !== undefined));
    const isNew = project !== undefined && !existsSync(join(project.root, CONFIG_PATH));
    const asks = isNew && process.stdin.isTTY && process.stderr.isTTY && !this.jsonEnabled();
    const choices = asks ? await askChoices(project, given) : given;
    const done = await setUp(project, { ...options, ci: flags.ci !== undefined, choices });
    if (isNew && !choices.tests && (await hasTestSuite(project.root))) {
      done.push(
        "This project has a test suite, which the agent may not run. Recommended: crucible setup --tests allow",
      );
    }
    const next = project ? `${START_COMMAND}, or /crucible:forge in Claude Code` : "crucible enable, in a project";
    return this.say(done, `\nNext: ${next}`);
  }

  protected say(done: string[], ...closing: string[]): { done: string[] } {
    this.print(printable([...done, ...closing].join("\n")));
    return { done };
  }
}
