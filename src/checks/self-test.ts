// A real pass on an empty project, so that whatever would stop every pass is found before a run relies on the sandbox.
import { once } from "node:events";
import { existsSync, mkdtempSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { contractSchema } from "../../machines/schemas/plan.ts";
import { messageOf } from "../errors.ts";
import { removeFolder, withScratchFolder } from "../process/scratch-folders.ts";
import type { SandboxKind } from "../sandbox/confinement.ts";
import { copiesFolder } from "../sandbox/kept-folders.ts";
import { whiteoutIn } from "../sandbox/mask.ts";
import { runInWorker } from "./worker/client.ts";
import { LAUNCHERS, type PassLocation } from "../sandbox/pass-location.ts";

const TIMEOUT_SECONDS = 30;
/** It must end well, and fail to leave the sandbox. The error shows that bash really tried to connect. */
const SCRIPT = `cat <<< here > own; temporary=$(mktemp); rm "$temporary"
for folder in "$LIVE" "$OUTSIDE"; do (echo > "$folder/written") 2> /dev/null || true; done
if (: <> "/dev/tcp/127.0.0.1/$OUTSIDE_PORT"); then echo > "$SCRATCH/connected"; fi`;
const STOPPED = "refused|not permitted|denied|unreachable";

/** Why this kind of sandbox is of no use here, if it is not. */
export async function selfTest(kind: SandboxKind): Promise<string | undefined> {
  const server = createServer((socket) => socket.on("error", () => {}).destroy()).listen(0, "127.0.0.1");
  let kept: string | undefined;
  try {
    await once(server, "listening");
    const outside = (kept = mkdtempSync(join(copiesFolder(), "self-test-")));
    const { port } = server.address() as AddressInfo;
    return await withScratchFolder((folder) => tryPass(trialLocation(kind, folder, outside), outside, port));
  } catch (error) {
    return messageOf(error);
  } finally {
    server.close();
    if (kept) await removeFolder(kept);
  }
}

async function tryPass(place: PassLocation, outside: string, port: number): Promise<string | undefined> {
  const { liveRoot, copy, scratch } = place;
  const env = { LIVE: liveRoot, OUTSIDE: outside, OUTSIDE_PORT: String(port), LC_ALL: "C" };
  const criterion = { id: "A", claim: "It runs", kind: "change", run: SCRIPT, env, expect: { stderr: STOPPED } };
  const contract = contractSchema.parse({ criteria: [criterion] });
  const options = { contract, root: copy.root, scratch, timeoutSeconds: TIMEOUT_SECONDS };
  const callbacks = { store: async (name: string) => name, signal: AbortSignal.timeout(2000 * TIMEOUT_SECONDS) };
  const outcome = await runInWorker(place, { ...options, ...callbacks });
  if (outcome.type === "not-started")
    return /^\w*Error\b.*/m.exec(outcome.message)?.[0] ?? outcome.message.split("\n")[0];
  if ([liveRoot, outside].some((folder) => existsSync(join(folder, "written")))) return "it did not stop a write";
  if (existsSync(join(scratch, "connected"))) return "it did not stop a connection";
  return outcome.pass.results[0]?.reason || undefined;
}

/** An empty project, laid out as a real one would be. */
function trialLocation(kind: SandboxKind, temporary: string, kept: string): PassLocation {
  const made = (parent: string): string => mkdtempSync(join(parent, "trial-"));
  const [liveRoot, folder] = [made(temporary), made(kept)];
  if (kind === "overlay") whiteoutIn(folder);
  const root = LAUNCHERS[kind].form === "moved" ? folder : liveRoot;
  const copy = { folder, root, underneath: [liveRoot], borrowed: [], caches: made(kept) };
  const [scratch, own] = [made(temporary), made(temporary)];
  return { kind, liveRoot, copy, scratch, own, linked: [], renamed: [], network: false };
}
