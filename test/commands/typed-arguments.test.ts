import fc from "fast-check";
import { expect, it } from "vitest";
import { argvOf } from "../../src/commands/support/typed-arguments.ts";

const COMMAND = { flags: { yes: { type: "boolean", char: "y" }, agent: { type: "option" } }, args: { task: {} } };

it.each([
  ["--yes Add a --yes flag --agent 'cmd:sh a.sh'", ["--yes", "--agent=cmd:sh a.sh", "--", "Add a --yes flag"]],
  ['"Support --yes" -y', ["-y", "--", "Support --yes"]],
  ["--verbose should be quieter", ["--", "--verbose should be quieter"]],
  ["--agent=codex", ["--agent=codex"]],
])("reads flags only around the task in %s", (typed, argv) => {
  expect(argvOf(typed, COMMAND)).toEqual(argv);
});

it("keeps any task between the flags as it was typed", () => {
  const keeps = (middle) => {
    expect(argvOf(`-y a${middle}z --agent x`, COMMAND).at(-1)).toBe(`a${middle}z`);
  };
  fc.assert(fc.property(fc.string({ unit: "grapheme" }), keeps), { seed: 1 });
});

it("splits the words of a command that takes no task, and expands nothing", () => {
  expect(argvOf(`set prepare 'npm ci' --out="a b" $(x)`, {})).toEqual([
    "set",
    "prepare",
    "npm ci",
    "--out=a b",
    "$(x)",
  ]);
});
