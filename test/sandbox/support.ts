import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { contractSchema } from "../../machines/schemas/plan.ts";
import { runFrozenPass } from "../../src/checks/frozen-pass.ts";
import { findSandbox } from "../../src/checks/find-sandbox.ts";
import { writeFiles } from "../support/project.ts";
import { openRepository } from "../support/workspace.ts";

export const KINDS = ["overlay", "bind", "none"];
export const SANDBOXES = ["overlay", "bind"];

/** Puts a shell script in front of bubblewrap, and gives the PATH that finds it. `$REAL` is the real one. */
export function pathWithBubblewrap(folder, script, path = process.env.PATH) {
  const real = execFileSync("sh", ["-c", "command -v bwrap || true"], { encoding: "utf8" }).trim();
  writeFiles(folder, { "programs/bwrap": `#!/bin/sh\nREAL='${real}'\n${script}\n` });
  chmodSync(join(folder, "programs/bwrap"), 0o755);
  return `${join(folder, "programs")}:${path}`;
}

/** As bubblewrap behaved before 0.11. */
const WITHOUT_OVERLAYS = `case " $* " in *" --overlay-src "*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1;; esac
exec "$REAL" "$@"`;

/** Makes this process use one kind of sandbox, or skips the test where that kind does not work. */
export async function useSandbox(kind, { outside }, skip) {
  process.env.XDG_CACHE_HOME = join(outside, "cache");
  if (kind === "none") process.env.CRUCIBLE_SANDBOX = "off";
  if (kind === "bind") process.env.PATH = pathWithBubblewrap(outside, WITHOUT_OVERLAYS);
  const found = await findSandbox();
  skip(found.kind !== kind, `This needs a sandbox of the kind "${kind}". ${found.summary}`);
}

/** A repository whose `run` gives the output of a shell line in a pass on the present tree, or on `tree`. */
export async function frozenProject(kind, skip, files = {}, options = {}) {
  const repository = await openRepository(files, options);
  await useSandbox(kind, repository, skip);
  async function pass(checks, { tree, plan = {}, ...more } = {}) {
    const stored = {};
    const criteria = checks.map((check, index) => ({
      id: `C${index + 1}`,
      claim: "It holds",
      kind: "change",
      ...check,
    }));
    const outcome = await runFrozenPass(repository.project, {
      tree: tree ?? (await repository.keep()),
      contract: contractSchema.parse({ ...plan, criteria }),
      timeoutSeconds: 60,
      store: async (name, content) => {
        stored[name] = content;
        return name;
      },
      ...more,
    });
    return { ...outcome, stored, statuses: outcome.results.map(({ status }) => status) };
  }
  async function run(line, more = {}) {
    const { stored, statuses, setupFailure } = await pass(
      [{ run: `{\n${line}\n} > "$SCRATCH/out"`, artifacts: ["$SCRATCH/out"] }],
      more,
    );
    if (statuses[0] !== "PASS") throw new Error(setupFailure ?? stored["C1.txt"]);
    return String(stored["C1--out"]).trim();
  }
  return { ...repository, pass, run };
}
