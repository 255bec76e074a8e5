import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openAttempt } from "../../src/evidence/current-run.ts";
import { openProject } from "../../src/project/project.ts";
import { byTurn, engineProject, greeting, GREETS } from "../support/engine.ts";
import { createProject, REPOSITORY } from "../support/project.ts";

let forged: { archive: Buffer; refused: string; run: string } | undefined;

/** A task that was refused once and then completed, under `commitProofs`. It is forged once in each process, and copied. */
export async function provedProject() {
  const project = await engineProject({
    files: {
      "greet.sh": GREETS.hello,
      ".gitattributes": "*.sh -text\n",
      "package.json": '{"name":"a","version":"1.0.0"}',
    },
    config: { commitProofs: true },
    roles: { executor: byTurn(greeting("wrong"), greeting("right")) },
    commit: !forged,
  });
  if (forged) execFileSync("tar", ["-xmf", "-"], { cwd: project.root, input: forged.archive });
  else {
    const [refused, run] = [(await project.forge()).run.id, (await project.remediate()).run.id];
    const archive = execFileSync("tar", ["-cf", "-", "."], { cwd: project.root, maxBuffer: Infinity });
    forged = { archive, refused, run };
  }
  const [refused, run] = [forged.refused, forged.run].map((id) => openAttempt(project.project, id));
  return { ...project, refused, run, proof: `evidence/proofs/${run.id}.proof` };
}

/** Makes a script print one more word, and proves that change alone. */
export async function saying(project, file: string, word: string) {
  const base = { tree: await project.keep(), commit: project.git("rev-parse", "HEAD") };
  project.write({ [file]: `${project.read(file)}echo ${word}\n` });
  const criterion = { id: "C", claim: `It says ${word}`, kind: "change", run: `sh ${file}`, expect: { stdout: word } };
  project.roles.prover = () => ({ plan: `---\n${JSON.stringify({ criteria: [criterion] })}\n---\n` });
  const { run } = await project.prove({ task: `Say ${word}`, base });
  expect(run.status).toBe("COMPLETE");
  return run;
}

/** Commits the work, and opens a fresh clone of it. */
export async function cloneOf(original, ...flags) {
  original.commit();
  const clone = createProject({}, { commit: false });
  const root = join(clone.outside, "clone");
  original.git("clone", "-q", ...flags, original.root, root);
  const crucible = (args) => clone.crucible(args, { cwd: root });
  return { root, project: await openProject(root), crucible, at: (path) => join(root, path) };
}

export const FORMAT_1 = {
  refused: "20270102T103430.302Z",
  complete: "20270102T103430.735Z",
  copyInto: (root) => cpSync(join(REPOSITORY, "test/samples/format-1"), root, { recursive: true }),
};

export const proofsIn = (root) => readdirSync(join(root, "evidence/proofs")).filter((name) => name.endsWith(".proof"));
