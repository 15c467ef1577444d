/** Calls the compiler's thread. */

import type { Diagnostic } from "terrace";

import type { Methods, Reply, Request } from "./compiler.worker.js";

/** Why a call failed. There are no diagnostics if the source is not to blame. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly diagnostics: Diagnostic[] = [],
  ) {
    super(message);
  }
}

export class Compiler {
  #worker?: Worker = this.#spawn();
  /** Replies come in the order of the requests. */
  readonly #waiting: ((reply: Reply) => void)[] = [];
  onBusyChange = () => {};

  get isBusy(): boolean {
    return this.#waiting.length > 0;
  }

  /** Rejects with a `Refusal`. */
  async call<Name extends keyof Methods>(
    method: Name,
    ...inputs: Parameters<Methods[Name]>
  ): Promise<ReturnType<Methods[Name]>> {
    (this.#worker ??= this.#spawn()).postMessage({ method, inputs } satisfies Request);
    const pending = new Promise<Reply>((resolve) => this.#waiting.push(resolve));
    this.onBusyChange();
    const reply = await pending;
    this.onBusyChange();
    if ("message" in reply) throw new Refusal(reply.message, reply.diagnostics);
    return reply.value as ReturnType<Methods[Name]>;
  }

  stop(): void {
    if (this.isBusy) this.#end("Stopped.");
  }

  #end(message: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const resolve of this.#waiting.splice(0)) resolve({ message, diagnostics: [] });
  }

  #spawn(): Worker {
    const worker = new Worker(new URL("./compiler.worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => worker === this.#worker && this.#waiting.shift()?.(data);
    worker.onerror = () => worker === this.#worker && this.#end("The compiler could not be loaded.");
    return worker;
  }
}
