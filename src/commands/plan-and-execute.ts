import { PhaseCommand } from "./support/phase.ts";

export default class PlanAndExecute extends PhaseCommand {
  static override summary = "Plan a task and carry it out, leaving the proof for later";
  static override description =
    "Stops once the change is made and its diff is scanned. It claims no completion: `crucible resume` validates and reviews the work.";
  static override examples = ['crucible plan-and-execute "Add a /healthz endpoint"'];
  protected readonly phase = "execute";
}
