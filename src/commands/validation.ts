import { PhaseCommand } from "./support/phase.ts";

export default class Validation extends PhaseCommand {
  static override summary = "Run the criteria and the validator's probes on the work";
  static override examples = ['crucible validation "Add a /healthz endpoint"', "crucible validation"];
  protected readonly phase = "validation";
}
