// In a scratch copy of the example service: forges a wrong change and the right one, then proves work done by hand. No model is called.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import chalk from "chalk";

const repository = fileURLToPath(new URL("..", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "crucible-demo-"));
const TASK = "Add a /healthz endpoint that reports ok";

function heading(text) {
  console.log(`\n${chalk.bold.underline(text)}`);
}

function crucible(expectedExit, ...args) {
  console.log(chalk.cyan(`$ crucible ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`));
  const { status } = spawnSync(process.execPath, [join(repository, "bin/run.js"), ...args], { cwd, stdio: "inherit" });
  if (status !== expectedExit) throw new Error(`crucible ${args[0]} exited with ${status}, not ${expectedExit}`);
}

function report() {
  return JSON.parse(readFileSync(join(cwd, "evidence/completion-gate/report.json"), "utf8"));
}

cpSync(join(repository, "templates/example"), cwd, { recursive: true });
mkdirSync(join(cwd, ".crucible"));
writeFileSync(
  join(cwd, ".crucible/config.json"),
  '{ "assurance": "mechanical", "agents": { "default": "builtin" } }\n',
);
execFileSync("git", ["init", "--quiet"], { cwd });
writeFileSync(
  join(cwd, "uptime-plan.md"),
  `---
services:
  app: { run: node server.js }
criteria:
  - id: MSC-1
    claim: GET /healthz gives the uptime
    kind: change
    http: { service: app, path: /healthz }
    expect: { json: { status: ok }, body: '"uptime":\\d' }
---
## Required Skills

None.
`,
);
const server = readFileSync(join(cwd, "server.js"), "utf8");
mkdirSync(join(cwd, "changes"));
for (const [name, status] of Object.entries({ wrong: "up", right: "ok" })) {
  const route = `  if (request.url === "/healthz") return send(response, 200, { status: "${status}" });\n`;
  writeFileSync(join(cwd, `changes/${name}.js`), server.replace("  send(response, 404", `${route}$&`));
}

heading("1. A change that looks done: the endpoint answers, with the wrong body");
crucible(2, "forge", TASK, "--plan", "plan.md", "--exec", "cp changes/wrong.js server.js");

heading("2. The capture behind the refusal");
console.log(readFileSync(join(cwd, report().refusal.gaps[0].citation), "utf8").trimEnd());

heading("3. The right change");
crucible(0, "remediate", "--exec", "cp changes/right.js server.js");

heading("4. The verdict is checked against the evidence and the code");
crucible(0, "verify");

heading("5. Work that is already done needs no forge: prove it");
const author = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com", "-c", "commit.gpgsign=false"];
execFileSync("git", ["add", "--all"], { cwd });
execFileSync("git", [...author, "commit", "--quiet", "--no-verify", "--message", TASK], { cwd });
const healthy = readFileSync(join(cwd, "server.js"), "utf8");
writeFileSync(join(cwd, "server.js"), healthy.replace('status: "ok"', "$&, uptime: process.uptime()"));
crucible(0, "prove", "Report the uptime in /healthz", "--plan", "uptime-plan.md");

console.log(`
This run's assurance is ${chalk.bold(report().assurance)}: the checks ran for real, but no model sat on the panels.
The project and its evidence are in ${cwd}

For a real task, with Claude Code signed in, install Crucible and run it in your own repository:
  npm install --global .
  crucible setup     # every change that the agent makes is then proved
  crucible prove     # or prove the work that is there now`);
