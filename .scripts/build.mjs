// Bundles the CLI and the hooks into plugin/dist, which then runs with no node_modules beside it.
import { createHash } from "node:crypto";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Plugin } from "@oclif/core";
import { build } from "esbuild";
import { noticesFor } from "./notices.mjs";
import { rehearse } from "./rehearse.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const DIST = "plugin/dist";
const MANIFEST = "oclif.manifest.json";
const stage = mkdtempSync("plugin/.dist-");

const common = { bundle: true, metafile: true, outdir: stage };
// Node starts CommonJS sooner than modules. Within a bundle, a module that is imported on demand runs only then.
const forNode = {
  ...common,
  minify: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  outExtension: { ".js": ".cjs" },
};
// The form in which loadBundle takes them.
const OPENING = '(function(module,require,__filename){"use strict";';
const forLauncher = {
  ...forNode,
  banner: { js: OPENING },
  footer: { js: "})" },
  supported: { "dynamic-import": false },
};

function bundleCli() {
  // A file's `export const agentNewCommand` is the command agent-new, and the file is loaded only when that is wanted.
  const files = readdirSync("src/commands").filter((name) => name.endsWith(".ts"));
  const getters = files.flatMap((file) =>
    Array.from(readFileSync(`src/commands/${file}`, "utf8").matchAll(/^export const (\w+)Command =/gm), ([, name]) => {
      const id = name.replace(/[A-Z]/g, "-$&").toLowerCase();
      return `get "${id}"() { return require("./${file}").${name}Command; }`;
    }),
  );
  const contents = `export { main } from "./support/main.ts"; export const COMMANDS = { ${getters.join()} };`;
  return build({
    ...forLauncher,
    stdin: { contents, resolveDir: "src/commands" },
    outdir: undefined,
    outfile: `${stage}/cli.cjs`,
    external: ["typescript"],
    banner: { js: `${OPENING}const __url=require("node:url").pathToFileURL(__filename).href;` },
    // oclif would load semver to check Node against a package.json of its own, which a bundle does not have.
    define: { "import.meta.url": "__url", "process.env.OCLIF_DISABLE_ENGINE_WARNING": '"true"' },
  });
}

async function bundleHooks() {
  // A tool call loads only its own part.
  const eventsApart = {
    name: "events-apart",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\.\/events\.ts$/ }, () => ({ path: "./hook-events.cjs", external: true })),
  };
  const results = await Promise.all([
    build({ ...forLauncher, entryPoints: { "hook-tools": "src/hosts/main.ts" }, plugins: [eventsApart] }),
    build({ ...forLauncher, entryPoints: { "hook-events": "src/hosts/events.ts" } }),
    // The host reads the mod's source for the calls that it makes, so it is not minified.
    build({
      ...common,
      entryPoints: { mod: "src/hosts/claude-code/mod.ts" },
      format: "esm",
      platform: "neutral",
      target: "es2023",
    }),
  ]);
  const heavy = results
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .find((path) => /node_modules\/(?:@oclif|execa)\//.test(path));
  if (heavy) throw new Error(`The hooks must load neither oclif nor execa, but they reach ${heavy}`);
  return results;
}

function bundlePassWorker() {
  return build({ ...forLauncher, entryPoints: { pass: "src/checks/worker/worker.ts" } });
}

function bundleLaunchers({ isRehearsal }) {
  const entryPoints = {
    main: "src/commands/support/launch.ts",
    hook: "src/hosts/launch.ts",
    "pass-worker": "src/checks/worker/launch.ts",
  };
  // They must load in a Node that is too old, to say so.
  return build({ ...forNode, target: "node10", entryPoints, define: { IS_REHEARSAL: String(isRehearsal) } });
}

// loadBundle wants a hash on the first line, and ASCII, which is quicker to read. esbuild escapes all but regular expressions.
function stamp(path) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const bundle = readFileSync(path, "utf8").replace(/[\x80-\uffff]/g, escaped);
  writeFileSync(path, `//${createHash("sha256").update(bundle).digest("hex").slice(0, 16)}\n${bundle}`);
}

// oclif reads a package.json and a manifest from its root: the package's for npm, plugin/dist for the plugin alone.
async function writeManifest() {
  const { name, version, description, oclif } = JSON.parse(readFileSync("package.json", "utf8"));
  const commands = { ...oclif.commands, target: "./main.cjs" };
  const standalone = { name, version, description, type: "module", oclif: { ...oclif, commands } };
  writeFileSync(`${stage}/package.json`, JSON.stringify(standalone));
  globalThis.oclif.enableAutoTranspile = false;
  const plugin = new Plugin({
    root: resolve(stage),
    type: "core",
    ignoreManifest: true,
    errorOnManifestCreate: true,
    respectNoCacheDefault: true,
  });
  await plugin.load();
  writeFileSync(`${stage}/${MANIFEST}`, JSON.stringify(plugin.manifest));
}

// Commands and hooks may be running from this checkout. Each file is replaced whole, and a failed build replaces none.
function publish() {
  cpSync(`${stage}/${MANIFEST}`, `${stage}/for-package`);
  renameSync(`${stage}/for-package`, MANIFEST);
  const built = readdirSync(stage, { recursive: true });
  for (const path of built.filter((name) => statSync(join(stage, name)).isFile())) {
    mkdirSync(dirname(join(DIST, path)), { recursive: true });
    renameSync(join(stage, path), join(DIST, path));
  }
  const stale = readdirSync(DIST, { recursive: true }).filter((path) => !built.includes(path));
  for (const path of stale) rmSync(join(DIST, path), { recursive: true, force: true });
}

try {
  const results = (await Promise.all([bundleCli(), bundleHooks(), bundlePassWorker()])).flat();
  writeFileSync(`${stage}/THIRD-PARTY-NOTICES.txt`, noticesFor(results.map(({ metafile }) => metafile)));
  for (const name of ["cli", "hook-tools", "hook-events", "pass"]) stamp(`${stage}/${name}.cjs`);
  cpSync("templates", `${stage}/templates`, { recursive: true });
  await bundleLaunchers({ isRehearsal: false });
  await writeManifest();
  await bundleLaunchers({ isRehearsal: true });
  mkdirSync(`${stage}/compiled`);
  rehearse(resolve(stage));
  await bundleLaunchers({ isRehearsal: false });
  publish();
} finally {
  rmSync(stage, { recursive: true, force: true });
}
