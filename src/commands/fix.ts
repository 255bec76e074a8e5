import { fix, type Repairs } from "../install/fix.ts";
import { few, printable } from "../views/terminal.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class Fix extends CrucibleCommand {
  static override summary = "Unpack the proofs, and restore whatever of Crucible's own files is missing or altered";
  static override description =
    "Makes each proof's local folders, the indexes and views, a lost sentinel or a lost rules file such as CLAUDE.md. An altered file is moved into .crucible/state/moved-aside and written again: a local one from its proof, a proof from the local folders. It leaves your files and the kill switch alone, and a second run does nothing. It exits 1 if some evidence is beyond repair.";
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
