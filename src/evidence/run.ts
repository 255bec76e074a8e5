import { mkdirSync, renameSync, rmSync, statSync } from "node:fs";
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
import { withLock } from "../process/lock.ts";
import type { Project } from "../project/project.ts";
import type { EarlierProof } from "./formats/earlier/proof.ts";
import type { RecordedFacts, StoredRun } from "./formats/stored-run.ts";
import {
  appendLine,
  artifactsOf,
  DamagedEvidenceError,
  type Entry,
  FORMAT_VERSION,
  impossibleEvent,
  type Line,
  nextLine,
  parseLine,
} from "./journal.ts";
import { readRecord } from "./record.ts";
import { JOURNAL, journalPath, runFolder } from "./run-ids.ts";

/** A run, for those who only read it. */
export type RunState<Context = unknown, Event extends { type: string } = { type: string }> = Readonly<
  Omit<Run<Context, Event>, "workflow" | "append" | "catchUp" | "finished">
>;

/** All that can be known of a run: its journal folded through its machine, or else what its record says. */
export class Run<Context, Event extends { type: string }> {
  lines: Line<Event>[] = [];
  snapshot: Snapshot<Context>;
  /** SHA-256 by project-relative path. */
  artifacts = new Map<string, string>();
  /** What a run that is not folded concluded, which today's rules have no say in. */
  recorded?: RecordedFacts;
  /** The absolute path of the proof file that holds it in this checkout. */
  proofFile?: string;
  /** Only in format 2: what its proof holds, and where it has no local folders, the files to read in their place. */
  proof?: EarlierProof;
  packedFiles?: ReadonlyMap<string, Buffer>;
  /** For a run that is read from its record, whose snapshot no machine made. */
  private storedStatus?: RunStatus;
  private wholeBytes = 0;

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
    return this.storedStatus !== undefined || isFinished(this.snapshot);
  }

  /** It is read from a proof that holds no journal, so it has neither lines nor artifacts. */
  get isProofAlone(): boolean {
    return this.storedStatus !== undefined && this.lines.length === 0;
  }

  /** Sends the event to the machine and makes it durable. False when the machine has moved on and does not take it. */
  async append(entry: Entry<Event>): Promise<boolean> {
    if (this.storedStatus && isFinished(this.snapshot)) return false;
    const path = journalPath(this.project, this.id);
    const sizeNow = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;
    // Says that the journal is missing, before the lock fails for want of its folder.
    if (sizeNow() === undefined) this.catchUp();
    return withLock(path, () => {
      if (sizeNow() !== this.wholeBytes + 1) this.catchUp();
      return this.write(path, entry);
    });
  }

  /** Takes in what other processes have appended. */
  catchUp(): void {
    const { lines, isTorn, stored, wholeBytes, proofFile, proof, packedFiles } = readRecord(this.project, this.id);
    if (lines[this.lines.length - 1]?.hash !== this.lines.at(-1)?.hash) {
      throw new DamagedEvidenceError(`The journal of run ${this.id} has lost lines.`);
    }
    if (stored) this.adopt(stored);
    else this.foldOn(lines.slice(this.lines.length));
    if (isFinished(this.snapshot) && isTorn) {
      throw new DamagedEvidenceError(`The journal of run ${this.id} goes on after its verdict.`);
    }
    Object.assign(this, { wholeBytes, proofFile, proof, packedFiles, artifacts: artifactsOf(lines) });
  }

  private foldOn(lines: Line[]): void {
    for (const line of lines) {
      const { data: event } = this.workflow.events.safeParse(line.event);
      const snapshot = event && advance(this.workflow, this.snapshot, event);
      if (!snapshot) throw impossibleEvent(this.id, line.seq);
      this.lines.push({ ...line, event });
      this.snapshot = snapshot;
    }
  }

  private adopt({ status, lines, context, recorded }: StoredRun): void {
    this.lines = lines as Line<Event>[];
    this.storedStatus = status;
    this.recorded = recorded;
    // Today's machine may lack the phase that it stopped in, so an unfinished run is put in `halted`, which orders nothing.
    const value = status === "IN_PROGRESS" ? "halted" : status.toLowerCase();
    this.snapshot = this.workflow.machine.resolveState({ value, context: { ...this.context, ...context } });
  }

  private write(path: string, entry: Entry<Event>): boolean {
    const row = nextLine(this.id, this.lines, entry, new Date().toISOString());
    if (this.storedStatus) {
      // The one thing that can still be done to an unfinished run of an earlier format.
      if (entry.event.type !== "run.abandoned" || isFinished(this.snapshot)) return false;
      appendLine(path, this.wholeBytes, row);
      this.catchUp();
      return true;
    }
    // Read back as a later process will, so that no line is written that could not be folded again.
    const line = parseLine(this.id, this.lines, row);
    const event = this.workflow.events.parse(line.event);
    const snapshot = advance(this.workflow, this.snapshot, event);
    if (!snapshot) return false;
    this.wholeBytes = appendLine(path, this.wholeBytes, row);
    this.lines.push({ ...line, event });
    this.snapshot = snapshot;
    this.artifacts = artifactsOf(this.lines);
    return true;
  }
}
