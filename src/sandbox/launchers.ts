import { bubblewrapLauncher } from "./bubblewrap.ts";
import type { Confinement, Launcher, SandboxKind } from "./confinement.ts";
import { environmentIn } from "./environment.ts";
import type { CopyForm } from "./frozen-copy.ts";
import { profileLauncher } from "./macos-profile.ts";

/** For each kind of sandbox, the copy that it needs and how a program is started in it. */
export const LAUNCHERS: Record<SandboxKind, { form: CopyForm; launcherFor(confinement: Confinement): Launcher }> = {
  overlay: { form: "layer", launcherFor: (confinement) => bubblewrapLauncher(confinement, { overlays: true }) },
  bind: { form: "mounted", launcherFor: (confinement) => bubblewrapLauncher(confinement, { overlays: false }) },
  profile: { form: "moved", launcherFor: profileLauncher },
  none: { form: "moved", launcherFor: ({ programFolder }) => ({ prefix: [], programFolder, env: {} }) },
};

/** Its `env` is the whole environment: the user's, `variables` and the sandbox's own. */
export function launcherIn(kind: SandboxKind, confinement: Confinement, variables: Record<string, string>): Launcher {
  const launcher = LAUNCHERS[kind].launcherFor(confinement);
  const move = { from: confinement.liveRoot, to: confinement.copy.root };
  return { ...launcher, env: { ...environmentIn(move, kind, variables), ...launcher.env } };
}
