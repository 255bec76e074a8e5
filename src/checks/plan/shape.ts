import * as z from "zod";
import { type Contract, CRITERION_SCHEMAS, contractSchema, MAX_CRITERIA } from "../../../machines/schemas/plan.ts";
import { describeIssues } from "../../text/schema-errors.ts";
import { KIND_NAMES, KINDS, type KindName } from "../kinds/kinds.ts";
import { isRecord } from "../kinds/matchers.ts";
import { quote, shorten } from "../output/readable.ts";

/** A valid value for every key of a plan. */
const EXAMPLES: Record<string, string> = {
  prepare: "npm run build",
  needs: "[PAYMENTS_KEY]",
  protect: "[scripts/smoke.sh]",
  absent: "[src/legacy.js]",
  network: "true",
  retire: '{ "20270102T103430.302Z/MSC-1": The task changes this total }',
  edits: "[test/api.test.js]",
  refactor: "true",
  services: "{ app: { run: node server.js } }",
  port: "8000",
  ready: "/healthz",
  criteria: "[{ id: MSC-1, claim: It prints its version, kind: change, run: node cli.js --version }]",
  id: "MSC-1",
  claim: "GET /healthz reports ok",
  kind: "change",
  run: "node cli.js --version",
  cwd: "packages/api",
  env: "{ LOG_LEVEL: debug }",
  timeout: "300",
  artifacts: "[out/home.png]",
  http: "{ service: app, path: /healthz }",
  service: "app",
  path: "/healthz",
  method: "POST",
  headers: "{ content-type: text/plain }",
  file: "README.md",
  expect: "",
  exit: "1",
  stdout: "'Hello, \\w+'",
  stderr: "{ not: { contains: Warning } }",
  status: "200",
  json: "{ status: ok }",
  body: "{ contains: Welcome }",
  exists: "false",
  content: "{ contains: /healthz }",
  contains: "ready",
  equals: "ready",
  not: "{ contains: Warning }",
};

const MAX_UNKNOWN_KEYS = 10;
const KEYS = Object.keys(EXAMPLES);

const outlineSchema = contractSchema.extend({ criteria: z.array(z.unknown()).min(1).max(MAX_CRITERIA) });

function exampleFor(path: PropertyKey[], kind?: KindName): string {
  const key = path.map(String).findLast((step) => KEYS.includes(step)) ?? (kind ? "expect" : "criteria");
  return `${key}: ${key === "expect" ? KINDS[kind ?? "run"].example : EXAMPLES[key]}`;
}

function sharpen(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code === "unrecognized_keys") return { ...issue, keys: issue.keys.slice(0, MAX_UNKNOWN_KEYS) };
  if (issue.code === "invalid_key") return { ...issue, message: issue.issues[0]?.message ?? issue.message };
  const isUnquoted = issue.code === "invalid_type" && issue.expected === "string" && Array.isArray(issue.input);
  return isUnquoted ? { ...issue, message: 'expected text, which needs quotes if it starts with "["' } : issue;
}

/** `at` goes before the path of each fault. */
function faultsAgainst(schema: z.ZodType, data: unknown, at: string[] = [], kind?: KindName): string[] {
  return (schema.safeParse(data, { reportInput: true }).error?.issues ?? []).flatMap((issue) => {
    const isUnknown = issue.code === "unrecognized_keys";
    const came = isUnknown || issue.input === undefined ? "" : `; got ${quote(issue.input)}`;
    const error = new z.ZodError([{ ...sharpen(issue), path: [...at, ...issue.path] }]);
    return describeIssues(error, KEYS).map((sentence) => {
      const meant = isUnknown ? /did you mean "(\w+)"/.exec(sentence)?.[1] : undefined;
      return `${sentence}${came}. Example: ${exampleFor(meant ? [meant] : issue.path, kind)}`;
    });
  });
}

function criterionFaults(criterion: unknown, index: number): string[] {
  const place = `criteria[${index}]`;
  if (!isRecord(criterion)) return [`${place}: expected keys, got ${quote(criterion)}. Example: ${exampleFor([])}`];
  const name = typeof criterion.id === "string" && criterion.id ? shorten(criterion.id) : place;
  const [kind, second] = KIND_NAMES.filter((key) => key in criterion);
  if (kind === undefined || second !== undefined) {
    const came = quote(Object.keys(criterion));
    return [`${name}: expected exactly one of run, http and file, got ${came}. Example: ${exampleFor(["run"])}`];
  }
  return faultsAgainst(CRITERION_SCHEMAS[kind], criterion, [name], kind);
}

/** The contract, or each way in which the data is not one. A criterion is held to the kind that its keys choose. */
export function parseContract(data: Record<string, unknown>): Contract | string[] {
  const criteria = Array.isArray(data.criteria) ? data.criteria.slice(0, MAX_CRITERIA) : [];
  const faults = [...faultsAgainst(outlineSchema, data), ...criteria.flatMap(criterionFaults)];
  return faults.length > 0 ? faults : contractSchema.parse(data);
}
