import * as z from "zod";
import { unlessThrows } from "../../errors.ts";

const KNOWN_TYPES = new Set([
  "user",
  "assistant",
  "attachment",
  "system",
  "summary",
  "progress",
  "queue-operation",
  "last-prompt",
  "file-history-snapshot",
  "tools-used",
  "call-started",
  "cost-state",
  "atis-latch",
  "api-request",
  "api-request-route",
  "api-request-shape",
  "api-request-blob",
]);

const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const text = optional(z.string());
const contentSchema = optional(z.union([z.string(), z.array(z.object({ text }))]));
const partSchema = z.object({ type: text, text, content: contentSchema, is_error: z.unknown().optional() });

/** The format is Claude Code's own and changes, so a field of another shape is taken to be absent. */
const entrySchema = z.object({
  type: z.string(),
  subtype: text,
  timestamp: text,
  isSidechain: optional(z.boolean()),
  toolDenialKind: text,
  hookErrors: optional(z.array(z.string())),
  attachment: optional(z.object({ type: z.string(), hookName: text })),
  toolUseResult: optional(z.object({ filePath: z.string(), structuredPatch: z.array(z.unknown()) })),
  message: optional(z.object({ content: z.union([z.string(), z.array(partSchema)]) })),
});

export type LogEntry = z.infer<typeof entrySchema>;

export function readLine(line: string): LogEntry | "blank" | "bad" | "unknown" {
  if (line.trim() === "") return "blank";
  const json = unlessThrows((): unknown => JSON.parse(line.trim()));
  if (json === undefined) return "bad";
  const { data } = entrySchema.safeParse(json);
  return data && KNOWN_TYPES.has(data.type) ? data : "unknown";
}

/** Older logs have no `toolDenialKind`, so there a denial is known only by the host's wording. */
const DENIALS = [
  /^PreToolUse:\S+ (?:hook error|\[)|^\w+ operation blocked by hook/,
  /^Claude requested permissions to .* haven't granted it yet/s,
  /^Permission to (?:use|read|edit|write) .* has been (?:auto-)?denied/s,
  /^The user doesn't want to (?:proceed with this tool use|take this action)/,
];

/** A hook that printed nothing and blocked nothing leaves no line, unless it ran at Stop. */
export function hookFiringIn({ attachment, subtype, hookErrors = [] }: LogEntry): string | undefined {
  if (subtype === "stop_hook_summary")
    return hookErrors.length > 0 ? `Stop: objected: ${hookErrors.join("; ")}` : "Stop: passed";
  if (!attachment?.type.startsWith("hook_")) return undefined;
  return `${attachment.hookName ?? "A hook"}: ${attachment.type.slice("hook_".length).replaceAll("_", " ")}`;
}

/** A tool call that a hook, a permission rule or the user turned down. */
export function denialIn({ type, message, toolDenialKind }: LogEntry): string | undefined {
  if (type !== "user" || !Array.isArray(message?.content)) return undefined;
  return message.content
    .filter((part) => part.type === "tool_result" && part.is_error === true)
    .map(({ content = "" }) => (typeof content === "string" ? content : content.map(({ text }) => text).join("\n")))
    .map((reason) => reason.replace(/<\/?tool_use_error>/g, ""))
    .find((reason) => toolDenialKind !== undefined || DENIALS.some((wording) => wording.test(reason)));
}

/** What the agent said to the user. */
export function speechIn({ type, message, isSidechain }: LogEntry): string {
  if (type !== "assistant" || isSidechain || !message) return "";
  const { content } = message;
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
}
