import { Args, type Command } from "@oclif/core";
import { COMPLETION_SCRIPTS, type CompletedCommand, type CompletedFlag } from "../views/completion.ts";
import { CrucibleCommand } from "./support/base.ts";

type ShellName = keyof typeof COMPLETION_SCRIPTS;

const HELP_FLAG: CompletedFlag = { name: "help", description: "Show the flags and examples", takes: "nothing" };

export default class Completion extends CrucibleCommand {
  static override summary = "Print a completion script for bash, zsh or fish";
  static override description = "Put the line for your shell in its start-up file; in zsh, after compinit.";
  static override examples = [
    'eval "$(crucible completion bash)"',
    'eval "$(crucible completion zsh)"',
    "crucible completion fish | source",
  ];
  static override enableJsonFlag = false;
  static override args = {
    shell: Args.string({
      description: "The shell",
      options: Object.keys(COMPLETION_SCRIPTS),
      required: true,
      ignoreStdin: true,
    }),
  };

  async run(): Promise<void> {
    const { args } = await this.parse(Completion);
    const commands = this.config.commands.filter(({ hidden }) => !hidden);
    const names = commands.map(({ id }) => id);
    const completed = commands.map(
      ({ id, summary = "", flags, args: taken }): CompletedCommand => ({
        name: id,
        summary,
        flags: [
          ...Object.values(flags)
            .filter(({ hidden }) => !hidden)
            .map(completedFlag),
          HELP_FLAG,
        ],
        words: id === "explain" ? names : Object.values(taken).flatMap(({ options = [] }) => options),
      }),
    );
    this.print(COMPLETION_SCRIPTS[args.shell as ShellName](completed));
  }
}

function completedFlag(flag: Command.Flag.Cached): CompletedFlag {
  const about = { name: flag.name, description: flag.summary ?? flag.description ?? "" };
  if (flag.type === "boolean") return { ...about, takes: "nothing" };
  return { ...about, takes: flag.options ?? (/^(?:FILE|PATH|DIR)$/.test(String(flag.helpValue)) ? "file" : "text") };
}
