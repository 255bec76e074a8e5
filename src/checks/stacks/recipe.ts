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
  /** Whether these lines leave out the packages in folders below, which are then stacks of their own. */
  standsAlone?: boolean;
}
