// The guard denies writes to the config, but cannot see them all. One that got through must not loosen the session's gate.
import { isAgentWriting } from "../../machines/checkout/turns.ts";
import { stateOfConfig } from "../project/controls.ts";
import { endExecution, executorConfigProblem } from "../project/executor-config.ts";
import { CONFIG_PATH, type Repository } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { readCheckout, send } from "./checkout.ts";
import { baseOf, filesChanged, workingTree } from "./marks.ts";
import { sessionOfShell } from "./sessions.ts";

/** Whether the config is one that an agent wrote. A change during a turn that no pull brought is recorded as such. */
export async function hasAgentsConfig(project: Project, checkout = readCheckout(project.root)): Promise<boolean> {
  const { mark, config: before } = checkout;
  const config = stateOfConfig(project);
  if (mark && before !== undefined && before !== config && isAgentWriting(checkout)) {
    const [base, tree] = await Promise.all([baseOf(project, mark), workingTree(project)]);
    if ((await filesChanged(project, base.tree, tree)).includes(CONFIG_PATH)) endExecution(project, before);
    await send(project, "", { type: "config.seen", config });
  }
  return executorConfigProblem(project) !== undefined;
}

/**
 * The user changed or accepted the config from a terminal, perhaps while a turn was under way. The checkout takes it for
 * theirs, unless it knew the config as something other than `before`.
 */
export async function noteUsersConfig(repository: Repository, before?: string): Promise<void> {
  const { root } = repository;
  const checkout = readCheckout(root);
  if (process.env.CRUCIBLE_ROLE || sessionOfShell(root) || !isAgentWriting(checkout)) return;
  if (before === undefined || checkout.config === before)
    await send(repository, "", { type: "config.seen", config: stateOfConfig(repository) });
}
