import { PhaseCommand } from "./support/phase.ts";

export default class ReviewerConsensus extends PhaseCommand {
  static override summary = "Have three reviewers judge the work";
  static override examples = ['crucible reviewer-consensus "Add a /healthz endpoint"', "crucible reviewer-consensus"];
  protected readonly phase = "consensus";
}
