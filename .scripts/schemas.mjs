// Writes the JSON Schemas from the zod ones, into docs/schemas or the folder given. Run: node .scripts/schemas.mjs
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = process.argv[2] ?? join(root, "docs/schemas");

// Node 20 cannot import TypeScript.
const { outputFiles } = await build({
  stdin: {
    resolveDir: root,
    contents: `export { toJSONSchema } from "zod";
      export { configSchema } from "./machines/schemas/config.ts";
      export { contractSchema } from "./machines/schemas/plan.ts";
      export { reportSchema } from "./machines/schemas/report.ts";`,
  },
  bundle: true,
  format: "esm",
  write: false,
});
const source = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);

// People write the first two, and may leave out whatever has a default.
const SCHEMAS = [
  ["config", "Crucible's .crucible/config.json", source.configSchema, "input"],
  ["plan", "The front matter of a Crucible plan", source.contractSchema, "input"],
  ["report", "Crucible's completion-gate/report.json", source.reportSchema, "output"],
];

mkdirSync(folder, { recursive: true });
for (const [name, title, schema, io] of SCHEMAS) {
  const { $schema, ...rules } = source.toJSONSchema(schema, { io, target: "draft-7" });
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify({ $schema, title, ...rules }, null, 2)}\n`);
}
