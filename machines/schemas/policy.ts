// The settings that a tool call's hook needs. It cannot afford zod, so the config's schema is built from these.

export const TESTS_POLICIES = ["forbid", "run", "allow"] as const;
export const EVIDENCE_DIR = /^(?!\.(?:git|crucible)(?:\/|$))(?!(?:.*\/)?\.\.?(?:\/|$))[^/\\:*?\n]+(?:\/[^/\\:*?\n]+)*$/;
export const DEFAULT_POLICY = { tests: "forbid", evidenceDir: "evidence" } as const;
