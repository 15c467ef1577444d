/** Memrefs and tensors, between typed arrays and descriptors in the instance's memory. */

import type { ArrayType } from "./format.js";
import type { Runtime } from "./runtime.js";
import { type Slot, type Word, readStruct, writeStruct } from "./values.js";

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** Elements in row-major order. */
export interface Shaped {
  data: TypedArray;
  shape: number[];
}

export interface Kind {
  new (length: number): TypedArray;
  new (buffer: ArrayBuffer, start: number, length: number): TypedArray;
  BYTES_PER_ELEMENT: number;
}

/** The arrays that hold each element type. A result has the first. Halves are their bits. */
const KINDS: Record<string, Kind[] | undefined> = {
  i1: [Uint8Array],
  i8: [Int8Array, Uint8Array, Uint8ClampedArray],
  i16: [Int16Array, Uint16Array],
  i32: [Int32Array, Uint32Array],
  i64: [BigInt64Array, BigUint64Array],
  index: [BigInt64Array, BigUint64Array],
  si8: [Int8Array],
  si16: [Int16Array],
  si32: [Int32Array],
  si64: [BigInt64Array],
  ui8: [Uint8Array, Uint8ClampedArray],
  ui16: [Uint16Array],
  ui32: [Uint32Array],
  ui64: [BigUint64Array],
  f16: [Uint16Array],
  bf16: [Uint16Array],
  f32: [Float32Array],
  f64: [Float64Array],
};

export interface Descriptor {
  allocated: number;
  aligned: number;
  offset: number;
  shape: number[];
  strides: number[];
}

export const hasArrayForm = (type: ArrayType) => KINDS[type.element] !== undefined;

/** The array in which a result of this element type comes. */
export const kindOf = (element: string) => (KINDS[element] ?? [])[0];

const product = (sizes: number[]) => sizes.reduce((a, b) => a * b, 1);
const rowMajor = (shape: number[]) => shape.map((_, index) => product(shape.slice(index + 1)));
const words = (count: number) => new Array<Slot>(count).fill("BigInt64");

/** An unranked one is its rank and a pointer to a descriptor. */
export const slotsOf = (type: ArrayType) => words(type.shape ? 3 + 2 * type.shape.length : 2);

/** Checks a value against its type. A bare typed array gets the type's shape, if that has one open size at most. */
export function shaped(type: ArrayType, value: unknown, what: string): Shaped {
  const kinds = KINDS[type.element] ?? [];
  const given = (ArrayBuffer.isView(value) ? { data: value } : (value ?? {})) as Partial<Shaped>;
  const data = given.data;
  const fail = (need: string) => new TypeError(`${what} is '${type.text}', and needs ${need}`);
  if (!data || !kinds.some((kind) => kind.name === data[Symbol.toStringTag])) {
    throw fail(`a ${kinds[0].name}, alone or as the 'data' of { data, shape }`);
  }
  const wanted = type.shape ?? [null];
  if (!given.shape && wanted.filter((size) => size === null).length > 1) throw fail("its shape, as { data, shape }");
  const shape = given.shape ?? wanted.map((size) => size ?? data.length / (product(wanted.map((one) => one ?? 1)) || 1));
  const isValid = shape.every((size, index) => Number.isInteger(size) && size >= 0 && size === (type.shape?.[index] ?? size));
  if (!isValid || shape.length !== (type.shape ?? shape).length || product(shape) !== data.length) {
    throw fail(`elements that fill that shape, not ${data.length}${given.shape ? ` with the shape [${shape.join(", ")}]` : ""}`);
  }
  return { data, shape };
}

/** How many elements lie between the base and the end. */
function extent({ offset, shape, strides }: Omit<Descriptor, "allocated" | "aligned">): number {
  return product(shape) && shape.reduce((end, size, index) => end + Math.max(strides[index], 0) * (size - 1), offset + 1);
}

/** Copies between the elements in memory and those of an array. */
export function copy(runtime: Runtime, descriptor: Descriptor, data: TypedArray, direction: "in" | "out"): void {
  const { aligned, offset, shape, strides } = descriptor;
  if (data.length === 0) return;
  const size = data.BYTES_PER_ELEMENT;
  const [memory, own] = [new Uint8Array(runtime.buffer), new Uint8Array(data.buffer, data.byteOffset, data.byteLength)];
  // The innermost dimensions that are contiguous move as one run.
  let [rank, run] = [shape.length, 1];
  while (rank > 0 && strides[rank - 1] === run) run *= shape[--rank];
  let position = 0;
  const visit = (dimension: number, start: number) => {
    if (dimension < rank) {
      for (let index = 0; index < shape[dimension]; index++) visit(dimension + 1, start + index * strides[dimension] * size);
    } else if (direction === "in") {
      memory.set(own.subarray(position, (position += run * size)), start);
    } else {
      own.set(memory.subarray(start, start + run * size), position);
      position += run * size;
    }
  };
  visit(0, aligned + offset * size);
}

/** Copies an array into the heap, in the layout that its type asks for. */
export function copyIn(runtime: Runtime, type: ArrayType, { data, shape }: Shaped): Descriptor {
  const strides = rowMajor(shape).map((stride, index) => type.layout?.strides[index] ?? (type.layout ? NaN : stride));
  // An open stride steps over all that the others span.
  for (let index = shape.length - 1; index >= 0; index--) {
    if (Number.isNaN(strides[index])) strides[index] = extent({ offset: 0, shape, strides: strides.map((s) => Math.abs(s) || 0) });
  }
  const lowest = shape.reduce((low, size, index) => low + Math.min(strides[index], 0) * (size - 1), 0);
  const layout = { offset: type.layout?.offset ?? -lowest, shape, strides };
  const allocated = runtime.allocate(extent(layout) * data.BYTES_PER_ELEMENT);
  const descriptor = { allocated, aligned: allocated, ...layout };
  copy(runtime, descriptor, data, "in");
  return descriptor;
}

export function copyOut(runtime: Runtime, type: ArrayType, descriptor: Descriptor): Shaped {
  const data = new (kindOf(type.element))(product(descriptor.shape));
  copy(runtime, descriptor, data, "out");
  return { data, shape: descriptor.shape };
}

/** The second word of an unranked one points to fresh memory. */
export function toWords(runtime: Runtime, type: ArrayType, { allocated, aligned, offset, shape, strides }: Descriptor): Word[] {
  const fields = [allocated, aligned, offset, ...shape, ...strides].map(BigInt);
  if (type.shape) return fields;
  const address = runtime.allocate(8 * fields.length);
  writeStruct(runtime.buffer, address, words(fields.length), fields);
  return [shape.length, address].map(BigInt);
}

export function fromWords(runtime: Runtime, type: ArrayType, given: Word[]): Descriptor {
  const rank = type.shape?.length ?? Number(given[0]);
  const fields = type.shape ? given : readStruct(runtime.buffer, Number(given[1]), words(3 + 2 * rank));
  const [allocated, aligned, offset, ...rest] = fields.map(Number);
  return { allocated, aligned, offset, shape: rest.slice(0, rank), strides: rest.slice(rank) };
}
