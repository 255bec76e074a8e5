import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Config, configSchema } from "../../machines/schemas/config.ts";
import { FORGE_ROLES } from "../../machines/schemas/roles.ts";
import { hasCode, messageOf, UserError } from "../errors.ts";
import { CONFIG_PATH } from "../git/checkout.ts";
import { describeIssues } from "../text/schema-errors.ts";

const EXAMPLE = {
  assurance: "scaled",
  tests: "forbid",
  enforce: "changes",
  evidenceDir: "evidence",
  verifier: "auto",
  agents: { default: "claude", "oracle-auditor-3": "codex" },
  executorTools: ["Bash(npm run build)"],
  skills: { minCandidates: 0 },
  timeouts: { check: 120, agent: 1800 },
};

export function readConfig(root: string): Config {
  const reading = parseConfig(readConfigFile(root));
  if (reading.config) return reading.config;
  throw invalid(reading.faults);
}

export function parseConfig(data: unknown): { config?: Config; faults: string[] } {
  const parsed = configSchema.safeParse(data, { reportInput: true });
  if (parsed.success) return { config: parsed.data, faults: [] };
  const nestedKeys = [EXAMPLE.agents, EXAMPLE.skills, EXAMPLE.timeouts].flatMap(Object.keys);
  return { faults: describeIssues(parsed.error, [...Object.keys(configSchema.shape), ...nestedKeys, ...FORGE_ROLES]) };
}

/** The file as the user wrote it: without defaults, and not yet validated. */
export function readConfigFile(root: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(join(root, CONFIG_PATH))));
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return {};
    throw invalid([messageOf(error)]);
  }
}

function invalid(faults: string[]): UserError {
  const lines = faults.map((fault) => `  ${fault}`).join("\n");
  return new UserError(
    `${CONFIG_PATH} cannot be used:\n${lines}\nEvery key is optional. A valid example:\n  ${JSON.stringify(EXAMPLE)}`,
  );
}
