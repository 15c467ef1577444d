/** Compiles programs and the runtime with the JavaScript engine. */

import { functionTypes } from "./adapters.js";
import { RUNTIME } from "./binary.js";
import type { FunctionType } from "./format.js";

export interface RuntimeModule {
  module: WebAssembly.Module;
  /** By the function's index. */
  types: FunctionType[];
}

/** Only a page must not block. Elsewhere, blocking saves waiting behind the engine's other work. */
export const isPage = () => typeof document !== "undefined";

const compile = async (bytes: BufferSource) => (isPage() ? WebAssembly.compile(bytes) : new WebAssembly.Module(bytes));

function decode(base64: string): Uint8Array<ArrayBuffer> {
  const newer = Uint8Array as { fromBase64?(text: string): Uint8Array<ArrayBuffer> };
  if (newer.fromBase64) return newer.fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

let runtime: Promise<RuntimeModule> | undefined;

export function compileRuntime(): Promise<RuntimeModule> {
  return (runtime ??= (async () => {
    const bytes = decode(RUNTIME);
    const module = await compile(bytes);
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
  if (!isOursToSet) return compile(bytes);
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
