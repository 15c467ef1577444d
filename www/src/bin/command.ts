/** Runs the compiler's own command line on Node's files and streams. */

import process from "node:process";
import v8 from "node:v8";

import type { Host } from "../compiler/bindings.js";
import { compileCompiler, explainTrap, instantiateNow } from "../compiler/instance.js";
import { compileOptimized, compileRuntime } from "../runtime/engine.js";
import { Linker } from "../runtime/instance.js";
import { Output } from "../runtime/output.js";
import { Program } from "../runtime/program.js";
import { finishReplacing, read, replace, write } from "./files.js";
import { callPacked } from "./packed.js";

const STANDARD_ERROR = 2;

// Node cannot exit while V8 is optimising a function, which by default it starts to do even for the shortest command.
v8.setFlagsFromString("--wasm-tiering-budget=200000000");

const [compiler, runtime] = await Promise.all([compileCompiler(), compileRuntime()]);

function load(module: Uint8Array<ArrayBuffer>): Program {
  const output = new Output({ write: (bytes, stream) => write(stream, bytes) });
  return new Program(new Linker(compileOptimized(v8, module), runtime, new Map(), output));
}

function untilOutputCloses<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    // Whoever was reading the output has stopped, as `head` does.
    if ((error as NodeJS.ErrnoException).code === "EPIPE") process.exit(0);
    throw error;
  }
}

const host: Host = {
  read,
  write,
  replace,
  run: (module, entry, words) => untilOutputCloses(() => load(module).run({ entry, arguments: words }).status),
  call: (module, name, inputs) => untilOutputCloses(() => callPacked(load(module), name, inputs)),
  pack: (shape, bytes) => ({ shape: shape.slice(), bytes: bytes.slice() }),
};

function fail(message: string): number {
  write(STANDARD_ERROR, new TextEncoder().encode(`${message}\n`));
  return 1;
}

function command(): number {
  try {
    return instantiateNow(compiler).bindings.command(["terrace", ...process.argv.slice(2)], host);
  } catch (error) {
    return fail(explainTrap(error).message);
  }
}

const status = command();
const problem = finishReplacing();
process.exit(problem ? fail(problem) : status);
