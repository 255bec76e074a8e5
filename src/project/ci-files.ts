import type { Config } from "../../machines/schemas/config.ts";

export const CI_WORKFLOW = ".github/workflows/crucible.yml";
export const CI_FOLDER = ".crucible/ci";
export const CI_ARCHIVE = `${CI_FOLDER}/crucible.tgz`;

/** The variables that the project's checks name under `needs`. In CI, a pull request can ask for no others. */
export function neededVariables({ checks = {} }: Config): string[] {
  return [
    ...new Set(Object.values(checks).flatMap((check) => (typeof check === "string" ? [] : (check?.needs ?? [])))),
  ];
}
