import { UserError } from "../errors.ts";

/** The machine is not as the plan needs it. This says nothing about the work, so a run halts instead of refusing. */
export class EnvironmentError extends UserError {}
