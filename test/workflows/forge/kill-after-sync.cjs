// Preloaded into the CLI: kills it the moment that its Nth journal line has reached the disk.
const fs = require("node:fs");

const { fdatasyncSync } = fs;
let left = Number(process.env.KILL_AFTER_SYNCS);
fs.fdatasyncSync = (file) => {
  fdatasyncSync(file);
  left -= 1;
  if (left === 0) process.kill(process.pid, "SIGKILL");
};
require("node:module").syncBuiltinESMExports();
