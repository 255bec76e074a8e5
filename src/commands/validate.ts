import { type Validation, validate } from "../workflows/checking/validate.ts";
import { whileHolding } from "../project/holder.ts";
import { printableLine } from "../views/terminal.ts";
import { CheckingCommand, planFlag } from "./support/checking.ts";

export default class Validate extends CheckingCommand {
  static override summary = "Run a plan's checks on the code as it is, and keep the captures";
  static override description =
    "It calls no agent, changes no code and starts no run. Exits 0 when every check passes, and 2 otherwise. A pass is not a completion.";
  static override examples = ["crucible validate", "crucible validate --plan smoke.md"];
  static override flags = { plan: planFlag };

  async run(): Promise<Validation> {
    const { flags } = await this.parse(Validate);
    const validation = await this.checking((project, signal) =>
      whileHolding(project, "validate", () => validate(project, flags.plan, signal)),
    );
    this.print(`Evidence: ${printableLine(validation.evidence)}/`);
    this.print("These are checks only: with no baseline and no review, they complete nothing.");
    return validation;
  }
}
