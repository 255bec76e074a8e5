import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { judgeProjectChecks } from "../../../machines/project-checks.ts";
import { projectChecksSchema } from "../../../machines/schemas/project-checks.ts";
import { checksToRun } from "../../../src/checks/suites/checks-to-run.ts";
import { readConfig } from "../../../src/project/config.ts";
import { runProjectChecks } from "../../../src/workflows/checking/project-checks.ts";
import { openRepository } from "../../support/workspace.ts";

/** A suite that prints TAP and starts in no time: each file under test/ calls `check <title> <command>`. */
export const RUNNER = `n=0; bad=0; . ./shop.sh
check() { n=$((n+1)); title=$1; shift; if "$@"; then echo "ok $n - $title"; else echo "not ok $n - $title"; bad=1; fi; }
for file in test/*.sh; do . ./$file; done
echo "1..$n"; exit $bad\n`;
export const SHOP = "total=3; tax=1\n";
export const BROKEN = "total=2; tax=1\n";
export const TOTAL = 'check "total" test $total = 3\n';
export const FILES = {
  "run.sh": RUNNER,
  "shop.sh": SHOP,
  "test/total.test.sh": TOTAL,
  "test/tax.test.sh": 'check "tax" test $tax = 1\n',
};
export const suite = (files = {}, check = {}) =>
  checkedProject({ ...FILES, ...files }, { checks: { tests: { run: "sh run.sh", ...check } } });

/** Counts the runs of a check from outside its copy, and tells it the count. */
export async function counter() {
  const counted = { runs: 0, next: "" };
  const server = createServer((_request, response) => response.end(String(++counted.runs))).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  counted.next = `$(curl -s 127.0.0.1:${server.address().port})`;
  return counted;
}

/** A repository whose `judge` applies a change to the base tree, in which `null` deletes a file, and runs its checks. */
export async function checkedProject(files, config: object = { tests: "allow" }) {
  const repository = await openRepository({ ...files, ".crucible/config.json": JSON.stringify(config) });
  process.env.npm_config_update_notifier = "false";
  const baseTree = await repository.keep();
  const judge = async (change, options = {}) => {
    repository.git("checkout", "-q", ".");
    repository.git("clean", "-qfd");
    for (const [path, content] of Object.entries(change)) {
      if (content === null) rmSync(repository.at(path));
      else repository.write({ [path]: content });
    }
    const stored = {};
    const store = async (name, content) => {
      stored[name] = content;
      return name;
    };
    const tree = await repository.keep();
    const project = { ...repository.project, config: readConfig(repository.project.root) };
    const wanted = await checksToRun(project, baseTree, "run");
    const { projectChecks: found, awaited } = await runProjectChecks(project, wanted, {
      baseTree,
      tree,
      store,
      ...options,
    });
    const journalled = projectChecksSchema.parse(JSON.parse(JSON.stringify(found)));
    const under = (edits) => judgeProjectChecks(journalled, edits);
    const [check] = journalled.checks;
    const regressions = check?.regressions.map(({ change: how, withBaseTests, tests, excusedBy }) =>
      [`${how}${withBaseTests ? " with base tests" : ""}`, tests.names.join(", "), excusedBy.join(", ")].join(" | "),
    );
    return {
      ...journalled,
      awaited,
      check,
      regressions,
      stored,
      under,
      status: (edits) => under(edits).results[0].status,
    };
  };
  return { ...repository, baseTree, judge };
}
