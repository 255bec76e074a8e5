import type { Panel, Vote } from "../schemas/verdict.ts";
import { dissents } from "../tallies.ts";
import { failingCriteria, failingProbes } from "./conditions.ts";
import type { ForgeContext } from "./context.ts";
import type { Gap, Refusal } from "./records.ts";

const NAMED_FILES = 20;

const PHASE_OF_PANEL: Record<Panel, string> = {
  plan: "plan-review",
  appeal: "validation",
  consensus: "consensus",
  quorum: "quorum",
};

export function engineRefusal(cause: Refusal["cause"], phase: string, summary: string, gaps: Gap[] = []): Refusal {
  return { cause, phase, triggeredBy: "engine", summary, gaps, blockers: [] };
}

export function discoveryRefusal({ discoveryGaps }: ForgeContext): Refusal {
  const phase = discoveryGaps.every(({ id }) => id === "skills") ? "skill-enrichment" : "documentation-research";
  return engineRefusal("discovery", phase, "Discovery did not find what the task needs.", discoveryGaps);
}

export function planRefusal({ correction, baseline }: ForgeContext): Refusal {
  return baseline
    ? engineRefusal("plan", "plan-review", "The plan's criteria do not tell before from after.", correction?.faults)
    : engineRefusal("plan", "planning", "The plan cannot be accepted.", correction?.faults);
}

export function diffRefusal({ scan }: ForgeContext): Refusal {
  return scan?.breaches.length
    ? engineRefusal("diff", "execute", "The change touches what it must not.", scan.breaches)
    : engineRefusal("diff", "execute", "Nothing was changed, and an empty diff never completes.");
}

export function criteriaRefusal(context: ForgeContext): Refusal {
  const gaps = failingCriteria(context);
  const summary = `${gaps.length} of ${context.plan?.contract.criteria.length} criteria did not pass.`;
  return engineRefusal("criteria", "validation", context.validation?.setupFailure ?? summary, gaps);
}

export function staleRefusal(phase: string, changed: readonly string[]): Refusal {
  const gaps = changed
    .slice(0, NAMED_FILES)
    .map((path): Gap => ({ id: "tree", status: "FAIL", citation: path, reason: "changed while it was being judged" }));
  return engineRefusal(
    "stale",
    phase,
    "The code changed while it was being judged, so the evidence no longer covers it.",
    gaps,
  );
}

export function voidPanelRefusal(panel: Panel, changed: readonly string[]): Refusal {
  return staleRefusal(PHASE_OF_PANEL[panel], changed);
}

export function panelRefusal(context: ForgeContext, panel: Panel, votes: readonly Vote[]): Refusal {
  const against = votes.filter((vote) => dissents(panel, vote));
  const triggeredBy = against.map(({ role }) => role).join(", ");
  const blockers = against.flatMap(({ role, summary, citations, blockers: cited }) =>
    cited.length > 0
      ? cited.map((blocker) => ({ role, ...blocker }))
      : [{ role, severity: "major" as const, summary, citation: citations[0] ?? "" }],
  );
  const common = { phase: PHASE_OF_PANEL[panel], triggeredBy, blockers };
  if (panel === "appeal") {
    return {
      ...common,
      cause: "probe",
      summary: "A probe failed, and the oracles did not all find it wrong.",
      gaps: failingProbes(context),
    };
  }
  const summary = `The ${panel === "plan" ? "plan" : "work"} was turned down by ${triggeredBy}.`;
  return { ...common, cause: panel === "plan" ? "plan" : "panel", summary, gaps: [] };
}
