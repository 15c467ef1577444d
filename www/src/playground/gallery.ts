/** The examples. Each file ends with what it prints, on `//>` lines, which the tests check and the editor leaves out. */

import type { Project } from "./project.js";

export interface Example extends Project {
  name: string;
  title: string;
}

const FILES = import.meta.glob<string>("./examples/*.mlir", { query: "?raw", import: "default", eager: true });

function example(name: string, title: string, passes: string[] | null = null): Example {
  return { name, title, passes, source: FILES[`./examples/${name}.mlir`].replace(/^\/\/>.*\n/gm, "") };
}

export const EXAMPLES = [
  example("core", "Loops and branches: Collatz"),
  example("affine", "Affine loops: Pascal's triangle"),
  example("linalg", "Linalg on tensors: a layer"),
  example("vector", "Vectors: a contraction"),
  example("async", "Async: three tasks"),
  example("optimiser", "The optimiser, pass by pass", ["inline", "cse", "loop-invariant-code-motion"]),
  example("older", "Older syntax: MLIR of 2020"),
  example("picture", "A picture: the Mandelbrot set"),
  example("halide", "From Halide: finding edges"),
];
