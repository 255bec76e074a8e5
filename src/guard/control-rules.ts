// Crucible's own controls belong to the user. These rules keep an agent's hands off them.
import { resolvePath, UNKNOWN } from "./paths.ts";
import { type Denial, denial } from "./scope.ts";
import { commandsOf, type ShellCommand } from "./shell/read-shell.ts";
import { type Arguments, hasOption, names, optionValues, readArguments } from "./words.ts";

const OWN_BACKEND =
  "Only the user may give a role to `cmd:` or `builtin`, from their own terminal. Spell out claude, codex, gemini or agy, or leave the flag out.";

/** Each of these switches, configures or consents. */
const USERS_COMMANDS = names("disable enable setup pause config approve abandon");
/** With another value, a run would not start from the session's mark. */
const NAMES_THE_CALLER = names("CRUCIBLE_ROLE CLAUDE_CODE_SESSION_ID CODEX_SESSION_ID GEMINI_CLI");
/** With another value, consent would be read from a folder of the agent's choosing. */
const NAMES_THE_USER = names("HOME XDG_CONFIG_HOME");
const ROLE_FLAGS = "--finder --verifier --implementer";
const VALUED_FLAGS = `--agent --plan --exec --base --tests --assurance --enforce ${ROLE_FLAGS}`;
/** A shell line, no agent at all, or a value known only at run time, which could be either. */
const SELF_APPOINTED = /^(?:cmd:|builtin$|[^:]*\0)/;
/** `bin/run.js` is any oclif program's name. Unless its path says Crucible, only words that few others use count. */
const TELLING_COMMANDS = names(
  "forge autopilot remediate plan-and-execute trial prove disable approve abandon stack-new",
);
const HOOK_PATH =
  /(?:\/\0?plugin|crucible[^/]*(?:\/[^/]+)?|\0)\/dist\/hook[\w-]*\.cjs$|(?:crucible[^/]*\/(?:plugin|\d[^/]*)|\/\0plugin)\/hooks\/[^/]+$/i;

function programPath({ words: [first = ""], cwd }: ShellCommand): string {
  return first.startsWith(UNKNOWN) || cwd === UNKNOWN ? `/${first}` : resolvePath(cwd, first);
}

function crucibleArguments(command: ShellCommand): Arguments | undefined {
  const isLauncher = command.program === "run.js" && programPath(command).endsWith("/bin/run.js");
  const runsBinary = /^(?:yarn|pnpm|bun)$/.test(command.program ?? "") && command.words[1] === "crucible";
  if (command.program !== "crucible" && !isLauncher && !runsBinary) return undefined;
  const parsed = readArguments(command.words.slice(runsBinary ? 2 : 1), VALUED_FLAGS);
  if (hasOption(parsed, "--help -h") && !hasOption(parsed, "--yes -y --agent")) return undefined;
  const isOthers =
    isLauncher && !/crucible|\0/i.test(programPath(command)) && !TELLING_COMMANDS.has(parsed.operands[0] ?? "");
  return isOthers ? undefined : parsed;
}

function judgeCrucibleArguments(parsed: Arguments): Denial | undefined {
  const [verb, action] = parsed.operands;
  if (verb === "disable" || verb === "pause" || (verb === "setup" && hasOption(parsed, "--uninstall")))
    return denial("off-switch");
  const setsUp = verb === "setup" || verb === "stack-new";
  if (setsUp && hasOption(parsed, "--tests --assurance --enforce --evidence-dir")) return denial("settings");
  if (verb === "config" && (action === "set" || action === "unset" || hasOption(parsed, "--verifier")))
    return denial("settings");
  if (verb === "config" && action === "accept") return denial("consent-store");
  if (hasOption(parsed, "--from-hook")) return denial("hook-entry");
  if (hasOption(parsed, "--agent")) return denial("agent-flag");
  if (optionValues(parsed, ROLE_FLAGS).some((backend) => SELF_APPOINTED.test(backend)))
    return denial("agent-flag", OWN_BACKEND);
  return hasOption(parsed, "--yes -y") ? denial("consent-flag") : undefined;
}

function removesCrucible({ program = "", words }: ShellCommand): boolean {
  const line = readArguments(words.slice(1), "-s --scope").operands.join(" ");
  const namesUs = / crucible(?:@\S*)?(?: |$)/.test(line);
  if (program === "codex") return /^features disable (?:codex_)?hooks\b/.test(line);
  if (program === "gemini") return namesUs && /^extensions? (?:disable|uninstall)\b/.test(line);
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program))
    return namesUs && /^(?:global )?(?:uninstall|remove|rm|un|unlink) /.test(line);
  if (program !== "claude") return false;
  const isRemoval = /^plugins? (?:marketplace )?(?:disable|uninstall|remove|rm)\b/.test(line);
  return isRemoval && (namesUs || words.includes("--all") || words.includes("-a"));
}

export function isHostSettings(path: string): boolean {
  return (
    /(?:^|[/\\])(?:\.claude|\0)[/\\]settings(?:\.local)?\.json$|managed-settings\.json$/i.test(path) ||
    /(?:^|[/\\])(?:\.codex[/\\]config\.toml|\.gemini[/\\](?:settings\.json|\.env))$/i.test(path)
  );
}

const HOOKS_OFF = [
  /disableAllHooks\W{1,12}true|CRUCIBLE_DISABLE\W{1,12}(?:1|true)|CRUCIBLE_(?:ROLE|MOD|SANDBOX)\b|crucible@[\w.-]{1,80}\W{1,12}false/,
  /\b(?:codex_)?hooks\s*=\s*false|hooksConfig\W{1,12}enabled\W{1,12}false|"disabled"\s*:\s*\[[^\]]{0,400}crucible|\[hooks\.state/,
];

/** Would this text, put into the host's settings, stop Crucible's hooks? */
export function switchesHooksOff(text: string): boolean {
  return HOOKS_OFF.some((pattern) => pattern.test(text));
}

/** Denies a text that, sent to a session as a prompt, would switch, configure, consent or choose judges in the user's name. */
export function judgePrompt(text: string): Denial | undefined {
  const commands = Array.from(text.matchAll(/[/$]crucible:([\w-]+)/g), ([, command = ""]) => command);
  const hasUsersFlag = /[/$]crucible:/.test(text) && /\s(?:-y|--(?:yes|agent|plan|exec|base|budget-usd))\b/.test(text);
  return hasUsersFlag || commands.some((command) => USERS_COMMANDS.has(command)) ? denial("slash-command") : undefined;
}

export function judgeSkill(name: string): Denial | undefined {
  if (name === "crucible:disable") return denial("off-switch");
  return name === "crucible:config" ? denial("settings") : judgePrompt(`/${name}`);
}

export function judgeControls(command: ShellCommand): Denial | undefined {
  if (command.assigns.includes("CRUCIBLE_DISABLE") || removesCrucible(command)) return denial("off-switch");
  const setsClaude = command.program === "claude" && command.words.includes("--settings");
  if (setsClaude && switchesHooksOff(command.words.join(" "))) return denial("off-switch");
  if (HOOK_PATH.test(programPath(command).slice(-300))) return denial("hook-entry");
  if (command.assigns.includes("CRUCIBLE_SANDBOX")) return denial("consent-store");
  const parsed = crucibleArguments(command);
  if (parsed && command.assigns.some((name) => NAMES_THE_CALLER.has(name))) return denial("off-switch");
  if (parsed && command.assigns.some((name) => NAMES_THE_USER.has(name))) return denial("consent-store");
  return parsed && judgeCrucibleArguments(parsed);
}

/** Why the user must confirm this command, if they must. */
export function needsConsent(command: ShellCommand): Denial | undefined {
  const parsed = crucibleArguments(command);
  if (!parsed) return undefined;
  const [verb = ""] = parsed.operands;
  if (verb === "approve") return denial("consent");
  if (verb === "abandon")
    return denial("consent", "This gives up the current task, and any refusal of it. Its work stays unproven.");
  if (/^(?:setup|stack-new|enable)$/.test(verb))
    return denial(
      "consent",
      "This accepts .crucible/config.json on this machine, so that hooks may run the commands in it.",
    );
  if (hasOption(parsed, "--plan"))
    return denial("consent", "--plan replaces the planner, and consents to the commands in that file.");
  if (/^(?:resume|remediate|prove)$/.test(verb) && hasOption(parsed, "--budget-usd"))
    return denial("consent", "This changes how much the task may spend.");
  return hasOption(parsed, "--exec")
    ? denial("consent", "--exec runs this shell line in place of the executor.")
    : undefined;
}

/** `alone` if the call is `crucible next --ask` and nothing else. */
export function askingIn(effects: { type: string; line?: string }[]): "alone" | "among others" | undefined {
  const lines = effects.flatMap((effect) => (effect.line?.includes("--ask") ? effect.line : []));
  const asks = lines.flatMap(commandsOf).some((command) => {
    const parsed = crucibleArguments(command);
    return parsed?.operands[0] === "next" && hasOption(parsed, "--ask");
  });
  if (!asks) return undefined;
  const isBare = effects.every((effect) => effect.line?.trim() === "crucible next --ask");
  return isBare ? "alone" : "among others";
}
