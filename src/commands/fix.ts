import { fix } from "../install/fix.ts";
import { few, printable } from "../views/terminal.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class Fix extends CrucibleCommand {
  static override summary = "Create whatever of Crucible's own files is missing";
  static override description =
    "Makes the evidence folder, its indexes and views, a lost sentinel or a lost CLAUDE.md. It leaves your files, the recorded evidence and the kill switch alone, and a second run does nothing.";
  static override examples = ["crucible fix", "crucible fix --json"];

  async run(): Promise<{ created: string[] }> {
    await this.parse(Fix);
    const created = await fix(await this.openProject());
    const done = created.length > 0 ? ["Created:", ...few(created, 12)].join("\n  ") : "Nothing was missing.";
    this.print(`${printable(done)}\nNext: crucible doctor`);
    return { created };
  }
}
