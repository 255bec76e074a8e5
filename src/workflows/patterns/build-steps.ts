import type { PatternEvent } from "../../../machines/patterns/context.ts";
import { isMiss, type MissedCall } from "../../../machines/patterns/request.ts";
import { discovererReplySchema } from "../../../machines/schemas/replies.ts";
import { selectorBrief } from "../../agents/briefs/patterns/build.ts";
import { SELECTOR_PROMPT } from "../../agents/briefs/patterns/prompts.ts";
import { isInstalled } from "../../agents/call.ts";
import { installedSkills, type Skill } from "../../skills/installed.ts";
import { portablePath } from "../../skills/paths.ts";
import { findSkills } from "../../skills/search.ts";
import { haltIfSpent } from "../ask.ts";
import { NoData } from "../host.ts";
import { askImplementer } from "./implementer.ts";
import { askOrMiss, type PatternJob } from "./job.ts";

const MOST_RANKED_SKILLS = 3;

export async function chooseSkills(job: PatternJob): Promise<PatternEvent> {
  const { project, context } = job.run;
  const { candidates } = await findSkills(context.request.task ?? "", { root: project.root });
  const picked = isInstalled("agy") ? await askAgy(job, candidates) : undefined;
  const named = (skills: Skill[]): Pick<Skill, "name" | "path">[] =>
    skills.map(({ name, path }) => ({ name, path: portablePath(project.root, path) }));
  return {
    type: "skills.chosen",
    skills: Array.isArray(picked)
      ? { by: "agy", chosen: named(picked) }
      : { by: "ranking", chosen: named(candidates.slice(0, MOST_RANKED_SKILLS)), miss: picked },
  };
}

export async function implement(job: PatternJob): Promise<PatternEvent> {
  haltIfSpent(job);
  const account = await askImplementer(job, job.root);
  if (isMiss(account)) throw new NoData("implementer", account.error, true);
  return { type: "task.implemented", ...account };
}

/** It may choose any installed skill. The ranked ones are listed first, in case the list is cut. */
async function askAgy(job: PatternJob, ranked: Skill[]): Promise<Skill[] | MissedCall | undefined> {
  const { project, context } = job.run;
  const { skills: installed } = installedSkills(project.root);
  const skills = [...ranked, ...installed.filter(({ path }) => !ranked.some((skill) => skill.path === path))];
  if (skills.length === 0) return undefined;
  const reply = await askOrMiss(job, {
    role: "skill-selector",
    backend: "agy",
    prompt: SELECTOR_PROMPT,
    brief: (retry) => selectorBrief(context.request.task, skills, retry),
    schema: discovererReplySchema,
  });
  if (isMiss(reply)) return reply;
  const names = new Set(reply.skills.map(({ name }) => name));
  return [...names].flatMap((name) => skills.find((skill) => skill.name === name) ?? []);
}
