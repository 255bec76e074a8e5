import { Args, Flags } from "@oclif/core";
import { UserError } from "../errors.ts";
import { flowchart, label } from "../text/mermaid.ts";
import { explanationDiagram, explanationText } from "../views/explain/drawing.ts";
import { explain, type Explanation, MACHINES } from "../views/explain/explanation.ts";
import { screenWidth, wrapped } from "../views/terminal.ts";
import { command, invocation, print, projectUnless } from "./support/base.ts";
import { PHASE_COMMANDS } from "./support/help.ts";
import { didYouMean } from "./support/suggestion.ts";

/** Commands that send their events to a machine of another name. */
const BORROWERS: Record<string, string[]> = {
  forge: ["remediate", "resume", "trial", "plan-and-execute", "approve", "abandon", "next", ...PHASE_COMMANDS],
  review: ["ship"],
  session: ["pause"],
  activation: ["enable", "disable", "setup", "stack-new"],
};

export const explainCommand = command({
  summary: "Show a command's phases, roles, artifacts and refusals",
  description:
    "All of it is read from the state machine that the command runs on. In a project, the present run's position is marked.",
  examples: ["crucible explain", "crucible explain autopilot", "crucible explain review --format mermaid"],
  args: { command: Args.string({ description: "A command or a machine", default: "forge" }) },
  flags: {
    format: Flags.option({ options: ["text", "mermaid"] as const })({ description: "How to draw it", default: "text" }),
  },
  async run({ args, flags }): Promise<Explanation | { machine: null; summary: string }> {
    const command = args.command.replace(/^\/?crucible:/, "");
    const machine = Object.keys(BORROWERS).find((name) => BORROWERS[name]?.includes(command)) ?? command;
    const explanation = explain(machine, await projectUnless(UserError));
    if (!explanation) return explainSingleStep(command, flags.format);
    if (flags.format === "text" && machine !== command) print(`crucible ${command} runs on the ${machine} machine.\n`);
    print(flags.format === "text" ? explanationText(explanation, screenWidth()) : explanationDiagram(explanation));
    return explanation;
  },
});

function explainSingleStep(command: string, format: "text" | "mermaid"): { machine: null; summary: string } {
  const machines = [...MACHINES.keys()];
  const summary = invocation.config.findCommand(command)?.summary;
  const choices = `The machines are ${machines.join(", ")}.`;
  if (summary === undefined) {
    const suggestion = didYouMean(command, [...machines, ...invocation.config.commandIDs]);
    throw new UserError(`There is no command or machine ${JSON.stringify(command)}. ${suggestion ?? choices}`);
  }
  const text = wrapped(`crucible ${command} is one step, with no machine: ${summary}. ${choices}`, screenWidth());
  print(format === "text" ? text.join("\n") : flowchart("TD", [`step[${label(command, summary)}]`]));
  return { machine: null, summary };
}
