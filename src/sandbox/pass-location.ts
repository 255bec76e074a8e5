import { accessSync, constants, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileAt, toText } from "../git/git.ts";
import { statOf } from "../git/working-files.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { isInside } from "../project/paths.ts";
import type { Project } from "../project/project.ts";
import type { Confinement, Launcher, SandboxKind } from "./confinement.ts";
import type { Contents } from "./contents.ts";
import { type FrozenCopy, withFrozenCopy } from "./frozen-copy.ts";
import { LAUNCHERS } from "./launchers.ts";
import { hasMountBelow, mountPoints } from "./linux-host.ts";
import { realPathOf } from "./real-path.ts";
import { relocate } from "./relocation.ts";

/** Set for a git hook or alias, these would point a check's git at the user's repository. */
const GIT_LOCATION =
  /^GIT_(?:ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|WORK_TREE)$/;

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

export function withPassLocation<T>(
  project: Project,
  request: PlaceRequest,
  use: (place: PassLocation) => Promise<T>,
): Promise<T> {
  const { kind, contents, baseContents, isCommitted, signal } = request;
  const withCopies = (copy: FrozenCopy, base?: FrozenCopy): Promise<T> =>
    withScratchFolder((scratch) =>
      withScratchFolder((own) => use(placeOf(project, request, { copy, base, scratch, own }))),
    );
  return withFrozenCopy(project, { contents, form: LAUNCHERS[kind].form, isCommitted, signal }, (copy) => {
    if (!baseContents) return withCopies(copy);
    // Never an overlay: the absolute paths in its ignored files would lead to the code after the change.
    return withFrozenCopy(project, { contents: baseContents, form: "moved", signal }, (base) => withCopies(copy, base));
  });
}

function placeOf(
  project: Project,
  { kind, contents, programFolder, network }: PlaceRequest,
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
  const launcher = (): Launcher => {
    const launch = LAUNCHERS[kind].launcherFor({ ...folders, liveRoot: project.root, linked, programFolder, network });
    return { ...launch, env: { ...environmentIn(project, copy, kind), ...launch.env } };
  };
  return { root: copy.root, base: base?.root, scratch, renamed, launcher };
}

/** The user's variables. Those that lead into the project, such as an activated virtualenv's, lead into the copy. */
function environmentIn({ root }: Project, copy: FrozenCopy, kind: SandboxKind): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => !GIT_LOCATION.test(name));
  const env = Object.fromEntries(
    inherited.map(([name, value = ""]) => [name, relocate(value, { from: root, to: copy.root })]),
  );
  // Only an overlay keeps one tree's build in a shared folder from passing for the next tree's.
  const target = env.CARGO_TARGET_DIR;
  if (kind !== "overlay" && target && !isInside(copy.root, resolve(copy.root, target))) {
    env.CARGO_TARGET_DIR = join(copy.root, "target");
  }
  return env;
}
