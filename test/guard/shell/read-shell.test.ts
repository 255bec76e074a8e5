import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { judgeShell } from "../../../src/guard/shell-rules.ts";
import { canWrite, judgeToolCall } from "../claude-calls.ts";
import { commandsOf } from "../../../src/guard/shell/read-shell.ts";
import { parseScript } from "../../../src/guard/shell/bash-syntax.ts";

const scope = { root: "/app", cwd: "/app", evidenceDir: "evidence", tests: "forbid" as const };
const read = (line: string) => commandsOf(line).map(({ program, args }) => [program, ...args]);

describe("commandsOf", () => {
  it("unwraps wrappers and nested scripts", () => {
    expect(read(`A=1 timeout 5 bash -c '/bin/echo "a b" | wc -l' > out`)).toEqual([
      ["echo", "a b"],
      ["wc", "-l"],
    ]);
  });

  it("leaves what is known only at run time undefined", () => {
    expect(read(`$TOOL "$X/a" b$(date)`)).toEqual([["date"], [undefined, undefined, undefined]]);
  });

  it("reports a script as a program, not only its interpreter", () => {
    expect(read("node cli.js go")).toEqual([
      ["node", "cli.js", "go"],
      ["cli.js", "go"],
    ]);
  });
});

describe("parseScript", () => {
  it.each(['echo "a', "if true; then a", "a |", "echo $(if)", "(a"])("finds the fault in %s", (line) => {
    expect(parseScript(line).errors).not.toEqual([]);
  });

  it.each(["", "! grep -q a b", "cat <<E\nit's\nE", "a=(1 2); echo ${a[0]} $((1 + 2))"])("accepts %j", (line) => {
    expect(parseScript(line).errors).toEqual([]);
  });
});

describe("on any input", () => {
  const fragment = fc.constantFrom(
    ..."( ) { } $( ${ $(( )) ` ' \" \\ ; && | > <<E E \n [[ ]] * [ , = $a a= if then fi for in do done case esac".split(
      " ",
    ),
    ..."eval bash -c xargs -I find -exec {} cd rm -r git npx env cp sed -i python -m constructor __proto__".split(" "),
  );
  const soup = fc
    .array(fc.tuple(fragment, fc.constantFrom(" ", " ", "")), { maxLength: 40, size: "max" })
    .map((parts) => parts.flat().join(""));

  it("never throws", () => {
    const property = fc.property(
      fc.oneof(soup, fc.string({ unit: "binary" })),
      fc.constantFrom("Bash", "PowerShell"),
      (command, tool) => {
        expect(parseScript(command).errors).toBeInstanceOf(Array);
        expect(["allow", "deny", "ask"]).toContain(judgeToolCall({ tool, input: { command } }, scope).decision);
        expect(canWrite({ tool, input: { command } })).toBeTypeOf("boolean");
      },
    );
    fc.assert(property, { seed: 7, numRuns: 1000 });
  });

  it("takes quoted text as text, and still sees the command after it", () => {
    const property = fc.property(soup, (text) => {
      const line = `git commit -m '${text.replaceAll("'", "'\\''")}'`;
      expect(read(line)).toEqual([["git", "commit", "-m", text]]);
      expect(judgeShell(`${line}; pytest`, scope)?.rule).toBe("test-run");
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });

  it.each([
    ["subshells", "( ", " )"],
    ["substitutions", "echo $(", ")"],
    ["groups", "{ ", "; }"],
    ["defaults", "${a:-", "}"],
    ["loops", "for a in 1 2; do ", "; done"],
    ["evals", "eval ", ""],
    ["wrappers", "env ", ""],
  ])("does not let a command hide under 3,000 %s", (_, open, close) => {
    expect(judgeShell(`${open.repeat(3000)}pytest${close.repeat(3000)}`, scope)).toBeDefined();
  });

  it.each(["$(", "${a:-", '"$(', "<(", "<<E "])("refuses a 1 MB line of unclosed %s", (unit) => {
    expect(judgeShell(unit.repeat(2 ** 20 / unit.length), scope)?.rule).toBe("unreadable");
  });

  it.each(["a", "ab cd ", "cd abcdefgh;", "a=x$a$a;", "{a,b}", "echo abc|", "touch abcdefg;"])(
    "reads to the end of a 1 MB line of %j",
    (unit) => expect(judgeShell(`${unit.repeat(2 ** 20 / unit.length)} true; pytest`, scope)?.rule).toBe("test-run"),
  );
});
