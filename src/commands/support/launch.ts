// What `crucible` starts, and where oclif looks for the commands.
import { loadBundle } from "../../workspace/bundles.ts";

export const { main, COMMANDS } = loadBundle("cli.cjs") as Record<string, unknown>;
