import { Flags } from "@oclif/core";
import type { Report } from "../../machines/schemas/report.ts";
import { hostSession } from "../app/session/turn.ts";
import { UserError } from "../errors.ts";
import { DrivingCommand } from "./support/driving.ts";

export default class Next extends DrivingCommand {
  static override summary = "For the agent in a Claude Code session: advance the run, and print what to do now";
  static override description =
    "Carries out the slash command that the user typed. Otherwise it continues the session's run, remediates its refusal, or starts a run for the work already done.";
  static override examples = ["crucible next", 'crucible next --cannot "The API key for the sandbox is missing"'];
  static override flags = {
    cannot: Flags.string({
      description: "Say why the plan cannot be carried out, which halts the run",
      helpValue: "REASON",
    }),
  };

  async run(): Promise<Report | { overall: "NOTHING_TO_PROVE" }> {
    const { flags } = await this.parse(Next);
    const session = hostSession(await this.openProject());
    if (!session) {
      throw new UserError(
        process.env.CLAUDE_CODE_SESSION_ID
          ? "Crucible's hooks are not at work in this session. The user can start them with /crucible:enable, and /crucible:doctor says what is missing."
          : 'This command is for the agent in a Claude Code session. In a terminal, use `crucible forge "<task>"` or `crucible resume`.',
      );
    }
    const report = await this.inSession(session, { cannot: flags.cannot });
    if (!report) this.print("Nothing to prove: this session has changed no file.");
    return report ?? { overall: "NOTHING_TO_PROVE" };
  }
}
