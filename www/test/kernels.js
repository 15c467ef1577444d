// Times programs on one thread, as WebAssembly beside the native JIT: node www/test/kernels.js [FILE.mlir...]
//
// The native `terrace` (the one in TERRACE, or else the release build) compiles both sides, so the package may be a
// `--quick` one. So that neither time holds compiling, the JIT's code runs as an executable for this very processor.
// It fails if a program prints something else as WebAssembly, or takes more than twice as long.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { performance } from "node:perf_hooks";
import process from "node:process";

import { load } from "../pkg/runtime/index.js";

const ROUNDS = 5;
const MOST_TIMES_SLOWER = 2;

const here = (path) => join(import.meta.dirname, "../..", path);
const folder = mkdtempSync(join(tmpdir(), "terrace-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const execute = (program, ...words) => execFileSync(program, words, { encoding: "utf8", env: { ...process.env, TERRACE_THREADS: "1" } });

function build(file, name, flag) {
  execute(process.env.TERRACE ?? here("target/release/terrace"), "build", file, flag, "-e", "main", "-o", join(folder, name));
  return join(folder, name);
}

function milliseconds(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The best time of each side, in alternating runs. */
async function compare(file) {
  let [printed, expected, wasm, native] = ["", "", Infinity, Infinity];
  const program = await load(readFileSync(build(file, "module", "--emit=wasm")), { print: (text) => (printed += text) });
  const executable = build(file, "executable", "--cpu=native");
  for (let round = 0; round < ROUNDS; round++) {
    printed = "";
    wasm = Math.min(wasm, milliseconds(() => program.run()));
    native = Math.min(native, milliseconds(() => (expected = execute(executable))));
    assert.equal(printed, expected, `${file} prints something else as WebAssembly`);
  }
  return [wasm, native];
}

const own = readdirSync(here("benches/kernels")).map((name) => here(`benches/kernels/${name}`));
process.stdout.write("| Kernel | WebAssembly, ms | Native, ms | Ratio |\n|---|--:|--:|--:|\n");
for (const file of process.argv.length > 2 ? process.argv.slice(2) : own.filter((name) => name.endsWith(".mlir"))) {
  const [wasm, native] = await compare(file);
  process.stdout.write(`| ${basename(file, ".mlir")} | ${wasm.toFixed(0)} | ${native.toFixed(0)} | ${(wasm / native).toFixed(2)} |\n`);
  if (wasm > MOST_TIMES_SLOWER * native) process.exitCode = 1;
}
