import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { heedingCompounds } from "../../../src/checks/kinds/bash.ts";
import { pass } from "../support.ts";

function outcome(script) {
  const { status, stdout, stderr } = spawnSync("bash", ["-eo", "pipefail", "-c", script], { encoding: "utf8" });
  return { status, stdout, stderr };
}

it.each(["[[ a = b ]]", "(( 1 > 2 ))", "(exit 3)", "true && [[ a = b ]]"])(
  "follows %s with a simple command that fails alike, which is all that bash 3.2 heeds",
  (line) => {
    const script = heedingCompounds(`${line}\necho passed`);
    const heedsSimpleCommands = `set +e; trap '[[ $BASH_COMMAND == return* ]] && exit 9' ERR; ${script}`;
    expect(outcome(heedsSimpleCommands)).toMatchObject({ status: 9, stdout: "" });
  },
);

it.each([
  "if [[ a = b ]]; then echo yes; elif (( 1 )); then echo no; fi",
  "i=0; while (( i < 2 )); do i=$((i + 1)); [[ $i = 1 ]] && echo one; done; echo $i",
  "is() { [[ $1 = a ]]; }; is b || echo not a $?",
  "sub() (cd /; exit 4); sub || echo $?; (false; echo on) ; echo never",
  "echo é; (cat <<E) >&2\n[[ text ]]\nE\n[[ ab =~ a(b) ]] # note\necho ${BASH_REMATCH[1]}",
  "case a in (a) [[ -n a ]];; esac; list=(a b); echo '[[ x ]]' $( (echo in) ); (echo a) | cat; ! [[ a = b ]]",
  "( (exit 0) ); for ((i = 0; i < 1; i++)); do (echo $i) & wait; done; until [[ -n a ]]; do :; done",
])("leaves the meaning of %j as it is", (script) => {
  expect(outcome(heedingCompounds(script))).toEqual(outcome(script));
});

it("names the command that failed in silence, and not what was printed before it", async () => {
  const { reasons } = await pass([
    { run: 'echo starting\ntotal=3\ntest "$total" = 4\necho done' },
    { run: "check() {\n  [[ a = b ]]\n}\necho starting; check" },
    { run: "echo one\nls nowhere | cat" },
    { run: 'set +e\nfalse\nset -e\nout=$(false; echo); echo "too few"; exit 2' },
  ]);
  expect(reasons).toEqual([
    'expected exit status 0, got 1 at line 3, `test "$total" = 4`',
    "expected exit status 0, got 1 at line 2, `[[ a = b ]]`",
    expect.stringMatching(/at line 2, `ls nowhere \| cat`: "ls: .*No such file/),
    'expected exit status 0, got 2: "too few"',
  ]);
});
