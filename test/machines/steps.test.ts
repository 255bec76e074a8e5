import { expect, test } from "vitest";
import { forge } from "../../machines/forge/machine.ts";
import { prove } from "../../machines/prove/machine.ts";
import { STEPS } from "../../src/workflows/forge/drive.ts";

const stepsIn = (node) => [node.meta?.step ?? [], ...Object.values(node.states).map(stepsIn)].flat();

test("the steps that are carried out are those that a forge or a prove orders", () => {
  const ordered = new Set([forge, prove].flatMap(({ machine }) => stepsIn(machine.root)));
  expect(new Set(Object.keys(STEPS))).toEqual(ordered);
});
