// What every command hook starts.
import { loadBundle } from "../../process/bundles.ts";

loadBundle("hook-tools.cjs");
