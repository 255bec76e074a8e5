import type { Activation } from "../../machines/activation.ts";
import { activationOf, disable } from "../evidence/activation.ts";
import { findRepository } from "../git/checkout.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class Disable extends CrucibleCommand {
  static override summary = "Switch Crucible's hooks off in this project";
  static override description =
    "Makes the kill switch, .crucible/disabled. Evidence stays, and the CLI goes on working.";
  static override examples = ["crucible disable"];

  async run(): Promise<{ activation: Activation }> {
    await this.parse(Disable);
    const repository = await findRepository(process.cwd());
    disable(repository);
    this.print("Crucible is off in this project. Switch it on again with: crucible enable");
    return { activation: activationOf(repository.root) };
  }
}
