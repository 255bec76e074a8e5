// A cloned project must not be able to run its own commands through a hook.
import { UserError } from "../errors.ts";
import { names } from "../guard/words.ts";
import { isConfigAccepted, unacceptedCommands } from "../project/accepted-config.ts";
import type { Project } from "../project/project.ts";
import { willBeConfined } from "../checks/find-sandbox.ts";
import { CONFIG_PATH } from "../git/checkout.ts";

/** These start nothing that a config names, or are the ways to accept one. Any other command is held to the rule. */
const HARMLESS = names(`abandon config disable doctor enable evidence-indexing explain fix graph pause prune report
  session-log-audit setup status verify`);

export function mayStartCommands(command: string, argv: string[]): boolean {
  return !HARMLESS.has(command) || argv.includes("--replay");
}

/** Throws if a hook that ran the command could start something outside the sandbox that the user has not accepted. */
export async function requireAccepted(project: Project, command: string): Promise<void> {
  const exposed = await exposedCommands(project);
  if (exposed.length === 0) return;
  const problem = `${CONFIG_PATH} would have a hook run these outside the sandbox, and you have not accepted it on this machine:`;
  const remedy = `If you trust them, type /crucible:config accept, and then /crucible:${command === "next" ? "prove" : command}.`;
  throw new UserError(`${[problem, ...exposed].join("\n  ")}\n${remedy}`);
}

async function exposedCommands(project: Project): Promise<string[]> {
  if (isConfigAccepted(project)) return [];
  const { checks, tests, prepare: _, services: __, ...others } = project.config;
  const opensNetwork = Object.values(checks ?? {}).some((check) => typeof check !== "string" && check?.network);
  if (await willBeConfined({ network: opensNetwork }))
    return unacceptedCommands({ ...project, config: { ...others, tests } });
  const runsOwnSuite = checks === undefined && tests !== "forbid";
  return [...unacceptedCommands(project), ...(runsOwnSuite ? ["the test suite that the project declares"] : [])];
}
