import { Args, Flags } from "@oclif/core";
import { command, invocation, print } from "./support/base.ts";

/** Each asks this command what may come next, so none goes out of date. Where it offers nothing, the shell offers files. */
const SCRIPTS = {
  bash: `_crucible() { COMPREPLY=($(crucible completion bash --after "\${COMP_LINE:0:COMP_POINT}" | cut -f1)); }
complete -o default -F _crucible crucible`,
  zsh: `#compdef crucible
_crucible() {
  local -a offers=(\${\${(f)"$(crucible completion zsh --after "\${words[1,CURRENT]}")"}/$'\\t'/:})
  compset -P '--*='
  _describe word offers || _files
}
if [[ $funcstack[1] == _crucible ]]; then _crucible "$@"; else compdef _crucible crucible; fi`,
  fish: `function __crucible_offers
  set -l flag (commandline -ct | string match -r -- '^--[^=]*=')
  crucible completion fish --after (commandline -cp) | string replace -r -- '^' "$flag"
  or __fish_complete_path (commandline -ct)
end
complete -c crucible -f -a '(__crucible_offers)'`,
};

type Offer = [word: string, about?: string];

export const completionCommand = command({
  summary: "Print a completion script for bash, zsh or fish",
  description: "Put the line for your shell in its start-up file; in zsh, after compinit.",
  examples: [
    'eval "$(crucible completion bash)"',
    'eval "$(crucible completion zsh)"',
    "crucible completion fish | source",
  ],
  enableJsonFlag: false,
  args: { shell: Args.string({ description: "The shell", options: Object.keys(SCRIPTS), required: true }) },
  flags: { after: Flags.string({ description: "The line up to the cursor", hidden: true }) },
  async run({ args, flags }): Promise<void> {
    if (flags.after === undefined) return print(SCRIPTS[args.shell as keyof typeof SCRIPTS]);
    const words = flags.after.trimStart().split(/[\s=]+/);
    const begun = words.pop() ?? "";
    for (const offer of offersAfter(words)) if (offer[0].startsWith(begun)) print(offer.join("\t"));
  },
});

function offersAfter([, name, ...rest]: string[]): Offer[] {
  const commands = invocation.config.commands.map(({ id, summary }): Offer => [id, summary]);
  if (name === undefined) return commands;
  const { flags = {}, args = {} } = invocation.config.findCommand(name) ?? {};
  const shown = Object.values(flags).filter(({ hidden }) => !hidden);
  const open = shown.find((flag) => `--${flag.name}` === rest.at(-1));
  if (open?.type === "option") return (open.options ?? []).map((word) => [word]);
  return [
    ...(name === "explain" ? commands : []),
    ...Object.values(args).flatMap(({ options = [] }) => options.map((word): Offer => [word])),
    ...shown.map((flag): Offer => [`--${flag.name}`, flag.summary ?? flag.description]),
    ["--help", "Show the flags and examples"],
  ];
}
