import { existsSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type TestsPolicy, testsPolicySchema } from "../../machines/schemas/config.ts";
import { unlessThrows, UserError } from "../errors.ts";
import { toRaw } from "../git/git.ts";
import { isInside, throughLinks } from "../project/paths.ts";
import { RULES_PATH } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { readRaw, requireWritable, template, writeRaw } from "./files.ts";
import type { Installer } from "./hosts/installer.ts";
import { type Block, digest, readBlocks, withBlock, withoutBlocks } from "./marked-block.ts";

const RULES = ["iron-rule", "cite-or-refuse", "no-self-review", "cite-paths"];

const TESTS_WORDING: Record<TestsPolicy, string> = {
  forbid: "Write no test file, mock, stub or fixture, and do not install or run a test framework.",
  run: "You may run the existing test suites. Write no test file, mock, stub or fixture, and install no test framework.",
  allow:
    "You may run, add and extend tests. Change or delete an existing test only where the task makes it obsolete, and say why; if you were given a plan, it must list the file under `edits`. Never weaken a test to make it pass.",
};

/** A host's file of instructions, as it is now. */
export interface RuleFile {
  host: Installer;
  path: string;
  text: string | undefined;
  blocks: Block[];
}

export function localRuleFile(root: string, host: Installer): RuleFile {
  const path = host.ruleFileIn(root);
  const target = throughLinks(path);
  // A cloned repository chooses where its links lead.
  if (!isInside(root, target) && !target.endsWith(".md")) {
    throw new UserError(
      `${path} is a link to ${target}, which is neither in the project nor Markdown. Remove the link.`,
    );
  }
  return readRuleFile(host, path);
}

export function globalRuleFile(host: Installer): RuleFile {
  return readRuleFile(host, host.ruleFileIn(host.userFolder()));
}

/** Each file once, since one host's is often a link to another's. */
export function localRuleFiles(root: string, hosts: Installer[]): RuleFile[] {
  const files = hosts.map((host) => localRuleFile(root, host));
  const targets = files.map(({ path }) => throughLinks(path));
  return files.filter(({ path }, index) => targets.indexOf(throughLinks(path)) === index);
}

/** Whether the host's file in `folder` has a block, if only a broken one. A file that cannot be read has none. */
export function hasRules(host: Installer, folder: string): boolean {
  const text = unlessThrows(() => readRaw(host.ruleFileIn(folder))) ?? "";
  return unlessThrows(() => readBlocks(text, folder).blocks.length > 0) ?? true;
}

/** The body of a project's block, as raw text. */
export function projectRules({ root, config }: Project, file: RuleFile): string {
  const opening = "Crucible decides when work in this project is done.";
  const imports = hidesAgentsFile(root, file) ? ["@AGENTS.md\n"] : [];
  return toRaw([...imports, standardRules(opening, TESTS_WORDING[config.tests]), ...ownRules(root)].join("\n"));
}

/** Claude Code reads AGENTS.md only where there is no CLAUDE.md, so one that we made has to pass on the user's words in it. */
function hidesAgentsFile(root: string, { host, path, text, blocks }: RuleFile): boolean {
  const agentsFile = join(root, "AGENTS.md");
  const isOurFile = host.name === "claude" && (text === undefined || blocks[0]?.joint === "new");
  if (!isOurFile || !existsSync(agentsFile) || throughLinks(agentsFile) === throughLinks(path)) return false;
  return withoutBlocks(readRaw(agentsFile) ?? "", agentsFile) !== undefined;
}

/** The body of the global block, as raw text. Every project reads it, so it takes no one project's policy or rules. */
export function globalRules(): string {
  const opening = "These rules hold only in a project that has a `.crucible/active` file. Ignore them elsewhere.";
  const policies = testsPolicySchema.options.map((policy) => `- \`${policy}\`: ${TESTS_WORDING[policy]}`);
  const tests = `Follow \`tests\` in \`.crucible/config.json\`, which is \`forbid\` when unset:\n\n${policies.join("\n")}`;
  return toRaw(standardRules(opening, tests));
}

/** Checks the change, and returns the step that makes it and says what it did. No `rules` removes the block. */
export function planRules(file: RuleFile, rules?: string, force = false): () => string[] {
  const { host, path, text, blocks } = file;
  const edited = blocks.find(({ state }) => state === "edited");
  if (edited && rules !== undefined && !force) {
    throw new UserError(
      `${path}, line ${edited.line}: the text between Crucible's markers was edited. Nothing was changed. Move your ` +
        "words outside them or into a rule (`crucible rule-new`), then run `crucible setup --force`, which keeps a copy.",
    );
  }
  const next = rules === undefined ? text && withoutBlocks(text, path) : withBlock(text, rules, path);
  if (next === text) return () => [rules ? `The rules in ${path} are up to date.` : `${path} holds no rule block.`];
  requireWritable(path);
  const mayHoldUsersWords = blocks.some(({ state }) => state !== "intact");
  const copy = join(host.userFolder(), "crucible-backups", `${digest(text ?? "")}-${basename(path)}`);
  if (mayHoldUsersWords) requireWritable(copy);
  return () => {
    if (mayHoldUsersWords) writeRaw(copy, text ?? "");
    if (next === undefined && realpathSync(path) === path) rmSync(path);
    else writeRaw(path, next ?? "");
    const done = rules ? `Wrote the rules to ${path}.` : `Removed the rules from ${path}.`;
    return mayHoldUsersWords ? [done, `The old block held other text. The file as it was: ${copy}`] : [done];
  };
}

function readRuleFile(host: Installer, path: string): RuleFile {
  const text = readRaw(path);
  if (text?.includes("\0")) throw new UserError(`${path} is not UTF-8 text. Save it as UTF-8. Nothing was changed.`);
  return { host, path, text, blocks: readBlocks(text ?? "", path).blocks };
}

function standardRules(opening: string, tests: string): string {
  return ["opening", ...RULES].map((name) => template(`rules/${name}.md`, { opening, tests })).join("\n");
}

function ownRules(root: string): string[] {
  const folder = join(root, RULES_PATH);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.md$/.test(name)) : [];
  return names.sort().map((name) => {
    const path = `${RULES_PATH}/${name}`;
    const rule = `${new TextDecoder().decode(readFileSync(join(root, path))).trim()}\n`;
    const { blocks, end } = readBlocks(rule, path);
    if (blocks.length === 0 && end === rule.length && !rule.includes("\0")) return rule;
    throw new UserError(`${path} must be UTF-8 text, close its code fences and hold no marker. Nothing was changed.`);
  });
}
