/** `terrace/runtime`: loads what `terrace build --emit wasm` writes, without the compiler. */

import type { ExternalFunction } from "./calls.js";
import { compileProgram, compileRuntime } from "./engine.js";
import { Linker } from "./instance.js";
import { Output, type OutputOptions } from "./output.js";
import { Program } from "./program.js";

export type { Shaped, TypedArray } from "./arrays.js";
export type { Argument, ExternalFunction, Result, Results } from "./calls.js";
export { Exit, Fault } from "./faults.js";
export type { ArrayType, Location, Signature, Type, ValueType } from "./format.js";
export type { Outcome, Program, RunOptions } from "./program.js";

export interface LoadOptions extends OutputOptions {
  /** JavaScript for the functions that the module declares and does not define. */
  imports?: Record<string, ExternalFunction>;
}

type Source = BufferSource | Response | WebAssembly.Module;

/** Loads a module. It rejects with a `Fault` if the module uses a function that nothing defines. */
export async function load(source: Source | Promise<Source>, options: LoadOptions = {}): Promise<Program> {
  const [module, runtime] = await Promise.all([compile(source), compileRuntime()]);
  return new Program(new Linker(module, runtime, new Map(Object.entries(options.imports ?? {})), new Output(options)));
}

/** Compiles the runtime now, which the first `load` would otherwise do. */
export async function prepare(): Promise<void> {
  await compileRuntime();
}

async function compile(pending: Source | Promise<Source>): Promise<WebAssembly.Module> {
  const source = await pending;
  if (source instanceof WebAssembly.Module) return source;
  // Naming `Response` would make Node load its HTTP client.
  const response = source as Response;
  if (typeof response.arrayBuffer !== "function") return compileProgram(source as BufferSource);
  if (!response.ok) throw new Error(`cannot load '${response.url}': the status is ${response.status}`);
  return compileProgram(await response.arrayBuffer());
}
