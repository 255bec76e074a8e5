import type { Contract } from "../../machines/schemas/plan.ts";
import type { CheckResult } from "../../machines/schemas/results.ts";

export interface PassOptions {
  contract: Contract;
  root: string;
  /** An empty folder to be `$SCRATCH`, which the caller removes. */
  scratch: string;
  /** Added to the user's environment. */
  env?: Record<string, string>;
  /** For `prepare`, for each service to become ready, and for each check without a `timeout` of its own. */
  timeoutSeconds: number;
  /** Has test runners name each test, and reads what they report. */
  readsTests?: boolean | undefined;
  /** `prepare` is the config's, so no plan or code can mend its lack of a program. */
  haltsForPrepare?: boolean | undefined;
  signal?: AbortSignal | undefined;
  /** Stores one file of evidence and returns its project-relative path. */
  store: (name: string, content: string | Uint8Array) => Promise<string>;
  /** Takes the whole of an output that its capture holds only parts of. */
  keepOutput?: ((name: string, text: string) => Promise<void>) | undefined;
  onResult?: ((result: CheckResult) => void) | undefined;
}
