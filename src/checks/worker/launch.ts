// What a pass starts. The worker is a bundle of its own, so that it starts from compiled code.
import { loadBundle } from "../../process/bundles.ts";

loadBundle("pass.cjs");
