// What every command hook starts.
import { loadBundle } from "../process/bundles.ts";
import { nodeTooOld } from "../process/node-version.ts";

const problem = nodeTooOld();
// Every host shows this field to the user. Claude Code's tool hooks would repeat it on every call.
if (!problem) loadBundle("hook-tools.cjs");
else if (process.argv[2] !== "tool")
  process.stdout.write(JSON.stringify({ systemMessage: `Nothing is enforced. ${problem}` }));
