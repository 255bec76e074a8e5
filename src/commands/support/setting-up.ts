import { Flags, type Interfaces } from "@oclif/core";
import { configSchema, MINIMUM_ASSURANCES, testsPolicySchema } from "../../../machines/schemas/config.ts";
import { hostsInUse, INSTALLERS, installedHosts } from "../../install/hosts/hosts.ts";
import { type Ask, askOnTerminal } from "../../install/questions.ts";
import { type SetupChoices, type SetupOptions, setUp } from "../../install/setup.ts";
import { printable } from "../../views/terminal.ts";
import { NotARepositoryError } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";
import { HOST_NAMES, type HostName } from "../../../machines/schemas/hosts.ts";
import { typedCommand } from "../../session/host-session.ts";
import { CrucibleCommand } from "./base.ts";
import { interruptible } from "./interruptible.ts";

const { assurance, tests, enforce, evidenceDir } = configSchema.shape;

export const projectFlags = {
  ci: Flags.option({ options: ["github"], summary: "Also write a workflow that judges pull requests" })(),
  "commit-proofs": Flags.boolean({
    allowNo: true,
    summary: "Commit proofs, which CI replays with no model key. That is the default with --ci. Otherwise CI judges",
  }),
  assurance: Flags.option({ options: MINIMUM_ASSURANCES, summary: assurance.description })(),
  tests: Flags.option({ options: testsPolicySchema.options, summary: tests.description })(),
  enforce: Flags.option({ options: enforce.unwrap().options, summary: enforce.description })(),
  "evidence-dir": Flags.string({ summary: evidenceDir.description, helpValue: "DIR" }),
};

export const hostFlag = Flags.option({
  options: HOST_NAMES,
  multiple: true,
  summary:
    "The agent program to act on. By default those that are set up here, or else Claude Code or the only one installed",
})();

type ProjectFlags = Partial<Omit<Interfaces.InferredFlags<typeof projectFlags>, "json">> & { host?: HostName[] };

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
      commitProofs: flags["commit-proofs"],
    };
    const choices: SetupChoices = Object.fromEntries(Object.entries(named).filter(([, value]) => value !== undefined));
    const hosts = flags.host ? [...new Set(flags.host)].map((name) => INSTALLERS[name]) : hostsInUse(project?.root);
    const asks = process.stdin.isTTY && process.stderr.isTTY && !this.jsonEnabled();
    const ask: Ask = (question, ...rest) => askOnTerminal(printable(question), ...rest);
    const done = await interruptible((signal) =>
      setUp(project, {
        ...options,
        choices,
        hosts,
        ask: asks ? ask : undefined,
        ci: flags.ci !== undefined,
        signal,
        onProgress: (line) => this.logToStderr(printable(line)),
      }),
    );
    for (const { name, title } of flags.host ? [] : installedHosts().filter((other) => !hosts.includes(other))) {
      done.push(`${title} is installed too. To set Crucible up in it: crucible setup --host ${name}`);
    }
    const places = hosts.map(({ name, title }) => `${title} (or type ${typedCommand(name, "forge")} <task>)`);
    const next = project ? `ask for a change in ${places.join(" or ")}` : "crucible enable, in a project";
    return this.say(done, `\nNext: ${next}`);
  }

  protected say(done: string[], ...closing: string[]): { done: string[] } {
    this.print(printable([...done, ...closing].join("\n")));
    return { done };
  }
}
