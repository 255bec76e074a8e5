import { createInterface } from "node:readline/promises";
import { UserError } from "../errors.ts";
import { hasStandingConsent } from "../sandbox/consent.ts";
import { findSandbox } from "../checks/find-sandbox.ts";

/** Puts a question until the answer is one of `names` or the start of one, or with no names any text. No answer is `usual`. */
export type Ask = (question: string, label: string, names: string[], usual: string) => Promise<string>;

/** The terminal is held only for the question, so that Ctrl-C still stops what runs between two. */
export const askOnTerminal: Ask = async (question, label, names, usual) => {
  process.stderr.write(`\n${question}\n`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: `${label} [${usual}]: ` });
  try {
    terminal.prompt();
    for await (const line of terminal) {
      const typed = line.trim() || usual;
      const match = names.length === 0 ? typed : names.find((name) => name.startsWith(typed.toLowerCase()));
      if (match) return match;
      process.stderr.write(`Type one of: ${names.join(", ")}.\n`);
      terminal.prompt();
    }
    throw new UserError("Setup was cancelled. Nothing was changed.");
  } finally {
    terminal.close();
    process.stderr.write("\n");
  }
};

/** With nobody to ask, the answer is no. */
export async function agrees(ask: Ask | undefined, lines: string[], usual: "yes" | "no"): Promise<boolean> {
  return (await ask?.(lines.join("\n"), "yes or no", ["yes", "no"], usual)) === "yes";
}

/** Whether the user gives standing consent. It is offered only where checks would otherwise ask in every run. */
export async function askConsent(ask: Ask | undefined): Promise<boolean> {
  const { kind, summary, advice } = await findSandbox();
  if (kind !== "none" || hasStandingConsent()) return false;
  const question = [
    summary,
    ...(advice ? [advice] : []),
    "Without a sandbox, Crucible shows you each command that a model wrote before it first runs.",
    "You can let such commands run unasked, with your rights, in every project on this machine.",
    "That suits a container or a machine that you can throw away. Let them run unasked?",
  ];
  return agrees(ask, question, "no");
}

/** How a team's pull requests get their proofs. */
export async function askCommitProofs(ask: Ask | undefined): Promise<boolean> {
  const question = [
    "How do pull requests get their proofs?",
    "  commit  Authors run Crucible and commit a small proof, which CI replays. CI needs no model key.",
    "  judge   CI judges each pull request with a model key. Nobody has to install anything.",
  ];
  return (await ask?.(question.join("\n"), "commit or judge", ["commit", "judge"], "commit")) !== "judge";
}
