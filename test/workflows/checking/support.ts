import { rmSync } from "node:fs";
import { judgeProjectChecks } from "../../../machines/project-checks.ts";
import { projectChecksSchema } from "../../../machines/schemas/project-checks.ts";
import { runProjectChecks } from "../../../src/workflows/checking/project-checks.ts";
import { openRepository } from "../../support/workspace.ts";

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
    const found = await runProjectChecks(repository.project, { baseTree, tree, store, ...options });
    const journalled = projectChecksSchema.parse(JSON.parse(JSON.stringify(found)));
    const under = (edits) => judgeProjectChecks(journalled, edits);
    const [check] = journalled.checks;
    const regressions = check?.regressions.map(({ change: how, withBaseTests, tests, excusedBy }) =>
      [`${how}${withBaseTests ? " with base tests" : ""}`, tests.names.join(", "), excusedBy.join(", ")].join(" | "),
    );
    return { ...journalled, check, regressions, stored, under, status: (edits) => under(edits).results[0].status };
  };
  return { ...repository, baseTree, judge };
}
