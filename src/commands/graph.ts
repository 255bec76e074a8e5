import type { Verification } from "../gate/verify.ts";
import { evidenceGraph } from "../views/evidence-graph.ts";
import { standingOf } from "../views/standing.ts";
import { CrucibleCommand } from "./support/base.ts";
import { runIdFlag } from "./support/forge-flags.ts";

export default class Graph extends CrucibleCommand {
  static override summary = "Draw a run's evidence tree in Mermaid";
  static override description =
    "Shows the folders that the run wrote in, each check's and vote's outcome, and any file that was altered since.";
  static override examples = ["crucible graph", "crucible graph --run-id 20270102T091002.553Z"];
  static override flags = { "run-id": runIdFlag };

  async run(): Promise<Pick<Verification, "status" | "runId"> & { mermaid: string }> {
    const { flags } = await this.parse(Graph);
    const { standing, run } = await standingOf(await this.openProject(), flags["run-id"]);
    const mermaid = evidenceGraph(standing, run);
    this.print(mermaid);
    return { status: standing.status, runId: standing.runId, mermaid };
  }
}
