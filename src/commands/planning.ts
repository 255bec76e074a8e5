import { phaseCommand } from "./support/phase.ts";

export default phaseCommand("planning", "Write and lint a task's plan, and run none of it");
