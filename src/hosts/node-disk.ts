import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { unlessThrows } from "../errors.ts";
import { type ActiveCheckout, activeCheckout, checkoutsNear, type Disk } from "./active-checkout.ts";

export const nodeDisk: Disk = {
  exists: async (path) => existsSync(path),
  read: async (path) => unlessThrows(() => readFileSync(path, "utf8")),
  async write(path, text) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o600 });
  },
};

export async function checkoutOf(cwd: string, startedIn: string): Promise<ActiveCheckout | undefined> {
  if (process.env.CRUCIBLE_DISABLE === "1") return undefined;
  return activeCheckout(nodeDisk, await checkoutsNear(nodeDisk, cwd, startedIn));
}
