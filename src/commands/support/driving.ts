import { join, relative } from "node:path";
import { createInterface } from "node:readline/promises";
import type { Report } from "../../../machines/schemas/report.ts";
import type { Outcome } from "../../engine/forge/continuation.ts";
import type { Host } from "../../engine/host.ts";
import { whileHolding } from "../../evidence/holder.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { buildReport } from "../../gate/report.ts";
import { DAMAGE_ADVICE } from "../../gate/verify.ts";
import { progressOn } from "../../views/progress.ts";
import { printable } from "../../views/terminal.ts";
import { verdictText } from "../../views/verdict.ts";
import { isIgnored, type Project } from "../../workspace/project.ts";
import { CrucibleCommand, EXIT_REFUSED, exitCodeOf } from "./base.ts";

const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A command that drives a run from the terminal. */
export abstract class DrivingCommand extends CrucibleCommand {
  /** Holds the project, shows progress, and turns Ctrl-C into a halt. A second Ctrl-C ends the process at once. */
  protected async driving<T>(work: (project: Project, host: Host) => Promise<T>): Promise<T> {
    const project = await this.openProject();
    const progress = progressOn(this.jsonEnabled() ? process.stderr : process.stdout);
    const interrupt = new AbortController();
    const onSignal = (): void => interrupt.abort();
    const confirm = (question: string): Promise<boolean> => {
      progress.settle();
      return askToRun(question, interrupt);
    };
    const host: Host = {
      signal: interrupt.signal,
      observe: (run, running) => progress.show(run, running),
      confirm: process.stdin.isTTY && process.stderr.isTTY ? confirm : undefined,
    };
    for (const signal of INTERRUPTS) process.once(signal, onSignal);
    try {
      return await whileHolding(project, this.id ?? "", () => work(project, host));
    } finally {
      progress.settle();
      for (const signal of INTERRUPTS) process.off(signal, onSignal);
    }
  }

  /** Drives a forge run, and ends with its verdict, its evidence and the next command. */
  protected async forging(work: (project: Project, host: Host) => Promise<Outcome>): Promise<Report> {
    const { run, note } = await this.driving(work);
    const { project, status } = run;
    const report = buildReport(run);
    const kept = status === "REFUSED" ? PLACES.refusal : PLACES.report;
    const evidence = run.finished
      ? join(project.root, artifactPath(project, run.id, kept))
      : join(project.evidenceRoot, ...PLACES.report);
    const { evidenceDir } = project.config;
    const ignored = status === "COMPLETE" && (await isIgnored(project.root, `${evidenceDir}/`));
    const notes = [note, ignored && `Git ignores ${evidenceDir}/, so this verdict cannot be verified in a clone.`];
    this.print(
      verdictText(
        report,
        relative(process.cwd(), evidence),
        notes.filter((text) => typeof text === "string"),
      ),
    );
    process.exitCode = exitCodeOf(status);
    return report;
  }

  protected override async catch(error: Error): Promise<void> {
    if (!(error instanceof DamagedEvidenceError)) return super.catch(error);
    await super.catch(new Error(`${error.message} ${DAMAGE_ADVICE.summary}\nNext: ${DAMAGE_ADVICE.next}`));
    process.exitCode = EXIT_REFUSED;
  }
}

async function askToRun(question: string, interrupt: AbortController): Promise<boolean> {
  process.stderr.write(`\n${printable(question)}\n`);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => prompt.once("close", () => resolve("")));
  prompt.once("SIGINT", () => interrupt.abort());
  try {
    const answer = await Promise.race([
      prompt.question("Run them? [y/N] ", { signal: interrupt.signal }).catch(() => ""),
      closed,
    ]);
    return /^y(?:es)?$/i.test(answer.trim());
  } finally {
    prompt.close();
  }
}
