import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { execa } from "execa";
import { expect, it } from "vitest";
import { runProcess } from "../../src/process/processes.ts";
import { REPOSITORY, scratchFolder } from "../support/project.ts";
import { expectDead } from "../checks/support.ts";

const sh = (line, options = {}) =>
  runProcess({ command: "sh", args: ["-c", line], cwd: "/", timeoutMs: 60_000, ...options });

/** Runs `code` in a Node process of its own, with `runProcess` and `runPass` in scope. */
function inOwnProcess(code, cwd) {
  const imports =
    'import { runProcess } from "./src/process/processes.ts"; import { runPass } from "./src/checks/pass.ts";';
  const outfile = join(cwd, "main.mjs");
  const banner = { js: 'import { createRequire as cr } from "node:module"; const require = cr(import.meta.url);' };
  buildSync({
    stdin: { contents: imports + code, resolveDir: REPOSITORY },
    bundle: true,
    platform: "node",
    format: "esm",
    banner,
    outfile,
  });
  return execa(process.execPath, [outfile], { cwd, reject: false });
}

async function pidIn(folder) {
  const file = join(folder, "pid");
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8"), { timeout: 60_000 }).toMatch(/\d\n/);
  return readFileSync(file, "utf8");
}

it("gives the status and both streams as they were", async () => {
  const result = await sh("cat; echo err >&2; exit 3", { input: "日本語\n\n" });
  expect(result).toMatchObject({ exitCode: 3, stdout: "日本語\n\n", stderr: "err\n", timedOut: false });
});

it("closes stdin", async () => {
  expect(await sh("cat")).toMatchObject({ exitCode: 0, stdout: "" });
});

it("does not mind a program that never reads its input", async () => {
  expect(await sh("exit 0", { input: "x".repeat(2_000_000) })).toMatchObject({ exitCode: 0 });
});

it("holds stdin open when asked to", async () => {
  expect(await sh("cat", { holdStdin: true, timeoutMs: 200 })).toMatchObject({ timedOut: true });
});

it("lets a program open its output by name", async () => {
  const result = await sh("echo out > /dev/stdout; echo err > /dev/stderr; echo more | tee /dev/stderr");
  expect(result).toMatchObject({ exitCode: 0, stdout: "out\nmore\n", stderr: "err\nmore\n" });
});

it("reports a program that cannot start", async () => {
  expect(await sh("x".repeat(3_000_000))).toMatchObject({ exitCode: 126, stderr: expect.stringContaining("E2BIG") });
  expect(await sh("true", { cwd: "/no/such/folder" })).toMatchObject({ exitCode: 127 });
});

it("adds and removes variables", async () => {
  expect((await sh('echo "$A ${HOME-gone}"', { env: { A: "1", HOME: undefined } })).stdout).toBe("1 gone\n");
});

it("passes on variables whose names a shell cannot spell", async () => {
  expect((await sh("", { command: "env", args: [], env: { "app.mode": "1" } })).stdout).toContain("app.mode=1\n");
});

it("reports a missing program as a shell would", async () => {
  const result = await sh("", { command: "no-such-program" });
  expect(result).toMatchObject({ exitCode: 127, stderr: expect.stringContaining("no-such-program") });
});

it("counts what it does not keep", async () => {
  expect(await sh("printf 0123456789", { maxBytes: 4 })).toMatchObject({
    stdout: "0123",
    droppedBytes: { stdout: 6, stderr: 0 },
  });
});

it("keeps the end of what it drops", async () => {
  const { tails } = await sh("seq 100000", { maxBytes: 4 });
  expect([tails.stdout.length, tails.stdout.slice(-13), tails.stderr]).toEqual([65_536, "99999\n100000\n", undefined]);
});

it("kills a child that is left holding the pipes", async () => {
  await expectDead((await sh("sleep 600 & echo $!")).stdout);
});

it("never calls a program that met its deadline successful", async () => {
  const result = await sh("trap 'exit 0' TERM; sleep 600 & wait", { timeoutMs: 200 });
  expect(result).toMatchObject({ timedOut: true, exitCode: undefined });
});

it("rejects with the abort's reason, and kills a group that ignores SIGTERM", async () => {
  const cwd = scratchFolder();
  const controller = new AbortController();
  const running = sh("trap '' TERM; sleep 600 & echo $! > pid; wait", { cwd, signal: controller.signal });
  const pid = await pidIn(cwd);
  controller.abort("enough");
  await expect(running).rejects.toBe("enough");
  await expectDead(pid);
});

it("takes its groups along when it is killed outright", async () => {
  const cwd = scratchFolder();
  const host = inOwnProcess(
    'await runProcess({ command: "sh", args: ["-c", "sleep 600 & echo $! > pid; wait"], cwd: ".", timeoutMs: 6e5 });',
    cwd,
  );
  const pid = await pidIn(cwd);
  host.kill("SIGKILL");
  await host;
  await expectDead(pid);
});

it("never starts a program if it is killed before the program's group is watched", async () => {
  const { stdout, signal } = await inOwnProcess(
    `import { spawn } from "node:child_process"; import { startGroup } from "./src/process/process-groups.ts";
     startGroup(([shell, ...gate]) => {
       spawn(shell, [...gate, "echo", "started"], { detached: true, stdio: ["ignore", "inherit", "ignore", "pipe"] });
       process.kill(process.pid, "SIGKILL");
     });`,
    scratchFolder(),
  );
  expect([signal, stdout]).toEqual(["SIGKILL", ""]);
});

it("keeps memory and the capture bounded when a check prints a gigabyte", async () => {
  const { stdout } = await inOwnProcess(
    `const criteria = [{ id: "A", claim: "c", kind: "change", run: "head -c 1000000000 /dev/zero" }];
     let capture;
     const store = async (name, text) => { capture = text; return name; };
     await runPass({ contract: { needs: [], services: {}, criteria }, root: ".", scratch: process.cwd(), timeoutSeconds: 100, store });
     console.log(JSON.stringify({ capture, megabytes: process.resourceUsage().maxRSS / 1024 }));`,
    scratchFolder(),
  );
  const { capture, megabytes } = JSON.parse(stdout);
  expect(megabytes).toBeLessThan(300);
  expect(capture.length).toBeLessThan(20_000);
  expect(capture).toMatch(/^stdout \(over 10 MB/m);
});
