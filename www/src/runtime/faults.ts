/** Why a program stopped, in the words that `terrace run` uses. */

import { type Link, type Location, locate } from "./format.js";

/** The program stopped before it returned, or needs a function that nothing defines. */
export class Fault extends Error {
  override name = "Fault";

  constructor(
    /** The message without its location. */
    readonly reason: string,
    readonly location: Location | null,
  ) {
    super(`${location ? `${location.file}:${location.line}:${location.column}: ` : ""}error: ${reason}`);
  }
}

/** The program called `exit`. */
export class Exit extends Fault {
  constructor(readonly status: number) {
    super(`the program exited with status ${status}`, null);
  }
}

/** The module's `trap_cause` is one of these, or the address of a wild access. */
const PLAIN_TRAP = 1n << 20n;
const STACK_OVERFLOW = PLAIN_TRAP + 1n;

const OVERFLOW = "the program overflowed its stack";
const WILD = "the program accessed memory that it may not";

/** Engines tell traps apart only by their messages. */
const TRAPS: [RegExp, string][] = [
  [/signature|null function|table|indirect call/i, "the program called through a pointer that is no function of that type"],
  [/out of bounds/i, WILD],
  [/divi|remainder|integer overflow/i, "an integer division had a zero divisor or overflowed"],
];

function reasonOf(error: Error, cause: bigint): string | undefined {
  if (!(error instanceof WebAssembly.RuntimeError)) {
    return /^(maximum call stack|too much recursion)/i.test(error.message) ? OVERFLOW : undefined;
  }
  if (cause === STACK_OVERFLOW) return OVERFLOW;
  if (cause !== PLAIN_TRAP) return `${WILD}, at address 0x${BigInt.asUintN(64, cause).toString(16)}`;
  const known = TRAPS.find(([pattern]) => pattern.test(error.message));
  return known?.[1] ?? "the program reached a trap or code marked unreachable";
}

/** Makes a fault of what a call threw. An error of the user's own JavaScript stays as it is. */
export function explain(error: unknown, cause: bigint, link: Link, entry: Location | null): unknown {
  if (error instanceof Fault) return error.location || error instanceof Exit ? error : new Fault(error.reason, entry);
  const reason = error instanceof Error && reasonOf(error, cause);
  if (!reason) return error;
  const frame = /terrace_program.*wasm-function\[\d+\]:(0x[0-9a-f]+)/.exec(error.stack ?? "");
  const place = frame && link.places.findLast(([start]) => start <= Number(frame[1]));
  return new Fault(reason, locate(link, place?.[1]) ?? entry);
}
