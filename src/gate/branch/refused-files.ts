import { toText } from "../../git/git.ts";
import type { Project } from "../../project/project.ts";
import { refusedWork } from "./refused-work.ts";

export async function refusedFiles(project: Project): Promise<{ path: string; runId: string }[]> {
  return (await refusedWork(project)).flatMap(({ runId, links }) =>
    links.map(({ path }) => ({ path: toText(path), runId })),
  );
}
