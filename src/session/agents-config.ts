// The guard denies writes to the config, but cannot see them all. One that got through must not loosen the session's gate.
import { CONFIG_PATH } from "../project/config.ts";
import { endExecution, executorConfigProblem } from "../project/executor-config.ts";
import type { Project, Repository } from "../project/project.ts";
import { filesChanged } from "./changes.ts";
import { baseOf, workingTree } from "./marks.ts";
import { stateOfConfig } from "./session-marks.ts";
import { hasWritten, type Session, sessionOfShell, sessionsIn, updateSession } from "./sessions.ts";

/** Whether the config is one that an agent wrote. A change in this turn that no pull brought is recorded as such. */
export async function hasAgentsConfig(project: Project, session: Session): Promise<boolean> {
  const config = stateOfConfig(project);
  if (session.config !== undefined && session.config !== config && hasWritten(project.root, session.id)) {
    const [base, tree] = await Promise.all([baseOf(project, session.mark), workingTree(project, true)]);
    if ((await filesChanged(project, base.tree, tree)).includes(CONFIG_PATH)) endExecution(project, session.config);
    updateSession(project.root, session, { config });
  }
  return executorConfigProblem(project) !== undefined;
}

/**
 * The user changed or accepted the config from a terminal, perhaps while a turn was under way. A session that knew it
 * as `before` takes it for theirs, and with no `before` every session does.
 */
export function noteUsersConfig(repository: Repository, before?: string): void {
  const { root } = repository;
  if (process.env.CRUCIBLE_ROLE || sessionOfShell(root)) return;
  const config = stateOfConfig(repository);
  for (const session of sessionsIn(root)) {
    const knewIt = before === undefined || session.config === before;
    if (knewIt && hasWritten(root, session.id)) updateSession(root, session, { config });
  }
}
