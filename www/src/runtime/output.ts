/** Passes on what a program prints, a line at a time. */

export interface OutputOptions {
  /** Takes the standard output: whole lines with their line breaks, and at the end of a call what is left. */
  print?: (text: string) => void;
  /** The same for the standard error. */
  printError?: (text: string) => void;
  /** Takes the bytes of both instead, for output that may not be UTF-8. Stream 1 is the output, and 2 the error. */
  write?: (bytes: Uint8Array, stream: number) => void;
}

const NEWLINE = 10;
export const STANDARD_OUTPUT = 1;

export class Output {
  readonly #pending = new Uint8Array(1 << 14);
  #length = 0;
  #stream = STANDARD_OUTPUT;
  readonly #deliver: (bytes: Uint8Array, stream: number) => void;

  constructor(options: OutputOptions) {
    const toConsole = (method: "log" | "error") => (text: string) => console[method](text.replace(/\n$/, ""));
    const printers = [options.print ?? toConsole("log"), options.printError ?? toConsole("error")];
    const decoders = printers.map(() => new TextDecoder());
    this.#deliver =
      options.write ?? ((bytes, stream) => printers[stream - 1](decoders[stream - 1].decode(bytes, { stream: true })));
  }

  write(stream: number, bytes: Uint8Array, start = 0, end = bytes.length): void {
    if (stream !== this.#stream) this.flush();
    this.#stream = stream;
    for (let index = start; index < end; index++) {
      this.#pending[this.#length++] = bytes[index];
      if (bytes[index] === NEWLINE || this.#length === this.#pending.length) this.flush();
    }
  }

  flush(): void {
    const length = this.#length;
    this.#length = 0;
    if (length > 0) this.#deliver(this.#pending.slice(0, length), this.#stream);
  }
}
