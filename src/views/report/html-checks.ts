import type { Report } from "../../../machines/schemas/report.ts";
import { passedOf } from "../panels.ts";
import { clipped, counted, shortCitation } from "../terminal.ts";
import type { RunRecord } from "./dossier.ts";
import { badge, codeBlock, codeLine, notice, section, type Tone } from "./html-parts.ts";
import { type Content, type Markup, markup } from "./markup.ts";
import { type ExcerptLine, excerptOf } from "./sources.ts";

const ALL_CAPTURES = 1_000_000;
const ONE_CAPTURE = 20_000;
const ALL_PICTURES = 2_000_000;
/** With more checks than this, those that passed start folded. */
const MOST_UNFOLDED = 6;
const PICTURE = /\.(png|jpe?g|gif|webp)$/i;

type Outcome = Report["probes"][number];

const TONES: Record<Outcome["status"], Tone> = { PASS: "good", FAIL: "bad", NOT_RUN: "plain", OVERRULED: "warn" };

export function checkSections(record: RunRecord): { criteria: Content; probes: Content } {
  const { msc, probes } = record.report;
  const checks = new Checks(record);
  const criteria = msc.map((criterion) => {
    const before = record.run.context.baseline?.results.find(({ id }) => id === criterion.id);
    const asExpected = before?.status === (criterion.kind === "change" ? "FAIL" : "PASS");
    const status = before?.status ?? "NOT_RUN";
    const was = badge(
      asExpected || status === "NOT_RUN" ? "plain" : "bad",
      asExpected ? `${status}, as it must` : status,
    );
    return checks.card(criterion, criterion.kind, [
      checks.side("Before", was, before?.capture),
      checks.side("After", badge(TONES[criterion.status], criterion.status), criterion.citations[0]),
    ]);
  });
  const probed = probes.map((probe) =>
    checks.card(probe, "probe", checks.side("After", badge(TONES[probe.status], probe.status), probe.citations[0])),
  );
  const criteriaLead = `${passedOf(msc)} passed. A change criterion must fail before the work and pass after it; a preserve criterion must pass both times.`;
  const probesLead = `${passedOf(probes)} passed. The validator wrote these further checks after the work was done.`;
  return {
    criteria: msc.length > 0 && section("criteria", "Criteria", criteriaLead, criteria),
    probes: probes.length > 0 && section("probes", "Probes", probesLead, probed),
  };
}

/** Draws a run's checks within one budget for all their captures and pictures. */
class Checks {
  private readonly count: number;
  private pictureBytesLeft = ALL_PICTURES;

  constructor(private readonly record: RunRecord) {
    this.count = record.report.msc.length + record.report.probes.length;
  }

  card({ id, claim, status, citations }: Outcome, kind: string, sides: Content): Markup {
    const isAltered = this.record.altered.has(citations[0] ?? "");
    const isOpen = this.count <= MOST_UNFOLDED || status === "FAIL" || isAltered;
    return markup`<details class="card check"${isOpen && markup` open`}><summary><span class="id">${id}</span>
<span class="claim">${clipped(claim, 500)}</span><span class="kind">${kind}</span>
${isAltered ? badge("warn", "ALTERED") : badge(TONES[status], status)}</summary><div class="sides">${sides}</div></details>\n`;
  }

  side(title: string, outcome: Markup, path: string | undefined): Markup {
    const isAltered = this.record.altered.has(path ?? "");
    const content =
      path === undefined ? markup`<p class="more">No capture.</p>` : [this.capture(path), this.pictures(path)];
    return markup`<div class="side"><h3>${title} ${isAltered ? badge("warn", "ALTERED") : outcome}</h3>${content}</div>`;
  }

  private capture(path: string): Content {
    const budget = Math.min(ONE_CAPTURE, ALL_CAPTURES / (2 * this.count));
    const excerpt = excerptOf(this.record.sources.artifact(path), budget);
    if ("problem" in excerpt) return notice(excerpt.problem);
    // The card's heading already says these.
    const lines = excerpt.lines.filter(({ text }) => !/^(?:check|claim|outcome): /.test(text));
    const rest = excerpt.omitted > 0 ? `${counted(excerpt.omitted, "more line")} in ` : "";
    return markup`${codeBlock(path, lines.map(captureLine))}<p class="more" title="${path}">${rest}${shortCitation(path)}</p>`;
  }

  /** The images that a check kept, whose names start like that of its capture. */
  private pictures(capture: string): Content {
    const prefix = capture.replace(/\.txt$/, "--");
    const paths = [...this.record.run.artifacts.keys()].filter((path) => path.startsWith(prefix) && PICTURE.test(path));
    return paths.map((path) => {
      const name = path.slice(prefix.length);
      const bytes = this.record.sources.bytes(path);
      if ("problem" in bytes) return notice(bytes.problem);
      if (bytes.length > this.pictureBytesLeft) return markup`<p class="more">${name} is too large to show.</p>`;
      this.pictureBytesLeft -= bytes.length;
      const type = PICTURE.exec(path)?.[1]?.toLowerCase().replace("jpg", "jpeg");
      return markup`<figure><img alt="${name}" src="data:image/${type};base64,${bytes.toString("base64")}"><figcaption class="more">${name}</figcaption></figure>`;
    });
  }
}

/** In a capture, a line that starts with a bar is the program's. Every other is one of the engine's facts. */
function captureLine({ number, text }: ExcerptLine): Markup {
  if (text.startsWith("|")) return codeLine("output", number, text.slice("| ".length));
  const name = text.slice(0, text.indexOf(":") + 1);
  return codeLine(name === "reason:" ? "reason" : "", number, markup`<b>${name}</b>${text.slice(name.length)}`);
}
