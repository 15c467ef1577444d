/** A loaded module: calling its functions, and running it as a program. */

import { type Argument, type Results, callFunction, checkArguments } from "./calls.js";
import { Exit, explain } from "./faults.js";
import type { Signature } from "./format.js";
import type { Instance, Linker } from "./instance.js";
import { STANDARD_OUTPUT } from "./output.js";
import type { Word } from "./values.js";

export interface RunOptions {
  /** The function to run; by default `main`. */
  entry?: string;
  /** What follows the program's name in the `argv` of a C `main`. */
  arguments?: string[];
}

/** How a run ended well. */
export interface Outcome {
  /** What `terrace run` would exit with. */
  status: number;
  /** The entry point's result, which has been printed too. */
  value?: number | bigint;
}

const encode = (text: string) => new TextEncoder().encode(text);

export class Program {
  /** The exported functions as they were written. */
  readonly signatures: readonly Signature[];
  /** The exported functions, by name. Each throws a `Fault` if the program faults. */
  readonly functions: Readonly<Record<string, (...inputs: Argument[]) => Results>>;
  readonly #linker: Linker;
  /** An instance in which nothing has run. */
  #unused?: Instance;
  /** The instance that calls share, until one faults. */
  #shared?: Instance;

  /** Use `load`. */
  constructor(linker: Linker) {
    this.#linker = linker;
    this.#unused = linker.instantiate();
    this.signatures = linker.description.functions;
    const entries = this.signatures.map((one) => [one.name, (...inputs: Argument[]) => this.#call(one, inputs)]);
    this.functions = Object.setPrototypeOf(Object.fromEntries(entries), null);
  }

  /** The size of the memory that calls share. */
  get memoryBytes(): number {
    return (this.#shared ?? this.#unused)?.runtime.buffer.byteLength ?? 0;
  }

  /** Runs an entry point as `terrace run` does, in memory of its own. It throws a `Fault` if the program faults. */
  run({ entry = "main", arguments: words = [] }: RunOptions = {}): Outcome {
    const signature = this.signatures.find(({ name }) => name === entry);
    if (!signature) throw new TypeError(`there is no function '@${entry}' to run`);
    if (!signature.entry) {
      throw new TypeError(`'@${entry}' cannot run as a program, which takes no arguments and returns nothing, i32, i64, f32 or f64`);
    }
    const [instance, { link }] = [this.#fresh(), this.#linker.description];
    const { runtime } = instance;
    return this.#guard(instance, signature, () => {
      const callEach = (names: string[]) => names.forEach((name) => untilExit(instance, () => (instance.function(name)(), undefined)));
      callEach(link.constructors);
      const inputs: Word[] = [];
      if (signature.inputs.length > 0) {
        const argv = ["terrace", ...words].map((word) => BigInt(runtime.store(encode(`${word}\0`))));
        inputs.push(argv.length, BigInt(runtime.store(new Uint8Array(BigInt64Array.of(...argv, 0n).buffer))));
      }
      const ended = untilExit(instance, () => {
        const value = instance.function(entry)(...inputs);
        return signature.entry === "exit" ? new Exit(Number(value)) : value;
      });
      callEach(link.destructors);
      if (ended instanceof Exit) return { status: ended.status & 0xff };
      if (signature.entry === "void") return { status: 0 };
      if (signature.entry === "f32" || signature.entry === "f64") runtime.exports.terrace_print_float_result(Number(ended));
      else this.#linker.output.write(STANDARD_OUTPUT, encode(`${ended}\n`));
      return { status: 0, value: ended };
    });
  }

  #call(signature: Signature, inputs: Argument[]): Results {
    const values = checkArguments(signature, inputs);
    const constructors = this.#shared ? [] : this.#linker.description.link.constructors;
    const instance = (this.#shared ??= this.#fresh());
    return this.#guard(instance, signature, () => {
      for (const name of constructors) instance.function(name)();
      const callee = (...words: Word[]) => withTasks(instance, () => instance.function(signature.name)(...words));
      return callFunction(instance.runtime, signature, callee, values);
    });
  }

  #fresh(): Instance {
    const instance = this.#unused ?? this.#linker.instantiate();
    this.#unused = undefined;
    return instance;
  }

  /** Whatever stops a program may have left its memory in any state, so the next call gets another instance. */
  #guard<T>(instance: Instance, signature: Signature, work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (this.#shared === instance) this.#shared = undefined;
      throw explain(error, instance.trapCause(), this.#linker.description.link, signature.location);
    } finally {
      this.#linker.output.flush();
    }
  }
}

/** Makes a call, and runs the async tasks that it leaves. */
function withTasks<T>(instance: Instance, call: () => T): T {
  const result = call();
  instance.runtime.exports.terrace_finish_tasks();
  return result;
}

/** If the call ends by exiting, the functions that were registered with `atexit` run too, and may exit in turn. */
function untilExit<T>(instance: Instance, call: () => T | Exit): T | Exit {
  const attempt = <U>(work: () => U) => {
    try {
      return withTasks(instance, work);
    } catch (error) {
      if (error instanceof Exit) return error;
      throw error;
    }
  };
  let ended = attempt(call);
  while (ended instanceof Exit) {
    const handled = attempt(instance.runtime.exports.terrace_run_exit_handler);
    if (!handled) break;
    if (handled instanceof Exit) ended = handled;
  }
  return ended;
}
