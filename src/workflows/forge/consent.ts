import { canonical } from "../../../machines/forge/amendments.ts";
import { needsExecution } from "../../../machines/forge/conditions.ts";
import { planOf } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { ForgeOptions } from "../../../machines/forge/records.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { FINAL_SEATS, type ForgeRole, ORACLES } from "../../../machines/schemas/roles.ts";
import { describeShellLine } from "../../checks/plan/read-plan.ts";
import { shellLinesOf } from "../../checks/plan/lint.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { redactInstructions } from "../../evidence/redaction.ts";
import { consentKey, consentsIn, recordConsent } from "../../project/consents.ts";
import type { Project } from "../../project/project.ts";
import { needsConsent, willBeConfined } from "../../checks/find-sandbox.ts";
import { unacceptedCommands } from "../../project/accepted-config.ts";
import { ConsentNeeded, Halted } from "../host.ts";
import { type ForgeJob, isBuiltin } from "./job.ts";
import { runnableContract } from "./plan-file.ts";

interface Command {
  shown: string;
  hash: string;
}

/** A forge shows its first plan before it pays for a review, whether or not the commands would be confined. */
export async function getConsent(job: ForgeJob): Promise<ForgeEvent> {
  const { run } = job;
  const { consented, planAgreed, planFile } = run.context.settings.options;
  if (consented || planAgreed || planFile !== undefined) return { type: "consent.given" };
  const contract = runnableContract(run);
  const where = (await willBeConfined(contract)) ? "in a sandbox, on a copy of the project" : exposureOf(contract);
  const heading = `A model wrote ${planOf(run.context).path}. Its commands would run ${where}:`;
  await ask(job, heading, commandsOf(contract), `${callsAhead(run)} agent calls lie ahead if nothing needs a retry.`);
  return { type: "consent.given" };
}

/** Shows, in one question, every command of these contracts that the sandbox would not confine and the user has not seen. */
export async function requireConsent(job: ForgeJob, ...contracts: Contract[]): Promise<void> {
  const { project, context } = job.run;
  const { consented, planFile, session } = context.settings.options;
  const network = contracts.some((contract) => contract.network);
  if (network && session !== undefined) haltIfPrepareIsUnaccepted(project);
  const unseen = await Promise.all(contracts.map((contract) => unconsentedCommands(project, contract)));
  const named = planFile === undefined ? [] : hashesOfPlan(job.run);
  const commands = [...new Map(unseen.flat().map((command) => [command.hash, command])).values()];
  const open = consented ? [] : commands.filter(({ hash }) => !named.includes(hash));
  if (open.length > 0) await ask(job, `A model wrote these commands. They would run ${exposureOf({ network })}:`, open);
  recordConsent(project, hashesOf(commands));
}

/** A hook runs a cloned config's `prepare` only because the sandbox confines it, which an open network would undo. */
function haltIfPrepareIsUnaccepted(project: Project): void {
  const prepare = unacceptedCommands(project).find((line) => line.startsWith("prepare: "));
  if (prepare === undefined) return;
  const reason = `The plan opens the network, and you have not accepted this on this machine:\n  ${prepare}`;
  throw new Halted(reason, "crucible config accept");
}

export async function unconsentedCommands(project: Project, contract: Contract): Promise<Command[]> {
  if (!(await needsConsent(contract))) return [];
  const known = consentsIn(project);
  return commandsOf(contract).filter(({ hash }) => !known.has(hash));
}

/** Consent is only given to what the user can have seen: a halt's commands, or the plan of a forge that stopped early. */
export function awaitsConsent({ status, context }: ForgeState): boolean {
  if (status === "HALTED" && context.halt?.consent) return true;
  const { consented, planAgreed } = context.settings.options;
  const isOpen = status === "HALTED" || status === "IN_PROGRESS";
  return isOpen && context.kind === "forge" && context.plan !== undefined && !consented && !planAgreed;
}

/** Notes that the user agreed to what the run waits for, and returns the options to resume it with. */
export function giveConsent(run: ForgeState): ForgeOptions {
  recordConsent(run.project, run.context.halt?.consent ?? hashesOfPlan(run));
  return { planAgreed: true };
}

async function ask({ run, host }: ForgeJob, heading: string, commands: Command[], closing?: string): Promise<void> {
  const listed = commands.map(({ shown }) => `  ${shown.replaceAll("\n", "\n      ")}`);
  const request = [heading, ...(listed.length > 0 ? listed : ["  (none so far)"]), closing].filter(Boolean).join("\n");
  if (!host.confirm) throw new ConsentNeeded(redactInstructions(request), hashesOf(commands));
  if (!(await host.confirm(request))) throw new ConsentNeeded("The commands were not approved.", hashesOf(commands));
  recordConsent(run.project, hashesOf(commands));
}

function exposureOf({ network }: Pick<Contract, "network">): string {
  return network ? "as you, with the network open" : "as you, with no sandbox";
}

function commandsOf(contract: Contract): Command[] {
  return shellLinesOf(contract).map((line) => ({
    shown: describeShellLine(line),
    hash: consentKey(canonical([line.run, line.check?.cwd, line.check?.env, contract.network])),
  }));
}

function hashesOf(commands: Command[]): string[] {
  return commands.map(({ hash }) => hash);
}

function hashesOfPlan(run: ForgeState): string[] {
  return run.context.plan ? hashesOf(commandsOf(runnableContract(run))) : [];
}

function callsAhead(run: ForgeState): number {
  const executes = needsExecution(run.context) && run.context.settings.options.exec === undefined;
  const ahead: ForgeRole[] = [...ORACLES, ...(executes ? (["executor"] as const) : []), "validator", ...FINAL_SEATS];
  return ahead.filter((role) => !isBuiltin(run, role)).length;
}
