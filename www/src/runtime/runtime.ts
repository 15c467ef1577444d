/** One instance of the runtime, with the memory and the table that a program shares. */

import type { RuntimeModule } from "./engine.js";
import { Exit, Fault } from "./faults.js";
import type { FunctionType } from "./format.js";
import type { Output } from "./output.js";

/** `runtime/src/wasm_host/loader.rs` says what these do. */
interface Exports {
  memory: WebAssembly.Memory;
  __indirect_function_table: WebAssembly.Table;
  terrace_lookup(name: number, length: number): number;
  terrace_reserve(bytes: number): number;
  terrace_allocate(bytes: number): number;
  terrace_release(address: number): void;
  terrace_finish_tasks(): void;
  terrace_run_exit_handler(): number;
  terrace_print_float_result(value: number): void;
}

export class Runtime {
  readonly exports: Exports;
  readonly #types: FunctionType[];
  #bytes = new Uint8Array();

  constructor({ module, types }: RuntimeModule, output: Output) {
    const text = (start: number, length: number) =>
      new TextDecoder().decode(new Uint8Array(this.buffer, start >>> 0, length));
    const loader = {
      write: (stream: number, start: number, length: number) => {
        // Growing the memory empties its views.
        if (this.#bytes.length === 0) this.#bytes = new Uint8Array(this.buffer);
        output.write(stream, this.#bytes, start >>> 0, (start >>> 0) + length);
      },
      flush: () => output.flush(),
      seconds: () => (performance.timeOrigin + performance.now()) / 1000,
      exit: (status: number) => {
        throw new Exit(status);
      },
      fault: (message: number, length: number, file: number, fileLength: number, line: number, column: number) => {
        throw new Fault(text(message, length), fileLength ? { file: text(file, fileLength), line, column } : null);
      },
    };
    this.exports = new WebAssembly.Instance(module, { loader }).exports as unknown as Exports;
    this.#types = types;
  }

  /** Good until the next allocation. */
  get buffer(): ArrayBuffer {
    return this.exports.memory.buffer;
  }

  get table(): WebAssembly.Table {
    return this.exports.__indirect_function_table;
  }

  allocate(bytes: number): number {
    return this.exports.terrace_allocate(bytes) >>> 0;
  }

  /** A copy in the heap. */
  store(bytes: Uint8Array): number {
    const address = this.allocate(bytes.length);
    new Uint8Array(this.buffer).set(bytes, address);
    return address;
  }

  #lookup(name: string): number {
    const bytes = new TextEncoder().encode(name);
    const address = this.store(bytes);
    const found = this.exports.terrace_lookup(address, bytes.length);
    this.exports.terrace_release(address);
    return found;
  }

  /** The address of a built-in variable. */
  variable(name: string): number | undefined {
    const found = this.#lookup(name);
    return found >= this.table.length ? found : undefined;
  }

  builtIn(name: string): { callee: CallableFunction; type: FunctionType } | undefined {
    const slot = this.#lookup(name);
    const callee: CallableFunction | null = slot < this.table.length ? this.table.get(slot) : null;
    // A WebAssembly function's name is its index.
    return callee ? { callee, type: this.#types[Number(callee.name)] } : undefined;
  }
}
