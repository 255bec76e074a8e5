import { constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { mayAccess } from "./if-readable.ts";

/** The file on PATH that a shell would start for `name`. */
export function findProgram(name: string): string | undefined {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  return paths.find((path) => mayAccess(path, constants.X_OK) && statSync(path).isFile());
}
