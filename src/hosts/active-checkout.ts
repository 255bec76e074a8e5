// Which checkout a hook is about, and whether it acts there. The mod runs this too, so it uses nothing of Node's.
import type { Config } from "../../machines/schemas/config.ts";
import { DEFAULT_POLICY, EVIDENCE_DIR, TESTS_POLICIES } from "../../machines/schemas/policy.ts";
import { unlessThrows } from "../errors.ts";
import { textOf } from "../guard/effects.ts";
import { resolvePath } from "../guard/paths.ts";
import type { InboxEvent } from "../session/checkout.ts";
import { checkoutFile, inboxFile, type StoredCheckout } from "../session/session-files.ts";

/** Files, as each transport reaches them. */
export interface Disk {
  exists(path: string): Promise<boolean>;
  /** Undefined for what cannot be read as a file. */
  read(path: string): Promise<string | undefined>;
  /** Makes its folders too. */
  write(path: string, text: string): Promise<void>;
}

/** Unchecked. `trim` takes a byte order mark off too. */
async function readJson<T>(disk: Disk, path: string): Promise<Partial<T> | undefined> {
  const text = (await disk.read(path)) ?? "";
  return unlessThrows(() => JSON.parse(text.trim()));
}

/** With the two settings that the guard goes by. */
export interface ActiveCheckout extends Pick<Config, "tests" | "evidenceDir"> {
  disk: Disk;
  /** The checkout that is judged. */
  root: string;
  /** The checkout that the session started in. It differs once the session has moved to a linked worktree. */
  home: string;
}

export interface NearbyCheckouts {
  /** The checkouts around the working folder and around the folder that the session started in. */
  here?: string;
  home?: string;
  isWorktreeOfHome: boolean;
}

export const ESCAPE_HATCHES =
  "The user, and only the user, can switch this off: /crucible:disable, `touch .crucible/disabled`, " +
  "`rm .crucible/active`, or CRUCIBLE_DISABLE=1.";

export async function checkoutsNear(disk: Disk, cwd: string, startedIn: string): Promise<NearbyCheckouts> {
  const around = checkoutAround(disk, cwd);
  // `claude --worktree` starts the session in a worktree that it has made below the checkout.
  const origin = startedIn.replace(/\/\.claude\/worktrees\/.*/, "");
  const [here, home] = await Promise.all([around, origin === cwd ? around : checkoutAround(disk, origin)]);
  const link = here && home && here !== home ? await disk.read(`${here}/.git`) : undefined;
  const gitFolder = link && resolvePath(here ?? "", link.replace("gitdir:", "").trim());
  return { here, home, isWorktreeOfHome: gitFolder?.startsWith(resolvePath(home ?? "", ".git/worktrees")) === true };
}

/**
 * Undefined where the hooks must do nothing. This gives the activation machine's answer without loading it, which would
 * cost a tool call more than all the rest. A worktree that lacks the sentinel is on when the checkout it came from is.
 */
export async function activeCheckout(disk: Disk, near: NearbyCheckouts): Promise<ActiveCheckout | undefined> {
  const { here, home, isWorktreeOfHome } = near;
  const has = async (root: string | undefined, name: string): Promise<boolean> =>
    root !== undefined && disk.exists(`${root}/.crucible/${name}`);
  // For the mod each question is a round trip, so they are asked together.
  const [isOnHere, isOffHere, isOnAtHome, isOffAtHome] = await Promise.all(
    [...new Set([here, home])].flatMap((root) => [has(root, "active"), has(root, "disabled")]),
  );
  if (here && home && isWorktreeOfHome) {
    return (isOnHere || isOnAtHome) && !isOffHere && !isOffAtHome ? opened(disk, here, home) : undefined;
  }
  const [root, isOff] = isOnHere ? [here, isOffHere] : [isOnAtHome ? home : undefined, isOffAtHome];
  return root === undefined || isOff ? undefined : opened(disk, root, root);
}

/** A config that cannot be used leaves the defaults in force. The session's start and `crucible` say what is wrong with it. */
async function opened(disk: Disk, root: string, home: string): Promise<ActiveCheckout> {
  const config = await readJson<Config>(disk, `${root}/.crucible/config.json`);
  const tests = TESTS_POLICIES.find((policy) => policy === config?.tests) ?? DEFAULT_POLICY.tests;
  const evidenceDir = EVIDENCE_DIR.exec(textOf(config?.evidenceDir))?.[0] ?? DEFAULT_POLICY.evidenceDir;
  return { disk, root, home, tests, evidenceDir };
}

/** The machine's stored value, unchecked and without what is in the inbox. It only tells whether that must be loaded. */
export function peekAt({ disk, root }: ActiveCheckout): Promise<Partial<StoredCheckout> | undefined> {
  return readJson(disk, checkoutFile(root));
}

/** For the machine. It takes the place of an earlier one of its type from that session. */
export function leaveEvent({ disk, root }: ActiveCheckout, event: InboxEvent): Promise<void> {
  return disk.write(inboxFile(root, event), JSON.stringify({ ...event, at: Date.now() }));
}

async function checkoutAround(disk: Disk, start: string): Promise<string | undefined> {
  const segments = start.split(/[/\\]/);
  const folders = segments.map((_, index) => segments.slice(0, segments.length - index).join("/"));
  const found = await Promise.all(folders.map((folder) => disk.exists(`${folder}/.git`)));
  return folders[found.indexOf(true)];
}
