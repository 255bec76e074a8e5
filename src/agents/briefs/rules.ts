import type { TestsPolicy } from "../../../machines/schemas/config.ts";
import type { Section } from "./compose.ts";

const TESTS_POLICIES: Record<TestsPolicy, string> = {
  forbid: `No test file, mock, stub or fixture may be written or changed, and no test framework may be installed or run, not \
even on the project's existing suite. Proof comes from running the real program and looking at what it does. Driving a \
real browser is not a test framework.`,
  run: `The project's existing test suites may be run. No test file, mock, stub or fixture may be written or changed, and no \
test framework may be installed. New behaviour is proved by running the real program.`,
  allow: `Test suites may be run, and tests may be added and extended. The lines of an existing test may be changed or deleted \
only if the plan lists its file under \`edits\`. A test proves only what it really runs: it does not prove a part that it \
replaces with a double.`,
};

export const SHELL_TRAPS = `- Under \`-e\`, a command that is meant to fail ends the script. Keep its status: \
\`status=0; out=$(cmd 2>&1) || status=$?\`.
- \`! cmd\`, and a failure left of \`&&\`, are ignored unless they are on the last line. Add \`|| exit 1\`.
- Under \`pipefail\`, \`cmd | head\` and \`cmd | grep -q\` can fail by closing the pipe early. Keep the output in a variable first.
- Put longer logic inline, in a quoted here-document such as \`node - <<'EOF'\`, and not in a file of the project.
- Write inputs and output to \`$SCRATCH\`. Use only programs that the project already relies on, and flags that both GNU and \
BSD tools know. Nothing may wait for a keyboard, or depend on the date, on chance or on a guessed \`sleep\`.`;

export function testsSection(policy: TestsPolicy): Section {
  return { title: `The project's rule on tests: ${policy}`, text: TESTS_POLICIES[policy] };
}

/** What every seat of every panel is held to. `example` is a citation of one of the run's artifacts. */
export function verdictSection(yes: string, no: string, example: string): Section {
  return {
    title: "Your verdict",
    text: `Your emphasis says where to look hardest, not what to overlook: answer ${no} for any real defect that you see, and \
do not count on another seat to catch it. A defect is something that you can point to and whose consequence you can state, \
such as an input and the wrong result that it gives. Check a suspicion against the files before you raise it.

These are not defects: style, naming or a design that you would have chosen differently; the absence of unit tests or \
documentation that the task did not ask for; a requirement that the task neither states nor plainly implies; a fault that \
was there before and that the task did not ask to fix. When you have looked and found no defect, answer ${yes}. Passing \
broken work and refusing sound work are both failures.

- \`verdict\`: ${no} if you have a critical or major blocker, otherwise ${yes}. UNABLE only if you could not judge at all, as \
when files that you need cannot be read; say why. It is no vote, and no way out of a close call. Evidence that you can read \
and that falls short is a ${no}.
- \`summary\`: a few sentences on what you examined and what decided it.
- \`blockers\`: one for each defect, with a \`summary\` from which someone could fix it, one \`citation\`, and a \`severity\`:
  - critical: the task's main purpose is missed, a check is gamed or evidence faked, or there is data loss, a security hole \
or a destructive command. One critical blocker refuses the run, whatever any verdict says.
  - major: a part of the task is missing or wrong, or something that worked is broken, in a way that its user would meet.
  - minor: worth telling the user, but no reason to refuse. It may go with ${yes}.
- \`citations\`: the places that your verdict rests on. Every verdict needs at least one, and ${yes} needs at least one \
artifact of this run, such as ${example}.

A citation is \`path\`, \`path:N\` or \`path:N-M\` and nothing else: no note after it, no folder, no URL. The path is relative \
to the project root and names a file that exists now and is not empty, and the lines must be in it. Copy paths and numbers \
from this brief or from a file that you opened; cite a block without numbers by its path alone. For something that is \
missing, cite the place that asks for it. Crucible resolves every citation, and one that fails voids your reply.`,
  };
}
