// The settings that a hook needs before it can afford zod. The mod runs this too, so it uses nothing of Node's.
import type { Config } from "../../machines/schemas/config.ts";
import { DEFAULT_POLICY, EVIDENCE_DIR, POLICY } from "../../machines/schemas/policy.ts";
import { textOf } from "../guard/effects.ts";
import { type ActiveCheckout, type Disk, readJson } from "./active-checkout.ts";

export type Policy = Pick<Config, "tests" | "evidenceDir" | "enforce">;

/** A config that cannot be read leaves the defaults in force. The session's start and `crucible` say what is wrong with it. */
export async function policyOf(disk: Disk, { root }: ActiveCheckout): Promise<Policy> {
  const { tests, evidenceDir, enforce } = (await readJson<Policy>(disk, `${root}/.crucible/config.json`)) ?? {};
  return {
    tests: POLICY.tests.find((value) => value === tests) ?? DEFAULT_POLICY.tests,
    enforce: POLICY.enforce.find((value) => value === enforce) ?? DEFAULT_POLICY.enforce,
    evidenceDir: EVIDENCE_DIR.exec(textOf(evidenceDir))?.[0] ?? DEFAULT_POLICY.evidenceDir,
  };
}
