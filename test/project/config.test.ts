import { expect, it } from "vitest";
import * as z from "zod";
import { readConfig } from "../../src/project/config.ts";
import { describeIssues } from "../../src/text/schema-errors.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";
import { CONFIG_PATH } from "../../src/git/checkout.ts";

function read(text) {
  const root = scratchFolder();
  writeFiles(root, { [CONFIG_PATH]: text });
  return readConfig(root);
}

it("gives the defaults when there is no file", () => {
  expect(readConfig(scratchFolder())).toMatchObject({ tests: "forbid", timeouts: { check: 120 } });
});

it("reads a file with a BOM and CRLF", () => {
  expect(read('\uFEFF{\r\n"tests": "run"\r\n}\r\n')).toEqual(read('{"tests":"run"}'));
});

it.each([
  ['{"asurance": "partial"}', 'unknown key "asurance" (did you mean "assurance"?)'],
  ['{"tests": "alow"}', 'tests: expected one of "forbid", "run", "allow" (did you mean "allow"?)'],
  ['{"agents": {"plannre": "codex"}}', 'agents: unknown key "plannre" (did you mean "planner"?)'],
  ['{"timeouts": {"check": "5"}}', "timeouts.check: expected number, received string"],
  ['{"verifier": "gpt"}', "verifier: expected claude, codex"],
  ['{"evidenceDir": "../out"}', "evidenceDir: expected a folder inside the project"],
  ['{"tests": }', `${CONFIG_PATH} cannot be used`],
])("explains %s", (text, sentence) => {
  expect(() => read(text)).toThrow(sentence);
});

it("shows an example that is itself valid", () => {
  expect.assertions(1);
  try {
    read("[]");
  } catch (error) {
    expect(read(error.message.split("\n").at(-1)).agents.default).toBe("claude");
  }
});

it("describes the branch of a union that was meant", () => {
  const schema = z.object({ list: z.array(z.union([z.string(), z.strictObject({ contains: z.string() })])) });
  expect(describeIssues(schema.safeParse({ list: [{ contians: "x" }, 3] }).error, ["contains"])).toEqual([
    "list[0].contains: missing (expected string)",
    'list[0]: unknown key "contians" (did you mean "contains"?)',
    "list[1]: expected string, received number, or expected object, received number",
  ]);
});
