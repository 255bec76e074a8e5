import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { siftClaims } from "../../../src/workflows/patterns/findings.ts";
import { findingId, Locator } from "../../../src/workflows/patterns/locator.ts";
import { scratchFolder, writeFiles } from "../../support/project.ts";
import { claim, linesIn, numbered } from "./support.ts";

const SEEDED = { seed: 51, numRuns: 200 };
const source = fc.array(fc.constantFrom("}", "", "return x;", "x += 1;", "if (x) {"), {
  minLength: 1,
  maxLength: 25,
});

function locatorOf(text) {
  const root = scratchFolder();
  writeFiles(root, { "app.js": text });
  return new Locator(root);
}

test("every line of a file has an id of its own, however alike the lines are", () => {
  const property = fc.property(source, (lines) => {
    expect(new Set(lines.map((_, index) => findingId("a.js", lines, index + 1))).size).toBe(lines.length);
  });
  fc.assert(property, SEEDED);
});

test("an id survives other lines being added, new indentation and CRLF, but not another file", () => {
  const property = fc.property(source, fc.nat(), fc.nat(), fc.nat(9), (lines, pick, place, count) => {
    const [index, at] = [pick % lines.length, place % (lines.length + 1)];
    const moved = lines.toSpliced(at, 0, ...Array(count).fill("added")).map((line) => `\t${line}\r`);
    const id = findingId("a.js", lines, index + 1);
    expect(findingId("a.js", moved, index + 1 + (at <= index ? count : 0))).toBe(id);
    expect(findingId("b.js", lines, index + 1)).not.toBe(id);
  });
  fc.assert(property, SEEDED);
});

test("one reply's lines are never merged, and reporting them again in other words adds nothing", () => {
  const locator = locatorOf("}\n".repeat(20));
  const claims = fc.array(
    fc.record({ line: fc.integer({ min: -1, max: 22 }), title: fc.constantFrom("Leak", "A leak") }),
  );
  const property = fc.property(claims, fc.string({ minLength: 1 }), (given, title) => {
    const isReal = ({ line }) => line >= 1 && line <= 20;
    const { findings, setAside } = siftClaims(
      locator,
      given.map((one) => claim(0, one)),
      [],
    );
    expect(linesIn(findings)).toEqual([...new Set(linesIn(given.filter(isReal)))]);
    expect(setAside).toHaveLength(given.filter((one) => !isReal(one)).length);
    expect(
      siftClaims(
        locator,
        given.map(({ line }) => claim(line, { title })),
        findings,
      ).findings,
    ).toEqual([]);
  });
  fc.assert(property, SEEDED);
});

test("two claims about one line become one finding that holds both, at the higher severity", () => {
  const claims = [claim(1, { title: "Slow", severity: "minor" }), claim(1, { file: "./app.js", severity: "critical" })];
  expect(siftClaims(locatorOf("x\n"), claims, []).findings).toMatchObject([
    { file: "app.js", severity: "critical", detail: expect.stringContaining("Also on this line: Slow") },
  ]);
});

test("a like defect beside a known one is new when it is about something else, or is reported with it", () => {
  const locator = locatorOf("use(order.owner);\nuse(order.payer);\n");
  const [owner, payer] = ["owner", "payer"].map((name, index) =>
    claim(index + 1, { title: `Missing null check before reading ${name}` }),
  );
  const { findings: known } = siftClaims(locator, [owner], []);
  expect(linesIn(siftClaims(locator, [payer], known).findings)).toEqual([2]);
  expect(linesIn(siftClaims(locator, [owner, { ...owner, line: 2 }], known).findings)).toEqual([2]);
  expect(linesIn(siftClaims(locator, [{ ...owner, line: 2 }], known).findings)).toEqual([]);
});

test("past the limit, the least severe findings are set aside", () => {
  const claims = Array.from({ length: 201 }, (_, index) =>
    claim(index + 1, { severity: index === 0 ? "minor" : "major" }),
  );
  expect(siftClaims(locatorOf(numbered(201)), claims, []).setAside).toMatchObject([{ line: 1 }]);
});

test("findings inside a private key stay apart, and quote none of it", () => {
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
  const { findings } = siftClaims(locatorOf(`${key as string}after\n`), [claim(2), claim(3), claim(6)], []);
  expect(findings.map(({ code }) => code)).toEqual(["[REDACTED]", "[REDACTED]", "after"]);
});
