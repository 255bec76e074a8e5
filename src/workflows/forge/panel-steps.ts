import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import { panelSchema } from "../../../machines/schemas/verdict.ts";
import { seatsOf } from "../../../machines/tallies.ts";
import { indexRun, unindexedFolders } from "../../evidence/indexes.ts";
import { panelPlace } from "../../evidence/layout.ts";
import { decisionText } from "../../gate/decision-text.ts";
import { artifactGaps } from "../../gate/recorded-files.ts";
import { decisionOf } from "../../gate/report.ts";
import { unseal } from "../../gate/votes.ts";
import { standingRefusal } from "../task/dissent.ts";
import { type ForgeJob, refuse } from "./job.ts";
import { contractOfProbes, passOnWork } from "./passes.ts";
import { scriptsOf } from "./seat-step.ts";

/** The seats' mechanical half. Test doubles were ruled out when the diff was scanned. */
export async function openPanel({ run, order }: ForgeJob): Promise<ForgeEvent> {
  const panel = panelSchema.parse(order.item);
  const gaps = artifactGaps(run);
  if (gaps.length > 0) {
    return refuse(engineRefusal("evidence", order.phase ?? "", "Evidence was altered during the run.", gaps));
  }
  const standing = panel === "plan" && standingRefusal(run.context, [panel]);
  if (standing) return refuse(standing);
  const { evidenceRoot } = run.project;
  if (run.context.indexed && unindexedFolders(evidenceRoot, run.id).length > 0) await indexRun(evidenceRoot, run.id);
  return { type: "panel.opened" };
}

export async function runScripts(job: ForgeJob): Promise<ForgeEvent> {
  const { context } = job.run;
  const count = context.scripts?.length ?? 0;
  const due = (context.scriptsDue ?? []).flatMap((role) =>
    scriptsOf(unseal(context.sealed[role] ?? "")).map(({ summary, run }) => ({
      role,
      probe: { claim: `This defect is absent: ${summary}`, run },
    })),
  );
  const probes = due.map(({ probe }, index) => ({ id: `BLOCKER-${count + index + 1}`, ...probe }));
  const contract = contractOfProbes(job.run, probes);
  const { results } = await passOnWork(job, contract, `blockers-${count + 1}/`);
  const scripts = results.flatMap((result, index) => (due[index] ? [{ ...due[index], result }] : []));
  return { type: "scripts.ran", scripts };
}

export async function closePanel({ run, order, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const panel = panelSchema.parse(order.item);
  const votes = seatsOf(panel).map((role) => unseal(run.context.sealed[role] ?? ""));
  const decision = decisionOf(run.context, panel, votes);
  await Promise.all([
    ...votes.map((vote) =>
      artifacts.writeVerbatim(panelPlace(panel, `${vote.role}.json`), `${JSON.stringify(vote, null, 2)}\n`),
    ),
    artifacts.writeVerbatim(panelPlace(panel, "decision.md"), decisionText(decision, votes)),
  ]);
  return { type: "panel.closed", panel, votes, tree: run.context.tree };
}
