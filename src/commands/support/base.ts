import { Command, Flags, type Interfaces } from "@oclif/core";
import type { RunStatus } from "../../../machines/workflow.ts";
import { hasCode, messageOf, UserError } from "../../errors.ts";
import { openProject, type Project } from "../../project/project.ts";
import { joinLines } from "../../text/phrases.ts";
import { printable } from "../../views/terminal.ts";
import { didYouMean } from "./suggestion.ts";

/** The signals that ask a command to stop, and that it may take its time over. */
const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function exitCodeOf(status: RunStatus): number {
  return { COMPLETE: 0, IN_PROGRESS: 0, ABANDONED: 0, REFUSED: 2, HALTED: 3 }[status];
}

interface Definition<FlagSet, ArgSet> extends Pick<Command.Class, "summary" | "description" | "examples"> {
  strict?: boolean;
  args?: ArgSet;
  flags?: FlagSet;
  enableJsonFlag?: boolean;
  /** With `--json`, what it returns is all that reaches stdout. */
  run: (given: {
    args: Interfaces.InferredArgs<ArgSet>;
    flags: Interfaces.InferredFlags<FlagSet>;
    argv: unknown[];
  }) => Promise<unknown>;
  /** The message for an error that is a refusal, and exits as one. */
  refusalIn?: (error: Error) => string | false;
}

/** The one command that this process runs. */
export let invocation: Pick<Command, "argv" | "config"> & { id: string; isJson: boolean };

export function command<FlagSet, ArgSet>(definition: Definition<FlagSet, ArgSet>): Command.Class {
  const { run, refusalIn, ...declared } = definition;
  // oclif would wait on stdin for an argument that is missing.
  for (const arg of Object.values<Interfaces.Arg<unknown>>(declared.args ?? {})) arg.ignoreStdin = true;
  class Defined extends Command {
    static override enableJsonFlag = true;

    async run(): Promise<unknown> {
      invocation = { id: this.id ?? "", argv: this.argv, config: this.config, isJson: this.jsonEnabled() };
      return run((await this.parse()) as object as Parameters<typeof run>[0]);
    }

    protected override logJson(json: unknown): void {
      process.stdout.write(`${JSON.stringify(json, null, 2)}\n`);
    }

    protected override async catch(error: Error): Promise<void> {
      const refusal = refusalIn?.(error);
      const message = reportFailure(refusal ? new UserError(refusal) : withFlagSuggestion(error));
      if (refusal) process.exitCode = exitCodeOf("REFUSED");
      if (this.jsonEnabled()) this.logJson({ error: message });
    }
  }
  return Object.assign(Defined, declared);
}

export function projectHere(): Promise<Project> {
  return openProject(process.cwd());
}

/** Undefined where opening it fails with an error of this kind. */
export function projectUnless(kind: new (...args: never[]) => Error): Promise<Project | undefined> {
  return projectHere().catch((error: unknown) => (error instanceof kind ? undefined : Promise.reject(error)));
}

/** oclif's own would treat a `%` in users' text as a format. */
export function print(text: string): void {
  if (!invocation.isJson) process.stdout.write(`${text}\n`);
}

/** Prints the answer of a command that exits 2 unless it is `ok`. */
export function answer<Result extends { ok: boolean }>(result: Result, text: string): Result {
  print(text);
  if (!result.ok) process.exitCode = exitCodeOf("REFUSED");
  return result;
}

/** oclif lists the flags that it does not know on its error. */
function withFlagSuggestion(error: Error): Error {
  const { id, config } = invocation;
  const [unknown] = "flags" in error && Array.isArray(error.flags) ? error.flags : [];
  if (typeof unknown !== "string") return error;
  const known = Object.keys(config.findCommand(id)?.flags ?? {}).map((name) => `--${name}`);
  const advice = didYouMean(unknown.replace(/=.*/s, ""), known) ?? `\`crucible ${id} --help\` lists its flags.`;
  return new UserError(`${id} has no flag ${unknown}. ${advice}`);
}

/** Ctrl-C aborts `work`, which can then stop its processes and tidy up. A second one ends this process at once. */
export async function untilInterrupted<T>(work: (interrupt: AbortController) => Promise<T>): Promise<T> {
  const interrupt = new AbortController();
  const onSignal = (): void => interrupt.abort();
  for (const signal of INTERRUPTS) process.once(signal, onSignal);
  try {
    return await work(interrupt);
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, onSignal);
  }
}

/** For work with no journal to halt in. */
export function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return untilInterrupted(({ signal }) =>
    work(signal).catch((error: unknown) => {
      throw signal.aborted ? new UserError("Interrupted before the checks had finished.") : error;
    }),
  );
}

export function valueFlag(helpValue: string, description: string): Interfaces.OptionFlag<string | undefined> {
  return Flags.string({ description, helpValue });
}

function adviceOn(error: unknown): string | false {
  const again = "then run the command again or `crucible resume`.";
  if (hasCode(error, "ENOSPC", "EDQUOT"))
    return `The disk is full. Earlier evidence is whole. Free some space, ${again}`;
  return (
    hasCode(error, "EACCES", "EPERM", "EROFS") && `That path is read-only or not yours. Make it writable, ${again}`
  );
}

/** Says on stderr what went wrong, and returns the message. oclif would exit 2, which Crucible keeps for refusals. */
export function reportFailure(error: unknown): string {
  const message = joinLines(messageOf(error), adviceOn(error));
  const isOurBug = error instanceof TypeError || error instanceof RangeError || error instanceof ReferenceError;
  process.stderr.write(`crucible: ${printable(isOurBug ? String(error.stack) : message)}\n`);
  process.exitCode = 1;
  return message;
}
