import { stateIn } from "xstate";
import { askingProver } from "../forge/context.ts";
import { checksRefusal, criteriaRefusal, diffRefusal, planRefusal } from "../forge/refusals.ts";
import { forgeSetup, type ForgeStateConfig, recording, refuseFor, step } from "../forge/setup.ts";
import * as shared from "../forge/shared-states.ts";
import { failuresOf, showingChecksToProver } from "./conditions.ts";

const repair: ForgeStateConfig = {
  meta: { phase: "0", title: "Repair, in remediate" },
  initial: "handingOver",
  states: shared.executing("#preparing"),
};

const scan: ForgeStateConfig = {
  meta: {
    phase: "1",
    title: "Scan and project checks",
    artifacts: ["validation-artifacts/<run>/diff.patch"],
    refusal: "the diff is empty or breaks the Iron Rule, or a project check fails in a way that no plan could excuse",
  },
  initial: "scanning",
  states: {
    ...shared.scanning("checkingProject"),
    checkingProject: {
      id: "checking-project",
      ...step({ ...shared.PROJECT_CHECKS, haltsOthers: true }, "project.checked", [
        { guard: "projectChecksMayPass", target: "checked" },
        refuseFor((context) => checksRefusal({ ...context, plan: undefined })),
      ]),
    },
    checked: { id: "checked", type: "final" },
  },
};

const noteFailingChecks = forgeSetup.assign(({ context }) => showingChecksToProver(context));

const planning: ForgeStateConfig = {
  id: "planning",
  meta: {
    phase: "2",
    title: "Criteria and probes",
    artifacts: ["oracle-plan-reviews/<run>/plan.md", "validation-artifacts/<run>/baseline/"],
    refusal: "the criteria still do not tell before from after, after two corrections",
  },
  initial: "awaitingScan",
  states: {
    awaitingScan: { always: { guard: stateIn("#checking-project"), target: "drafting" } },
    drafting: {
      meta: { title: "Write and lint the plan and the probes", step: "draftProof", role: "prover" },
      on: {
        "plan.drafted": recording("awaitingChecks"),
        "plan.rejected": recording([{ guard: "hasPlanFile", ...refuseFor(planRefusal) }, { target: "rejected" }]),
      },
    },
    rejected: {
      meta: { title: "Halt: the prover's plans keep failing the lint", step: "haltForPlan" },
      always: { guard: "hasCorrectionsLeft", target: "shelving" },
    },
    shelving: shared.shelving,
    awaitingChecks: { always: { guard: stateIn("#checked"), target: "drafted" } },
    drafted: {
      always: [
        { guard: "proverMustSeeChecks", target: "shelving", actions: noteFailingChecks },
        { guard: "keptFrozenContract", target: "carryingOver" },
        { target: "baselining" },
      ],
    },
    baselining: shared.baselining("#validation"),
    carryingOver: shared.carryingOver("#validation"),
  },
};

/** The prover works while the project's checks run. */
const preparing: ForgeStateConfig = { type: "parallel", states: { scan, planning } };

/** Back to the prover, without scanning and checking again. */
const REDRAFT = ["#checked", "#planning.shelving"];

const noteFailures = forgeSetup.assign(({ context }) => askingProver(context, "failure", failuresOf(context)));
const reconsider = { guard: "keepsFailing" as const, target: REDRAFT, actions: [noteFailures] };

const validation: ForgeStateConfig = {
  meta: {
    phase: "3",
    title: "Validation",
    artifacts: ["validation-artifacts/<run>/<id>.txt", "validation-artifacts/<run>/probes/"],
    refusal: "the diff breaks the plan's rules, or a criterion fails",
  },
  initial: "rescanning",
  states: {
    rescanning: step({ title: "Hold the diff to the plan", step: "rescanDiff" }, "diff.rescanned", [
      { guard: "diffIsClean", target: "checking" },
      reconsider,
      refuseFor(diffRefusal),
    ]),
    checking: step({ title: "Run the criteria", step: "runCriteria" }, "criteria.ran", [
      { guard: "criteriaPass", target: "probing" },
      reconsider,
      refuseFor(criteriaRefusal),
    ]),
    probing: step({ title: "Run the probes", step: "runProbes" }, "probes.ran", "indexing"),
    indexing: step({ title: "Index the evidence", step: "indexEvidence" }, "evidence.indexed", [
      { guard: "needsNoSeat", target: "#completion-gate" },
      { guard: "hasOneJudge", target: "#judgement" },
      { guard: "probesPass", target: "#consensus" },
      { target: "appeal" },
    ]),
    appeal: shared.panel("appeal", "#consensus"),
  },
};

const judgement: ForgeStateConfig = {
  ...shared.panel("judge", "#completion-gate", {
    "checks.requested": recording([{ guard: "judgeMayAskForChecks", target: REDRAFT }]),
  }),
  meta: {
    phase: "4",
    title: "Judgement",
    artifacts: ["final-oracle-evidence-audit/<run>/decision.md"],
    refusal: "the judge finds a defect, or upholds a failed probe",
  },
};

export const prove = shared.attempting("prove", {
  execute: repair,
  preparing,
  validation,
  judgement,
  ...shared.deciding("4a", "4b", "5"),
});
