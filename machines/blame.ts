// Tells a plan that cannot work from work that is wrong.
import type { Contract, Criterion } from "./schemas/plan.ts";
import type { Trouble } from "./schemas/results.ts";

type Troubled = { troubles?: Trouble[] | undefined };

const REMEDIES: Record<Trouble["code"], string> = {
  "no-program": "Use a program that is installed, or reach the project's own through its path or npx",
  "misspelt-file": "Correct the name",
  "missing-file": "Name a file that exists",
  "in-background": "Keep the service in the foreground",
  "not-listening": 'Pass $PORT to the program, or give the port that it uses as "port"',
  "does-not-start": "Give the line what it lacks, such as a variable, a flag or an earlier step",
};
const WHATEVER_THE_CODE = new Set<Trouble["code"]>(["no-program", "misspelt-file", "in-background", "not-listening"]);

export function portVariable(service: string): string {
  return `PORT_${service.toUpperCase().replaceAll("-", "_")}`;
}

function serviceOf({ subject }: Trouble, { services }: Contract): string | undefined {
  return Object.keys(services).find((name) => subject === `services.${name}`);
}

function reliesOn(criterion: Criterion, service: string): boolean {
  if ("http" in criterion) return criterion.http.service === service;
  return JSON.stringify(criterion).split(/\W+/).includes(portVariable(service));
}

/** Leaves out what the plan says that the work will mend, and a `prepare` that only the config has. */
function plansOwn(contract: Contract, { troubles = [] }: Troubled): Trouble[] {
  return troubles.filter((trouble) => {
    const service = serviceOf(trouble, contract);
    if (service !== undefined) return contract.services[service]?.kind !== "change";
    return trouble.subject !== "prepare" || contract.prepare !== undefined;
  });
}

/** For a trouble that is the plan's to mend. */
function withRemedy(trouble: Trouble, contract: Contract, preface = ""): Trouble {
  const unless = serviceOf(trouble, contract) ? '. If the task itself makes it start, give it "kind: change"' : "";
  return { ...trouble, reason: `${trouble.reason}. ${preface}${REMEDIES[trouble.code]}${unless}` };
}

/** What a pass on the base tree shows to be wrong with the plan itself, before any work is paid for. */
export function planFaultsInBaseline(contract: Contract, baseline: Troubled): Trouble[] {
  // A `preserve` criterion claims that its service works today.
  const isSaidToWork = (trouble: Trouble): boolean => {
    const service = serviceOf(trouble, contract);
    return service !== undefined && contract.criteria.some((one) => one.kind === "preserve" && reliesOn(one, service));
  };
  return plansOwn(contract, baseline)
    .filter((one) => WHATEVER_THE_CODE.has(one.code) || (one.code === "does-not-start" && isSaidToWork(one)))
    .map((trouble) => withRemedy(trouble, contract));
}

/** What failed on the work just as it did before, or fails whatever the code. Changing the code is no remedy for it. */
export function planFaultsInValidation(contract: Contract, pass: Troubled, baseline: Troubled = {}): Trouble[] {
  // Ports, process ids and temporary folders differ from pass to pass.
  const identityOf = ({ code, subject, reason }: Trouble): string =>
    JSON.stringify([code, subject, reason.replace(/\/[^\s'"]*|\d+/g, "")]);
  const before = new Set(baseline.troubles?.map(identityOf));
  return plansOwn(contract, pass).flatMap((trouble) => {
    if (before.has(identityOf(trouble))) return [withRemedy(trouble, contract, "It failed so before the work too. ")];
    return trouble.code === "no-program" ? [withRemedy(trouble, contract)] : [];
  });
}
