// Whole forges on real toolchains, whose executor builds in the live folder as an agent would. By default only the
// quick ones run. FULL_MATRIX=1 runs every kind of project with every kind of sandbox.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { KINDS, useSandbox } from "../sandbox/support.ts";
import { engineProject, planning } from "../support/engine.ts";
import { planText } from "../support/forge.ts";
import { REPOSITORY, writeFiles } from "../support/project.ts";
import { planningAsInManual, refusedThenComplete } from "./support.ts";

const QUICK = ["make overlay", "Python none", "upgrade overlay"];
const IS_FULL = process.env.FULL_MATRIX === "1";
const MODULES = join(REPOSITORY, "node_modules");

const located = (program) => spawnSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).stdout.trim();
const [make, compiler, cargo, chromium] = ["make", "cc", "cargo", "chromium"].map(located);
const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
const hasPython =
  spawnSync("python3", ["-c", "import venv"], { env: { PATH: "/usr/local/bin:/usr/bin:/bin" } }).status === 0;
const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const postgres = (existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [])
  .map((version) => join(DEBIAN_POSTGRES, version, "bin"))
  .find((folder) => existsSync(join(folder, "initdb")));

const totalOf = (run, more = "") => `${more}criteria:
  - { id: total, claim: The total is 1250, kind: change, run: ${JSON.stringify(run)}, expect: { stdout: { equals: "1250" } } }
`;

describe.each(KINDS)("with the sandbox %s", (kind) => {
  const itFor = (name) => it.runIf(IS_FULL || QUICK.includes(`${name} ${kind}`));

  async function projectOf(skip, files, planner) {
    const project = await engineProject({ files, roles: { planner }, config: { checks: {} } });
    await useSandbox(kind, project, skip);
    const sh = (line, cwd = project.root) =>
      execFileSync("bash", ["-ec", line], { cwd, stdio: "pipe", encoding: "utf8" });
    return { ...project, sh };
  }

  /** `source` gives the files for a total. The live folder is built at the start and after each edit. */
  async function provesTotal(project, source, build) {
    const afterwards = () => project.sh(build);
    afterwards();
    const work = { wrong: source(125), right: source(1250), afterwards };
    const completed = await refusedThenComplete(project, { task: "Make the total 1250", faults: ["total"], ...work });
    expect(completed.run.context.baseline.sandboxed).toBe(kind !== "none");
    return completed;
  }

  itFor("make")("proves a C program that make builds", async ({ skip }) => {
    skip(!make || !compiler, "make or cc is not installed");
    const source = (total) => ({ "total.c": `int total(void) { return ${total}; }\n` });
    const files = {
      ...source(10),
      ".gitignore": "*.o\napp\n",
      "main.c": '#include <stdio.h>\nint total(void);\nint main(void) { printf("%d", total()); }\n',
      Makefile: "app: main.o total.o\n\t$(CC) -o $@ $^\n",
    };
    await provesTotal(await projectOf(skip, files, planning(totalOf("./app", "prepare: make\n"))), source, "make");
  });

  itFor("Cargo")("proves a Rust program with a warm target/", async ({ skip }) => {
    skip(!cargo, "cargo is not installed");
    const source = (total) => ({ "src/main.rs": `fn main() { print!("{}", ${total}); }\n` });
    const files = {
      ...source(10),
      ".gitignore": "target\n",
      "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n',
    };
    const project = await projectOf(skip, files, planning(totalOf("cargo run --offline")));
    Object.assign(process.env, { RUSTUP_HOME, PATH: `${process.env.PATH}:${dirname(cargo)}` });
    const completed = await provesTotal(project, source, "cargo build --offline");
    expect(project.artifact(completed, "total.txt")).not.toContain("Compiling");
  });

  itFor("TypeScript")("proves TypeScript whose build removes an ignored dist/", async ({ skip }) => {
    const source = (total) => ({ "src/total.ts": `const total: number = ${total};\nconsole.log(String(total));\n` });
    const files = {
      ...source(10),
      ".gitignore": "dist\nnode_modules\n",
      "package.json": '{ "scripts": { "build": "rm -rf dist && tsc" } }',
      "tsconfig.json": '{ "compilerOptions": { "outDir": "dist", "rootDir": "src", "types": [] } }',
    };
    const project = await projectOf(skip, files, planning(totalOf("node dist/total.js", "prepare: npm run build\n")));
    project.sh(`mkdir -p node_modules/.bin; ln -s '${MODULES}/.bin/tsc' node_modules/.bin`);
    process.env.npm_config_update_notifier = "false";
    await provesTotal(project, source, "npm run build");
  });

  itFor("Vite")("proves a Vite page in Chromium, with a screenshot", async ({ skip }) => {
    skip(!chromium, "chromium is not installed");
    const source = (total) => ({
      "main.js": `import format from "format";\ndocument.body.textContent = format(${total});\n`,
    });
    const files = {
      ...source(10),
      ".gitignore": "node_modules\n",
      "package.json": '{ "type": "module" }',
      "index.html": '<body><script type="module" src="/main.js"></script></body>',
      "node_modules/format/index.js": "module.exports = (total) => `Total: ${total}`;",
      "node_modules/format/package.json": '{ "name": "format" }',
    };
    const criteria = `services: { web: { run: '${MODULES}/.bin/vite --force --port $PORT --strictPort', ready: / } }
criteria:
  - id: total
    claim: The page shows the total
    kind: change
    run: |
      chromium --headless --no-sandbox --disable-background-networking --user-data-dir=$SCRATCH/profile \\
        --timeout=3000 --screenshot=$SCRATCH/page.png --dump-dom http://localhost:$PORT_WEB/
    artifacts: [$SCRATCH/page.png]
    expect: { stdout: "Total: 1250" }
`;
    const project = await projectOf(skip, files, planning(criteria));
    const completed = await provesTotal(project, source, `${MODULES}/.bin/vite optimize`);
    expect(project.artifact(completed, "total--page.png")).toContain("PNG");
  });

  const pythonSource = (total) => ({ "src/shop/__init__.py": `TOTAL = ${total}\n` });
  const PYTHON = { ...pythonSource(10), ".gitignore": ".venv\n__pycache__\n" };

  /** What `pip install -e` leaves: a path file and a launcher, both with absolute paths. */
  function installEditable({ sh }, root) {
    sh("python3 -m venv --without-pip .venv", root);
    const site = `.venv/lib/${readdirSync(join(root, ".venv/lib"))[0]}/site-packages`;
    const launcher = `#!${root}/.venv/bin/python\nimport shop\nprint(shop.TOTAL)\n`;
    writeFiles(root, { [`${site}/__editable__.shop-1.0.pth`]: `${root}/src\n`, ".venv/bin/shop": launcher });
    sh("chmod +x .venv/bin/shop", root);
  }

  itFor("Python")("proves Python in an activated, editable install", async ({ skip }) => {
    skip(!hasPython, "python3 with venv is not installed");
    const project = await projectOf(skip, PYTHON, planning(totalOf("shop")));
    installEditable(project, project.root);
    process.env.PATH = `${project.root}/.venv/bin:${process.env.PATH}`;
    await provesTotal(project, pythonSource, "shop");
  });

  itFor("worktree")("halts in a linked worktree until its Python has an install of its own", async ({ skip }) => {
    skip(!hasPython, "python3 with venv is not installed");
    const project = await projectOf(skip, PYTHON);
    installEditable(project, project.root);
    const cwd = join(project.outside, "linked");
    project.git("worktree", "add", "-q", cwd);
    symlinkSync(project.at(".venv"), join(cwd, ".venv"));
    const crucible = (...args) => project.crucible(args, { cwd, env: { ...process.env } });
    const editing = (total) => ["--exec", `echo 'TOTAL = ${total}' > src/shop/__init__.py; .venv/bin/shop`];
    writeFiles(cwd, { ".crucible/config.json": '{ "assurance": "mechanical", "agents": { "default": "builtin" } }' });
    const plan = project.planFile(planText(totalOf(".venv/bin/shop")));
    const halted = await crucible("forge", "Make the total 1250", "--plan", plan, ...editing(125));
    expect([halted.exitCode, halted.all]).toEqual([3, expect.stringContaining("code of another worktree")]);
    project.sh("rm .venv", cwd);
    installEditable(project, cwd);
    expect((await crucible("resume")).exitCode).toBe(2);
    const completed = await crucible("remediate", ...editing(1250));
    expect(completed.exitCode, completed.all).toBe(0);
  });

  itFor("PostgreSQL")("proves a migration against PostgreSQL", async ({ skip }) => {
    skip(!postgres, `PostgreSQL is not under ${DEBIAN_POSTGRES}. Install it with: apt-get install postgresql`);
    skip(process.getuid() === 0, "PostgreSQL does not run as root");
    const files = {
      "migrations/001-users.sql": "create table users (name text not null);\n",
      "migrate.sh": `set -e
sql() { psql "$DATABASE_URL" -v ON_ERROR_STOP=1 -Atq "$@"; }
sql -c 'create table if not exists applied (file text)'
for file; do
  test -n "$(sql -c "select 1 from applied where file = '$file'")" || sql -1 -f "$file" -c "insert into applied values ('$file')"
done
`,
    };
    const project = await projectOf(skip, files, planningAsInManual("migration"));
    process.env.PATH = `${process.env.PATH}:${postgres}`;
    const completed = await refusedThenComplete(project, {
      task: "Give every user a plan, free by default",
      // Sound on an empty database, and fatal on one with a row in it.
      wrong: { "migrations/002-plan.sql": "alter table users add plan text not null;\n" },
      faults: ["migrates", "backfilled"],
      right: { "migrations/002-plan.sql": "alter table users add plan text not null default 'free';\n" },
    });
    expect(project.artifact(completed, "baseline/backfilled.txt")).toContain('column "plan" does not exist');
    expect(project.artifact(completed, "_service-db.txt")).toContain("ready to accept connections");
  });

  itFor("upgrade")("proves a dependency upgrade, and says that before is not known", async ({ skip }) => {
    const release = (version, total) => ({
      [`releases/${version}/package.json`]: JSON.stringify({ name: "prices", version }),
      [`releases/${version}/index.js`]: `exports.total = "${total}";`,
    });
    const source = (total) => ({
      "package.json": JSON.stringify({ dependencies: { prices: `file:releases/${total}.0.0` } }),
    });
    const files = {
      ...source(10),
      ...Object.assign({}, ...[10, 125, 1250].map((total) => release(`${total}.0.0`, total))),
      ".gitignore": "node_modules\n",
    };
    const project = await projectOf(skip, files, planning(totalOf(`node -p 'require("prices").total'`)));
    const install =
      "rm -rf node_modules package-lock.json; npm install --offline --no-audit --install-links --no-update-notifier";
    const completed = await provesTotal(project, source, install);
    expect(project.read("evidence/completion-gate/report.json")).toContain("package-lock.json");
    expect(JSON.stringify(completed.run.context)).toContain('"lostDependencies":["package-lock.json"]');
  });
});
