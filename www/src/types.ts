/** What the compiler's methods take and give. All of it is plain data, which can be posted from a worker. */

/** How to read a text. */
export interface SourceOptions {
  /** What diagnostics call the text; by default `input.mlir`. */
  name?: string;
  /** Also read the syntax of older versions of MLIR. */
  upgrade?: boolean;
  /** Carry ops, types and attributes of unknown dialects through unchecked. */
  allowUnregistered?: boolean;
  /** Gets each warning and remark of a call that takes these options, and each report that a pass prints. */
  onMessage?: (message: Diagnostic | string) => void;
}

/** Which passes to run before any lowering, and how hard lowering optimises. */
export interface PipelineOptions extends SourceOptions {
  /** As `--pass-pipeline` takes it, such as `func.func(cse),canonicalize`; or a list of its steps. */
  pipeline?: string | readonly string[];
  /** By default 2. */
  level?: 0 | 1 | 2 | 3;
  /** Never reorder or fuse float operations. */
  strictFp?: boolean;
  /** Make the program check its indices, shapes and buffers. Leaks are found only if `entry` is given. */
  checked?: boolean;
}

/** Which passes to run, and how to print the result. */
export interface OptOptions extends PipelineOptions {
  /** After the pipeline, lower whatever is left to the LLVM dialect. */
  lower?: boolean;
  /** Print every op in the generic form. */
  generic?: boolean;
  /** Print locations. */
  debugInfo?: boolean;
  /** Keep the names of the input's values. */
  keepNames?: boolean;
}

export interface BuildOptions extends PipelineOptions {
  /** The one function to export, which must be able to run as a program. By default, every public function. */
  entry?: string;
}

/** A place in the text that was passed in. */
export interface Position {
  /** From 1. */
  line: number;
  /** From 1, in UTF-16 code units. A byte order mark takes no column. */
  column: number;
  /** The index in the string. */
  offset: number;
}

/** The token that a message is about. It is empty at the end of a line. */
export interface Range {
  start: Position;
  end: Position;
}

export interface Note {
  message: string;
  /** Null if it is not about a place in the text. */
  range: Range | null;
}

export interface Diagnostic extends Note {
  severity: "error" | "warning" | "remark";
  notes: Note[];
  /** How to fix it. */
  help: string | null;
  /** What the command line would print, with the source line. */
  rendered: string;
}

/** The module as it was read, or after one pass. */
export interface Step {
  /** The pass, or `input`. */
  name: string;
  /** Its options that differ from their defaults, as in `max-iterations=3 top-down=false`. */
  options: string;
  /** The step as a pipeline takes it, such as `func.func(cse)`. Empty for the input. */
  text: string;
  /** Whether `lower` chose it. */
  lowering: boolean;
  ir: string;
  /** How long the pass took; for the input, parsing and verifying. */
  milliseconds: number;
  /** `origins[i]` lists the lines of the source, from 1, that `ir.split("\n")[i]` came from. */
  origins: number[][];
}

export interface Steps {
  /** The input, and each pass that succeeded. */
  steps: Step[];
  /** Warnings and remarks, and then the errors if the steps stopped early. */
  diagnostics: Diagnostic[];
  /** The `text` of the step that failed, if one did. */
  failed: string | null;
}

export interface PassOption {
  name: string;
  doc: string;
  kind: "bool" | "int" | "choice" | "text";
  default: string;
  /** The words that a `choice` takes. */
  choices: string[];
}

export interface Pass {
  name: string;
  doc: string;
  options: PassOption[];
}

export interface Dialect {
  name: string;
  /** Names have the dialect's prefix. */
  ops: { name: string; doc: string }[];
}

export interface Block {
  /** Such as `^bb1`. */
  label: string;
  /** Its label with its arguments, unless it is the entry, and its ops. */
  text: string;
}

/** A function with a body. */
export interface ControlFlow {
  name: string;
  /** The entry comes first. */
  blocks: Block[];
  /** Indices of `blocks`, in the order of each terminator's successors. */
  edges: { from: number; to: number }[];
}

export interface Upgraded {
  text: string;
  /** One for each function that C code must now call or define in another way. */
  warnings: Diagnostic[];
}
