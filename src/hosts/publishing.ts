import type { Publication } from "../guard/session-rules.ts";
import { executorConfigProblem } from "../project/executor-config.ts";
import { openProject } from "../project/project.ts";
import { hasAgentsConfig } from "../session/agents-config.ts";
import { joinSession } from "../session/turns.ts";
import { type HookCaller, runCommand } from "./engine.ts";
import type { HookReply } from "./protocol.ts";

/** Before a push or a pull request: the work is proved first, and the call goes ahead only with its proof. */
export async function onPublishing(publication: Publication, caller: HookCaller): Promise<HookReply> {
  const project = await openProject(caller.cwd);
  const { id } = caller.hostSession;
  if (await hasAgentsConfig(project, await joinSession(project, caller.hostSession))) {
    return { type: "deny", reason: `Crucible: Nothing was pushed. Tell the user: ${executorConfigProblem(project)}` };
  }
  if (project.config.enforce === "runs") return { type: "proceed" };
  const { conclusion, output } = await runCommand({ session: id, command: "prove", publication }, caller);
  const unproved = `Crucible: Nothing was pushed, because the work could not be proved. Tell the user: ${output}`;
  const reason = conclusion ? conclusion.toAgent : unproved;
  const toUser = conclusion?.toUser || undefined;
  return reason === undefined ? { type: "proceed", toUser } : { type: "deny", reason, toUser };
}
