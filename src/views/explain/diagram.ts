import { label } from "../../text/mermaid-label.ts";
import { flowchart, type Shade, shaded } from "../mermaid.ts";
import type { PhaseState } from "../phase-states.ts";
import type { Explanation } from "./explanation.ts";
import { REFUSED, START } from "./outline.ts";
import { nameOf } from "./text.ts";

const SHADES: Partial<Record<PhaseState["state"], Shade>> = {
  done: "good",
  refused: "bad",
  open: "warn",
  halted: "warn",
};

export function explanationDiagram({ stages, edges, position }: Explanation): string {
  // A bare key could be one of Mermaid's own words, such as `end`.
  const id = (key: string): string => `s_${key.replace(/\W/g, "_")}`;
  const nodes = stages.map((stage) => {
    const state = position?.states[stage.key] ?? "pending";
    const note = state === "pending" || stage.final ? "" : `(${state === "open" ? "here" : state})`;
    const text = label(`${nameOf(stage)} ${note}`.trim(), stage.roles.join(", "), ...stage.artifacts);
    return shaded(id(stage.key) + (stage.final ? `([${text}])` : `[${text}]`), SHADES[state]);
  });
  const arrows = edges.map(
    ({ from, to, when }) => `${id(from)} ${to === REFUSED ? "-.->" : "-->"}${when ? `|${label(when)}|` : ""} ${id(to)}`,
  );
  return flowchart("TD", [`${id(START)}([${label("Start")}])`, ...nodes, ...arrows]);
}
