import { PhaseCommand } from "./support/phase.ts";

export default class CodebaseAnalysis extends PhaseCommand {
  static override summary = "Inventory the repository and find the code that a task concerns";
  static override examples = ['crucible codebase-analysis "Add a /healthz endpoint"', "crucible codebase-analysis"];
  protected readonly phase = "codebase-analysis";
}
