import type { SeatRole } from "./schemas/roles.ts";
import type { Panel } from "./schemas/verdict.ts";
import { seatsOf } from "./tallies.ts";

interface SeatMoment {
  context: { sealed: Partial<Record<SeatRole, string>> };
  event: { type: string; role?: string };
}

const seat = (panel: Panel, role: SeatRole) =>
  ({
    initial: "asked",
    states: {
      asked: {
        meta: { title: "Give a cited verdict", step: "askSeat", role, item: panel },
        always: { guard: ({ context }: SeatMoment) => context.sealed[role] !== undefined, target: "answered" },
        on: {
          "seat.answered": {
            guard: ({ event }: SeatMoment) => event.role === role,
            target: "answered",
            actions: "record",
          },
        },
      },
      answered: { type: "final" },
    },
  }) as const;

/** A panel's seats, each asked at once unless its answer is in already. The machine supplies `record`. */
export function sittingOf(panel: Panel): { type: "parallel"; states: Record<string, ReturnType<typeof seat>> } {
  return { type: "parallel", states: Object.fromEntries(seatsOf(panel).map((role) => [role, seat(panel, role)])) };
}
