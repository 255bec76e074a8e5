// The real interactive `claude` in a project of greetings, with a prover that answers when the test lets it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { QUIET_MS } from "../../../machines/session.ts";
import { writeRecord } from "../../../src/project/private-records.ts";
import { checkoutFile } from "../../../src/session/session-files.ts";
import { planText } from "../../support/forge.ts";
import { write } from "./model.ts";
import { copyPlugin } from "./plugin-copies.ts";
import { openTerminal } from "./terminal.ts";

export const DONE = { text: "Done." };

/** A step that writes the script for a word. It is right if the script says that word. */
export const adding = (word, says = word, folder = ".") => write(join(folder, `${word}.sh`), `echo ${says}\n`);

/** A promise, and the function that fulfils it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** Spares the caller the quiet spell before a proof, by putting the last activity in the past. */
export function hurry(root) {
  const checkout = storedIn(root);
  if (checkout.state === "waiting") writeRecord(checkoutFile(root), { ...checkout, activeAt: Date.now() - QUIET_MS });
}

export const storedIn = (root) => JSON.parse(readFileSync(checkoutFile(root), "utf8"));

/** With `roleSeconds`, each role takes that long and every wait is the real one. `onOpen` is given each session's `close`. */
export function greetingsIn(project, { roleSeconds = 0, onOpen = (_close) => {} } = {}) {
  const prover = { held: undefined, briefs: [] as string[], reply: undefined };
  const roles = {
    /** Wants each script that the task names to say its own name. */
    async prover({ firstMessage }) {
      prover.briefs.push(firstMessage);
      await Promise.all([prover.held?.opened, setTimeout(roleSeconds * 1000)]);
      const words = new Set([...firstMessage.matchAll(/Add (\w+)\.sh/g)].map(([, word]) => word));
      const criteria = [...words]
        .filter((word) => firstMessage.includes(`b/${word}.sh`))
        .map(
          (word) =>
            `  - { id: ${word}, claim: It says ${word}, kind: change, run: sh ${word}.sh, expect: { stdout: ${word} } }\n`,
        );
      return {
        json: prover.reply ?? { summary: "Each says its name", plan: planText(`criteria:\n${criteria.join("")}`) },
      };
    },
    "oracle-auditor-3": () => setTimeout(roleSeconds * 1000),
  };
  // The host writes into the folder of a plugin that it is pointed at.
  const plugin = copyPlugin(join(project.home, "plugin"));
  const stored = (root = project.root) => storedIn(root);

  async function open(options = {}, root = project.root) {
    const terminal = await openTerminal(project, { plugin, roles, ...options });
    onOpen(() => terminal.close());
    const times = (pattern) => terminal.history().match(new RegExp(pattern, "g"))?.length ?? 0;
    const session = {
      ...terminal,
      times,
      shows: (pattern, count = 1) => terminal.until(() => times(pattern) >= count),
      /** Plays a turn, agreeing to each dialog, until the model has given its last answer and the turn is over. */
      async play(text, ...steps) {
        await terminal.send(text, ...steps);
        await terminal.settle();
      },
      async hurry() {
        await terminal.until(() => stored(root).state !== "clean");
        if (roleSeconds === 0) hurry(root);
      },
      /** Ends a turn, and returns once its proof is held up in the prover. */
      async intoProof(text, ...steps) {
        const asked = prover.briefs.length;
        prover.held = gate();
        await session.play(text, ...steps);
        await session.hurry();
        await terminal.until(() => prover.briefs.length > asked);
        return prover.held.open;
      },
    };
    return session;
  }
  return {
    ...project,
    prover,
    open,
    stored,
    report: (root = project.root) =>
      JSON.parse(readFileSync(join(root, "evidence/completion-gate/report.json"), "utf8")),
    runs: () => readdirSync(join(project.root, "evidence/runs")).filter((name) => name.endsWith("-prove")),
  };
}
