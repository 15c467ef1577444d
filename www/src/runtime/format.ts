/** What the compiler says about a module, in its custom sections. */

export interface Location {
  file: string;
  line: number;
  column: number;
}

/** Any type but a memref or a tensor. */
export interface ValueType {
  kind: "value";
  /** The type as MLIR writes it. */
  text: string;
}

/** A memref or a tensor. Null stands for a number that the type leaves open. */
export interface ArrayType {
  kind: "memref" | "tensor";
  text: string;
  element: string;
  /** Null if it is unranked. */
  shape: (number | null)[] | null;
  /** Null for row-major order. */
  layout: { offset: number | null; strides: (number | null)[] } | null;
  /** On an argument that is a tensor: the function may reuse its buffer, which is then copied back. */
  writable?: true;
  /** On a result: the caller frees it, unless it is a global or a view of an argument. */
  owner?: "caller";
}

export type Type = ValueType | ArrayType;

/** A function as it was written, before lowering. */
export interface Signature {
  name: string;
  inputs: Type[];
  results: Type[];
  location: Location | null;
  /** How `run` treats its result, if it can be an entry point. */
  entry?: "void" | "i32" | "i64" | "f32" | "f64" | "exit" | null;
}

/** A WebAssembly function type, in the binary format's codes. */
export interface FunctionType {
  inputs: number[];
  results: number[];
}

/** An index into `files`, a line and a column. */
export type Place = [number, number, number] | null;

export interface Import {
  name: string;
  /** Null for a variable. */
  type: FunctionType | null;
  /** Whether its address is null when nothing defines it. */
  weak: boolean;
  place: Place;
}

export interface Link {
  version: number;
  memoryBytes: number;
  tableSlots: number;
  functions: Import[];
  addresses: Import[];
  constructors: string[];
  destructors: string[];
  files: string[];
  /** Where each run of instructions starts in the module's bytes, in order. */
  places: [number, Place][];
}

export interface Description {
  link: Link;
  functions: Signature[];
  externals: Signature[];
}

const VERSION = 1;

export function describe(module: WebAssembly.Module): Description {
  const section = (name: string) => {
    const [bytes] = WebAssembly.Module.customSections(module, name);
    if (!bytes) throw new TypeError("this WebAssembly module was not built by Terrace");
    return JSON.parse(new TextDecoder().decode(bytes));
  };
  const link: Link = section("terrace.link");
  if (link.version !== VERSION) {
    throw new TypeError(`this module has format ${link.version}, and this package reads ${VERSION}; build it again`);
  }
  return { link, ...section("terrace.interface") };
}

export function locate(link: Link, place: Place | undefined): Location | null {
  return place ? { file: link.files[place[0]], line: place[1], column: place[2] } : null;
}
