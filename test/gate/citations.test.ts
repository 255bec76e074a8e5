import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { formatCitation, resolveCitation } from "../../src/gate/citations.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

const SEEDED = { seed: 5, numRuns: 300 };

function projectBesideASecret() {
  const root = join(scratchFolder(), "app");
  writeFiles(root, { "src/a.js": "one\ntwo\n", empty: "", "../secret": "x\n", "../app-old/a.js": "x\n" });
  symlinkSync("..", join(root, "up"));
  symlinkSync("../secret", join(root, "out"));
  symlinkSync("loop", join(root, "loop"));
  execFileSync("mkfifo", [join(root, "pipe")]);
  return root;
}

it("resolves a range exactly when the file has those lines, however they end", () => {
  const root = scratchFolder();
  const lines = fc.array(fc.constantFrom("a", "日本", "x".repeat(65_535), "x".repeat(70_000)), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.property(
    lines,
    fc.constantFrom("\n", "\r\n"),
    fc.boolean(),
    fc.nat(5),
    fc.nat(5),
    (rows, end, ended, from, to) => {
      writeFiles(root, { "a b.txt": rows.join(end) + (ended ? end : "") });
      expect(resolveCitation(root, `a b.txt:${from}-${to}`).ok).toBe(from >= 1 && from <= to && to <= rows.length);
    },
  );
  fc.assert(property, SEEDED);
});

it("resolves to the project's one readable file or not at all, whatever the text", () => {
  const root = projectBesideASecret();
  const part = fc.constantFrom(
    "..",
    ".",
    "",
    "src",
    "a.js",
    "app",
    "app-old",
    "secret",
    "up",
    "out",
    "loop",
    "pipe",
    "empty",
    "\0",
    root,
  );
  const path = fc
    .tuple(fc.array(part, { maxLength: 4 }), fc.constantFrom("/", "\\"))
    .map(([parts, slash]) => parts.join(slash));
  const accepted = new Set();
  const property = fc.property(
    fc.oneof(
      path,
      path.map((start) => `${start}/src/a.js`),
      fc.string(),
    ),
    fc.constantFrom("", ":2"),
    (text, suffix) => {
      const resolution = resolveCitation(root, text + suffix);
      if (!resolution.ok) return;
      accepted.add(text);
      expect(resolution.citation.path).toMatch(/^(up\/app\/)*src\/a\.js$/);
      expect(resolveCitation(root, formatCitation(resolution.citation))).toEqual(resolution);
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
  expect(accepted.size).toBeGreaterThan(5);
});

it.each([" ./src/a.js:2-2 ", "src\\a.js:2", "<root>/src/a.js:2"])("gives %j its plain form", (text) => {
  const root = projectBesideASecret();
  expect(formatCitation(resolveCitation(root, text.replace("<root>", root)).citation)).toBe("src/a.js:2");
});

it("keeps both ends of a range, and a backslash that is part of a name", () => {
  const root = scratchFolder();
  writeFiles(root, { "a\\b": "one\ntwo\n" });
  expect(formatCitation(resolveCitation(root, "a\\b:1-2").citation)).toBe("a\\b:1-2");
});

it("refuses a path outside the project, though it links back in", () => {
  const root = projectBesideASecret();
  symlinkSync(root, join(root, "../alias"));
  expect(resolveCitation(root, "../alias/src/a.js").problem).toContain("leads out of the project");
});

it("leaves no file open", () => {
  const root = projectBesideASecret();
  const before = readdirSync("/dev/fd").length;
  for (let turn = 0; turn < 50; turn += 1) resolveCitation(root, "src/a.js:1");
  expect(readdirSync("/dev/fd").length - before).toBeLessThan(25);
});

it("resolves a copy's own files and its links to the project's, and no link that leads elsewhere", () => {
  const [root, copy] = [projectBesideASecret(), scratchFolder()];
  writeFiles(copy, { "own.js": "x\n" });
  symlinkSync(join(root, "src"), join(copy, "src"));
  symlinkSync(join(root, "out"), join(copy, "out"));
  expect(["own.js", "src/a.js", "out"].map((path) => resolveCitation(root, path, copy).ok)).toEqual([
    true,
    true,
    false,
  ]);
});
