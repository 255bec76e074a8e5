import { posix } from "node:path";
import { needsExecution } from "../../../machines/forge/conditions.ts";
import { planOf } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { FINAL_SEATS, type ForgeRole, ORACLES } from "../../../machines/schemas/roles.ts";
import { runPass } from "../../checks/pass.ts";
import { commandsOfContract } from "../../checks/plan.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { panelPlace } from "../../evidence/layout.ts";
import { decisionText } from "../../gate/decision-text.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { scratchEnvironment, withScratchCheckout } from "../../sandbox/scratch-checkout.ts";
import { ConsentNeeded } from "../host.ts";
import { watchingControls } from "../task/controls.ts";
import { type ForgeJob, isBuiltin } from "./job.ts";
import { passInPlace, passOptions } from "./passes.ts";
import { runnableContract } from "./plan-file.ts";

export async function getConsent({ run, host }: ForgeJob): Promise<ForgeEvent> {
  if (run.context.settings.options.consented) return { type: "consent.given", by: "command" };
  const request = consentRequest(run);
  if (!host.confirm) throw new ConsentNeeded(request);
  if (await host.confirm(request)) return { type: "consent.given", by: "prompt" };
  throw new ConsentNeeded(`The commands in ${planOf(run.context).path} were not approved.`);
}

export function runBaseline(job: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = job.run;
  const { base, leftovers } = context;
  const options = passOptions(job, runnableContract(project, planOf(context)), "baseline/");
  return watchingControls(job, async () => {
    const tree = await fingerprint(project, { leftovers, keep: true });
    if (tree === base.tree) {
      const ran = await passInPlace(job, options);
      return { type: "baseline.ran", pass: ran.pass, leftovers: ran.leftovers, tree: ran.before };
    }
    const pass = await withScratchCheckout(project, base, (root) =>
      runPass({ ...options, root, env: scratchEnvironment(project, root) }),
    );
    return { type: "baseline.ran", pass, leftovers, tree };
  });
}

/** The criteria are the ones that an earlier attempt's oracles approved, on the same base tree. */
export async function carryReviewOver({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const { frozen } = run.context.inherited;
  if (!frozen) throw new Error("There is no earlier review to carry over");
  const copies = new Map<string, string>();
  for (const capture of new Set(frozen.baseline.results.map((result) => result.capture))) {
    copies.set(
      capture,
      await artifacts.writeVerbatim(
        ["validation-artifacts", `baseline/${posix.basename(capture)}`],
        readArtifact(run, capture),
      ),
    );
  }
  await artifacts.write(
    panelPlace("plan", "decision.md"),
    decisionText("APPROVED in an earlier attempt", frozen.votes),
  );
  const results = frozen.baseline.results.map((result) => ({
    ...result,
    capture: copies.get(result.capture) ?? result.capture,
  }));
  return { type: "review.carriedOver", baseline: { ...frozen.baseline, results } };
}

function consentRequest(run: ForgeState): string {
  const { path, contract } = planOf(run.context);
  const executes = needsExecution(run.context) && run.context.settings.options.exec === undefined;
  const ahead: ForgeRole[] = [...ORACLES, ...(executes ? (["executor"] as const) : []), "validator", ...FINAL_SEATS];
  const commands = commandsOfContract(contract).map((command) => `  ${command.replaceAll("\n", "\n      ")}`);
  return [
    `A model wrote ${path}. Its commands would run on this machine, as you:`,
    ...(commands.length > 0 ? commands : ["  (none so far)"]),
    "Consent also covers this task's later corrections, probes and delta plans, which are not shown again. " +
      `${ahead.filter((role) => !isBuiltin(run, role)).length} agent calls lie ahead if nothing needs a retry.`,
  ].join("\n");
}
