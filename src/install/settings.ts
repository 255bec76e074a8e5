// Claude Code's settings and Codex's hooks.json lay out their hooks alike.
import * as z from "zod";
import { ErrorWithRemedy, messageOf } from "../errors.ts";
import { toRaw } from "../git/git.ts";
import { BOM, readRaw } from "./files.ts";

const settingsSchema = z.looseObject({
  disableAllHooks: z.boolean().optional(),
  hooks: z.record(z.string(), z.array(z.unknown())).optional(),
});
type HostSettings = z.infer<typeof settingsSchema>;

/** A host's settings file, with its keys in the user's order. */
export function readSettings(path: string): HostSettings {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.from(readRaw(path) ?? "", "latin1"));
    const settings: unknown = JSON.parse(text.trim() || "{}");
    settingsSchema.parse(settings);
    return settings as HostSettings;
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    const kind = path.endsWith("hooks.json") ? "Codex hooks" : "Claude Code settings";
    throw new ErrorWithRemedy(`${path} cannot be read as ${kind}. Correct it first.\n${cause}`, `Correct ${path}`);
  }
}

/** The file's raw text with these hooks in place of its own, indented and ended as it was. */
export function settingsWithHooks(path: string, hooks: Record<string, unknown[]>): string {
  const settings = readSettings(path);
  const before = readRaw(path) ?? "";
  if (JSON.stringify(hooks) === JSON.stringify(settings.hooks ?? {})) return before;
  const text = `${JSON.stringify({ ...settings, hooks }, null, /\n([ \t]+)"/.exec(before)?.[1] ?? 2)}\n`;
  const mark = before.startsWith(BOM) ? BOM : "";
  return mark + toRaw(before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}
