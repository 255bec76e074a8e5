import { basename, extensionOf } from "../paths.ts";
import { names } from "../words.ts";

export const IF_PRODUCT = "If it is part of the product, ask the user to add it to the `productPaths` setting.";

const CODE =
  names(`js jsx ts tsx mjs cjs mts cts vue svelte coffee py ipynb go rs java kt kts scala groovy clj cljs rb cr cs
  fs vb php swift m mm ex exs erl dart c cc cpp cxx h hpp zig lua r jl hs ml pl sh bash ps1 sol nim rego`);
const PROSE = names("md mdx markdown rst adoc");
const NOT_THE_PROJECTS_OWN = /(?:^|\/)(?:node_modules|site-packages|__pycache__|\.git)\//;
/** An A/B test is a product feature. */
const AB_TEST = /(?:^|[^a-z])ab[-_]?test/i;
/** Maven and Gradle ship all of it, whatever it is called. */
const MAIN_SOURCES = /(?:^|\/)src\/main\/(?:java|kotlin|scala|groovy|resources)\//;
/** In these a folder's name is part of a URL, as in `app/fixtures/page.tsx` or `pages/fixtures/index.vue`. */
const ROUTE =
  /(?<=^|\/)(?:app\/.*\/(?:page|layout|route|loading)\.[jt]sx?|routes\/.*\/\+(?:page|layout|server)[\w.]*)$/;
const FIXTURES_SCREEN =
  /(?<=^|\/)(?:app|pages|routes|views|screens|components|features|templates)\/(?:.*\/)?fixtures\/.*\.(?:[jt]sx|vue|svelte|astro|erb|component\.\w+)$/i;
/** Settings for a deployment that is called test, beside those for `prod`. */
const DEPLOYMENT =
  /(?<=(?:^|\/)(?:envs?|environments?|overlays|stages|deploy(?:ments?)?|inventor(?:y|ies)|group_vars|clusters|accounts)\/)test(?=\/)/i;

const FOLDERS: [RegExp, string][] = [
  [/^(?:__)?(?:mocks|fakes)(?:__)?$|^__(?:mock|stubs)__$/i, "mock"],
  [/^(?:__)?(?:test[-_]?)?fixtures(?:__)?$|^(?:test|mock)[-_]?data$/i, "fixture"],
  [/^__(?:image_)?snapshots__$/i, "snapshot"],
  [/^(?:__)?tests?(?:__)?$|^__specs?__$|^cypress$|^test[-_]?(?:utils?|helpers?|suite)$|^test_driver$/i, "test file"],
  [/^(?:unit|integration|e2e|functional|acceptance|system|ui|api|smoke|regression)[-_]?tests?$/i, "test file"],
  // Acme.Api.Tests, Acme.UnitTests
  [/\.[A-Za-z]*Tests?$|\.tests$/, "test file"],
];

/** Folders that hold tests when they hold code, and often something else when they do not. */
const CODE_FOLDERS: [RegExp, string][] = [
  [/(?:^|\/)src\/[a-z]\w*Test\/.*\.(?:java|kts?|scala|groovy)$|[A-Za-z\d]Tests\/.*\.(?:swift|mm?|cs)$/, "test file"],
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

/** The names by which a runner finds its files. */
const RUNNERS_NAMES = [
  /.\.(?:tests?|spec|e2e|e2e-spec|test-d)\.|.\.cy\.[jt]sx?$|\.t\.sol$/i,
  /^test_.*\.(?:py|rb|c|cc|cpp|lua)$|._(?:unit)?test\.\w+$|^(?:conftest\.py|tests\.(?:py|rs))$/i,
  /._spec\.(?:rb|lua|cr|exs|js|coffee)$|^(?:spec|rails)_helper\.rb$|_SUITE\.erl$/i,
  /\w(?:Tests?|TestCase)\.(?:java|kt|scala|groovy)$|\wTests\.(?:cs|fs|vb|swift|mm?)$/,
  /[a-z]IT\.(?:java|kt)$|\wSpec\.(?:scala|groovy|hs)$|^test(?:\.setup|Setup|Utils|Helpers)\./,
];

/** A test double is named after the service that it replaces. `MockInterview` and `TicketStub` name none, so they are product code. */
const COLLABORATOR = "(?:service|repo|repository|client|store|gateway|server|api|db|database|clock|backend|data)s?";
const DOUBLES_NAMES: [RegExp, string][] = [
  [/.\.(?:stubs?|fakes?)\.|^mocks\.\w+$|^(?:mock|fake|stub)_.*\.go$|_mocks?\.go$/i, "mock"],
  [new RegExp(`^(?:mock|fake|stub)[\\w-]*${COLLABORATOR}\\.\\w+$`, "i"), "mock"],
  [new RegExp(`${COLLABORATOR}[-_]?(?:mock|fake|stub)s?\\.\\w+$`, "i"), "mock"],
];

export function isSource(path: string): boolean {
  return CODE.has(extensionOf(path)) && !NOT_THE_PROJECTS_OWN.test(path);
}

export function isRunnersName(name: string): boolean {
  return RUNNERS_NAMES.some((pattern) => pattern.test(name));
}

/** What kind of test artifact a project-relative path names, if any. A folder is given with a final slash. */
export function testArtifactKind(path: string): string | undefined {
  const slashed = path.replaceAll("\\", "/").replace(DEPLOYMENT, "");
  const name = basename(slashed);
  const isProse = PROSE.has(extensionOf(name));
  if (NOT_THE_PROJECTS_OWN.test(slashed) || (isProse && /^docs?\//i.test(slashed))) return undefined;
  const shipped = MAIN_SOURCES.exec(slashed);
  if (shipped)
    return (
      kindOfFolders(slashed.slice(0, shipped.index + 1)) ?? (isSource(name) ? kindIn(DOUBLES_NAMES, name) : undefined)
    );
  const route = ROUTE.exec(slashed) ?? FIXTURES_SCREEN.exec(slashed);
  const folders = route && !route[0].includes("/__") ? slashed.slice(0, route.index) : slashed;
  const kind = kindOfFolders(folders) ?? (isProse ? undefined : kindIn(ANY_FILE_NAMES, name));
  if (kind !== undefined) return kind;
  if (/^t\/.*\.t$/.test(slashed)) return "test file";
  if (!isSource(name)) return undefined;
  // Deeper down, a file called `test` is more often a command, a route or an environment.
  if (/^(?:src\/)?tests?\.\w+$/i.test(slashed)) return "test file";
  const isAbTest = AB_TEST.test(name) && /^(?!test)[^.]+\.(?!go$)\w+$/i.test(name);
  const byName = isRunnersName(name) ? "test file" : kindIn(DOUBLES_NAMES, name);
  return kindIn(CODE_FOLDERS, folders) ?? (isAbTest ? undefined : byName);
}

function kindOfFolders(path: string): string | undefined {
  const folders = path.split("/").slice(0, -1);
  return folders.map((folder) => kindIn(FOLDERS, folder)).findLast(Boolean);
}

function kindIn(table: [RegExp, string][], text: string): string | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1];
}
