import { interrupted, outcomes, refused, whileWorking } from "../lifecycle.ts";
import type { Workflow } from "../workflow.ts";
import type { ForgeContext } from "./context.ts";
import { type ForgeEvent, forgeEventSchema } from "./events.ts";
import { panel } from "./panel.ts";
import { type ForgeState, forgeSetup } from "./setup.ts";

const codebaseAnalysis: ForgeState = {
  meta: {
    phase: "1",
    title: "Codebase analysis",
    artifacts: ["codebase-analysis/<run>/inventory.md", "architecture/<run>/ARCHITECTURE.md"],
  },
  initial: "inventorying",
  states: {
    inventorying: {
      meta: { title: "Inventory the repository", step: "takeInventory" },
      on: { "repository.inventoried": { target: "analysing", actions: "record" } },
    },
    analysing: {
      meta: { title: "Find the code that matters", step: "analyseCodebase", role: "codebase-analyst" },
      on: { "codebase.analysed": { target: "done", actions: "record" } },
    },
    done: { type: "final" },
  },
};

const documentationResearch: ForgeState = {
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
      on: { "documentation.researched": { target: "done", actions: "record" } },
    },
    done: { type: "final" },
  },
};

const skillEnrichment: ForgeState = {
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
      on: { "skills.ranked": { target: "done", actions: "record" } },
    },
    done: { type: "final" },
  },
};

const planning: ForgeState = {
  id: "planning",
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
        "plan.drafted": [
          { guard: "keepsFrozenContract", target: "#plan-review.carryingOver", actions: "record" },
          { target: "#plan-review", actions: "record" },
        ],
        "plan.rejected": [
          { guard: "mayCorrectPlan", target: "shelving", actions: "record" },
          { target: "#refusing", actions: ["record", "refusePlan"] },
        ],
      },
    },
    shelving: {
      meta: { title: "Set the rejected draft aside", step: "shelvePlan" },
      on: { "plan.shelved": { target: "drafting", actions: "record" } },
    },
  },
};

const planReview: ForgeState = {
  id: "plan-review",
  meta: {
    phase: "4",
    title: "Plan review",
    artifacts: ["validation-artifacts/<run>/baseline/", "oracle-plan-reviews/<run>/decision.md"],
    refusal: "the baseline is wrong, or any oracle blocks",
  },
  initial: "consenting",
  states: {
    consenting: {
      meta: { title: "Get consent to run the commands", step: "getConsent" },
      on: { "consent.given": { target: "baselining", actions: "record" } },
    },
    baselining: {
      meta: { title: "Run the criteria on the base tree", step: "runBaseline" },
      on: {
        "baseline.ran": [
          { guard: "baselineHolds", target: "plan", actions: "record" },
          { guard: "mayCorrectPlan", target: "#planning.shelving", actions: ["record", "noteBaselineFaults"] },
          { target: "#refusing", actions: ["record", "noteBaselineFaults", "refusePlan"] },
        ],
      },
    },
    plan: panel("plan", "#execute"),
    carryingOver: {
      meta: { title: "Carry over the review of the same criteria", step: "carryReviewOver" },
      on: { "review.carriedOver": { guard: "planIsApproved", target: "#execute", actions: "record" } },
    },
  },
};

const execute: ForgeState = {
  id: "execute",
  meta: {
    phase: "5",
    title: "Execute",
    artifacts: ["validation-artifacts/<run>/diff.patch"],
    refusal: "the diff is empty, breaks the Iron Rule or touches a protected path",
  },
  initial: "handingOver",
  states: {
    handingOver: {
      meta: { title: "Note the settings that must not change", step: "startWork" },
      always: { guard: "workIsDone", target: "scanning" },
      on: { "work.started": { target: "executing", actions: "record" } },
    },
    executing: {
      meta: { title: "Make the change", step: "execute", role: "executor" },
      on: { "work.finished": "scanning" },
    },
    scanning: {
      meta: { title: "Scan the diff", step: "scanDiff" },
      on: {
        "diff.scanned": [
          { guard: "diffIsClean", target: "#validation", actions: "record" },
          { target: "#refusing", actions: ["record", "refuseDiff"] },
        ],
      },
    },
  },
};

const validation: ForgeState = {
  id: "validation",
  meta: {
    phase: "6",
    title: "Validation",
    artifacts: ["validation-artifacts/<run>/<id>.txt", "validation-artifacts/<run>/probes/"],
    refusal: "a criterion fails, or a probe that the oracles do not overrule",
  },
  initial: "checking",
  states: {
    checking: {
      meta: { title: "Run the criteria", step: "runCriteria" },
      on: {
        "criteria.ran": [
          { guard: "criteriaPass", target: "proposing", actions: "record" },
          { target: "#refusing", actions: ["record", "refuseCriteria"] },
        ],
      },
    },
    proposing: {
      meta: { title: "Propose probes", step: "proposeProbes", role: "validator" },
      on: {
        "probes.proposed": [
          { guard: "probesPass", target: "#evidence-indexing", actions: "record" },
          { target: "probing", actions: "record" },
        ],
      },
    },
    probing: {
      meta: { title: "Run the probes", step: "runProbes" },
      on: {
        "probes.ran": [
          { guard: "probesPass", target: "#evidence-indexing", actions: "record" },
          { target: "appeal", actions: "record" },
        ],
      },
    },
    appeal: panel("appeal", "#evidence-indexing"),
  },
};

const machine = forgeSetup.createMachine({
  id: "forge",
  // The first event replaces this.
  context: {} as ForgeContext,
  initial: "idle",
  states: {
    idle: {
      on: {
        "run.started": [
          { guard: "discoveryIsInherited", target: "#planning", actions: "record" },
          { target: "working", actions: "record" },
        ],
      },
    },
    working: {
      initial: "discovery",
      on: { ...whileWorking, "refusal.raised": { target: "#refusing", actions: "record" } },
      states: {
        discovery: {
          type: "parallel",
          states: {
            "codebase-analysis": codebaseAnalysis,
            "documentation-research": documentationResearch,
            "skill-enrichment": skillEnrichment,
          },
          onDone: [
            { guard: "discoveryIsWhole", target: "planning" },
            { target: "refusing", actions: "refuseDiscovery" },
          ],
        },
        planning,
        "plan-review": planReview,
        execute,
        validation,
        "evidence-indexing": {
          id: "evidence-indexing",
          meta: {
            phase: "7",
            title: "Evidence indexing",
            step: "indexEvidence",
            artifacts: ["<folder>/<run>/INDEX.md"],
          },
          on: { "evidence.indexed": { target: "consensus", actions: "record" } },
        },
        consensus: {
          ...panel("consensus", "#quorum"),
          meta: {
            phase: "8",
            title: "Reviewer consensus",
            artifacts: ["reviewer-consensus/<run>/decision.md"],
            refusal: "any reviewer fails the work",
          },
        },
        quorum: {
          ...panel("quorum", "#completion-gate"),
          id: "quorum",
          meta: {
            phase: "9",
            title: "Oracle quorum",
            artifacts: ["final-oracle-evidence-audit/<run>/decision.md"],
            refusal: "fewer than two approve, or a blocker is critical",
          },
        },
        "completion-gate": {
          id: "completion-gate",
          meta: {
            phase: "10",
            title: "Completion gate",
            step: "runGate",
            artifacts: ["completion-gate/<run>/report.json"],
            refusal: "the journal, the files or the tree do not bear the verdicts out",
          },
          on: { "run.completed": { guard: "everyConditionHolds", target: "#complete" } },
        },
        refusing: {
          id: "refusing",
          meta: { title: "Write the refusal", step: "writeRefusal", artifacts: ["completion-gate/<run>/REFUSAL.md"] },
          on: { "run.refused": "#refused" },
        },
        interrupted,
      },
    },
    ...outcomes,
    refused,
  },
});

export const forge: Workflow<ForgeContext, ForgeEvent> = { kind: "forge", machine, events: forgeEventSchema };
