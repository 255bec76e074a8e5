import { existsSync, readFileSync } from "node:fs";
import { unlessThrows } from "../errors.ts";
import { type ActiveCheckout, activeCheckout, checkoutsNear, type Disk } from "./active-checkout.ts";
import { writeWithFolders } from "../process/writing.ts";

export const nodeDisk: Disk = {
  exists: async (path) => existsSync(path),
  read: async (path) => unlessThrows(() => readFileSync(path, "utf8")),
  write: async (path, text) => writeWithFolders(path, text, { mode: 0o600 }),
};

export async function checkoutOf(cwd: string, startedIn: string): Promise<ActiveCheckout | undefined> {
  if (process.env.CRUCIBLE_DISABLE === "1") return undefined;
  return activeCheckout(nodeDisk, await checkoutsNear(nodeDisk, cwd, startedIn));
}
