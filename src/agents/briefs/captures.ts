import type { CheckResult } from "../../../machines/schemas/results.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { artifactPath } from "../../evidence/layout.ts";
import type { Section } from "./compose.ts";
import { type Exhibit, fileExhibit, linesOf, listExhibit } from "./exhibit.ts";

type Captured = Pick<CheckResult, "capture"> & Partial<CheckResult>;

const IMAGE = /\.(?:png|jpe?g|gif|webp)$/i;

/** Those that failed come first. When `prepare` or a service failed, every result points at that one capture. */
function capturePaths(run: ForgeState, results: readonly Captured[]): string[] {
  const ordered = results.toSorted((a, b) => Number(a.status === "PASS") - Number(b.status === "PASS"));
  return [...new Set(ordered.map(({ capture }) => capture))].filter((path) => run.artifacts.has(path));
}

export function artifactExhibit(run: ForgeState, path: string): Exhibit {
  return fileExhibit(path, () => readArtifact(run, path).toString());
}

export function wholeCaptures(run: ForgeState, results: readonly Captured[] = []): Exhibit[] {
  return capturePaths(run, results).map((path) => artifactExhibit(run, path));
}

/** The fields that each view of a capture leaves out. */
const LEFT_OUT = {
  /** For checks that the brief has already spelled out: what came of each. */
  outcomes: /^(?:claim|expected|command|duration):/,
  /** For checks whose failure is expected: why each failed, without its output. */
  reasons: /^(?:claim|expected|command|duration):|^(?:stdout|stderr|headers|body)\b/,
  /** For probes that passed: what each claims and printed, without its script. */
  claims: /^(?:expected|command|duration):/,
};

/** Some of each capture, under the file's own line numbers. A line that starts with a bar belongs to the field above it. */
export function partialCaptures(run: ForgeState, view: keyof typeof LEFT_OUT, results: Captured[] = []): Exhibit[] {
  return capturePaths(run, results).map((path) => {
    let numbers: number[] = [];
    const read = (): string => {
      const lines = linesOf(readArtifact(run, path).toString());
      let isShown = true;
      numbers = lines.flatMap((line, index) => {
        if (!line.startsWith("|")) isShown = !LEFT_OUT[view].test(line);
        return isShown ? [index + 1] : [];
      });
      return numbers.map((number) => lines[number - 1]).join("\n");
    };
    return { path, read, lineNumber: (index) => numbers[index] };
  });
}

export function screenshotSection(run: ForgeState): Section {
  const folder = artifactPath(run.project, run.id, ["validation-artifacts", ""]);
  const images = [...run.artifacts.keys()].filter((path) => path.startsWith(folder) && IMAGE.test(path));
  return {
    title: "Screenshots",
    text: `Open each of these images and look at it. Those under baseline/ or before/ are from before the change. A check can \
pass while the page is blank, broken or shows something else: an image that contradicts its claim is a defect. If you cannot \
see images, say so in your summary.`,
    exhibits: listExhibit("images", images),
  };
}
