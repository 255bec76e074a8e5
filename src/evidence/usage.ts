import type { Usage } from "../../machines/schemas/report.ts";
import type { Line } from "./journal.ts";

/** `ms` is the time during which any of these lines' orders was open, so parallel seats count once. */
export function usageOf(lines: readonly Line[]): Usage {
  const calls = lines.flatMap(({ call }) => call ?? []);
  const sum = (key: "inputTokens" | "outputTokens" | "costUsd"): number =>
    calls.reduce((total, call) => total + (call[key] ?? 0), 0);
  const spent = { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens"), costUsd: sum("costUsd") };
  const usage = { calls: calls.length, ...spent, ms: 0 };
  const spans = lines.map(({ at, ms = 0 }) => ({ from: Date.parse(at) - ms, to: Date.parse(at) }));
  let coveredUntil = -Infinity;
  for (const { from, to } of spans.sort((a, b) => a.from - b.from)) {
    usage.ms += Math.max(0, to - Math.max(from, coveredUntil));
    coveredUntil = Math.max(coveredUntil, to);
  }
  return usage;
}
