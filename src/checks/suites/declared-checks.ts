import type { Project } from "../../project/project.ts";
import { checksOf, findStacks } from "../stacks/find-stacks.ts";
import type { Purpose } from "../stacks/recipe.ts";

/** The shell lines, by name, that a tree's own manifests declare. */
export async function declaredChecks(project: Project, tree: string, wanted: Purpose): Promise<Record<string, string>> {
  const checks = checksOf(await findStacks(project, tree)).filter(({ purpose }) => purpose === wanted);
  return Object.fromEntries(checks.map(({ name, run }) => [name, run]));
}
