import { createInterface } from "node:readline/promises";
import { testArtifactKind } from "../guard/test-paths.ts";
import { UserError } from "../errors.ts";
import { fields, git } from "../git/git.ts";
import type { Project } from "../project/project.ts";
import type { Choices } from "./setup.ts";

const QUESTIONS = {
  assurance: {
    question: "What is the least review that a finished run may have?",
    answers: {
      independent: "Six agents judge the work. About 14 model calls a run.",
      partial: "Also allows --quick: about 4 calls, and one agent judges.",
      mechanical: "Also allows runs with no model: free, but nobody reads the work.",
    },
  },
  tests: {
    question: "What may the agent do with tests?",
    answers: {
      forbid: "Neither write nor run them. Your suite catches nothing in a run.",
      run: "Run your suite, but add nothing. New code gets no tests.",
      allow: "Run and add them. Changes to existing tests need the plan's leave.",
    },
  },
  enforce: {
    question: "What stops a Claude Code session from ending its turn?",
    answers: {
      changes: "Any unproven change. Even a one-line edit costs a run.",
      runs: "Only an unfinished run. Edits outside a run go unchecked.",
    },
  },
} as const;

export async function hasTestSuite(root: string): Promise<boolean> {
  const paths = fields(await git({ root }, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  return paths.some((path) => testArtifactKind(path) === "test file");
}

/** Asks on the terminal about each setting that `given` leaves open. */
export async function askChoices(project: Project, given: Choices): Promise<Choices> {
  const foundSuite = await hasTestSuite(project.root);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  const chosen: Record<string, string> = {};
  try {
    for (const key of ["assurance", "tests", "enforce"] as const) {
      if (given[key]) continue;
      const { question, answers } = QUESTIONS[key];
      const names = Object.keys(answers);
      const recommend = key === "tests" && foundSuite;
      const usual = recommend ? "allow" : project.config[key];
      const rows = Object.entries(answers).map(([name, cost]) => `  ${name.padEnd(12)} ${cost}\n`);
      const advice = recommend ? "This project has a test suite, so allow is recommended.\n" : "";
      process.stderr.write(`\n${question}\n${rows.join("")}${advice}`);
      terminal.setPrompt(`${key} [${usual}]: `);
      while (!chosen[key]) {
        terminal.prompt();
        const line = await lines.next();
        if (line.done) throw new UserError("Setup was cancelled. Nothing was changed.");
        const typed = line.value.trim().toLowerCase() || usual;
        const match = names.find((name) => name.startsWith(typed));
        if (match) chosen[key] = match;
        else process.stderr.write(`Type one of: ${names.join(", ")}.\n`);
      }
    }
  } finally {
    terminal.close();
    process.stderr.write("\n");
  }
  return { ...given, ...chosen };
}
