/**
 * Lets a program call the runtime's functions with its own types.
 *
 * A pointer has 64 bits in a program and 32 in the runtime, and C lets a program declare a function without its result.
 * WebAssembly wants equal types, so a small module is written here with an adapter for each function that differs.
 */

import type { FunctionType } from "./format.js";

export interface Adaptation {
  /** As the program declares it. */
  wanted: FunctionType;
  actual: FunctionType;
}

const [I32, I64] = [0x7f, 0x7e];
const Section = { type: 1, import: 2, function: 3, export: 7, code: 10 };
const Op = {
  if: 0x04,
  end: 0x0b,
  call: 0x10,
  drop: 0x1a,
  localGet: 0x20,
  i32Const: 0x41,
  i64Const: 0x42,
  i64GtU: 0x56,
  i64Add: 0x7c,
  i64ShrS: 0x87,
  wrap: 0xa7,
  extend: 0xad,
};
const [FUNCTION_TYPE, NO_RESULT, FUNCTION_KIND] = [0x60, 0x40, 0x00];
const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
/** A load from the last address, which no memory reaches. */
const WILD_ACCESS = [Op.i32Const, 0x7f, 0x28, 0, 0, Op.drop];

const number = (value: number): number[] => (value < 128 ? [value] : [(value & 127) | 128, ...number(value >>> 7)]);
const sized = (bytes: number[]) => [...number(bytes.length), ...bytes];
const list = (items: number[][]) => [...number(items.length), ...items.flat()];
const section = (id: number, items: number[][]) => [id, ...sized(list(items))];
const name = (text: string | number) => sized([...new TextEncoder().encode(String(text))]);
const encodeType = (type: FunctionType) => [FUNCTION_TYPE, ...sized(type.inputs), ...sized(type.results)];

/** Whether each value that the function needs, and the program expects back, is there with a type that converts. */
export function canAdapt({ wanted, actual }: Adaptation): boolean {
  const isInteger = (type: number) => type === I32 || type === I64;
  const supplies = (from: number[], to: number[]) =>
    to.every((type, index) => type === from[index] || (isInteger(type) && isInteger(from[index])));
  return supplies(wanted.inputs, actual.inputs) && (actual.results.length === 0 || supplies(actual.results, wanted.results));
}

function body({ wanted, actual }: Adaptation, callee: number): number[] {
  const convert = (from: number, to: number) => (from === to ? [] : [to === I32 ? Op.wrap : Op.extend]);
  const code = actual.inputs.flatMap((type, index) => {
    const get = [Op.localGet, ...number(index)];
    // The upper half must be all zeros or all ones.
    const isWild = [...get, Op.i64Const, 32, Op.i64ShrS, Op.i64Const, 1, Op.i64Add, Op.i64Const, 1, Op.i64GtU];
    const check = wanted.inputs[index] === I64 && type === I32 ? [...isWild, Op.if, NO_RESULT, ...WILD_ACCESS, Op.end] : [];
    return [...check, ...get, ...convert(wanted.inputs[index], type)];
  });
  const [[given], [expected]] = [actual.results, wanted.results];
  // A result that the function does not have is the zero in a fresh local.
  const locals = list(expected && !given ? [[1, expected]] : []);
  const zero = [Op.localGet, ...number(wanted.inputs.length)];
  const result = given ? (expected ? convert(given, expected) : [Op.drop]) : expected ? zero : [];
  return sized([...locals, ...code, Op.call, ...number(callee), ...result, Op.end]);
}

/** A module that imports `memory` and each function by its position from `actual`, and exports each by its position. */
export function adapterModule(adaptations: Adaptation[]): WebAssembly.Module {
  const each = (item: (adaptation: Adaptation, index: number) => number[]) => adaptations.map(item);
  const count = adaptations.length;
  const isSame = ({ wanted, actual }: Adaptation) => encodeType(wanted).join() === encodeType(actual).join();
  const memory = [...name("actual"), ...name("memory"), 0x02, 0, 0];
  const sections = [
    section(Section.type, [...each(({ actual }) => encodeType(actual)), ...each(({ wanted }) => encodeType(wanted))]),
    section(Section.import, [memory, ...each((_, index) => [...name("actual"), ...name(index), FUNCTION_KIND, ...number(index)])]),
    section(Section.function, each((_, index) => number(count + index))),
    section(Section.export, each((one, index) => [...name(index), FUNCTION_KIND, ...number(index + (isSame(one) ? 0 : count))])),
    section(Section.code, each(body)),
  ];
  return new WebAssembly.Module(new Uint8Array([HEADER, ...sections].flat()));
}

/** The type of each function that a module defines, by its index. JavaScript has no other way to ask. */
export function functionTypes(module: WebAssembly.Module, bytes: Uint8Array): FunctionType[] {
  let position = HEADER.length;
  const read = (): number => (bytes[position] < 128 ? bytes[position++] : (bytes[position++] & 127) + 128 * read());
  const readList = <T>(item: () => T) => Array.from({ length: read() }, item);
  let types: FunctionType[] = [];
  for (;;) {
    const [id, size] = [read(), read()];
    if (id === Section.type) {
      types = readList(() => (read(), { inputs: readList(read), results: readList(read) }));
    } else if (id === Section.function) {
      const imported = WebAssembly.Module.imports(module).filter(({ kind }) => kind === "function");
      return [...new Array<FunctionType>(imported.length), ...readList(() => types[read()])];
    } else {
      position += size;
    }
  }
}
