import { type Pruned, prune } from "../gate/prune.ts";
import { whileHolding } from "../project/holder.ts";
import { counted, few } from "../views/terminal.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class Prune extends CrucibleCommand {
  static override summary = "Remove local evidence that a proof file holds, and kept trees that nothing needs";
  static override description =
    "It changes nothing that git tracks, and `crucible fix` unpacks the proofs again. Only what a proof keeps as a hash is gone for good: documentation sources, large screenshots, and the journals of earlier attempts. Refused and unfinished tasks are left alone.";
  static override examples = ["crucible prune", "crucible prune --json"];

  async run(): Promise<Pruned> {
    await this.parse(Prune);
    const project = await this.openProject();
    const pruned = await whileHolding(project, "prune", () => prune(project));
    const { removed, damaged, freedBytes } = pruned;
    const trees = `${Math.ceil(freedBytes / 1024).toLocaleString("en")} KB of kept trees`;
    const didNothing = removed.length === 0 && freedBytes === 0;
    this.print(
      didNothing
        ? "Nothing to remove."
        : `Removed the local folders of ${counted(removed.length, "run")}, and ${trees}.`,
    );
    if (damaged.length > 0) {
      this.print(`Left, because they differ from their proofs: ${few(damaged, 5).join(", ")}\nNext: crucible fix`);
    }
    return pruned;
  }
}
