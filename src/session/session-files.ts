// Where sessions leave their state. The mod reads these too, so this file uses nothing of Node's.

/** The host's ids become file names. */
function fileName(id: string): string {
  return id.replace(/[^\w-]/g, "_").slice(0, 128);
}

export function sessionsFolder(root: string): string {
  return `${root}/.crucible/state/sessions`;
}

/**
 * The record is a `.json` file, so that pruning keeps the trees that it names.
 * `said` holds the agent's last message until the user answers it.
 * `wrote` is there from the first tool call that can write until that work is settled, and `asking` from
 * `crucible next --ask` until the user types. `consent` holds what the user is about to be asked, and `holds` how often
 * this turn was held.
 */
export function sessionFile(
  root: string,
  id: string,
  name: "record" | "said" | "wrote" | "asking" | "consent" | "holds",
): string {
  return `${sessionsFolder(root)}/${fileName(id)}.${name === "record" ? "json" : name}`;
}

export function receiptsFolder(root: string, evidenceDir: string): string {
  return `${root}/${evidenceDir}/session-receipts`;
}

/** One file for each session and each tool call, so that writing one costs the same however many there are. */
export function receiptFile(root: string, evidenceDir: string, id: string): string {
  return `${receiptsFolder(root, evidenceDir)}/${fileName(id)}.json`;
}
