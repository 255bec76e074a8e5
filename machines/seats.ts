import type { SeatRole } from "./schemas/roles.ts";
import type { Panel } from "./schemas/verdict.ts";
import { seatsOf } from "./tallies.ts";

interface SeatMoment {
  context: { sealed: Partial<Record<SeatRole, string>> };
  event: { type: string; role?: string };
}

/** For the `setup` of a machine that has `sittingOf`. That machine also supplies `record`. */
export const seatGuards = {
  isSeat: ({ event }: SeatMoment, role: SeatRole): boolean => event.role === role,
  hasAnswered: ({ context }: SeatMoment, role: SeatRole): boolean => context.sealed[role] !== undefined,
};

const seat = (panel: Panel, role: SeatRole) =>
  ({
    initial: "asked",
    states: {
      asked: {
        meta: { title: "Give a cited verdict", step: "askSeat", role, item: panel },
        always: { guard: { type: "hasAnswered", params: role }, target: "answered" },
        on: { "seat.answered": { guard: { type: "isSeat", params: role }, target: "answered", actions: "record" } },
      },
      answered: { type: "final" },
    },
  }) as const;

/** A panel's seats, each asked at once unless its answer is in already. */
export function sittingOf(panel: Panel): { type: "parallel"; states: Record<string, ReturnType<typeof seat>> } {
  return { type: "parallel", states: Object.fromEntries(seatsOf(panel).map((role) => [role, seat(panel, role)])) };
}
