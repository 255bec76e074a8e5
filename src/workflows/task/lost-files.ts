import { posix } from "node:path";
import type { Inheritance } from "../../../machines/forge/records.ts";
import type { ArtifactWriter } from "../../evidence/artifacts.ts";
import { sha256 } from "../../hash.ts";

type Frozen = NonNullable<Inheritance["frozen"]>;

const LOST = "The original of this file was altered or deleted. This is what the journal holds of it.";

/**
 * Deleting a file must not release the work from its frozen criteria. Where the frozen plan or one of its baseline captures is not among the
 * `whole` files, this writes what the journal says of it.
 */
export async function standInForLostFiles(
  frozen: Frozen,
  whole: Record<string, string>,
  artifacts: ArtifactWriter,
): Promise<Frozen> {
  const standIn = (path: string, text: string): Promise<string> =>
    artifacts.writeVerbatim(["oracle-plan-reviews", `from-journal/${posix.basename(path)}`], text);

  let { plan } = frozen;
  if (!Object.hasOwn(whole, plan.path)) {
    const text = `---\n${JSON.stringify(plan.contract, null, 2)}\n---\n${LOST}\n\n## Required Skills\n\nNone.\n`;
    plan = { ...plan, path: await standIn(plan.path, text), hash: sha256(text) };
  }
  const results = await Promise.all(
    frozen.baseline.results.map(async (result) => {
      if (Object.hasOwn(whole, result.capture)) return result;
      const text = `${LOST}\ncheck: ${result.id}\noutcome: ${result.status}\nreason: ${result.reason}\n`;
      return { ...result, capture: await standIn(`${result.id}.txt`, text) };
    }),
  );
  return { ...frozen, plan, baseline: { ...frozen.baseline, results } };
}
