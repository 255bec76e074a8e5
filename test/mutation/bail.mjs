import fc from "fast-check";
import { beforeEach } from "vitest";

// Vitest's own bail would end the other trials too. Nobody reads the counterexample, so it is not shrunk.
fc.configureGlobal({ endOnFailure: true });
let failed = false;
beforeEach(({ skip, onTestFailed }) => {
  if (failed) skip();
  onTestFailed(() => {
    failed = true;
  });
});
