import { portVariable } from "../../machines/blame.ts";
import type { Contract, Criterion, HttpCriterion, RunCriterion } from "../../machines/schemas/plan.ts";
import { shellWord } from "../shell-word.ts";

type Definition = Criterion | Pick<RunCriterion, "run" | "cwd" | "env">;

/** What a person would type to see what a check saw. It says where that needs something that a pass provides. */
export function commandOf(check: Definition, services: Contract["services"] = {}): string {
  const command = "run" in check ? script(check) : "http" in check ? curl(check) : `cat ${expanding(check.file)}`;
  const needed = Object.entries(services).filter(([name]) => command.includes(portVariable(name)));
  return [
    ...needed.map(([name, { run }]) => `# With this serving on $${portVariable(name)}: ${run.replace(/\s+/g, " ")}`),
    // Left unset, it would stand for the root folder.
    ...(command.includes("SCRATCH") ? ["export SCRATCH=$(mktemp -d)"] : []),
    command,
  ].join("\n");
}

function script({ run, cwd, env = {} }: Pick<RunCriterion, "run" | "cwd" | "env">): string {
  const text = [
    ...(cwd ? [`cd ${expanding(cwd)}`] : []),
    ...Object.entries(env).map(([name, value]) => `export ${name}=${expanding(value)}`),
    run.trimEnd(),
  ].join("\n");
  // It stops where the check did, and neither moves nor ends the shell that it is pasted into.
  return /[\n;]|\b(?:exit|cd|exec)\b/.test(text) ? `(set -eo pipefail\n${text}\n)` : text;
}

function curl({ http: { service, path, method, headers = {}, body } }: HttpCriterion): string {
  const isJson = body !== undefined && typeof body !== "string";
  return [
    "curl -i",
    ...(method ? [`-X ${shellWord(method.toUpperCase())}`] : []),
    ...Object.entries(headers).map(([name, value]) => `-H ${expanding(`${name}: ${value}`)}`),
    ...(body === undefined ? [] : [isJson ? `--json ${shellWord(JSON.stringify(body))}` : `-d ${expanding(body)}`]),
    expanding(`localhost:$${portVariable(service)}${path}`),
  ].join(" ");
}

/** One word, in which the shell fills in variables and runs nothing. */
function expanding(text: string): string {
  return /\$\{?\w/.test(text) ? `"${text.replace(/["\\`]|\$(?!\w|\{\w+\})/g, "\\$&")}"` : shellWord(text);
}
