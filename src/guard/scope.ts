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

/** By rule, what the agent is usually told. */
export const REASONS = {
  "off-switch":
    "Only the user may switch Crucible off. Finish the work, or say why you cannot; the user can type /crucible:pause or /crucible:disable.",
  settings:
    "Only the user may change Crucible's settings. Say which setting you need and why; `crucible config` shows them.",
  "hook-entry":
    "Only the host runs Crucible's hooks. End your turn to have the work proved, or run `crucible status` to see how it stands.",
  "slash-command":
    "A /crucible: command counts as the user's own word, so only they may send one. End your turn to have the work proved.",
  consent: "This consents to what the run waits for: a plan's commands, or checks that fail.",
  "consent-store":
    "Only the user may accept a config or let commands run outside the sandbox. Say what is needed and why; they can type /crucible:config accept.",
  "agent-flag": "The user chooses who reviews the work. Run the command without --agent.",
  "consent-flag": "Only the user can consent. Run the command without --yes, then `crucible approve`, which asks them.",
  unreadable: "This line nests commands too deeply to be judged. Split it into simpler commands.",
  "push-alone":
    "This line commits or switches branch and then pushes, so what it would push cannot be proved first. Run the push as a command of its own.",
};

export function denial(rule: keyof typeof REASONS, reason = REASONS[rule]): Denial {
  return { rule, reason };
}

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
