import { defineConfig } from "vitest/config";

const files = (...names) => names.map((name) => `test/${name}.test.ts`);

/** Long runs through features that other files test too. Without them, CI stays under twelve minutes on two cores. */
const LONG = files(
  "workflows/forge/{bad-input,honest-work,interruption,limits,panels,real-claude}",
  "workflows/forge/{surroundings,tampering,two-trees,verdicts}",
  "workflows/patterns/vendors",
  "workflows/task/{attempts,autopilot}",
  "scenarios/{first-use,projects,sandbox-projects,team,tests-policy}",
  "hosts/{other-hosts,typed-commands}",
  "install/other-hosts",
  "gate/{next-command,branch/histories,branch/many-tasks}",
  "views/report/{branch-report,browser}",
);

/** These change the process that they run in, or need a new one. The rest share theirs, and so load the source once. */
const ALONE = files(
  "checks/{frozen-pass,pass,kinds/response-body}",
  "evidence/redaction",
  "gate/prune",
  "sandbox/{bubblewrap,environment,frozen-copy,live-code}",
  "skills/search",
  "workflows/{discovery/download,prove/briefs}",
);

const limits = { testTimeout: 120_000, hookTimeout: 120_000, maxWorkers: 3 };
const exclude = [...ALONE, ...(process.env.CRUCIBLE_LONG_TESTS ? [] : LONG)];

export default defineConfig({
  test: {
    projects: [
      { test: { ...limits, name: "alone", include: ALONE } },
      { test: { ...limits, name: "shared", include: files("**/*"), exclude, isolate: false } },
    ],
  },
});
