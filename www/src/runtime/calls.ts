/**
 * Calls in both directions. An array travels as the words of its descriptor, and results of more than one word through
 * a pointer that is passed first.
 */

import * as arrays from "./arrays.js";
import type { Signature, Type } from "./format.js";
import type { Runtime } from "./runtime.js";
import { type Scalar, type ScalarCodec, type Word, readStruct, scalarCodec, writeStruct } from "./values.js";

export type Argument = Scalar | arrays.TypedArray | arrays.Shaped;
export type Result = Scalar | arrays.Shaped;
/** Nothing, the only result, or a list of several. */
export type Results = undefined | Result | Result[];

/** It gets its arguments as a program's results come back, and returns its results as arguments are passed. */
export type ExternalFunction = (...inputs: never[]) => unknown;

const codec = (type: Type) => scalarCodec(type.text) as ScalarCodec;
const slotsOf = (type: Type) => (type.kind === "value" ? [codec(type).slot] : arrays.slotsOf(type));

export function requirePassable({ name, inputs, results }: Signature): void {
  const odd = [...inputs, ...results].find((type) => !(type.kind === "value" ? scalarCodec(type.text) : arrays.hasArrayForm(type)));
  if (odd) throw new TypeError(`'@${name}' has the type '${odd.text}' in its signature, which JavaScript cannot pass`);
}

/** A scalar as its word, or an array with its shape. */
type Checked = Word | arrays.Shaped;

function check(type: Type, value: unknown, what: string): Checked {
  if (type.kind !== "value") return arrays.shaped(type, value, what);
  const word = codec(type).lower(value);
  if (word === undefined) throw new TypeError(`${what} is '${type.text}', and cannot be ${String(value)}`);
  return word;
}

/** Throws a `TypeError` unless the function can be called with these. */
export function checkArguments(signature: Signature, values: unknown[]): Checked[] {
  const { name, inputs } = signature;
  requirePassable(signature);
  if (values.length !== inputs.length) throw new TypeError(`'@${name}' takes ${inputs.length} arguments, not ${values.length}`);
  return inputs.map((type, index) => check(type, values[index], `argument ${index + 1} of '@${name}'`));
}

export function callFunction(
  runtime: Runtime,
  { inputs, results }: Signature,
  callee: (...words: Word[]) => Word,
  values: Checked[],
): Results {
  const owned = new Set<number>();
  const memrefs: { type: Type; value: arrays.Shaped; descriptor: arrays.Descriptor }[] = [];
  const words = inputs.flatMap((type, index) => {
    if (type.kind === "value") return values[index] as Word;
    const value = values[index] as arrays.Shaped;
    // One array that is passed twice is one buffer.
    const twin = memrefs.find((one) => one.value.data === value.data && one.type.text === type.text && `${one.value.shape}` === `${value.shape}`);
    const descriptor = twin?.descriptor ?? arrays.copyIn(runtime, type, value);
    if (type.kind === "memref" || type.writable) memrefs.push({ type, value, descriptor });
    const words = arrays.toWords(runtime, type, descriptor);
    owned.add(descriptor.allocated).add(type.shape ? 0 : Number(words[1]));
    return words;
  });
  const slots = results.flatMap(slotsOf);
  const area = slots.length > 1 ? runtime.allocate(8 * slots.length) : 0;
  const direct = area ? callee(BigInt(area), ...words) : callee(...words);
  const returned = area ? readStruct(runtime.buffer, area, slots) : [direct];

  const lifted = results.map((type) => {
    const words = returned.splice(0, slotsOf(type).length);
    if (type.kind === "value") return codec(type).lift(words[0]);
    const descriptor = arrays.fromWords(runtime, type, words);
    owned.add(descriptor.allocated).add(type.shape ? 0 : Number(words[1]));
    return arrays.copyOut(runtime, type, descriptor);
  });
  for (const { value, descriptor } of memrefs) arrays.copy(runtime, descriptor, value.data, "out");
  // The runtime passes over what is not in its heap, such as a global.
  for (const address of owned.add(area)) runtime.exports.terrace_release(address);
  return lifted.length > 1 ? lifted : lifted[0];
}

/** With `byPointer`, an array comes as a pointer to its words, as in MLIR's C interface. */
export function wrapExternal(runtime: Runtime, signature: Signature, external: ExternalFunction, byPointer: boolean) {
  const { name, inputs, results } = signature;
  requirePassable(signature);
  const slots = results.flatMap(slotsOf);
  return (...words: Word[]): Word | undefined => {
    const area = slots.length > 1 ? Number(words.shift()) : 0;
    const memrefs: [arrays.Descriptor, arrays.Shaped][] = [];
    const values = inputs.map((type) => {
      if (type.kind === "value") return codec(type).lift(words.shift() as Word);
      const own = slotsOf(type);
      const fields = byPointer ? readStruct(runtime.buffer, Number(words.shift()), own) : words.splice(0, own.length);
      const descriptor = arrays.fromWords(runtime, type, fields);
      const value = arrays.copyOut(runtime, type, descriptor);
      if (type.kind === "memref") memrefs.push([descriptor, value]);
      return value;
    });
    const returned = external(...(values as never[]));
    for (const [descriptor, { data }] of memrefs) arrays.copy(runtime, descriptor, data, "in");
    const lowered = results.flatMap((type, index) => {
      const given = results.length > 1 ? (returned as unknown[] | undefined)?.[index] : returned;
      const value = check(type, given, `result ${index + 1} of '@${name}'`);
      return type.kind === "value" ? (value as Word) : arrays.toWords(runtime, type, arrays.copyIn(runtime, type, value as arrays.Shaped));
    });
    if (!area) return lowered[0];
    writeStruct(runtime.buffer, area, slots, lowered);
    return undefined;
  };
}
