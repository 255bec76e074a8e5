import { reasonForFullPanels } from "../../../machines/assurance.ts";
import { hasEnoughSeats } from "../../../machines/forge/final-seats.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { FINAL_SEATS } from "../../../machines/schemas/roles.ts";
import { CONFIG_PATH } from "../../project/config.ts";
import { optionsOf, requireCast, settingsFor } from "./cast.ts";
import { Halted } from "../host.ts";
import type { ForgeJob } from "./job.ts";

/** The change has turned out to need all six seats, so `--quick` lapses. */
export async function fillSeats({ run, host }: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = run;
  const settings = settingsFor(project, { ...optionsOf(run), quick: undefined });
  if (!hasEnoughSeats({ ...context, settings })) {
    const reason = context.scan?.size && reasonForFullPanels(context.scan.size, settings.config.sensitive);
    throw new Halted(
      `This change needs ${reason ? `all six final seats, because ${reason}` : "an agent as its judge"}. ` +
        `Give ${reason ? "them" : "that seat"} to agents under "agents" in ${CONFIG_PATH}, or with --agent.`,
    );
  }
  requireCast(settings.cast, FINAL_SEATS, host);
  return { type: "seats.filled", settings };
}
