import type { Diagnostic } from "./types.js";

/** The compiler refused its input, or could not finish. The message is what the command line would print. */
export class TerraceError extends Error {
  override name = "TerraceError";

  constructor(
    readonly diagnostics: Diagnostic[],
    options?: ErrorOptions,
  ) {
    super(diagnostics.map(({ rendered }) => rendered).join("").trimEnd(), options);
  }
}

/** An error with no place in the text. */
export function unplacedError(message: string, cause?: unknown): TerraceError {
  const rendered = `error: ${message}\n`;
  return new TerraceError([{ severity: "error", message, range: null, notes: [], help: null, rendered }], { cause });
}
