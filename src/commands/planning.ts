import { PhaseCommand } from "./support/phase.ts";

export default class Planning extends PhaseCommand {
  static override summary = "Write and lint a task's plan, and run none of it";
  static override examples = ['crucible planning "Add a /healthz endpoint"', "crucible planning"];
  protected readonly phase = "planning";
}
