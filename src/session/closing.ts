// Work that ends by some other way than its own proof.
import type { Project } from "../project/project.ts";
import { readCheckout, send } from "./checkout.ts";
import { isCovered } from "./frozen-files.ts";
import { baseOf, takeMark } from "./marks.ts";

/** After a run that no session drove has completed on `tree`. */
export async function closeProvedWork(project: Project, tree: string): Promise<void> {
  const works: number[] = [];
  for (const { since, mark, isAside } of readCheckout(project.root).works) {
    if (!isAside && (await isCovered(project, await baseOf(project, mark), tree))) works.push(since);
  }
  if (works.length > 0) await send(project, "", { type: "work.closed", works });
}

/** The process that is proving the checkout's work sees this, and halts its run. */
export async function stopProof(project: Project): Promise<void> {
  const { proof } = readCheckout(project.root);
  if (proof) await send(project, "", { type: "proof.ended", pid: proof.pid, outcome: "interrupted" });
}

/** The files stay, and are from now on like the user's own edits. Says whether there was any work. */
export async function giveWorkUp(project: Project): Promise<boolean> {
  const works = readCheckout(project.root).works.map(({ since }) => since);
  if (works.length > 0) await send(project, "", { type: "work.closed", works, mark: await takeMark(project) });
  return works.length > 0;
}
