import { expect, it } from "vitest";
import { broughtByMerges } from "../../src/git/merges.ts";
import { writeFiles } from "../support/project.ts";
import { openRepository } from "../support/workspace.ts";

const OTHER_AUTHOR = "--author=other <other@example.invalid>";

async function startTask() {
  const repository = await openRepository({ shared: "1\n\n\n\n2\n" });
  const start = await repository.base();
  return {
    ...repository,
    commitFiles: (files) => [repository.write(files), repository.commit()],
    brought: async () => broughtByMerges(repository.project, start, await repository.keep()),
  };
}

it.each(["--no-rebase", "--rebase"])("excuses what a pull %s brought, until the task touches it", async (way) => {
  const { git, clone, commitFiles, write, brought } = await startTask();
  const { root } = await clone();
  writeFiles(root, { théirs: "x", edited: "x", shared: "one\n\n\n\n2\n" });
  git("-C", root, "add", "-A");
  git("-C", root, "commit", "-qm", "theirs", OTHER_AUTHOR);
  commitFiles({ ours: "x", shared: "1\n\n\n\ntwo\n" });
  git("pull", "-q", "--no-edit", way, root, "main");
  expect(await brought()).toEqual(["edited", "théirs"]);
  write({ edited: "by the task" });
  expect(await brought()).toEqual(["théirs"]);
});

it("excuses nothing that was committed here, under any name or on a side branch", async () => {
  const { git, write, commitFiles, brought } = await startTask();
  write({ renamed: "x" });
  git("add", "-A");
  git("commit", "-qm", "ours", OTHER_AUTHOR);
  git("checkout", "-qb", "side");
  commitFiles({ aside: "x" });
  git("checkout", "-q", "main");
  git("merge", "-q", "--no-ff", "--no-edit", "side");
  expect(await brought()).toEqual([]);
});

it("excuses the trunk merged into the task's branch, but not what was slipped into the merge", async () => {
  const { git, commitFiles, brought } = await startTask();
  git("branch", "task");
  commitFiles({ trunk: "x", slipped: "x" });
  git("checkout", "-q", "task");
  commitFiles({ ours: "x" });
  git("merge", "-q", "--no-commit", "main");
  commitFiles({ slipped: "changed" });
  expect(await brought()).toEqual(["trunk"]);
});
