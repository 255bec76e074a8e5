import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Setting, settingFor } from "../app/ci/base-settings.ts";
import { restoreCache, saveCache, withoutCommittedEvidence } from "../app/ci/cache.ts";
import { type Judgement, judgePullRequest } from "../app/ci/judge.ts";
import { readPullRequest } from "../app/ci/pull-request.ts";
import type { Verification } from "../gate/verify.ts";
import { findRepository } from "../git/checkout.ts";
import { annotationsOf } from "../views/annotations.ts";
import { progressOn } from "../views/progress.ts";
import { htmlReport } from "../views/report/html.ts";
import { markdownReport } from "../views/report/markdown.ts";
import { pullRequestReport, pullRequestText } from "../views/report/pull-request.ts";
import { printableLine } from "../views/terminal.ts";
import { command, exitCodeOf, interruptible, invocation, print, valueFlag } from "./support/base.ts";

export const ciCommand = command({
  summary: "Judge a pull request: the whole job, on any CI service",
  description:
    "Under the base branch's config, it runs the project's checks before and after, replays committed proofs where the team commits them, and proves the rest if an agent can sign in. " +
    "It writes comment.md and report.html, and on GitHub the job summary and annotations. Giving it is consent to every command that it runs. " +
    "Exits 0 when the change is proven, 2 when it is refused or unproven, 3 when a run halts, and 1 on bad input.",
  examples: ["crucible ci", "crucible ci --base origin/main --task-file task.md --cache ~/ci-cache"],
  flags: {
    base: valueFlag("REF", "What it would be merged into. On GitHub the event says"),
    "task-file": valueFlag(
      "FILE",
      "What the change is meant to do, beside its commits' messages. On GitHub, the title and body",
    ),
    cache: valueFlag(
      "DIR",
      "A folder that the service keeps between this pull request's pushes, so that each pays for its difference",
    ),
    out: valueFlag("DIR", "Where comment.md and report.html go. By default .crucible/state/ci"),
  },
  async run({ flags }): Promise<Verification> {
    const { GITHUB_ACTIONS: isGitHub, GITHUB_STEP_SUMMARY: summaryFile, GITHUB_OUTPUT: outputFile } = process.env;
    // GitHub obeys commands in a step's output, which from here on holds the pull request's words.
    const token = randomUUID();
    if (isGitHub) print(`::stop-commands::${token}`);
    const repository = await findRepository(process.cwd());
    const pullRequest = await readPullRequest(repository, { base: flags.base, taskFile: flags["task-file"] });
    const setting = await settingFor(repository, pullRequest);
    const { project } = setting;

    const { judgement, data, comment, html } = await withoutCommittedEvidence(project, async () => {
      const judgement = await judging(setting, flags.cache);
      const data = await pullRequestReport(setting, judgement);
      return { judgement, data, comment: markdownReport(data), html: await htmlReport(data) };
    });

    const out = flags.out ?? join(project.stateRoot, "ci");
    mkdirSync(out, { recursive: true });
    writeFileSync(join(out, "comment.md"), comment);
    writeFileSync(join(out, "report.html"), html);
    if (summaryFile) appendFileSync(summaryFile, comment);
    if (outputFile) appendFileSync(outputFile, `comment<<${token}-end\n${comment}\n${token}-end\n`);
    print(`${pullRequestText(data, judgement)}\nReport: ${printableLine(join(out, "report.html"))}`);
    if (isGitHub) print([`::${token}::`, ...annotationsOf(data)].join("\n"));
    const { altered: _, ...verification } = data.standing;
    if (!verification.ok) process.exitCode = exitCodeOf(verification.status === "HALTED" ? "HALTED" : "REFUSED");
    return verification;
  },
});

async function judging(setting: Setting, cache: string | undefined): Promise<Judgement> {
  const { project } = setting;
  const spoilt = cache && (await restoreCache(project, cache));
  if (spoilt) print(printableLine(spoilt));
  const progress = progressOn(invocation.isJson ? process.stderr : process.stdout);
  try {
    return await interruptible((signal) =>
      judgePullRequest(setting, { signal, observe: progress.show, confinesRoles: true }),
    );
  } finally {
    progress.settle();
    if (cache) await saveCache(project, cache, project.target.commit);
  }
}
