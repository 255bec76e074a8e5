import { appendFileSync, cpSync, existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { nextLine } from "../../../src/evidence/journal.ts";
import { unpack } from "../../../src/evidence/proof/unpack.ts";
import { verify } from "../../../src/gate/verify.ts";
import { sha256 } from "../../../src/hash.ts";
import { fix } from "../../../src/install/fix.ts";
import { REPOSITORY, scratchFolder } from "../../support/project.ts";
import { openRepository } from "../../support/workspace.ts";

const ID = "20270101T000000.000Z";

it("makes the folders of a proof of format 2 out of git's sight, and again where they were altered", async () => {
  const { root, commit, project, git, at, read } = await openRepository();
  cpSync(join(REPOSITORY, "test/samples/format-2"), root, { recursive: true });
  commit();
  const capture = `evidence/validation-artifacts/${(await verify(project)).runId}/MSC-1.txt`;
  expect((await fix(project)).created).toContain(capture);
  expect(git("status", "--porcelain")).toBe("");
  const whole = read(capture);
  for (const spoil of [(path) => appendFileSync(path, "x"), (path) => renameSync(path, `${path}.not-in-proof`)]) {
    spoil(at(capture));
    expect((await verify(project)).status).toBe("DAMAGED");
    await fix(project);
    expect([read(capture), (await verify(project)).status]).toEqual([whole, "COMPLETE"]);
  }
});

describe("unpacking", () => {
  function proofNaming(path) {
    const row = nextLine(ID, [], { event: { type: "note" }, artifacts: { [path]: sha256("x") } }, "");
    return { runId: ID, rootCommit: null, changes: [], rows: [row], files: new Map([[path, Buffer.from("x")]]) };
  }

  it.each([
    "greet.sh",
    "evidence/README.md",
    `evidence/prd/${ID}/../../../x`,
    `evidence/proofs/${ID}/x`,
    `evidence/prd/${ID}/.git/config`,
  ])("refuses a proof that names %s", async (path) => {
    const { project, git } = await openRepository();
    expect(() => unpack(project, proofNaming(path))).toThrow("in no run's folder");
    expect(git("status", "--porcelain", "--ignored")).toBe("");
  });

  it("does not write through a link that stands where a folder goes", async () => {
    const { project, at, read } = await openRepository();
    const elsewhere = scratchFolder();
    mkdirSync(at("evidence/prd"), { recursive: true });
    symlinkSync(elsewhere, at(`evidence/prd/${ID}`));
    unpack(project, proofNaming(`evidence/prd/${ID}/task.txt`));
    expect(read(`evidence/prd/${ID}/task.txt`)).toBe("x");
    expect(existsSync(join(elsewhere, "task.txt"))).toBe(false);
  });
});
