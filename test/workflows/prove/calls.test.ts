import { describe, expect, it } from "vitest";
import { buildReport } from "../../../src/gate/report.ts";
import { approving, byTurn, engineProject, GREETS, greeting, objecting, planning } from "../../support/engine.ts";
import { CRITERIA } from "../../support/forge.ts";

const JUDGE = "oracle-auditor-3";
const SIX = ["reviewer-a", "reviewer-b", "reviewer-c", "oracle-auditor-1", "oracle-auditor-2", JUDGE];
const lines = (count) => "line\n".repeat(count);
const rolesCalled = (project) => project.callsTo().map(({ role }) => role);

async function changed(files, options = {}) {
  const project = await engineProject(options);
  project.write(files);
  return project;
}

describe("a small change", () => {
  it("costs the prover and the judge", async () => {
    const project = await changed({ "greet.sh": GREETS.right });
    expect((await project.prove()).status).toBe("COMPLETE");
    expect(rolesCalled(project)).toEqual(["prover", JUDGE]);
    expect(await project.verify()).toMatchObject({ ok: true, assurance: "partial" });
  });

  it("costs no judge when a criterion fails", async () => {
    const project = await changed({ "greet.sh": GREETS.wrong });
    expect((await project.prove()).refusal.cause).toBe("criteria");
    expect(rolesCalled(project)).toEqual(["prover"]);
  });

  it("costs nothing when no plan could excuse it", async () => {
    const project = await changed({ "greet.sh": GREETS.right, "greet.test.js": "test('x', () => {});\n" });
    expect((await project.prove()).refusal).toMatchObject({ cause: "diff", phase: "scan" });
    expect(rolesCalled(project)).toEqual([]);
  });

  it("is refused when it touches what the prover protects", async () => {
    const roles = { prover: planning(`protect: [keep.sh]\n${CRITERIA}`) };
    const files = { "greet.sh": GREETS.hello, "keep.sh": "one\n" };
    const project = await changed({ "greet.sh": GREETS.right, "keep.sh": "two\n" }, { roles, files });
    expect((await project.prove()).refusal).toMatchObject({ cause: "diff", phase: "validation" });
  });

  it("keeps its two briefs under 35 KB", async () => {
    const project = await changed({ "greet.sh": GREETS.right });
    await project.prove();
    expect(project.callsTo().reduce((sum, { whole }) => sum + Buffer.byteLength(whole), 0)).toBeLessThan(35_000);
  });

  it("takes its task from its commits when none is given", async () => {
    const project = await changed({ "greet.sh": GREETS.right });
    project.git("commit", "-qam", "Say goodbye instead");
    expect((await project.prove({ task: "", base: "HEAD~1" })).run.context.task).toContain("Say goodbye instead");
  });

  it("goes back to the prover when a criterion passes on the base tree", async () => {
    const idle = planning(CRITERIA.replace("^goodbye", "world"));
    const project = await changed(
      { "greet.sh": GREETS.right },
      { roles: { prover: byTurn(idle, planning(CRITERIA)) } },
    );
    expect((await project.prove()).status).toBe("COMPLETE");
    expect(project.callsTo("prover")[1].brief).toContain("it passes before the change");
  });
});

describe("a change to prose", () => {
  it("costs the judge alone", async () => {
    const project = await changed({ "README.md": "# Greeter\n" });
    expect((await project.prove()).status).toBe("COMPLETE");
    expect(rolesCalled(project)).toEqual([JUDGE]);
  });

  it.each(["CLAUDE.md", "pkg/AGENTS.md", ".claude/commands/go.md", "skills/x/notes.md"])(
    "does not include %s",
    async (path) => {
      const project = await changed({ [path]: "Always do this.\n" });
      await project.prove();
      expect(rolesCalled(project)[0]).toBe("prover");
    },
  );

  it("gets checks when its judge asks for them", async () => {
    const criteria =
      "criteria:\n  - { id: MSC-1, claim: It is said, kind: change, file: README.md, expect: { content: Greeter } }\n";
    const asking = () => ({ verdict: "UNABLE", checksWanted: "Try the example" });
    const roles = { prover: planning(criteria), [JUDGE]: byTurn(asking, approving) };
    const project = await changed({ "README.md": "# Greeter\n" }, { roles });
    expect((await project.prove()).status).toBe("COMPLETE");
    expect(rolesCalled(project)).toEqual([JUDGE, "prover", JUDGE]);
    expect(project.callsTo("prover")[0].brief).toContain("Try the example");
  });

  it("gets criteria in a retry that also changes code", async () => {
    const project = await changed(
      { "README.md": "# Greeter\n" },
      { roles: { [JUDGE]: byTurn(objecting(), approving) } },
    );
    await project.prove();
    project.write({ "greet.sh": GREETS.right });
    expect((await project.resume()).run.context.plan.contract.criteria).toHaveLength(2);
  });
});

describe("a retry", () => {
  it("costs the judge alone", async () => {
    const project = await changed({ "greet.sh": GREETS.wrong });
    await project.prove();
    project.write({ "greet.sh": GREETS.right });
    expect(await project.resume()).toMatchObject({ status: "COMPLETE", attempt: 2 });
    expect(rolesCalled(project)).toEqual(["prover", JUDGE]);
  });

  it("by remediate has the executor repair the work first", async () => {
    const project = await changed({ "greet.sh": GREETS.wrong });
    await project.prove();
    expect((await project.remediate()).status).toBe("COMPLETE");
    expect(rolesCalled(project)).toEqual(["prover", "executor", JUDGE]);
    expect(project.callsTo("executor")[0].brief).toContain("farewell world");
  });

  it("gives the next executor the last one's note, and no seat", async () => {
    const noting = (call) => ({ ...greeting("wrong")(call), summary: "Beware the quoting" });
    const project = await changed(
      { "greet.sh": GREETS.wrong },
      { roles: { executor: byTurn(noting, greeting("right")) } },
    );
    await project.prove();
    await project.remediate();
    await project.remediate();
    const told = project.callsTo().filter(({ brief }) => brief.includes("Beware the quoting"));
    expect(told.map(({ role, turn }) => [role, turn])).toEqual([["executor", 2]]);
  });

  it("lets the prover amend a criterion that fails twice", async () => {
    const mistaken = planning(CRITERIA.replace("^goodbye", "^good-bye"));
    const amended = planning(CRITERIA, [{ subject: "MSC-1", reason: "The task has no hyphen" }]);
    const project = await changed({ "greet.sh": GREETS.right }, { roles: { prover: byTurn(mistaken, amended) } });
    await project.prove();
    const { run } = await project.resume();
    expect(buildReport(run)).toMatchObject({ overall: "COMPLETE", amendments: [{ subject: "MSC-1" }] });
    expect(project.callsTo(JUDGE)[0].brief).toContain("The task has no hyphen");
  });

  it("asks the prover to look again only once for the same files", async () => {
    const project = await changed({ "greet.sh": GREETS.wrong });
    await project.prove();
    for (let count = 0; count < 3; count++) expect((await project.resume()).status).toBe("REFUSED");
    expect(rolesCalled(project)).toEqual(["prover", "prover"]);
  });

  it("does not ask the judge again about the same files", async () => {
    const project = await changed({ "greet.sh": GREETS.right }, { roles: { [JUDGE]: byTurn(objecting(), approving) } });
    await project.prove();
    expect((await project.resume()).status).toBe("REFUSED");
    expect(project.callsTo(JUDGE)).toHaveLength(1);
  });
});

describe("scaled assurance", () => {
  it.each([
    ["600 lines", { "more.txt": lines(598) }, {}],
    ["a long lockfile", { "yarn.lock": lines(5000) }, {}],
    [
      "what the base tree marks as generated",
      { "api.gen": lines(5000) },
      { ".gitattributes": "*.gen linguist-generated\n" },
    ],
  ])("lets one judge pass %s", async (_, more, base) => {
    const project = await changed(
      { "greet.sh": GREETS.right, ...more },
      { files: { "greet.sh": GREETS.hello, ...base } },
    );
    expect((await project.prove()).status).toBe("COMPLETE");
    expect(rolesCalled(project)).toEqual(["prover", JUDGE]);
  });

  it.each([
    ["601 lines", { "more.txt": lines(599) }, {}],
    ["a file too large for the diff", { "more.txt": lines(800_000) }, {}],
    [
      "what the change itself marks as generated",
      { "api.gen": lines(700), ".gitattributes": "*.gen linguist-generated\n" },
      {},
    ],
    ["the workflow that runs Crucible", { ".github/workflows/crucible.yml": "on: push\n" }, {}],
    ["a path that the config calls sensitive", { "auth/login.sh": "echo in\n" }, { sensitive: ["auth"] }],
    ["anything under independent", {}, { assurance: "independent" }],
  ])("seats all six for %s", async (_, more, config) => {
    const project = await changed({ "greet.sh": GREETS.right, ...more }, { config });
    expect((await project.prove()).status).toBe("COMPLETE");
    expect(rolesCalled(project).sort()).toEqual(["prover", ...SIX].sort());
    expect(await project.verify()).toMatchObject({ ok: true, assurance: "independent" });
  });

  it("lets a quick forge of a small change stay quick", async () => {
    const project = await engineProject();
    expect((await project.forge({ quick: true })).status).toBe("COMPLETE");
    expect(rolesCalled(project)).toEqual(["planner", JUDGE, "executor", JUDGE]);
  });

  it("seats all six when a quick forge turns out large", async () => {
    const executor = (call) => (call.write({ "more.txt": lines(700) }), greeting("right")(call));
    const project = await engineProject({ roles: { executor } });
    await project.forge({ quick: true });
    expect(await project.verify()).toMatchObject({ ok: true, assurance: "independent" });
  });

  it("halts before any call when the config leaves needed seats empty", async () => {
    const config = { agents: { "reviewer-a": "builtin" } };
    const project = await changed({ "greet.sh": GREETS.right, "more.txt": lines(700) }, { config });
    expect((await project.prove()).run.context.halt.reasons[0]).toContain("702 changed lines");
    expect(rolesCalled(project)).toEqual([]);
  });
});
