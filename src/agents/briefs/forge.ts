import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ForgeRole, seatRoleSchema } from "../../../machines/schemas/roles.ts";
import type { Panel } from "../../../machines/schemas/verdict.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { pluginRoot } from "../../project/installation.ts";
import { readFrontMatter } from "../../text/front-matter.ts";
import { composeBrief, type Section } from "./compose.ts";
import { analystOutline, discovererOutline, researcherOutline } from "./discovery.ts";
import { EXECUTOR_PROMPT, executorOutline } from "./executor.ts";
import { listExhibit } from "./exhibit.ts";
import { plannerOutline } from "./planner.ts";
import { proverOutline } from "./prover.ts";
import { type Rule, seatOutline } from "./seats.ts";
import { validatorOutline } from "./validator.ts";

export interface BriefRequest {
  role: ForgeRole;
  /** For seats. */
  panel?: Panel;
  /** For seats: the project's own rules. */
  rules?: Rule[];
  /** What was wrong with this role's last reply, when it is asked once more. */
  retry?: string;
  /** For the skill-discoverer: the ranking as Markdown. */
  ranking?: string;
  /** For the planner: the criteria of the branch's earlier proofs. */
  earlier?: { id: string; claim: string }[];
}

const RETRY = `The last reply to this brief could not be used, for the reason below. Give a whole new reply without that fault. \
This is no hint about what you should conclude.`;

/** The last section of each says how to reply. A role that is not here is a seat. */
const OUTLINES: Partial<Record<ForgeRole, typeof outlineOfSeat>> = {
  "codebase-analyst": analystOutline,
  "documentation-researcher": researcherOutline,
  "skill-discoverer": (run, { ranking }) => discovererOutline(run, ranking),
  prover: proverOutline,
  planner: (run, { earlier }) => plannerOutline(run, earlier),
  executor: executorOutline,
  validator: validatorOutline,
};

function outlineOfSeat(run: ForgeState, { role, panel, rules }: BriefRequest): Section[] {
  if (!panel) throw new Error(`The brief of ${role} depends on its panel, and none was named`);
  return seatOutline(run, panel, seatRoleSchema.parse(role), rules);
}

/** A role's standing prompt, whichever backend fills it. In a session the host executes, so that role has no file. */
export function promptFor(role: ForgeRole): string {
  if (role === "executor") return EXECUTOR_PROMPT;
  return readFrontMatter(readFileSync(join(pluginRoot(), "agents", `${role}.md`), "utf8")).body.trim();
}

/** All that a role is told of a run. It depends on nothing but the run's journal and recorded artifacts. */
export function briefFor(run: ForgeState, request: BriefRequest): string {
  const outline = (OUTLINES[request.role] ?? outlineOfSeat)(run, request);
  const exhibits = listExhibit("reason", request.retry ? [request.retry] : []);
  const retry = { title: "You are asked once more", text: RETRY, exhibits };
  return composeBrief(outline.slice(0, -1), [...outline.slice(-1), retry]);
}
