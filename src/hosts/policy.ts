// The settings that a hook needs before it can afford zod. The mod runs this too, so it uses nothing of Node's.
import type { Config } from "../../machines/schemas/config.ts";
import type { ActiveCheckout, Disk } from "./active-checkout.ts";

export type Policy = Pick<Config, "tests" | "evidenceDir" | "enforce">;

/** A config that cannot be read leaves the defaults in force. The session's start and `crucible` say what is wrong with it. */
export async function policyOf(disk: Disk, { root }: ActiveCheckout): Promise<Policy> {
  let config: Partial<Record<keyof Policy, unknown>> = {};
  try {
    config = { ...JSON.parse((await disk.read(`${root}/.crucible/config.json`))?.trim() ?? "{}") };
  } catch {}
  const { tests, evidenceDir, enforce } = config;
  return {
    tests: tests === "run" || tests === "allow" ? tests : "forbid",
    evidenceDir: typeof evidenceDir === "string" && /^(?!.*\.\.)[^/]/.test(evidenceDir) ? evidenceDir : "evidence",
    enforce: enforce === "runs" || enforce === "push" ? enforce : "changes",
  };
}
