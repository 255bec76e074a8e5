export { type WorkingTree as Glance, withWorkingTree as withGlance } from "./working-tree.ts";
