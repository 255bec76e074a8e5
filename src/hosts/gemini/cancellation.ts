import { readFileSync, statSync, watchFile } from "node:fs";

const CANCELLED = '"type":"info","content":"Request cancelled."';
const POLL_MS = 300;

/**
 * On Esc, Gemini stops waiting for a hook but leaves it running, and tells only its record of the session. Ending the
 * hook then halts the engine, which would otherwise go on spending beside the user's next turn.
 */
export function exitOnCancellation(transcript: string): void {
  const known = statSync(transcript, { throwIfNoEntry: false })?.size ?? 0;
  watchFile(transcript, { persistent: false, interval: POLL_MS }, ({ size }) => {
    if (size <= known || !readFileSync(transcript).includes(CANCELLED, known)) return;
    // A cancelled push must not go ahead unproved.
    process.stdout.write(JSON.stringify({ continue: false, stopReason: "Crucible: not complete. Interrupted." }));
    process.exit();
  });
}
