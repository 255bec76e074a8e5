import { posix } from "node:path";
import { pathWord, type Recipe, type TreeFolder } from "./recipe.ts";

const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests)\.py$/;
const REQUIREMENTS = /^(?:(?:dev|test)[-_])?requirements(?:[-_/](?:base|dev|local|tests?|testing))?\.txt$/;
const SETTINGS = ["pyproject.toml", "setup.cfg", "tox.ini"];

export async function pythonRecipe(folder: TreeFolder): Promise<Recipe> {
  const requirements = folder.paths.filter((path) => REQUIREMENTS.test(path));
  const settings = (await Promise.all([...SETTINGS, ...requirements].map(folder.read))).join("\n");
  const runner = await testRunner(folder, settings);
  const checksBy = (python: string): Recipe["checks"] => ({
    lint: settings.includes("[tool.ruff") ? `${python} -m ruff check` : undefined,
    types: /^\[(?:tool\.)?mypy\]/m.test(settings) ? `${python} -m mypy .` : undefined,
    tests: runner && `${python} ${runner}`,
  });
  if (folder.has("uv.lock"))
    return { tool: "uv", install: "uv sync --all-extras", checks: checksBy(".venv/bin/python") };
  if (folder.has("poetry.lock") || settings.includes("[tool.poetry")) {
    return { tool: "poetry", install: "poetry install --all-extras", checks: checksBy("poetry run python") };
  }
  const environment = [".venv", "venv"].find((name) => folder.hasOnDisk(`${name}/bin/python`));
  const python = environment ? `${environment}/bin/python` : "python3";
  const checks = checksBy(python);
  // pip only warns of an extra that the package does not have.
  const wanted = [
    ...requirements.map((path) => `-r ${path}`),
    ...(folder.has("setup.py") || /^\[project\]/m.test(settings) ? ["-e '.[dev,test,tests,testing]'"] : []),
    ...["ruff", "mypy", "pytest"].filter((tool) => Object.values(checks).some((line) => line?.includes(`-m ${tool}`))),
  ];
  const making = environment ? `python3 -m venv ${environment} && ` : "";
  return { tool: "pip", install: `${making}${python} -m pip install ${wanted.join(" ") || "pip"}`, checks };
}

/** Python's arguments. */
async function testRunner(folder: TreeFolder, settings: string): Promise<string | undefined> {
  const test = folder.paths.find((path) => TEST_FILE.test(path));
  if (test === undefined) return undefined;
  const source = await folder.read(test);
  if (folder.has("pytest.ini") || `${settings}${source}`.includes("pytest")) return "-m pytest";
  if (folder.has("manage.py")) return "manage.py test -v 2";
  if (!source.includes("unittest")) return "-m pytest";
  const start = posix.dirname(test);
  const isFound = start === "." || folder.has(`${start}/__init__.py`);
  return `-m unittest discover -v${isFound ? "" : ` -s ${pathWord(start)}`}`;
}
