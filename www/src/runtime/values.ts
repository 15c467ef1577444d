/** Scalars, between JavaScript and the words of a lowered function. */

/** What a WebAssembly function takes or returns. */
export type Word = number | bigint;

export type Scalar = number | bigint | boolean;

/** How a word is kept in memory: its `DataView` accessor. */
export type Slot = "Uint8" | "Uint16" | "Uint32" | "BigInt64" | "Float32" | "Float64";

export interface ScalarCodec {
  slot: Slot;
  /** Undefined if the value does not fit the type. */
  lower(value: unknown): Word | undefined;
  lift(word: Word): Scalar;
}

/** Undefined for a type that JavaScript cannot pass. */
export function scalarCodec(text: string): ScalarCodec | undefined {
  if (text === "f32" || text === "f64") {
    const lower = (value: unknown) => (typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined);
    return { slot: text === "f32" ? "Float32" : "Float64", lower, lift: (word) => word };
  }
  const [, sign, width] = /^([su]?)i(\d+)$/.exec(text === "index" || text === "!llvm.ptr" ? "i64" : text) ?? [];
  const bits = Number(width);
  if (!(bits >= 1 && bits <= 64)) return undefined;
  const fit = (value: bigint) => (bits > 32 ? value : Number(value));
  return {
    slot: bits > 32 ? "BigInt64" : bits > 16 ? "Uint32" : bits > 8 ? "Uint16" : "Uint8",
    lower(value) {
      if (typeof value !== "bigint" && typeof value !== "boolean" && !Number.isInteger(value)) return undefined;
      const whole = BigInt(value as Scalar);
      const [signed, unsigned] = [BigInt.asIntN(bits, whole), BigInt.asUintN(bits, whole)];
      return (sign !== "u" && whole === signed) || (sign !== "s" && whole === unsigned) ? fit(unsigned) : undefined;
    },
    lift(word) {
      const value = BigInt[sign === "u" ? "asUintN" : "asIntN"](bits, BigInt(word));
      return bits === 1 ? value !== 0n : fit(value);
    },
  };
}

/** Where each field of a struct starts. */
function offsets(slots: Slot[]): number[] {
  let end = 0;
  return slots.map((slot) => {
    const bytes = Number(slot.replace(/\D/g, "")) / 8;
    end = Math.ceil(end / bytes) * bytes + bytes;
    return end - bytes;
  });
}

export function readStruct(buffer: ArrayBuffer, address: number, slots: Slot[]): Word[] {
  const view = new DataView(buffer, address);
  return offsets(slots).map((offset, index) => view[`get${slots[index]}`](offset, true));
}

export function writeStruct(buffer: ArrayBuffer, address: number, slots: Slot[], words: Word[]): void {
  const view = new DataView(buffer, address);
  offsets(slots).forEach((offset, index) => view[`set${slots[index]}`](offset, words[index] as never, true));
}
