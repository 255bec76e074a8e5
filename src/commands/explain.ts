import { Args, Flags } from "@oclif/core";
import { label } from "../text/mermaid-label.ts";
import { explanationDiagram } from "../views/explain/diagram.ts";
import { type Explanation, explain, MACHINES } from "../views/explain/explanation.ts";
import { explanationText } from "../views/explain/text.ts";
import { flowchart } from "../views/mermaid.ts";
import { screenWidth, wrapped } from "../views/terminal.ts";
import { UserError } from "../errors.ts";
import { CrucibleCommand } from "./support/base.ts";
import { PHASE_COMMANDS } from "./support/groups.ts";
import { didYouMean } from "./support/suggestion.ts";

/** Commands that send their events to a machine of another name. */
const BORROWERS: Record<string, string[]> = {
  forge: ["remediate", "resume", "trial", "plan-and-execute", "approve", "abandon", "next", ...PHASE_COMMANDS],
  review: ["ship"],
  session: ["pause"],
  activation: ["enable", "disable", "setup", "stack-new"],
};

export default class Explain extends CrucibleCommand {
  static override summary = "Show a command's phases, roles, artifacts and refusals";
  static override description =
    "All of it is read from the state machine that the command runs on. In a project, the present run's position is marked.";
  static override examples = [
    "crucible explain",
    "crucible explain autopilot",
    "crucible explain review --format mermaid",
  ];
  static override args = {
    command: Args.string({ description: "A command or a machine", default: "forge", ignoreStdin: true }),
  };
  static override flags = {
    format: Flags.option({ options: ["text", "mermaid"] as const })({ description: "How to draw it", default: "text" }),
  };

  async run(): Promise<Explanation | { machine: null; summary: string }> {
    const { args, flags } = await this.parse(Explain);
    const command = args.command.replace(/^\/?crucible:/, "");
    const machine = Object.keys(BORROWERS).find((name) => BORROWERS[name]?.includes(command)) ?? command;
    const project = await this.openProject().catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return undefined;
    });
    const explanation = explain(machine, project);
    if (!explanation) return this.explainSingleStep(command, flags.format);
    if (flags.format === "text" && machine !== command)
      this.print(`crucible ${command} runs on the ${machine} machine.\n`);
    this.print(flags.format === "text" ? explanationText(explanation, screenWidth()) : explanationDiagram(explanation));
    return explanation;
  }

  private explainSingleStep(command: string, format: "text" | "mermaid"): { machine: null; summary: string } {
    const machines = [...MACHINES.keys()];
    const summary = this.config.findCommand(command)?.summary;
    const choices = `The machines are ${machines.join(", ")}.`;
    if (summary === undefined) {
      const suggestion = didYouMean(command, [...machines, ...this.config.commandIDs]);
      throw new UserError(`There is no command or machine ${JSON.stringify(command)}. ${suggestion ?? choices}`);
    }
    const text = wrapped(`crucible ${command} is one step, with no machine: ${summary}. ${choices}`, screenWidth());
    this.print(format === "text" ? text.join("\n") : flowchart("TD", [`step[${label(command, summary)}]`]));
    return { machine: null, summary };
  }
}
