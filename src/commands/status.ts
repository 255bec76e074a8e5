import { Flags } from "@oclif/core";
import type { RunList } from "../views/run-list.ts";
import { type ProjectStatus, readStatus, shortStatus, statusText } from "../views/status.ts";
import { screenWidth } from "../views/terminal.ts";
import { command, print, projectHere } from "./support/base.ts";

export const statusCommand = command({
  summary: "Show where the current run stands, and what to do next",
  description:
    "Gives the verdict, the files changed since, the checks, the review and the cost. Exits 0 whatever the verdict is; scripts should use `crucible verify`.",
  examples: ["crucible status", "crucible status --all", "crucible status --short"],
  flags: {
    all: Flags.boolean({
      description: "List the runs of every kind, newest first, and add up their proofs, defects and cost",
      exclusive: ["short"],
    }),
    short: Flags.boolean({ description: "Print one line, for a status bar" }),
  },
  async run({ flags }): Promise<ProjectStatus | RunList> {
    const project = await projectHere();
    if (flags.all) {
      const { listRuns, runListText } = await import("../views/run-list.ts");
      const list = listRuns(project);
      print(runListText(list, screenWidth()));
      return list;
    }
    const status = await readStatus(project);
    print(flags.short ? shortStatus(status) : statusText(status, screenWidth()));
    return status;
  },
});
