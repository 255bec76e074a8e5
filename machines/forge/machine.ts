import { assign } from "xstate";
import { criteriaRefusal, discoveryRefusal, planRefusal } from "./refusals.ts";
import { type ForgeStateConfig, recording, refuseFor, step } from "./setup.ts";
import * as shared from "./shared-states.ts";

const codebaseAnalysis: ForgeStateConfig = {
  meta: {
    phase: "1",
    title: "Codebase analysis",
    artifacts: ["codebase-analysis/<run>/inventory.md", "architecture/<run>/ARCHITECTURE.md"],
  },
  initial: "inventorying",
  states: {
    inventorying: {
      meta: { title: "Inventory the repository", step: "takeInventory" },
      on: { "repository.inventoried": recording("analysing") },
    },
    analysing: {
      meta: { title: "Find the code that matters", step: "analyseCodebase", role: "codebase-analyst" },
      on: { "codebase.analysed": recording("done") },
    },
    done: { type: "final" },
  },
};

const documentationResearch: ForgeStateConfig = {
  meta: {
    phase: "2",
    title: "Documentation research",
    artifacts: ["documentation-research/<run>/SUMMARY.md"],
    refusal: "a needed source does not resolve",
  },
  initial: "researching",
  states: {
    researching: {
      meta: { title: "Store the sources", step: "researchDocumentation", role: "documentation-researcher" },
      on: { "documentation.researched": recording("done") },
    },
    done: { type: "final" },
  },
};

const skillEnrichment: ForgeStateConfig = {
  meta: {
    phase: "2.5",
    title: "Skill enrichment",
    artifacts: ["skill-enrichment/<run>/skills.md"],
    refusal: "fewer skills match than a configured minimum",
  },
  initial: "ranking",
  states: {
    ranking: {
      meta: { title: "Rank the installed skills", step: "rankSkills", role: "skill-discoverer" },
      on: { "skills.ranked": recording("done") },
    },
    done: { type: "final" },
  },
};

const planning: ForgeStateConfig = {
  meta: {
    phase: "3",
    title: "Planning",
    artifacts: ["oracle-plan-reviews/<run>/plan.md", "prd/<run>/PRD.md"],
    refusal: "the plan still fails its lint after two corrections",
  },
  initial: "drafting",
  states: {
    drafting: {
      meta: { title: "Write and lint the plan", step: "draftPlan", role: "planner" },
      on: {
        "plan.drafted": recording([
          { guard: "keepsFrozenContract", target: "#plan-review.carryingOver" },
          { target: "#plan-review" },
        ]),
        "plan.rejected": recording([{ guard: "mayCorrectPlan", target: "shelving" }, refuseFor(planRefusal)]),
      },
    },
    shelving: shared.shelving,
  },
};

const planReview: ForgeStateConfig = {
  meta: {
    phase: "4",
    title: "Plan review",
    artifacts: ["validation-artifacts/<run>/baseline/", "oracle-plan-reviews/<run>/decision.md"],
    refusal: "the baseline is wrong, or any oracle blocks",
  },
  initial: "consenting",
  states: {
    consenting: step({ title: "Get consent to run the commands", step: "getConsent" }, "consent.given", "baselining"),
    baselining: shared.baselining("plan"),
    plan: shared.panel("plan", "#execute"),
    carryingOver: shared.carryingOver("#execute"),
  },
};

const execute: ForgeStateConfig = {
  meta: {
    phase: "5",
    title: "Execute",
    artifacts: ["validation-artifacts/<run>/diff.patch"],
    refusal: "the diff is empty, breaks the Iron Rule or touches a protected path",
  },
  initial: "handingOver",
  states: { ...shared.executing("scanning"), ...shared.scanning("#validation") },
};

const validation: ForgeStateConfig = {
  meta: {
    phase: "6",
    title: "Validation",
    artifacts: ["validation-artifacts/<run>/<id>.txt", "validation-artifacts/<run>/probes/"],
    refusal: "a project check or a criterion fails, or a probe that the oracles uphold",
  },
  initial: "checkingProject",
  states: {
    checkingProject: step(shared.PROJECT_CHECKS, "project.checked", "checking"),
    checking: step({ title: "Run the criteria", step: "runCriteria" }, "criteria.ran", [
      { guard: "criteriaPass", target: "proposing" },
      refuseFor(criteriaRefusal),
    ]),
    proposing: step({ title: "Propose probes", step: "proposeProbes", role: "validator" }, "probes.proposed", [
      { guard: "probesPass", target: "#evidence-indexing" },
      { target: "probing" },
    ]),
    probing: step({ title: "Run the probes", step: "runProbes" }, "probes.ran", [
      { guard: "probesPass", target: "#evidence-indexing" },
      { target: "appeal" },
    ]),
    appeal: shared.panel("appeal", "#evidence-indexing"),
  },
};

export const forge = shared.attempting("forge", {
  discovery: {
    type: "parallel",
    always: { guard: "discoveryIsInherited", target: "planning" },
    states: {
      "codebase-analysis": codebaseAnalysis,
      "documentation-research": documentationResearch,
      "skill-enrichment": skillEnrichment,
    },
    onDone: [
      { guard: "discoveryIsWhole", target: "planning" },
      { target: "refusing", actions: assign({ refusal: ({ context }) => discoveryRefusal(context) }) },
    ],
  },
  planning,
  "plan-review": planReview,
  execute,
  validation,
  "evidence-indexing": {
    meta: { phase: "7", title: "Evidence indexing", step: "indexEvidence", artifacts: ["<folder>/<run>/INDEX.md"] },
    on: { "evidence.indexed": recording("consensus") },
  },
  ...shared.deciding("8", "9", "10"),
});
