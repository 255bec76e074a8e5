import { setTimeout as delay } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import type { AgentAnswer, Failure } from "../../agents/call.ts";

const CALLS_AT_ONCE = 6;
/** Long enough for most refusals to arrive, and nothing beside the time that a model takes. */
const HEAD_START_MS = 2000;

interface Vendor {
  limit: LimitFunction;
  headStart?: Promise<unknown>;
  hasAnswered?: boolean;
  lastingFailure?: Failure;
}

type VendorAnswer<Reply> = AgentAnswer<Reply> | { ok: false; failure: Failure };

/** Paces the calls to each backend, and stops calling one that cannot answer. A resumed run tries it afresh. */
export class Vendors {
  private readonly byBackend = new Map<string, Vendor>();

  async ask<Reply>(backend: string, call: () => Promise<AgentAnswer<Reply>>): Promise<VendorAnswer<Reply>> {
    const vendor: Vendor = this.byBackend.get(backend) ?? { limit: pLimit(CALLS_AT_ONCE) };
    this.byBackend.set(backend, vendor);
    const attempt = async (): Promise<VendorAnswer<Reply>> => {
      if (vendor.lastingFailure) return { ok: false, failure: vendor.lastingFailure };
      const answer = await call();
      if (answer.ok) vendor.hasAnswered = true;
      else if (endsAllCalls(answer.failure, vendor)) vendor.lastingFailure = answer.failure;
      return answer;
    };
    if (vendor.headStart) return vendor.headStart.then(() => vendor.limit(attempt));
    const first = vendor.limit(attempt);
    vendor.headStart = Promise.race([first.catch(() => {}), delay(HEAD_START_MS, undefined, { ref: false })]);
    return first;
  }
}

/** One slow call says little about a backend that has answered others. */
function endsAllCalls({ kind }: Failure, { hasAnswered }: Vendor): boolean {
  return kind === "missing" || kind === "auth" || kind === "quota" || (kind === "timeout" && !hasAnswered);
}
