import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { hasCode, messageOf } from "../errors.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { type Confinement, type SandboxKind, STARTS_TRIED } from "./confinement.ts";
import { copiesFolder } from "./kept-folders.ts";
import { LAUNCHERS } from "./launchers.ts";
import { whiteoutIn } from "./mask.ts";

const TIMEOUT_MS = 10_000;
const ATTEMPTS = 'echo > "$1/written"; (: <> "/dev/tcp/127.0.0.1/$2") && echo > "$3/connected"; echo > "$3/ran"';

export interface SelfTestFailure {
  isMissing: boolean;
  reason: string;
}

interface Attempted {
  ran: boolean;
  written: boolean;
  connected: boolean;
}

/** Why this kind of sandbox is of no use here, if it is not. It must stop a write and a connection that succeed without it. */
export async function selfTest(kind: SandboxKind): Promise<SelfTestFailure | undefined> {
  const server = createServer((socket) => socket.on("error", () => {}).destroy()).listen(0, "127.0.0.1");
  try {
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    const [confined, free] = await Promise.all([attemptAgain(kind, port), attempt("none", port)]);
    const reason = faultOf(confined, free);
    return reason === undefined ? undefined : { isMissing: false, reason };
  } catch (error) {
    return { isMissing: isMissing(error), reason: messageOf(error) };
  } finally {
    server.close();
  }
}

function isMissing(error: unknown): boolean {
  return hasCode(error, "ENOENT") && Object(error).syscall === "spawn bwrap";
}

async function attemptAgain(kind: SandboxKind, port: number): Promise<Attempted> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt(kind, port);
    } catch (error) {
      if (isMissing(error) || tries === STARTS_TRIED) throw error;
    }
  }
}

function faultOf(confined: Attempted, free: Attempted): string | undefined {
  if (!free.written || !free.connected) return "the test itself cannot write or connect here";
  if (!confined.ran) return "it did not run the test";
  if (confined.written) return "it did not stop a write";
  return confined.connected ? "it did not stop a connection" : undefined;
}

function attempt(kind: SandboxKind, port: number): Promise<Attempted> {
  return withScratchFolder(async (temporary) => {
    const kept = mkdtempSync(join(copiesFolder(), "self-test-"));
    try {
      const confinement = trialConfinement(kind, temporary, kept);
      const { scratch } = confinement;
      const { prefix } = LAUNCHERS[kind].launcherFor(confinement);
      await run([...prefix, "bash", "--norc", "-p", "-c", ATTEMPTS, "self-test", temporary, String(port), scratch]);
      const has = (folder: string, name: string): boolean => existsSync(join(folder, name));
      return { ran: has(scratch, "ran"), written: has(temporary, "written"), connected: has(scratch, "connected") };
    } finally {
      rmSync(kept, { recursive: true, force: true });
    }
  });
}

/** An empty project, laid out as a real one would be. */
function trialConfinement(kind: SandboxKind, temporary: string, kept: string): Confinement {
  const made = (parent: string, name: string): string => {
    mkdirSync(join(parent, name));
    return join(parent, name);
  };
  const [liveRoot, folder] = [made(temporary, "project"), made(kept, "copy")];
  if (kind === "overlay") whiteoutIn(folder);
  return {
    liveRoot,
    copy: { folder, root: liveRoot, underneath: [liveRoot], borrowed: [] },
    scratch: made(temporary, "scratch"),
    own: made(temporary, "own"),
    linked: [],
    network: false,
  };
}

function run([command = "", ...args]: string[]): Promise<void> {
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd: "/", timeout: TIMEOUT_MS, killSignal: "SIGKILL" }, (error, _, stderr) => {
      if (!error) resolve();
      else if (hasCode(error, "ENOENT")) reject(error);
      else reject(new Error(stderr.trim().split("\n")[0] || `${command} ended with ${error.signal ?? error.code}`));
    });
  });
}
