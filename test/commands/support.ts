import { join } from "node:path";
import { planText } from "../support/forge.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

export const MECHANICAL = { config: { assurance: "mechanical", agents: { default: "builtin" } } };

export function planFile(frontMatter?: string) {
  const folder = scratchFolder();
  writeFiles(folder, { "plan.md": planText(frontMatter) });
  return join(folder, "plan.md");
}
