// Where sessions leave their state. The mod reads these too, so this file uses nothing of Node's.

/** The host's ids become file names. */
function fileName(id: string): string {
  return id.replace(/[^\w-]/g, "_").slice(0, 128);
}

export function sessionsFolder(root: string): string {
  return `${root}/.crucible/state/sessions`;
}

/**
 * `wrote` is there once the turn has used a tool that can write, `consent` holds what the user is about to be asked, and
 * `blocks` counts the Stops that were turned back.
 */
export function sessionFile(root: string, id: string, name: "record" | "wrote" | "consent" | "blocks"): string {
  return `${sessionsFolder(root)}/${fileName(id)}.${name}`;
}

/** Exists only while a session has orders to fill. */
export function ordersFolder(root: string): string {
  return `${root}/.crucible/state/orders`;
}

/** A role's subagent: `hidden` lists what it may not read, a glob on each line. */
export function seatFile(root: string, agentId: string, name: "hidden" | "reply"): string {
  return `${ordersFolder(root)}/${fileName(agentId)}.${name}`;
}

export function receiptsFolder(root: string, evidenceDir: string): string {
  return `${root}/${evidenceDir}/session-receipts`;
}

/** One file for each session and each tool call, so that writing one costs the same however many there are. */
export function receiptFile(root: string, evidenceDir: string, id: string): string {
  return `${receiptsFolder(root, evidenceDir)}/${fileName(id)}.json`;
}
