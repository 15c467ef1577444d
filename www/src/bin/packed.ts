/** Calls a function with the bytes of `--input` and `--inout`, which the compiler has checked against its signature. */

import type { Packed } from "../compiler/bindings.js";
import { type Shaped, type TypedArray, kindOf } from "../runtime/arrays.js";
import { type Argument, type Result, requirePassable } from "../runtime/calls.js";
import type { Signature, Type } from "../runtime/format.js";
import type { Program } from "../runtime/program.js";

const kindFor = (type: Type) => kindOf(type.kind !== "value" ? type.element : type.text === "!llvm.ptr" ? "i64" : type.text);

/** An array shares its bytes, so that they show what the function writes. */
function unpack(type: Type, { shape, bytes }: Packed): Argument {
  const kind = kindFor(type);
  const data = new kind(bytes.buffer, 0, bytes.length / kind.BYTES_PER_ELEMENT);
  return type.kind === "value" ? data[0] : { data, shape: [...shape] };
}

function pack(type: Type, result: Result): Packed {
  const single = (): TypedArray => Object.assign(new (kindFor(type))(1), [result]);
  const { data, shape }: Shaped = typeof result === "object" ? result : { data: single(), shape: [] };
  return { shape: Uint32Array.from(shape), bytes: new Uint8Array(data.buffer as ArrayBuffer) };
}

export function callPacked(program: Program, name: string, inputs: Packed[]): Packed[] {
  const signature = program.signatures.find((one) => one.name === name) as Signature;
  requirePassable(signature);
  const returned = program.functions[name](...inputs.map((input, index) => unpack(signature.inputs[index], input)));
  return [...inputs, ...[returned ?? []].flat().map((result, index) => pack(signature.results[index], result))];
}
