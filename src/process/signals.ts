/** The signals that ask a command to stop, and that it may take its time over. */
export const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
