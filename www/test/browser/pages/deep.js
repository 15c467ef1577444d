// A worker that finds a depth at which its own stack ends, and tries that again with the stack that it can borrow.

import { init } from "../package/index.js";

const terrace = await init();
const problems = (depth) =>
  terrace
    .verify(`func.func @f() { ${"scf.execute_region { ".repeat(depth)}${"scf.yield } ".repeat(depth)} return }`)
    .map(({ message }) => message);

const { promising } = globalThis.WebAssembly;
globalThis.WebAssembly.promising = undefined;
let depth = 100;
let without;
while ((without = problems(depth)).length === 0) depth = Math.round(depth * 1.25);
globalThis.WebAssembly.promising = promising;
globalThis.postMessage({ without, withOwnStack: problems(depth) });
