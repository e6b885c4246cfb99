#!/usr/bin/env node
import { run } from "./run";

// A reader that has had enough, such as `head`, closes the pipe.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  // A watch would go on for nobody. Any other run is about to set its status.
  setImmediate(() => process.exit());
});

void run(process.argv.slice(2), process).then((exitCode) => {
  process.exitCode = exitCode;
});
