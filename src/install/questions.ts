import { createInterface } from "node:readline/promises";
import { testArtifactKind } from "../guard/testing/test-paths.ts";
import { UserError } from "../errors.ts";
import { fields, git } from "../git/git.ts";
import type { Project } from "../project/project.ts";
import { hasStandingConsent } from "../sandbox/consent.ts";
import { findSandbox } from "../sandbox/find-sandbox.ts";
import { installedHosts } from "./hosts/hosts.ts";
import type { Installer } from "./hosts/installer.ts";
import type { SetupChoices } from "./setup.ts";

const QUESTIONS = {
  assurance: {
    question: "What is the least review that a finished run may have?",
    answers: {
      scaled: "One judge for a small change, at 2 model calls. Six for a large or sensitive one.",
      independent: "Six agents judge every change.",
      partial: "One judge is enough for any change.",
      mechanical: "Also allows runs with no model: free, but nobody reads the work.",
    },
  },
  tests: {
    question: "What may the agent do with tests?",
    answers: {
      forbid: "Neither write nor run them. Crucible still runs your suite itself.",
      run: "Run your suite, but add nothing. New code gets no tests.",
      allow: "Run and add them. A change to an existing test is shown to the judges.",
    },
  },
  enforce: {
    question: "When is a session's work proved?",
    answers: {
      changes: "At the end of each turn that changed something.",
      push: "Before the agent pushes or opens a pull request. Turns end freely.",
      runs: "Only in a run that you start. Other edits go unchecked.",
    },
  },
} as const;

export async function hasTestSuite(root: string): Promise<boolean> {
  const paths = fields(await git({ root }, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  return paths.some((path) => testArtifactKind(path) === "test file");
}

/** Puts a question until the answer is one of `names`, or the start of one. No answer is `usual`. */
export type Ask = (question: string, label: string, names: string[], usual: string) => Promise<string>;

export async function onTerminal<T>(use: (ask: Ask) => Promise<T>): Promise<T> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  try {
    return await use(async (question, label, names, usual) => {
      process.stderr.write(`\n${question}\n`);
      terminal.setPrompt(`${label} [${usual}]: `);
      for (;;) {
        terminal.prompt();
        const line = await lines.next();
        if (line.done) throw new UserError("Setup was cancelled. Nothing was changed.");
        const typed = line.value.trim().toLowerCase() || usual;
        const match = names.find((name) => name.startsWith(typed));
        if (match) return match;
        process.stderr.write(`Type one of: ${names.join(", ")}.\n`);
      }
    });
  } finally {
    terminal.close();
    process.stderr.write("\n");
  }
}

/** Asks about each setting that `given` leaves open. */
export async function askChoices(ask: Ask, project: Project, given: SetupChoices): Promise<SetupChoices> {
  const foundSuite = await hasTestSuite(project.root);
  const chosen: Record<string, string> = {};
  for (const key of ["assurance", "tests", "enforce"] as const) {
    if (given[key]) continue;
    const { question, answers } = QUESTIONS[key];
    const recommend = key === "tests" && foundSuite;
    const rows = Object.entries(answers).map(([name, cost]) => `  ${name.padEnd(12)} ${cost}`);
    const advice = recommend ? ["This project has a test suite, so allow is recommended."] : [];
    const text = [question, ...rows, ...advice].join("\n");
    chosen[key] = await ask(text, key, Object.keys(answers), recommend ? "allow" : project.config[key]);
  }
  return { ...given, ...chosen };
}

/** `hosts`, and those of the other installed ones that the user wants too. */
export async function askHosts(ask: Ask, hosts: Installer[]): Promise<Installer[]> {
  const wanted = [...hosts];
  for (const host of installedHosts().filter((other) => !hosts.includes(other))) {
    if (await agrees(ask, `${host.title} is installed. Set Crucible up in it too?`)) wanted.push(host);
  }
  return wanted;
}

/** Whether the user gives standing consent. It is offered only where checks would otherwise ask in every run. */
export async function askConsent(ask: Ask): Promise<boolean> {
  const { kind, summary, advice } = await findSandbox();
  if (kind !== "none" || hasStandingConsent()) return false;
  const question = [
    summary,
    ...(advice ? [advice] : []),
    "Without a sandbox, Crucible shows you each command that a model wrote before it first runs.",
    "You can let such commands run unasked, with your rights, in every project on this machine.",
    "That suits a container or a machine that you can throw away. Let them run unasked?",
  ];
  return agrees(ask, question.join("\n"));
}

async function agrees(ask: Ask, question: string): Promise<boolean> {
  return (await ask(question, "yes or no", ["yes", "no"], "no")) === "yes";
}
