/** Finding, compiling and instantiating the compiler's own WebAssembly. */

import { type TerraceError, unplacedError } from "../error.js";
import { type Bindings, type Call, type Exports, bind } from "./bindings.js";

export type CompilerSource = URL | string | BufferSource | Response | WebAssembly.Module;

const FULL_ENGINE_STACK = /call stack|recursion/i;

export interface Instance {
  bindings: Bindings;
  exports: Exports;
}

export async function compileCompiler(
  source: CompilerSource = new URL("./terrace.wasm", import.meta.url),
): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (source instanceof URL && source.protocol === "file:") {
    // In a variable, so that bundlers leave it alone.
    const name = "node:fs";
    const fs: { readFileSync(path: URL): BufferSource } = await import(/* @vite-ignore */ /* webpackIgnore: true */ name);
    return WebAssembly.compile(fs.readFileSync(source));
  }
  const found = typeof source === "string" || source instanceof URL ? await fetch(source) : source;
  if (!("headers" in found)) return WebAssembly.compile(found);
  if (!found.ok) throw new Error(`cannot load '${found.url}': the status is ${found.status}`);
  const canStream = found.headers.get("content-type") === "application/wasm";
  return canStream ? WebAssembly.compileStreaming(found) : WebAssembly.compile(await found.arrayBuffer());
}

export function instantiateNow(module: WebAssembly.Module): Instance {
  const bindings = bind();
  return { bindings, exports: bindings.initSync({ module }) };
}

/** Only a page's main thread limits the size of a module that is instantiated at once. */
export async function instantiate(module: WebAssembly.Module): Promise<Instance> {
  if (typeof document === "undefined") return instantiateNow(module);
  const bindings = bind();
  return { bindings, exports: await bindings({ module_or_path: module }) };
}

/**
 * Tries a call again after it has filled the engine's stack. A worker has half the stack of a page, but an export that
 * `WebAssembly.promising` wraps gets one of its own. The compiler never waits, so it has replied or failed on return.
 */
export function retryOnOwnStack(module: WebAssembly.Module, error: unknown, call: Call): void {
  const { promising } = WebAssembly as { promising?: (serve: Exports["serve"]) => (call: Call) => Promise<void> };
  if (!promising || !(error instanceof Error) || !FULL_ENGINE_STACK.test(error.message)) return;
  promising(instantiateNow(module).exports.serve)(call).catch(() => undefined);
}

/** Why the compiler stopped in the middle of a call. */
export function explainTrap(error: unknown): TerraceError {
  const message = error instanceof Error ? error.message : String(error);
  // Its own stack lies at the bottom of its memory, so that an overflow is out of bounds.
  if (FULL_ENGINE_STACK.test(message) || /out of bounds/i.test(message)) {
    return unplacedError("the compiler ran out of stack; the input is nested too deeply for this engine", error);
  }
  // A panic throws its own message, which leaves a failed allocation as the only reason to abort.
  const isAbort = error instanceof WebAssembly.RuntimeError && /unreachable/i.test(message);
  return unplacedError(isAbort ? "the compiler ran out of memory" : `the compiler stopped: ${message}`, error);
}
