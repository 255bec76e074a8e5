import { redact } from "../../evidence/redaction.ts";

const LONGEST_ITEM = 120;

/** Redacts first, since half a secret is no longer recognised. */
export function clip(original: string): string {
  const text = redact(original);
  return text.length > LONGEST_ITEM ? `${text.slice(0, LONGEST_ITEM)}…` : text;
}

/** The first items, rendered, and a count of the rest. */
export function some<T>(items: T[], most: number, render: (item: T) => string): string[] {
  const shown = items.slice(0, most).map(render);
  return items.length > most ? [...shown, `and ${items.length - most} more`] : shown;
}
