// npm run bench -- [--quick] [--keep] [row ...]
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { activationOf } from "../../src/evidence/activation.ts";
import { prepareEvidenceRoot } from "../../src/evidence/folders.ts";
import { openProject } from "../../src/project/project.ts";
import { writeFiles } from "../support/project.ts";
import { background } from "./background.ts";
import { daily } from "./daily.ts";
import { passBuilds, passStart } from "./passes.ts";
import { prove } from "./proofs.ts";
import { committedTasks, flood, forge, largeForge, verifiers } from "./forges.ts";
import { hooks } from "./hook-overhead.ts";
import { indexing, log, skills } from "./libraries.ts";
import type { Figure, Row } from "./measure.ts";
import { branch, start, stop, verify } from "./repositories.ts";

const ROWS: Record<string, Row> = {
  start,
  verify,
  stop,
  branch,
  forge,
  prove,
  "large-forge": largeForge,
  history: committedTasks,
  "pass-start": passStart,
  "pass-builds": passBuilds,
  skills,
  indexing,
  log,
  flood,
  verifiers,
  hooks,
  daily,
  background,
};
const MOST_MB = 200;

export async function main() {
  const { values, positionals } = parseArgs({
    options: { quick: { type: "boolean" }, keep: { type: "boolean" } },
    allowPositionals: true,
  });
  const unknown = positionals.find((name) => !Object.hasOwn(ROWS, name));
  if (unknown !== undefined)
    throw new Error(`There is no row ${unknown}. The rows are ${Object.keys(ROWS).join(", ")}.`);
  const rounds = (usual) => (values.quick ? Math.ceil(usual / 3) : usual);
  const figures: Figure[] = [];
  let summary = "";
  const print = (line) => {
    summary += `${line}\n`;
    console.log(line);
  };
  print(`${cpus().length} cores of ${cpus()[0].model} at load ${loadavg()[0].toFixed(1)}, Node ${process.version}.\n`);
  print("| Work | Size | ms | Ratio | Limit | Peak MB | |\n|---|--:|--:|---|--:|--:|---|");
  for (const name of positionals.length > 0 ? positionals : Object.keys(ROWS)) {
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), `crucible-bench-${name}-`)));
    try {
      for await (const figure of ROWS[name]({ scratch, rounds })) {
        const missed = misses(figure, figures);
        if (missed.length > 0) process.exitCode = 1;
        figures.push(figure);
        print(lineOf(figure, missed));
      }
    } finally {
      if (values.keep) console.error(`Kept ${scratch}`);
      else rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  await keepAsEvidence(summary, figures);
}

function misses({ name, size = 0, ms, ratio, limit = Infinity, peakMb = 0 }: Figure, earlier: Figure[]) {
  const tenth = earlier.find((other) => other.name === name && other.size === size / 10);
  const checks = {
    time: ratio <= limit,
    memory: peakMb <= MOST_MB,
    growth: !tenth || (ms <= 10 * tenth.ms && peakMb <= 10 * (tenth.peakMb ?? 0)),
  };
  return Object.keys(checks).filter((check) => !checks[check]);
}

function lineOf({ name, size, ms, ratio, unit, limit, peakMb }: Figure, missed: string[]) {
  const verdict = missed.length > 0 ? `MISSED: ${missed.join(", ")}` : "";
  const cells = [
    name,
    size?.toLocaleString("en"),
    ms.toFixed(0),
    `${ratio.toFixed(2)} ${unit}`,
    limit,
    peakMb?.toFixed(0),
  ];
  return `| ${[...cells, verdict].join(" | ")} |`;
}

/** When it was started in a project that has opted in. npm moves to the checkout, and says where it came from. */
async function keepAsEvidence(summary: string, figures: Figure[]) {
  const project = await openProject(process.env.INIT_CWD ?? process.cwd()).catch(() => undefined);
  if (!project || activationOf(project.root) === "inactive") return;
  prepareEvidenceRoot(project.evidenceRoot);
  writeFiles(join(project.evidenceRoot, "performance"), {
    "SUMMARY.md": `# Performance\n\n${summary}`,
    "figures.json": JSON.stringify(figures, null, 2),
  });
}
