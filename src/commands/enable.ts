import type { Activation } from "../../machines/activation.ts";
import { activationOf, enable } from "../evidence/activation.ts";
import { acceptConfig, unacceptedCommands } from "../project/accepted-config.ts";
import { printableLine } from "../views/terminal.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class Enable extends CrucibleCommand {
  static override summary = "Switch Crucible's hooks on in this project";
  static override description =
    "Makes .crucible/active, removes the kill switch, and accepts the config on this machine. Commit .crucible/active to switch the hooks on for everyone who has the plugin.";
  static override examples = ["crucible enable"];

  async run(): Promise<{ activation: Activation }> {
    await this.parse(Enable);
    const project = await this.openProject();
    enable(project);
    const accepted = unacceptedCommands(project).map((line) => `  ${printableLine(line)}`);
    acceptConfig(project);
    if (accepted.length > 0) this.print(["Hooks may now run what the config names:", ...accepted].join("\n"));
    const activation = activationOf(project.root);
    this.print(
      activation === "active"
        ? "Crucible is on in this project. Switch it off with: crucible disable"
        : "The project is enabled, but CRUCIBLE_DISABLE=1 keeps the hooks off. Unset it and start the agent again.",
    );
    return { activation };
  }
}
