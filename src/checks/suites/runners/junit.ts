import { XMLParser } from "fast-xml-parser";
import type { TestResult } from "../test-result.ts";
import { unlessThrows } from "../../../errors.ts";

/** An element is `{ <its tag>: children, ":@": attributes }`. */
type Element = Record<string, Element[]> & { ":@"?: Record<string, string> };

function statusOf(children: Element[], { status }: Record<string, string>): TestResult["status"] {
  if (status === "disabled" || children.some((child) => "skipped" in child)) return "skipped";
  return children.some((child) => "failure" in child || "error" in child) ? "failed" : "passed";
}

function testsIn(elements: Element[], suite: Record<string, string>): TestResult[] {
  return elements.flatMap((element) => {
    const attributes = element[":@"] ?? {};
    const group = element.testsuites ?? element.testsuite;
    if (group) return testsIn(group, attributes);
    if (!element.testcase) return [];
    const titles = [...new Set([attributes.classname || suite.name, attributes.name].flatMap((title) => title || []))];
    return [{ titles, status: statusOf(element.testcase, attributes), file: attributes.file ?? suite.file }];
  });
}

/** A file that a dying runner left unfinished has no tests. */
export function readJunit(xml: string): TestResult[] {
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: "",
    stopNodes: ["*.failure", "*.error", "*.skipped", "*.system-out", "*.system-err"],
  });
  return unlessThrows(() => testsIn(parser.parse(xml), {})) ?? [];
}
