import { join, relative } from "node:path";
import { Args, type Command, Flags, type Interfaces } from "@oclif/core";
import { printable } from "../../views/terminal.ts";
import { findRepository } from "../../git/checkout.ts";
import { CrucibleCommand } from "./base.ts";

export const descriptionFlag = Flags.string({ summary: "What it is for, and when to use it", helpValue: "TEXT" });

interface Scaffold<Definitions extends Interfaces.FlagInput, Given = Interfaces.InferredFlags<Definitions>> {
  summary: string;
  description: string;
  example: string;
  flags: Definitions;
  /** Gives the paths that it wrote. */
  write: (root: string, name: string, flags: Given) => string[];
  next: (name: string, flags: Given) => string;
}

/** A command that starts a file of the project's own, given its name. */
export function scaffoldCommand<Definitions extends Interfaces.FlagInput>(
  scaffold: Scaffold<Definitions>,
): Command.Class {
  return class Scaffolding extends CrucibleCommand {
    static override summary = scaffold.summary;
    static override description = scaffold.description;
    static override examples = [scaffold.example];
    static override args = {
      name: Args.string({ description: "Lower-case letters, digits and hyphens", required: true, ignoreStdin: true }),
    };
    static override flags: Interfaces.FlagInput = scaffold.flags;

    async run(): Promise<{ written: string[] }> {
      const { args, flags } = await this.parse(Scaffolding);
      const given = flags as Interfaces.InferredFlags<Definitions>;
      const { root } = await findRepository(process.cwd());
      const written = scaffold.write(root, args.name, given);
      const paths = written.map((path) => relative(process.cwd(), join(root, path)));
      this.print(printable(`Wrote ${paths.join(" and ")}.\nNext: ${scaffold.next(args.name, given)}`));
      return { written };
    }
  };
}
