import { describe, expect, it } from "vitest";
import { planFaultsInBaseline, planFaultsInValidation } from "../../machines/blame.ts";
import { contractSchema } from "../../machines/schemas/plan.ts";
import { pass } from "./support.ts";

const FILES = { "server.sh": 'echo "Error: ${WHY:-no database}" >&2; exit 1\n' };
const CHANGE = { id: "C1", claim: "It holds", kind: "change", run: "ls $PORT_APP" };
const PRESERVE = { ...CHANGE, kind: "preserve" };

async function tried(plan, criterion = CHANGE, files = FILES) {
  const ran = await pass([criterion], {
    plan,
    files,
    timeoutSeconds: plan.services?.app.run === "sleep 600" ? 0.2 : 60,
  });
  return { contract: contractSchema.parse({ ...plan, criteria: [criterion] }), ran };
}
const service = (run, more = {}) => ({ services: { app: { run, ...more } } });

describe("a baseline", () => {
  it.each([
    ["no-program", "services.app", service("no-such-server --port $PORT"), CHANGE],
    ["no-program", "services.app", service("sleep 601", { ready: { run: "no-such-ping" } }), CHANGE],
    ["no-program", "prepare", { prepare: "no-such-builder" }, CHANGE],
    ["no-program", "C1", {}, { ...CHANGE, run: 'test "$(no-such-jq .a file)" = 1' }],
    ["misspelt-file", "services.app", service("sh sever.sh"), CHANGE],
    ["in-background", "services.app", service("sleep 600 &"), CHANGE],
    ["not-listening", "services.app", service("sleep 600"), CHANGE],
    ["does-not-start", "services.app", service("sh server.sh"), PRESERVE],
  ])("blames the plan for %s in %s", async (code, subject, plan, criterion) => {
    const { contract, ran } = await tried(plan, criterion);
    expect(planFaultsInBaseline(contract, ran)).toMatchObject([{ code, subject }]);
  });

  it.each([
    ["a file that the task may add", service("sh api.sh"), PRESERVE],
    ["a crash that the task may mend", service("sh server.sh"), CHANGE],
    ["a service that the plan says the task mends", service("sleep 600", { kind: "change" }), PRESERVE],
    ["a script that the task may add", {}, { ...CHANGE, run: "./new-tool" }],
    ["a function that the task may add", {}, { ...CHANGE, run: ". /dev/null; new_function" }],
  ])("does not blame the plan for %s", async (_what, plan, criterion) => {
    const { contract, ran } = await tried(plan, criterion);
    expect([ran.statuses.includes("PASS"), planFaultsInBaseline(contract, ran)]).toEqual([false, []]);
  });
});

describe("validation", () => {
  it("blames the plan for a service that fails just as it did before the work", async () => {
    const [{ contract, ran }, before] = [await tried(service("sh server.sh")), await tried(service("sh server.sh"))];
    expect(planFaultsInValidation(contract, ran, before.ran)).toMatchObject([
      { reason: expect.stringMatching(/Error: no database.*before the work too/) },
    ]);
  });

  it("blames the work for a service that fails in a new way", async () => {
    const before = await tried(service("sh server.sh"));
    const { contract, ran } = await tried(service("sh server.sh"), CHANGE, { "server.sh": "syntax (" });
    expect(planFaultsInValidation(contract, ran, before.ran)).toEqual([]);
  });
});
