import { phaseCommand } from "./support/phase.ts";

export default phaseCommand("validation", "Run the criteria and the validator's probes on the work");
