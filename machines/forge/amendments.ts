import type { Contract } from "../schemas/plan.ts";
import type { Amendment } from "./records.ts";

/** JSON in which the order of an object's keys does not show. */
export function canonical(value: unknown): string {
  return JSON.stringify(value ?? null, (_, part: unknown) =>
    part === null || typeof part !== "object" || Array.isArray(part)
      ? part
      : Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))),
  );
}

/** Every way in which `next` could ask less than `frozen`. Additions cannot, so they are not listed. */
export function amendmentsBetween(frozen: Contract, next: Contract): Omit<Amendment, "reason" | "attempt">[] {
  const compared: [subject: string, before: unknown, after: unknown][] = [];
  for (const old of frozen.criteria) compared.push([old.id, old, next.criteria.find(({ id }) => id === old.id)]);
  for (const [name, old] of Object.entries(frozen.services))
    compared.push([`services.${name}`, old, next.services[name]]);
  compared.push(["prepare", frozen.prepare, next.prepare]);
  for (const key of ["protect", "absent"] as const)
    if (frozen[key]?.some((glob) => !next[key]?.includes(glob))) compared.push([key, frozen[key], next[key]]);
  if (next.edits.some((path) => !frozen.edits.includes(path))) compared.push(["edits", frozen.edits, next.edits]);
  return compared
    .map(([subject, before, after]) => ({ subject, before: canonical(before), after: canonical(after) }))
    .filter(({ before, after }) => before !== after);
}
