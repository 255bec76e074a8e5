// What the adapter and the mod must agree on.

/** The commands that a hook carries out. The others are for the agent: it fills scaffolds in, and reads the companion. */
export const HOOKED_COMMAND = /^crucible:(?!.*-new$|crucible-)/;

/** Marks the dialog in which the mod asks for consent, whose answer is no part of the task. */
export const CONSENT_HEADER = "Crucible";
