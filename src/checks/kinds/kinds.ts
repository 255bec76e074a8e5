// All that differs from one kind of check to another. A new kind needs a schema and a row here.
import type { CRITERION_SCHEMAS, Criterion } from "../../../machines/schemas/plan.ts";
import type { Observation } from "../output/capture.ts";
import { runFileCheck } from "./file-check.ts";
import { runHttpCheck } from "./http-check.ts";
import { isRecord } from "./matchers.ts";
import type { PassContext } from "../pass-context.ts";
import { runShellCheck } from "./run-check.ts";

/** The key that marks a criterion as being of that kind. */
export type KindName = keyof typeof CRITERION_SCHEMAS;

interface CheckKind<Check> {
  observe(check: Check, context: PassContext): Promise<Observation>;
  /** What `expect` holds unless the plan says otherwise. */
  implied: Record<string, unknown>;
  /** A valid `expect`, for error messages. */
  example: string;
  /** The paths that it names, and the folder that they start from. */
  paths?(check: Check): { key: string; path: string | undefined; from?: string | undefined }[];
  /** Why its expectations, taken together, cannot fail or cannot pass. */
  expectationFault?(check: Check): string | undefined;
}

export const KINDS: { [Name in KindName]: CheckKind<Extract<Criterion, Record<Name, unknown>>> } = {
  run: {
    observe: runShellCheck,
    implied: { exit: 0 },
    example: "{ exit: 0, stdout: { contains: ready }, stderr: { not: Warning } }",
    paths: ({ cwd, artifacts = [] }) => [
      { key: "cwd", path: cwd },
      ...artifacts.map((path) => ({ key: "artifacts", path, from: cwd })),
    ],
  },
  http: {
    observe: runHttpCheck,
    implied: {},
    example: "{ status: 200, json: { status: ok }, body: ok, headers: { content-type: json } }",
    expectationFault({ expect: { status, json, body, headers = {} } }) {
      const asksOfJson = json !== undefined && !(isRecord(json) && Object.keys(json).length === 0);
      if (status !== undefined || body !== undefined || asksOfJson || Object.keys(headers).length > 0) return undefined;
      return "any response would pass. Example: expect: { status: 200, json: { status: ok } }";
    },
  },
  file: {
    observe: runFileCheck,
    implied: { exists: true },
    example: "{ exists: true, content: { contains: /healthz } }",
    paths: ({ file }) => [{ key: "file", path: file }],
    expectationFault: ({ expect }) =>
      expect?.exists === false && expect.content !== undefined
        ? "a file that does not exist has no content. Keep either exists: false or content"
        : undefined,
  },
};

export const KIND_NAMES = Object.keys(KINDS) as KindName[];

export function kindOf(criterion: Criterion): CheckKind<Criterion> {
  return KINDS[KIND_NAMES.find((name) => name in criterion) ?? "run"];
}
