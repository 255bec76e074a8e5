import { phaseCommand } from "./support/phase.ts";

export default phaseCommand("plan-and-execute", "Plan a task and carry it out, leaving the proof for later", {
  phase: "execute",
  description:
    "Stops once the change is made and its diff is scanned. It claims no completion: `crucible resume` validates and reviews the work.",
});
