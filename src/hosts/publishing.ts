import { existsSync } from "node:fs";
import { gitNow, toText } from "../git/git.ts";
import { UNKNOWN } from "../guard/paths.ts";
import { commandsOfLine, folderOf, publicationOf, type ShellLine } from "../guard/publications.ts";
import type { ShellCommand } from "../guard/shell/read-shell.ts";
import { executorConfigProblem } from "../project/executor-config.ts";
import { openProject } from "../project/project.ts";
import { hasAgentsConfig } from "../session/agents-config.ts";
import { joinSession } from "../session/turns.ts";
import { type ActiveCheckout, activeCheckout, checkoutsNear } from "./active-checkout.ts";
import { type HookCaller, runCommand } from "./engine.ts";
import type { HookReply } from "./protocol.ts";

/** Before a push or a pull request: the work is proved first, and the call goes ahead only with its proof. */
export async function onPublishing(
  lines: ShellLine[],
  caller: HookCaller,
  checkout: ActiveCheckout,
): Promise<HookReply> {
  const { hostSession } = caller;
  const told: string[] = [];
  for (const [root, commands] of await byCheckout(lines, checkout)) {
    const publication = publicationOf(commands, root);
    if (!publication) continue;
    const [own, project] = await Promise.all([openProject(checkout.root), openProject(root)]);
    if (await hasAgentsConfig(own, await joinSession(own, hostSession))) {
      return { type: "deny", reason: `Crucible: Nothing was pushed. Tell the user: ${executorConfigProblem(own)}` };
    }
    // No session has watched another checkout's config, so its word alone does not open the gate.
    if (own.config.enforce === "runs" && project.config.enforce === "runs") continue;
    if ("rule" in publication) return { type: "deny", reason: `Crucible: ${publication.reason}` };
    if (root !== checkout.root) await joinSession(project, hostSession);

    const call = { session: hostSession.id, command: "prove", publication };
    const { conclusion, output } = await runCommand(call, { ...caller, cwd: root });
    const unproved = `Crucible: Nothing was pushed, because the work could not be proved. Tell the user: ${output}`;
    const reason = conclusion ? conclusion.toAgent : unproved;
    if (conclusion?.toUser) told.push(conclusion.toUser);
    if (reason !== undefined) return { type: "deny", reason, toUser: told.join("\n") || undefined };
  }
  return { type: "proceed", toUser: told.join("\n") || undefined };
}

/** The lines' commands, by the checkout that they run in. Those where Crucible is off are left out. */
async function byCheckout(lines: ShellLine[], checkout: ActiveCheckout): Promise<Map<string, ShellCommand[]>> {
  const { disk, root, home } = checkout;
  const aliasOf = (name: string, folder: string): string | undefined => {
    const alias = gitNow({ root: existsSync(folder) ? folder : root }, ["config", "--get", `alias.${name}`]);
    return alias && toText(alias).trim();
  };
  const addsWorktree = lines.some(({ line }) => /\bworktree\s+add\b/.test(line));
  const groups = new Map<string, ShellCommand[]>();
  for (const command of lines.flatMap((line) => commandsOfLine(line, root, aliasOf))) {
    const folder = folderOf(command);
    const isUnknown = folder.includes(UNKNOWN) || (addsWorktree && !existsSync(folder));
    const near = await checkoutsNear(disk, isUnknown ? root : folder, home);
    const found = await activeCheckout(disk, near);
    if (found && found.root === near.here) groups.set(found.root, [...(groups.get(found.root) ?? []), command]);
  }
  return groups;
}
