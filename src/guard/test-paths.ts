import { extensionOf } from "./paths.ts";
import { names } from "./words.ts";

const CODE =
  names(`js jsx ts tsx mjs cjs mts cts vue svelte coffee py ipynb go rs java kt kts scala groovy clj cljs rb cr cs
  fs vb php swift m mm ex exs erl dart c cc cpp cxx h hpp zig lua r jl hs ml pl sh bash ps1 sol nim rego`);
const PROSE = names("md mdx markdown rst adoc");
const NOT_THE_PROJECTS_OWN = /(?:^|\/)(?:node_modules|site-packages|__pycache__|\.git)\//;
/** An A/B test is a product feature. */
const AB_TEST = /(?:^|[^a-z])ab[-_]?test/i;

const FOLDERS: [RegExp, string][] = [
  [/^(?:__)?(?:mocks|fakes)(?:__)?$|^__(?:mock|stubs)__$/i, "mock"],
  [/^(?:__)?(?:test[-_]?)?fixtures(?:__)?$|^(?:test|mock)[-_]?data$/i, "fixture"],
  [/^__(?:image_)?snapshots__$/i, "snapshot"],
  [/^(?:__)?tests?(?:__)?$|^__specs?__$|^cypress$|^test[-_]?(?:utils?|helpers?|suite|driver)$/i, "test file"],
  [/^(?:unit|integration|e2e|functional|acceptance|system|ui|api|smoke|regression)[-_]?tests?$/i, "test file"],
  // Acme.Api.Tests, Acme.UnitTests, MyAppTests, MyAppUITests
  [/\.[A-Za-z]*Tests?$|\.tests$|[A-Za-z\d]Tests$/, "test file"],
];

/** Folders that hold tests when they hold code, and often something else when they do not. */
const CODE_FOLDERS: [RegExp, string][] = [
  [/(?:^|\/)src\/[a-z]\w*Test\//, "test file"],
  [/(?:^|\/)e2e\/|(?:^|\/)step_definitions\//i, "test file"],
  [/^specs?\/.*\.(?:[jt]sx?|coffee|lua|cr|php)$|(?:^|\/)spec\/.*\.rb$/i, "test file"],
  [/(?:^|\/)(?:mock|stubs)\/(?!.*(?:\.d\.ts|pb2\w*\.py|\.pb\.go)$)/i, "mock"],
];

const ANY_FILE_NAMES: [RegExp, string][] = [
  [/.\.mocks?\.\w+$/i, "mock"],
  [/.\.fixtures?\.\w+$/i, "fixture"],
  [/(?:\.|__)\w+\.snap$|\.ambr$/i, "snapshot"],
  [/\.(?:bats|feature|robot|phpt|tftest\.hcl)$|[._]test\.sql$/i, "test file"],
  [
    /^(?:jest|vitest|karma|cypress|playwright|ava|wdio|protractor)\.(?:[\w-]+\.)?(?:config|conf|setup|workspace)\.\w+$/i,
    "test configuration",
  ],
  [/^(?:pytest\.ini|phpunit\.xml(?:\.dist)?|\.rspec|\.mocharc\.\w+|setupTests\.[jt]sx?)$/i, "test configuration"],
];

const CODE_FILE_NAMES: [RegExp, string][] = [
  [/.\.(?:tests?|spec|e2e|e2e-spec|test-d)\.|.\.cy\.[jt]sx?$|\.t\.sol$/i, "test file"],
  [
    /^test[-_].|._(?:unit)?tests?\.\w+$|.-test\.[cm]?[jt]sx?$|.(?<!api|swagger)-spec\.[cm]?[jt]sx?$|^(?:conftest\.py|tests\.\w+)$/i,
    "test file",
  ],
  [/._spec\.(?:rb|lua|cr|exs|js|coffee)$|^(?:spec|rails)_helper\.rb$|_SUITE\.erl$/i, "test file"],
  [/\w(?:Tests?|TestCase)\.(?:java|kt|scala|groovy|cs|fs|vb|php|swift|mm?|cpp|cc)$/, "test file"],
  [/^Test[A-Z]\w*\.(?:java|kt|scala|groovy|cs)$|[a-z]IT\.(?:java|kt)$|\wSpec\.(?:scala|groovy|hs)$/, "test file"],
  [/.\.(?:stubs?|fakes?)\.|^mocks?(?:[-_].*)?\.\w+$|.[-_]mocks?\.\w+$|^(?:fake|stub)_.*\.go$/i, "mock"],
  [/^test(?:\.setup|Setup|Utils|Helpers)\./, "test file"],
  [/^(?:Fake|Stub)(?!News)[A-Z]\w*\.(?:java|kt|cs|swift|php)$|(?:Service|Repository|Gateway)(?:Stub|Fake)\./, "mock"],
  [/^[Mm]ock[A-Z]|[a-z]Mocks?\.\w+$/, "mock"],
  [/^(?:fake|stub)[-_]?\w*(?:service|repo|repository|client|store|gateway|server|api|db|database)\.\w+$/i, "mock"],
];

/** What kind of test artifact a project-relative path names, if any. A folder is given with a final slash. */
export function testArtifactKind(path: string): string | undefined {
  const slashed = path.replaceAll("\\", "/");
  const folders = slashed.split("/");
  const name = folders.pop() ?? "";
  const extension = extensionOf(name);
  if (NOT_THE_PROJECTS_OWN.test(slashed) || (PROSE.has(extension) && /^docs?\//i.test(slashed))) return undefined;
  const kindIn = (table: [RegExp, string][], text: string): string | undefined =>
    table.find(([pattern]) => pattern.test(text))?.[1];
  const byFolder = folders.map((folder) => (AB_TEST.test(folder) ? undefined : kindIn(FOLDERS, folder)));
  const kind = byFolder.findLast(Boolean) ?? (PROSE.has(extension) ? undefined : kindIn(ANY_FILE_NAMES, name));
  if (kind !== undefined) return kind;
  if (/^t\/.*\.t$/.test(slashed)) return "test file";
  if (!CODE.has(extension)) return undefined;
  // Deeper down, a file called `test` is more often a command, a route or an environment.
  if (/^(?:src\/)?test\.\w+$/i.test(slashed)) return "test file";
  const isFeature = AB_TEST.test(name) && extension !== "go" && name.split(".").length === 2 && !/^test/i.test(name);
  return kindIn(CODE_FOLDERS, slashed) ?? (isFeature ? undefined : kindIn(CODE_FILE_NAMES, name));
}
