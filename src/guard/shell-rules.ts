import { isHostSettings, judgeControls, judgePrompt, switchesHooksOff } from "./control-rules.ts";
import { judgeWrite, PROVE_IT_INSTEAD } from "./path-rules.ts";
import { relativeTo, resolvePath, shown } from "./paths.ts";
import { type Denial, denial, type Scope } from "./scope.ts";
import { outputOf } from "./shell/output.ts";
import { effectsOf } from "./shell/writes.ts";
import { readShell, type ShellCommand } from "./shell/read-shell.ts";
import { installedFramework, runsTests } from "./testing/test-commands.ts";
import { testArtifactKind } from "./testing/test-paths.ts";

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
    const found = judgeControls(command) ?? judgeEffects(command, scope, mentionsSwitch) ?? judgeTests(command, scope);
    if (found) return found;
  }
  return tooDeep ? denial("unreadable") : undefined;
}

function judgeEffects(command: ShellCommand, scope: Scope, mentionsSwitch: boolean): Denial | undefined {
  const { program = "", outputs, cwd } = command;
  for (const { path, kind } of effectsOf(command)) {
    const isStartUpFile = /(?:\.(?:bashrc|zshrc|zshenv|profile|bash_profile)|\0claude-env)$/.test(path);
    if (mentionsSwitch && (isStartUpFile || isHostSettings(path))) return denial("off-switch");
    // `cat > file <<EOF` is how a shell writes a file, and `echo ... >> file` how it adds a line.
    const after = path === outputs[0] && /^(?:cat|echo|printf)$/.test(program) && outputOf(command, scope.root);
    const text = after ? { after, isWhole: program === "cat" } : undefined;
    const found = judgeWrite({ path, kind, text }, { ...scope, cwd });
    if (found) return found;
  }
  return undefined;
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
