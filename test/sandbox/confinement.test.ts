import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { selfTest } from "../../src/checks/self-test.ts";
import { hasStandingConsent, giveStandingConsent, standingConsentPath } from "../../src/sandbox/consent.ts";
import { findSandbox, needsConsent } from "../../src/checks/find-sandbox.ts";
import { profileLauncher, profileOf } from "../../src/sandbox/macos-profile.ts";
import { planText } from "../support/forge.ts";
import { CLI, REPOSITORY, writeFiles } from "../support/project.ts";
import { openRepository } from "../support/workspace.ts";
import { frozenProject, KINDS, pathWithBubblewrap, SANDBOXES } from "./support.ts";
import { EnvironmentError } from "../../src/errors.ts";

async function listening(...address) {
  const server = createServer((socket) => socket.on("error", () => {}).end("reached")).listen(...address);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address();
}

const connecting = (...targets) =>
  `node -e '(async () => { for (const target of ${JSON.stringify(targets)}) console.log(await require("node:stream/consumers").text(net.connect(target)).catch(() => "stopped")) })()' | xargs`;

/** A command that sleeps under a name of its own, and the processes that have that name. */
function sleeper() {
  const seconds = `600.${Math.random().toString().slice(2, 12)}`;
  const running = () =>
    execFileSync("ps", ["-axo", "command="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line === `sleep ${seconds}`);
  return { command: `sleep ${seconds}`, running };
}

describe.each(SANDBOXES)("the sandbox %s", (kind) => {
  it("keeps a check from changing the user's files", async ({ skip }) => {
    const { pass, outside, root } = await frozenProject(kind, skip, { ".gitignore": ".env", ".env": "mine" });
    writeFiles(outside, { "home/.app/db": "mine", beside: "mine" });
    const destroy = `rm -rf ~/.app '${root}/.env' || true; echo x > '${outside}/beside' || true; touch ~/new`;
    expect(await pass([{ run: destroy }])).toMatchObject({ sandboxed: true, statuses: ["PASS"] });
    const kept = ["home/.app/db", "beside", "project/.env"].map((path) => readFileSync(join(outside, path), "utf8"));
    expect([...kept, existsSync(join(outside, "home/new"))]).toEqual(["mine", "mine", "mine", false]);
  });

  it("lets a check reach the machine's servers and sockets only with network: true", async ({ skip }) => {
    const { run, outside } = await frozenProject(kind, skip);
    const { port } = await listening(0, "127.0.0.1");
    const line = connecting({ port, host: "127.0.0.1" }, await listening(join(outside, "socket")));
    expect(await run(line)).toBe("stopped stopped");
    expect(await run(line, { plan: { network: true } })).toBe("reached reached");
  });

  it("hides credentials, and shows the rest of the home folder", async ({ skip }) => {
    const { run, home } = await frozenProject(kind, skip);
    const npmrc = "registry=http://localhost/\n//localhost/:_authToken=abc\n";
    writeFiles(home, { ".ssh/id": "key", ".netrc": "password", ".npmrc": npmrc, notes: "notes" });
    expect(await run("ls ~/.ssh; cat ~/.netrc ~/.npmrc ~/notes")).toBe("registry=http://localhost/\n\nnotes");
  });

  it("runs two passes side by side on one fixed port, which is also in use outside", async ({ skip }) => {
    const { pass, keep, write } = await frozenProject(kind, skip, { page: "old" });
    const { port } = await listening(0, "127.0.0.1");
    const base = await keep();
    write({ page: "new" });
    const run = `node -e 'http.createServer((_, reply) => reply.end(fs.readFileSync("page"))).listen(${port})'`;
    const serving = async (tree, body) =>
      pass([{ http: { service: "app", path: "/" }, expect: { body } }], {
        tree,
        plan: { services: { app: { run, port } } },
      });
    const tree = await keep();
    const both = await Promise.all([serving(base, "old"), serving(tree, "new")]);
    expect(both.map(({ statuses }) => statuses)).toEqual([["PASS"], ["PASS"]]);
  });
});

describe.each(KINDS)("with the sandbox %s", (kind) => {
  it("leaves no process behind, not even one in a session of its own", async ({ skip }) => {
    const { run } = await frozenProject(kind, skip);
    const { command, running } = sleeper();
    const [name, seconds] = command.split(" ");
    await run(`node -e 'child_process.spawn("${name}", ["${seconds}"], { detached: true, stdio: "ignore" }).unref()'`);
    await expect.poll(running, { timeout: 10_000 }).toEqual([]);
  });

  it("does not show a pass the files that are saved while it runs", async ({ skip }) => {
    const files = { ".gitignore": "deps", "deps/x": "", "src/a": "frozen", b: "frozen" };
    const { pass, write } = await frozenProject(kind, skip, files);
    const store = async (name) => {
      write({ "src/a": "saved", "src/new": "saved", b: "saved" });
      return name;
    };
    const checks = [{ run: "true" }, { run: "cat src/* b", expect: { stdout: { equals: "frozenfrozen" } } }];
    expect((await pass(checks, { store })).statuses).toEqual(["PASS", "PASS"]);
  });
});

it.for(["overlay", "none"])(
  "leaves nothing after kill -9 that the next pass does not clear, with %s",
  async (kind, { skip }) => {
    const { crucible, outside, run } = await frozenProject(kind, skip, { a: "" });
    const { command, running } = sleeper();
    const TMPDIR = (process.env.TMPDIR = join(outside, "tmp"));
    mkdirSync(TMPDIR);
    const criteria = `criteria: [{ id: A, claim: It waits, kind: change, run: "${command}; cat a", expect: { stdout: x } }]\n`;
    writeFiles(outside, { "plan.md": planText(criteria) });
    const checking = crucible(["check", "--plan", "../plan.md"], { env: { ...process.env } });
    await expect.poll(running, { timeout: 60_000 }).toHaveLength(1);
    checking.kill("SIGKILL");
    await checking;
    await expect.poll(running, { timeout: 30_000 }).toEqual([]);
    await run("true");
    expect([readdirSync(TMPDIR), readdirSync(join(outside, "cache/crucible/copies")).length]).toEqual([[], 1]);
  },
);

it("stops a pass that is aborted, with the abort's reason", async ({ skip }) => {
  const { pass } = await frozenProject("overlay", skip);
  const { command, running } = sleeper();
  const controller = new AbortController();
  const passing = pass([{ run: command }], { signal: controller.signal });
  await expect.poll(running, { timeout: 60_000 }).toHaveLength(1);
  controller.abort("enough");
  await expect(passing).rejects.toBe("enough");
  expect(running()).toEqual([]);
});

it("halts when a check ends the process that runs it", async ({ skip }) => {
  const { pass } = await frozenProject("overlay", skip);
  await expect(pass([{ run: "kill -9 $PPID" }])).rejects.toThrow(EnvironmentError);
});

it("takes a full copy when an overlay of this project cannot be mounted", async ({ skip }) => {
  const { run, outside } = await frozenProject("overlay", skip, { ".gitignore": "deps", deps: "copied" });
  const refusing = 'case "$*" in *"/mask --overlay-src"*) exit 1;; esac\nexec "$REAL" "$@"';
  process.env.PATH = pathWithBubblewrap(outside, refusing);
  expect(await run("cat deps")).toBe("copied");
});

it("runs a pass again on disk when it has filled the overlay's memory", async ({ skip }) => {
  const { run, outside } = await frozenProject("overlay", skip);
  const cramped = `case "$*" in *self-test-*) exec "$REAL" "$@";; *--tmp-overlay*pass-worker*) ;; *) exec "$REAL" "$@";; esac
for word; do shift; [ "$word" != --chdir ] || set -- "$@" --size 8192 --tmpfs "$PWD"; set -- "$@" "$word"; done
exec "$REAL" "$@"`;
  process.env.PATH = pathWithBubblewrap(outside, cramped);
  expect(await run("head -c 100000 /dev/zero > built; wc -c < built")).toBe("100000");
});

it("overlays a home folder that holds the project and a mount", async ({ skip }) => {
  const { outside, home, env } = await frozenProject("overlay", skip, { ".gitignore": "deps", deps: "x" });
  skip(spawnSync("unshare", ["-rm", "true"]).status !== 0, "unshare cannot make a mount here");
  const root = join(home, "app");
  renameSync(join(outside, "project"), root);
  const line = "rm -r ~/.app/db ~/volume/db deps; touch ~/new; grep -c ' overlay ' /proc/mounts";
  const criteria = `criteria: [{ id: A, claim: It clears, kind: change, run: "${line}", expect: { stdout: "[1-9]" } }]\n`;
  writeFiles(outside, { "plan.md": planText(criteria), "home/.app/db": "mine ", "home/volume/db": "" });
  const script =
    'mount -t tmpfs tmpfs ~/volume; echo too > ~/volume/db; node "$0" check --plan ../../plan.md; cat ~/.app/db ~/volume/db';
  const { stdout } = await execa("unshare", ["-rm", "sh", "-ec", script, CLI], { cwd: root, env, extendEnv: false });
  expect([stdout.split("\n").slice(-2), existsSync(join(home, "new"))]).toEqual([
    ["1 of 1 check passed.", "mine too"],
    false,
  ]);
});

it("removes the copies of projects that are gone or were left alone for a week", async ({ skip }) => {
  const { run, outside } = await frozenProject("none", skip);
  const copies = join(outside, "cache/crucible/copies");
  const roots = { gone: join(outside, "gone"), old: outside, recent: outside };
  for (const [name, root] of Object.entries(roots)) writeFiles(join(copies, name), { project: root, "lease-free": "" });
  utimesSync(join(copies, "old"), 0, 0);
  await run("true");
  expect(readdirSync(copies).filter((name) => name in roots)).toEqual(["recent"]);
});

describe.skipIf(process.platform !== "linux")("the self-test", () => {
  const RUNS_UNCONFINED = `while [ "$1" != -- ]; do shift; done; exec "$2" '${REPOSITORY}/plugin/dist/pass-worker.cjs'`;
  const OPENS_NETWORK =
    'for word; do shift; [ "$word" = --unshare-net ] || set -- "$@" "$word"; done; exec "$REAL" "$@"';

  it.for([
    [RUNS_UNCONFINED, "did not stop a write"],
    ["exit 0", "it ended with 0"],
    // It starts a shell as well as any, and not the worker.
    ['case "$*" in *pass-worker*) echo "node: cannot run" >&2; exit 1;; esac; exec "$REAL" "$@"', "node: cannot run"],
    ["echo 'bwrap: No permissions to create new namespace' >&2; exit 1", "No permissions to create new namespace"],
  ])("finds no sandbox in a bubblewrap that does this: %s", async ([script, reason]) => {
    process.env.PATH = pathWithBubblewrap((await openRepository()).outside, script);
    expect(await findSandbox()).toMatchObject({ kind: "none", summary: expect.stringContaining(reason) });
  });

  it("finds no sandbox in a bubblewrap that leaves the network open", async ({ skip }) => {
    process.env.PATH = pathWithBubblewrap((await frozenProject("overlay", skip)).outside, OPENS_NETWORK);
    expect((await findSandbox()).summary).toContain("did not stop a connection");
  });

  it("gives the command that lets Ubuntu run this bubblewrap", async () => {
    const { outside } = await openRepository();
    process.env.PATH = pathWithBubblewrap(outside, "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    const { advice } = await findSandbox();
    expect(advice).toContain(`"${outside}/programs/bwrap" flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/`);
    expect(advice).toContain("&& sudo apparmor_parser -r /etc/apparmor.d/");
  });

  it("is not ended by another one that finishes meanwhile", async ({ skip }) => {
    const { outside } = await frozenProject("overlay", skip);
    const secondIsSlow = `echo >> '${outside}/starts'; mkdir '${outside}/first' || sleep 1; exec "$REAL" "$@"`;
    process.env.PATH = pathWithBubblewrap(outside, secondIsSlow);
    expect(await Promise.all([selfTest("overlay"), selfTest("overlay")])).toEqual([undefined, undefined]);
    expect(readFileSync(join(outside, "starts"), "utf8")).toBe("\n\n");
  });

  it("says how to get overlays", async ({ skip }) => {
    await frozenProject("bind", skip);
    expect((await findSandbox()).advice).toContain("0.11");
  });

  it("says how to get bubblewrap", async () => {
    const { outside } = await openRepository();
    execFileSync("sh", ["-c", 'ln -s "$(command -v bash)" "$(command -v mknod)" .'], { cwd: outside });
    process.env.PATH = outside;
    expect((await findSandbox()).advice).toContain("Install bubblewrap");
  });
});

it("needs consent for the network, unless consent is standing", async ({ skip }) => {
  await frozenProject("overlay", skip);
  const needed = async () => [await needsConsent({ network: false }), await needsConsent({ network: true })];
  expect(await needed()).toEqual([false, true]);
  giveStandingConsent();
  expect(await needed()).toEqual([false, false]);
  rmSync(standingConsentPath());
  expect(hasStandingConsent()).toBe(false);
});

it("takes CRUCIBLE_SANDBOX=off for consent to passes with no sandbox", async ({ skip }) => {
  const { pass } = await frozenProject("none", skip);
  expect([await needsConsent({ network: true }), (await pass([{ run: "true" }])).sandboxed]).toEqual([false, false]);
});

it("writes a macOS profile that closes the ports in use and quotes its paths", async () => {
  const listing = `tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp4       0      0  10.0.0.2.52100         10.0.0.1.443           ESTABLISHED`;
  await openRepository();
  const confinement = {
    liveRoot: "/live",
    copy: { folder: '/my "app"', caches: "/caches" },
    scratch: "/scratch",
    own: "/own",
    network: false,
  };
  const profile = profileOf(confinement, listing);
  expect(profile.match(/(?<=deny network-outbound \(remote ip "localhost:)\d+/g)).toEqual(["5432", "3000"]);
  expect(profile).toContain('(allow file-write* (subpath "/my \\"app\\"") (subpath "/scratch")');
  expect(profileOf({ ...confinement, network: true }, "")).not.toContain("network");
});

it("writes a macOS profile that opens the system's temporary folders, less the project and other passes", async () => {
  const { outside } = await openRepository();
  const confinement = {
    liveRoot: "/private/tmp/app",
    copy: { folder: "/copy", caches: "/caches" },
    scratch: "/s",
    own: outside,
  };
  const { prefix, env } = profileLauncher({ ...confinement, network: true });
  const rules = prefix
    .at(-1)
    .split("\n")
    .filter((rule) => rule.includes("file-write*"))
    .reverse();
  const decides = (path) =>
    rules.find((rule) => {
      const filters = [...rule.matchAll(/\((subpath |regex #)"([^"]*)"/g)];
      return (
        filters.length === 0 ||
        filters.some(([, kind, text]) =>
          kind === "subpath " ? path.startsWith(`${text}/`) : new RegExp(text).test(path),
        )
      );
    });
  const open = ["/private/var/folders/ab/cd/T/tmp.x", "/private/tmp/sh-thd-1", "/copy/a", `${env.TMPDIR}/a`];
  const closed = ["/private/tmp/app/a", "/private/tmp/crucible-scratch-1.0-abcdef/a", "/Users/pat/a"];
  expect([...open, ...closed].filter((path) => decides(path).startsWith("(allow"))).toEqual(open);
  expect(prefix.at(-1)).toContain('(with no-sandbox) (literal "/bin/ps")');
});

it("closes npm's settings on macOS, and points npm at them less their tokens", async () => {
  const { home, outside } = await openRepository();
  writeFiles(home, { ".npmrc": "registry=http://localhost/\n//localhost/:_authToken=abc" });
  const { prefix, env } = profileLauncher({
    liveRoot: "/live",
    copy: { folder: "/copy", caches: "/caches" },
    scratch: "/s",
    own: outside,
    network: true,
  });
  expect(prefix.at(-1)).toMatch(/^\(deny file-read\* .*\/\.npmrc"/m);
  expect(readFileSync(env.npm_config_userconfig, "utf8")).toBe("registry=http://localhost/\n");
});
