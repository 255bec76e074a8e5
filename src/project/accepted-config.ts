// Which commands of a project's config its user has agreed to. Kept outside the project, so that no clone brings it along.
import * as z from "zod";
import type { Config } from "../../machines/schemas/config.ts";
import { sha256 } from "../hash.ts";
import { consentFile } from "./consents.ts";
import { readRecord, writeRecord } from "./private-records.ts";
import type { Repository } from "../git/checkout.ts";

export const ACCEPT_COMMAND = "crucible config accept";

/** Hashes, because a command may hold a key. */
const recordSchema = z.object({ commands: z.array(z.string()) });

type Configured = Repository & { config: Config };

/** All that a config can make Crucible start or allow, each as a line to show the user. */
function commandsOf({ agents, verifier, prepare, checks = {}, services = {}, executorTools }: Config): string[] {
  const backends = [...Object.values(agents), verifier].filter((backend) => backend.startsWith("cmd:"));
  return [
    ...new Set(backends),
    ...(prepare === undefined ? [] : [`prepare: ${prepare}`]),
    ...Object.entries(services).map(
      ([name, { run, ready }]) =>
        `service ${name}: ${run}${typeof ready === "object" ? `, ready on: ${ready.run}` : ""}`,
    ),
    ...Object.entries(checks).flatMap(([name, check]) => {
      if (check === null) return [];
      const { run, network, needs = [] } = typeof check === "string" ? { run: check } : check;
      return `check ${name}${[...(network ? ["the network"] : []), ...needs].map((given) => `, with ${given}`).join("")}: ${run}`;
    }),
    ...executorTools.map((rule) => `executor tool: ${rule}`),
  ];
}

/** Those that a hook must not start outside the sandbox. */
export function unacceptedCommands(project: Configured): string[] {
  const accepted = new Set(acceptedIn(project));
  return commandsOf(project.config).filter((command) => !accepted.has(sha256(command)));
}

/** False in a clone where the user has accepted no config yet, even one that names no command. */
export function isConfigAccepted(project: Configured): boolean {
  return acceptedIn(project) !== undefined && unacceptedCommands(project).length === 0;
}

/** Earlier commands stay accepted, so that moving between branches asks for nothing. An agent in a role accepts none. */
export function acceptConfig(project: Configured): void {
  if (process.env.CRUCIBLE_ROLE) return;
  const commands = new Set([...(acceptedIn(project) ?? []), ...commandsOf(project.config).map((line) => sha256(line))]);
  writeRecord(recordPath(project), { commands: [...commands] });
}

function acceptedIn(repository: Repository): string[] | undefined {
  return readRecord(recordPath(repository), recordSchema)?.commands;
}

function recordPath(repository: Repository): string {
  return `${consentFile(repository, "accepted")}.json`;
}
