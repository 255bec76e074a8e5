import type { Usage } from "../../machines/schemas/report.ts";
import type { Line } from "./journal.ts";

/** `ms` is the time during which any of these lines' orders was open, so parallel seats count once. */
export function usageOf(lines: readonly Line[]): Usage {
  const usage = { calls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, ms: 0 };
  for (const { call } of lines) {
    if (!call) continue;
    usage.calls += 1;
    usage.inputTokens += call.inputTokens ?? 0;
    usage.outputTokens += call.outputTokens ?? 0;
    usage.costUsd += call.costUsd ?? 0;
  }
  const spans = lines.map(({ at, ms = 0 }) => ({ from: Date.parse(at) - ms, to: Date.parse(at) }));
  let coveredUntil = -Infinity;
  for (const { from, to } of spans.sort((a, b) => a.from - b.from)) {
    usage.ms += Math.max(0, to - Math.max(from, coveredUntil));
    coveredUntil = Math.max(coveredUntil, to);
  }
  return usage;
}

export function usageByPhase(lines: readonly Line[]): (Usage & { phase: string })[] {
  const phases = new Set(lines.flatMap(({ phase }) => phase ?? []));
  return [...phases].map((phase) => ({ phase, ...usageOf(lines.filter((line) => line.phase === phase)) }));
}
