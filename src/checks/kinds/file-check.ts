import { createReadStream, existsSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { FileCriterion } from "../../../machines/schemas/plan.ts";
import { messageOf } from "../../errors.ts";
import { MAX_STREAM_BYTES } from "../../process/processes.ts";
import { failedBecause, type Observation } from "../output/capture.ts";
import { soughtBy, textFaults } from "./matchers.ts";
import { leadsOutside, locate, type PassContext } from "../pass-context.ts";

async function observeFile({ file, expect = {} }: FileCriterion, context: PassContext): Promise<Observation> {
  const path = locate(file, context);
  const exists = existsSync(path);
  if (exists !== (expect.exists ?? true)) {
    return failedBecause(exists ? `expected no ${file}, but it exists` : `expected ${file} to exist, but it does not`);
  }
  if (!exists) return { facts: [["found", "nothing"]], sections: [], faults: [] };
  if (leadsOutside(path, context))
    return failedBecause(`expected ${file} to be in the project, but it links out of it`);
  const stats = statSync(path);
  if (!stats.isFile()) {
    const found = stats.isDirectory() ? "a folder" : "a special file";
    const faults = expect.content === undefined ? [] : [`expected ${file} to be a file with content, got ${found}`];
    return { facts: [["found", found]], sections: [], faults };
  }
  const facts: Observation["facts"] = [["found", `a file of ${stats.size} bytes`]];
  const bytes = await buffer(createReadStream(path, { end: MAX_STREAM_BYTES - 1 })).catch(messageOf);
  if (typeof bytes === "string") return failedBecause(`expected ${file} to be readable, got ${bytes}`);
  const text = bytes.toString();
  const droppedBytes = Math.max(0, stats.size - MAX_STREAM_BYTES);
  const faults = textFaults(file, expect.content, { text, truncated: droppedBytes > 0 }, context.timeoutSeconds * 1000);
  return { facts, sections: [{ title: "content", text, droppedBytes, sought: soughtBy(expect.content) }], faults };
}

export async function runFileCheck(check: FileCriterion, context: PassContext): Promise<Observation> {
  const started = performance.now();
  const seen = await observeFile(check, context);
  const duration = `${Math.round(performance.now() - started)} ms`;
  return { ...seen, facts: [["file", check.file], ...seen.facts, ["duration", duration]] };
}
