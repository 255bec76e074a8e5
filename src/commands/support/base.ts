import { Command } from "@oclif/core";
import type { RunStatus } from "../../../machines/workflow.ts";
import { UserError } from "../../errors.ts";
import { openProject, type Project } from "../../project/project.ts";
import { reportFailure } from "./failure.ts";
import { didYouMean } from "./suggestion.ts";

export const EXIT_REFUSED = 2;
const EXIT_HALTED = 3;

export function exitCodeOf(status: RunStatus): number {
  if (status === "REFUSED") return EXIT_REFUSED;
  return status === "HALTED" ? EXIT_HALTED : 0;
}

/** With `--json`, what `run` returns is all that reaches stdout. */
export abstract class CrucibleCommand extends Command {
  static override enableJsonFlag = true;

  protected openProject(): Promise<Project> {
    return openProject(process.cwd());
  }

  /** oclif's own would treat a `%` in users' text as a format. */
  protected print(text: string): void {
    if (!this.jsonEnabled()) process.stdout.write(`${text}\n`);
  }

  protected override logJson(json: unknown): void {
    process.stdout.write(`${JSON.stringify(json, null, 2)}\n`);
  }

  protected override async catch(error: Error): Promise<void> {
    const message = reportFailure(this.withFlagSuggestion(error));
    if (this.jsonEnabled()) this.logJson({ error: message });
  }

  /** oclif lists the flags that it does not know on its error. */
  private withFlagSuggestion(error: Error): Error {
    const [unknown] = "flags" in error && Array.isArray(error.flags) ? error.flags : [];
    if (typeof unknown !== "string") return error;
    const known = Object.keys(this.config.findCommand(this.id ?? "")?.flags ?? {}).map((name) => `--${name}`);
    const advice = didYouMean(unknown.replace(/=.*/s, ""), known) ?? `\`crucible ${this.id} --help\` lists its flags.`;
    return new UserError(`${this.id} has no flag ${unknown}. ${advice}`);
  }
}
