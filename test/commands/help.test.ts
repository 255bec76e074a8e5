import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { COMMAND_GROUPS } from "../../src/commands/support/help.ts";
import { didYouMean } from "../../src/commands/support/suggestion.ts";
import { CLI, createProject, REPOSITORY } from "../support/project.ts";
import { programOnPath } from "../views/support.ts";

const manifest = JSON.parse(readFileSync(join(REPOSITORY, "oclif.manifest.json"), "utf8"));
const commands = Object.values(manifest.commands).filter(({ hidden }) => !hidden);

it.for(commands)("$id has a summary, a place in the help, and examples that use its own flags", (command) => {
  expect(command.summary).toMatch(/^[A-Z].*[^.]$/);
  expect(Object.values(COMMAND_GROUPS).flat()).toContain(command.id);
  const lines = (command.examples ?? []).map((example) => example.command ?? example);
  const uses = lines.flatMap((line) => new RegExp(`crucible ${command.id}\\b[^|"']*`).exec(line) ?? []);
  expect(uses.length).toBeGreaterThan(0);
  const used = uses.flatMap((use) => [...use.matchAll(/ --(?:no-)?([\w-]+)/g)].map(([, flag]) => flag));
  expect(Object.keys(command.flags)).toEqual(expect.arrayContaining(used));
});

it("lists every command once, those to start with first, within 80 columns", async () => {
  const { crucible } = createProject();
  const { stdout } = await crucible(["--help"]);
  const names = [...stdout.matchAll(/^ {2}([a-z-]+) {2}/gm)].map(([, name]) => name);
  expect(names).toHaveLength(commands.length);
  expect(new Set(names)).toEqual(new Set(commands.map(({ id }) => id)));
  expect(names.slice(0, 6)).toEqual(["setup", "prove", "status", "report", "forge", "doctor"]);
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect((await crucible([])).stdout).toBe(stdout);
  expect((await crucible(["help", "status"])).stdout).toContain("$ crucible status --short");
});

it("suggests what a mistyped command or flag may have meant", async () => {
  const { crucible } = createProject();
  expect(await crucible(["stauts"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("mean status?") });
  expect((await crucible(["report", "--fromat=html"])).stderr).toContain("Did you mean --format?");
  expect(didYouMean("valid", ["validate", "validation", "verify"])).toBe("Did you mean validate or validation?");
  expect(didYouMean("deploy", ["forge", "report"])).toBeUndefined();
});

it.for(["status --help", "status"])("NO_COLOR overrides FORCE_COLOR: %s", async (line) => {
  const { crucible } = createProject();
  const args = line.split(" ");
  expect((await crucible(args, { env: { FORCE_COLOR: "1" } })).stdout).toContain("\x1b[");
  expect((await crucible(args, { env: { FORCE_COLOR: "1", NO_COLOR: "1" } })).stdout).not.toContain("\x1b[");
});

/** For each shell, a script that loads ./completion and prints what Tab offers after $LINE. */
const COMPLETERS = {
  bash: '. ./completion; COMP_LINE=$LINE; COMP_POINT=${#LINE}; _crucible; echo "${COMPREPLY[@]}"',
  fish: "source completion; complete -C $LINE",
  zsh: `zmodload zsh/zpty; zpty z zsh -fi
zpty -w z 'bindkey -e'
zpty -w z 'autoload compinit; compinit -uD; . ./completion; ran() { print -r "ran $*."; exit }'
zpty -w z "$LINE"$'\\t\\C-aran '; zpty -r z seen '*ran [a-z]*.*'; print -r "\${seen##*ran }"`,
};

it.for(Object.keys(COMPLETERS))("completes commands, flags and values in %s", async (shell, { skip }) => {
  const program = programOnPath(shell);
  skip(!program, `${shell} is not on the PATH`);
  const project = createProject();
  project.write({ completion: (await project.crucible(["completion", shell])).stdout });
  const offers = {
    "crucible veri": "verify",
    "crucible status --sh": "--short",
    "crucible report --format ju": "junit",
    "crucible report --format=ju": "junit",
    ...(shell !== "bash" && { "crucible report --out comp": "completion" }),
  };
  symlinkSync(CLI, join(project.home, "crucible"));
  const PATH = `${project.home}:${project.env.PATH}`;
  for (const [LINE, offered] of Object.entries(offers)) {
    const options = { cwd: project.root, env: { ...project.env, PATH, LINE }, extendEnv: false };
    expect((await execa(program, ["-c", COMPLETERS[shell]], options)).stdout).toContain(offered);
  }
});

it("has docs whose command reference and diagrams are those of the built CLI", async () => {
  const checked = await execa(process.execPath, [join(REPOSITORY, ".scripts/docs.mjs"), "--check"], { reject: false });
  expect({ stderr: checked.stderr, exitCode: checked.exitCode }).toEqual({ stderr: "", exitCode: 0 });
});
