// What `crucible` starts, and where oclif looks for the commands.
import { loadBundle } from "../../process/bundles.ts";
import { nodeTooOld } from "../../process/node-version.ts";

const problem = nodeTooOld();
if (problem) {
  process.stderr.write(`crucible: ${problem}\n`);
  process.exit(1);
}

export const { main, COMMANDS } = loadBundle("cli.cjs") as Record<string, unknown>;
