import { join } from "node:path";
import { UserError } from "../errors.ts";
import { RULES_PATH } from "../git/checkout.ts";
import { isTaken, requireWritable, template, writeRaw } from "./files.ts";
import { readSettings, settingsWithHooks } from "./settings.ts";
import { writeWithFolders } from "../process/writing.ts";

const READING = "Read, Grep, Glob";
const CITING = "Cite `path:lines` for every claim. You did not write this work, and you change none of it.";

export const AGENT_ROLES = {
  analyst: { tools: READING, duty: "Find the code that the task concerns, and report how it fits together." },
  researcher: {
    tools: `${READING}, WebFetch`,
    duty: "Find the documentation that the task depends on, and quote it with its source.",
  },
  planner: {
    tools: READING,
    duty: "Turn the task into steps, and into criteria that a command can check. Do not judge your own plan.",
  },
  executor: {
    tools: `${READING}, Edit, Write, Bash`,
    duty: "Carry out the plan. Report what you changed, and leave the verdict to others.",
  },
  validator: { tools: `${READING}, Bash`, duty: `Run the real system, and report what it printed. ${CITING}` },
  reviewer: { tools: READING, duty: `Judge the change, and answer PASS or FAIL. ${CITING}` },
  oracle: {
    tools: READING,
    duty: `Judge whether the evidence covers the task, and answer APPROVE or BLOCK. ${CITING}`,
  },
};

export const HOOK_EVENTS = [
  "SessionStart",
  "SessionEnd",
  "UserPromptSubmit",
  "UserPromptExpansion",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "PostToolUseFailure",
  "PostToolBatch",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "StopFailure",
  "Notification",
  "PreCompact",
] as const;

const SETTINGS = ".claude/settings.json";
const skillPath = (name: string): string => `.claude/skills/${name}/SKILL.md`;
const commandPath = (name: string): string => `.claude/commands/${name}.md`;

/** Each scaffold returns the project-relative paths that it wrote, the one to edit first. */
export function newSkill(root: string, name: string, description = `Use when the user asks for ${name}.`): string[] {
  const text = template("scaffolds/skill.md", { name, description: quoted(description) });
  return create(root, name, text, [skillPath(name), commandPath(name)]);
}

export function newCommand(root: string, name: string, description = `Run ${name}`): string[] {
  const text = template("scaffolds/command.md", { name, description: quoted(description) });
  return create(root, name, text, [commandPath(name), skillPath(name)]);
}

export function newAgent(root: string, name: string, role: keyof typeof AGENT_ROLES, description?: string): string[] {
  const values = {
    name,
    role,
    description: quoted(description ?? `This project's own ${role}.`),
    ...AGENT_ROLES[role],
  };
  return create(root, name, template("scaffolds/agent.md", values), [`.claude/agents/${name}.md`]);
}

export function newRule(root: string, name: string, text = "Say here what the agent must do, and why."): string[] {
  return create(root, name, template("scaffolds/rule.md", { name, text }), [`${RULES_PATH}/${name}.md`]);
}

export function newHook(root: string, name: string, event: string, matcher: string | undefined): string[] {
  const path = `.claude/hooks/${name}.sh`;
  const group = { matcher, hooks: [{ type: "command", command: `"$CLAUDE_PROJECT_DIR"/${path}` }] };
  const file = join(root, SETTINGS);
  const { hooks = {} } = readSettings(file);
  const groups = hooks[event] ?? [];
  const isThere = groups.some((known) => JSON.stringify(known) === JSON.stringify(group));
  requireWritable(file);
  create(root, name, template("scaffolds/hook.sh", { name, event }), [path], 0o777);
  if (!isThere) writeRaw(file, settingsWithHooks(file, { ...hooks, [event]: [...groups, group] }));
  return [path, SETTINGS];
}

/** As one YAML string. Some readers end the front matter at any three hyphens. */
function quoted(text: string): string {
  return JSON.stringify(text).replaceAll("---", String.raw`\x2D\x2D\x2D`);
}

/** Writes the first of `paths` if all are free: a skill and a command of one name would hide each other. */
function create(root: string, name: string, text: string, paths: [string, ...string[]], mode = 0o666): string[] {
  if (name.length > 64 || !/^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name)) {
    throw new UserError("A name is up to 64 lower-case letters, digits and single hyphens, such as release-notes.");
  }
  const taken = paths.find((path) => isTaken(join(root, path)));
  if (taken) throw new UserError(`${taken} exists already, and was left as it is. Choose another name.`);
  writeWithFolders(join(root, paths[0]), text, { flag: "wx", mode });
  return [paths[0]];
}
