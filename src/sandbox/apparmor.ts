import { shellWord } from "../shell-word.ts";

const PROFILE = "/etc/apparmor.d/crucible-bwrap";

/** The shell line by which Ubuntu 24.04 and later let the bubblewrap at `path`, and nothing else, make user namespaces. */
export function allowBubblewrap(path: string): string {
  const profile = `abi <abi/4.0>, profile crucible-bwrap "${path}" flags=(unconfined) { userns, }`;
  return `echo ${shellWord(profile)} | sudo tee ${PROFILE} && sudo apparmor_parser -r ${PROFILE}`;
}
