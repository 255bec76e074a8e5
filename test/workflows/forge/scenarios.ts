// One small job for each command that keeps a journal, with the verdict that it must reach however it is disturbed.

import { join } from "node:path";
import { claim, finds, numbered, refute, UPHOLD } from "../patterns/support.ts";
import { CRITERIA, forgeProject, planText, RIGHT, say, scriptedAgent, TASK, WRONG } from "../../support/forge.ts";

const DONE = say({ status: "done", summary: "Done" });
const SERVER = 'require("node:http").createServer((_, reply) => reply.end("up")).listen(process.env.PORT);\n';
/** Leaves a process that ends only when its group is killed. */
const LINGER = "sleep 600 > /dev/null 2>&1 &";
const LITTERING = `prepare: 'sleep 600 > /dev/null 2>&1 & echo built >> build.out'
${CRITERIA}  - { id: MSC-3, claim: It runs, kind: preserve, run: "sh greet.sh world | tee -a greeted.out", expect: { stdout: world } }
`;
const SERVING = `services: { app: { run: exec node server.cjs } }
${LITTERING}  - { id: MSC-4, claim: It serves, kind: preserve, http: { service: app, path: / }, expect: { body: up } }
`;
const planning = (frontMatter) => say({ plan: planText(frontMatter) });
const PROPOSE = say({ title: "Files", proposal: "Use files." });
const SCORE = `sed -n 's/^## Proposal \\([A-Z]\\)$/{"proposal":"\\1","score":5}/p' "$BRIEF" | paste -sd, - | sed 's/.*/{"scores":[&]}/'`;
const BUILDING = {
  roles: {
    implementer: `echo "parsed $CALL" > parser.js\n${DONE}`,
    finder: finds(),
    judge: say({ winner: "B", reason: "Plainer" }),
  },
  vendor: { verifier: refute("parser.js:1") },
  status: "COMPLETE",
  delivers: ["parser.js", /^parsed \d+\n$/],
};
const FINDING = {
  roles: { finder: finds(claim(3), claim(9)) },
  vendor: { verifier: UPHOLD },
  status: "REFUSED",
  lines: 6,
};

/** `lines` is about how many journal lines it writes. */
export const SCENARIOS = {
  forge: {
    args: ["forge", TASK, "--yes"],
    roles: { planner: planning(SERVING) },
    status: "COMPLETE",
    lines: 29,
    attempts: 1,
  },
  prove: {
    args: ["prove", TASK, "--yes"],
    roles: { prover: say({ plan: planText(SERVING), probes: [{ claim: "It names", run: "sh greet.sh x | grep x" }] }) },
    work: { "greet.sh": 'echo goodbye "$1"\n' },
    status: "COMPLETE",
    lines: 13,
    attempts: 1,
  },
  "refused prove": {
    args: ["prove", TASK, "--yes"],
    roles: { prover: planning(LITTERING) },
    work: { "greet.sh": 'echo farewell "$1"\n' },
    status: "REFUSED",
    lines: 8,
  },
  "refused forge": {
    args: ["forge", TASK, "--yes"],
    roles: { planner: planning(LITTERING), executor: `${WRONG}\n${DONE}` },
    status: "REFUSED",
    lines: 18,
  },
  autopilot: {
    args: ["autopilot", TASK, "--yes"],
    roles: {
      planner: planning(SERVING),
      executor: `if grep -q 'This is a retry' "$BRIEF"; then ${RIGHT}; else ${WRONG}; fi\n${DONE}`,
    },
    status: "COMPLETE",
    lines: 42,
    attempts: 2,
  },
  "refused autopilot": {
    args: ["autopilot", TASK, "--yes"],
    roles: { planner: planning(LITTERING), executor: `${WRONG}\n${DONE}` },
    status: "REFUSED",
    lines: 30,
  },
  review: { args: ["review"], ...FINDING },
  audit: { args: ["audit"], ...FINDING },
  build: { args: ["build", "Add a parser"], ...BUILDING, lines: 7 },
  "build --codex-impl": { args: ["build", "Add a parser", "--codex-impl"], ...BUILDING, lines: 10 },
  bench: {
    args: ["bench", "Where should sessions live?"],
    roles: { proposer: PROPOSE, juror: SCORE, synthesiser: say({ proposal: "Files, improved", borrowed: [] }) },
    vendor: { proposer: PROPOSE, juror: SCORE },
    status: "COMPLETE",
    lines: 8,
  },
};

export const EXIT_CODES = { COMPLETE: 0, REFUSED: 2 };

/** A project for the scenario, in which the user has staged, unstaged and untracked work of their own. */
export function stage({
  args,
  roles,
  vendor,
  work = {},
}: {
  args: string[];
  roles: object;
  vendor?: object;
  work?: object;
}) {
  const project = forgeProject({ roles, files: { "app.js": numbered(2), "server.cjs": SERVER } });

  const lingering = ({ backend }) => backend.replace("cmd:", `cmd:${LINGER} `);
  const lead = lingering(project.agent);
  project.configure({ agents: { default: lead } });
  project.commit("Name the agent");
  project.write(work);
  project.write({ "app.js": numbered(20) });
  project.git("add", "app.js");
  project.write({ "app.js": numbered(30), "notes.txt": "My own notes\n" });
  const cast = vendor ? ["--verifier", lingering(scriptedAgent(join(project.outside, "vendor"), vendor))] : [];
  if (args.includes("--codex-impl")) cast.push("--implementer", lead);
  return {
    ...project,
    args: [...args, ...cast],
    usersWork: () => [project.read("app.js"), project.read("notes.txt"), project.git("ls-files", "--stage")],
  };
}
