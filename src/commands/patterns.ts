import { Args, Flags } from "@oclif/core";
import { NO_TARGET } from "../../machines/patterns/request.ts";
import { verifierSchema } from "../../machines/schemas/config.ts";
import { UserError } from "../errors.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { shellWord } from "../shell-word.ts";
import type { EvidenceAuditReport } from "../workflows/evidence-audit.ts";
import type { PatternChoices } from "../workflows/patterns/cast.ts";
import { startPattern } from "../workflows/patterns/drive.ts";
import type { PatternReport } from "../workflows/patterns/report.ts";
import { type TargetFlags, targetOf } from "../workflows/patterns/target.ts";
import { MAX_TASK_BYTES } from "../workflows/task/task-text.ts";
import { invocation, projectHere, valueFlag } from "./support/base.ts";
import { drivingCommand } from "./support/driving.ts";
import { backendFlag, runIdFlag, taskArg } from "./support/forge-flags.ts";
import { auditingEvidence, patterning } from "./support/patterns.ts";

const verifierFlag = Flags.custom<string>({
  helpValue: "BACKEND",
  multipleNonGreedy: true,
  parse: async (input) => {
    if (verifierSchema.safeParse(input).success) return input;
    throw new UserError(
      `${JSON.stringify(input)} is no verifier: expected auto, both, claude, codex, gemini or agy (each with an optional :model), or cmd:<shell line>`,
    );
  },
});

const checkFlags = {
  agent: backendFlag({ description: "Who fills the roles that no other flag names; by default, agents.default" }),
  finder: backendFlag({ description: "Who looks for defects" }),
  verifier: verifierFlag({
    description: "Who tries to refute each finding: a backend, both (codex and Google's) or auto. May be repeated",
    multiple: true,
  }),
  sarif: valueFlag("FILE", "Also write the findings to this file as SARIF"),
};

const targetFlags = {
  staged: Flags.boolean({ description: "Examine what is staged, as it is in the index" }),
  base: valueFlag("REF", "Examine the change since HEAD left this git ref"),
  ...checkFlags,
};

const pathArgs = {
  paths: Args.string({
    description: "Files or folders to examine whole; with --staged or --base, the part of the change to examine",
    multiple: true,
  }),
};

function requireTask(task: string | undefined, example: string): string {
  if (!task?.trim()) throw new UserError(`There is no task. Give it in quotes: ${example}`);
  if (Buffer.byteLength(task) <= MAX_TASK_BYTES) return task;
  throw new UserError("The task is over the limit of 100 KB. Put the details in a file and name it in the task.");
}

function examining(
  command: "review" | "ship" | "audit",
  given: TargetFlags & PatternChoices & { sarif?: string },
): Promise<PatternReport> {
  const again = ["crucible", command, ...invocation.argv].map(shellWord).join(" ");
  return patterning(
    async (project) => startPattern(project, { command, again, target: await targetOf(project, given) }, given),
    given.sarif,
  );
}

export const reviewCommand = drivingCommand({
  summary: "Find bugs in a change, and have other vendors' models try to refute each one",
  description:
    "Examines the uncommitted change unless told otherwise. Exits 2 when a finding is confirmed, 3 when the finder gave no answer, and otherwise 0.",
  examples: [
    "crucible review",
    "crucible review --base main --verifier codex --verifier gemini",
    "crucible review src/parser --sarif findings.sarif",
  ],
  args: pathArgs,
  flags: targetFlags,
  run: ({ args, flags }) => examining("review", { ...flags, paths: args.paths ?? [] }),
});

export const shipCommand = drivingCommand({
  summary: "Give a go or no-go before a commit",
  description:
    "Reviews the change, and where Crucible is active also runs verify. There is no go (exit 2) while a finding is confirmed, or a major or critical one is disputed or unverified. A confirmed finding stands until its code changes. It never commits or pushes.",
  examples: ["crucible ship", "crucible ship --staged && git commit"],
  args: pathArgs,
  flags: targetFlags,
  run: ({ args, flags }) => examining("ship", { ...flags, paths: args.paths ?? [] }),
});

export const auditCommand = drivingCommand({
  summary: "Find and verify bugs in rounds, until a round confirms nothing new",
  description:
    "Examines the whole project unless told otherwise, in four rounds at most. Exits 2 when a finding is confirmed. With --evidence, three fresh auditors judge a finished forge or prove instead, and it exits 2 when they block.",
  examples: [
    "crucible audit",
    "crucible audit src/auth --verifier both",
    "crucible audit --base v1.4.0",
    "crucible audit --evidence",
  ],
  args: pathArgs,
  flags: {
    ...targetFlags,
    evidence: Flags.boolean({
      description: "Audit the evidence of a finished forge or prove, and not the code",
      exclusive: ["staged", "base", "finder", "verifier", "sarif"],
    }),
    "run-id": { ...runIdFlag, dependsOn: ["evidence"] },
  },
  async run({ args, flags }): Promise<PatternReport | EvidenceAuditReport> {
    if (flags.evidence) {
      if (args.paths?.length) throw new UserError("--evidence takes no paths. Name an earlier run with --run-id ID.");
      return auditingEvidence({ runId: flags["run-id"], agent: flags.agent });
    }
    const everything = flags.staged || flags.base !== undefined ? [] : [(await projectHere()).root];
    return examining("audit", { ...flags, paths: args.paths?.length ? args.paths : everything });
  },
});

const BUILD_EXAMPLE = 'crucible build "Add a --dry-run flag to the importer"';

export const buildCommand = drivingCommand({
  summary: "Implement a task, and have other vendors' models check the result against it",
  description:
    "Exits 2 when nothing changed, the verifiers find the task not done, or a finding is confirmed. Models read the change and nothing is run: for proof, run `crucible prove` afterwards.",
  examples: [BUILD_EXAMPLE, 'crucible build "Replace the polling loop with a file watcher" --codex-impl'],
  args: { task: taskArg },
  flags: {
    "codex-impl": Flags.boolean({
      description: "Have Codex implement it twice in separate checkouts, and apply the one that a judge picks",
    }),
    implementer: backendFlag({ description: "Who writes the code; codex with --codex-impl" }),
    ...checkFlags,
  },
  async run({ args, flags }): Promise<PatternReport> {
    const task = requireTask(args.task, BUILD_EXAMPLE);
    const wish = { command: "build", task, contest: flags["codex-impl"], again: "crucible review" } as const;
    return patterning(async (project) => {
      const from = await fingerprint(project, { keep: true });
      const target = { label: "the build's change", from, staged: false, paths: [] };
      return startPattern(project, { ...wish, target }, flags);
    }, flags.sarif);
  },
});

const BENCH_EXAMPLE = 'crucible bench "How should we move sessions out of the database?"';

export const benchCommand = drivingCommand({
  summary: "Have three vendors' models propose solutions and score them blind",
  description:
    "Four proposals go before three jurors. The highest average wins, and takes in the runners-up's best ideas. No code is changed.",
  examples: [BENCH_EXAMPLE],
  args: { question: Args.string({ description: "What is to be decided, in quotes" }) },
  flags: {
    agent: backendFlag({ description: "Who makes two of the proposals and is the first juror" }),
    verifier: verifierFlag({
      description:
        "Another vendor, who makes a proposal and is a juror; codex and Google's by default. May be repeated",
      multiple: true,
    }),
  },
  async run({ args, flags }): Promise<PatternReport> {
    const task = requireTask(args.question, BENCH_EXAMPLE);
    return patterning(async (project) => startPattern(project, { command: "bench", task, target: NO_TARGET }, flags));
  },
});
