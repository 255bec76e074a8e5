import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { sep } from "node:path";
import { activationOf } from "../evidence/activation.ts";
import { printable } from "../views/terminal.ts";
import { UserError } from "../errors.ts";
import { git } from "../git/git.ts";
import { isInside } from "../project/paths.ts";
import { hostFlag, projectFlags, SettingUpCommand } from "./support/setting-up.ts";

export default class StackNew extends SettingUpCommand {
  static override summary = "Bootstrap this folder as a Crucible project";
  static override description = "Runs `git init` if there is no repository yet, and then does all that `setup` does.";
  static override examples = ["crucible stack-new", "crucible stack-new --tests allow --ci github"];
  static override flags = { host: hostFlag, ...projectFlags };

  async run(): Promise<{ done: string[] }> {
    const { flags } = await this.parse(StackNew);
    const project = await this.projectIfAny();
    // The guard keeps an agent from changing settings through `setup`, and this must not be a way round it.
    if (project && activationOf(project.root) === "active" && Object.keys(projectFlags).some((name) => name in flags)) {
      throw new UserError("This project is set up already. Give those flags to `crucible setup`.");
    }
    if (!project) await this.startRepository(process.cwd());
    return this.setUp(await this.openProject(), flags, { target: "local", force: false });
  }

  private async startRepository(root: string): Promise<void> {
    if (isInside(root, realpathSync(homedir())) || root.split(sep).includes(".git")) {
      throw new UserError(
        `${root} is no place for a new repository. Make a folder for the project, and run this there.`,
      );
    }
    await git({ root }, ["init", "--quiet"]);
    this.print(printable(`Made a git repository in ${root}.`));
  }
}
