import { type Pruned, prune } from "../gate/prune.ts";
import { whileHolding } from "../project/holder.ts";
import { counted, few } from "../views/terminal.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class Prune extends CrucibleCommand {
  static override summary = "Remove the local evidence that no unmerged or unpushed work needs";
  static override description =
    "Crucible does this by itself for runs that are over 30 days old. It spares the current run, unfinished tasks, and runs whose change is on a branch, in a stash or in the working folder and not yet on the remote's trunk. It changes nothing that git tracks. What it removes is gone for good.";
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
      this.print(`Left, because they are damaged: ${few(damaged, 5).join(", ")}`);
    }
    return pruned;
  }
}
