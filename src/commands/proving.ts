import { Args, Flags } from "@oclif/core";
import type { Report } from "../../machines/schemas/report.ts";
import { clearForPublishing } from "../app/publishing.ts";
import { UserError } from "../errors.ts";
import type { Publication } from "../guard/publications.ts";
import { send } from "../session/checkout.ts";
import { conclusionOf, publishingConclusion } from "../views/session-conclusion.ts";
import { command, print, projectHere, valueFlag } from "./support/base.ts";
import { callingSession, driving, drivingCommand, forging, notesOn, proving } from "./support/driving.ts";
import { attemptFlags, optionsFrom } from "./support/forge-flags.ts";
import { hookCall, tellHook } from "./support/hook-call.ts";

const { exec: _, ...provingFlags } = attemptFlags;

export const proveCommand = drivingCommand({
  summary: "Judge work that is already done",
  description:
    "By default that is whatever no proof covers: a session's unproven work, or else the change since the branch left the trunk; on the trunk, the uncommitted change. " +
    "It continues a halted proof, retries refused work and renews a verdict after a rebase. Another task takes refused work in, with its checks. " +
    "Exits 0 when the run is COMPLETE, 2 when it is REFUSED, 3 when it is HALTED and can be resumed, and 1 on bad input or with nothing to prove.",
  examples: ['crucible prove "Fix the date parser"', "crucible prove", "crucible prove --base v1.4.0"],
  args: {
    task: Args.string({
      description: "What the work was meant to do. By default the conversation says, or the commits' messages",
    }),
  },
  flags: {
    ...provingFlags,
    plan: valueFlag("FILE", "Use this plan in place of the prover, and consent to its commands"),
    base: valueFlag("REF", "Judge the change since this commit, or since HEAD left this branch"),
  },
  async run({ args, flags }): Promise<Report | undefined> {
    if (hookCall?.publication) return beforePublishing(hookCall.publication);
    const { task = "" } = args;
    return forging(
      (project) => ({ type: "prove", task, options: optionsFrom(project, flags), base: flags.base }),
      "There is nothing to prove: no file has changed that a proof does not cover. To judge commits, give --base REF.",
    );
  },
});

async function beforePublishing(publication: Publication): Promise<undefined> {
  const { outcome, obstacle } = await driving((project, caller) => clearForPublishing(project, publication, caller));
  const proof = outcome && conclusionOf(outcome, await notesOn(outcome));
  await tellHook(publishingConclusion(proof, obstacle));
}

export const approveCommand = drivingCommand({
  summary: "Consent to a model's commands or accept failing tests, and continue the run",
  description:
    "Consent also covers the task's later corrections, probes and delta plans. Failures are accepted by name, on this machine.",
  examples: ["crucible approve"],
  run: () => forging(() => ({ type: "approve", proof: hookCall?.proof })),
});

export const pauseCommand = command({
  summary: "Typed in a session: let turns end without a proof, until /crucible:prove",
  description:
    "A proof under way halts. The guard stays on, and a push still needs a proof. For every session, use `crucible config set enforce push`.",
  examples: [{ description: "Typed as /crucible:pause. A terminal has no turns to pause", command: "crucible pause" }],
  async run(): Promise<{ isPaused: true }> {
    const project = await projectHere();
    const session = hookCall && callingSession(project);
    if (!session) {
      throw new UserError(
        "Only the user can pause, by typing /crucible:pause in a session where Crucible is on. For every session: crucible config set enforce push",
      );
    }
    await send(project, session.id, { type: "user.paused" });
    print(
      "Crucible is paused. Turns end without a proof until you type /crucible:prove. A push is still proved first.",
    );
    return { isPaused: true };
  },
});

export const nextCommand = drivingCommand({
  summary: "For the agent in a session: prove the work now, or end the turn on a question",
  description:
    "Continues the session's run, or proves its unproven work, and waits for the verdict. The hooks see to that by themselves after a turn.",
  examples: ["crucible next --ask", 'crucible next --cannot "The API key for the sandbox is missing"'],
  flags: {
    ask: Flags.boolean({
      description:
        "Let this turn end unproven, to put a question to the user. It has no effect where nobody can answer",
      exclusive: ["cannot"],
    }),
    cannot: valueFlag("REASON", "Say why the plan cannot be carried out, which halts the run"),
  },
  async run({ flags }): Promise<Report | { overall: "ASKING" | "NOTHING_TO_PROVE" }> {
    if (flags.ask) return ask();
    if (!callingSession(await projectHere())) {
      throw new UserError(
        process.env.CLAUDE_CODE_SESSION_ID
          ? "Crucible's hooks are not at work in this session. The user can start them with /crucible:enable, and /crucible:doctor says what is missing."
          : "This command is for the agent in a session. In a terminal, use `crucible prove` or `crucible resume`.",
      );
    }
    const report = await proving(() => ({ type: "next", cannot: flags.cannot, proof: hookCall?.proof }));
    if (!report) print("Nothing to prove: this session has changed no file.");
    return report ?? { overall: "NOTHING_TO_PROVE" };
  },
});

/** The tool hook has noted the wish already, since a host's sandbox may keep this process from git or from writing. */
async function ask(): Promise<{ overall: "ASKING" }> {
  await projectHere()
    .then((project) => {
      const session = callingSession(project);
      return session && send(project, session.id, { type: "agent.asking" });
    })
    .catch(() => undefined);
  print("Now put your question to the user, say that the work is not complete, and end your turn.");
  return { overall: "ASKING" };
}
