import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { titleOf } from "../../../machines/forge/title.ts";
import { readPlan } from "../../../src/checks/plan/read-plan.ts";
import { approving, engineProject, GREETS, planning } from "../../support/engine.ts";
import { CRITERIA, TASK } from "../../support/forge.ts";
import { writeFiles } from "../../support/project.ts";

const JUDGE = "oracle-auditor-3";
const RIGHT = { "greet.sh": GREETS.right };

async function proved(work, options = {}, request = {}) {
  const project = await engineProject(options);
  project.write(work);
  const { run, status } = await project.prove(request);
  return { project, status, context: run.context, briefOf: (role) => project.callsTo(role).at(-1).whole };
}

describe("the prover", () => {
  it("is taught with a valid plan, in under 8 KB", async () => {
    const { project, briefOf } = await proved(RIGHT);
    const [, example] = /```yaml\n([^]*?)```/.exec(briefOf("prover"));
    expect(readPlan(example, { root: project.root, evidenceDir: "evidence", tests: "forbid" }).ok).toBe(true);
    expect(Buffer.byteLength(briefOf("prover"))).toBeLessThan(8000);
  });

  it("is told when its scripts must run in a clone", async () => {
    const briefs = [];
    for (const commitProofs of [true, false])
      briefs.push((await proved(RIGHT, { config: { commitProofs } })).briefOf("prover"));
    expect(briefs.map((brief) => brief.includes("fresh clones"))).toEqual([true, false]);
  });

  it("may hand in a plan with no body, which a planner may not", async () => {
    const bodiless = () => ({ plan: `---\n${CRITERIA}---` });
    const { project, status } = await proved(RIGHT, { roles: { prover: bodiless, planner: bodiless } });
    expect([status, project.callsTo("prover").length]).toEqual(["COMPLETE", 1]);
    expect((await project.forge({ task: "Another" })).status).not.toBe("COMPLETE");
    expect(project.callsTo("planner").at(-1).brief).toContain('there is no "## Required Skills"');
  });

  it("hears of the installed programs that the project itself uses", async () => {
    const files = {
      "greet.sh": GREETS.hello,
      "README.md": "```sh\nchartmaker install .\nnot-installed-here up\n```\n",
      "pyproject.toml": "[tool.verse]\n",
    };
    const project = await engineProject({ files });
    for (const name of ["chartmaker", "verse", "unmentioned"]) {
      writeFiles(project.outside, { [`bin/${name}`]: "" });
      chmodSync(join(project.outside, "bin", name), 0o755);
    }
    vi.stubEnv("PATH", `${join(project.outside, "bin")}:${process.env.PATH}`);
    project.write(RIGHT);
    await project.prove().finally(() => vi.unstubAllEnvs());
    const [{ brief }] = project.callsTo("prover");
    expect(brief.match(/chartmaker|verse\b|unmentioned|not-installed-here/g).sort()).toEqual(["chartmaker", "verse"]);
  });
});

describe("a task's title", () => {
  it("is the prover's, on one line", async () => {
    const prover = () => ({ ...planning(undefined)(), title: " Say goodbye\nand more" });
    expect(titleOf((await proved(RIGHT, { roles: { prover } })).context)).toBe("Say goodbye");
  });

  it("is the judge's for prose", async () => {
    const roles = { [JUDGE]: (call) => ({ ...approving(call), title: "Add a guide" }) };
    expect(titleOf((await proved({ "guide.md": "Read this\n" }, { roles })).context)).toBe("Add a guide");
  });

  it("falls back on a typed task, and never on a conversation", async () => {
    expect(titleOf((await proved(RIGHT, {}, { task: `${TASK}\nDetails` })).context)).toBe(TASK);
    for (const request of [{ fromConversation: true }, { task: "" }])
      expect(titleOf((await proved(RIGHT, {}, request)).context)).toBe("Change greet.sh");
  });
});

describe("the judge", () => {
  it("holds the work to the base tree's rules, which the work cannot loosen", async () => {
    const [rule, loosened] = ["Every greeting ends in a full stop", "Anything goes"];
    const files = { "greet.sh": GREETS.hello, ".crucible/rules/stops.md": `\uFEFF${rule}\r\n` };
    const { briefOf } = await proved({ ...RIGHT, ".crucible/rules/stops.md": loosened }, { files });
    for (const seat of ["reviewer-a", JUDGE]) {
      const [, rules] = /## The project's rules\n([^]*?)\n## /.exec(briefOf(seat));
      expect(rules).toContain(rule);
      expect(rules).not.toContain(loosened);
    }
  });

  it("names the code that no check ran, less what points nowhere", async () => {
    const unchecked = ["greet.sh:1", "greet.sh:99"].map((citation) => ({ citation, summary: "With no name" }));
    const { project, context } = await proved(RIGHT, {
      roles: { [JUDGE]: (call) => ({ ...approving(call), unchecked }) },
    });
    expect(context.votes.judge[0].unchecked).toEqual([unchecked[0]]);
    expect(project.callsTo(JUDGE)).toHaveLength(1);
  });
});
