import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { partsToKeep } from "../../../src/checks/output/cut.ts";
import { quoteFailure } from "../../../src/checks/output/failure-lines.ts";
import { keepWholeOutput } from "../../../src/checks/output/whole-output.ts";
import { openRepository } from "../../support/workspace.ts";
import { pass } from "../support.ts";

const passing = (from, to) => `seq -f 'ok %g - throws TypeError: on bad input' ${from} ${to}`;
const SUITE = `${passing(1, 500)}; printf 'not ok 501 - rounds\\n  got 2\\n'; ${passing(502, 900)}; echo bye; exit 1`;

it("keeps a long output's ends and its failing line", async () => {
  const capture = (await pass([{ run: SUITE }])).stored["C1.txt"];
  expect(capture).toMatch(/\| ok 1 [^]*characters cut\n\| not ok 501 - rounds\n\| {3}got 2\n[^]*\| bye\n/);
  expect(capture.length).toBeLessThan(7500);
});

it("quotes the failure in the reason, and not the last line", async () => {
  expect((await pass([{ run: SUITE }])).reasons).toEqual(['expected exit status 0, got 1: "not ok 501 - rounds"']);
});

it("keeps what a matcher found in the middle of one long line", async () => {
  const files = { page: `${"語".repeat(50_000)}<h1>Total: 12</h1>${"語".repeat(50_000)}` };
  const { stored } = await pass([{ file: "page", expect: { content: "Total: \\d+" } }], { files });
  expect(stored["C1.txt"]).toContain("語<h1>Total: 12</h1>語");
  expect(stored["C1.txt"].length).toBeLessThan(3200);
});

it("shows the real end of an output that passes the limit", async () => {
  const { stored, reasons } = await pass([
    { run: "head -c 11000000 /dev/zero | tr '\\0' x; echo; echo 'Error: full'; exit 1" },
  ]);
  expect(stored["C1.txt"]).toMatch(/over 10 MB[^]*\| Error: full\n/);
  expect(reasons[0]).toContain('"Error: full"');
});

it("leaves the whole output, less its secrets, where the capture says", async () => {
  const { project } = await openRepository();
  const token = `ghp_${"aB3dE5gH7j".repeat(4).slice(0, 36)}`;
  const keepOutput = (name, text) => keepWholeOutput(project, name, text);
  const { stored } = await pass([{ run: "seq 5000; cat leak; seq 5000" }], {
    files: { leak: `${token}\n` },
    keepOutput,
  });
  const [, path] = /all of it: ([^)]+)\)/.exec(stored["C1.txt"]);
  const whole = readFileSync(join(project.root, path), "utf8");
  expect(whole.split("\n")).toHaveLength(10_002);
  expect(whole).not.toContain(token);
  expect(readdirSync(join(project.stateRoot, "output"))).toHaveLength(1);
});

it("keeps ordered parts within the room, and splits no character", () => {
  const piece = fc.constantFrom(
    "\n",
    "not ok 1\n",
    "Error: x",
    "😀".repeat(150),
    "plain ".repeat(60),
    "ok\n".repeat(90),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 200, size: "max" }), (pieces) => {
      const text = pieces.join("");
      const parts = partsToKeep(text, 2000);
      const kept = parts.map(({ start, end }) => text.slice(start, end));
      expect([parts[0].start, parts.at(-1).end]).toEqual([0, text.length]);
      expect(parts.slice(1).every(({ start }, index) => start > parts[index].end)).toBe(true);
      expect(kept.join("").length).toBeLessThanOrEqual(2300);
      expect(kept.every((part) => part.isWellFormed())).toBe(true);
    }),
    { seed: 7, numRuns: 200 },
  );
});

const DBUS = `[25:55:0102/144203.002668:ERROR:dbus/bus.cc:405] Failed to connect to the bus: ${"x".repeat(90)}: No such file or directory`;

it.each([
  ["a browser's log", "the total is 12\n", `${DBUS}\n2836 bytes written to file page.png\n`],
  ["a warning", "the total is 12\n", "(node:7) ExperimentalWarning: this cannot last\nnpm notice A new version\n"],
  ["later passing lines", "ok title\nthe total is 12\nok footer\n\n", ""],
  ["a long passing line", `ok ${"very ".repeat(40)}throws Error: x\nthe total is 12\n`, ""],
])("passes over %s for the line that tells", (_noise, stdout, stderr) => {
  expect(quoteFailure({ stdout, stderr })).toBe('"the total is 12"');
});
