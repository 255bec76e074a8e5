import chalk from "chalk";
import { diagnose, type Diagnosis } from "../install/doctor.ts";
import { INSTALLERS } from "../install/hosts/hosts.ts";
import { counted, printable } from "../views/terminal.ts";
import { CrucibleCommand, EXIT_REFUSED } from "./support/base.ts";
import { hostFlag } from "./support/setting-up.ts";

const COLOURS = { ok: "green", failed: "red", skipped: "dim" } as const;

export default class Doctor extends CrucibleCommand {
  static override summary = "Check the installation and this project, and say how to mend each fault";
  static override description =
    "Checks the runtime, git, the config, the sandbox, the agent programs, activation and the evidence, and for each host its version, the plugin, a hook firing and the rule block. It changes nothing and calls no model. Exits 0 or 2.";
  static override examples = ["crucible doctor", "crucible doctor --host codex", "crucible doctor --json"];
  static override flags = { host: hostFlag };

  async run(): Promise<{ ok: boolean; checks: Diagnosis[] }> {
    const { flags } = await this.parse(Doctor);
    const checks = await diagnose(
      process.cwd(),
      flags.host?.map((name) => INSTALLERS[name]),
    );
    const failed = checks.filter(({ status }) => status === "failed").length;
    for (const { name, status, detail, remedy } of checks) {
      const text = printable(remedy ? `${detail}\nRemedy: ${remedy}` : detail).replaceAll("\n", `\n${" ".repeat(25)}`);
      this.print(`${chalk[COLOURS[status]](status.padEnd(8))} ${name.padEnd(15)} ${text}`);
    }
    this.print(failed > 0 ? `\n${counted(failed, "check")} failed.` : `\nAll ${checks.length} checks passed.`);
    if (failed > 0) process.exitCode = EXIT_REFUSED;
    return { ok: failed === 0, checks };
  }
}
