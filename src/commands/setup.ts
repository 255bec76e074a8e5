import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { sep } from "node:path";
import { Flags, type Interfaces } from "@oclif/core";
import chalk from "chalk";
import { configSchema, MINIMUM_ASSURANCES, testsPolicySchema } from "../../machines/schemas/config.ts";
import { HOST_NAMES, type HostName, typedCommand } from "../../machines/schemas/hosts.ts";
import { UserError } from "../errors.ts";
import { activationOf } from "../evidence/activation.ts";
import { findRepository, NotARepositoryError } from "../git/checkout.ts";
import { git } from "../git/git.ts";
import { diagnose, type Diagnosis } from "../install/doctor.ts";
import { hostsInUse, hostsNamed, installedHosts } from "../install/hosts/hosts.ts";
import { type Ask, askOnTerminal } from "../install/questions.ts";
import { setUp, type SetupChoices, uninstallGlobal, uninstallLocal } from "../install/setup.ts";
import { isInside } from "../project/paths.ts";
import type { Project } from "../project/project.ts";
import { counted } from "../text/phrases.ts";
import { printable } from "../views/terminal.ts";
import { answer, command, interruptible, invocation, print, projectHere, projectUnless } from "./support/base.ts";

const { assurance, tests, enforce, evidenceDir } = configSchema.shape;

const projectFlags = {
  ci: Flags.option({ options: ["github"], summary: "Also write a workflow that judges pull requests" })(),
  "commit-proofs": Flags.boolean({
    allowNo: true,
    summary:
      "Commit proofs, which CI replays with no model key. That is the default with --ci. With --no-commit-proofs, CI judges",
  }),
  assurance: Flags.option({ options: MINIMUM_ASSURANCES, summary: assurance.description })(),
  tests: Flags.option({ options: testsPolicySchema.options, summary: tests.description })(),
  enforce: Flags.option({ options: enforce.unwrap().options, summary: enforce.description })(),
  "evidence-dir": Flags.string({ summary: evidenceDir.description, helpValue: "DIR" }),
};

const hostFlag = Flags.option({
  options: HOST_NAMES,
  multiple: true,
  summary:
    "The agent program to act on. By default those that are set up here, or else Claude Code or the only one installed",
})();

interface SetupFlags extends Partial<Interfaces.InferredFlags<typeof projectFlags>> {
  host?: HostName[];
  global?: boolean;
  force?: boolean;
}

async function setUpAndSay(project: Project | undefined, flags: SetupFlags): Promise<{ done: string[] }> {
  const named = {
    assurance: flags.assurance,
    tests: flags.tests,
    enforce: flags.enforce,
    evidenceDir: flags["evidence-dir"],
    commitProofs: flags["commit-proofs"],
  };
  const choices: SetupChoices = Object.fromEntries(Object.entries(named).filter(([, value]) => value !== undefined));
  const hosts = flags.host ? hostsNamed(flags.host) : hostsInUse(project?.root);
  const asks = process.stdin.isTTY && process.stderr.isTTY && !invocation.isJson;
  const ask: Ask = (question, ...rest) => askOnTerminal(printable(question), ...rest);
  const done = await interruptible((signal) =>
    setUp(project, {
      target: flags.global ? "global" : "local",
      force: flags.force === true,
      choices,
      hosts,
      ask: asks ? ask : undefined,
      ci: flags.ci !== undefined,
      signal,
      onProgress: (line) => invocation.isJson || process.stderr.write(`${printable(line)}\n`),
    }),
  );
  for (const { name, title } of flags.host ? [] : installedHosts().filter((other) => !hosts.includes(other))) {
    done.push(`${title} is installed too. To set Crucible up in it: crucible setup --host ${name}`);
  }
  const places = hosts.map(({ name, title }) => `${title} (or type ${typedCommand(name, "forge")} <task>)`);
  const inProject = `ask for a change in ${places.join(" or ")}, or make one and run: crucible prove "<task>"`;
  const next = project ? inProject : "crucible enable, in a project";
  return say(done, `\nNext: ${next}`);
}

function say(done: string[], ...closing: string[]): { done: string[] } {
  print(printable([...done, ...closing].join("\n")));
  return { done };
}

const PROJECT_FLAGS = Object.keys(projectFlags);

export const setupCommand = command({
  summary: "Set Crucible up in this project, and switch it on",
  description:
    "Installs or refreshes the gate in Claude Code, Codex or Gemini CLI, writes the rules between two markers in that host's own file, finds and tries the project's checks, accepts the config and switches Crucible on. It asks only when a check fails or has no command, or when there is no sandbox. Safe to run again.",
  examples: [
    "crucible setup",
    "crucible setup --host codex",
    "crucible setup --tests allow --assurance partial --enforce runs",
    "crucible setup --ci github",
    "crucible setup --uninstall",
  ],
  flags: {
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
  },
  async run({ flags }): Promise<{ done: string[] }> {
    const named = flags.host && hostsNamed(flags.host);
    if (flags.uninstall && flags.global) return say(await uninstallGlobal(named));
    if (flags.uninstall) return say(uninstallLocal((await findRepository(process.cwd())).root, named));
    const needsProject = !flags.global || PROJECT_FLAGS.some((name) => name in flags);
    const project = await (needsProject ? projectHere() : projectUnless(NotARepositoryError));
    return setUpAndSay(project, flags);
  },
});

export const stackNewCommand = command({
  summary: "Bootstrap this folder as a Crucible project",
  description: "Runs `git init` if there is no repository yet, and then does all that `setup` does.",
  examples: ["crucible stack-new", "crucible stack-new --tests allow --ci github"],
  flags: { host: hostFlag, ...projectFlags },
  async run({ flags }): Promise<{ done: string[] }> {
    const project = await projectUnless(NotARepositoryError);
    // The guard keeps an agent from changing settings through `setup`, and this must not be a way round it.
    if (project && activationOf(project.root) === "active" && PROJECT_FLAGS.some((name) => name in flags)) {
      throw new UserError("This project is set up already. Give those flags to `crucible setup`.");
    }
    if (!project) await startRepository(process.cwd());
    return setUpAndSay(await projectHere(), flags);
  },
});

async function startRepository(root: string): Promise<void> {
  if (isInside(root, realpathSync(homedir())) || root.split(sep).includes(".git")) {
    throw new UserError(`${root} is no place for a new repository. Make a folder for the project, and run this there.`);
  }
  await git({ root }, ["init", "--quiet"]);
  print(printable(`Made a git repository in ${root}.`));
}

const COLOURS = { ok: "green", failed: "red", skipped: "dim" } as const;

export const doctorCommand = command({
  summary: "Check the installation and this project, and say how to mend each fault",
  description:
    "Checks the runtime, git, the config, the sandbox, the agent programs, activation and the evidence, and for each host its version, the plugin, a hook firing and the rule block. It changes nothing and calls no model. Exits 0 or 2.",
  examples: ["crucible doctor", "crucible doctor --host codex", "crucible doctor --json"],
  flags: { host: hostFlag },
  async run({ flags }): Promise<{ ok: boolean; checks: Diagnosis[] }> {
    const checks = await diagnose(process.cwd(), flags.host && hostsNamed(flags.host));
    const failed = checks.filter(({ status }) => status === "failed").length;
    for (const { name, status, detail, remedy } of checks) {
      const text = printable(remedy ? `${detail}\nRemedy: ${remedy}` : detail).replaceAll("\n", `\n${" ".repeat(25)}`);
      print(`${chalk[COLOURS[status]](status.padEnd(8))} ${name.padEnd(15)} ${text}`);
    }
    const tally = failed > 0 ? `${counted(failed, "check")} failed.` : `All ${checks.length} checks passed.`;
    return answer({ ok: failed === 0, checks }, `\n${tally}`);
  },
});
