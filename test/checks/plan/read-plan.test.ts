import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { contractSchema } from "../../../machines/schemas/plan.ts";
import { shellLinesOf } from "../../../src/checks/plan/lint.ts";
import { describeShellLine, lintProbes, readPlan } from "../../../src/checks/plan/read-plan.ts";
import { REPOSITORY } from "../../support/project.ts";

const scope = { root: "/home/pat/my app", evidenceDir: "evidence", tests: "forbid", needsBody: true };
const manual = (page) => readFileSync(join(REPOSITORY, "docs", page), "utf8");
const examples = [
  /^```yaml\n(---\n[^]*?)^```/m.exec(manual("forge.md"))[1],
  ...readdirSync(join(REPOSITORY, "docs/examples")).map((name) => manual(`examples/${name}`)),
];

function plan(check, top = "") {
  const keys = `id: A\nclaim: It works\nkind: change\n${check}`.replaceAll("\n", "\n    ");
  return `---\n${top}\ncriteria:\n  - ${keys}\n---\n## Required Skills\n`;
}
const errorsOf = (text) => readPlan(text, scope).errors?.join("\n") ?? "";
const shell = (line, more = "") => plan(`run: ${JSON.stringify(line)}\n${more}`);
const APP = "services: { app: { run: node server.js } }";
const HTTP = "http: { service: app, path: / }";

describe("reading", () => {
  it("accepts every example in the manual", () => {
    expect(examples.length).toBeGreaterThan(1);
    for (const example of examples) expect(readPlan(example, { ...scope, tests: "allow" }).errors).toBeUndefined();
  });

  it("gives one result however the file was saved", () => {
    for (const text of examples) {
      for (const saved of [`\uFEFF${text}`, text.replaceAll("\n", "\r\n"), `\uFEFF\r\n \n${text}`]) {
        expect(readPlan(saved, scope)).toEqual(readPlan(text, scope));
      }
    }
  });

  it("lets the key decide a value's type, except in JSON", () => {
    const text = plan(
      `${HTTP}\nexpect: { status: "200", body: { contains: 1.10 }, json: { a: 1, b: "1", c: null } }`,
      APP,
    );
    expect(readPlan(text, scope).contract.criteria[0].expect).toEqual({
      status: 200,
      body: { contains: "1.10" },
      json: { a: 1, b: "1", c: null },
    });
  });

  it.each([
    [
      plan("run: ./a\nexpcet: { exit: 1 }"),
      'A: unknown key "expcet" (did you mean "expect"?). Example: expect: { exit: 0',
    ],
    [plan("run: ./a\nexpect: { stdout: { contain: x } }"), 'did you mean "contains"?'],
    [plan("run: ./a\nexpect: { status: 200 }"), 'A.expect: unknown key "status". Example: expect: { exit: 0'],
    [plan("run: ./a\nexpect: { stdout: [a-z] }"), 'got ["a-z"]. Example: stdout:'],
    [plan("run: ./a\nexpect:\n  stdout: #12"), "A.expect.stdout: expected"],
    [plan(`${HTTP}\nexpect: { status: fine }`, APP), 'got "fine". Example: status: 200'],
    [plan("run: [ -f a ]"), "needs quotes"],
    [plan('run: ./a\nexpect: { stdout: "\\d+" }'), "single quotes"],
    [plan("run: ./a\nenv: { a-b: 1 }"), "A.env.a-b: expected the name of an environment variable"],
    [plan("run: ./a\nfile: b"), "A: expected exactly one of run, http and file"],
    [plan("run: ./a", "prepar: make"), 'did you mean "prepare"?'],
    [plan("run: ! grep x y"), 'line 7: YAML reads a leading "!"'],
    [plan("run: curl -H 'Accept: a' x"), "line 7"],
    [plan("run: ./a\nrun: ./b"), "duplicated mapping key"],
    [plan(`${HTTP}\nexpect: { json: { __proto__: 1 } }`, APP), "__proto__"],
    [plan("run: ./a", "needs: &a [*a]"), "levels deep"],
    ["# Just notes\n", 'starts with a "---" line'],
  ])("explains %#", (text, error) => {
    expect(errorsOf(text)).toContain(error);
  });

  it.each([
    "run: ./a\nexpect:\n  stdout: order #12",
    "run: ./a\nexpect:\n  stdout:\n    contains: total # of items",
    "run: ./a\nexpect:\n  stdout: two\n    lines #12",
    'run: grep "a # b" notes',
    "run: grep -q #include a.c",
  ])("notices that YAML cuts %j short", (check) => {
    expect(errorsOf(plan(check))).toContain('YAML takes " #" for a comment');
  });

  it.each([
    "run: ./a # try it",
    "run: ./a\nexpect:\n  stdout: 'a #1' # why",
    "run: ./a\nexpect:\n  stdout: ok   # why",
    "run: |\n  grep '#1' a #b",
  ])("accepts the comment in %j", (check) => expect(errorsOf(plan(check))).toBe(""));

  it("refuses what is past its limits", () => {
    const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
    expect(errorsOf(plan("run: ./a", `a0: &a0 x\n${levels.join("\n")}`))).toContain("aliases expand");
    expect(errorsOf(plan("run: ./a") + "x".repeat(1024 * 1024))).toContain("over 1 MB");
    expect(errorsOf(plan("run: ./a", "\n".repeat(500_000)))).toContain("blank characters");
    const many = (length) =>
      Array.from({ length }, (_, n) => ({ id: `C${n}`, claim: "c", kind: "change", run: "./a" }));
    const withCriteria = (count) => `---\ncriteria: ${JSON.stringify(many(count))}\n---\n## Required Skills`;
    expect(errorsOf(withCriteria(200))).toBe("");
    expect(errorsOf(withCriteria(201))).toContain("200");
  });
});

describe("lint", () => {
  it.each([
    "true",
    ":",
    "echo ok",
    "exit 0",
    "# nothing",
    "/bin/true && echo done",
    "[ 1 -eq 1 ]",
    "[[ 1 == 1 ]]",
    "(( 2 > 1 ))",
    "bash -c true",
    "bash -eo pipefail -c 'echo ok | cat'",
    "sh -c './a || true'",
    "env true",
    "timeout 5 true",
    "echo ok | grep ok",
    "printf 'a\\n' | sort -u | grep -qx a",
    "grep ok <<< ok",
    "node -e 'process.exit(0)'",
    "python3 -c pass",
    "./a || true",
    "./a || exit 0",
    "./a &",
    "set +e\n./a\necho done",
    "set -euo pipefail\n./a || true",
    'echo "$(./a)"',
    "test -f a && echo yes || echo no",
    "test -f a && echo yes\necho done",
    "if ./a; then echo good; else echo bad; fi",
  ])("finds that %j proves nothing", (line) => {
    expect(errorsOf(shell(line))).toContain("proves nothing");
    expect(lintProbes([{ claim: "c", run: line }], scope)).toEqual([
      expect.stringMatching(/^probe 1: .*proves nothing/),
    ]);
  });

  it.each([
    ["test -f a"],
    ["[[ ! -e a ]]"],
    ["[[ a -nt b ]]"],
    ["bash -c ./a"],
    ["bash check.sh -c true"],
    ["timeout 5 ./a"],
    ["echo ok | ./a | grep ok"],
    ["grep -r TODO"],
    ["grep ok < a"],
    ["echo ok | grep -f patterns"],
    ["cat a"],
    ["PATH=bin wc -l"],
    ["node -e 'require(\"./a\")'"],
    ["[[ -f a ]] && echo ok"],
    ["! grep -q x a"],
    ["! grep -q x a || exit 1\n./b"],
    ["./a\nrm out || true"],
    ["set +e\n./a\ntest $? = 2"],
    ["./a || { echo bad; exit 1; }"],
    ["if ./a; then exit 1; fi"],
    ["out=$(./a)\necho $out"],
    ["echo > /dev/tcp/localhost/$PORT_APP"],
    ["./a || true", "expect: { stderr: usage }"],
    ["echo dist/*.js", "expect: { stdout: main }"],
    ["./a", "expect: { stdout: '.+', stderr: { equals: '' } }"],
    ["./a", "cwd: $SCRATCH\nartifacts: [out/*.png]"],
    ["./serve 8123 &\ncurl --retry 5 localhost:8123"],
  ])("accepts the honest %j", (line, more) => {
    expect(errorsOf(shell(line, more))).toBe("");
  });

  it.each([
    [shell("echo ok", "expect: { stdout: ok }"), "proves nothing"],
    [shell("! grep x a\n./b"), "|| exit 1"],
    [shell("./a", "expect: { stdout: '.*' }"), "matches any text"],
    [shell("./a", "expect: { stdout: 'ok|' }"), "matches any text"],
    [shell("./a", "expect: { stderr: '^$' }"), '{ equals: "" }'],
    [shell("./a", "expect: { stdout: '^(?!.*error)' }"), "{ not: pattern }"],
    [shell("./a", "expect: { stdout: { not: { not: { contains: '' } } } }"), "any text contains"],
    [shell("./a", "expect: { stdout: 'f(x' }"), "A.expect.stdout: Invalid regular expression"],
    [plan(`${HTTP}\nexpect: { json: {} }`, APP), "any response would pass"],
    [plan(`${HTTP}\nexpect: { status: 200 }`), 'no service "app"'],
    [shell("curl -f http://localhost:3000/"), "a server from before the change"],
    [plan("run: ./a", "services: { a-b: { run: ./a }, A_b: { run: ./b } }"), "$PORT_A_B"],
    [shell("if ./a; then"), "not valid bash"],
    [plan("run: ./a", "prepare: npx jest"), 'prepare: "npx jest"'],
    [plan("file:\u00a0a\nexpect: { exists: true }"), "no-break space"],
    [plan("file: ../a"), "inside the project"],
    [plan("file: /etc/hosts"), "inside the project"],
    [plan("file: src/../evidence/a"), "evidence folder"],
    [shell("./a", "cwd: src\nartifacts: [../../*]"), "A.artifacts"],
    [plan("file: a\nexpect: { exists: false, content: b }"), "has no content"],
    [
      shell("./a").replace("criteria:", "criteria:\n  - { id: a, claim: c, kind: change, run: ./b }"),
      "A.id: an earlier",
    ],
    [shell("./a").replace("change", "preserve"), "refactor: true"],
    [shell("./a").replace("## Required Skills", "## Steps"), "Required Skills"],
  ])("refuses %#", (text, error) => {
    expect(errorsOf(text)).toContain(error);
  });

  it("follows the project's tests policy", () => {
    expect(readPlan(shell("npx jest"), { ...scope, tests: "run" }).ok).toBe(true);
  });
});

it("lists every shell line for consent", () => {
  const text = plan(
    "run: ./a\ncwd: sub\nenv: { N: 1 }",
    "prepare: make\nservices: { db: { run: ./db, ready: { run: ./ping } } }",
  );
  expect(shellLinesOf(readPlan(text, scope).contract).map(describeShellLine)).toEqual([
    "prepare: make",
    "services.db: ./db",
    "services.db.ready: ./ping",
    "A (in sub, N=1): ./a",
  ]);
});

describe("a status that is read after a command", () => {
  it.each([
    "./a; status=$?; test $status = 2",
    "out=$(./a 2>&1)\nif [ $? -eq 2 ]; then ./b; fi",
    './a | cat\necho "exit ${PIPESTATUS[0]}"; ./b',
    "for n in 1 2; do set +e; ./a; set -e; ./b; [[ $? = 1 ]]; done",
  ])("is refused in %j, where -e never gets that far", (line) => {
    expect(errorsOf(shell(line))).toContain("bash -e ends the script before $? is read");
  });

  it.each([
    "status=0; ./a || status=$?; test $status = 2",
    "set +e; ./a; status=$?; set -e; test $status = 2",
    "./a; test $? -eq 0",
    "./a; ./b || status=$?; test $status = 1",
    "./a; out=$(./b || echo $?); test $out = 1",
    "./a; trap 'echo $?' EXIT; ./b",
    "./a\nif ./b; then exit 1; else test $? = 2; fi",
  ])("is taken in %j", (line) => {
    expect(errorsOf(shell(line))).toBe("");
  });
});

it("reads network as a truth value", () => {
  expect(readPlan(plan("run: ./a", "network: true"), scope).contract.network).toBe(true);
});

describe("for any input", () => {
  const settings = { seed: 7, numRuns: 500 };

  it("a damaged plan gives one-line errors or a contract that survives JSON", () => {
    const piece = fc.oneof(
      fc.string({ unit: "binary", maxLength: 4 }),
      fc.constantFrom(..."!&*#:-[]{}|>'\"\n\t$(\\".split(""), "---", "<<: ", "? "),
    );
    const damage = fc.array(fc.tuple(fc.nat(2000), fc.nat(12), piece), { minLength: 1, maxLength: 3 });
    let accepted = 0;
    fc.assert(
      fc.property(fc.constantFrom(...examples), damage, (example, edits) => {
        const edit = (text, [at, length, insert]) =>
          text.slice(0, at % text.length) + insert + text.slice((at % text.length) + length);
        const reading = readPlan(edits.reduce(edit, example), scope);
        accepted += Number(reading.ok);
        if (reading.ok)
          expect(contractSchema.parse(JSON.parse(JSON.stringify(reading.contract)))).toEqual(reading.contract);
        else expect(reading.errors.map((error) => /^.+$/.test(error))).toEqual(reading.errors.map(() => true));
      }),
      settings,
    );
    expect(accepted).toBeGreaterThan(settings.numRuns / 20);
  });

  it("an unquoted matcher is refused or means what was written", () => {
    const word = fc.constantFrom(
      "a",
      "1.10",
      "#1",
      "# b",
      "!",
      "null",
      "true",
      "2026-01-02",
      "12:30",
      "~",
      "a:",
      "*",
      "-",
      "007",
    );
    fc.assert(
      fc.property(fc.array(word, { minLength: 1, maxLength: 4 }), (words) => {
        const written = words.join(" ");
        const reading = readPlan(plan(`file: a\nexpect:\n  content:\n    contains: ${written}`), scope);
        if (reading.ok) expect(reading.contract.criteria[0].expect.content).toEqual({ contains: written });
        else expect(written, "only YAML's own signs are a reason to refuse").toMatch(/[#!*~-]|:(?: |$)|^null$/);
      }),
      settings,
    );
  });
});
