import { createReadStream, existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { dirname, relative, resolve, sep } from "node:path";
import type { Readable } from "node:stream";
import { readConfig } from "../../project/config.ts";
import { messageOf } from "../../errors.ts";
import { isInside } from "../../project/paths.ts";
import { isIgnored } from "../../git/checkout.ts";
import { readAtMost } from "../../process/streams.ts";

type FetchedSource = { ok: true; content: string; retrievedAt: string } | { ok: false; reason: string };

const LARGEST_SOURCE_MB = 2;
const DEADLINE_SECONDS = 20;
/** Installed packages, which git ignores but which hold nothing of the user's. Hidden files in them are not documentation. */
const IN_DEPENDENCY =
  /(?:^|\/)(?:node_modules|(?:site|dist)-packages|vendor|Pods|deps)\/(?:[^/]+\/)+[^./][^/]*$|\/site-packages\/[^/]+\.py$/;

/** Reads documentation from a place that a model proposed: a text file in the project, or a public https URL. */
export async function fetchSource(
  location: string,
  options: { root: string; signal?: AbortSignal },
): Promise<FetchedSource> {
  const deadline = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
  const signal = AbortSignal.any(options.signal ? [options.signal, deadline] : [deadline]);
  try {
    const isUrl = /^[a-z][a-z\d+.-]*:\/\//i.test(location);
    const body = isUrl ? await openUrl(location, signal) : await openFile(location, options.root, signal);
    return { ok: true, content: await readText(body), retrievedAt: new Date().toISOString() };
  } catch (error) {
    options.signal?.throwIfAborted();
    // When every address of a host fails, Node's error has no message of its own.
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    return { ok: false, reason: deadline.aborted ? `it took over ${DEADLINE_SECONDS} s` : reason };
  }
}

/** Most sources are files, so TLS is loaded only for a URL. */
async function openUrl(location: string, signal: AbortSignal): Promise<Readable> {
  const { download, isPublicAddress } = await import("./download.ts");
  return download(location, { mayConnectTo: isPublicAddress, signal });
}

async function openFile(location: string, root: string, signal: AbortSignal): Promise<Readable> {
  if (!existsSync(resolve(root, location))) throw new Error("there is no such file");
  const file = await realpath(resolve(root, location));
  const realRoot = await realpath(root);
  if (!isInside(realRoot, file)) throw new Error("it is outside the project");
  const path = relative(realRoot, file).replaceAll(sep, "/");
  if (!(await stat(file)).isFile()) throw new Error("it is not a file");
  if (/(?:^|\/)\.git(?:\/|$)/i.test(path)) throw new Error("it is one of git's own files");
  if ([readConfig(root).evidenceDir, ".crucible"].some((folder) => path.startsWith(`${folder}/`))) {
    throw new Error("it is one of Crucible's own files");
  }
  // The second question is for a file in a submodule, about which the outer repository will not answer.
  if (!IN_DEPENDENCY.test(path) && ((await isIgnored(root, file)) || (await isIgnored(dirname(file), file)))) {
    throw new Error("git ignores it and it is not part of an installed package, so it may be private");
  }
  return createReadStream(file, { signal });
}

/** A longer source is cut, and says so in its last line. */
async function readText(body: Readable): Promise<string> {
  const { bytes, truncated } = await readAtMost(body, LARGEST_SOURCE_MB * 1024 * 1024);
  const text = new TextDecoder().decode(bytes);
  if (text.includes("\0")) throw new Error("it is not text");
  if (!text.trim()) throw new Error("it is empty");
  return truncated ? `${text}\n[Cut here: only the first ${LARGEST_SOURCE_MB} MB were kept.]\n` : text;
}
