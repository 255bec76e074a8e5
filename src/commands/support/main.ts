import { fileURLToPath } from "node:url";
import { flush, run, settings } from "@oclif/core";
import { messageOf } from "../../workspace/errors.ts";

export async function main(root: URL): Promise<void> {
  settings.enableAutoTranspile = false;
  try {
    await run(process.argv.slice(2), fileURLToPath(root));
  } catch (error) {
    // oclif would exit 2 here, which Crucible keeps for refusals.
    process.stderr.write(`crucible: ${messageOf(error)}\n`);
    process.exitCode = 1;
  }
  await flush();
}
