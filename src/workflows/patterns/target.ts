import { relative, resolve, sep } from "node:path";
import type { PatternTarget } from "../../../machines/patterns/request.ts";
import { findingsOf } from "../../../machines/patterns/search.ts";
import { changedPaths } from "../../git/diff.ts";
import { UserError } from "../../errors.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { isInside, throughLinks } from "../../project/paths.ts";
import type { Project } from "../../project/project.ts";
import { baseTree, filesOfTree, stagedTree } from "../../git/tree-files.ts";
import { hasTree } from "../../git/tree-store.ts";
import { present } from "../../text/phrases.ts";
import type { PatternState } from "./job.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

/** What the user pointed at. Paths are as they were typed. */
export interface TargetFlags {
  staged?: boolean;
  base?: string;
  paths: string[];
}

/** Paths alone mean those files, whole. With `staged` or `base` they narrow the change. */
export async function targetOf(project: Project, flags: TargetFlags): Promise<PatternTarget> {
  const { staged = false, base, paths: typed } = flags;
  const paths = typed.map((path) => projectPath(project, path));
  const where = paths.map((path) => path || "the whole project").join(", ");
  const isChange = staged || base !== undefined || paths.length === 0;
  const change = `the ${staged ? "staged " : base === undefined ? "uncommitted " : ""}change`;
  const label = present(change, base !== undefined && `since ${base}`, where && `in ${where}`).join(" ");
  const from = isChange ? await baseTree(project, base) : undefined;
  const trees = paths.some(Boolean) ? present(await presentTree(project, { staged }), from) : [];
  const files = (await Promise.all(trees.map((tree) => filesOfTree(project, tree)))).flat();
  const unknown = paths.find((path) => path !== "" && !files.some((file) => isAmong([path], file)));
  if (unknown === undefined) return { label: isChange ? label : where, from, staged, paths };
  throw new UserError(
    `${unknown} holds no file to examine. Name files or folders that exist and that git does not ignore.`,
  );
}

/** The tree that holds the target now. */
export function presentTree(project: Project, { staged }: Pick<PatternTarget, "staged">): Promise<string> {
  return staged ? stagedTree(project) : fingerprint(project, { keep: true });
}

export function isAmong(paths: string[], file: string): boolean {
  return paths.length === 0 || paths.some((path) => path === "" || file === path || file.startsWith(`${path}/`));
}

/** The files of the target, or with a finding in them, that are no longer as they were when it was captured. */
export async function changedSinceCapture({ project, context }: PatternState): Promise<string[]> {
  const { search, request } = context;
  if (!search.capture) return [];
  const { tree } = search.capture;
  if (!(await hasTree(project, tree))) return ["."];
  const cited = new Set(findingsOf(search).map(({ file }) => file));
  return (await changedPaths(project, tree, await presentTree(project, request.target)))
    .map(({ path }) => path)
    .filter((path) => cited.has(path) || (isAmong(request.target.paths, path) && path !== CONFIG_PATH));
}

function projectPath({ root }: Project, typed: string): string {
  const path = throughLinks(resolve(typed));
  if (!isInside(root, path)) throw new UserError(`${typed} is outside the project at ${root}.`);
  return relative(root, path).split(sep).join("/");
}
