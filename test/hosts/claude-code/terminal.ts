// The real interactive `claude` in a tmux of its own, with its default permissions and a scripted model.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { claudeEnvironment } from "../../support/agent-programs.ts";
import { writeFiles } from "../../support/project.ts";
import { scriptedAnthropic } from "../../support/scripted-anthropic.ts";
import { CONSENT } from "./host.ts";
import { roleOf, sessionModel } from "./model.ts";

const POLL_MS = 100;
const QUIET_POLLS = 6;
const DEADLINE_MS = 150_000;
const DIALOG = /Do you want to|Would you like to proceed|enter to select/i;
const AT_WORK = /esc to interrupt|^\S \S+…/m;

export async function openTerminal(
  { root, home },
  { plugin = "", roles = {}, env: more = {}, flags = [] as string[] } = {},
) {
  const model = sessionModel(roles);
  const server = await scriptedAnthropic(model.script, () => {});
  const env = { ...claudeEnvironment(home, server.url), TERM: "xterm-256color", ...CONSENT, ...more };
  writeFiles(home, {
    ".claude/.claude.json": JSON.stringify({
      hasCompletedOnboarding: true,
      theme: "dark",
      customApiKeyResponses: { approved: ["dummy"], rejected: [] },
      projects: { [root]: { hasTrustDialogAccepted: true } },
    }),
  });
  const folder = mkdtempSync(join(tmpdir(), "crucible-tmux-"));
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(folder, "socket"), ...args], { env, encoding: "utf8" });
  const given = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  // Auto mode cannot run against a scripted server. This mode asks before every edit and every command that writes.
  const claude = ["claude", "--permission-mode", "manual", ...(plugin ? ["--plugin-dir", plugin] : []), ...flags];
  tmux("new-session", "-d", "-x", "110", "-y", "60", "-c", root, "env", "-i", ...given, ...claude);

  const pid = tmux("display-message", "-p", "#{pane_pid}").trim();
  const screen = () => tmux("capture-pane", "-p").trimEnd();
  const press = (key) => tmux("send-keys", key);
  async function until(isReached: (shown: string) => unknown) {
    const deadline = Date.now() + DEADLINE_MS;
    while (!(await isReached(screen()))) {
      if (Date.now() > deadline) throw new Error(`The session did not get there:\n${screen()}`);
      await setTimeout(POLL_MS);
    }
  }
  const met = new Set<string>();
  const terminal = {
    ...model,
    screen,
    press,
    until,
    /** The dialogs that were answered, each with its first choice. */
    dialogs: [] as string[],
    mainRequests: () => server.requests.filter((request) => !roleOf(request) && request.tools.length > 0),
    roleRequests: () => server.requests.filter(roleOf),
    /** Types a message, which the model is to answer with `steps`. */
    async send(text, ...steps) {
      model.steps.push(...steps);
      tmux("send-keys", "-l", text);
      await until((shown) => shown.includes(text.slice(0, 40)));
      await setTimeout(2 * POLL_MS);
      press("Enter");
    },
    /** Agrees to whatever is asked until the session is at rest, or has come as far as the caller wants. */
    async settle(isFarEnough = () => false) {
      let [quiet, last] = [0, ""];
      await until(async (withClocks) => {
        // A proof in the background keeps clocks running on a screen that is at rest.
        const shown = withClocks.replace(/(?:\d+m ?)?\d+s\b/g, "");
        const dialog = DIALOG.exec(shown)?.[0];
        if (dialog && shown === last) {
          // A key that comes as the dialog opens is ignored, so one dialog may be met more than once.
          const id = `${model.heard.length} ${dialog}`;
          if (!met.has(id)) terminal.dialogs.push(shown);
          met.add(id);
          // A plan's first choice would switch to auto mode.
          press(/1\. .*auto mode/.test(shown) ? "2" : "Enter");
          await setTimeout(5 * POLL_MS);
        }
        quiet = shown === last && !AT_WORK.test(shown) && !DIALOG.test(shown) ? quiet + 1 : 0;
        last = shown;
        return isFarEnough() || (quiet >= QUIET_POLLS && model.steps.length === 0);
      });
    },
    async turn(text, ...steps) {
      await terminal.send(text, ...steps);
      await terminal.settle();
    },
    /** All that has been on the screen, with wrapped lines joined. */
    history: () => tmux("capture-pane", "-p", "-J", "-S", "-"),
    draft: (text) => tmux("send-keys", "-l", text),
    pid,
    async close() {
      spawnSync("tmux", ["-S", join(folder, "socket"), "kill-server"], { env });
      // It writes to its home until it has gone.
      for (
        let polls = 0;
        polls < 50 && /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout.toString());
        polls++
      ) {
        await setTimeout(POLL_MS);
      }
      server.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await until((shown) => /for shortcuts|manual mode|plan mode/i.test(shown)).catch(async (error) => {
    await terminal.close();
    throw error;
  });
  return terminal;
}
