/** Compiles programs and the runtime with the JavaScript engine. */

import { functionTypes } from "./adapters.js";
import { RUNTIME } from "./binary.js";
import type { FunctionType } from "./format.js";

export interface RuntimeModule {
  module: WebAssembly.Module;
  /** By the function's index. */
  types: FunctionType[];
}

let runtime: Promise<RuntimeModule> | undefined;

export function compileRuntime(): Promise<RuntimeModule> {
  return (runtime ??= (async () => {
    const text = atob(RUNTIME);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    const module = await WebAssembly.compile(bytes);
    return { module, types: functionTypes(module, bytes) };
  })());
}

interface NodeProcess {
  versions?: { node?: string };
  execArgv?: string[];
}

interface V8 {
  setFlagsFromString(flags: string): void;
}

export async function compileProgram(bytes: BufferSource): Promise<WebAssembly.Module> {
  const node = (globalThis as { process?: NodeProcess }).process;
  // In a variable, so that bundlers leave it alone.
  const name = "node:v8";
  const isOursToSet = node?.versions?.node && !node.execArgv?.some((flag) => /liftoff|wasm.lazy/.test(flag));
  // Only a page must not block. Elsewhere, that saves waiting behind the engine's other work.
  if (!isOursToSet) return typeof document === "undefined" ? new WebAssembly.Module(bytes) : WebAssembly.compile(bytes);
  return compileOptimized(await import(/* @vite-ignore */ /* webpackIgnore: true */ name), bytes);
}

/**
 * V8 starts a function in unoptimised code and never replaces a running one, so a kernel that is called once would stay
 * several times slower. Node can be told to optimise at once, which is done here for this module alone.
 */
export function compileOptimized(v8: V8, bytes: BufferSource): WebAssembly.Module {
  v8.setFlagsFromString("--no-liftoff --no-wasm-lazy-compilation");
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    v8.setFlagsFromString("--liftoff --wasm-lazy-compilation --wasm-tier-up --wasm-dynamic-tiering");
  }
}
