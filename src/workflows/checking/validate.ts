import { posix } from "node:path";
import { ArtifactWriter } from "../../evidence/artifacts.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { indexRun } from "../../evidence/indexes.ts";
import { newRunId } from "../../evidence/run-ids.ts";
import type { Project } from "../../project/project.ts";
import { consentedContract } from "./check.ts";
import { type StandalonePass, runStandalonePass } from "./standalone-pass.ts";

export interface Validation extends StandalonePass {
  id: string;
  /** The project-relative folder of the captures. */
  evidence: string;
}

/** Runs a plan's checks and keeps their captures. It opens no journal, so it can never be taken for a run. */
export async function validate(
  project: Project,
  planFile: string | undefined,
  signal: AbortSignal,
): Promise<Validation> {
  const { contract, baseTree } = await consentedContract(project, planFile);
  prepareEvidenceRoot(project.evidenceRoot);
  const id = newRunId(project, "validate");
  const artifacts = new ArtifactWriter({ id, project, artifacts: new Map() });
  const store = (name: string, content: string | Uint8Array): Promise<string> =>
    artifacts.writeVerbatim(["validation-artifacts", name], content);
  try {
    const pass = await runStandalonePass(project, contract, { signal, baseTree, store });
    const results = pass.results.map((result) => ({ ...result, output: undefined }));
    const summary = JSON.stringify({ id, ...pass, results, sha256: artifacts.hashes }, null, 2);
    const evidence = posix.dirname(await artifacts.write(["validation-artifacts", "_results.json"], `${summary}\n`));
    return { id, evidence, ...pass };
  } finally {
    await indexRun(project.evidenceRoot, id);
  }
}
