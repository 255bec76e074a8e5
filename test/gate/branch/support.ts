import { join } from "node:path";
import { verifyBranch } from "../../../src/gate/branch/verify-branch.ts";
import { openProject } from "../../../src/project/project.ts";
import { proveWork } from "../../../src/workflows/task/prove-work.ts";
import { approving, engineProject, objecting, planning } from "../../support/engine.ts";

const JUDGE = "oracle-auditor-3";

/** Twenty numbered lines, with some replaced. */
export const page = (changes = {}) =>
  Array.from({ length: 20 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join("");

/** A plan whose one criterion is that a script prints this. */
export const prints = (script, stdout, more = "") =>
  `criteria:\n  - { id: C, claim: It prints ${stdout}, kind: change, run: sh ${script}, expect: { stdout: { equals: "${stdout}" } } }\n${more}`;

/** A project on the branch `topic`. Its tasks are about prose unless they bring a plan, so that they run no checks. */
export async function branchProject({ files = {}, config = {}, branch = "topic" } = {}) {
  const project = await engineProject({
    files: { "a.md": page(), "b.md": page(), ...files },
    config: { commitProofs: true, ...config },
  });
  const { git, write, commit, roles } = project;
  if (branch !== "main") git("checkout", "-qb", branch);
  let count = 0;

  /** Makes these edits, and has them alone judged. */
  const task = async (
    edits,
    { plan, refuse = false, ...options }: { plan?: string; refuse?: boolean; session?: string } = {},
  ) => {
    const base = await project.base();
    write(edits);
    Object.assign(roles, { prover: planning(plan), [JUDGE]: refuse ? objecting(["judge"]) : approving });
    const outcome = await project.prove({ task: `Task ${++count}`, base, ...options });
    roles[JUDGE] = approving;
    return outcome;
  };
  const verifyBase = async (ref = "main", root = project.root) =>
    (await verifyBranch(await openProject(root), ref)).verification;
  /** What `crucible prove` does. Undefined where there is nothing to prove. */
  const prove = async (request = {}, root = project.root) => {
    const outcome = await project.command(async (_, host) => {
      const options = { consented: true, ...request.options };
      return (await proveWork(await openProject(root), { ...request, options }, host)) ?? {};
    });
    return outcome.run && outcome;
  };
  return {
    ...project,
    task,
    verifyBase,
    /** The same, and commits the work with its proof. */
    async committedTask(edits, options = {}) {
      const outcome = await task(edits, options);
      commit();
      return outcome;
    },
    /** Proves whatever no proof covers. */
    proveTheRest: () => prove({ task: `Task ${++count}` }),
    proveWork: prove,
    onTrunk(edits) {
      const from = git("branch", "--show-current");
      git("checkout", "-q", "main");
      write(edits);
      commit();
      git("checkout", "-q", from);
    },
    /** A clone with only what the branches reach, as CI gets it. */
    freshClone(...flags) {
      const root = join(project.outside, `clone-${++count}`);
      git("clone", "-q", ...flags, `file://${project.root}`, root);
      return root;
    },
    /** The agent calls that `work` cost, with what it returned. */
    async cost(work) {
      const before = project.callsTo().length;
      const outcome = await work();
      return { ...outcome, calls: project.callsTo().length - before };
    },
  };
}
