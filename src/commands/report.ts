import { writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Flags } from "@oclif/core";
import type { Verification } from "../gate/verify.ts";
import { ensureStateFolder } from "../git/checkout.ts";
import { evidenceGraph } from "../views/evidence-graph.ts";
import { htmlReport } from "../views/report/html.ts";
import { junitReport } from "../views/report/junit.ts";
import { markdownReport } from "../views/report/markdown.ts";
import { gatherReport, titleOf } from "../views/report/report-data.ts";
import { standingOf } from "../views/standing.ts";
import { printableLine, statusWord } from "../views/terminal.ts";
import { command, invocation, print, projectHere, valueFlag } from "./support/base.ts";
import { runIdFlag } from "./support/forge-flags.ts";
import { writeReportFile } from "./support/report-file.ts";

const WRITERS = { html: htmlReport, markdown: markdownReport, junit: junitReport };
type Format = keyof typeof WRITERS;
const FORMAT_OF_EXTENSION: Record<string, Format> = { ".html": "html", ".htm": "html", ".xml": "junit" };

interface Result extends Pick<Verification, "status" | "runId"> {
  format: Format;
  warnings: string[];
  out?: string;
  content?: string;
}

export const reportCommand = command({
  summary: "Write the evidence of this branch's tasks as HTML, Markdown or JUnit XML",
  description:
    "On a terminal it writes the page where git ignores it, and prints its address. The HTML is one offline file, and the Markdown fits a pull request comment. A report on stale or altered evidence says so at the top. Exits 0 whatever the verdict is.",
  examples: [
    "crucible report",
    "crucible report --out ../report.html",
    "crucible report --base main --format markdown | gh pr comment --body-file -",
    "crucible report --format junit --run-id 20270102T091002.553Z",
  ],
  flags: {
    format: Flags.option({ options: ["html", "markdown", "junit"] as const })({
      description:
        "By default html on a terminal or for an --out that ends in .html, junit for .xml, and otherwise markdown",
    }),
    out: valueFlag("FILE", "Write to this file, which git must not track, in place of stdout"),
    base: Flags.string({
      description:
        "Report on the branch's whole change since it left this git ref, with the verdict of `verify --base`",
      helpValue: "REF",
      exclusive: ["run-id"],
    }),
    "run-id": runIdFlag,
  },
  async run({ flags }): Promise<Result> {
    const { out } = flags;
    const isForReading = process.stdout.isTTY && !invocation.isJson && out === undefined && !flags.format;
    const usual = isForReading ? "html" : "markdown";
    const format = flags.format ?? FORMAT_OF_EXTENSION[extname(out ?? "").toLowerCase()] ?? usual;
    const project = await projectHere();
    const data = await gatherReport(project, { runId: flags["run-id"], base: flags.base });
    const content = await WRITERS[format](data);
    const { status, runId } = data.standing;
    const result = { status, runId, format, warnings: data.warnings };
    if (isForReading) {
      const page = join(ensureStateFolder(project), "report.html");
      writeFileSync(page, content, { mode: 0o600 });
      print(`${statusWord(status)}  ${printableLine(titleOf(data))}\nOpen in a browser: ${pathToFileURL(page).href}`);
      return { ...result, out: page };
    }
    if (out === undefined) {
      print(content.trimEnd());
      return { ...result, content };
    }
    const { isCode } = await writeReportFile(project, out, content);
    print(`Wrote ${printableLine(out)}`);
    if (!isCode) return { ...result, out };
    const warning = `Git does not ignore ${out}, so it counts as a change to the code and makes the verdict stale. Move it out of the project, or delete it when you are done.`;
    process.stderr.write(`crucible: ${printableLine(warning)}\n`);
    return { ...result, out, warnings: [...result.warnings, warning] };
  },
});

export const graphCommand = command({
  summary: "Draw a run's evidence tree in Mermaid",
  description:
    "Shows the folders that the run wrote in, each check's and vote's outcome, and any file that was altered since.",
  examples: ["crucible graph", "crucible graph --run-id 20270102T091002.553Z"],
  flags: { "run-id": runIdFlag },
  async run({ flags }): Promise<Pick<Verification, "status" | "runId"> & { mermaid: string }> {
    const { standing, run } = await standingOf(await projectHere(), flags["run-id"]);
    const mermaid = evidenceGraph(standing, run);
    print(mermaid);
    return { status: standing.status, runId: standing.runId, mermaid };
  },
});
