// Node 20 cannot run TypeScript, so the benchmark is bundled first. It finds the checkout two folders above itself.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const source = new URL("../test/bench/main.ts", import.meta.url);
const bundle = new URL(`main.${process.pid}.mjs`, source);
await build({
  entryPoints: [fileURLToPath(source)],
  outfile: fileURLToPath(bundle),
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
const { main } = await import(bundle).finally(() => rmSync(bundle));
await main();
