import { textOrEmpty } from "../process/if-readable.ts";
import { shellWord } from "../shell-word.ts";

const PROFILE = "/etc/apparmor.d/crucible-bwrap";
const SETTING = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
/** A restricted program gets its namespace, and no rights in it. */
const SYMPTOM = /setting up uid map: Permission denied|RTM_NEWADDR: Operation not permitted/;

/** `complaint` is what bubblewrap said. */
export function restrictsNamespaces(complaint = ""): boolean {
  return SYMPTOM.test(complaint) || textOrEmpty(SETTING).trim() === "1";
}

/** The shell line by which Ubuntu 24.04 and later let the bubblewrap at `path`, and nothing else, make user namespaces. */
export function allowBubblewrap(path: string): string {
  const profile = `abi <abi/4.0>, profile crucible-bwrap "${path}" flags=(unconfined) { userns, }`;
  return `echo ${shellWord(profile)} | sudo tee ${PROFILE} && sudo apparmor_parser -r ${PROFILE}`;
}
