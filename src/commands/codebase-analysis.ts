import { phaseCommand } from "./support/phase.ts";

export default phaseCommand("codebase-analysis", "Inventory the repository and find the code that a task concerns");
