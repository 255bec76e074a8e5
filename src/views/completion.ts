import { shellWord } from "../shell-word.ts";

export interface CompletedFlag {
  name: string;
  description: string;
  /** What may follow it: these words, a file, any text, or nothing. */
  takes: readonly string[] | "file" | "text" | "nothing";
}

export interface CompletedCommand {
  name: string;
  summary: string;
  flags: CompletedFlag[];
  /** What its arguments may be, where that is a closed list. */
  words: readonly string[];
}

export const COMPLETION_SCRIPTS = { bash, zsh, fish };

/** Written for the bash 3.2 that macOS ships. */
function bash(commands: CompletedCommand[]): string {
  const values = commands.flatMap(({ name, flags }) =>
    flags.flatMap(({ name: flag, takes }) => {
      if (takes === "nothing") return [];
      return `    ${name}:--${flag}) ${typeof takes === "string" ? "return" : `words=${shellWord(takes.join(" "))}`} ;;`;
    }),
  );
  const words = commands.map(
    ({ name, flags, words: args }) =>
      `    ${name}:*) words=${shellWord([...args, ...flags.map((flag) => `--${flag.name}`)].join(" "))} ;;`,
  );
  return `_crucible() {
  local typed=\${COMP_WORDS[COMP_CWORD]} before=\${COMP_WORDS[COMP_CWORD-1]} command=\${COMP_WORDS[1]} words=
  COMPREPLY=()
  # Bash splits --flag=value into three words.
  if [ "$typed" = = ]; then typed=; elif [ "$before" = = ]; then before=\${COMP_WORDS[COMP_CWORD-2]}; fi
  [ "$COMP_CWORD" -gt 1 ] || command=
  case "$command:$before" in
    :*) words=${shellWord(commands.map(({ name }) => name).join(" "))} ;;
${[...values, ...words].join("\n")}
  esac
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}
complete -o default -F _crucible crucible`;
}

function zsh(commands: CompletedCommand[]): string {
  const specOf = ({ name, description, takes }: CompletedFlag): string => {
    const help = `[${description.replace(/[\\[\]:]/g, "\\$&")}]`;
    if (takes === "nothing") return `--${name}${help}`;
    return `--${name}=${help}:${name}:${takes === "file" ? "_files" : takes === "text" ? " " : `(${takes.join(" ")})`}`;
  };
  const cases = commands.map(({ name, flags, words }) => {
    const specs = [...flags.map(specOf), `*:argument:${words.length > 0 ? `(${words.join(" ")})` : "_files"}`];
    return `    ${name}) _arguments ${specs.map(shellWord).join(" ")} ;;`;
  });
  return `#compdef crucible
_crucible() {
  if (( CURRENT == 2 )); then
    local -a names=(
${commands.map(({ name, summary }) => `      ${shellWord(`${name}:${summary}`)}`).join("\n")}
    )
    _describe command names
    return
  fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
${cases.join("\n")}
  esac
}
if [[ $funcstack[1] == _crucible ]]; then _crucible "$@"; else compdef _crucible crucible; fi`;
}

function fish(commands: CompletedCommand[]): string {
  const text = (words: string): string => `'${words.replace(/[\\']/g, "\\$&")}'`;
  const valueOf = ({ takes }: CompletedFlag): string =>
    typeof takes === "string" ? { nothing: "", file: " -rF", text: " -x" }[takes] : ` -xa ${text(takes.join(" "))}`;
  const lines = commands.flatMap(({ name, summary, flags, words }) => {
    const inside = `complete -c crucible -n '__crucible_runs ${name}'`;
    return [
      `complete -c crucible -n __fish_use_subcommand -fa ${name} -d ${text(summary)}`,
      ...(words.length > 0 ? [`${inside} -fa ${text(words.join(" "))}`] : []),
      ...flags.map((flag) => `${inside} -l ${flag.name}${valueOf(flag)} -d ${text(flag.description)}`),
    ];
  });
  return `function __crucible_runs
  set -l words (commandline -opc)
  test "$words[2]" = $argv[1]
end
${lines.join("\n")}`;
}
