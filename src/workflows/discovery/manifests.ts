import { lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { bullets, code, fenced, inline } from "../../text/markdown.ts";
import { redact } from "../../evidence/redaction.ts";
import { messageOf } from "../../errors.ts";
import { few, listed, present } from "../../text/phrases.ts";

export const MANIFEST =
  /(?:^|\/)(?:package\.json|deno\.jsonc?|pnpm-workspace\.yaml|pyproject\.toml|requirements\.txt|setup\.(?:py|cfg)|Cargo\.toml|go\.(?:mod|work)|Gemfile|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|mix\.exs|pubspec\.yaml|Package\.swift|CMakeLists\.txt|Makefile|[Jj]ustfile|Dockerfile|(?:docker-)?compose\.ya?ml|[^/]+\.csproj)$/;
const TARGETS = new Map([
  ["Makefile", /^(\w[\w./ -]{0,200}?) *::?(?![:=])/gm],
  ["CMakeLists.txt", /^[ \t]*add_(?:executable|library|custom_target|test)[ \t]*\(\s*(?:NAME\s+)?([^\s)]+)/gim],
]);
const LARGEST_MANIFEST = 1024 * 1024;
const LONGEST_ITEM = 120;
const EXCERPT_LINES = 40;
const LONGEST_EXCERPT = 3000;

/** A field of another shape is left out, so that the rest of the manifest is still described. */
const texts = z.record(z.string(), z.string()).catch({});
const text = z.string().optional().catch(undefined);
const globs = z.array(z.string());
const packageSchema = z.object({
  name: text,
  main: text,
  bin: z.union([z.string().transform((path) => ({ path })), texts]),
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
});

/** Redacts first, since half a secret is no longer recognised. */
export function clip(original: string): string {
  const text = redact(original);
  return text.length > LONGEST_ITEM ? `${text.slice(0, LONGEST_ITEM)}…` : text;
}

export function asCode(names: string[], most = 30): string[] {
  return few(names, most, (name) => code(clip(name)));
}

/** Markdown. A package.json and a build file are summarised; other manifests are short and readable enough to quote. */
export function describeManifest(root: string, path: string): string {
  try {
    const file = join(root, path);
    const stats = lstatSync(file);
    if (!stats.isFile() || stats.size > LARGEST_MANIFEST) return "Not read: it is not a plain file of at most 1 MB.";
    const content = new TextDecoder().decode(readFileSync(file));
    const name = basename(path);
    if (name === "package.json") return describePackage(JSON.parse(content));
    const target = TARGETS.get(name);
    return target ? describeTargets(content, target) : excerpt(content);
  } catch (error) {
    return `Not read: ${inline(clip(messageOf(error)))}`;
  }
}

function describePackage(json: unknown): string {
  const manifest = packageSchema.parse(json);
  const versions = (packages: Record<string, string>): string[] =>
    Object.entries(packages).map((pair) => pair.join("@"));
  const facts = {
    Name: present(manifest.name),
    "Entry points": present(manifest.main, Object.values(manifest.bin)),
    Workspaces: manifest.workspaces,
    Scripts: Object.entries(manifest.scripts).map((pair) => pair.join(": ")),
    Dependencies: versions(manifest.dependencies),
    "Development dependencies": versions(manifest.devDependencies),
  };
  const lines = Object.entries(facts).map(([label, all]) => all.length > 0 && `${label}: ${listed(asCode(all))}`);
  return bullets(present(lines)) || "It declares no name, scripts or dependencies.";
}

function describeTargets(content: string, target: RegExp): string {
  const names = new Set(Array.from(content.matchAll(target)).flatMap(([, list = ""]) => list.split(/ +/)));
  const targets = [...names].filter((name) => !name.endsWith(".o"));
  return targets.length > 0 ? `- Targets: ${listed(asCode(targets))}` : "It declares no targets.";
}

function excerpt(content: string): string {
  const lines = redact(content)
    .split(/\r?\n/)
    .filter((line) => line.trim());
  const whole = lines.join("\n");
  const shown = lines.slice(0, EXCERPT_LINES).join("\n").slice(0, LONGEST_EXCERPT);
  return fenced(shown) + (shown === whole ? "" : `\n\nThat is the start of its ${lines.length} lines.`);
}
