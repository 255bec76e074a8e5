// Makes a checkout usable whatever state it is in: installs the dependencies if they are absent, then builds.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

if (!existsSync(`${root}node_modules/esbuild`)) {
  // A global install from git would make this nested install global too, and without dev dependencies.
  const flags = ["--global=false", "--prefix", root, "--include=dev", "--ignore-scripts"];
  execFileSync("npm", ["ci", ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
