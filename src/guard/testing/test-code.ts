import { basename, extensionOf, shown } from "../paths.ts";
import { type Hunk, matchesCode, type PatchLine, replacementHunk, sourceLines } from "../source-text.ts";
import { type Ecosystem, testFramework } from "./test-packages.ts";
import { byName } from "../words.ts";

/** Code that has no use but in a test. Anything that a product might also say is left to the reviewers. */
const TEST_CODE = byName({
  "js jsx ts tsx mjs cjs mts cts vue svelte":
    /^(?:describe|it|test)\(["'`].*, (?:async )?(?:\(\w*\) =>|function\b)|(?<![\w.])(?:(?:jest|vi)\.(?:mock|doMock|fn|spyOn|useFakeTimers)\(|sinon\.(?:stub|mock|spy|fake)\(|Deno\.test\(|import\.meta\.vitest\b|(?:from |import |require\()["'](?:vitest|node:test|bun:test|@jest\/globals|chai|sinon|nock|msw(?:\/node)?|supertest|@playwright\/test|@testing-library\/[\w-]+)["'])/,
  py: /^(?:(?:from|import) (?:unittest|pytest|mock|pytest_mock)(?:\.\w+)*(?: import | as |,|\s*$)|@(?:pytest\.(?:fixture|mark)|mock\.patch)\b|class \w+\(unittest\.TestCase\))/,
  rs: /^#!?\[(?:cfg\(test\)|(?:\w+::)?test(?:\(.*\))?|rstest|(?:mockall::)?automock)\]|^use mockall\b/,
  go: /^func Test\w*\(\w+ \*testing\.T\)|\bgomock\.NewController\(|^mock\.Mock$/,
  "java kt kts scala groovy":
    /^import (?:static )?(?:org\.(?:junit|mockito|testng|easymock|scalatest)|io\.(?:mockk|kotest)|kotlin\.test)\b|^@(?:Test|ParameterizedTest|Mock|MockBean)\b/,
  cs: /^using (?:Xunit|NUnit\.Framework|Moq|NSubstitute|FakeItEasy);|^\[(?:Fact|Theory|TestMethod|TestFixture)\]/,
  rb: /^RSpec\.describe\b|^require ["'](?:minitest|rspec|webmock|test\/unit)\b|^class \w+ < Minitest::Test\b/,
  php: /^use (?:PHPUnit\\|Mockery\b)|\bMockery::mock\(/,
  swift: /^(?:import (?:XCTest|Testing)\s*$|@testable import )/,
  "ex exs": /^(?:use ExUnit\.Case|import Mox|Mox\.defmock)\b/,
  dart: /^import ["']package:(?:test|flutter_test|mockito|mocktail)\//,
  "c cc cpp cxx h hpp": /^#include ?[<"](?:gtest\/|gmock\/|catch2\/|doctest\b|cmocka\.h)/,
  zig: /^test "/,
});

/** Manifests by file name, each with the shape of a declared dependency. */
const MANIFESTS: [RegExp, Ecosystem, RegExp][] = [
  [/^package\.json$/, "npm", /"([^"]+)"\s*:\s*"(?:[\^~<>=*\d]|latest"|next"|catalog:|workspace:|npm:)/g],
  [/^[\w.-]*requirements[\w.-]*\.(?:txt|in)$|^setup\.cfg$/, "python", /^([\w.-]+)\s*(?:[=<>~!]=|[<>[;#]|$)/g],
  [
    /^(?:pyproject\.toml|Pipfile|setup\.py)$/,
    "python",
    /^([\w-]+)\s*=\s*(?:\{|"[\^~<>=*\d])|(?<=^|[[,]\s{0,4})["']([\w.-]+)(?=[^:]|$)/g,
  ],
  [/^go\.mod$/, "go", /^(?:require )?(\S+) v\S+$/g],
  [/^Cargo\.toml$/, "rust", /^([\w-]+)(?:\.workspace)?\s*=|dependencies\.([\w-]+)\]/g],
  [/^Gemfile$|\.gemspec$/, "ruby", /(?:^gem|_dependency)[ (]["']([^"']+)/g],
  [/^pom\.xml$/, "jvm", /<artifactId>([^<]+)/g],
  [/\.gradle(?:\.kts)?$|\.versions\.toml$/, "jvm", /["'][\w.-]+:([\w.-]+)|\blibs\.(\w+)/g],
  [/\.(?:[cf]sproj|vbproj|props)$/, "dotnet", /<Package(?:Reference|Version) Include="([^"]+)/g],
  [/^composer\.json$/, "php", /"([^"]+)"\s*:\s*"/g],
  [/^pubspec\.yaml$/, "dart", /^(\w+):\s*(?:[\^\d"']|any|$)/g],
  [/^mix\.exs$/, "elixir", /\{:(\w+),/g],
  [/^Package\.swift$/, "swift", /\.package\(.*\/([\w-]+)(?:\.git)?"/g],
  [/^CMakeLists\.txt$/, "system", /(?:find_package|FetchContent_MakeAvailable)\((\w+)/g],
];
const NOT_A_DEPENDENCY = /^(?:#|\/\/|<!--|keywords\b|commands?\b|source\b)/;

/** The lines on one side of the hunk that are test code. */
export function testCodeLines(path: string, hunk: Hunk, side: "+" | "-"): PatchLine[] {
  const pattern = TEST_CODE.get(extensionOf(path));
  if (!pattern) return [];
  const changed = (mark: "+" | "-"): PatchLine[] =>
    sourceLines(path, hunk, mark).filter((line) => line.mark === mark && matchesCode(line, pattern));
  // A line that only moved or was indented appears on both sides.
  const moved = new Map<string, number>();
  for (const { text } of changed(side === "+" ? "-" : "+")) moved.set(text.trim(), (moved.get(text.trim()) ?? 0) + 1);
  return changed(side).filter(({ text }) => {
    const left = moved.get(text.trim()) ?? 0;
    moved.set(text.trim(), left - 1);
    return left <= 0;
  });
}

/** Checks that need no framework. A product may assert too, so these count only in a file that is named like a test. */
const PLAIN_TESTS = /^\s*(?:(?:async )?def test_|(?:describe|it|test)[ (]["'`])|^assert\b/m;

/** Whether a file that is named like a test is one by its content too. */
export function holdsTests(path: string, text: string): boolean {
  return PLAIN_TESTS.test(text) || testCodeLines(path, replacementHunk("", text), "+").length > 0;
}

type AddedTesting = { line: number; what: string; isCode: boolean };

function addedFrameworks(path: string, hunk: Hunk): AddedTesting[] {
  const fileName = path.replace(/(?:^|.*[/\\])requirements[/\\]/, "requirements-");
  const manifest = MANIFESTS.find(([name]) => name.test(basename(fileName)));
  if (!manifest) return [];
  const [, ecosystem, dependency] = manifest;
  const declared = hunk.flatMap(({ mark, text, line }) => {
    const row = text.trim().slice(0, 4000);
    if (NOT_A_DEPENDENCY.test(row)) return [];
    return [...row.matchAll(dependency)].flatMap((match) => {
      const name = testFramework(ecosystem, match[1] ?? match[2] ?? "");
      return name === undefined ? [] : [{ mark, name, line }];
    });
  });
  const before = new Set(declared.filter(({ mark }) => mark !== "+").map(({ name }) => name));
  const added = declared.filter(({ name }) => !before.has(name));
  return added.map(({ name, line }) => ({ line, isCode: false, what: `adds the test framework ${name}` }));
}

/** Test code added to an ordinary source file, and test frameworks added to a manifest. */
export function addedTesting(path: string, hunk: Hunk): AddedTesting[] {
  const [code] = testCodeLines(path, hunk, "+");
  if (!code) return addedFrameworks(path, hunk);
  const what = `adds test or mocking code (${shown(code.text.trim())})`;
  return [...addedFrameworks(path, hunk), { line: code.line, isCode: true, what }];
}
