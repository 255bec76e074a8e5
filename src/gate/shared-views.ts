import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { engineRefusal } from "../../machines/forge/refusals.ts";
import type { Report } from "../../machines/schemas/report.ts";
import type { Panel } from "../../machines/schemas/verdict.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { indexRun } from "../evidence/indexes.ts";
import { panelPlace, type Place, PLACES } from "../evidence/layout.ts";
import type { Project } from "../project/project.ts";
import { decisionText } from "./decision-text.ts";
import { runFacts } from "./facts.ts";
import { refusalText } from "./refusal-text.ts";
import { decisionOf, reportText } from "./report.ts";
import type { Verification } from "./verify.ts";
import { failure } from "../../machines/forge/records.ts";
import { replaceFile } from "../process/writing.ts";

/** Rewrites the files that show the current run at fixed paths, or removes them. Nothing ever reads them back. */
export async function publishViews(
  project: Project,
  run: ForgeState | undefined,
  verification?: Verification,
): Promise<void> {
  if (!run) prepareEvidenceRoot(project.evidenceRoot);
  const report = run && reportAsVerified(run, verification);
  const decision = (panel: Panel): string | undefined => {
    const votes = run?.context.votes[panel];
    return votes && decisionText(decisionOf(run.context, panel, votes), votes);
  };
  const refusal = report?.overall === "REFUSED" ? report.refusal : undefined;
  show(project, PLACES.report, report && reportText(report));
  show(project, PLACES.refusal, report && refusal && refusalText(report, refusal, run?.lines.at(-1)?.at ?? ""));
  for (const panel of ["consensus", "quorum"] as const)
    show(project, panelPlace(panel, "decision.md"), decision(panel));
  if (run) await indexRun(project.evidenceRoot, run.id);
}

/** A COMPLETE that no longer verifies is shown as the refusal that it now amounts to. */
export function reportAsVerified(run: ForgeState, verification: Verification | undefined): Report {
  const { report } = runFacts(run);
  if (run.status !== "COMPLETE" || !verification || verification.ok) return report;
  const { status, summary, gaps, changed = [] } = verification;
  const stale = changed.map((path) => failure("tree", "changed since it was judged", path));
  const cause = status === "STALE" ? "stale" : "evidence";
  const refusal = engineRefusal(cause, "completion-gate", summary, [...gaps, ...stale]);
  return { ...report, overall: "REFUSED", refusal, next: verification.next ?? report.next };
}

function show(project: Project, [folder, name]: Place, content: string | undefined): void {
  const path = join(project.evidenceRoot, folder, name);
  if (content === undefined) return rmSync(path, { force: true });
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, content);
}
