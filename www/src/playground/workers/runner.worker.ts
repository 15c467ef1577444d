/** The program's thread. It is not the compiler's, so the page still checks and lowers while a program runs. */

import { type ExternalFunction, Fault, type Location, type Result, load, prepare } from "terrace/runtime";

export type Progress =
  { kind: "print"; text: string; isError: boolean } | { kind: "cut" } | { kind: "draw"; picture: ImageData };

export type Ending =
  | { kind: "exit"; status: number; milliseconds: number }
  | { kind: "fault"; message: string; location: Location | null }
  | { kind: "no-entry" };

// A program never yields to this thread's timers, so everything is posted at once. The limits protect the page.
const MOST_LINES = 5_000;
const MOST_CHARACTERS = 200_000;
const LONGEST_SIDE = 2048;
/** In milliseconds. */
const FRAME_TIME = 50;

const post = (message: Progress | Ending) => postMessage(message);

function printer(): (text: string, isError: boolean) => void {
  let [lines, characters, isCut] = [MOST_LINES, MOST_CHARACTERS, false];
  return (whole, isError) => {
    if (isCut) return;
    const text = lines > 0 ? whole.slice(0, characters) : "";
    if (text) post({ kind: "print", text, isError });
    lines -= 1;
    characters -= text.length;
    isCut = text.length < whole.length;
    if (isCut) post({ kind: "cut" });
  };
}

/** Of pictures that come in quick succession, only some are shown, and after `flush` the last. */
function painter(): { draw: ExternalFunction; flush: () => void } {
  let waiting: { data: Int32Array; shape: readonly number[] } | undefined;
  let shownAt = -Infinity;
  const flush = () => {
    if (!waiting) return;
    const picture = new ImageData(waiting.shape[1], waiting.shape[0]);
    const bytes = new DataView(picture.data.buffer);
    waiting.data.forEach((colour, index) => bytes.setUint32(4 * index, (colour << 8) | 0xff));
    post({ kind: "draw", picture });
    [waiting, shownAt] = [undefined, performance.now()];
  };
  const draw = (pixels?: Result) => {
    const fits = (side: number) => side >= 1 && side <= LONGEST_SIDE;
    if (
      typeof pixels !== "object" ||
      !(pixels.data instanceof Int32Array) ||
      pixels.shape.length !== 2 ||
      !pixels.shape.every(fits)
    ) {
      throw new Error(`'@draw' needs a memref of i32 with two dimensions, each from 1 to ${LONGEST_SIDE}`);
    }
    waiting = { data: pixels.data, shape: pixels.shape };
    if (performance.now() - shownAt >= FRAME_TIME) flush();
  };
  return { draw, flush };
}

async function run(module: Uint8Array<ArrayBuffer>): Promise<Ending> {
  const [print, { draw, flush }] = [printer(), painter()];
  try {
    const program = await load(module, {
      print: (text) => print(text, false),
      printError: (text) => print(text, true),
      imports: { draw },
    });
    if (!program.signatures.some(({ name }) => name === "main")) return { kind: "no-entry" };
    const start = performance.now();
    const { status } = program.run();
    return { kind: "exit", status, milliseconds: performance.now() - start };
  } catch (error) {
    if (error instanceof Fault) return { kind: "fault", message: error.message, location: error.location };
    return { kind: "fault", message: `error: ${(error as Error).message}`, location: null };
  } finally {
    flush();
  }
}

// While the compiler loads. If it fails, `load` says why.
prepare().catch(() => {});
onmessage = async ({ data }: MessageEvent<Uint8Array<ArrayBuffer>>) => post(await run(data));
