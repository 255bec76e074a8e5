import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { hasCode } from "../errors.ts";
import type { Disk } from "./active-checkout.ts";

export const nodeDisk: Disk = {
  exists: async (path) => existsSync(path),
  async read(path) {
    try {
      return readFileSync(path, "utf8");
    } catch {
      return undefined;
    }
  },
  write: async (path, text) => writeFileSync(path, text, { mode: 0o600 }),
  async create(path, text) {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(path, text, { flag: "wx" });
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    }
  },
};
