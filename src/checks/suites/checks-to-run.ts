// Which checks a change is held to: those of its own config, and those of the base tree's that it dropped or changed.
import { canonical } from "../../../machines/forge/amendments.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import { configInTree } from "../../project/committed-config.ts";
import type { Project } from "../../project/project.ts";
import { checksOf, findStacks } from "../stacks/find-stacks.ts";
import { checkWithDefaults, type ProjectCheck } from "./suite-runs.ts";

export interface ChecksToRun {
  own: ProjectCheck[];
  /** As the base tree's config has them, each named `<name>.base`. */
  replaced: ProjectCheck[];
  leftToPush: ProjectCheck[];
  /** The names of those whose command is `null`. */
  unfilled: string[];
}

/** Leaves room for the ending within the limit on an id. */
const LONGEST_NAME = 59;

/** The config's checks, or else the suites that the base tree declares, where the policy lets them run. */
async function checksUnder(project: Project, config: Config, baseTree: string): Promise<ProjectCheck[]> {
  if (config.checks) {
    return Object.entries(config.checks).flatMap(([name, given]) =>
      given ? checkWithDefaults(name, given, config) : [],
    );
  }
  const declared = config.tests === "forbid" ? [] : checksOf(await findStacks(project, baseTree));
  return declared
    .filter(({ purpose }) => purpose === "tests")
    .map(({ name, run }) => checkWithDefaults(name, run, config));
}

/** The other keys cannot keep a check that passed from finding a regression. */
function identityOf({ run, network, needs, prepare, services }: ProjectCheck): string {
  return canonical([run, network, needs, prepare, services]);
}

/** A `run` leaves the checks with `when: "push"` for later, and `push` has only those. */
export async function checksToRun(
  project: Project,
  baseTree: string,
  occasion: "run" | "push" | "all",
): Promise<ChecksToRun> {
  const { config } = project;
  const isDue = ({ when }: ProjectCheck): boolean => occasion === "all" || (when ?? "run") === occasion;
  const all = await checksUnder(project, config, baseTree);
  const ofBase = await checksUnder(project, await configInTree(project, baseTree), baseTree);
  const own = all.filter(isDue);
  const kept = new Set(own.map(identityOf));
  const replaced = ofBase
    .filter((check) => isDue(check) && !kept.has(identityOf(check)))
    .map((check) => {
      const timeout = Math.max(check.timeout, all.find(({ name }) => name === check.name)?.timeout ?? 0);
      return { ...check, name: `${check.name.slice(0, LONGEST_NAME)}.base`, timeout };
    });
  const unfilled = Object.entries(config.checks ?? {}).flatMap(([name, given]) => (given === null ? name : []));
  return {
    own,
    replaced,
    leftToPush: occasion === "run" ? all.filter((check) => !isDue(check)) : [],
    unfilled: occasion === "push" ? [] : unfilled,
  };
}
