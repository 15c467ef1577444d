#!/usr/bin/env node
/// <reference types="node" />
/** The `terrace` command. It works on a thread, since only there can Node be given a stack for deep nesting and calls. */

import process from "node:process";
import { Worker } from "node:worker_threads";

const worker = new Worker(new URL("./command.js", import.meta.url), {
  argv: process.argv.slice(2),
  resourceLimits: { stackSizeMb: 256 },
  // It writes to the descriptors itself, which Node would make non-blocking if it forwarded the streams.
  stdout: true,
  stderr: true,
});
worker.on("exit", (status) => (process.exitCode = status));
