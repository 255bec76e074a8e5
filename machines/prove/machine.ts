import { stateIn } from "xstate";
import type { ForgeStateConfig } from "../forge/setup.ts";
import {
  attempting,
  baselining,
  carryingOver,
  deciding,
  executing,
  panel,
  PROJECT_CHECKS,
  scanning,
  shelving,
} from "../forge/shared-states.ts";

const repair: ForgeStateConfig = {
  meta: { phase: "0", title: "Repair, in remediate" },
  initial: "handingOver",
  states: executing("#preparing"),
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
    ...scanning("checkingProject"),
    checkingProject: {
      id: "checking-project",
      meta: { ...PROJECT_CHECKS, haltsOthers: true },
      on: {
        "project.checked": [
          { guard: "projectChecksMayPass", target: "checked", actions: "record" },
          { target: "#refusing", actions: ["record", "refuseChecks"] },
        ],
      },
    },
    checked: { id: "checked", type: "final" },
  },
};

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
        "plan.drafted": { target: "awaitingChecks", actions: "record" },
        "plan.rejected": [
          { guard: "hasPlanFile", target: "#refusing", actions: ["record", "refusePlan"] },
          { target: "rejected", actions: "record" },
        ],
      },
    },
    rejected: {
      meta: { title: "Halt: the prover's plans keep failing the lint", step: "haltForPlan" },
      always: { guard: "hasCorrectionsLeft", target: "shelving" },
    },
    shelving,
    awaitingChecks: { always: { guard: stateIn("#checked"), target: "drafted" } },
    drafted: {
      always: [
        { guard: "proverMustSeeChecks", target: "shelving", actions: "noteFailingChecks" },
        { guard: "keptFrozenContract", target: "carryingOver" },
        { target: "baselining" },
      ],
    },
    baselining: baselining("#validation"),
    carryingOver: carryingOver("#validation"),
  },
};

/** The prover works while the project's checks run. */
const preparing: ForgeStateConfig = { id: "preparing", type: "parallel", states: { scan, planning } };

/** Back to the prover, without scanning and checking again. */
const REDRAFT = ["#checked", "#planning.shelving"];

const reconsider = {
  guard: "keepsFailing",
  target: REDRAFT,
  actions: ["record", "noteFailures"],
} as const;

const validation: ForgeStateConfig = {
  id: "validation",
  meta: {
    phase: "3",
    title: "Validation",
    artifacts: ["validation-artifacts/<run>/<id>.txt", "validation-artifacts/<run>/probes/"],
    refusal: "the diff breaks the plan's rules, or a criterion fails",
  },
  initial: "rescanning",
  states: {
    rescanning: {
      meta: { title: "Hold the diff to the plan", step: "rescanDiff" },
      on: {
        "diff.rescanned": [
          { guard: "diffIsClean", target: "checking", actions: "record" },
          reconsider,
          { target: "#refusing", actions: ["record", "refuseDiff"] },
        ],
      },
    },
    checking: {
      meta: { title: "Run the criteria", step: "runCriteria" },
      on: {
        "criteria.ran": [
          { guard: "criteriaPass", target: "probing", actions: "record" },
          reconsider,
          { target: "#refusing", actions: ["record", "refuseCriteria"] },
        ],
      },
    },
    probing: {
      meta: { title: "Run the probes", step: "runProbes" },
      on: { "probes.ran": { target: "indexing", actions: "record" } },
    },
    indexing: {
      meta: { title: "Index the evidence", step: "indexEvidence" },
      on: {
        "evidence.indexed": [
          { guard: "needsNoSeat", target: "#completion-gate", actions: "record" },
          { guard: "hasOneJudge", target: "#judgement", actions: "record" },
          { guard: "probesPass", target: "#consensus", actions: "record" },
          { target: "appeal", actions: "record" },
        ],
      },
    },
    appeal: panel("appeal", "#consensus"),
  },
};

const judgement: ForgeStateConfig = {
  ...panel("judge", "#completion-gate", {
    "checks.requested": { guard: "judgeMayAskForChecks", target: REDRAFT, actions: "record" },
  }),
  id: "judgement",
  meta: {
    phase: "4",
    title: "Judgement",
    artifacts: ["final-oracle-evidence-audit/<run>/decision.md"],
    refusal: "the judge finds a defect, or upholds a failed probe",
  },
};

export const prove = attempting("prove", {
  execute: repair,
  preparing,
  validation,
  judgement,
  ...deciding("4a", "4b", "5"),
});
