import * as z from "zod";
import { messageOf, UserError } from "../errors.ts";
import { toRaw } from "../git/git.ts";
import { BOM, readRaw } from "./files.ts";

const settingsSchema = z.looseObject({
  disableAllHooks: z.boolean().optional(),
  hooks: z.record(z.string(), z.array(z.unknown())).optional(),
});
type Settings = z.infer<typeof settingsSchema>;

/** One of Claude Code's settings files, with its keys in the user's order. */
export function readSettings(path: string): Settings {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.from(readRaw(path) ?? "", "latin1"));
    const settings: unknown = JSON.parse(text.trim() || "{}");
    settingsSchema.parse(settings);
    return settings as Settings;
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UserError(`${path} cannot be read as Claude Code settings. Correct it first.\n${cause}`);
  }
}

/** The file's raw text with one more hook, indented and ended as it was. */
export function settingsWithHook(path: string, event: string, group: object): string {
  const settings = readSettings(path);
  const before = readRaw(path) ?? "";
  const groups = settings.hooks?.[event] ?? [];
  if (groups.some((known) => JSON.stringify(known) === JSON.stringify(group))) return before;
  const hooks = { ...settings.hooks, [event]: [...groups, group] };
  const text = `${JSON.stringify({ ...settings, hooks }, null, /\n([ \t]+)"/.exec(before)?.[1] ?? 2)}\n`;
  const mark = before.startsWith(BOM) ? BOM : "";
  return mark + toRaw(before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}
