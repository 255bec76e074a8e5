import { importedName, importFinder } from "../guard/testing/imports.ts";
import { basename } from "../guard/paths.ts";
import { pathMatcher } from "../../machines/plan-paths.ts";
import { holdsTests } from "../guard/testing/test-code.ts";
import { isRunnersName, isSource, testArtifactKind } from "../guard/testing/test-paths.ts";
import type { Checkout } from "./checkout.ts";
import { textOfFile } from "../text/decode.ts";
import { readBlobs } from "./blobs.ts";
import { fields, gitOrEmpty, toRaw, toText } from "./git.ts";
import { withStore } from "./private-index.ts";

/** Such a file may load tests or their data, so what it imports is the product's only if it is imported itself. */
const TOOLING =
  /(?:^|[/._-])(?:(?:run)?tests?|testing|specs?|stories|bench(?:marks?)?|gulpfile|gruntfile|noxfile)(?:[/._-]|$)|\.conf(?:ig)?\.\w+$|^setup\.py$/i;

/**
 * Of the paths that are named like tests, mocks or fixtures, those that are product code all the same: `productPaths`
 * names them, or the product code of `tree` imports them. `tree` is a kept tree or a revision.
 */
export async function productFilesAmong(project: Checkout, tree: string, paths: string[]): Promise<string[]> {
  const isNamed = namedAsProduct(project.config.productPaths);
  const doubtful = paths.filter((path) => testArtifactKind(path) !== undefined);
  const unnamed = doubtful.filter((path) => !isNamed(path));
  const imported = await importedByProduct(project, tree, unnamed);
  return doubtful.filter((path) => isNamed(path) || imported.has(path));
}

/** A runner would still pick up `a.test.js` in a product's folder, so such a file is named only by its own name. */
function namedAsProduct(entries: string[]): (path: string) => boolean {
  const matches = pathMatcher(entries);
  const matchesByName = pathMatcher(entries.filter((entry) => isRunnersName(basename(entry))));
  return (path) => (isRunnersName(basename(path)) ? matchesByName(path) : matches(path));
}

/** Follows imports backwards, through other doubtful files, until it comes to plain product code. */
async function importedByProduct(project: Checkout, tree: string, paths: string[]): Promise<Set<string>> {
  const isNamed = namedAsProduct(project.config.productPaths);
  const importsByFile = new Map<string, string[]>();
  const product = new Set<string>();
  const seen = new Set(paths);
  let wanted: string[] = [];
  await readFiles(project, tree, paths, (path, text) => {
    if (!holdsTests(path, text)) wanted.push(path);
  });
  while (wanted.length > 0) {
    const importsOf = importFinder(wanted);
    const importers = await sourcesNaming(project, tree, wanted);
    wanted = [];
    await readFiles(project, tree, importers, (path, text) => {
      const imported = importsOf(path, text);
      if (imported.length === 0) return;
      const isPlain = isNamed(path) || !(testArtifactKind(path) || TOOLING.test(path));
      if (!isPlain && holdsTests(path, text)) return;
      importsByFile.set(path, [...(importsByFile.get(path) ?? []), ...imported]);
      if (isPlain) product.add(path);
      else if (!seen.has(path)) wanted.push(path);
      seen.add(path);
    });
  }
  for (const path of product) for (const imported of importsByFile.get(path) ?? []) product.add(imported);
  return product;
}

async function sourcesNaming(project: Checkout, tree: string, paths: string[]): Promise<string[]> {
  const words = new Set(paths.map(importedName).filter(Boolean));
  if (words.size === 0) return [];
  const search = ["grep", "-z", "-l", "-w", "-F", "--no-color", "--no-recurse-submodules", "-f", "-", tree, "--"];
  const found = await gitOrEmpty(withStore(project), search, toRaw([...words].join("\n")));
  return fields(toText(found))
    .map((name) => name.slice(tree.length + 1))
    .filter(isSource);
}

function readFiles(
  project: Checkout,
  tree: string,
  paths: string[],
  take: (path: string, text: string) => void,
): Promise<void> {
  const askable = paths.filter((path) => !/[\n\0]/.test(path));
  const names = askable.map((path) => `${tree}:${toRaw(path)}`);
  return readBlobs(withStore(project), names, (bytes, index) => take(askable[index] ?? "", textOfFile(bytes) ?? ""));
}
