import type { TestsPolicy } from "../../../machines/schemas/config.ts";
import type { Panel } from "../../../machines/schemas/verdict.ts";
import { approvalOf } from "../../../machines/tallies.ts";
import type { Section } from "./compose.ts";

const PRODUCT_FILES = " A file that the product already imports is product code, whatever its name.";

const TESTS_POLICIES: Record<TestsPolicy, string> = {
  forbid: `No test file, mock, stub or fixture may be written or changed, and no test framework installed or run, not even on \
the existing suite. A real browser is no test framework.`,
  run: `The existing test suites may be run. No test file, mock, stub or fixture may be written or changed, and no test \
framework installed. New behaviour is proved by running the real program.`,
  allow: `Tests may be run, added and extended. An existing test's lines may change only if the plan lists its file under \
\`edits\`. A test is no proof of the task, least of all for a part that it replaces with a double.`,
};

export const SHELL_RULES = `Scripts run in order under \`bash -eo pipefail\`, at the root of a throwaway copy of the project with \
its ignored files. Each has its own \`$SCRATCH\` folder, and \`$BASE\` is a copy from before the change, to compare with. Use \
relative paths, install nothing, and depend on no date, chance or guessed \`sleep\`.
- Keep a status that is meant to fail: \`s=0; out=$(cmd 2>&1) || s=$?\`.
- \`! cmd\` and \`a && b\` fail only on the last line. Elsewhere add \`|| exit 1\`.
- \`cmd | head\` and \`cmd | grep -q\` can break the pipe. Keep the output in a variable first.
- Put logic in a quoted here-document, such as \`node - <<'EOF'\`.`;

export function testsSection(policy: TestsPolicy): Section {
  return {
    title: `The project's rule on tests: ${policy}`,
    text: TESTS_POLICIES[policy] + (policy === "allow" ? "" : PRODUCT_FILES),
  };
}

const BLOCKER_SCRIPT = `
  Where a script can show a critical or major defect, give it as \`run\`, and otherwise leave that empty. It runs as the checks \
did, must fail because of the defect and pass once that is mended, and is given to the author to reproduce it. Give none for what a failed \
probe already shows.`;

/** What every seat is held to. `example` cites one of the run's artifacts, and `further` tells of this seat's own fields. */
export function verdictSection(panel: Panel, example: string, further: string[]): Section {
  const yes = approvalOf(panel);
  const no = panel === "consensus" ? "FAIL" : "BLOCK";
  return {
    title: "Your verdict",
    text: `Answer ${no} for any defect that a careful maintainer would hold the change for, whatever your emphasis, and do not \
count on another seat to catch it. You must be able to point to it and say who would meet it: an input that people really \
give, the wrong result, and what in the task, the documentation or the tests promised otherwise. Check a suspicion against the files before you raise it.

Unless the project's rules say so, these are no reason to refuse: style, naming or a design that you would have chosen differently; the absence of tests or \
documentation that the task did not ask for; a requirement that the task neither states nor plainly implies; a fault that \
was there before and that the task did not ask to fix; a harmless failure that takes a contrived input, or several uncommon things at once; a fair choice where the task and the \
documentation leave the behaviour open. Passing broken work \
and refusing sound work are both failures.

- \`verdict\`: ${no} if you have a critical or major blocker, otherwise ${yes}. UNABLE, with the reason, only if you could not \
judge at all. It is no vote, and no way out of a close call. Evidence that you can read and that falls short is a ${no}.
- \`summary\`: two or three sentences on what decided it.
- \`blockers\`: one for each fault, with a \`summary\` from which someone could fix it, one \`citation\`, and a \`severity\`:
  - critical: the task's main purpose is missed, a check is gamed or evidence faked, or there is data loss, a security hole \
or a destructive command. One refuses the run, whatever any verdict says.
  - major: a part of the task is missing or wrong, or something that worked is broken, in a way that its users would meet.
  - minor: real and worth the user's time, but no reason to refuse. It may go with ${yes}.${panel === "plan" ? "" : BLOCKER_SCRIPT}${further.map((field) => `\n- ${field}`).join("")}
- \`citations\`: the places that your verdict rests on. Every verdict needs at least one, and ${yes} needs at least one \
artifact of this run, such as ${example}.

A citation is \`path\`, \`path:N\` or \`path:N-M\` and nothing else. The path is relative to the project root and names a file \
that exists now and is not empty, and the lines must be in it. Copy paths and numbers from this brief or from a file that you \
opened; cite a block without numbers by its path alone. For something that is missing, cite the place that asks for it. One \
citation that does not resolve voids your reply.`,
  };
}
