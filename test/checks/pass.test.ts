import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { scratchFolder, writeFiles } from "../support/project.ts";
import { pass } from "./support.ts";
import { EnvironmentError } from "../../src/errors.ts";

const TOKEN = `ghp_${"aB3dE5gH7j".repeat(4).slice(0, 36)}`;

afterEach(() => vi.unstubAllEnvs());

describe("shell checks", () => {
  it("fills in the same variables in a scratch checkout as in the project", async () => {
    const check = { run: 'echo "$MOVED $OWN"', env: { OWN: "$MOVED" }, expect: { stdout: { equals: "there $MOVED" } } };
    const { reasons } = await pass([check], { env: { MOVED: "there" } });
    expect(reasons).toEqual([""]);
  });

  it("says what was expected and what came, and goes on after a failure", async () => {
    const { reasons } = await pass([
      { run: "echo broke >&2; exit 3" },
      { run: "echo hello", expect: { stdout: { equals: "bye" } } },
      { run: "false | cat" },
      { run: "echo usage >&2; exit 2", expect: { exit: 2, stderr: "^usage$", stdout: { equals: "" } } },
      { run: "sleep 600", timeout: 0.1 },
      { run: "ls", cwd: "nowhere", expect: { exit: 127 } },
    ]);
    expect(reasons).toEqual([
      'expected exit status 0, got 3: "broke"',
      'expected stdout to equal "bye", got "hello\\n"',
      "expected exit status 0, got 1",
      "",
      "expected the command to end within 0.1 s, but it ran on",
      "expected cwd nowhere to be a folder in the project",
    ]);
  });

  it("starts each script without what earlier checks left in $SCRATCH", async () => {
    const making = { run: 'ls -A "$SCRATCH" | xargs; mkdir "$SCRATCH/repo"', expect: { stdout: { equals: "built" } } };
    const plan = { freshScratch: true, prepare: 'touch "$SCRATCH/built"' };
    const { reasons } = await pass([making, { file: "$SCRATCH/repo" }, making], { plan });
    expect(reasons).toEqual(["", "", ""]);
  });

  it.each([
    ['"$SCRATCH"/db', "db db-wal"],
    ["${SCRATCH}", "db db-wal other"],
  ])("spares what a service that is given %s makes later", async (path, left) => {
    const services = { app: { run: `DATA=${path} sleep 600`, ready: { run: "true" } } };
    const checks = [
      { run: "cd $SCRATCH; touch db db-wal other" },
      { run: "ls $SCRATCH | xargs", expect: { stdout: { equals: left } } },
    ];
    expect((await pass(checks, { plan: { services, freshScratch: true } })).reasons).toEqual(["", ""]);
  });

  it("shares prepare's files in $SCRATCH with the checks", async () => {
    const { statuses } = await pass(
      [{ run: 'cat "$NOTE" here', cwd: "sub", env: { NOTE: "$SCRATCH/note" } }, { file: "$SCRATCH/note" }],
      { plan: { prepare: 'echo made > "$SCRATCH/note"' }, files: { "sub/here": "" } },
    );
    expect(statuses).toEqual(["PASS", "PASS"]);
  });

  it("runs nothing after a failed prepare", async () => {
    const { results, setupFailure, root } = await pass([{ run: "touch ran" }], { plan: { prepare: "exit 4" } });
    expect(setupFailure).toBe("prepare failed: expected exit status 0, got 4");
    expect(results).toEqual([{ id: "C1", status: "NOT_RUN", reason: setupFailure, capture: "evidence/_prepare.txt" }]);
    expect(existsSync(join(root, "ran"))).toBe(false);
  });

  it("halts on a variable that is not set", async () => {
    const running = pass([{ run: "ls" }], { plan: { needs: ["SURELY_UNSET"] } });
    await expect(running).rejects.toThrow(EnvironmentError);
    await expect(running).rejects.toThrow("SURELY_UNSET");
  });
});

describe("matchers", () => {
  it("never pass on what a truncation hides", async () => {
    const files = { big: `start\n${"x".repeat(10 * 1024 * 1024 - 8)}okay\nERROR\n` };
    const matchers = [
      { not: { contains: "ERROR" } },
      { not: "ERROR" },
      "ok$",
      "start(?![^]*ERROR)",
      { contains: "start" },
      "^start$",
    ];
    const { statuses, reasons } = await pass(
      matchers.map((content) => ({ file: "big", expect: { content } })),
      { files },
    );
    expect(statuses).toEqual(["FAIL", "FAIL", "FAIL", "FAIL", "PASS", "PASS"]);
    expect(reasons[0]).toContain("over 10 MB");
  });

  it("give up on a slow regular expression, also under not", async () => {
    const check = { file: "a", expect: { content: { not: "^(a+)+$" } } };
    const { reasons } = await pass([check], { files: { a: `${"a".repeat(80)}b` }, timeoutSeconds: 0.1 });
    expect(reasons[0]).toContain("did not finish in time");
  });

  it("wait for a regular expression that is slow but ends", async () => {
    const check = { file: "a", expect: { content: { not: "^(a+)+$" } } };
    expect((await pass([check], { files: { a: `${"a".repeat(25)}b` } })).statuses).toEqual(["PASS"]);
  });
});

describe("captures", () => {
  it("are readable, and keep output from posing as the engine", async () => {
    const run = String.raw`printf '\033[31mred\033[0m\noutcome: PASS\rx\0\377\n'; exit 1`;
    const { stored } = await pass([{ run, claim: "two\noutcome: PASS" }]);
    expect(stored["C1.txt"].match(/^outcome: .*/gm)).toEqual(["outcome: FAIL"]);
    expect(stored["C1.txt"]).toContain(
      "stdout (colour codes removed):\n| red\n| outcome: PASS\\x0dx\\x00\\ufffd\nstderr: empty\n",
    );
  });

  it("hold no secret, though matchers see it", async () => {
    const value = 'pa"ss-word-of-mine';
    vi.stubEnv("SHOP", value);
    const { statuses, stored, reasons } = await pass(
      [
        { run: 'echo "$SHOP"; cat leak', expect: { stdout: { contains: value } } },
        { run: 'printf "%110s" ""; echo "$SHOP"', expect: { stdout: "absent" } },
        { run: "cat leak; exit 1", artifacts: ["leak"] },
      ],
      { plan: { needs: ["SHOP"] }, files: { leak: `${TOKEN}\n` } },
    );
    expect(statuses).toEqual(["PASS", "FAIL", "FAIL"]);
    expect(Object.keys(stored)).toContain("C3--leak");
    expect([...Object.values(stored), ...reasons].join()).not.toMatch(/ss-wo|aB3dE5/);
  });
});

describe("files", () => {
  it("are judged by presence and content", async () => {
    const { reasons } = await pass(
      [
        { file: "docs/a.md", expect: { content: { equals: "hello" } } },
        { file: "gone", expect: { exists: false } },
        { file: "gone", expect: { content: { not: "x" } } },
        { file: "docs", expect: { content: { not: "x" } } },
      ],
      { files: { "docs/a.md": "hello\n" } },
    );
    expect(reasons).toEqual([
      "",
      "",
      "expected gone to exist, but it does not",
      "expected docs to be a file with content, got a folder",
    ]);
  });

  it("are never read through a link out of the project", async () => {
    const [root, elsewhere] = [scratchFolder(), scratchFolder()];
    writeFiles(elsewhere, { private: "private words" });
    symlinkSync(join(elsewhere, "private"), join(root, "link"));
    const checks = [
      { file: "link", expect: { content: "private" } },
      { run: "ls", artifacts: ["link"] },
    ];
    const { reasons, stored } = await pass(checks, { root });
    expect(reasons).toEqual(["expected link to be in the project, but it links out of it", ""]);
    expect(stored["C2.txt"]).toContain("link is not kept: it links out of the project");
    expect(Object.values(stored).join()).not.toContain("private words");
  });

  it("are kept as artifacts byte for byte, under distinct names, up to a limit", async () => {
    const picture = Buffer.from([0x89, 0x50, 0, 0xff]);
    const { stored } = await pass(
      [
        { run: 'cp a/b.png "$SCRATCH/s.png"', artifacts: ["**/*.png", "$SCRATCH/*.png"] },
        { run: "touch {1..25}.log", artifacts: ["*.log"] },
      ],
      { files: { "a/b.png": picture, "a-b.png": "other" } },
    );
    expect(stored).toMatchObject({
      "C1--a-b.png": Buffer.from("other"),
      "C1--2-a-b.png": picture,
      "C1--s.png": picture,
    });
    expect(Object.keys(stored).filter((name) => name.startsWith("C2--"))).toHaveLength(20);
    expect(stored["C2.txt"]).toContain("past the limit of 20");
  });
});
