import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import yaml from "js-yaml";
import * as z from "zod";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { hiddenFromGit, type EvidenceObstacle } from "../evidence/hidden-from-git.ts";
import { commitsProofs } from "../evidence/proof/committed.ts";
import { literalPattern, toRaw, toText } from "../git/git.ts";
import type { Project } from "../project/project.ts";
import { BOM, isTaken, readRaw, requireWritable, writeRaw } from "./files.ts";
import { unlessThrows } from "../errors.ts";

const PRE_COMMIT = ".pre-commit-config.yaml";
const BIOME_CONFIGS = ["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"];
const SETUPTOOLS_FILES = ["pyproject.toml", "setup.cfg", "setup.py"];
/** Some of the names that setuptools passes over. */
const NEVER_A_PACKAGE = /^(?:build|ci|dist|docs?|tests?|tools)$/;
const preCommitSchema = z.looseObject({ exclude: z.string().optional() });

/** A tool that would touch the evidence, with the raw text that its project-relative `file` needs, or what the user must do. */
type ToolConflict = { tool: string; file: string } & ({ raw: string } | { byHand: string });

/** Checks now, and returns the change to make. That returns a line for each thing that it did or that the user must do. */
export function planOtherTools(project: Project): () => Promise<string[]> {
  const edits = toolConflicts(project).filter((conflict) => "raw" in conflict);
  for (const { file } of edits) requireWritable(join(project.root, file));
  return async () => {
    prepareEvidenceRoot(project.evidenceRoot);
    for (const { file, raw } of edits) writeRaw(join(project.root, file), raw);
    return [
      ...edits.map(({ tool, file }) => `Wrote ${file}, so that ${tool} leaves the evidence alone.`),
      ...(await otherToolObstacles(project)).map(({ problem, remedy }) => `Still to do, because ${problem}. ${remedy}`),
    ];
  };
}

/** Whatever would keep the evidence from reaching a clone as it was written, or would trip over it. */
export async function otherToolObstacles(project: Project): Promise<EvidenceObstacle[]> {
  const exposed = toolConflicts(project).map((conflict) => ({
    problem: `${conflict.tool} would go through ${project.config.evidenceDir}/`,
    remedy: "byHand" in conflict ? conflict.byHand : "crucible setup",
  }));
  return [...(await hiddenFromGit(project)), ...exposed, ...setuptoolsObstacles(project)];
}

/** With no list of packages and no `src/`, setuptools takes each top-level folder for one, and refuses to build several. */
function setuptoolsObstacles({ root, config }: Project): EvidenceObstacle[] {
  const settings = SETUPTOOLS_FILES.map((name) => readRaw(join(root, name))?.replace(BOM, "") ?? "").join("\n");
  const [folder = ""] = config.evidenceDir.split("/");
  const backend = /^build-backend\s*=\s*["'](\w+)/m.exec(settings)?.[1];
  const isBuiltByDefault = /^\[project\]|\bsetup\(/m.test(settings) && !isTaken(join(root, "uv.lock"));
  const listsPackages = /\b(?:packages|py[-_]modules|package[-_]dir)\b\s*[=.\]]/.test(settings);
  const mayBePackage = /^[A-Za-z]\w*$/.test(folder) && !NEVER_A_PACKAGE.test(folder);
  const usesSetuptools = backend ? backend === "setuptools" : isBuiltByDefault;
  if (!usesSetuptools || listsPackages || !mayBePackage || isTaken(join(root, "src"))) return [];
  return [
    {
      problem: `setuptools would take ${folder}/ for a Python package, which breaks \`pip install .\``,
      remedy: `In pyproject.toml, put include = ["yourpackage*"] under [tool.setuptools.packages.find]. Or, if it holds no proof yet, delete ${folder}/ and run: crucible setup --evidence-dir .evidence`,
    },
  ];
}

/** Prettier and pre-commit can reach only what is committed. The others go through local evidence too. */
function toolConflicts(project: Project): ToolConflict[] {
  const commits = commitsProofs(project);
  const { root } = project;
  const names = readdirSync(root);
  const declared = ["package.json", PRE_COMMIT].map((name) => readRaw(join(root, name)) ?? "").join("\n");
  const uses = (tool: RegExp, config: RegExp): boolean =>
    tool.test(declared) || names.some((name) => config.test(name));
  const usesCli2 = uses(/markdownlint-cli2/, /^\.markdownlint-cli2\./);
  return [
    commits &&
      uses(/\bprettier\b/, /^\.prettier|^prettier\.config\./) &&
      inIgnoreFile(project, "Prettier", ".prettierignore"),
    uses(/markdownlint-cli\b/, usesCli2 ? /^\.markdownlintignore$/ : /^\.markdownlint/) &&
      inIgnoreFile(project, "markdownlint", ".markdownlintignore"),
    toBiome(project, declared),
    commits && names.includes(PRE_COMMIT) && toPreCommit(project),
  ].filter((exposure) => exposure !== false);
}

/** The config is listed too: it is part of the fingerprint, so formatting it on commit would make a verdict stale. */
function inIgnoreFile({ root, config }: Project, tool: string, file: string): ToolConflict | false {
  const raw = readRaw(join(root, file)) ?? "";
  const listed = raw
    .replace(BOM, "")
    .split("\n")
    .map((line) => line.trim().replace(/^\/|\/(?:\*\*)?$/g, ""));
  const missing = [toRaw(literalPattern(config.evidenceDir)), ".crucible"].filter((folder) => !listed.includes(folder));
  const rules = missing.map((folder) => `/${folder}/`);
  return rules.length > 0 && { tool, file, raw: withLines(raw, rules) };
}

function toBiome(project: Project, declared: string): ToolConflict | false {
  const file = BIOME_CONFIGS.find((name) => isTaken(join(project.root, name)));
  if (file === undefined) return false;
  const settings = toText(readRaw(join(project.root, file)) ?? "");
  // Before version 2, Biome read no settings in a subfolder.
  if (!/biomejs\.dev\/schemas\/1\.|"@biomejs\/biome":\s*"[~^]?1\./.test(settings + declared)) return false;
  const { evidenceDir } = project.config;
  const byHand = `Add "${evidenceDir}/**" to files.ignore in ${file}`;
  return !settings.includes(evidenceDir) && { tool: "Biome", file, byHand };
}

/** A proof survives the hooks that fix white space, but not a spelling fixer. */
function toPreCommit({ root, config }: Project): ToolConflict | false {
  const raw = readRaw(join(root, PRE_COMMIT)) ?? "";
  const before = preCommitSettings(raw);
  const folder = config.evidenceDir.replace(/[$()+.[\]^{|} #]/g, "\\$&");
  if (before?.exclude?.includes(`${folder}/`)) return false;
  const exclude = [before?.exclude, `^${folder}/`].filter(Boolean).join("|");
  const line = toRaw(`exclude: '${exclude.replaceAll("'", "''")}'`);
  const edited =
    before?.exclude === undefined ? withLines(raw, [line]) : raw.replace(/^exclude:[^\r\n#]*(?=\r?$)/m, () => line);
  const about = { tool: "pre-commit", file: PRE_COMMIT };
  if (before && isDeepStrictEqual(preCommitSettings(edited), { ...before, exclude })) return { ...about, raw: edited };
  return { ...about, byHand: `Add |^${folder}/ to the top-level exclude in ${PRE_COMMIT}` };
}

function preCommitSettings(raw: string): z.infer<typeof preCommitSchema> | undefined {
  return unlessThrows(() => preCommitSchema.parse(yaml.safeLoad(toText(raw))));
}

function withLines(raw: string, added: string[]): string {
  const lineEnd = raw.includes("\r\n") ? "\r\n" : "\n";
  return raw + (raw === "" || raw.endsWith("\n") ? "" : lineEnd) + added.map((line) => line + lineEnd).join("");
}
