import { OPEN, type PatternWorkflow, patternWorkflow, searchStates } from "./states.ts";

/** Also runs `ship`, which has more objections. */
export const review = patternWorkflow(
  "review",
  searchStates(1, {
    refusal: "a finding is confirmed; for ship, also a major one that nobody refuted, or work that is not proven",
  }),
);

export const audit = patternWorkflow("audit", searchStates(1, { untilDry: true }));

export const build = patternWorkflow("build", {
  skills: {
    meta: { phase: "1", title: "Skills", step: "chooseSkills", role: "skill-selector" },
    on: {
      "skills.chosen": [
        { guard: "isContest", target: "compete", actions: "record" },
        { target: "implement", actions: "record" },
      ],
    },
  },
  implement: {
    meta: { phase: "2", title: "Implement", step: "implement", role: "implementer" },
    on: { "task.implemented": { target: "capture", actions: "record" } },
  },
  compete: {
    meta: {
      phase: "2a",
      title: "Implement twice",
      step: "compete",
      role: "implementer",
      items: OPEN.candidates,
      artifacts: ["reviews/<run>/candidate-A.patch", "reviews/<run>/candidate-B.patch"],
    },
    on: { "candidate.finished": { guard: { type: "isOpen", params: "candidates" }, actions: "record" } },
    always: { guard: { type: "allAnswered", params: "candidates" }, target: "judge" },
  },
  judge: {
    meta: { phase: "2b", title: "Judge", step: "judge", role: "judge" },
    on: { "winner.chosen": { target: "apply", actions: "record" } },
    always: { guard: { type: "askingAgain", params: "candidates" }, target: "compete" },
  },
  apply: {
    meta: { phase: "2c", title: "Apply the winner", step: "apply" },
    on: { "winner.applied": { target: "capture", actions: "record" } },
  },
  ...searchStates(3, { refusal: "nothing changed, the task is not done, or a finding is confirmed" }),
});

export const bench = patternWorkflow("bench", {
  propose: {
    meta: { phase: "1", title: "Propose", step: "propose", role: "proposer", items: OPEN.proposals },
    on: { "proposal.made": { guard: { type: "isOpen", params: "proposals" }, actions: "record" } },
    always: { guard: { type: "allAnswered", params: "proposals" }, target: "score" },
  },
  score: {
    meta: { phase: "2", title: "Score", step: "score", role: "juror", items: OPEN.ballots },
    on: { "proposals.scored": { guard: { type: "isOpen", params: "ballots" }, actions: "record" } },
    always: [
      { guard: { type: "askingAgain", params: "proposals" }, target: "propose" },
      { guard: { type: "allAnswered", params: "ballots" }, target: "synthesise" },
    ],
  },
  synthesise: {
    meta: { phase: "3", title: "Improve the winner", step: "synthesise", role: "synthesiser" },
    on: { "winner.improved": { target: "report", actions: "record" } },
    always: [
      { guard: { type: "askingAgain", params: "ballots" }, target: "score" },
      { guard: "wonUnopposed", target: "report" },
    ],
  },
  report: {
    meta: {
      phase: "4",
      title: "Report",
      step: "conclude",
      artifacts: ["reviews/<run>/report.md", "reviews/<run>/report.json"],
    },
    on: { "run.concluded": { target: "#complete", actions: "record" } },
  },
});

export const PATTERNS: PatternWorkflow[] = [review, audit, build, bench];
