import * as z from "zod";

/** Why a step of a pass could not do its work, as far as that pass can tell. */
export const troubleSchema = z.object({
  code: z.enum(["no-program", "misspelt-file", "missing-file", "in-background", "not-listening", "does-not-start"]),
  /** As an amendment would name it: `prepare`, `services.<name>` or a criterion's id. */
  subject: z.string(),
  reason: z.string(),
  capture: z.string(),
});

export type Trouble = z.infer<typeof troubleSchema>;
