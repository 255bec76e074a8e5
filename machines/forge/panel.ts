import type { Panel } from "../schemas/verdict.ts";
import { sittingOf } from "../seats.ts";
import type { ForgeStateConfig } from "./setup.ts";

/** The mechanical half, the seats at once, their blockers' scripts, and the tally, which leads to `passed` or a refusal. */
export function panel(name: Panel, passed: string, whileSitting: ForgeStateConfig["on"] = {}): ForgeStateConfig {
  return {
    initial: "opening",
    states: {
      opening: {
        meta: { title: "Check what code can check", step: "openPanel", item: name },
        on: { "panel.opened": "sitting" },
      },
      sitting: {
        ...sittingOf(name),
        on: whileSitting,
        onDone:
          name === "plan" ? "closing" : [{ guard: "scriptsAreDue", target: "demonstrating" }, { target: "closing" }],
      },
      // A plan has no work yet for a script to run on.
      ...(name !== "plan" && {
        demonstrating: {
          meta: { title: "Run the scripts that blockers carry", step: "runScripts", item: name },
          on: { "scripts.ran": { target: "sitting", actions: "record" } },
        },
      }),
      closing: {
        meta: { title: "Count the votes", step: "closePanel", item: name },
        on: {
          "panel.closed": [
            { guard: { type: "panelPasses", params: name }, target: passed, actions: "record" },
            { target: "#refusing", actions: ["record", "refusePanel"] },
          ],
        },
      },
    },
  };
}
