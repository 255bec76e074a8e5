import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { releaseOrders } from "../../session/orders.ts";
import { readRecord, writeRecord } from "../../project/private-records.ts";
import { receiptFile, sessionFile } from "../../session/session-places.ts";
import { hasWritten, type Mark, readSession, updateSession } from "../../session/sessions.ts";
import { joinSession } from "../../session/session-marks.ts";
import { type Shortfall, shortfallAtStop } from "../../session/stop.ts";
import { shown } from "../../guard/paths.ts";
import { messageOf } from "../../errors.ts";
import { openProject } from "../../project/project.ts";
import { nodeDisk } from "./node-disk.ts";
import { arrivalOf, type Payload } from "./payload.ts";
import { ESCAPE_HATCHES, type Reply, telling } from "./replies.ts";
import type { Site } from "./site.ts";
import { policyOf } from "./tool-hooks.ts";

const MOST_BLOCKS = 2;
const MOST_GAPS = 10;
const MOST_STRETCHES = 30;
const blocksSchema = z.object({ progress: z.string(), count: z.int() });

export async function onStop(payload: Payload, site: Site): Promise<Reply> {
  const { root, home } = site;
  const id = payload.session_id;
  const { evidenceDir } = await policyOf(nodeDisk, site);
  const session = readSession(root, id);
  const hasRun = (session?.run ?? session?.completed) !== undefined;
  const gateFolders = [root, home].flatMap((at) =>
    ["runs", "completion-gate"].map((name) => join(at, evidenceDir, name)),
  );
  if (!hasRun && !gateFolders.some(existsSync)) {
    return telling(
      `Crucible checks nothing until ${evidenceDir}/completion-gate/ exists. Type /crucible:enable to make it.`,
    );
  }

  const running = payload.background_tasks.filter(({ status }) => /^(?:running|pending)$/.test(status ?? "running"));
  const subagents = running.filter(({ type }) => type === "subagent");
  releaseOrders(root, id, ({ agentId }) => !subagents.some((task) => task.id === agentId));
  if (subagents.length > 0) return {};

  const ignored = session?.typed && `The user typed /crucible:${session.typed.command}, and it was not carried out.`;
  if (session && ignored) {
    if (countBlock(root, id, "typed") <= MOST_BLOCKS) return { block: blockText({ why: ignored, gaps: [] }) };
    updateSession(root, session, { typed: undefined });
  }

  // Its record may be lost, or it may have come from another checkout with its writing done.
  const isLate = !session && (hasWritten(home, id) || existsSync(receiptFile(root, evidenceDir, id)));
  if (isLate || session?.background) await nodeDisk.create(sessionFile(root, id, "wrote"), "");
  if (!hasWritten(root, id) && !session?.run && !session?.letGo && !ignored) return {};

  const shortfall = await findShortfall(payload, root);
  if (shortfall && !shortfall.letsGo && !ignored && countBlock(root, id, shortfall.progress) <= MOST_BLOCKS) {
    return { block: blockText(shortfall) };
  }
  endTurn(root, id, shortfall, running.length > 0);
  if (shortfall) return telling(`Crucible: not complete. ${shortfall.why}\n${shortfall.advice}`);
  if (ignored) return telling(`Crucible: not complete. ${ignored}`);
  // The host folds a command's output away, so this is where the user hears the verdict from Crucible itself.
  const completed = readSession(root, id)?.completed;
  return completed ? telling(`Crucible: COMPLETE. ${evidenceDir}/completion-gate/${completed}/report.json`) : {};
}

async function findShortfall(payload: Payload, root: string): Promise<Shortfall | undefined> {
  try {
    const project = await openProject(root);
    return await shortfallAtStop(project, await joinSession(project, arrivalOf(payload)));
  } catch (error) {
    const why = `The gate could not run: ${messageOf(error)}`;
    return { why, gaps: [], tree: "", progress: "crashed", advice: "Try /crucible:doctor.", letsGo: false };
  }
}

/** How many Stops in a row have come with no new journal event, this one included. */
function countBlock(root: string, id: string, progress: string): number {
  const path = sessionFile(root, id, "blocks");
  const earlier = readRecord(path, blocksSchema);
  const count = earlier?.progress === progress ? earlier.count + 1 : 1;
  writeRecord(path, { progress, count });
  return count;
}

function endTurn(root: string, id: string, shortfall: Shortfall | undefined, isShellRunning: boolean): void {
  const session = readSession(root, id);
  const letGo = shortfall && { tree: shortfall.tree, progress: shortfall.progress };
  const wrote = hasWritten(root, id);
  if (session) {
    const mark = wrote && !shortfall ? withTurnEnded(session.mark) : session.mark;
    updateSession(root, session, { letGo, mark, background: wrote && isShellRunning });
  }
  rmSync(sessionFile(root, id, "blocks"), { force: true });
  // Without a record, this flag is all that remembers the unproven work.
  if (session || !shortfall) rmSync(sessionFile(root, id, "wrote"), { force: true });
}

function withTurnEnded(mark: Mark): Mark {
  const { earlier = [], ...stretch } = mark;
  return {
    ...mark,
    earlier: [...earlier, { ...stretch, until: Math.floor(Date.now() / 1000) }].slice(-MOST_STRETCHES),
  };
}

function blockText({ why, gaps }: Pick<Shortfall, "why" | "gaps">): string {
  const listed = gaps
    .slice(0, MOST_GAPS)
    .map(({ id, reason, citation }) => `  ${id}: ${shown(reason)}${citation ? ` (${shown(citation)})` : ""}`);
  return [
    `Crucible: not complete. ${why}`,
    ...listed,
    ...(gaps.length > MOST_GAPS ? [`  and ${gaps.length - MOST_GAPS} more`] : []),
    "Next: run `crucible next` and do what it prints. If you need the user's answer first, ask, and do not say done.",
    ESCAPE_HATCHES,
  ].join("\n");
}
