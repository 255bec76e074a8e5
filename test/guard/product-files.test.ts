import { describe, expect, it } from "vitest";
import { productFilesAmong } from "../../src/git/product-files.ts";
import { importFinder } from "../../src/guard/testing/imports.ts";
import { judgeKnowingProduct } from "../../src/guard/scope.ts";
import { judgeShell } from "../../src/guard/shell-rules.ts";
import { testArtifactKind } from "../../src/guard/testing/test-paths.ts";
import { openRepository } from "../support/workspace.ts";

it("takes no file for a test because of a mere word in its name", () => {
  const paths = `src/MockInterview.tsx src/mock-exam.ts draft/mock_draft.py scripts/test-connection.js bin/test-connection.sh
    src/speed-test.js app/fixtures/page.tsx src/app/tests/[id]/page.tsx pages/fixtures/index.vue src/routes/fixtures/+page.svelte
    src/main/java/lab/BloodTest.java Models/LabTest.cs app/Models/LabTest.php src/LabTests/List.tsx src/test-drive/book.ts
    envs/test/terraform.tfvars k8s/overlays/test/kustomization.yaml infra/environments/test/main.ts`;
  expect(paths.split(/\s+/).filter(testArtifactKind)).toEqual([]);
});

it("still knows a test or a double in those places", () => {
  const paths = `app/fixtures/page.test.tsx app/__tests__/page.tsx tests/app/home/page.tsx src/main/java/FakeUserRepository.java
    e2e/src/test/resources/src/main/java/A.java components/fixtures/user.json
    envs/test/main.tftest.hcl tests/envs/test/a.yml`;
  expect(paths.split(/\s+/).filter((path) => !testArtifactKind(path))).toEqual([]);
});

describe("an import", () => {
  it.each([
    ["src/a.ts", 'import list from "./fixtures/list.js";', "src/fixtures/list.ts"],
    ["src/a/b.tsx", 'export {\n  list,\n} from "@/fixtures";', "src/fixtures/index.ts"],
    ["a.js", "const seed = require(\n  './fixtures/seed.json')", "fixtures/seed.json"],
    ["a.js", 'readFileSync("fixtures/seed.csv")', "fixtures/seed.csv"],
    ["shop/a.py", "from . import (\n    other,\n    speed_test as speed,\n)", "shop/speed_test.py"],
    ["src/shop/a/b.py", "from shop.fixtures import load", "src/shop/fixtures/__init__.py"],
    ["shop/a/b.py", "from ..fixtures.list import load", "shop/fixtures/list.py"],
    ["main.go", 'import (\n\t"fmt"\n\tf "example.com/app/pkg/fixtures"\n)', "pkg/fixtures/list.go"],
    ["src/lib.rs", "pub mod fixtures;", "src/fixtures/mod.rs"],
    ["src/a.c", '#include "self_test.h"', "src/self_test.h"],
    ["app/a.rb", 'require_relative "fixtures/list"', "app/fixtures/list.rb"],
    ["app/A.php", "use App\\Fixtures\\Season;", "app/Fixtures/Season.php"],
    ["run.sh", '. "$HERE/fixtures/list.sh"', "fixtures/list.sh"],
  ])("is found in %s: %j", (importer, text, path) => expect(importFinder([path])(importer, text)).toEqual([path]));

  it.each([
    ["a.js", '// require("./fixtures/list")\nlog(`import "./fixtures/list"`)', "fixtures/list.js"],
    ["a.js", 'require("./list")', "fixtures/list.js"],
    ["a.js", 'open("/")', "fixtures/.gitignore"],
    ["a.js", 'require("mocks")', "mocks/index.js"],
    ["a.py", '"""\nimport fixtures.list\n"""', "fixtures/list.py"],
    ["src/lib.rs", "#[cfg(test)]\nmod tests;", "src/tests.rs"],
    ["main.go", 'import "example.com/app/pkg"', "pkg/a_test.go"],
  ])("is not found in %s: %j", (importer, text, path) => expect(importFinder([path])(importer, text)).toEqual([]));
});

describe("product files", () => {
  it("are those that the product imports, also through one another, and hold no tests", async () => {
    const imported = {
      "src/fixtures/list.js": 'require("./match");',
      "src/fixtures/match.js": 'require("./list"); require("./日本.json");',
      "src/fixtures/日本.json": "[]",
    };
    const others = {
      "src/a.test.js": 'require("./fixtures/user");\nit("adds", () => {});',
      "src/fixtures/user.js": "",
      "src/fixtures/story.js": "",
      "test/plain.js": "",
    };
    const { project } = await openRepository({
      ...imported,
      ...others,
      "src/main.js": 'require("./fixtures/list"); require("./a.test.js");',
      "src/a.stories.js": 'require("./fixtures/story");',
      "run-tests.js": 'require("./test/plain");',
    });
    const asked = [...Object.keys({ ...imported, ...others }), "src/fixtures/new.js"];
    expect(await productFilesAmong(project, "HEAD", asked)).toEqual(Object.keys(imported));
    expect(await productFilesAmong(project, "HEAD", ["src/fixtures/日本.json"])).toHaveLength(1);
  });

  it("are those that productPaths names, but a runner's file only by its own name", async () => {
    const config = JSON.stringify({ productPaths: ["shop/fixtures/**", "lab/speed_test.py"] });
    const { project } = await openRepository({ ".crucible/config.json": config }, { commit: false });
    const named = ["shop/fixtures/a.json", "shop/fixtures/", "lab/speed_test.py"];
    expect(await productFilesAmong(project, "HEAD", [...named, "shop/fixtures/a.test.js", "fixtures/a"])).toEqual(
      named,
    );
  });
});

describe("a tool call", () => {
  async function judged(line: string, answer = async (paths) => paths.filter((path) => path.includes("list"))) {
    const questions = [];
    const scope = { root: "/app", cwd: "/app", evidenceDir: "evidence", tests: "forbid" as const };
    const denial = await judgeKnowingProduct(
      (isProduct) => judgeShell(line, { ...scope, isProduct }),
      (paths) => questions.push(paths) && answer(paths),
    );
    return { rule: denial?.rule, questions };
  }

  it("asks nothing about ordinary files", async () => {
    expect(await judged("touch a.js; npm run test-connection")).toEqual({ rule: undefined, questions: [] });
  });

  it("asks once about all that are named like tests", async () => {
    const questions = [["fixtures/list.js", "fixtures/user.js"]];
    expect(await judged("touch fixtures/list.js fixtures/user.js")).toEqual({ rule: "test-file", questions });
    expect((await judged("touch fixtures/list.js")).rule).toBeUndefined();
  });

  it("is judged by its names when no answer comes", async () => {
    expect((await judged("touch fixtures/list.js", () => Promise.reject(new Error("no git")))).rule).toBe("test-file");
  });
});
