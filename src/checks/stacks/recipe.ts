/** The program that installs a stack's dependencies, or else builds it. */
export type Tool =
  | ("npm" | "pnpm" | "yarn" | "bun")
  | ("pip" | "poetry" | "uv")
  | ("go" | "cargo" | "maven" | "gradle" | "bundler" | "composer" | "cmake" | "make");

export const PURPOSES = ["lint", "types", "build", "tests"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** How a stack is installed, built and checked, as shell lines. */
export interface Recipe {
  tool: Tool;
  /** Fetches all that the checks need in a fresh clone, since they have no network. */
  install?: string | undefined;
  /** Only where the tests do not build by themselves. */
  build?: string | undefined;
  checks: { [Key in Purpose]?: string | undefined };
  /** Suites that often need servers or minutes, so that only the user can make them checks. */
  otherSuites?: string[];
  /** Whether these lines leave out the packages in folders below, which are then stacks of their own. */
  standsAlone?: boolean;
}

/** One line that runs each, since a failure that was accepted must not hide the suites after it. */
export function allOf(lines: (string | undefined)[]): string | undefined {
  const given = lines.filter(Boolean);
  return given.length > 1 ? `failed=0; ${given.map((line) => `${line} || failed=1; `).join("")}exit $failed` : given[0];
}
