/** A fault in the user's input or surroundings. Its message is complete, so no stack is shown. */
export class UserError extends Error {}

/** The machine is not as the plan needs it. This says nothing about the work, so a run halts instead of refusing. */
export class EnvironmentError extends UserError {}

/** For a question to which any failure is the answer "nothing". */
export function unlessThrows<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** What `doctor` found wrong, where the remedy is not the usual one for that check. */
export class ErrorWithRemedy extends UserError {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}
