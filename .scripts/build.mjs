// Bundles the CLI and the hooks into plugin/dist, which then runs with no node_modules beside it.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { Plugin } from "@oclif/core";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const DIST = "plugin/dist";

async function bundleCli() {
  const commands = readdirSync("src/commands").filter((name) => name.endsWith(".ts"));
  await build({
    entryPoints: [
      { in: "src/commands/support/main.ts", out: "main" },
      ...commands.map((name) => ({ in: `src/commands/${name}`, out: `commands/${name.slice(0, -3)}` })),
    ],
    outdir: DIST,
    chunkNames: "chunks/[hash]",
    bundle: true,
    splitting: true,
    minify: true,
    keepNames: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: ["typescript"],
    // The CommonJS libraries in the bundle expect require() and __filename.
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url),__filename=import.meta.filename;',
    },
  });
}

// A hook is a new process each time, so these are CommonJS, which starts faster, and a tool call loads only its own part.
async function bundleHooks() {
  const common = { bundle: true, metafile: true, outdir: DIST };
  const forNode = {
    ...common,
    minify: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    outExtension: { ".js": ".cjs" },
  };
  const forLauncher = {
    ...forNode,
    banner: { js: "(function(module,require){" },
    footer: { js: "})" },
    supported: { "dynamic-import": false },
  };
  const eventsApart = {
    name: "events-apart",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\.\/events\.ts$/ }, () => ({ path: "./hook-events.cjs", external: true })),
  };
  const results = await Promise.all([
    build({ ...forNode, entryPoints: { hook: "src/hooks/launch.ts" } }),
    build({ ...forLauncher, entryPoints: { "hook-tools": "src/hooks/main.ts" }, plugins: [eventsApart] }),
    build({ ...forLauncher, entryPoints: { "hook-events": "src/hooks/events.ts" } }),
    // The host reads the mod's source for the calls that it makes, so it is not minified.
    build({
      ...common,
      entryPoints: { mod: "src/hooks/mod.ts" },
      format: "esm",
      platform: "neutral",
      target: "es2023",
    }),
  ]);
  for (const name of ["hook-tools", "hook-events"]) precompile(`${DIST}/${name}.cjs`);
  const heavy = results
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .find((path) => /node_modules\/(?:@oclif|execa)\//.test(path));
  if (heavy) throw new Error(`The hooks must load neither oclif nor execa, but they reach ${heavy}`);
}

// V8 would compile each function only when it is first called. Its flags must be as usual again when the code is saved.
function precompile(filename) {
  const source = readFileSync(filename, "utf8");
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  writeFileSync(`${filename}.v8`, script.createCachedData());
}

// oclif reads a package.json and a manifest from its root: the package's for npm, plugin/dist for the plugin alone.
async function writeManifests() {
  const { name, version, description, oclif } = JSON.parse(readFileSync("package.json", "utf8"));
  const standalone = { name, version, description, type: "module", oclif: { ...oclif, commands: "./commands" } };
  writeFileSync(`${DIST}/package.json`, JSON.stringify(standalone));
  globalThis.oclif.enableAutoTranspile = false;
  for (const root of [".", DIST]) {
    const plugin = new Plugin({
      root: `${process.cwd()}/${root}`,
      type: "core",
      ignoreManifest: true,
      errorOnManifestCreate: true,
      respectNoCacheDefault: true,
    });
    await plugin.load();
    writeFileSync(`${root}/oclif.manifest.json`, JSON.stringify(plugin.manifest));
  }
}

rmSync(DIST, { recursive: true, force: true });
await Promise.all([bundleCli(), bundleHooks()]);
cpSync("templates", `${DIST}/templates`, { recursive: true });
await writeManifests();
