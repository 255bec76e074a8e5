import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Confinement, Launcher } from "./confinement.ts";
import { findCredentials } from "./credentials.ts";
import { cachesFor } from "./tool-caches.ts";

/** The system's temporary and cache folders. `mktemp`, a here-document, the JVM and the compiler use them whatever TMPDIR says. */
const SYSTEM_TEMPORARY = '(regex #"^/private/(tmp|var/tmp|var/folders/[^/]+/[^/]+/[CT])/")';
/** Other passes' folders, which lie within those. */
const OTHER_PASSES = '(regex #"/crucible-(scratch|copies|index)-")';
/** Even `localhost` is looked up there. */
const RESOLVER = '(remote unix-socket (path-literal "/private/var/run/mDNSResponder"))';

export function profileLauncher(confinement: Confinement): Launcher {
  const temporary = join(confinement.own, "tmp");
  mkdirSync(temporary, { recursive: true });
  const { network, own, programFolder } = confinement;
  const listing = network ? "" : execFileSync("/usr/sbin/netstat", ["-an", "-p", "tcp"], { encoding: "utf8" });
  const prefix = ["/usr/bin/sandbox-exec", "-p", profileOf(confinement, listing)];
  // The JVM reaches loopback as `::ffff:127.0.0.1`, which a profile does not take for `localhost` and cannot name.
  const java = { JAVA_TOOL_OPTIONS: `-Djava.net.preferIPv4Stack=true ${process.env.JAVA_TOOL_OPTIONS ?? ""}`.trim() };
  const env = { ...cachesFor(confinement), ...npmSettingsIn(own), ...(!network && java), TMPDIR: temporary };
  return { prefix, programFolder, env };
}

/** A profile cannot put one file in the place of another, so npm is pointed at its settings less their tokens. */
function npmSettingsIn(folder: string): Record<string, string> {
  const settings = findCredentials().find(({ isNpmSettings }) => isNpmSettings);
  if (!settings) return {};
  const path = join(folder, "npmrc");
  writeFileSync(path, settings.harmless(), { mode: 0o600 });
  return { NPM_CONFIG_USERCONFIG: path, npm_config_userconfig: path };
}

/**
 * macOS has neither mounts nor network namespaces. So a write outside the pass's and the temporary folders fails, and
 * loopback is open except for the ports that were in use when the pass began. The last rule that matches decides.
 */
export function profileOf({ liveRoot, copy, base, scratch, own, network }: Confinement, netstat: string): string {
  // A port follows its address after a dot.
  const portsInUse = new Set(netstat.match(/(?<=^tcp\S* +\d+ +\d+ +\S+\.)\d+(?= +\S+ +LISTEN)/gm));
  const below = (paths: string[]): string => paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(" ");
  const writable = below([copy.folder, ...(base ? [base.folder] : []), scratch, own, copy.caches]);
  const credentials = findCredentials().map(({ path }) => path);
  const connections = [
    "(deny network-outbound)",
    `(allow network-outbound (remote ip "localhost:*") ${RESOLVER} ${writable})`,
    ...[...portsInUse].map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
  return [
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    `(allow file-write* ${SYSTEM_TEMPORARY})`,
    `(deny file-write* ${below([liveRoot])} ${OTHER_PASSES})`,
    `(allow file-write* ${writable} (subpath "/dev"))`,
    // It is setuid, and no such program starts inside a sandbox. Test runners call it to end their children.
    '(allow process-exec (with no-sandbox) (literal "/bin/ps"))',
    "(deny signal)",
    "(allow signal (target same-sandbox))",
    "(deny appleevent-send lsopen job-creation)",
    // Denying only their content would stop a tool that finds its settings file and then cannot read it.
    ...(credentials.length > 0 ? [`(deny file-read* ${below(credentials)})`] : []),
    ...(network ? [] : connections),
  ].join("\n");
}
