import { join, relative } from "node:path";
import { Args, Flags } from "@oclif/core";
import { printable } from "../../views/terminal.ts";
import { findRepository } from "../../git/checkout.ts";
import { CrucibleCommand } from "./base.ts";

export const nameArgument = {
  name: Args.string({ description: "Lower-case letters, digits and hyphens", required: true, ignoreStdin: true }),
};

export const descriptionFlag = Flags.string({ summary: "What it is for, and when to use it", helpValue: "TEXT" });

export interface Scaffolded {
  written: string[];
}

export abstract class ScaffoldCommand extends CrucibleCommand {
  protected async scaffold(write: (root: string) => string[], next: string): Promise<Scaffolded> {
    const { root } = await findRepository(process.cwd());
    const written = write(root);
    const paths = written.map((path) => relative(process.cwd(), join(root, path)));
    this.print(printable(`Wrote ${paths.join(" and ")}.\nNext: ${next}`));
    return { written };
  }
}
