import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { ArtifactWriter, NOT_IN_PROOF_SUFFIX, readArtifact, readPlace } from "../../src/evidence/artifacts.ts";
import { sha256 } from "../../src/hash.ts";
import { DamagedEvidenceError } from "../../src/evidence/journal.ts";
import { scratchFolder } from "../support/project.ts";

const PLACE = ["prd", "notes/task.txt"] as const;
const PATH = "evidence/prd/run/notes/task.txt";

async function written(text = "text") {
  const root = scratchFolder();
  const run = { id: "run", project: { root, config: { evidenceDir: "evidence" } }, artifacts: new Map() };
  const writer = new ArtifactWriter(run);
  await writer.write(PLACE, text);
  const record = () => run.artifacts.set(PATH, writer.hashes[PATH]);
  return { run, writer, record, file: join(root, PATH), other: join(root, "other") };
}

it("gives a file back only once it is recorded, and never writes it again", async () => {
  const { run, writer, record } = await written();
  expect(writer.hashes).toEqual({ [PATH]: sha256("text") });
  expect(readPlace(run, PLACE)).toBeUndefined();
  record();
  await expect(writer.write(PLACE, "more")).rejects.toThrow("written once");
  expect(readPlace(run, PLACE)).toBe("text");
});

it("replaces a link, and leaves its target alone", async () => {
  const { writer, file, other } = await written();
  writeFileSync(other, "theirs");
  rmSync(file);
  symlinkSync(other, file);
  await writer.write(PLACE, "ours");
  expect([readFileSync(file, "utf8"), readFileSync(other, "utf8")]).toEqual(["ours", "theirs"]);
});

it("strikes a released file from the record, without deleting it yet", async () => {
  const { writer, file } = await written();
  writer.release(PATH);
  expect([writer.hashes, existsSync(file)]).toEqual([{ [PATH]: null }, true]);
});

it.each([
  ["is gone", "is missing", () => {}],
  ["has other bytes", "was altered", (file) => writeFileSync(file, "test")],
  ["is a folder", "is missing", (file) => mkdirSync(file)],
  ["links to the same bytes", "is missing", (file, other) => [writeFileSync(other, "text"), symlinkSync(other, file)]],
  [
    "has a file for its folder",
    "is missing",
    (file) => [rmSync(dirname(file), { recursive: true }), writeFileSync(dirname(file), "")],
  ],
])("calls it damage when a recorded file %s", async (_name, words, replace) => {
  const { run, record, file, other } = await written();
  record();
  rmSync(file);
  replace(file, other);
  expect(() => readArtifact(run, PATH)).toThrow(DamagedEvidenceError);
  expect(() => readArtifact(run, PATH)).toThrow(words);
});

it("reads a file from the proof that packs it, and tells one that was left out from one that is missing", async () => {
  const { run, record, file } = await written();
  record();
  writeFileSync(file + NOT_IN_PROOF_SUFFIX, "");
  expect(readPlace(run, PLACE)).toBe("text");
  rmSync(file);
  expect(() => readArtifact(run, PATH)).toThrow("is not kept in the proof");

  const packing = (files) => ({ ...run, packedFiles: new Map(files) });
  expect(readPlace(packing([[PATH, Buffer.from("text")]]), PLACE)).toBe("text");
  expect(() => readArtifact(packing([]), PATH)).toThrow("is not kept in the proof");
  expect(() => readArtifact(packing([]), "unrecorded")).toThrow("is missing");
});
