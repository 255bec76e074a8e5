import type { LogEntry } from "./lines.ts";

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
