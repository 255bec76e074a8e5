// Plays a Mac on Linux. Node says "darwin", no `ps` can be started, and bubblewrap stands in for sandbox-exec.
import { expect, it } from "vitest";
import { planText } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
import { frozenProject } from "./support.ts";

const PRELOAD = String.raw`Object.defineProperty(process, "platform", { value: "darwin" });
const children = require("node:child_process");
function confined([, profile, ...command]) {
  const folders = profile.match(/^\(allow file-write.*subpath.*/m)[0].match(/(?<=subpath ")[^"]+/g);
  const open = folders.flatMap((folder) => ["--dev-bind", folder, folder]);
  const preloading = ["--setenv", "NODE_OPTIONS", "--require " + __filename];
  return ["bwrap", ["--ro-bind", "/", "/", ...open, "--unshare-net", ...preloading, ...command]];
}
const standIns = { "/usr/bin/sandbox-exec": confined, "/usr/sbin/netstat": () => ["true", []], "/bin/ps": () => [__filename, []] };
for (const name of ["spawn", "spawnSync", "execFileSync"]) {
  const real = children[name];
  children[name] = (program, args, ...rest) => real(...(standIns[program]?.(args) ?? [program, args]), ...rest);
}`;

it("finds the sandbox on a Mac, and runs a pass in it on a copy", async ({ skip }) => {
  const { crucible, outside, read } = await frozenProject("overlay", skip, { note: "mine" });
  const run = 'echo changed > note; echo "$JAVA_TOOL_OPTIONS"; touch ~/new 2>&1 || true';
  const criterion = {
    id: "A",
    claim: "It runs",
    kind: "change",
    run,
    expect: { stdout: "IPv4Stack=true\\s.*Read-only" },
  };
  writeFiles(outside, { "mac.cjs": PRELOAD, "plan.md": planText(`criteria: [${JSON.stringify(criterion)}]\n`) });
  const env = { NODE_OPTIONS: `--require ${outside}/mac.cjs`, XDG_CACHE_HOME: `${outside}/cache` };
  const { exitCode, all } = await crucible(["check", "--plan", "../plan.md"], { env });
  expect([exitCode, read("note")], all).toEqual([0, "mine"]);
});
