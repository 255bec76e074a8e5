import { Flags } from "@oclif/core";
import type { Report } from "../../machines/schemas/report.ts";
import { UserError } from "../errors.ts";
import { send } from "../session/checkout.ts";
import { callingSession, DrivingCommand, type NothingToProve } from "./support/driving.ts";
import { hookCall } from "./support/hook-call.ts";

export default class Next extends DrivingCommand {
  static override summary = "For the agent in a session: do now what the end of the turn would do";
  static override description =
    "Continues the session's run, or proves the work done since its mark. The hooks do this by themselves when a turn ends.";
  static override examples = ["crucible next --ask", 'crucible next --cannot "The API key for the sandbox is missing"'];
  static override flags = {
    ask: Flags.boolean({
      description:
        "Let this turn end unproven, to put a question to the user. It has no effect where nobody can answer",
      exclusive: ["cannot"],
    }),
    cannot: Flags.string({
      description: "Say why the plan cannot be carried out, which halts the run",
      helpValue: "REASON",
    }),
  };

  async run(): Promise<Report | NothingToProve | { overall: "ASKING" }> {
    const { flags } = await this.parse(Next);
    if (flags.ask) return this.ask();
    if (!callingSession(await this.openProject())) {
      throw new UserError(
        process.env.CLAUDE_CODE_SESSION_ID
          ? "Crucible's hooks are not at work in this session. The user can start them with /crucible:enable, and /crucible:doctor says what is missing."
          : "This command is for the agent in a session. In a terminal, use `crucible prove` or `crucible resume`.",
      );
    }
    const report = await this.proving(() => ({ type: "next", cannot: flags.cannot, proof: hookCall()?.proof }));
    if (report.overall === "NOTHING_TO_PROVE") this.print("Nothing to prove: this session has changed no file.");
    return report;
  }

  /** The tool hook has noted the wish already, since a host's sandbox may keep this process from git or from writing. */
  private async ask(): Promise<{ overall: "ASKING" }> {
    await this.openProject()
      .then((project) => {
        const session = callingSession(project);
        return session && send(project, session.id, { type: "agent.asking" });
      })
      .catch(() => undefined);
    this.print("Now put your question to the user, say that the work is not complete, and end your turn.");
    return { overall: "ASKING" };
  }
}
