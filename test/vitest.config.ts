import { defineConfig } from "vitest/config";

/** Long runs through features that other files test too. Without them, CI stays under twelve minutes on two cores. */
const LONG = [
  "workflows/forge/{interruption,limits,panels,surroundings,tampering,verdicts}",
  "workflows/task/{attempts,autopilot}",
  "scenarios/{projects,sandbox-projects,team,tests-policy}",
  "hosts/{other-hosts,typed-commands}",
  "install/other-hosts",
  "gate/next-command",
  "views/report/browser",
].map((files) => `test/${files}.test.ts`);

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: process.env.CRUCIBLE_LONG_TESTS ? [] : LONG,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
  },
});
