// The settings that a tool call's hook needs. It cannot afford zod, so the config's schema is built from these.

export const POLICY = { tests: ["forbid", "run", "allow"], enforce: ["changes", "push", "runs"] } as const;
export const EVIDENCE_DIR = /^(?!\.(?:git|crucible)(?:\/|$))(?!(?:.*\/)?\.\.?(?:\/|$))[^/\\:*?\n]+(?:\/[^/\\:*?\n]+)*$/;
export const DEFAULT_POLICY = { tests: "forbid", enforce: "changes", evidenceDir: "evidence" } as const;
