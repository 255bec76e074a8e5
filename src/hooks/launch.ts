// What every command hook starts.
import { loadBundle } from "../workspace/bundles.ts";

loadBundle("hook-tools.cjs");
