import { appendFileSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { openProject } from "../../src/project/project.ts";
import { htmlReport } from "../../src/views/report/html.ts";
import { junitReport } from "../../src/views/report/junit.ts";
import { markdownReport } from "../../src/views/report/markdown.ts";
import { gatherReport } from "../../src/views/report/report-data.ts";
import { readStatus, statusText } from "../../src/views/status.ts";
import { forgeProject, inTurn, RIGHT, say, verdict, WRONG } from "../support/forge.ts";

export function programOnPath(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** Every view of a project's verdict, made in this process. */
export async function reportsOf({ root }, choice = {}) {
  const project = await openProject(root);
  const data = await gatherReport(project, choice);
  const status = statusText(await readStatus(project), 1000);
  return { html: await htmlReport(data), markdown: markdownReport(data), junit: junitReport(data), status };
}

export function tamper(project, path) {
  appendFileSync(join(project.root, path), "forged line\n");
}

/** Refused by a criterion, then by a reviewer who cites greet.sh, and then complete. */
export function threeAttemptProject() {
  const done = say({ status: "done", summary: "Done" });
  const blockers = [{ severity: "major", summary: "It swears", citation: "greet.sh:1" }];
  return forgeProject({
    roles: {
      executor: inTurn(`${WRONG}\n${done}`, `echo 'echo goodbye "$1" darn' > greet.sh\n${done}`, `${RIGHT}\n${done}`),
      "reviewer-b": inTurn(verdict("FAIL", { blockers }), verdict("PASS")),
    },
  });
}

export function citing(word, ...citations) {
  return verdict(word, { citations: ["evidence/prd/<run>/task.txt:1", ...citations] });
}
