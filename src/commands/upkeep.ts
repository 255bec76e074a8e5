import { prune, type Pruned } from "../gate/prune.ts";
import { fix, type Repairs } from "../install/fix.ts";
import { whileHolding } from "../project/holder.ts";
import { counted, few, named } from "../text/phrases.ts";
import { printable } from "../views/terminal.ts";
import { command, print, projectHere } from "./support/base.ts";

export const fixCommand = command({
  summary: "Restore whatever of Crucible's own files is missing or altered",
  description:
    "Makes the indexes and views, a lost .crucible/active or a lost rules file such as CLAUDE.md, and under commitProofs a missing proof. What was altered is moved into .crucible/state/moved-aside where a whole copy is left: a proof comes back from git or from the local evidence, and a proof stands in for local evidence. It unpacks proofs of format 2. It leaves your files and the kill switch alone, and a second run does nothing. It exits 1 if some evidence is beyond repair.",
  examples: ["crucible fix", "crucible fix --json"],
  async run(): Promise<Repairs> {
    const repairs = await fix(await projectHere());
    const sections = Object.entries({
      "Created:": repairs.created,
      "Restored. The altered files are now:": repairs.movedAside,
      "Could not be mended:": repairs.problems,
    }).flatMap(([heading, items]) => (items.length > 0 ? [[heading, ...few(items, 12)].join("\n  ")] : []));
    print(`${printable(sections.join("\n") || "Nothing was missing.")}\nNext: crucible doctor`);
    if (repairs.problems.length > 0) process.exitCode = 1;
    return repairs;
  },
});

export const pruneCommand = command({
  summary: "Remove the local evidence that no unmerged or unpushed work needs",
  description:
    "Crucible does this by itself for runs that are over 30 days old. It spares the current run, unfinished tasks, and runs whose change is on a branch, in a stash or in the working folder and not yet on the remote's trunk. It changes nothing that git tracks. What it removes is gone for good.",
  examples: ["crucible prune", "crucible prune --json"],
  async run(): Promise<Pruned> {
    const project = await projectHere();
    const pruned = await whileHolding(project, "prune", () => prune(project));
    const { removed, damaged, freedBytes } = pruned;
    const trees = `${Math.ceil(freedBytes / 1024).toLocaleString("en")} KB of kept trees`;
    const freed = `Removed the local folders of ${counted(removed.length, "run")}, and ${trees}.`;
    print(removed.length > 0 || freedBytes > 0 ? freed : "Nothing to remove.");
    if (damaged.length > 0) print(`Left, because they are damaged: ${named(damaged)}`);
    return pruned;
  },
});
