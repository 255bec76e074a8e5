import type { TestsPolicy } from "../../machines/schemas/config.ts";

/** Where a call is made, and under which rules. `root` and `cwd` are absolute; `evidenceDir` is relative to `root`. */
export type Scope = { root: string; cwd: string; evidenceDir: string; tests: TestsPolicy };

/** Why a call may not go ahead. The reason says what to do instead. */
export type Denial = { rule: string; reason: string };
