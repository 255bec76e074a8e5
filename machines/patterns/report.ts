import type { Finding, SetAside, VerifierReply } from "../schemas/finding.ts";
import type { Usage } from "../schemas/report.ts";
import type { RunStatus } from "../workflow.ts";
import type { Closing } from "./context.ts";
import type { Bias, RankedProposal, BenchSeat, Synthesis } from "./jury.ts";
import type { PatternRequest } from "./request.ts";
import type { FindingStanding } from "./search.ts";
import type { BuildCandidate, CandidateName, SkillChoice } from "./work.ts";

/** A failed call also has its backend's sentinel, such as `_codex_error: true`. */
export interface FailedCall {
  error: string;
}

export type ReportedVerdict = { verifier: string } & (VerifierReply | FailedCall);

export interface ReportedFinding extends Finding {
  round: number;
  verdicts: ReportedVerdict[];
}

interface Common {
  overall: RunStatus;
  runId: string;
  task?: string;
  /** No verifier was installed, so this is one model's word. */
  _crucible_error?: true;
  warnings: string[];
  /** Why the run was refused, or halted. */
  reasons: string[];
  /** Project-relative. */
  evidence: string;
  usage: Usage;
  next?: string;
}

export interface BuildReport {
  implementer: string;
  skills?: Omit<SkillChoice, "miss"> & Partial<FailedCall>;
  summary?: string;
  candidates?: ({ name: CandidateName } & (BuildCandidate | FailedCall))[];
  choice?: { winner: CandidateName; reason: string; applied: boolean };
  taskCheck?: { outcome: "done" | "not done" | "disputed" | "unverified"; verdicts: ReportedVerdict[] };
}

export interface FindingsReport extends Common, Record<FindingStanding, ReportedFinding[]> {
  command: Exclude<PatternRequest["command"], "bench">;
  /** `files` and `tree` are absent until the target has been read. */
  target: { label: string; files?: number; tree?: string };
  finder: string;
  verifiers: string[];
  setAside: SetAside[];
  rounds: { new: number; repeated: number; confirmed: number }[];
  /** For `ship`. */
  go?: boolean;
  verify?: Closing["proof"];
  build?: BuildReport;
}

export interface BenchReport extends Common {
  command: "bench";
  /** The best first. */
  proposals: RankedProposal[];
  failedProposals: (BenchSeat & { bias: Bias } & FailedCall)[];
  jurors: (BenchSeat & Partial<FailedCall>)[];
  /** The id of the best proposal. */
  winner?: string;
  synthesis?: Synthesis | FailedCall;
}

export type PatternReport = FindingsReport | BenchReport;
