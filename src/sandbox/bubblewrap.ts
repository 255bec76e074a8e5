import { lstatSync, readdirSync, readlinkSync, type Stats, statfsSync, statSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { isInside } from "../project/paths.ts";
import type { Confinement, Launcher } from "./confinement.ts";
import { findCredentials } from "./credentials.ts";
import { placesForCopies } from "./kept-folders.ts";
import { hasMountBelow, mountPoints, socketFiles } from "./linux-host.ts";
import { cachesFor } from "./tool-caches.ts";
import { realPathOf } from "../process/if-readable.ts";
import { unlessThrows } from "../errors.ts";

const ISOLATION = [
  ["--unshare-user-try", "--unshare-pid", "--unshare-ipc"],
  ["--cap-drop", "ALL", "--die-with-parent", "--new-session"],
].flat();
/** They name folders that tools write to, and that may be outside the home folder. */
const WRITTEN_FOLDERS = [
  "CARGO_HOME",
  "CARGO_TARGET_DIR",
  "CCACHE_DIR",
  "CONDA_PREFIX",
  "GOCACHE",
  "GOPATH",
  "GRADLE_USER_HOME",
  "npm_config_cache",
  "UV_CACHE_DIR",
  "VIRTUAL_ENV",
  "XDG_CACHE_HOME",
  "XDG_CONFIG_HOME",
  "XDG_DATA_HOME",
  "XDG_STATE_HOME",
];
/** Without overlays, new files can be made in these folders of the home folder too. */
const OPEN_AT_HOME = [".cache", ".config", ".local", ".local/share", ".local/state"];
/** NixOS keeps its programs here. */
const PROGRAMS_IN_RUN = ["/run/current-system", "/run/opengl-driver"];
/** Each is a mount of its own, so of a crowded folder only the newest are shown. */
const MOST_ENTRIES = 200;
/** These come and go all the time. */
const OWN_TEMPORARY = /^crucible-(?:scratch|index)-/;
/** By the numbers that `statfs` gives: ext4, XFS, Btrfs and tmpfs. Some others cannot be a layer of an overlay. */
const LAYER_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x01021994];

/** bubblewrap's arguments, and which parts of the host they leave as they are. A later mount covers an earlier one. */
class Mounts {
  readonly args: string[] = [];
  readonly #points: { path: string; isOfHost: boolean }[] = [];

  add(path: string, ...args: string[]): void {
    this.args.push(...args, path);
    this.#points.unshift({ path, isOfHost: false });
  }

  showHost(path: string): void {
    this.args.push("--ro-bind-try", path, path);
    this.#points.unshift({ path, isOfHost: true });
  }

  overlay(path: string, layers = [path]): void {
    this.add(path, ...layers.toReversed().flatMap((layer) => ["--overlay-src", layer]), "--tmp-overlay");
  }

  /** A socket can be reached through a read-only mount, though not through an overlay. */
  showsHost(path: string): boolean {
    return this.#points.find((point) => isInside(point.path, path))?.isOfHost ?? false;
  }
}

export function bubblewrapLauncher(confinement: Confinement, { overlays }: { overlays: boolean }): Launcher {
  const { copy, base, scratch, own, network } = confinement;
  const hostMounts = mountPoints();
  const mounts = new Mounts();
  mounts.showHost("/");
  mounts.add("/dev", "--dev");
  mounts.add("/proc", "--proc");
  if (!network) hideRun(mounts);
  for (const folder of writtenFolders(confinement, overlays)) {
    if (overlays) overlayAround(mounts, folder, hostMounts);
    else rebuild(mounts, folder, (child) => mounts.showHost(child));
  }

  if (overlays) mounts.overlay(copy.root, [copy.folder, ...copy.underneath]);
  else mounts.add(copy.root, "--bind", copy.folder);
  // Other projects' copies are hidden. The empty folder also gives this pass's own mounts a place.
  for (const folder of placesForCopies().flatMap(realPathOf)) mounts.add(folder, "--tmpfs");
  // With the links beside it.
  if (base) mounts.add(dirname(base.root), "--bind", dirname(base.folder));
  for (const { folder, link } of [...copy.borrowed, ...(base?.borrowed ?? [])]) mounts.add(link, "--ro-bind", folder);
  const programFolder = confinement.programFolder && join(dirname(copy.folder), "program");
  if (programFolder) mounts.add(programFolder, "--ro-bind", String(confinement.programFolder));
  for (const folder of overlays ? [scratch] : [copy.caches, own, scratch]) mounts.add(folder, "--bind", folder);

  for (const socket of socketFiles()) {
    if (network && !mounts.showsHost(socket)) mounts.showHost(socket);
    else if (!network && mounts.showsHost(socket)) mounts.add(socket, "--ro-bind", "/dev/null");
  }
  hideCredentials(mounts, own);
  const isolation = [...ISOLATION, ...(network ? [] : ["--unshare-net"])];
  const prefix = ["bwrap", ...isolation, ...mounts.args, "--chdir", copy.root, "--"];
  return { prefix, programFolder, env: overlays ? {} : cachesFor(confinement) };
}

/** The host's daemons have their sockets in /run. */
function hideRun(mounts: Mounts): void {
  mounts.add("/run", "--tmpfs");
  mounts.args.push("--dir", "/run/postgresql");
  const onPath = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder.startsWith("/run/"));
  for (const folder of new Set([...PROGRAMS_IN_RUN, ...onPath])) mounts.showHost(folder);
}

/** The folders in which a check may write, though nothing of it lasts. An outer one comes before those within it. */
function writtenFolders({ liveRoot, linked }: Confinement, overlays: boolean): string[] {
  const named = overlays
    ? [...WRITTEN_FOLDERS.map((name) => process.env[name]), ...linked]
    : OPEN_AT_HOME.map((path) => join(homedir(), path));
  const folders = [...new Set(["/tmp", "/var/tmp", tmpdir(), homedir(), ...named].flatMap(realPathOf))]
    .filter((folder) => folder !== "/" && !isInside(liveRoot, folder) && statSync(folder).isDirectory())
    .sort();
  return overlays ? folders.filter((folder) => !folders.some((outer) => isInside(outer, dirname(folder)))) : folders;
}

function overlayAround(mounts: Mounts, folder: string, hostMounts: string[]): void {
  if (!hasMountBelow(folder, hostMounts)) return mounts.overlay(folder);
  rebuild(mounts, folder, (child, { uid }) => {
    const canBeLayer = !hostMounts.includes(child) || LAYER_FILE_SYSTEMS.includes(statfsSync(child).type);
    if (canBeLayer && uid === process.getuid?.()) overlayAround(mounts, child, hostMounts);
    else mounts.showHost(child);
  });
}

/** Makes `folder` an empty one in memory, and puts its entries back. */
function rebuild(mounts: Mounts, folder: string, showFolder: (path: string, stats: Stats) => void): void {
  mounts.add(folder, "--tmpfs");
  for (const { path, stats } of newestEntries(folder)) {
    const target = stats.isSymbolicLink() ? unlessThrows(() => readlinkSync(path)) : undefined;
    if (target !== undefined) mounts.args.push("--symlink", target, path);
    else if (stats.isDirectory()) showFolder(path, stats);
    else if (stats.isFile()) mounts.showHost(path);
  }
}

/** Folders first. */
function newestEntries(folder: string): { path: string; stats: Stats }[] {
  const names = readdirSync(folder).filter((name) => !OWN_TEMPORARY.test(name));
  const entries = names.flatMap((name) => {
    const path = join(folder, name);
    // It may have just gone, or be a mount that no longer answers.
    const stats = unlessThrows(() => lstatSync(path));
    return stats ? [{ path, stats }] : [];
  });
  const rank = ({ stats }: { stats: Stats }): number => (stats.isDirectory() ? 0 : 1);
  return entries.sort((a, b) => rank(a) - rank(b) || b.stats.mtimeMs - a.stats.mtimeMs).slice(0, MOST_ENTRIES);
}

function hideCredentials(mounts: Mounts, own: string): void {
  for (const [number, { path, isFolder, harmless }] of findCredentials().entries()) {
    if (isFolder) mounts.add(path, "--tmpfs");
    else {
      // /dev/null in its place would give "Permission denied".
      const standIn = join(own, `credential-${number}`);
      writeFileSync(standIn, harmless(), { mode: 0o600 });
      mounts.add(path, "--ro-bind", standIn);
    }
  }
}
