import { contractSchema } from "../../machines/schemas/plan.ts";
import { FORGE_ROLES } from "../../machines/schemas/roles.ts";
import { approvalOf, seatsOf } from "../../machines/tallies.ts";
import { sha256 } from "../../src/hash.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

export const OWN = "evidence/prd/second/task.txt";
export const EARLIER = "evidence/prd/first/task.txt";
export const UNRECORDED = "evidence/prd/second/note.txt";

export const passOf = (statuses) => ({
  results: Object.entries(statuses).map(([id, status]) => ({ id, status, reason: "why", capture: `${id}.txt` })),
});

export const votesOf = (panel, ...changes) =>
  seatsOf(panel).map((role, index) => ({
    role,
    backend: "claude",
    verdict: approvalOf(panel),
    summary: "",
    citations: [`${OWN}:1`],
    blockers: [],
    ...changes[index],
  }));

/** What the forge knows of a run that has met every condition. */
export function soundContext(changes = {}) {
  const criteria = ["change", "preserve"].map((kind) => ({ id: kind, claim: kind, kind, run: "./app" }));
  const cast = Object.fromEntries(FORGE_ROLES.map((role) => [role, "claude"]));
  return {
    kind: "forge",
    task: "A task",
    base: { tree: "base", commit: null },
    leftovers: {},
    settings: { config: { assurance: "independent" }, cast, options: {} },
    inherited: { history: [], probes: [], dissent: [] },
    plan: { contract: contractSchema.parse({ criteria }), amendments: [] },
    baseline: passOf({ change: "FAIL", preserve: "PASS" }),
    scan: { changedFiles: 1, breaches: [] },
    validation: passOf({ change: "PASS", preserve: "PASS" }),
    probes: [],
    indexed: true,
    votes: { plan: votesOf("plan"), consensus: votesOf("consensus"), quorum: votesOf("quorum") },
    ...changes,
  };
}

/** That run with its files on disk: an artifact of its own, one that it inherited, and two that are no evidence. */
export function soundRun(votes = {}) {
  const root = scratchFolder();
  const text = "one\ntwo\n";
  writeFiles(root, { [OWN]: text, [EARLIER]: text, [UNRECORDED]: text, "app.js": text });
  const context = soundContext();
  return {
    id: "second",
    status: "IN_PROGRESS",
    lines: [],
    project: { root, config: { evidenceDir: "evidence", assurance: "independent" } },
    artifacts: new Map([OWN, EARLIER].map((path) => [path, sha256(text)])),
    context: { ...context, votes: { ...context.votes, ...votes } },
  };
}
