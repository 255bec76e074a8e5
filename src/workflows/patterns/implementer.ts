import { existsSync, readFileSync } from "node:fs";
import type { MissedCall } from "../../../machines/patterns/request.ts";
import { executorReplySchema } from "../../../machines/schemas/replies.ts";
import { implementerBrief } from "../../agents/briefs/patterns/build.ts";
import { IMPLEMENTER_PROMPT } from "../../agents/briefs/patterns/prompts.ts";
import { activationOf } from "../../evidence/activation.ts";
import { redact } from "../../evidence/redaction.ts";
import { localPath } from "../../skills/paths.ts";
import { callFor } from "../ask.ts";
import { castOf, missOf, type PatternJob } from "./job.ts";

/** Has the task carried out in `root`. Only the files count, so an account in prose is as good as one in the format. */
export async function askImplementer(job: PatternJob, root: string): Promise<{ summary: string } | MissedCall> {
  const { project, context } = job.run;
  const { evidenceDir, executorTools, tests } = project.config;
  const backend = castOf(job.run).implementer;
  const skills = (context.work.skills?.chosen ?? [])
    .map(({ name, path }) => ({ name, path: localPath(project.root, path) }))
    .filter(({ path }) => existsSync(path))
    .map((skill) => ({ ...skill, read: () => readFileSync(skill.path, "utf8") }));
  const rules = { evidenceDir, tests: activationOf(project.root) === "active" ? tests : undefined };
  const answer = await callFor(job, {
    role: "implementer",
    backend,
    prompt: IMPLEMENTER_PROMPT,
    brief: implementerBrief(context.request.task, skills, rules),
    schema: executorReplySchema,
    access: "edit",
    cwd: root,
    hidden: [`${evidenceDir}/runs/**`, ".crucible/**"],
    extraTools: executorTools,
  });
  if (!answer.ok) {
    const { kind, text = "", message } = answer.failure;
    return kind === "malformed" ? { summary: text.trim() } : missOf(backend, message);
  }
  const { status, summary } = answer.reply;
  return status === "done" ? { summary: redact(summary) } : missOf(backend, `the task cannot be done: ${summary}`);
}
