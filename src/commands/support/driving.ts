import { join, relative } from "node:path";
import { createInterface } from "node:readline/promises";
import type { Report } from "../../../machines/schemas/report.ts";
import type { Outcome } from "../../workflows/task/continuation.ts";
import type { Host } from "../../workflows/host.ts";
import { readableRun, refuseIfHeld } from "../../app/session/advance.ts";
import { dropClosedOrders, takeStoredReplies } from "../../app/session/delegate.ts";
import { afterAbandoning, hostSession, takeTurn } from "../../app/session/turn.ts";
import { whileHolding } from "../../project/holder.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { type Session, updateSession } from "../../session/sessions.ts";
import { buildReport } from "../../gate/report.ts";
import { DAMAGE_ADVICE } from "../../gate/verify.ts";
import { progressOn } from "../../views/progress.ts";
import { closingFor, ordersText } from "../../views/session-orders.ts";
import { printable } from "../../views/terminal.ts";
import { verdictText } from "../../views/verdict.ts";
import { isIgnored, type Project } from "../../project/project.ts";
import { CrucibleCommand, EXIT_REFUSED, exitCodeOf } from "./base.ts";
import { untilInterrupted } from "./interruptible.ts";
import { type Invocation, requestFrom } from "./session-request.ts";

/** A command that drives a run. */
export abstract class DrivingCommand extends CrucibleCommand {
  /** Holds the project, shows progress, and turns Ctrl-C into a halt. */
  protected async driving<T>(work: (project: Project, host: Host) => Promise<T>): Promise<T> {
    const project = await this.openProject();
    const progress = progressOn(this.jsonEnabled() ? process.stderr : process.stdout);
    const hostFor = (interrupt: AbortController): Host => {
      const confirm = (question: string): Promise<boolean> => {
        progress.settle();
        return askToRun(question, interrupt);
      };
      return {
        signal: interrupt.signal,
        observe: (run, running) => progress.show(run, running),
        confirm: process.stdin.isTTY && process.stderr.isTTY ? confirm : undefined,
      };
    };
    return untilInterrupted(async (interrupt) => {
      const session = hostSession(project);
      // Only the user may take a run from another live session, and only by resuming it.
      if (session && this.id === "abandon") refuseIfHeld(readableRun(project), session.id);
      const result = await whileHolding(project, this.id ?? "", () => work(project, hostFor(interrupt)));
      if (session && this.id === "abandon") await afterAbandoning(project, session);
      return result;
    }).finally(() => progress.settle());
  }

  /** Drives a forge run. Inside a session the command does the same through that session's own subagents. */
  protected async forging(work: (project: Project, host: Host) => Promise<Outcome>): Promise<Report> {
    const command = this.id ?? "";
    const session = hostSession(await this.openProject());
    const report = session && (await this.inSession(session, { invocation: { command, argv: this.argv } }));
    if (report) return report;
    const outcome = await this.driving(async (project, host) => {
      const { task } = await requestFrom(this.config, project, { command, argv: this.argv });
      if (task !== undefined) refuseIfHeld(readableRun(project));
      else await takeStoredReplies(project, host);
      return work(project, host);
    });
    dropClosedOrders(outcome.run);
    return this.conclude(outcome, buildReport(outcome.run));
  }

  /** A slash command that the user typed goes before whatever the agent made of it. Undefined with nothing to prove. */
  protected async inSession(
    session: Session,
    { invocation, cannot }: { invocation?: Invocation; cannot?: string },
  ): Promise<Report | undefined> {
    const outcome = await this.driving(async (project, host) => {
      const asked = session.typed ?? invocation;
      const current = updateSession(project.root, session, { typed: undefined });
      const request = asked && (await requestFrom(this.config, project, asked));
      return takeTurn(project, current, { request, cannot }, host);
    });
    if (!outcome) return undefined;
    const report = buildReport(outcome.run);
    if (outcome.orders.length > 0) {
      const orders = ordersText(outcome);
      this.print(orders);
      return Object.assign(report, { next: "crucible next", orders });
    }
    const { advice, next } = closingFor(outcome, report.next);
    return this.conclude(outcome, { ...report, next }, advice);
  }

  /** Ends with the verdict, its evidence and the next command. */
  private async conclude({ run, note }: Outcome, report: Report, advice?: string): Promise<Report> {
    const { project, status } = run;
    const kept = status === "REFUSED" ? PLACES.refusal : PLACES.report;
    const evidence = run.finished
      ? join(project.root, artifactPath(project, run.id, kept))
      : join(project.evidenceRoot, ...PLACES.report);
    const { evidenceDir } = project.config;
    const ignored = status === "COMPLETE" && (await isIgnored(project.root, `${evidenceDir}/`));
    const notes = [
      note,
      ignored && `Git ignores ${evidenceDir}/, so this verdict cannot be verified in a clone.`,
      advice,
    ];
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
