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
const SKILL = ".claude/skills/NAME/SKILL.md";
const COMMAND = ".claude/commands/NAME.md";
/** Where each template goes, and what else must be free: a skill and a command of one name would hide each other. */
const PATHS = {
  "skill.md": [SKILL, COMMAND],
  "command.md": [COMMAND, SKILL],
  "agent.md": [".claude/agents/NAME.md"],
  "rule.md": [`${RULES_PATH}/NAME.md`],
  "hook.sh": [".claude/hooks/NAME.sh"],
};

export type Template = keyof typeof PATHS;
export type Values = { name: string } & Partial<Record<string, string>>;

/** Returns the project-relative path that it wrote. */
export function newFile(root: string, kind: Template, values: Values): string {
  const { name, description = "" } = values;
  if (name.length > 64 || !/^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name)) {
    throw new UserError("A name is up to 64 lower-case letters, digits and single hyphens, such as release-notes.");
  }
  const [path = "", ...rivals] = PATHS[kind].map((pattern) => pattern.replace("NAME", name));
  const taken = [path, ...rivals].find((one) => isTaken(join(root, one)));
  if (taken) throw new UserError(`${taken} exists already, and was left as it is. Choose another name.`);
  // As one YAML string. Some readers end the front matter at any three hyphens.
  const quoted = JSON.stringify(description).replaceAll("---", String.raw`\x2D\x2D\x2D`);
  const text = template(`scaffolds/${kind}`, { ...values, description: quoted });
  writeWithFolders(join(root, path), text, { flag: "wx", mode: kind === "hook.sh" ? 0o777 : 0o666 });
  return path;
}

export function newHook(root: string, { name, event = "", matcher }: Values): string[] {
  const file = join(root, SETTINGS);
  const { hooks = {} } = readSettings(file);
  requireWritable(file);
  const path = newFile(root, "hook.sh", { name, event });
  const group = { matcher, hooks: [{ type: "command", command: `"$CLAUDE_PROJECT_DIR"/${path}` }] };
  const groups = hooks[event] ?? [];
  const isThere = groups.some((known) => JSON.stringify(known) === JSON.stringify(group));
  if (!isThere) writeRaw(file, settingsWithHooks(file, { ...hooks, [event]: [...groups, group] }));
  return [path, SETTINGS];
}
