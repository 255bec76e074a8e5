import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ForgeRole } from "../../machines/schemas/roles.ts";
import { readFrontMatter } from "../text/front-matter.ts";
import { pluginRoot } from "../project/installation.ts";
import { EXECUTOR_PROMPT } from "./briefs/executor.ts";

/** A role's standing prompt, whichever backend fills it. In a session the host executes, so that role has no file. */
export function promptFor(role: ForgeRole): string {
  if (role === "executor") return EXECUTOR_PROMPT;
  return readFrontMatter(readFileSync(join(pluginRoot(), "agents", `${role}.md`), "utf8")).body.trim();
}
