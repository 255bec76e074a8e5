import { fix, type Repairs } from "../install/fix.ts";
import { few, printable } from "../views/terminal.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class Fix extends CrucibleCommand {
  static override summary = "Restore whatever of Crucible's own files is missing or altered";
  static override description =
    "Makes the indexes and views, a lost sentinel or a lost rules file such as CLAUDE.md, and under commitProofs a missing proof. What was altered is moved into .crucible/state/moved-aside where a whole copy is left: a proof comes back from git or from the local evidence, and a proof stands in for local evidence. It unpacks proofs of format 2. It leaves your files and the kill switch alone, and a second run does nothing. It exits 1 if some evidence is beyond repair.";
  static override examples = ["crucible fix", "crucible fix --json"];

  async run(): Promise<Repairs> {
    await this.parse(Fix);
    const repairs = await fix(await this.openProject());
    const sections = Object.entries({
      "Created:": repairs.created,
      "Restored. The altered files are now:": repairs.movedAside,
      "Could not be mended:": repairs.problems,
    }).flatMap(([heading, items]) => (items.length > 0 ? [[heading, ...few(items, 12)].join("\n  ")] : []));
    this.print(`${printable(sections.join("\n") || "Nothing was missing.")}\nNext: crucible doctor`);
    if (repairs.problems.length > 0) process.exitCode = 1;
    return repairs;
  }
}
