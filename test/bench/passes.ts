// What a frozen copy and its sandbox add to a pass of the checks.
import { spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { planText } from "../support/forge.ts";
import { REPOSITORY, writeFiles } from "../support/project.ts";
import { type Bench, compare, type Job, median, time } from "./measure.ts";
import { type Project, projectIn, range, sourceFiles } from "./projects.ts";

/** Without a sandbox, the ignored files are compared and copied. */
const SANDBOXES = { "": {}, ", no sandbox": { CRUCIBLE_SANDBOX: "off" } };

/** `crucible check` on a plan of one line. */
function checking(project: Project, run: string, prints: string, env = {}): Job {
  const criterion = { id: "A", claim: "It builds", kind: "change", run, expect: { stdout: { contains: prints } } };
  writeFiles(project.home, { "plan.md": planText(`criteria: [${JSON.stringify(criterion)}]\n`) });
  const more = { env: { ...project.env, XDG_CACHE_HOME: join(project.home, "cache"), ...env }, prints: "1 of 1" };
  return project.crucible(["check", "--plan", join(project.home, "plan.md")], more);
}

/** The whole command is timed, so the figure includes the CLI's start and the fingerprint. */
export function* passStart({ scratch, rounds }: Bench) {
  for (const size of [5000, 50_000]) {
    const dependencies = Object.entries(sourceFiles(size / 2)).map(([path, text]) => [`node_modules/${path}`, text]);
    const files = { ...sourceFiles(size), ...Object.fromEntries(dependencies), ".gitignore": "node_modules\n" };
    const project = projectIn(scratch, `files-${size}`, { files });
    let edits = 0;
    const edit = () => project.write({ "greet.sh": `echo hello ${edits++}\n` });
    for (const [sandbox, env] of Object.entries(SANDBOXES)) {
      const job = checking(project, "sh greet.sh", "hello", env);
      const cold = time(job);
      for (const [state, reset] of Object.entries({ warm: undefined, "after an edit": edit })) {
        const baselines = { node: { argv: ["node", "-e", "0"] }, git: { argv: ["git", "status"] } };
        const { of, ...measured } = compare({ ...job, reset }, baselines, rounds(7));
        const allowance = 10 * of.node + 5 * of.git;
        const unit = `of 10 N + 5 G, ${allowance.toFixed(0)} ms`;
        if (!reset) yield { name: `\`check\`, first copy${sandbox}`, ms: cold, ratio: cold / allowance, unit };
        yield { name: `\`check\`, ${state}${sandbox}`, size, ...measured, ratio: measured.ms / allowance, unit };
      }
    }
  }
}

/** After each edit, the pass runs before the build in place does, so each has the same one file to rebuild. */
function* incremental(
  name: string,
  project: Project,
  line: string,
  edit: (count: number) => void,
  rounds: number,
  env = {},
) {
  const inPlace = { argv: ["bash", "-ec", line], cwd: project.root, env: { ...project.env, ...env }, prints: "built" };
  time(inPlace);
  let edits = 0;
  for (const [sandbox, more] of Object.entries(SANDBOXES)) {
    const job = checking(project, line, "built", { ...env, ...more });
    time(job);
    const samples = range(rounds).map(() => {
      edit(++edits);
      return [time(job), time(inPlace)];
    });
    const [ms, plain] = [0, 1].map((column) => median(samples.map((sample) => sample[column])));
    yield {
      name: `${name}${sandbox}`,
      ms,
      ratio: ms / plain,
      unit: `of ${plain.toFixed(0)} ms in place`,
    };
  }
}

function located(program: string) {
  const path = spawnSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).stdout.trim();
  if (!path) console.error(`${program} is not installed, so its row is left out.`);
  return path;
}

export function* passBuilds(bench: Bench) {
  yield* cargoPass(bench);
  yield* vitePass(bench);
}

function* cargoPass({ scratch, rounds }: Bench) {
  const cargo = located("cargo");
  if (!cargo) return;
  const modules = range(60).map((index) => `part${index}`);
  const structs = range(20).map(
    (index) => `#[derive(Debug, Clone, Default, PartialEq, Hash)]\npub struct S${index}(Vec<String>, u64);\n`,
  );
  const uses = range(20).map((index) => `format!("{:?}", S${index}::default().clone()).len()`);
  const main = (count) =>
    `${modules.map((name) => `mod ${name};`).join("\n")}\nfn main() { println!("built {}", ${count} + ${modules.map((name) => `${name}::size()`).join(" + ")}); }\n`;
  const files = {
    ...Object.fromEntries(
      modules.map((name) => [`src/${name}.rs`, `${structs.join("")}pub fn size() -> usize { ${uses.join(" + ")} }\n`]),
    ),
    "src/main.rs": main(0),
    "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n',
    ".gitignore": "target\n",
  };
  const project = projectIn(scratch, "cargo", { files });
  const env = {
    PATH: `${project.env.PATH}:${dirname(cargo)}`,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  };
  const edit = (count) => project.write({ "src/main.rs": main(count) });
  yield* incremental("Incremental Cargo pass", project, "cargo run -q --offline", edit, rounds(5), env);
}

/** The development server with a warm cache of one large dependency, and a page load in Chromium. */
function* vitePass({ scratch, rounds }: Bench) {
  if (!located("chromium")) return;
  const page = (count) => ({
    "main.js": `import mermaid from "mermaid";\ndocument.body.append("bui" + "lt", ${count}, typeof mermaid);\n`,
  });
  const files = {
    ...page(0),
    "index.html": '<body><script type="module" src="/main.js"></script></body>',
    "package.json": "{}",
    ".gitignore": "node_modules\n",
    "load.sh": `${join(REPOSITORY, "node_modules/.bin/vite")} --host 127.0.0.1 > "$HOME/vite.log" &
trap 'kill $!' EXIT
until address=$(grep -o 'http://[0-9.:]*' "$HOME/vite.log"); do kill -0 $!; sleep 0.02; done
chromium --headless --no-sandbox --disable-background-networking --dump-dom "$address"
rm "$HOME/vite.log"
`,
  };
  const project = projectIn(scratch, "vite", { files });
  mkdirSync(join(project.root, "node_modules"));
  symlinkSync(realpathSync(join(REPOSITORY, "node_modules/mermaid")), join(project.root, "node_modules/mermaid"));
  const edit = (count) => project.write(page(count));
  yield* incremental("Vite in Chromium", project, "bash -e load.sh", edit, rounds(5), { NO_COLOR: "1" });
}
