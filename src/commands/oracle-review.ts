import { PhaseCommand } from "./support/phase.ts";

export default class OracleReview extends PhaseCommand {
  static override summary = "Run the plan's baseline, and have three auditors review the plan";
  static override examples = ['crucible oracle-review "Add a /healthz endpoint"', "crucible oracle-review"];
  protected readonly phase = "plan-review";
}
