import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Disk } from "./active-checkout.ts";
import { unlessThrows } from "../errors.ts";

export const nodeDisk: Disk = {
  exists: async (path) => existsSync(path),
  async read(path) {
    return unlessThrows(() => readFileSync(path, "utf8"));
  },
  async write(path, text) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o600 });
  },
};
