const OLDEST = 20;

/** What to tell the user if this Node cannot run Crucible. The launchers ask before they load anything else. */
export function nodeTooOld(): string | undefined {
  const version = process.versions.node;
  if (Number.parseInt(version, 10) >= OLDEST) return undefined;
  return `Crucible needs Node ${OLDEST} or later, and ${process.execPath} is ${version}. Put a newer Node first on PATH.`;
}
