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
  const compared: [subject: string, before: unknown, after: unknown][] = [
    ...frozen.criteria.map((old): [string, unknown, unknown] => [
      old.id,
      old,
      next.criteria.find(({ id }) => id === old.id),
    ]),
    ...Object.entries(frozen.services).map(([name, old]): [string, unknown, unknown] => [
      `services.${name}`,
      old,
      next.services[name],
    ]),
    ["prepare", frozen.prepare, next.prepare],
  ];
  if (frozen.protect.some((glob) => !next.protect.includes(glob)))
    compared.push(["protect", frozen.protect, next.protect]);
  if (frozen.absent?.some((glob) => !next.absent?.includes(glob)))
    compared.push(["absent", frozen.absent, next.absent]);
  if (next.edits.some((path) => !frozen.edits.includes(path))) compared.push(["edits", frozen.edits, next.edits]);
  return compared
    .map(([subject, before, after]) => ({ subject, before: canonical(before), after: canonical(after) }))
    .filter(({ before, after }) => before !== after);
}
