// A committed proof is replayed in a fresh clone on another machine, and CI's own plans run beside its key.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { gitNow, lines, toText } from "../../git/git.ts";
import { commandsOf } from "../../guard/shell/read-shell.ts";
import { regexLiteral } from "../../text/regex-literal.ts";
import { quote } from "../output/readable.ts";

/** Two levels at least, and not the end of an address, a variable or a relative path. */
const ABSOLUTE_PATH = /(?<![\w.:/~})"'*\]-])["']?(?<path>(?:\/[\w.@+-]+){2,})/g;
const ON_EVERY_MACHINE = /^\/(?:bin|dev|etc|lib\w*|proc|sbin|sys|usr(?!\/local))\//;
const HOME_SHORTHAND = /(?<=^|[\s=])~\/[\w.@+/-]+/;
const REVISION_PARTS = /\.{2,3}|[:^~]|@\{/;
/** With these, a script names branches of its own making. */
const MAKES_BRANCHES = /\bgit\b.*\b(?:init|clone)\b/;

/** What a shell line, and the values of its variables, take from its author's machine: paths, and the branches of this checkout. */
export function* machineFaults([run = "", ...values]: string[], root: string, isProbe = false): Generator<string> {
  const text = [run, ...values].join("\n");
  // A probe may well ask what the work does to the home folder. It is marked local instead.
  const path = machinePathIn(text, root) ?? (isProbe ? undefined : homePathIn(text));
  if (path) yield `${quote(path)} is a path of this machine, which a clone lacks. Use a relative path, or $SCRATCH`;
  const branch = branchIn(run, root);
  if (branch)
    yield `${quote(branch)} is a branch of this checkout, which a clone lacks. $BASE holds the code as it was`;
}

function machinePathIn(run: string, root: string): string | undefined {
  // These two may have spaces. One of a single level, such as /app, may as well be a route.
  const known = [root, homedir()].find(
    (folder) => folder.lastIndexOf("/") > 0 && new RegExp(`${regexLiteral(folder)}(?![\\w.-])`).test(run),
  );
  const others = [...run.matchAll(ABSOLUTE_PATH)].flatMap(({ groups }) => groups?.path ?? []);
  return known ?? others.find((path) => !ON_EVERY_MACHINE.test(path) && existsSync(path));
}

export function homePathIn(run: string): string | undefined {
  return HOME_SHORTHAND.exec(run)?.[0];
}

function branchIn(run: string, root: string): string | undefined {
  const revisions = commandsOf(run)
    .filter(({ program }) => program === "git")
    .flatMap(({ args }) => args.slice(1, args.includes("--") ? args.indexOf("--") : undefined))
    .flatMap((argument) => argument?.split(REVISION_PARTS) ?? []);
  if (revisions.length === 0 || MAKES_BRANCHES.test(run)) return undefined;
  const refs = ["for-each-ref", "--format=%(refname)%0a%(refname:short)", "refs/heads", "refs/remotes"];
  const branches = lines(toText(gitNow({ root }, refs) ?? ""));
  return revisions.find((revision) => branches.includes(revision));
}

/** In CI, a model's commands get no network, and only the variables that the base's own checks get. */
export function* reachFaults({ network, needs }: Contract, allowed: string[]): Generator<string> {
  if (network) yield "network: in CI a plan gets no network. Start what the checks need under services";
  for (const name of needs.filter((one) => !allowed.includes(one)))
    yield `needs: in CI a plan gets only what the base branch's checks need, and ${name} is not among that`;
}
