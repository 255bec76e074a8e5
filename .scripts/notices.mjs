// The bundles hold other people's code, whose licences ask that their notices go with it.
import { readdirSync, readFileSync } from "node:fs";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** The notices of every package that esbuild's metafiles show to have left code in a bundle. */
export function noticesFor(metafiles) {
  const folders = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .flatMap(([path, { bytesInOutput }]) => (bytesInOutput > 0 && PACKAGE_FOLDER.exec(path)) || []);
  const notices = new Set([...new Set(folders)].map(noticeOf));
  const opening = "The bundles in this folder hold code from these packages, each under its own licence.";
  return `${[opening, ...[...notices].sort((a, b) => (a < b ? -1 : 1))].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled, but states no licence`);
  const body = texts.join("\n\n") || `By ${author?.name ?? author}. The package holds no licence text.`;
  return `${name} ${version}${license ? ` (${license})` : ""}\n\n${body}`;
}
