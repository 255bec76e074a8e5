import { NODE_MANAGER_OPTIONS, programFamily, PYTHON_MANAGER_OPTIONS } from "../shell/wrappers.ts";
import type { ShellCommand } from "../shell/read-shell.ts";
import { type Ecosystem, testFramework } from "./test-packages.ts";
import { byName, hasOption, names, optionValues, readArguments } from "../words.ts";

type Recogniser = (args: string[]) => boolean;

const RUNNERS =
  names(`jest vitest mocha _mocha ts-mocha ava tap tape uvu jasmine qunit karma testcafe nightwatch protractor wdio
  cucumber cucumber-js web-test-runner pytest py.test ptw unittest doctest nose nose2 nosetests behave rspec parallel_rspec
  phpunit simple-phpunit paratest pest codecept behat phpspec ginkgo gotestsum cargo-nextest ctest bats prove busted
  vstest.console nunit3-console invoke-pester mockgen mockery robot twisted.trial elm-test test-storybook`);

/** `test`, `test:unit`, `e2e-tests`; not `attest`, `build:test` or `test-connection`. */
const TEST_TASK =
  /^(?:tests?|specs?|e2e|unittests?|jest|vitest|mocha|pytest|coverage)(?:$|:(?!lint$|format$|typecheck$))|^cy(?:press)?:(?:run|open)$|^tests?[-_](?:unit|integration|e2e|all|ci|watch|cov|coverage|race|short|fast|slow|smoke|suite|only|browser|node|go|py|js|backend|frontend)(?![a-z])|^(?:unit|integration|e2e|run|ci|smoke)[-_:]?tests?$/;

const isTestTask = (name = ""): boolean => TEST_TASK.test(name);

function subcommand(verbs: string, valued = ""): Recogniser {
  return (args) => names(verbs).has(readArguments(args, valued).operands.find((word) => !word.startsWith("+")) ?? "");
}

function firstTask(valued = ""): Recogniser {
  return (args) => isTestTask(readArguments(args, valued).operands.find((word) => !/^run(?:-script)?$/.test(word)));
}

/** `rails generate rspec:model` and `artisan make:test` have the framework write a test. */
const generatesTest: Recogniser = ([verb = "", generator = ""]) =>
  /^(?:make|pest):test$/.test(verb) || (/^g(?:enerate)?$/.test(verb) && /^(?:rspec|test_unit):|_test$/.test(generator));

function targets(runsSuite: (name: string) => boolean): Recogniser {
  return (args) => {
    const parsed = readArguments(args, "-C -f -I --directory --file");
    return !hasOption(parsed, "-n --dry-run -T") && parsed.operands.some(runsSuite);
  };
}

function packageScript(runsBinaries: boolean): Recogniser {
  return (args) => {
    const valued = runsBinaries ? NODE_MANAGER_OPTIONS.replace("-w ", "") : NODE_MANAGER_OPTIONS;
    const operands = readArguments(args, valued).operands;
    const start = operands.findIndex((word) => !/^(?:workspaces|foreach|recursive|run|run-script)$/.test(word));
    const [script = "", ...rest] = operands.slice(Math.max(start, 0));
    if (isTestTask(script) || /^(?:t|tst|it|cit|install-test)$/.test(script)) return true;
    return runsBinaries && !NODE_MANAGERS.has(script) && startsRunner(script, rest);
  };
}

const NODE_MANAGERS = names("npm pnpm yarn bun");

const maven: Recogniser = (args) =>
  !args.some((arg) => /^-D(?:skipTests|maven\.test\.skip)(?:=true)?$/.test(arg)) &&
  readArguments(args, "-pl -f -P -s -D -rf --projects --file").operands.some((goal) =>
    /^(?:test|verify|(?:failsafe:)?integration-test|surefire:test)$/.test(goal),
  );

const gradle: Recogniser = (args) => {
  const parsed = readArguments(args, "-x -p -P -D --exclude-task --project-dir --task --configuration");
  const excluded = optionValues(parsed, "-x --exclude-task");
  return parsed.operands.some((path) => {
    const task = path.slice(path.lastIndexOf(":") + 1);
    if (task === "check") return !excluded.includes("test");
    return /^(?:test|connectedCheck|(?!assemble|compile|clean|install|lint)[a-z]\w*Tests?)$/.test(task);
  });
};

/** With no environment named, tox and nox run them all, the tests among them. */
const environments: Recogniser = (args) => {
  const parsed = readArguments(args, "-e -s --session");
  const chosen = optionValues(parsed, "-e -s --session");
  return (
    !hasOption(parsed, "-l --list") &&
    args[0] !== "list" &&
    (chosen.length === 0 || chosen.some((name) => /py\d|^py$|test|unit/.test(name)))
  );
};

const INLINE_RUN =
  /\b(?:(?:pytest|unittest)\.main|Pkg\.test|(?:testthat|devtools)::test\w*)\(|\b(?:subprocess\.\w+|os\.system)\(\[?["']pytest\b/;

const SUITE_COMMANDS = byName<Recogniser>({
  npm: packageScript(false),
  "pnpm yarn bun": packageScript(true),
  "node nodejs tsx": (args) => {
    const parsed = readArguments(args, "-r --require --import --loader --run --test-reporter", true);
    return hasOption(parsed, "--test") || optionValues(parsed, "--run").some(isTestTask);
  },
  deno: (args) => args[0] === "test" || (args[0] === "task" && isTestTask(args[1])),
  "turbo nx lerna": (args) => {
    const parsed = readArguments(args, "-t --target --targets --filter --scope");
    const [verb, ...rest] = parsed.operands;
    const tasks = verb === "run" ? [...rest, rest[0]?.split(":")[1]] : [verb];
    return [...tasks, ...optionValues(parsed, "-t --target --targets")].some(isTestTask);
  },
  "ng react-scripts craco vue-cli-service ember grunt gulp hardhat truffle poe invoke mage mise devbox pdm pipenv hatch pixi rye":
    firstTask("-e"),
  composer: firstTask("-d"),
  "just task": firstTask("-s --show --summary"),
  "rails artisan": (args) => firstTask()(args) || generatesTest(args),
  "playwright manage.py django-admin django setup.py swift dart flutter mix lein stack cabal forge dune crystal meson terraform tofu sail helm nimble gleam wasm-pack detox maestro":
    subcommand("test runtest spec", "-C --settings --package-path"),
  zig: (args) => args[0] === "test" || (args[0] === "build" && args.includes("test")),
  "python rscript r julia": (args) =>
    args.some((arg, index) => /^-[ce]$/.test(arg) && INLINE_RUN.test(args[index + 1] ?? "")),
  "clojure clj mill": (args) => args.some((arg) => /^(?:-[MX]:|\w+\.)test$/.test(arg)),
  cypress: subcommand("run open"),
  go: subcommand("test", "-C"),
  "cargo cross": (args) =>
    /^(?:watch|miri|insta|make|hack)$/.test(args[0] ?? "")
      ? args.some((arg) => /^test(?: |$)/.test(arg))
      : subcommand("test t nextest tarpaulin llvm-cov", "-Z -C --config --color")(args),
  dotnet: (args) => subcommand("test vstest")(args[0] === "watch" ? args.slice(1) : args),
  "bazel bazelisk buck2": subcommand("test coverage"),
  rebar3: subcommand("eunit ct"),
  "mvn mvnw": maven,
  "gradle gradlew": gradle,
  "tox nox": environments,
  sbt: (args) => args.some((arg) => /^(?:\w+\/)?test(?:Only|Quick)?(?: |$)/.test(arg)),
  xcodebuild: (args) =>
    args.some(
      (arg, index) => /^test(?:-without-building)?$/.test(arg) && !/^-(?:scheme|target)$/.test(args[index - 1] ?? ""),
    ),
  cmake: (args) => optionValues(readArguments(args, "-t --target"), "-t --target").includes("test"),
  "make gmake": targets((name) => name === "check" || isTestTask(name)),
  "ninja rake ant npm-run-all run-s run-p": targets(isTestTask),
});

function startsRunner(program: string, args: string[]): boolean {
  if (args.includes("--version") || args.includes("--help")) return false;
  const name = programFamily(program.toLowerCase()).replace(/\.phar$/, "");
  if (/^(?:\S+ -h|(?:pytest|mocha) -V|(?:jest|vitest) -v)$/.test(`${name} ${args.join(" ")}`)) return false;
  return RUNNERS.has(name) || (SUITE_COMMANDS.get(name)?.(args) ?? false);
}

/** Does the command start a test framework, directly or through a build tool or a package script? */
export function runsTests({ program, words }: ShellCommand): boolean {
  if (program === undefined) return false;
  const name = words[0]?.includes("node_modules/") ? program.replace(/\.[cm]?js$/, "") : program;
  return /^run[-_]?tests?\.\w+$|^tests?\.sh$/.test(program) || startsRunner(name, words.slice(1));
}

const INSTALLERS = byName<{ ecosystem: Ecosystem; verb: RegExp; valued?: string }>({
  "npm pnpm yarn bun deno": {
    ecosystem: "npm",
    verb: /^(?:global )?(?:i|in|install|add|a) /,
    valued: NODE_MANAGER_OPTIONS.replace("-w ", ""),
  },
  "pip pipx uv poetry pipenv pdm rye pixi conda mamba micromamba": {
    ecosystem: "python",
    verb: /^(?:pip |tool )?(?:install|add|inject) /,
    valued: `${PYTHON_MANAGER_OPTIONS} -r -c -G -t --target`,
  },
  go: { ecosystem: "go", verb: /^(?:get|install) / },
  cargo: { ecosystem: "rust", verb: /^(?:add|install|binstall) /, valued: "-p -F --package --features" },
  "gem bundle": { ecosystem: "ruby", verb: /^(?:install|add) /, valued: "-g --group" },
  "dotnet nuget": { ecosystem: "dotnet", verb: /^(?:add|install|new|package add) / },
  composer: { ecosystem: "php", verb: /^(?:global )?req(?:uire)? / },
  "dart flutter": { ecosystem: "dart", verb: /^pub add / },
  "apt apt-get dnf yum apk brew vcpkg": { ecosystem: "system", verb: /^(?:install|add) / },
});

/** The test framework that the command installs by name. Restoring a project's declared dependencies is not that. */
export function installedFramework({ program, words }: ShellCommand): string | undefined {
  const installer = INSTALLERS.get(programFamily(program));
  if (!installer) return undefined;
  const { operands } = readArguments(words.slice(1), installer.valued);
  const line = operands.join(" ");
  if (installer.ecosystem === "npm" && /^(?:init|create) playwright\b/.test(line)) return "@playwright/test";
  if (!installer.verb.test(line)) return undefined;
  // `go get name@none` removes it.
  const added = operands.filter((spec) => !spec.endsWith("@none"));
  return added.map((spec) => testFramework(installer.ecosystem, spec)).find(Boolean);
}
