// When the project's checks need a word from the user.
import { canonical } from "../../../machines/forge/amendments.ts";
import { judgeProjectChecks } from "../../../machines/project-checks.ts";
import { readPlan } from "../../checks/plan/read-plan.ts";
import type { ProjectCheck } from "../../checks/suites/suite-runs.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { unacceptedCommands } from "../../project/accepted-config.ts";
import { consentKey, consentsIn } from "../../project/consents.ts";
import { needsConsent } from "../../checks/find-sandbox.ts";
import type { CheckedProject } from "../checking/project-checks.ts";
import { ConsentNeeded, Halted } from "../host.ts";
import { planScope, readPlanFile } from "./plan-file.ts";

/** The base tree's config may come from a clone, so a session starts what it names only in the sandbox or with consent. */
export async function requireConsentToBaseChecks(
  { project, context }: ForgeState,
  checks: ProjectCheck[],
): Promise<void> {
  const { session, consented } = context.settings.options;
  if (session === undefined || consented) return;
  for (const { name, prepare, services, ...check } of checks) {
    const config = { ...project.config, prepare, services, checks: { [name.replace(/\.base$/, "")]: check } };
    const known = unacceptedCommands(project);
    const lines = unacceptedCommands({ ...project, config }).filter((line) => !known.includes(line));
    const key = consentKey(canonical(lines));
    if (lines.length === 0 || consentsIn(project).has(key) || !(await needsConsent(check))) continue;
    const heading = "The config as it was before the change would run these outside the sandbox:";
    throw new ConsentNeeded([heading, ...lines].join("\n  "), [key]);
  }
}

/** A prove has no plan yet. Once these checks have refused its work, the prover's next one may excuse any test. */
function expectedEdits({ project, context: { kind, plan, settings, inherited } }: ForgeState): string[] | undefined {
  const { planFile } = settings.options;
  if (kind === "forge") return plan?.contract.edits;
  const given =
    planFile === undefined ? undefined : readPlan(readPlanFile(project, planFile), planScope(project, kind));
  if (given?.ok) return given.contract.edits;
  return inherited.history.at(-1)?.refusal?.cause === "checks" ? ["**"] : inherited.frozen?.plan.contract.edits;
}

/** A regression comes first, since the agent can mend that without the user. */
export function haltForObstacles(run: ForgeState, { projectChecks, awaited }: CheckedProject): void {
  const obstacles = projectChecks.checks.flatMap(({ obstacle, capture }) =>
    obstacle ? `${obstacle}${capture && `\n  Its output: ${capture}`}` : [],
  );
  if (obstacles.length === 0) return;
  const refusesUnder = (edits: string[] | undefined): boolean =>
    judgeProjectChecks(projectChecks, edits).results.some(({ status }) => status === "FAIL");
  const edits = expectedEdits(run);
  if (refusesUnder(edits) && (run.context.kind === "forge" || refusesUnder(undefined))) return;
  if (!awaited) throw new Halted(obstacles.join("\n"));
  const lost = projectChecks.lostLockfiles.join(", ");
  const standing = lost
    ? `${lost} changed and the old dependencies are gone, so the change may be what broke this.`
    : "None of that passes without the change either.";
  const wayOn = "If it is expected, `crucible approve` accepts these failures, by name, on this machine.";
  throw new ConsentNeeded([...obstacles, `${standing} ${wayOn}`].join("\n"), awaited);
}
