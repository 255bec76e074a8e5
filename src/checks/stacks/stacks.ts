// The stacks that Crucible knows. A new one needs a row here.
import { nodeRecipe } from "./node.ts";
import { pythonRecipe } from "./python.ts";
import { allOf, type Recipe, type TreeFolder } from "./recipe.ts";

export interface Stack {
  name: string;
  /** The name of a file that makes its folder one of this stack's. */
  manifest?: RegExp;
  /** The test files that its suite is taken to run. */
  runs: RegExp;
  /** Whether it is also tried at the root with no manifest, for what no other stack has a check for. */
  isFallback?: boolean;
  recipe: (folder: TreeFolder) => Recipe | Promise<Recipe>;
}

const JVM = /\.(?:java|kts?|scala|groovy|clj)$/;
const RUBY_TESTS = 'ruby -Ilib -Itest -e \'Dir["test/**/{test_*,*_test}.rb"].each { |file| require "./#{file}" }\'';

export const STACKS: Stack[] = [
  { name: "make", runs: /./, isFallback: true, recipe: makeRecipe },
  {
    name: "node",
    manifest: /^package\.json$/,
    runs: /\.(?:[cm]?[jt]sx?|vue|svelte|coffee)$/,
    isFallback: true,
    recipe: nodeRecipe,
  },
  {
    name: "python",
    manifest: /^(?:pyproject\.toml|setup\.(?:py|cfg)|pytest\.ini|tox\.ini|requirements\.txt|manage\.py)$/,
    runs: /\.py$/,
    isFallback: true,
    recipe: pythonRecipe,
  },
  {
    name: "go",
    manifest: /^go\.mod$/,
    runs: /\.go$/,
    recipe: (folder) => ({
      tool: "go",
      install: "go mod download",
      checks: { tests: ifAny(folder, /_test\.go$/, "go test ./...") },
      standsAlone: true,
    }),
  },
  {
    name: "rust",
    manifest: /^Cargo\.toml$/,
    runs: /\.rs$/,
    recipe: (folder) => ({
      tool: "cargo",
      install: "cargo fetch",
      checks: { tests: ifAny(folder, /\.rs$/, "cargo test --workspace --no-fail-fast") },
    }),
  },
  { name: "maven", manifest: /^pom\.xml$/, runs: JVM, recipe: mavenRecipe },
  { name: "gradle", manifest: /^(?:build|settings)\.gradle(?:\.kts)?$/, runs: JVM, recipe: gradleRecipe },
  { name: "ruby", manifest: /^Gemfile$|\.gemspec$/, runs: /\.rb$/, isFallback: true, recipe: rubyRecipe },
  {
    name: "php",
    manifest: /^(?:composer\.json|phpunit(?:\.dist)?\.xml(?:\.dist)?)$/,
    runs: /\.php$/,
    recipe: phpRecipe,
  },
  { name: "cmake", manifest: /^CMakeLists\.txt$/, runs: /\.(?:c|cc|cpp|cxx|h|hpp|mm?)$/, recipe: cmakeRecipe },
];

function ifAny(folder: TreeFolder, file: RegExp, line: string): string | undefined {
  return folder.paths.some((path) => file.test(path)) ? line : undefined;
}

/** Maven and Gradle fetch some of what tests need only as they run them. */
function mavenRecipe(folder: TreeFolder): Recipe {
  const maven = `${folder.has("mvnw") ? "./mvnw" : "mvn"} -B`;
  const tests = ifAny(folder, /src\/test\//, `${maven} -fae test`);
  return { tool: "maven", install: `${maven} --fail-never test`, checks: { tests } };
}

function gradleRecipe(folder: TreeFolder): Recipe {
  const gradle = folder.has("gradlew") ? "./gradlew" : "gradle";
  // A test task that is up to date writes no report.
  const tests = ifAny(folder, /src\/test\//, `${gradle} --continue cleanTest test`);
  return { tool: "gradle", install: `${gradle} --continue test || true`, checks: { tests } };
}

async function rubyRecipe(folder: TreeFolder): Promise<Recipe> {
  const bundled = folder.has("Gemfile") ? "bundle exec " : "";
  const hasTask = /TestTask|task\W+test\b/.test(await folder.read("Rakefile"));
  const minitest = folder.has("bin/rails") ? "bin/rails test" : bundled + (hasTask ? "rake test" : RUBY_TESTS);
  const tests = allOf([
    ifAny(folder, /^spec\/.*_spec\.rb$/, `${bundled}rspec`),
    ifAny(folder, /^test\/(?:.*\/)?(?:test_(?!helper).*|.*_test)\.rb$/, minitest),
  ]);
  return { tool: "bundler", install: bundled ? "bundle install" : undefined, checks: { tests } };
}

async function phpRecipe(folder: TreeFolder): Promise<Recipe> {
  const manifest = await folder.read("composer.json");
  const [runner] = /(?<="pestphp\/)pest(?=")/.exec(manifest) ?? /(?<="phpunit\/)phpunit(?=")/.exec(manifest) ?? [];
  const direct = `${runner ? `vendor/bin/${runner}` : "phpunit"}${ifAny(folder, /^phpunit\..*xml/, "") ?? " tests"}`;
  const tests = /"test"\s*:/.test(manifest) ? "composer test" : ifAny(folder, /Test\.php$/, direct);
  return { tool: "composer", install: manifest ? "composer install" : undefined, checks: { tests }, standsAlone: true };
}

/** The user's own build folder holds their options, and what CMake has downloaded. */
async function cmakeRecipe(folder: TreeFolder): Promise<Recipe> {
  const out =
    ["build", "_build", "cmake-build-debug"].find((name) => folder.hasOnDisk(`${name}/CMakeCache.txt`)) ?? "build";
  const lists = await Promise.all(folder.paths.filter((path) => path.endsWith("CMakeLists.txt")).map(folder.read));
  const configure = `cmake -S . -B ${out}`;
  const ctest = `ctest --test-dir ${out} --no-tests=error --output-on-failure --output-junit "$SCRATCH/ctest.xml"`;
  const hasTests = /enable_testing|include\s*\(\s*CTest|add_test/i.test(lists.join("\n"));
  const tests = hasTests ? `${configure} && cmake --build ${out} --parallel 4 && ${ctest}` : undefined;
  return { tool: "cmake", install: configure, checks: { tests } };
}

async function makeRecipe(folder: TreeFolder): Promise<Recipe> {
  const rules = await folder.read("Makefile");
  const target = (...names: string[]): string | undefined =>
    names.filter((name) => new RegExp(`^${name} *:(?!=)`, "m").test(rules)).map((name) => `make -k ${name}`)[0];
  const checks = { lint: target("lint"), types: target("typecheck"), tests: target("test", "check", "tests") };
  return { tool: "make", build: target("build", "all"), checks };
}
