/** wasm-bindgen's bindings to `www/compiler`, which `cargo xtask www` writes. */

/** A number or an array, as its elements' bytes in row-major order. */
export interface Packed {
  shape: Uint32Array;
  bytes: Uint8Array<ArrayBuffer>;
}

/** What the command line needs of the system. A method that fails throws an `Error`. */
export interface Host {
  /** Standard input if there is no path. */
  read(path: string | undefined): Uint8Array;
  write(stream: number, bytes: Uint8Array): void;
  /** Changes the file only if all of it, and of every other file of the command, can be written. */
  replace(path: string, bytes: Uint8Array): void;
  /** Runs a module as a program, and returns the exit status. */
  run(module: Uint8Array<ArrayBuffer>, entry: string, words: string[]): number;
  /** Calls one function of a module. It returns the arguments as they are afterwards, and then the results. */
  call(module: Uint8Array<ArrayBuffer>, name: string, inputs: Packed[]): Packed[];
  /** Copies both out of the compiler's memory. */
  pack(shape: Uint32Array, bytes: Uint8Array): Packed;
}

/** One use of a method. The options and the answer are JSON. */
export interface Call {
  method: string;
  text: string;
  options: string;
  /** Gets a result that is bytes. */
  keep(bytes: Uint8Array): void;
  reply(answer: string): void;
}

/** The module's own exports. */
export interface Exports {
  memory: WebAssembly.Memory;
  serve: (call: Call) => void;
}

export interface Bindings {
  (options: { module_or_path: WebAssembly.Module }): Promise<Exports>;
  initSync(options: { module: WebAssembly.Module }): Exports;
  /** Returns the exit status. */
  command(words: string[], host: Host): number;
}

/** Bindings with no instance yet, which share nothing with any others. */
export function bind(): Bindings;
