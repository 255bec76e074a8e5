import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import fastGlob from "fast-glob";
import type { RunCriterion } from "../../../machines/schemas/plan.ts";
import { redact } from "../../evidence/redaction.ts";
import { messageOf } from "../../errors.ts";
import { MAX_STREAM_BYTES } from "../../process/processes.ts";
import { leadsOutside, locate, type PassContext, SCRATCH_PREFIX } from "../pass-context.ts";

const MAX_ARTIFACTS = 20;
const MAX_NAME_LENGTH = 120;

async function readArtifact(path: string, context: PassContext): Promise<string | Uint8Array> {
  if (leadsOutside(path, context)) throw new Error("it links out of the project");
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > MAX_STREAM_BYTES) throw new Error("it is over 10 MB");
  const bytes = readFileSync(path);
  const text = bytes.toString();
  const redacted = redact(text, context.secrets);
  if (redacted === text) return bytes;
  if (bytes.includes(0)) throw new Error("it is binary and holds a secret");
  return redacted;
}

/** Flattening can give two paths one name, as can a file system that ignores case. */
function claimName(id: string, path: string, usedNames: Set<string>): string {
  const flat = path.replace(/[^\w.-]+/g, "-").slice(-MAX_NAME_LENGTH);
  let name = `${id}--${flat}`;
  for (let copy = 2; usedNames.has(name.toLowerCase()); copy++) name = `${id}--${copy}-${flat}`;
  usedNames.add(name.toLowerCase());
  return name;
}

/** Stores the files that a criterion's `artifacts` name, and says what became of each. */
export async function* keepArtifacts(check: RunCriterion, context: PassContext): AsyncGenerator<string> {
  const seen = new Set<string>();
  for (const glob of check.artifacts ?? []) {
    const cwd = SCRATCH_PREFIX.test(glob) ? context.scratch : locate(check.cwd ?? ".", context);
    const options = { followSymbolicLinks: false, onlyFiles: false, markDirectories: true, suppressErrors: true };
    const ignore = ["**/node_modules/**"];
    const found = fastGlob.sync(glob.replace(SCRATCH_PREFIX, "") || "**", { ...options, cwd, ignore });
    const sources = found.filter((source) => !source.endsWith("/")).sort();
    if (sources.length === 0) yield `${glob} is not kept: no file matches`;
    for (const source of sources) {
      const path = resolve(cwd, source);
      if (seen.has(path)) continue;
      if (seen.add(path).size > MAX_ARTIFACTS) {
        yield `${source} is not kept: it and any later files are past the limit of ${MAX_ARTIFACTS}`;
        return;
      }
      const keep = (content: string | Uint8Array): Promise<string> =>
        context.store(claimName(check.id, redact(source, context.secrets), context.usedNames), content);
      yield await readArtifact(path, context).then(
        async (content) => `${source} is kept as ${await keep(content)}`,
        (error: unknown) => `${source} is not kept: ${messageOf(error)}`,
      );
    }
  }
}
