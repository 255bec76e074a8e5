import { UserError } from "../errors.ts";
import { send } from "../session/checkout.ts";
import { CrucibleCommand } from "./support/base.ts";
import { callingSession } from "./support/driving.ts";
import { hookCall } from "./support/hook-call.ts";

export default class Pause extends CrucibleCommand {
  static override summary = "Typed in a session: let turns end without a proof, until /crucible:prove";
  static override description =
    "A proof under way halts. The guard stays on, and a push still needs a proof. For every session, use `crucible config set enforce push`.";
  static override examples = [
    { description: "Typed as /crucible:pause. A terminal has no turns to pause", command: "crucible pause" },
  ];

  async run(): Promise<{ isPaused: true }> {
    await this.parse(Pause);
    const project = await this.openProject();
    const session = hookCall() && callingSession(project);
    if (!session) {
      throw new UserError(
        "Only the user can pause, by typing /crucible:pause in a session where Crucible is on. For every session: crucible config set enforce push",
      );
    }
    await send(project, session.id, { type: "user.paused" });
    this.print(
      "Crucible is paused. Turns end without a proof until you type /crucible:prove. A push is still proved first.",
    );
    return { isPaused: true };
  }
}
