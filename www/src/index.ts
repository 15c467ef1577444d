/** `terrace`: the compiler, for Node, pages and workers. */

import type { Call } from "./compiler/bindings.js";
import {
  type CompilerSource,
  type Instance,
  compileCompiler,
  explainTrap,
  instantiate,
  instantiateNow,
  retryOnOwnStack,
} from "./compiler/instance.js";
import { TerraceError } from "./error.js";
import { compileRuntime, isPage } from "./runtime/engine.js";
import { type LoadOptions, type Program, load } from "./runtime/index.js";
import type * as types from "./types.js";

export type { CompilerSource };
export { TerraceError };
export * from "./runtime/index.js";
export type * from "./types.js";

export interface CompileOptions extends types.BuildOptions, LoadOptions {}

type Answer<T> = { messages: (types.Diagnostic | string)[] } & ({ value: T } | { errors: types.Diagnostic[] });

/** Loads the compiler: by default the `.wasm` file of this package, wherever it is installed, served or bundled. */
export async function init(source?: CompilerSource | Promise<CompilerSource>): Promise<Terrace> {
  // Later, a page's runtime would have to wait while the engine optimises the compiler.
  const [module] = await Promise.all([Promise.resolve(source).then(compileCompiler), isPage() && compileRuntime()]);
  return new Terrace(module, await instantiate(module));
}

/** The compiler. It keeps nothing from one call to the next, and a call that fails throws a `TerraceError`. */
class Terrace {
  readonly #module: WebAssembly.Module;
  #instance?: Instance;

  constructor(module: WebAssembly.Module, instance: Instance) {
    this.#module = module;
    this.#instance = instance;
  }

  /** The size of the compiler's memory. */
  get memoryBytes(): number {
    return this.#instance?.exports.memory.buffer.byteLength ?? 0;
  }

  /** Parses and verifies. The list is empty for a valid text. */
  verify(text: string, options?: types.SourceOptions): types.Diagnostic[] {
    try {
      return this.#call("verify", text, options);
    } catch (error) {
      if (error instanceof TerraceError) return error.diagnostics;
      throw error;
    }
  }

  /** Runs passes and prints the module, as `terrace opt` does. */
  opt(text: string, options?: types.OptOptions): string {
    return this.#call("opt", text, options);
  }

  /** The module before the passes and after each one. A pass that fails does not throw, but ends the list. */
  steps(text: string, options?: types.OptOptions): types.Steps {
    return this.#call("steps", text, options);
  }

  /** The steps that lowering would choose after the options' own pipeline, one pass in each. */
  pipeline(text: string, options?: types.PipelineOptions): string[] {
    return this.#call("pipeline", text, options);
  }

  /** Every pass, by name. */
  passes(): types.Pass[] {
    return this.#call("passes", "");
  }

  /** Every dialect, by name. */
  dialects(): types.Dialect[] {
    return this.#call("dialects", "");
  }

  /** Lowers the module, and writes it as LLVM IR. */
  llvmIr(text: string, options?: types.PipelineOptions): string {
    return this.#call("llvmIr", text, options);
  }

  /** Lowers the module, and gives the optimised Cranelift IR that `compile` makes its code from. */
  craneliftIr(text: string, options?: types.PipelineOptions): string {
    return this.#call("craneliftIr", text, options);
  }

  /** The blocks and branches of each function of what `opt` would print. */
  controlFlow(text: string, options?: types.OptOptions): types.ControlFlow[] {
    return this.#call("controlFlow", text, options);
  }

  /** Rewrites older MLIR text as text that MLIR 22 accepts. */
  upgrade(text: string, options?: Pick<types.SourceOptions, "name">): types.Upgraded {
    return this.#call("upgrade", text, options);
  }

  /** A WebAssembly module for `load`, as `terrace build --emit wasm` writes it. */
  build(text: string, options?: types.BuildOptions): Uint8Array<ArrayBuffer> {
    let module = new Uint8Array();
    this.#call("build", text, options, (bytes) => (module = bytes.slice()));
    return module;
  }

  /** Builds and loads. It rejects with a `Fault` if the module uses a function that nothing defines. */
  async compile(text: string, options?: CompileOptions): Promise<Program> {
    return load(this.build(text, options), options);
  }

  #call<T>(method: string, text: string, options: types.PipelineOptions = {}, keep?: (bytes: Uint8Array) => void): T {
    if (typeof text !== "string") throw new TypeError(`the text must be a string, but is of type ${typeof text}`);
    let reply = "";
    const call: Call = {
      method,
      text,
      options: JSON.stringify({ ...options, imports: undefined, pipeline: [options.pipeline ?? []].flat().join(",") }),
      keep: (bytes) => keep?.(bytes),
      reply: (answer) => (reply = answer),
    };
    const { exports } = (this.#instance ??= instantiateNow(this.#module));
    try {
      exports.serve(call);
    } catch (error) {
      // Its memory may be in any state.
      this.#instance = undefined;
      retryOnOwnStack(this.#module, error, call);
      if (!reply) throw explainTrap(error);
    }
    const answer: Answer<T> = JSON.parse(reply);
    answer.messages.forEach((message) => options.onMessage?.(message));
    if ("errors" in answer) throw new TerraceError(answer.errors);
    return answer.value;
  }
}

export type { Terrace };
