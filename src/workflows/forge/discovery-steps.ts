import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { type Gap, missing } from "../../../machines/forge/records.ts";
import { analystReplySchema, discovererReplySchema, researcherReplySchema } from "../../../machines/schemas/replies.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { code, document, inline, listSection, table } from "../../text/markdown.ts";
import { redact, redactDeep } from "../../evidence/redaction.ts";
import { findSkills, renderSkills } from "../../skills/search.ts";
import { takeInventory as inventoryOf } from "../discovery/inventory.ts";
import { fetchSource } from "../discovery/sources.ts";
import { askRole, type ForgeJob, isBuiltin } from "./job.ts";

export async function takeInventory({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const { summary, architecture } = await inventoryOf(run.project, run.context.tree);
  const note = await artifacts.write(PLACES.inventory, summary);
  await artifacts.write(PLACES.architecture, architecture);
  return { type: "repository.inventoried", note };
}

export async function analyseCodebase(job: ForgeJob): Promise<ForgeEvent> {
  if (isBuiltin(job.run, "codebase-analyst")) return { type: "codebase.analysed" };
  const { summary, risks, ...found } = redactDeep(await askRole(job, "codebase-analyst", analystReplySchema));
  const files = found.relevantFiles.map(({ path, why }) => `${code(path)}: ${inline(why)}`);
  const commands = found.commands.map(({ purpose, run }) => `${inline(purpose)}: ${code(run)}`);
  const text = document("Codebase analysis", [
    inline(summary),
    ...listSection("Files that matter", files),
    ...listSection("Commands", commands),
    ...listSection("Risks", risks.map(inline)),
  ]);
  return { type: "codebase.analysed", note: await job.artifacts.write(PLACES.analysis, text) };
}

export async function researchDocumentation(job: ForgeJob): Promise<ForgeEvent> {
  const { run, artifacts, signal } = job;
  const { summary, sources } = isBuiltin(run, "documentation-researcher")
    ? { summary: "No agent filled this role, so no documentation was looked up.", sources: [] }
    : await askRole(job, "documentation-researcher", researcherReplySchema);
  const citation = artifactPath(run.project, run.id, PLACES.research);
  const unresolved: Gap[] = [];
  const rows = await Promise.all(
    sources.map(async ({ location, why, needed }, index) => {
      const source = await fetchSource(location, { root: run.project.root, signal });
      const about = [code(redact(location)), inline(redact(why))];
      if (source.ok) {
        const stored = await artifacts.write(["documentation-research", `source-${index + 1}.txt`], source.content);
        return [...about, source.retrievedAt, code(stored)];
      }
      if (needed) unresolved.push(missing("source", redact(`${location}: ${source.reason}`), citation));
      return [...about, "not retrieved", inline(redact(source.reason))];
    }),
  );
  const listing =
    rows.length > 0 ? table(["Source", "Why", "Retrieved", "Stored as"], rows) : "No outside source is used.";
  const text = document("Documentation research", [inline(redact(summary)), listing]);
  return { type: "documentation.researched", note: await artifacts.write(PLACES.research, text), unresolved };
}

export async function rankSkills(job: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = job.run;
  const { minCandidates } = context.settings.config.skills;
  const search = await findSkills(context.task, project.root, minCandidates);
  const ranking = renderSkills(search, project.root);
  const choice = await choiceAmong(job, search.candidates, ranking);
  const note = await job.artifacts.write(PLACES.skills, `${[ranking.trimEnd(), ...choice].join("\n\n")}\n`);
  const required = search.minimumIsBinding ? search.settings.minCandidates : 0;
  return { type: "skills.ranked", note, found: search.candidates.length, required };
}

async function choiceAmong(job: ForgeJob, candidates: { name: string }[], ranking: string): Promise<string[]> {
  if (candidates.length === 0 || isBuiltin(job.run, "skill-discoverer")) return [];
  const { summary, skills } = redactDeep(await askRole(job, "skill-discoverer", discovererReplySchema, { ranking }));
  const chosen = skills
    .filter((skill) => candidates.some(({ name }) => name === skill.name))
    .map(({ name, why }) => `${code(name)}: ${inline(why)}`);
  return ["## The skill-discoverer's view", inline(summary), ...listSection("Its choice", chosen)];
}
