import { escapeUnreadable } from "../checks/readable.ts";

/** Text from a user, an agent or a program, unable to move the cursor or change the colours. Line breaks stay. */
export function printable(text: string): string {
  return escapeUnreadable(text.replaceAll("\r\n", "\n"));
}

export function printableLine(text: string): string {
  return printable(text)
    .trim()
    .replace(/\s*\n\s*/g, " ");
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The first few, and how many more there are. */
export function few(items: readonly string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}
