import { describe, expect, it } from "vitest";
import { readPlan } from "../../src/checks/plan/read-plan.ts";
import { planText } from "../support/forge.ts";
import { createProject } from "../support/project.ts";

function faultsOf(root, check, scope: object = { isPortable: true }, more = {}) {
  const criteria = [{ id: "C", claim: "It adds up", kind: "change", expect: { stdout: "12" }, ...check }];
  const text = planText(`${JSON.stringify({ criteria, ...more })}\n`);
  const reading = readPlan(text, { root, evidenceDir: "evidence", tests: "forbid", ...scope });
  return "errors" in reading ? reading.errors.join("\n") : "";
}

describe("a plan whose proof is committed", () => {
  it("may name no path of this machine", () => {
    const { root, outside } = createProject({ "total.sh": "echo 12" }, { folder: "my app" });
    const checks = [
      { run: `cd '${root}' && sh total.sh` },
      { run: `node -e "require('${root}/total.js')"` },
      { run: `sh total.sh --data=${outside}/home` },
      { run: "sh total.sh ~/prices.csv" },
      { run: "sh total.sh", env: { DATA: `${outside}/home` } },
    ];
    for (const check of checks) {
      expect(faultsOf(root, check), check.run).toMatch(/is a path of this machine/);
      expect(faultsOf(root, check, {}), check.run).toBe("");
    }
  });

  it("may name no branch of this checkout", () => {
    const { root, git } = createProject({ "total.sh": "echo 12" });
    git("update-ref", "refs/remotes/origin/next", "HEAD");
    for (const line of [
      "git diff main --stat",
      "git show main:total.sh",
      "git log origin/next..HEAD",
      "git diff main~1",
    ]) {
      expect(faultsOf(root, { run: `${line}; sh total.sh` }), line).toMatch(/is a branch of this checkout/);
    }
  });

  it("may name what every clone has", () => {
    const { root, outside } = createProject({ "total.sh": "echo 12" });
    const lines = [
      "/usr/bin/env sh ./total.sh 2>/dev/null",
      `sh total.sh /api/orders/1 https://example.invalid${outside} "$SCRATCH"/var/tmp`,
      "git diff HEAD -- main; sh total.sh main",
      'git init -b main "$SCRATCH/r"; git -C "$SCRATCH/r" log main; sh total.sh',
    ];
    for (const run of lines) expect(faultsOf(root, { run }), run).toBe("");
  });
});

it("keeps a plan that CI's prover wrote from the network, and from variables that the base's checks do not need", () => {
  const { root } = createProject();
  const inCi = (more) => faultsOf(root, { run: "sh total.sh" }, { allowedNeeds: ["SHOP_URL"] }, more);
  expect(inCi({ network: true })).toMatch(/^network: /);
  expect(inCi({ needs: ["SHOP_URL", "ANTHROPIC_API_KEY"] })).toMatch(/^needs: [^\n]*ANTHROPIC_API_KEY is not[^\n]*$/);
  expect(inCi({ needs: ["SHOP_URL"] })).toBe("");
});
