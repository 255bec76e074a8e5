// What the user types after /crucible: is taken here, from the host itself. No model relays it and no shell sees it.
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { activationOf, disable } from "../../evidence/activation.ts";
import { withPrompt } from "../../session/prompts.ts";
import { redactInstructions } from "../../evidence/redaction.ts";
import { updateSession } from "../../session/sessions.ts";
import { joinSession, startTurn } from "../../session/session-marks.ts";
import { messageOf } from "../../errors.ts";
import { findRepository, openProject } from "../../project/project.ts";
import { arrivalOf, type Payload } from "./payload.ts";
import type { Reply } from "./replies.ts";
import type { Site } from "./site.ts";

/** The guard keeps the agent from these, so they are run for the user. The rest wait for `crucible next`. */
const RUN_AT_ONCE = ["enable", "config", "abandon"];
const STATES_A_TASK = ["forge", "autopilot", "plan-and-execute"];

export async function onSlashCommand(payload: Payload, site: Site | undefined): Promise<Reply> {
  if (!payload.command_name.startsWith("crucible:")) return {};
  const command = payload.command_name.slice("crucible:".length);
  try {
    const root = site?.root ?? (await findRepository(payload.cwd)).root;
    if (command === "disable") {
      disable({ root });
      return answering("Crucible is off in this project. Switch it on again with /crucible:enable.");
    }
    if (RUN_AT_ONCE.includes(command)) return answering(await runForUser(command, payload, root));
    if (!site) return answering("Crucible is off in this project. Type /crucible:enable or /crucible:setup first.");
    const session = await joinSession(await openProject(root), arrivalOf(payload));
    const text = redactInstructions(payload.command_args);
    // Should the agent do the work without the command, this is still what was asked for.
    const prompts = STATES_A_TASK.includes(command) && text ? withPrompt(session.prompts, text) : session.prompts;
    updateSession(root, session, { typed: { command, text }, prompts });
    return {};
  } catch (error) {
    return answering(messageOf(error));
  }
}

async function runForUser(command: string, payload: Payload, root: string): Promise<string> {
  const words = [...payload.command_args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, a, b]) => a ?? b ?? word);
  const launcher = join(dirname(process.argv[1] ?? ""), "../bin/crucible");
  const { stdout, stderr, status } = spawnSync(process.execPath, [launcher, command, ...words], {
    cwd: root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
  });
  if (status === 0 && activationOf(root) === "active") {
    // A changed setting changes the tree, and it is the user's change.
    const project = await openProject(root);
    await startTurn(project, await joinSession(project, arrivalOf(payload)));
  }
  return `${stdout}${stderr}`.trim().replace(/: crucible (?=disable|enable)/, ": /crucible:");
}

/** Shown to the user. No model is called. */
function answering(text: string): Reply {
  return { json: { continue: false, stopReason: text } };
}
