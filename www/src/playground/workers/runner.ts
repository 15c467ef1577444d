/** Runs programs on the program's thread, one at a time. */

import type { Ending, Progress } from "./runner.worker.js";

export class Runner {
  #worker?: Worker = this.#spawn();
  #listener?: (message: Progress | Ending) => void;

  get isBusy(): boolean {
    return this.#listener !== undefined;
  }

  run(module: Uint8Array, listener: (message: Progress | Ending) => void): void {
    this.stop();
    this.#listener = listener;
    (this.#worker ??= this.#spawn()).postMessage(module);
  }

  /** The listener hears nothing more. */
  stop(): void {
    if (!this.isBusy) return;
    this.#worker?.terminate();
    this.#worker = this.#listener = undefined;
  }

  #spawn(): Worker {
    const worker = new Worker(new URL("./runner.worker.ts", import.meta.url), { type: "module" });
    const receive = (message: Progress | Ending) => {
      if (worker !== this.#worker) return;
      const listener = this.#listener;
      if (["exit", "fault", "no-entry"].includes(message.kind)) this.#listener = undefined;
      listener?.(message);
    };
    worker.onmessage = ({ data }) => receive(data);
    worker.onerror = () => {
      receive({ kind: "fault", message: "The runtime could not be loaded.", location: null });
      if (worker === this.#worker) this.#worker = undefined;
    };
    return worker;
  }
}
