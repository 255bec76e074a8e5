import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  advance,
  initialSnapshot,
  isFinished,
  type RunStatus,
  type Snapshot,
  statusOf,
  type Workflow,
} from "../../machines/workflow.ts";
import { hasCode } from "../errors.ts";
import type { Project } from "../project/project.ts";
import {
  appendLine,
  DamagedEvidenceError,
  type Entry,
  type Line,
  nextLine,
  parseJournal,
  parseLine,
} from "./journal.ts";
import { withLock } from "../process/lock.ts";
import { JOURNAL, runFolder } from "./run-ids.ts";

/** All that can be known of a run: its journal, folded through its machine. */
export interface RunState<Context = unknown, Event = { type: string }> {
  readonly id: string;
  readonly project: Project;
  readonly lines: readonly Line<Event>[];
  readonly snapshot: Snapshot<Context>;
  readonly context: Context;
  readonly status: RunStatus;
  /** SHA-256 by project-relative path. */
  readonly artifacts: ReadonlyMap<string, string>;
}

export class Run<Context, Event extends { type: string }> implements RunState<Context, Event> {
  lines: Line<Event>[] = [];
  snapshot: Snapshot<Context>;
  artifacts = new Map<string, string>();
  private wholeBytes = 0;
  private appending: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly workflow: Workflow<Context, Event>,
    readonly project: Project,
    readonly id: string,
  ) {
    this.snapshot = initialSnapshot(workflow);
  }

  static open<C, E extends { type: string }>(workflow: Workflow<C, E>, project: Project, id: string): Run<C, E> {
    const run = new Run(workflow, project, id);
    run.catchUp();
    return run;
  }

  /** The folder appears whole or not at all, so a run without a journal is always damage and never a crash. */
  static create<C, E extends { type: string }>(
    workflow: Workflow<C, E>,
    project: Project,
    id: string,
    first: Entry<E>,
  ): Run<C, E> {
    const run = new Run(workflow, project, id);
    const staging = runFolder(project, `${id}.crucible-tmp`);
    mkdirSync(staging, { recursive: true });
    try {
      run.write(join(staging, JOURNAL), first);
      renameSync(staging, runFolder(project, id));
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
    return run;
  }

  get context(): Context {
    return this.snapshot.context;
  }

  get status(): RunStatus {
    return statusOf(this.snapshot);
  }

  get finished(): boolean {
    return isFinished(this.snapshot);
  }

  /** Sends the event to the machine and makes it durable. False when the machine has moved on and does not take it. */
  append(entry: Entry<Event>): Promise<boolean> {
    const path = join(runFolder(this.project, this.id), JOURNAL);
    const appended = this.appending.then(() => {
      if (!existsSync(path)) throw this.missingJournal();
      return withLock(path, () => {
        if (statSync(path).size !== this.wholeBytes + 1) this.catchUp();
        return this.write(path, entry);
      });
    });
    this.appending = appended.catch(() => undefined);
    return appended;
  }

  /** Takes in what other processes have appended. */
  catchUp(): void {
    const text = this.readJournal();
    const { lines, wholeBytes } = parseJournal(this.id, text);
    if (lines.length === 0 || lines[this.lines.length - 1]?.hash !== this.lines.at(-1)?.hash) {
      throw new DamagedEvidenceError(`The journal of run ${this.id} has lost lines.`);
    }
    for (const line of lines.slice(this.lines.length)) {
      const { data: event } = this.workflow.events.safeParse(line.event);
      const snapshot = event && advance(this.workflow, this.snapshot, event);
      if (!snapshot) {
        throw new DamagedEvidenceError(
          `Line ${line.seq + 1} of the journal of run ${this.id} holds an event that cannot happen there.`,
        );
      }
      this.take({ ...line, event }, snapshot);
    }
    if (this.finished && Buffer.byteLength(text) > wholeBytes + 1) {
      throw new DamagedEvidenceError(`The journal of run ${this.id} goes on after its verdict.`);
    }
    this.wholeBytes = wholeBytes;
  }

  private write(path: string, entry: Entry<Event>): boolean {
    const row = nextLine(this.id, this.lines, entry, new Date().toISOString());
    // Read back as a later process will, so that no line is written that could not be folded again.
    const line = parseLine(this.id, this.lines, row);
    const event = this.workflow.events.parse(line.event);
    const snapshot = advance(this.workflow, this.snapshot, event);
    if (!snapshot) return false;
    this.wholeBytes = appendLine(path, this.wholeBytes, row);
    this.take({ ...line, event }, snapshot);
    return true;
  }

  private take(line: Line<Event>, snapshot: Snapshot<Context>): void {
    this.lines.push(line);
    this.snapshot = snapshot;
    for (const [path, hash] of Object.entries(line.artifacts ?? {})) {
      if (hash === null) this.artifacts.delete(path);
      else this.artifacts.set(path, hash);
    }
  }

  private readJournal(): string {
    try {
      return readFileSync(join(runFolder(this.project, this.id), JOURNAL), "utf8");
    } catch (error) {
      if (!hasCode(error, "ENOENT", "ENOTDIR", "EISDIR")) throw error;
      throw this.missingJournal();
    }
  }

  private missingJournal(): Error {
    return new DamagedEvidenceError(`The journal of run ${this.id} is missing.`);
  }
}
