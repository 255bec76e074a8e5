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
  FORMAT_VERSION,
  type Line,
  nextLine,
  parseJournal,
  parseLine,
} from "./journal.ts";
import { withLock } from "../process/lock.ts";
import { readArtifact } from "./artifacts.ts";
import { readFormat1 } from "./formats/v1/read.ts";
import { JOURNAL, kindOfRun, runFolder } from "./run-ids.ts";

/** All that can be known of a run: its journal, folded through its machine. */
export interface RunState<Context = unknown, Event = { type: string }> {
  readonly id: string;
  readonly project: Project;
  /** The format that it is stored in. */
  readonly format: number;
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
  /** For a run of an earlier format, whose snapshot no machine made. */
  private storedStatus?: RunStatus;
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
    return this.storedStatus ?? statusOf(this.snapshot);
  }

  get format(): number {
    return this.lines[0]?.v ?? FORMAT_VERSION;
  }

  /** Whether no more work can be added to it. That is so of every run of an earlier format, even one with no verdict. */
  get finished(): boolean {
    return this.format < FORMAT_VERSION || isFinished(this.snapshot);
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
    if (lines[0]?.v === FORMAT_VERSION) this.foldOn(lines.slice(this.lines.length));
    else this.readEarlierFormat(lines);
    if (isFinished(this.snapshot) && Buffer.byteLength(text) > wholeBytes + 1) {
      throw new DamagedEvidenceError(`The journal of run ${this.id} goes on after its verdict.`);
    }
    this.wholeBytes = wholeBytes;
  }

  private foldOn(lines: Line[]): void {
    for (const line of lines) {
      const { data: event } = this.workflow.events.safeParse(line.event);
      const snapshot = event && advance(this.workflow, this.snapshot, event);
      if (!snapshot) throw this.impossibleEvent(line.seq);
      this.take({ ...line, event }, snapshot);
    }
  }

  private readEarlierFormat(lines: Line[]): void {
    for (const line of lines) this.noteArtifacts(line);
    const stored = lines.map(({ event }) => event);
    const report = Object.keys(lines.at(-1)?.artifacts ?? {}).find((path) => path.endsWith("/report.json"));
    const facts = readFormat1(kindOfRun(this.id), stored, () => readArtifact(this, report ?? "report.json").toString());
    if (facts?.events.length !== lines.length) throw this.impossibleEvent(facts?.events.length ?? 0);
    this.lines = lines.map((line, index) => ({ ...line, event: facts.events[index] as Event }));
    this.storedStatus = facts.status;
    // Its phases need not be the machine's, so a run that was cut short rests where no order is open.
    const value = facts.status === "IN_PROGRESS" ? "halted" : facts.status.toLowerCase();
    const context = { ...initialSnapshot(this.workflow).context, ...facts.context };
    this.snapshot = this.workflow.machine.resolveState({ value, context });
  }

  /** The one thing that can still be done to an unfinished run of an earlier format. */
  private abandonEarlierFormat(path: string, entry: Entry<Event>): boolean {
    if (entry.event.type !== "run.abandoned" || isFinished(this.snapshot)) return false;
    appendLine(path, this.wholeBytes, nextLine(this.id, this.lines, entry, new Date().toISOString()));
    this.catchUp();
    return true;
  }

  private write(path: string, entry: Entry<Event>): boolean {
    if (this.format < FORMAT_VERSION) return this.abandonEarlierFormat(path, entry);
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
    this.noteArtifacts(line);
  }

  private noteArtifacts({ artifacts = {} }: Line): void {
    for (const [path, hash] of Object.entries(artifacts)) {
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

  private impossibleEvent(seq: number): Error {
    return new DamagedEvidenceError(
      `Line ${seq + 1} of the journal of run ${this.id} holds an event that cannot happen there.`,
    );
  }

  private missingJournal(): Error {
    return new DamagedEvidenceError(`The journal of run ${this.id} is missing.`);
  }
}
