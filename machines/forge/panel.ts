import type { Panel } from "../schemas/verdict.ts";
import { seatsOf } from "../tallies.ts";
import type { ForgeState } from "./setup.ts";

function seat(name: Panel, role: string): ForgeState {
  return {
    initial: "asked",
    states: {
      asked: {
        meta: { title: "Give a cited verdict", step: "askSeat", role, item: name },
        on: { "seat.answered": { guard: { type: "isSeat", params: role }, target: "answered", actions: "record" } },
      },
      answered: { type: "final" },
    },
  };
}

/** The mechanical half, then three seats at once, then the tally, which leads to `passed` or to a refusal. */
export function panel(name: Panel, passed: string): ForgeState {
  return {
    initial: "opening",
    states: {
      opening: {
        meta: { title: "Check what code can check", step: "openPanel", item: name },
        on: { "panel.opened": "sitting" },
      },
      sitting: {
        type: "parallel",
        states: Object.fromEntries(seatsOf(name).map((role) => [role, seat(name, role)])),
        onDone: "closing",
      },
      closing: {
        meta: { title: "Count the votes", step: "closePanel", item: name },
        on: {
          "panel.closed": [
            { guard: { type: "tallyHolds", params: name }, target: passed, actions: "record" },
            { target: "#refusing", actions: ["record", "refusePanel"] },
          ],
        },
      },
    },
  };
}
