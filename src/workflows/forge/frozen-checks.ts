import { amendmentsBetween, canonical } from "../../../machines/forge/amendments.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { readPlan } from "../../checks/plan/read-plan.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { planScope } from "./plan-file.ts";
import type { Draft } from "./planning-steps.ts";

/** A plan for the user's new words need not repeat the refused work's checks. Only an amendment changes or drops one. */
export function withFrozenChecks({ project, context }: ForgeState, draft: Draft): Draft {
  const plan = context.inherited.frozen?.plan;
  if (!plan || !context.inherited.hasSpoken) return draft;
  const reading = readPlan(draft.text, planScope(project, context.kind));
  const frozen = reveal(project, plan.contract);
  const isKept = (subject: string): boolean => !draft.reasonFor(subject);
  if (!reading.ok || !amendmentsBetween(frozen, reading.contract).some(({ subject }) => isKept(subject))) return draft;
  const { contract, body } = reading;
  const kept = frozen.criteria.filter(({ id }) => isKept(id));
  const added = contract.criteria
    .filter((criterion) => !kept.some((old) => canonical(old) === canonical(criterion)))
    .map((one) =>
      kept.some(({ id }) => id === one.id) ? { ...one, id: `${one.id}-${frozen.criteria.length + 1}` } : one,
    );
  const services = Object.entries(frozen.services).filter(([name]) => isKept(`services.${name}`));
  const whole: Contract = {
    ...contract,
    protect: [...new Set([...(isKept("protect") ? frozen.protect : []), ...contract.protect])],
    prepare: contract.prepare ?? (isKept("prepare") ? frozen.prepare : undefined),
    services: { ...Object.fromEntries(services), ...contract.services },
    criteria: [...kept, ...added],
  };
  return { ...draft, text: `---\n${JSON.stringify(whole, null, 2)}\n---\n${body}` };
}
