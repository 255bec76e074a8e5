import { phaseCommand } from "./support/phase.ts";

export default phaseCommand("reviewer-consensus", "Have three reviewers judge the work", { phase: "consensus" });
