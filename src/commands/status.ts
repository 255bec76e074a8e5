import { Flags } from "@oclif/core";
import type { RunList } from "../views/run-list.ts";
import { readStatus, type ProjectStatus as RunStatus, shortStatus, statusText } from "../views/status.ts";
import { screenWidth } from "../views/terminal.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class ProjectStatus extends CrucibleCommand {
  static override summary = "Show where the current run stands, and what to do next";
  static override description =
    "Gives the verdict, the files changed since, the checks, the review and the cost. Exits 0 whatever the verdict is; scripts should use `crucible verify`.";
  static override examples = ["crucible status", "crucible status --all", "crucible status --short"];
  static override flags = {
    all: Flags.boolean({
      description: "List the runs of every kind, newest first, and add up their proofs, defects and cost",
      exclusive: ["short"],
    }),
    short: Flags.boolean({ description: "Print one line, for a status bar" }),
  };

  async run(): Promise<RunStatus | RunList> {
    const { flags } = await this.parse(ProjectStatus);
    const project = await this.openProject();
    if (flags.all) {
      const { listRuns, runListText } = await import("../views/run-list.ts");
      const list = listRuns(project);
      this.print(runListText(list, screenWidth()));
      return list;
    }
    const status = await readStatus(project);
    this.print(flags.short ? shortStatus(status) : statusText(status, screenWidth()));
    return status;
  }
}
