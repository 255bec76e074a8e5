import { phaseCommand } from "./support/phase.ts";

export default phaseCommand("oracle-review", "Run the plan's baseline, and have three auditors review the plan", {
  phase: "plan-review",
});
