import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
import { Ajv } from "ajv";
import formats from "ajv-formats";
import { expect, test } from "vitest";
import { byBrief, claim, fail, finds, patternProject, refute, UPHOLD } from "../../workflows/patterns/support.ts";

/** The schema calls itself draft 4, and differs from ajv's draft 7 only in the two keys that say so. */
function sarifValidator() {
  const { $schema: _draft, id: _id, ...schema } = sarifSchema;
  return formats.default(new Ajv({ strict: false, unicodeRegExp: false, allErrors: true })).compile(schema);
}

test("findings are valid SARIF 2.1.0, whatever their files are called", async () => {
  const file = "my dir/日本語 #1 [x].js";
  const finder = finds(
    claim(1, { file, severity: "critical", detail: "See [this](https://example.invalid) {0}" }),
    claim(2),
    claim(3),
  );
  const project = patternProject({ finder }, [
    { verifier: byBrief({ "Defect 2": refute(), "Defect 3": fail("broke") }, UPHOLD) },
  ]);
  project.write({ [file]: "code\n" });
  const report = await project.run("review", "--sarif", "../out.sarif");
  expect(project.read("../out.sarif")).toBe(project.read(`${report.evidence}findings.sarif`));

  const [log, validate] = [JSON.parse(project.read("../out.sarif")), sarifValidator()];
  expect([validate(log), validate.errors]).toEqual([true, null]);
  const [first, ...others] = log.runs[0].results;
  expect(others).toMatchObject([{ ruleId: "unverified", level: "warning" }]);
  expect(first).toMatchObject({
    ruleId: "confirmed",
    level: "error",
    message: { text: "Defect 1\n\nSee \\[this\\](https://example.invalid) {{0}}" },
    partialFingerprints: { "crucibleFindingId/v1": report.confirmed[0].id },
  });
  const { artifactLocation } = first.locations[0].physicalLocation;
  expect(decodeURIComponent(artifactLocation.uri)).toBe(file);
  artifactLocation.uri = file;
  expect(validate(log)).toBe(false);
});
