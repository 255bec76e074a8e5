import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Config, configSchema } from "../../machines/schemas/config.ts";
import { FORGE_ROLES } from "../../machines/schemas/roles.ts";
import { hasCode, messageOf, UserError } from "./errors.ts";
import { describeIssues } from "./schema-errors.ts";

export const CONFIG_PATH = ".crucible/config.json";

const EXAMPLE = {
  assurance: "independent",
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
  const parsed = configSchema.safeParse(readJson(join(root, CONFIG_PATH)), { reportInput: true });
  if (parsed.success) return parsed.data;
  const nestedKeys = [EXAMPLE.agents, EXAMPLE.skills, EXAMPLE.timeouts].flatMap(Object.keys);
  throw invalid(describeIssues(parsed.error, [...Object.keys(configSchema.shape), ...nestedKeys, ...FORGE_ROLES]));
}

function readJson(file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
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
