import { expect, it } from "vitest";
import { restorerFor } from "../../../src/checks/suites/runner-settings.ts";

const pyproject = (version, options) =>
  `[tool.pytest.ini_options]\naddopts = "${options}"\n\n[project]\nversion = "${version}"\n`;

it("puts back a runner's section of pyproject.toml, and keeps the rest as the work has it", () => {
  const restore = restorerFor("pyproject.toml", ["pytest"]);
  expect(restore(pyproject(1, "-q"), pyproject(2, "-q"))).toBe(pyproject(2, "-q"));
  expect(restore(pyproject(1, "-q"), pyproject(2, "-k none"))).toBe(
    '[project]\nversion = "2"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  );
});

it("puts back the scripts that a check reaches and the runners' keys, and keeps the rest of package.json", () => {
  const before = { version: "1", scripts: { test: "jest", start: "old" } };
  const after = {
    version: "2",
    scripts: { pretest: "cheat", test: "true", start: "new" },
    jest: { setupFiles: ["stub"] },
  };
  const restored = restorerFor("package.json", ["npm test"])(JSON.stringify(before), JSON.stringify(after));
  expect(JSON.parse(restored)).toEqual({ version: "2", scripts: { test: "jest", start: "new" } });
});
