import { expect, it } from "vitest";
import { isProse } from "../../machines/forge/prose.ts";

it.each(["README.md", "NOTES.MD", "guide/index.rst", "docs/commands/run.md", "reagent.md"])(
  "takes %s for prose",
  (path) => expect(isProse(path)).toBe(true),
);

it.each(["app.js", "requirements.txt", "page.mdx", "notes.md/run.sh"])("takes %s for code", (path) =>
  expect(isProse(path)).toBe(false),
);

it.each([
  "CLAUDE.md",
  "api/AGENTS.local.md",
  ".cursor/style.md",
  ".github/copilot-instructions.md",
  "src/prompts/a.md",
])("does not take %s for prose, since an agent acts on it", (path) => expect(isProse(path)).toBe(false));
