import { phaseCommand } from "./support/phase.ts";

export default phaseCommand("documentation-research", "Find and store the documentation that a task relies on");
