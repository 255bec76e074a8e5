import type { ForgeContext } from "../../../../machines/forge/context.ts";
import type { Settings } from "../../../../machines/forge/records.ts";
import { RULES_PATH } from "../../../git/checkout.ts";
import type { Line } from "../../journal.ts";
import { storedSettings } from "../stored-run.ts";
import type { StoredEvent, StoredStart } from "./schemas.ts";

/** What an attempt of format 1 or 2 had come to, in the shape that a further attempt starts from. */
export function contextOf(format: number, start: StoredStart, lines: Line<StoredEvent>[]): ForgeContext {
  const events = lines.map(({ event }) => event);
  const last = (types: string[], among = events): StoredEvent | undefined =>
    among.findLast(({ type }) => types.includes(type));
  // What went with a plan that was set aside no longer counts.
  const ofPlan = events.slice(events.findLastIndex(({ type }) => type === "plan.shelved") + 1);
  const [scanned, validated] = [last(["diff.scanned"]), last(["criteria.ran"], ofPlan)];
  const [baselined, probed] = [last(["baseline.ran", "review.carriedOver"], ofPlan), last(["probes.ran"], ofPlan)];
  const tree = (scanned ?? last(["baseline.ran", "run.resumed"]))?.tree ?? start.tree;
  // A panel that sat while the tree changed was void. That of the plan sat before the work.
  const closed = events.filter((event) => event.votes && (event.panel === "plan" || event.tree === tree));
  const isCarriedOver = baselined?.type === "review.carriedOver" && start.kind === "forge";
  const noteOf = (type: string): string | undefined => last([type])?.note;
  return {
    ...start,
    tree,
    settings: settingsOf(format, events.findLast(({ settings }) => settings)?.settings ?? start.settings),
    leftovers: { ...events.findLast(({ leftovers }) => leftovers)?.leftovers, [`${RULES_PATH}/`]: "" },
    notes: start.inherited.notes ?? {
      inventory: noteOf("repository.inventoried"),
      analysis: noteOf("codebase.analysed"),
      // Discovery that led to no plan may have fallen short, and is done again.
      research: last(["plan.drafted"]) && noteOf("documentation.researched"),
      skills: noteOf("skills.ranked"),
    },
    discoveryGaps: [],
    drafts: 0,
    plan: last(["plan.drafted"], ofPlan)?.plan,
    baseline: baselined?.pass ?? baselined?.baseline,
    scan: scanned && { changedFiles: scanned.changedFiles ?? 0, breaches: scanned.breaches ?? [], size: scanned.size },
    validation: validated?.pass,
    before: validated?.before,
    flaky: validated?.flaky,
    probes: last(["plan.drafted", "probes.proposed"])?.probes,
    probing: probed?.pass,
    probingBefore: probed?.before,
    scripts: events.flatMap(({ scripts }) => scripts ?? []),
    sealed: {},
    votes: {
      plan: isCarriedOver ? start.inherited.frozen?.votes : undefined,
      ...Object.fromEntries(closed.map(({ panel, votes }) => [panel, votes])),
    },
    refusal: last(["refusal.raised"])?.refusal,
    halt: events.at(-1)?.halt,
  };
}

function settingsOf(format: number, { config, cast, options }: StoredStart["settings"]): Settings {
  // In format 1, agreeing to a plan was recorded like --yes, and must not waive the questions of a later attempt.
  const { consented, ...rest } = options;
  const consent = format === 1 ? { planAgreed: consented } : { consented };
  return storedSettings(config, cast, { ...rest, ...consent, fromConversation: options.session !== undefined });
}
