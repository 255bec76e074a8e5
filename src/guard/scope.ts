import type { TestsPolicy } from "../../machines/schemas/config.ts";

/** Where a call is made, and under which rules. `root` and `cwd` are absolute; `evidenceDir` is relative to `root`. */
export type Scope = {
  root: string;
  cwd: string;
  evidenceDir: string;
  tests: TestsPolicy;
  /** Asked only about a path that is named like a test, a mock or a fixture. It is relative to `root`. */
  isProduct?: (path: string) => boolean;
};

/** Why a call may not go ahead. The reason says what to do instead. */
export type Denial = { rule: string; reason: string };

/**
 * Judges a call, and asks which files are the product's only if one is named like a test. The answer needs git and the
 * config, which most calls must not wait for.
 */
export async function judgeKnowingProduct<Ruling>(
  judge: (isProduct: (path: string) => boolean) => Ruling,
  productFilesAmong: (paths: string[]) => Promise<string[]>,
): Promise<Ruling> {
  const doubtful = new Set<string>();
  const ruling = judge((path) => Boolean(doubtful.add(path)));
  if (doubtful.size === 0) return ruling;
  const product = await productFilesAmong([...doubtful]).catch((): string[] => []);
  return judge((path) => product.includes(path));
}
