import { constants, existsSync } from "node:fs";
import { join } from "node:path";
import { fileAt, toText } from "../git/git.ts";
import { statOf } from "../git/working-files.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import type { Project } from "../project/project.ts";
import type { Confinement, Launcher, SandboxKind } from "./confinement.ts";
import type { Contents } from "./contents.ts";
import { type CopyForm, type CopyRequest, type FrozenCopy, withFrozenCopy } from "./frozen-copy.ts";
import { hasMountBelow, mountPoints } from "./linux-host.ts";
import { mayAccess, realPathOf } from "../process/if-readable.ts";
import { bubblewrapLauncher } from "./bubblewrap.ts";
import { profileLauncher } from "./macos-profile.ts";

/** Where one pass runs. */
export interface PassLocation extends Confinement {
  kind: SandboxKind;
  /** The folders of a lower layer that a tool will rename. */
  renamed: string[];
}

interface PlaceRequest extends Pick<PassLocation, "kind" | "network">, Omit<CopyRequest, "form" | "isVerbatim"> {
  /** Of the copy that `$BASE` names, if the checks use one. */
  baseContents: Contents | undefined;
}

/** For each kind of sandbox, the copy that it needs and how a program is started in it. */
export const LAUNCHERS: Record<SandboxKind, { form: CopyForm; launcherFor(confinement: Confinement): Launcher }> = {
  overlay: { form: "layer", launcherFor: (confinement) => bubblewrapLauncher(confinement, { overlays: true }) },
  bind: { form: "mounted", launcherFor: (confinement) => bubblewrapLauncher(confinement, { overlays: false }) },
  profile: { form: "moved", launcherFor: profileLauncher },
  none: { form: "moved", launcherFor: () => ({ prefix: [], env: {} }) },
};

/** No overlay can be made over a mount, and in one nobody can write to a file of another user or group. */
export function suitsOverlay({ root }: Project, { ignored }: Contents): boolean {
  const wouldTurnReadOnly = (path: string): boolean => {
    const stats = statOf(root, path);
    const isOwn = stats?.uid === process.getuid?.() && stats?.gid === process.getgid?.();
    return !isOwn && !stats?.isSymbolicLink() && mayAccess(fileAt(root, path), constants.W_OK);
  };
  return ignored.size === 0 || (!hasMountBelow(root, mountPoints()) && ![...ignored].some(wouldTurnReadOnly));
}

export function withPassLocation<T>(
  project: Project,
  request: PlaceRequest,
  use: (place: PassLocation) => Promise<T>,
): Promise<T> {
  const { kind, contents, baseContents, isCommitted, signal } = request;
  const overlaid = kind === "overlay" ? [...contents.ignored] : [];
  const inProject = (path: string): string => join(project.root, toText(path));
  const linked = overlaid.filter((path) => statOf(project.root, path)?.isSymbolicLink()).map(inProject);
  const caches = overlaid.filter((path) => path.endsWith("node_modules")).map((path) => inProject(`${path}/.vite`));
  const place = { ...request, liveRoot: project.root, linked: linked.flatMap(realPathOf) };
  const withCopies = (copy: FrozenCopy, base?: FrozenCopy): Promise<T> =>
    withScratchFolder((scratch) =>
      withScratchFolder((own) => use({ ...place, renamed: caches.filter(existsSync), copy, base, scratch, own })),
    );
  return withFrozenCopy(project, { contents, form: LAUNCHERS[kind].form, isCommitted, signal }, (copy) => {
    if (!baseContents) return withCopies(copy);
    // Never an overlay: the absolute paths in its ignored files would lead to the code after the change.
    return withFrozenCopy(project, { contents: baseContents, form: "moved", signal }, (base) => withCopies(copy, base));
  });
}
