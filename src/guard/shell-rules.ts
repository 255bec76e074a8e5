import { isHostSettings, judgeControls, judgePrompt, OFF_SWITCH, switchesHooksOff } from "./control-rules.ts";
import { judgePath, judgeText, PROVE_IT_INSTEAD } from "./path-rules.ts";
import { relativeTo, resolvePath, shown } from "./paths.ts";
import type { Denial, Scope } from "./scope.ts";
import { outputOf } from "./shell/output.ts";
import { effectsOf } from "./shell/writes.ts";
import { readShell, type ShellCommand } from "./shell/read-shell.ts";
import { installedFramework, runsTests } from "./testing/test-commands.ts";
import { testArtifactKind } from "./testing/test-paths.ts";

const TOO_DEEP: Denial = {
  rule: "unreadable",
  reason: "This line nests commands too deeply to be judged. Split it into simpler commands.",
};

/** Why the shell line may not run, if it may not. Paths outside the project, or known only at run time, are not judged. */
export function judgeShell(
  line: string,
  scope: Scope,
  { commands, tooDeep } = readShell(line, scope),
): Denial | undefined {
  const prompted = commands.some(({ program = "" }) => /^(?:claude|codex|gemini)$/.test(program)) && judgePrompt(line);
  if (prompted) return prompted;
  const mentionsSwitch = switchesHooksOff(line);
  for (const command of commands) {
    const denial = judgeControls(command) ?? judgeEffects(command, scope, mentionsSwitch) ?? judgeTests(command, scope);
    if (denial) return denial;
  }
  return tooDeep ? TOO_DEEP : undefined;
}

function judgeEffects(command: ShellCommand, scope: Scope, mentionsSwitch: boolean): Denial | undefined {
  for (const effect of effectsOf(command)) {
    const isStartUpFile = /(?:\.(?:bashrc|zshrc|zshenv|profile|bash_profile)|\0claude-env)$/.test(effect.path);
    if (mentionsSwitch && (isStartUpFile || isHostSettings(effect.path))) return OFF_SWITCH;
    const denial = judgePath(effect, { ...scope, cwd: command.cwd });
    if (denial) return denial;
  }
  return judgeSpelledOutText(command, { ...scope, cwd: command.cwd });
}

/** `cat > file <<EOF` is how a shell writes a file, and `echo ... >> file` how it adds a line. */
function judgeSpelledOutText(command: ShellCommand, scope: Scope): Denial | undefined {
  const { program = "", outputs } = command;
  const [path] = outputs;
  if (path === undefined || !/^(?:cat|echo|printf)$/.test(program)) return undefined;
  return judgeText(path, { after: outputOf(command, scope.root) ?? "", isWhole: program === "cat" }, scope);
}

function judgeTests(command: ShellCommand, scope: Scope): Denial | undefined {
  if (scope.tests === "allow") return undefined;
  const framework = installedFramework(command);
  if (framework !== undefined) {
    return {
      rule: "test-install",
      reason: `${framework} is a test framework, which this project does not let you add (tests: ${scope.tests}). ${PROVE_IT_INSTEAD}`,
    };
  }
  if (scope.tests === "run" || !(runsTests(command) || runsTestFile(command, scope))) return undefined;
  return {
    rule: "test-run",
    reason: `\`${shown(command.words.join(" "))}\` runs tests, which this project does not accept (tests: forbid). ${PROVE_IT_INSTEAD}`,
  };
}

/** `python test_api.py`, `python -m tests.test_api`, `node src/cart.test.js`. A shell script is not a framework, wherever it is kept. */
function runsTestFile({ program, words, cwd }: ShellCommand, scope: Scope): boolean {
  const file = words[program === "bun" ? 1 : 0] ?? "";
  if (/^tests?\.test_\w+$/.test(file)) return true;
  if (!/\.(?:py|rb|php|[cm]?[jt]sx?)$/.test(file)) return false;
  const path = relativeTo(resolvePath("/", scope.root), resolvePath(cwd, file));
  return path !== undefined && testArtifactKind(path) === "test file" && !scope.isProduct?.(path);
}
