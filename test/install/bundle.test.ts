import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { copyPlugin } from "../hosts/claude-code/plugin-copies.ts";
import { bareEnvironment, REPOSITORY, scratchFolder } from "../support/project.ts";

const DIST = join(REPOSITORY, "plugin/dist");

test("the build keeps compiled code for each of the four bundles", () => {
  expect(readdirSync(join(DIST, "compiled"))).toHaveLength(4);
});

test("a copy of the plugin runs without the code that another Node compiled", async () => {
  const home = scratchFolder();
  const plugin = copyPlugin(join(home, "plugin"));
  const compiled = join(plugin, "dist/compiled");
  for (const name of readdirSync(compiled)) {
    writeFileSync(join(compiled, name), "not for this Node");
    renameSync(join(compiled, name), join(compiled, name.replace(process.version, "v99.0.0")));
  }
  const options = { cwd: home, env: bareEnvironment(home), extendEnv: false };
  expect((await execa(join(plugin, "bin/crucible"), ["explain"], options)).stdout).toContain("Planning");
});

test("the notices of the bundled libraries go with them", () => {
  const notices = readFileSync(join(DIST, "THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["zod", "xstate", "@oclif/core", "unbash"]) {
    const { version } = JSON.parse(readFileSync(join(REPOSITORY, "node_modules", name, "package.json"), "utf8"));
    expect(notices).toContain(`\n${name} ${version} (`);
  }
  expect(notices).toContain(readFileSync(join(REPOSITORY, "node_modules/zod/LICENSE"), "utf8").trim());
  expect(notices).not.toContain("\nvitest ");
});
