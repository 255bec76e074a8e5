import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { fingerprint } from "../../../src/git/fingerprint.ts";
import { openProject } from "../../../src/project/project.ts";
import { describeArchitecture, takeInventory } from "../../../src/workflows/discovery/inventory.ts";
import { createProject, writeFiles } from "../../support/project.ts";

async function inventoryOf({ root }) {
  const project = await openProject(root);
  return takeInventory(project, await fingerprint(project, { keep: true }));
}

it("describes the working tree, without ignored, deleted or Crucible's files", async () => {
  const manifest = { workspaces: ["packages/*"], bin: "cli.js", scripts: { build: "tsc" }, dependencies: { zod: "4" } };
  const project = createProject({
    "package.json": `\uFEFF${JSON.stringify(manifest)}`,
    "packages/api/go.mod": "module shop\r\n",
    "src/index.ts": "",
    "test/index.test.ts": "",
    "gone.rb": "",
    ".gitignore": "dist",
    "evidence/runs/r1/a.rb": "",
    ".crucible/config.json": "{}",
  });
  project.write({ "src/new.py": "", "dist/out.rb": "" });
  rmSync(join(project.root, "gone.rb"));
  const { summary, architecture } = await inventoryOf(project);
  for (const fact of [
    "6 files that git",
    "- TypeScript: 2 files\n- Python: 1 file\n\n",
    "entry points\n\n- `src/index.ts`",
    "Test suites\n\n- `test/`: 1 file",
    "- Entry points: `cli.js`\n- Workspaces: `packages/*`\n- Scripts: `build: tsc`\n- Dependencies: `zod@4`",
    "```\nmodule shop\n```",
  ]) {
    expect(summary).toContain(fact);
  }
  expect(summary).toMatch(/Recent commits\n\n- \w+ [\d-]+ start/);
  expect(architecture).toContain("- `packages/`: 1 file\n  - `api/`: 1 file");
  expect(architecture).toContain('root --> f0["src/ (2)"]');
  expect(summary + architecture).not.toMatch(/evidence|\.crucible/);
});

it("works in an empty repository with no commit", async () => {
  const { summary, architecture } = await inventoryOf(createProject({}, { commit: false }));
  expect(summary).toContain("0 files");
  expect(summary).toContain("Recent commits\n\nNone.");
  expect(architecture).toContain("At the root: no files");
});

it("survives a broken manifest", async () => {
  expect((await inventoryOf(createProject({ "package.json": "{" }))).summary).toContain("Not read");
});

it("follows no link", async () => {
  const project = createProject();
  writeFiles(project.outside, { private: "secret-target:" });
  symlinkSync(join(project.outside, "private"), join(project.root, "Makefile"));
  expect((await inventoryOf(project)).summary).toContain("Not read: it is not a plain file");
});

it("keeps an odd name as text in the diagram", () => {
  expect(describeArchitecture(['a"] --> <b>\n```/x'])).toContain(
    'f0["a#34;#93; --#62; #60;b#62;#10;#96;#96;#96;/ (1)"]',
  );
});

it("keeps a folder that is named like a Mermaid statement in the diagram", () => {
  expect(describeArchitecture(["direction TB/a.txt"])).toContain('f0["direction#32;TB/ (1)"]');
});

it("stays short in a large repository, and says how much it left out", async () => {
  const files = Array.from({ length: 200 }, (_, index) => [`p${index}/Dockerfile`, "RUN build\n".repeat(500)]);
  const { summary, architecture } = await inventoryOf(createProject(Object.fromEntries(files), { commit: false }));
  expect(summary.length + architecture.length).toBeLessThan(20_000);
  expect(summary).toContain("### Not described");
  expect(architecture).toContain("- and 185 more");
});

it("lists the targets of a build file, and not its flags", async () => {
  const { summary } = await inventoryOf(
    createProject({
      Makefile: "CFLAGS := -O2\n.PHONY: all\nall check: main.o\n\tcc $(CFLAGS) a:b\nmain.o: main.c\n",
      "lib/CMakeLists.txt": "set(FLAGS -O2)\nadd_library(shop a.c)\nadd_test(NAME totals COMMAND shop)\n",
    }),
  );
  expect(summary.match(/Targets: .*/g)).toEqual(["Targets: `all`, `check`", "Targets: `shop`, `totals`"]);
  expect(summary).not.toContain("-O2");
});
