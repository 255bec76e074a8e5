// What `crucible` starts, and where oclif looks for the commands.
import { loadBundle } from "../../process/bundles.ts";
import { nodeTooOld } from "../../process/node-version.ts";

const problem = nodeTooOld();
if (problem) {
  process.stderr.write(`crucible: ${problem}\n`);
  process.exit(1);
}

/** These start sooner for not loading the engine's compiled code. */
const READERS = ["status", "verify", "explain", "help", "--help", "--version"];
const use = READERS.includes(process.argv[2] ?? "help") ? "reading" : "driving";

export const { main, COMMANDS } = loadBundle("cli.cjs", use) as Record<string, unknown>;
