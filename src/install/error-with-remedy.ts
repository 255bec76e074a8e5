import { UserError } from "../errors.ts";

/** What `doctor` found wrong, where the remedy is not the usual one for that check. */
export class ErrorWithRemedy extends UserError {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}
