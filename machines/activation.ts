import { createMachine } from "xstate";
import type { StateMeta } from "./workflow.ts";

export type Activation = "inactive" | "active" | "killSwitch";

/** What was found in the project and the environment. */
export type ActivationEvent = { type: "sentinel.found" | "killSwitch.found" | "environment.disables" };

export const activationMachine = createMachine({
  types: { events: {} as ActivationEvent, meta: {} as StateMeta },
  id: "activation",
  initial: "inactive",
  states: {
    inactive: {
      meta: { title: "Inactive" },
      on: { "sentinel.found": "active", "killSwitch.found": "killSwitch", "environment.disables": "killSwitch" },
    },
    active: {
      meta: { title: "Active" },
      on: { "killSwitch.found": "killSwitch", "environment.disables": "killSwitch" },
    },
    killSwitch: { meta: { title: "Kill switch" } },
  },
});
