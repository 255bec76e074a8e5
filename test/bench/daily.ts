// What Crucible adds to six jobs of an ordinary day, in the real interactive `claude`, beside the same job without it.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { hurry, storedIn } from "../hosts/claude-code/background.ts";
import { bash, read, write } from "../hosts/claude-code/model.ts";
import { copyPlugin, withoutMod } from "../hosts/claude-code/plugin-copies.ts";
import { openTerminal } from "../hosts/claude-code/terminal.ts";
import { TASK } from "../support/forge.ts";
import { restOfDay } from "./daily-rest.ts";
import type { Bench } from "./measure.ts";
import { projectIn, range } from "./projects.ts";

const DONE = { text: "Done." };
const greeting = (word) => write("greet.sh", `echo ${word} "$1"\n`);
const FIX = [read("greet.sh"), greeting("goodbye"), DONE];
const LONGEST_MS = 120_000;
const MOST_BYTES = 1000;

/** `most` holds the limits: extra main-model requests, role calls, extra prompts, and evidence files. */
const JOBS = [
  {
    name: "A question",
    most: [0, 0, 0, 0],
    play: (t) => t.turn("What does greet.sh do?", read("greet.sh"), { text: "It greets." }),
  },
  {
    name: "A typo",
    most: [0, 1, 0, 0],
    play: (t) => t.turn("Fix the typo in the README", read("README.md"), write("README.md", "Hello\n"), DONE),
  },
  { name: "A one-line fix", most: [0, 2, 0, 0], bytes: MOST_BYTES, play: (t) => t.turn(TASK, ...FIX) },
  {
    name: "The same, wrong at first",
    most: [1, 3, 0, 0],
    async play(t, isOn, hasMod) {
      const mending = [greeting("goodbye"), DONE];
      if (!isOn || !hasMod)
        return t.turn(TASK, read("greet.sh"), greeting("farewell"), ...(isOn ? [DONE] : []), ...mending);
      await t.turn(TASK, read("greet.sh"), greeting("farewell"), DONE);
      t.steps.push(...mending);
    },
  },
  {
    name: "Five turns under /crucible:pause, then a push",
    most: [0, 2, 0, 0],
    async play(t, isOn) {
      if (isOn) await t.turn("/crucible:pause");
      await t.turn(TASK, read("greet.sh"), greeting("bye"), DONE);
      for (const turn of range(3)) await t.turn(`Try wording number ${turn}`, greeting(`bye${turn}`), DONE);
      await t.turn("Settle on goodbye", greeting("goodbye"), DONE);
      await t.turn("Commit and push", bash("git commit -qam 'Say goodbye'"), bash("git push -q"), DONE);
    },
    isPushed: true,
  },
  {
    name: "/crucible:forge",
    most: [4, 13, 1, 0],
    async play(t, isOn, hasMod) {
      if (!isOn || hasMod) return t.turn(isOn ? `/crucible:forge ${TASK}` : TASK, ...FIX);
      // With no mod there is no dialog, and the user consents by a command.
      await t.turn(`/crucible:forge ${TASK}`);
      t.dialogs.push(t.screen());
      await t.turn("/crucible:approve", ...FIX);
    },
  },
];

export async function* daily({ scratch }: Bench) {
  if (spawnSync("tmux", ["-V"]).status !== 0) {
    console.error("The row daily needs tmux, and is skipped.");
    return;
  }
  const plugins = {
    mod: copyPlugin(join(scratch, "mod")),
    "mods off": withoutMod(copyPlugin(join(scratch, "commands"))),
  };
  for (const [number, job] of JOBS.entries()) {
    const without = await measure(scratch, `plain-${number}`, job, "", false);
    for (const [transport, plugin] of Object.entries(plugins)) {
      const counted = await measure(scratch, `${transport}-${number}`, job, plugin, transport === "mod");
      const added = (key) => counted[key] - without[key];
      const figures = [added("requests"), counted.roleCalls, added("prompts"), counted.files];
      const [requests, calls, prompts, files] = figures;
      const missed =
        figures.filter((figure, index) => figure > job.most[index]).length +
        Number(added("bytes") > (job.bytes ?? Infinity));
      yield {
        name: `${job.name} (${transport}): ${requests} more requests, ${calls} role calls, ${prompts} more prompts, ${files} evidence files, ${added("bytes")} more bytes of conversation`,
        ms: added("ms"),
        ratio: missed,
        unit: "limits missed",
        limit: 0,
      };
    }
  }
  for (const [transport, plugin] of Object.entries(plugins)) {
    const began = performance.now();
    const played = await restOfDay(scratch, `${transport}-day`, plugin);
    yield {
      name: `The rest of the day (${transport})`,
      ms: performance.now() - began,
      ratio: played.length,
      unit: "steps",
    };
  }
}

async function measure(scratch, name, job, plugin, hasMod) {
  const isOn = plugin !== "";
  const config = { assurance: undefined, agents: undefined };
  const project = projectIn(scratch, name, { files: { "README.md": "Helo\n" }, active: isOn, config });
  const git = (...args) => String(project.run("git", ...args)).trim();
  git("init", "-q", "--bare", join(project.home, "remote"));
  git("remote", "add", "origin", join(project.home, "remote"));
  git("push", "-qu", "origin", "HEAD");
  const start = git("rev-parse", "HEAD");
  const terminal = await openTerminal(project, { plugin });
  try {
    await terminal.turn("Good morning", { text: "Good morning." });
    const began = performance.now();
    await job.play(terminal, isOn, hasMod);
    const ms = performance.now() - began;
    while (isOn && storedIn(project.root).state !== "clean") {
      if (performance.now() - began > LONGEST_MS) throw new Error("The work was not proved");
      hurry(project.root);
      await terminal.settle(() => terminal.steps.length > 0 && storedIn(project.root).state !== "mending");
      await setTimeout(500);
    }
    await terminal.turn("Thanks, that is all", { text: "You are welcome." });
    const sizes = terminal
      .mainRequests()
      .map(({ body }) => JSON.stringify((body as { messages }).messages).replaceAll(project.root, "").length);
    if (isOn && job.most[1] > 0) project.run(...(project.crucible(["verify"]).argv as [string]));
    if (job.isPushed && git("rev-parse", "@{upstream}") !== git("rev-parse", "HEAD"))
      throw new Error("Nothing was pushed");
    git("add", "-A");
    return {
      ms,
      requests: sizes.length,
      bytes: sizes.at(-1) - sizes[0],
      roleCalls: terminal.roleRequests().length,
      prompts: terminal.dialogs.length,
      files: git("diff", "--cached", "--name-only", start, "--", "evidence").split("\n").filter(Boolean).length,
    };
  } catch (error) {
    throw new Error(`${job.name} in ${name}: ${String(error)}\n${terminal.screen()}`);
  } finally {
    await terminal.close();
  }
}
