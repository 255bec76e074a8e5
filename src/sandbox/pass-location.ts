import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import { fileAt, toText } from "../git/git.ts";
import { statOf } from "../git/working-files.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import type { Project } from "../project/project.ts";
import type { Confinement, Launcher, SandboxKind } from "./confinement.ts";
import type { Contents } from "./contents.ts";
import { withoutSigning } from "./environment.ts";
import { type FrozenCopy, withFrozenCopy } from "./frozen-copy.ts";
import { LAUNCHERS, launcherIn } from "./launchers.ts";
import { hasMountBelow, mountPoints } from "./linux-host.ts";
import { realPathOf } from "./real-path.ts";

/** Where one pass runs. */
export interface PassLocation {
  /** The copy, as the checks see it. */
  root: string;
  base: string | undefined;
  scratch: string;
  /** The folders of a lower layer that a tool will rename. */
  renamed: string[];
  /** `env` is the whole environment. It looks at the machine anew each time. */
  launcher: () => Launcher;
}

interface PlaceRequest {
  kind: SandboxKind;
  contents: Contents;
  /** Of the copy that `$BASE` names, if the checks use one. */
  baseContents: Contents | undefined;
  programFolder: string;
  network: boolean;
  /** Added to the user's own. */
  variables: Record<string, string>;
  isCommitted: boolean | undefined;
  signal: AbortSignal | undefined;
}

/** No overlay can be made over a mount, and in one nobody can write to a file of another user or group. */
export function suitsOverlay({ root }: Project, { ignored }: Contents): boolean {
  const wouldTurnReadOnly = (path: string): boolean => {
    const stats = statOf(root, path);
    if (!stats || stats.isSymbolicLink() || (stats.uid === process.getuid?.() && stats.gid === process.getgid?.()))
      return false;
    try {
      accessSync(fileAt(root, path), constants.W_OK);
      return true;
    } catch {
      return false;
    }
  };
  return ignored.size === 0 || (!hasMountBelow(root, mountPoints()) && ![...ignored].some(wouldTurnReadOnly));
}

export async function withPassLocation<T>(
  project: Project,
  request: PlaceRequest,
  use: (place: PassLocation) => Promise<T>,
): Promise<T> {
  const { kind, contents, baseContents, isCommitted, signal } = request;
  const variables = { ...request.variables, ...(await withoutSigning(project.root)) };
  const withCopies = (copy: FrozenCopy, base?: FrozenCopy): Promise<T> =>
    withScratchFolder((scratch) =>
      withScratchFolder((own) => use(placeOf(project, { ...request, variables }, { copy, base, scratch, own }))),
    );
  return withFrozenCopy(project, { contents, form: LAUNCHERS[kind].form, isCommitted, signal }, (copy) => {
    if (!baseContents) return withCopies(copy);
    // Never an overlay: the absolute paths in its ignored files would lead to the code after the change.
    return withFrozenCopy(project, { contents: baseContents, form: "moved", signal }, (base) => withCopies(copy, base));
  });
}

function placeOf(
  project: Project,
  { kind, contents, programFolder, network, variables }: PlaceRequest,
  folders: Pick<Confinement, "copy" | "base" | "scratch" | "own">,
): PassLocation {
  const { copy, base, scratch } = folders;
  const overlaid = kind === "overlay" ? [...contents.ignored] : [];
  const inProject = (path: string): string => join(project.root, toText(path));
  const linked = overlaid
    .filter((path) => statOf(project.root, path)?.isSymbolicLink())
    .flatMap((path) => realPathOf(inProject(path)));
  const renamed = overlaid
    .filter((path) => path.endsWith("node_modules"))
    .map((path) => join(inProject(path), ".vite"))
    .filter(existsSync);
  const confinement = { ...folders, liveRoot: project.root, linked, programFolder, network };
  return {
    root: copy.root,
    base: base?.root,
    scratch,
    renamed,
    launcher: () => launcherIn(kind, confinement, variables),
  };
}
