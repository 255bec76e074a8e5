import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { expect, it } from "vitest";
import { engineProject, faultsOf, planning } from "../support/engine.ts";
import { scratchFolder } from "../support/project.ts";
import { contentsOf } from "../support/workspace.ts";
import { planningAsInManual, refusedThenComplete } from "./support.ts";

it("proves a login followed by an authorised request", async () => {
  const server = (routes) => ({
    "server.js": `const sessions = new Map();
require("node:http").createServer(async (request, response) => {
  const send = (status, text) => response.writeHead(status).end(text);
  const form = new URLSearchParams(await require("node:stream/consumers").text(request));
  const token = request.headers.authorization?.slice("Bearer ".length);
  ${routes}
  send(request.url === "/" ? 200 : 404);
}).listen(process.env.PORT, "127.0.0.1");
`,
  });
  const login = `if (request.url === "/login" && form.get("password") === "sesame") {
    const issued = crypto.randomUUID();
    sessions.set(issued, form.get("user"));
    return send(200, issued);
  }`;
  const planner = planningAsInManual("login");
  await refusedThenComplete(await engineProject({ files: server(""), roles: { planner } }), {
    task: "Add /login, and /me for those who have logged in",
    wrong: server(`${login}\nif (request.url === "/me") return send(token ? 200 : 401, "demo");`),
    faults: ["forged-token"],
    right: server(
      `${login}\nif (request.url === "/me") return send(sessions.has(token) ? 200 : 401, sessions.get(token));`,
    ),
  });
});

it("proves a pure refactor, and takes no work for none", async () => {
  const sum = "const sum = process.argv.slice(2).reduce((a, b) => a + Number(b), 0);\n";
  const files = { "total.js": `${sum}console.log(sum >= 100 ? sum - 10 : sum);\n` };
  const extracted = (comparison) => ({
    "total.js": `${sum}console.log(require("./discount.js")(sum));\n`,
    "discount.js": `module.exports = (sum) => (sum ${comparison} 100 ? sum - 10 : sum);\n`,
  });
  const roles = { planner: planningAsInManual("refactor"), executor: () => ({ status: "done" }) };
  const project = await engineProject({ files, roles });
  const task = "Move the discount into a module of its own";
  expect((await project.forge({ task })).refusal.summary).toContain("empty diff");
  await refusedThenComplete(project, { task, wrong: extracted(">"), faults: ["totals"], right: extracted(">=") });
});

it("proves a Python project whose checks leave bytecode behind", async () => {
  const slug = (body) => ({ "slugs/text.py": `import re\n\n\ndef slug(title):\n    return ${body}\n` });
  const files = {
    ...slug('title.lower().replace(" ", "-")'),
    "slugs/__init__.py": "",
    "slugs/__main__.py": "import sys\nfrom .text import slug\n\nprint(slug(sys.argv[1]))\n",
  };
  const planner = planning(`criteria:
  - { id: marks, claim: Punctuation goes, kind: change, run: "python3 -m slugs 'Hi, you!'", expect: { stdout: ^hi-you$ } }
  - { id: digits, claim: Digits stay, kind: preserve, run: python3 -m slugs 'Top 10', expect: { stdout: ^top-10$ } }
`);
  const project = await engineProject({ files, roles: { planner } });
  await refusedThenComplete(project, {
    task: "Drop punctuation from slugs",
    wrong: slug('"-".join(re.findall("[a-z]+", title.lower()))'),
    faults: ["digits"],
    right: slug('"-".join(re.findall("[a-z0-9]+", title.lower()))'),
  });
  expect(project.exists("slugs/__pycache__")).toBe(false);
  project.commit();
  expect((await project.verify()).ok).toBe(true);
});

it("proves work already done in a monorepo's package, on a baseline that runs the old code", async () => {
  const money = (text) => ({ "packages/money/index.js": `module.exports = (amount) => "$" + ${text};\n` });
  const files = {
    ...money("amount"),
    ".gitignore": "node_modules\n",
    "package.json": '{ "name": "mono", "private": true, "workspaces": ["packages/*"] }',
    "packages/money/package.json": '{ "name": "money", "version": "1.0.0" }',
    "packages/shop/package.json": '{ "name": "shop", "version": "1.0.0", "dependencies": { "money": "1.0.0" } }',
    "packages/shop/price.js": 'console.log(require("money")(Number(process.argv[2])));\n',
  };
  const project = await engineProject({ files, roles: { planner: planningAsInManual("monorepo") } });
  process.env.npm_config_update_notifier = "false";
  execFileSync("npm", ["install", "--offline", "--no-audit"], { cwd: project.root });
  project.commit();
  project.git("checkout", "-qb", "cents");
  project.write({ ...money("amount.toFixed(1)"), "node_modules/mine.txt": "npm ci would remove this" });
  project.commit();
  process.env.TMPDIR = scratchFolder();

  const dependencies = contentsOf(project.at("node_modules"));
  const untilValidation = { wants: ({ phase }) => phase !== "validation" };
  const planned = await project.forge({ task: "Print cents", base: "main" }, untilValidation);
  expect(project.artifact(planned, "baseline/cents.txt")).toContain("\n| $5\n");
  expect(contentsOf(project.at("node_modules"))).toEqual(dependencies);
  expect(readdirSync(process.env.TMPDIR).filter((name) => name.startsWith("crucible"))).toEqual([]);

  expect(faultsOf(await project.resume())).toEqual(["cents"]);
  project.write(money("amount.toFixed(2)"));
  expect((await project.resume()).status).toBe("COMPLETE");
  expect(project.callsTo("executor")).toEqual([]);
});

it("proves the first program of a repository with no file and no commit", async () => {
  const planner = planning(`prepare: node --check server.js
services: { app: { run: node server.js } }
criteria:
  - { id: up, claim: It reports ok, kind: change, http: { service: app, path: / }, expect: { json: { status: ok } } }
`);
  const server = (body) => ({
    "server.js": `require("node:http").createServer((_, response) => response.end('${body}')).listen(process.env.PORT, "127.0.0.1");\n`,
  });
  const project = await engineProject({ files: {}, commit: false, roles: { planner } });
  rmSync(project.at(".crucible"), { recursive: true });
  await refusedThenComplete(project, {
    task: "Start a server",
    wrong: server("ok"),
    faults: ["up"],
    right: server('{"status":"ok"}'),
  });
  expect(project.git("ls-files")).toBe("");
});
