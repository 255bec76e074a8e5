import * as z from "zod";
import { CLAIM_WORD } from "./claims.ts";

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

/** Quotes inside JSON strings are escaped, so these match real keys only. */
const FIRST_TYPE = /"type":"([\w-]{1,40})"/;
/** The ends of `is_error` and `structuredPatch`. Text that starts with a rare character is much the quickest to find. */
const MARKS_OF_FINDING = ['_error":true', 'Patch":'];
const FIRST_KEY = '{"parentUuid":';
const USUAL_END = /"(?:gitBranch|requestDigest)":"[^"]*"\}\r?$/;

/** What a line is. It is parsed only if it may hold a finding or looks unusual. */
export function readLine(line: string): LogEntry | "plain" | "blank" | "bad" | "unknown" {
  if (isPlain(line)) return "plain";
  if (line.trim() === "") return "blank";
  try {
    const { data } = entrySchema.safeParse(JSON.parse(line.trim()));
    return data && KNOWN_TYPES.has(data.type) ? data : "unknown";
  } catch {
    return "bad";
  }
}

/** The bulk of any log: a message, an attachment or a request that begins and ends as Claude Code writes them, with nothing to cite. */
function isPlain(line: string): boolean {
  if (!line.startsWith("{") || !USUAL_END.test(line.slice(-200))) return false;
  const first = FIRST_TYPE.exec(line);
  const type = first?.[1];
  const ranIntoNextLine = line.includes('Uuid":', FIRST_KEY.length);
  if (ranIntoNextLine || MARKS_OF_FINDING.some((mark) => line.includes(mark))) return false;
  if (type === "user" || type === "api-request") return true;
  if (first && line.endsWith('"attachment":{', first.index)) return !type?.startsWith("hook_");
  return type === "message" && !(line.includes('"type":"text"') && CLAIM_WORD.test(line));
}
