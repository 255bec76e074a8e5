import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ForgeContext } from "../../machines/forge/context.ts";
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
  artifactsOf,
  DamagedEvidenceError,
  type Entry,
  FORMAT_VERSION,
  hashOfRow,
  journalText,
  type Line,
  nextLine,
  parseJournal,
  parseLine,
} from "./journal.ts";
import { withLock } from "../process/lock.ts";
import { readEarlierFormat } from "./formats/earlier/read.ts";
import type { RecordedFacts } from "./formats/stored-run.ts";
import type { ProofContents } from "./formats/v2/proof-text.ts";
import { describeChange, filesForProof, removeSupersededProofs } from "./proof/contents.ts";
import { readProof, writeProof } from "./proof/proof-file.ts";
import { hasLocalFolder, isAttempt, JOURNAL, proofPath, runFolder } from "./run-ids.ts";

type ChangeOfProof = Awaited<ReturnType<typeof describeChange>>;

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
  /** What a run that is not folded concluded, which today's rules have no say in. */
  readonly recorded?: RecordedFacts;
  /** What its proof file holds, if it is COMPLETE and this checkout has one. */
  readonly proof?: ProofContents;
  /** Set when the run has no local folders, and so is read from its proof alone. */
  readonly packedFiles?: ReadonlyMap<string, Buffer>;
}

export class Run<Context, Event extends { type: string }> implements RunState<Context, Event> {
  lines: Line<Event>[] = [];
  snapshot: Snapshot<Context>;
  artifacts = new Map<string, string>();
  recorded?: RecordedFacts;
  proof?: ProofContents;
  packedFiles?: ReadonlyMap<string, Buffer>;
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
    const appended = this.appending.then(async () => {
      if (this.packedFiles) return false;
      const path = this.journalPath();
      if (!existsSync(path)) throw this.missingJournal();
      // Only attempts at a task have this event.
      const completed = entry.event.type === "run.completed" ? (this.context as ForgeContext) : undefined;
      const change = completed && (await describeChange(this.project, completed));
      const taken = await withLock(path, () => {
        if (statSync(path).size !== this.wholeBytes + 1) this.catchUp();
        return this.write(path, entry, change);
      });
      if (taken && completed) await removeSupersededProofs(this.project, completed);
      return taken;
    });
    this.appending = appended.catch(() => undefined);
    return appended;
  }

  /** Takes in what other processes have appended. */
  catchUp(): void {
    const proof = isAttempt(this.id) ? readProof(this.project, this.id) : undefined;
    this.packedFiles = proof && !hasLocalFolder(this.project, this.id) ? proof.files : undefined;
    const text = proof && this.packedFiles ? journalText(proof.rows) : this.readJournal();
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
    this.proof = proof && this.matching(proof);
  }

  /** Writes the proof of a completed attempt again, from its local folders. */
  async restoreProof(this: Run<ForgeContext, Event>): Promise<void> {
    this.saveProof(await describeChange(this.project, this.context), this.lines, []);
  }

  /** A proof is written just before the completing line, so a crash can leave the journal one line short of it. */
  private matching(proof: ProofContents): ProofContents | undefined {
    const isComplete = this.status === "COMPLETE";
    const row = proof.rows.at(isComplete ? -1 : -2) ?? "";
    if (hashOfRow(row) === this.lines.at(-1)?.hash) return isComplete ? proof : undefined;
    throw new DamagedEvidenceError(`The journal of run ${this.id} is not the one that its proof file holds.`);
  }

  private foldOn(lines: Line[]): void {
    for (const line of lines) {
      const { data: event } = this.workflow.events.safeParse(line.event);
      const snapshot = event && advance(this.workflow, this.snapshot, event);
      if (!snapshot) throw this.impossibleEvent(line.seq);
      this.lines.push({ ...line, event });
      this.snapshot = snapshot;
    }
    this.artifacts = artifactsOf(this.lines);
  }

  private readEarlierFormat(lines: Line[]): void {
    this.artifacts = artifactsOf(lines);
    const stored = readEarlierFormat(this, lines);
    this.lines = stored.lines as Line<Event>[];
    this.storedStatus = stored.status;
    this.recorded = stored.recorded;
    // Today's machine may lack the phase that it stopped in, so an unfinished run is put in `halted`, which orders nothing.
    const value = stored.status === "IN_PROGRESS" ? "halted" : stored.status.toLowerCase();
    const context = { ...initialSnapshot(this.workflow).context, ...stored.context };
    this.snapshot = this.workflow.machine.resolveState({ value, context });
  }

  /** The one thing that can still be done to an unfinished run of an earlier format. */
  private abandonEarlierFormat(path: string, entry: Entry<Event>): boolean {
    if (entry.event.type !== "run.abandoned" || isFinished(this.snapshot)) return false;
    appendLine(path, this.wholeBytes, nextLine(this.id, this.lines, entry, new Date().toISOString()));
    this.catchUp();
    return true;
  }

  private write(path: string, entry: Entry<Event>, change?: ChangeOfProof): boolean {
    if (this.format < FORMAT_VERSION) return this.abandonEarlierFormat(path, entry);
    const row = nextLine(this.id, this.lines, entry, new Date().toISOString());
    // Read back as a later process will, so that no line is written that could not be folded again.
    const line = parseLine(this.id, this.lines, row);
    const event = this.workflow.events.parse(line.event);
    const snapshot = advance(this.workflow, this.snapshot, event);
    if (!snapshot) return false;
    // The proof is written first, so that no crash leaves a COMPLETE without one. If a crash left a proof and the run then
    // goes another way, that proof is removed.
    if (change) this.saveProof(change, [...this.lines, line], [row]);
    else if (isAttempt(this.id)) rmSync(proofPath(this.project, this.id), { force: true });
    this.wholeBytes = appendLine(path, this.wholeBytes, row);
    this.lines.push({ ...line, event });
    this.snapshot = snapshot;
    this.artifacts = artifactsOf(this.lines);
    return true;
  }

  private saveProof(change: ChangeOfProof, lines: Line[], unwrittenRows: string[]): void {
    const { id, project } = this;
    const rows = [...this.readJournal().split("\n", this.lines.length), ...unwrittenRows];
    const proof = { runId: id, ...change, rows, files: filesForProof({ id, project, artifacts: artifactsOf(lines) }) };
    writeProof(project, proof);
    this.proof = proof;
  }

  private journalPath(): string {
    return join(runFolder(this.project, this.id), JOURNAL);
  }

  private readJournal(): string {
    try {
      return readFileSync(this.journalPath(), "utf8");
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
