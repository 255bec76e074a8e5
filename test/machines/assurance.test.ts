import { expect, it } from "vitest";
import { lowestAssurance, reasonForFullPanels, requiredAssurance } from "../../machines/assurance.ts";

const SCALED = { assurance: "scaled", sensitive: ["auth/", "billing", "**/*.sql"] };

it.each([
  [600, "partial"],
  [601, "independent"],
])("asks of a change of %i lines that it be %s", (lines, level) => {
  expect(requiredAssurance(SCALED, { paths: ["app.js"], lines })).toBe(level);
});

it.each(["auth/login.js", "auth/.keys/list", "billing", "billing/tax/rates.js", ".db/schema.sql"])(
  "wants all six seats for one line of the sensitive %s",
  (path) => {
    expect(requiredAssurance(SCALED, { paths: ["app.js", path], lines: 1 })).toBe("independent");
  },
);

it("does not take a name that only begins like a sensitive one for sensitive", () => {
  expect(requiredAssurance(SCALED, { paths: ["authors/list.js", "billing.md"], lines: 1 })).toBe("partial");
});

it("counts a change that was never measured as large", () => {
  expect(requiredAssurance(SCALED, undefined)).toBe("independent");
});

it.each(["mechanical", "partial", "independent"])("keeps a config's %s, whatever the change", (assurance) => {
  expect(requiredAssurance({ ...SCALED, assurance }, { paths: ["auth/login.js"], lines: 900 })).toBe(assurance);
});

it("never accepts less than partial under scaled", () => {
  expect(lowestAssurance(SCALED)).toBe("partial");
});

it.each([
  ["auth/login.js", "it touches auth/login.js, which is sensitive"],
  ["app.js", "it has 900 changed lines, over 600"],
])("says why a large change to %s needs the full panels", (path, reason) => {
  expect(reasonForFullPanels({ paths: [path], lines: 900 }, SCALED)).toBe(reason);
});
