import { fileURLToPath } from "node:url";
import { run, settings } from "@oclif/core";
import { hasCode } from "../../workspace/errors.ts";

export async function main(root: URL): Promise<void> {
  settings.enableAutoTranspile = false;
  // A reader that has gone, such as `head`, is no reason to drop a run half-way.
  process.stdout.on("error", (error) => {
    if (!hasCode(error, "EPIPE")) throw error;
  });
  try {
    await run(process.argv.slice(2), fileURLToPath(root));
  } catch (error) {
    (await import("./failure.ts")).reportFailure(error);
  }
}
