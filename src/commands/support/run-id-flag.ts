import { Flags } from "@oclif/core";

export const runIdFlag = Flags.string({
  description: "An earlier forge run, from `crucible status --all`, in place of the current one",
  helpValue: "ID",
});
