/** Finding, compiling and instantiating the compiler's own WebAssembly. */

import { type TerraceError, unplacedError } from "../error.js";
import { type Bindings, bind } from "./bindings.js";

export type CompilerSource = URL | string | BufferSource | Response | WebAssembly.Module;

export interface Instance {
  bindings: Bindings;
  memory: WebAssembly.Memory;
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
  return { bindings, memory: bindings.initSync({ module }).memory };
}

/** Only a page's main thread limits the size of a module that is instantiated at once. */
export async function instantiate(module: WebAssembly.Module): Promise<Instance> {
  if (typeof document === "undefined") return instantiateNow(module);
  const bindings = bind();
  return { bindings, memory: (await bindings({ module_or_path: module })).memory };
}

/** Why the compiler stopped in the middle of a call. */
export function explainTrap(error: unknown): TerraceError {
  const message = error instanceof Error ? error.message : String(error);
  // Its own stack lies at the bottom of its memory, so that an overflow is out of bounds.
  if (/call stack|recursion|out of bounds/i.test(message)) {
    return unplacedError("the compiler ran out of stack; the input is nested too deeply for this engine", error);
  }
  // A panic throws its own message, which leaves a failed allocation as the only reason to abort.
  const isAbort = error instanceof WebAssembly.RuntimeError && /unreachable/i.test(message);
  return unplacedError(isAbort ? "the compiler ran out of memory" : `the compiler stopped: ${message}`, error);
}
