/** Links a program to a fresh runtime. */

import { type Adaptation, adapterModule, canAdapt } from "./adapters.js";
import { type ExternalFunction, wrapExternal } from "./calls.js";
import type { RuntimeModule } from "./engine.js";
import { Fault } from "./faults.js";
import { type Description, type FunctionType, type Import, describe, locate } from "./format.js";
import type { Output } from "./output.js";
import { Runtime } from "./runtime.js";
import type { Word } from "./values.js";

export interface Instance {
  runtime: Runtime;
  function(name: string): (...words: Word[]) => Word;
  trapCause(): bigint;
}

/** What MLIR calls in place of a declaration with `llvm.emit_c_interface`. */
const C_INTERFACE = "_mlir_ciface_";

export class Linker {
  readonly description: Description;
  #adapters?: WebAssembly.Module;

  constructor(
    readonly module: WebAssembly.Module,
    readonly runtimeModule: RuntimeModule,
    readonly externals: Map<string, ExternalFunction>,
    readonly output: Output,
  ) {
    this.description = describe(module);
  }

  instantiate(): Instance {
    const { link } = this.description;
    const runtime = new Runtime(this.runtimeModule, this.output);
    const all = [...link.functions, ...link.addresses];
    const found = all.flatMap((one) => (one.type && this.#resolve(runtime, one, one.type)) ?? []);
    this.#adapters ??= adapterModule(found);
    const actual = { ...found.map(({ callee }) => callee), memory: runtime.exports.memory };
    const adapters = new WebAssembly.Instance(this.#adapters, { actual } as unknown as WebAssembly.Imports).exports;
    const adapted = new Map(found.map(({ of }, index) => [of, adapters[index]]));

    const missing = ({ name, place }: Import): never => {
      throw new Fault(`'${name}' is used here, but neither the program nor a library defines it`, locate(link, place));
    };
    const functionOf = (one: Import) => adapted.get(one) ?? (one.weak ? () => missing(one) : missing(one));
    const slots = new Map<string, number>();
    const addressOf = (one: Import) => {
      if (adapted.has(one)) slots.set(one.name, runtime.table.grow(1, adapted.get(one)));
      return (one.type ? slots.get(one.name) : runtime.variable(one.name)) ?? (one.weak ? 0 : missing(one));
    };
    const byField = (imports: Import[], value: (one: Import) => WebAssembly.ImportValue) =>
      Object.fromEntries(imports.map((one, index) => [`${index}:${one.name}`, value(one)]));
    const { exports } = new WebAssembly.Instance(this.module, {
      functions: byField(link.functions, functionOf),
      addresses: byField(link.addresses, addressOf),
      terrace: {
        memory: runtime.exports.memory,
        table: runtime.table,
        memory_base: runtime.exports.terrace_reserve(link.memoryBytes),
        table_base: runtime.table.grow(link.tableSlots),
      },
    });
    return {
      runtime,
      function: (name) => exports[`@${name}`] as (...words: Word[]) => Word,
      trapCause: () => (exports.trap_cause as WebAssembly.Global).value,
    };
  }

  /** The user's function wins over the runtime's. */
  #resolve(runtime: Runtime, of: Import, wanted: FunctionType): (Adaptation & { of: Import; callee: unknown }) | undefined {
    const { link, externals } = this.description;
    const name = this.externals.has(of.name) || !of.name.startsWith(C_INTERFACE) ? of.name : of.name.slice(C_INTERFACE.length);
    const external = this.externals.get(name);
    if (external) {
      const signature = externals.find((one) => one.name === name);
      const callee = signature ? wrapExternal(runtime, signature, external, name !== of.name) : external;
      return { of, callee, wanted, actual: wanted };
    }
    const builtIn = runtime.builtIn(of.name);
    if (builtIn && !canAdapt({ wanted, actual: builtIn.type })) {
      throw new Fault(`'${of.name}' is used here with other types than the runtime's function has`, locate(link, of.place));
    }
    return builtIn && { of, callee: builtIn.callee, wanted, actual: builtIn.type };
  }
}
