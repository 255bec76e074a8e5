import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, posix } from "node:path";
import { asFields, fields, git, gitOrEmpty, isSwitchedOn, lines, literalPattern, toRaw, toText } from "../git/git.ts";
import { withPrivateIndex } from "../git/private-index.ts";
import type { Project } from "../project/project.ts";
import { PROOF_FOLDER } from "./folders.ts";
import { commitsProofs } from "./proof/committed.ts";
import { CONFIG_PATH } from "../git/checkout.ts";

export interface EvidenceObstacle {
  problem: string;
  remedy: string;
}

/** What a clone needs. `folder` is Crucible's own, and `file` is in it. */
interface Needed {
  name: string;
  folder: string;
  file: string;
}

/** Why `git add` would not take the proofs or the config, so that a clone could not verify the work. */
export async function hiddenFromGit(project: Project): Promise<EvidenceObstacle[]> {
  if (!commitsProofs(project)) return [];
  const { evidenceDir } = project.config;
  const needed = [
    { name: "the proofs", folder: evidenceDir, file: `${evidenceDir}/${PROOF_FOLDER}/new.proof` },
    { name: "the config", folder: dirname(CONFIG_PATH), file: CONFIG_PATH },
  ];
  const found = await Promise.all([
    ...needed.map((one) => byIgnoreRule(project, one)),
    bySparseCheckout(project, needed),
  ]);
  return found.filter((obstacle) => obstacle !== undefined);
}

async function byIgnoreRule(project: Project, { name, folder, file }: Needed): Promise<EvidenceObstacle | undefined> {
  const folders = folder.split("/").map((_, depth, names) => `${names.slice(0, depth + 1).join("/")}/`);
  // Inside the evidence folder, its own rules come last and so decide.
  const paths = file === CONFIG_PATH ? [...folders, file] : folders;
  // A final slash tells git that a missing path is a folder, but makes it apply an existing folder's own rules to it.
  const asked = paths.map((path) => (existsSync(join(project.root, path)) ? path.replace(/\/$/, "") : path));
  const input = asFields(asked.map((path) => toRaw(`./${path}`)));
  const answer = await gitOrEmpty(project, ["check-ignore", "-z", "-v", "-n", "--no-index", "--stdin"], input);
  const rules = fields(toText(answer));
  const first = paths.findIndex((_, index) => /^[^!]/.test(rules[4 * index + 2] ?? ""));
  if (first === -1 || (file === CONFIG_PATH && (await git(project, ["ls-files", "--", file])) !== "")) return undefined;

  const [source = "", line, pattern] = rules.slice(4 * first);
  const rulesFile = !isAbsolute(source) && posix.basename(source) === ".gitignore" ? source : ".gitignore";
  const exceptions = paths.slice(first).flatMap((path) => {
    const rule = `/${literalPattern(posix.relative(posix.dirname(rulesFile), path))}${path.endsWith("/") ? "/" : ""}`;
    // The rest of a folder of the user's must stay ignored.
    return path.length <= folder.length ? [`!${rule}`, `${rule}*`] : [`!${rule}`];
  });
  return {
    problem: `git ignores ${name}, by the rule ${pattern} in ${source}:${line}`,
    remedy: `Add these lines at the end of ${rulesFile}: ${exceptions.join("  ")}`,
  };
}

async function bySparseCheckout(project: Project, needed: Needed[]): Promise<EvidenceObstacle | undefined> {
  if (!(await isSwitchedOn(project, "core.sparseCheckout"))) return undefined;
  const isCone = await isSwitchedOn(project, "core.sparseCheckoutCone");
  const files = needed.map(({ file }) => file);
  const included = await checkedOutAmong(project, files, isCone);
  const outside = needed.filter(({ file }) => !included.includes(file));
  if (outside.length === 0) return undefined;
  const folders = outside.map(({ folder }) => JSON.stringify(isCone ? folder : `/${folder}/`));
  return {
    problem: `the sparse checkout leaves out ${outside.map(({ name }) => name).join(" and ")}`,
    remedy: `git sparse-checkout add ${folders.join(" ")}`,
  };
}

async function checkedOutAmong(project: Project, files: string[], isCone: boolean): Promise<string[]> {
  if (isCone) {
    const cone = lines(toText(await git(project, ["sparse-checkout", "list"])));
    return files.filter((file) => cone.some((folder) => file.startsWith(`${folder}/`)));
  }
  // Git matches patterns only against entries of an index, so the files are entered in a private one.
  return withPrivateIndex(project, {}, async (index) => {
    const hash = await index.storeBlob("");
    await index.set(files.map((file) => ({ mode: "100644", hash, path: toRaw(file) })));
    const patterns = join(project.gitFolder, "info", "sparse-checkout");
    return fields(toText(await index.run(["ls-files", "-z", "--cached", "--ignored", `--exclude-from=${patterns}`])));
  });
}
