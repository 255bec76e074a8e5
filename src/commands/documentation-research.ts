import { PhaseCommand } from "./support/phase.ts";

export default class DocumentationResearch extends PhaseCommand {
  static override summary = "Find and store the documentation that a task relies on";
  static override examples = [
    'crucible documentation-research "Add a /healthz endpoint"',
    "crucible documentation-research",
  ];
  protected readonly phase = "documentation-research";
}
