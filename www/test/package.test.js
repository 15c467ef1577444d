// The package as users get it: its tarball, installed in an empty folder.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { after, test } from "node:test";
import { URL, fileURLToPath, pathToFileURL } from "node:url";
import v8 from "node:v8";

// V8 would take a minute over the largest functions of an unoptimised compiler.
v8.setFlagsFromString("--wasm-tiering-budget=2000000000");

const cwd = mkdtempSync(`${tmpdir()}/terrace-`);
after(() => rmSync(cwd, { recursive: true }));
const execute = (program, ...words) => execFileSync(program, words, { cwd, encoding: "utf8" });
const tool = (name) => fileURLToPath(new URL(`../node_modules/.bin/${name}`, import.meta.url));
const save = (name, text) => writeFileSync(`${cwd}/${name}`, text);

save("package.json", `{ "type": "module" }`);
const tarball = execute("npm", "pack", "--silent", process.env.TERRACE_PACKAGE).trim();
execute("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball}`);
save("entry.js", `export * from "terrace";`);
const { Fault, TerraceError, init } = await import(pathToFileURL(`${cwd}/entry.js`));
const terrace = await init();

const SUM = `func.func @sum(%a: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    %t = arith.addf %s, %x : f32
    scf.yield %t : f32
  }
  return %sum : f32
}`;
const nested = (depth) => `func.func private @f(${"tuple<".repeat(depth)}${">".repeat(depth)})`;

function command(program, words, input) {
  const { status, stdout, stderr } = spawnSync(program, words, { cwd, input, encoding: "utf8" });
  return { status, stdout, stderr };
}
const bin = (words, input) => command(`${cwd}/node_modules/.bin/terrace`, words, input);
const native = (words, input) => command(process.env.TERRACE, words, input);

test("a range counts as JavaScript does", () => {
  assert.deepEqual(terrace.verify(SUM), []);
  for (const [start, line] of [["", 1], ["\ufeff", 1], ["\ufeff// é😀\r\n\r\n", 3]]) {
    const before = `func.func @"é😀"() { return `;
    const text = `${start}${before}%lost : i32 }\r\n`;
    const [{ severity, range, rendered }] = terrace.verify(text, { name: "a.mlir" });
    assert.equal(text.slice(range.start.offset, range.end.offset), "%lost");
    assert.deepEqual([severity, range.start.line, range.start.column], ["error", line, before.length + 1]);
    assert.ok(rendered.startsWith(`a.mlir:${line}:`));
  }
});

test("each error is a diagnostic of its own", () => {
  const errors = terrace.verify("func.func @a() -> i1 { return }\nfunc.func @b() -> i1 { return }");
  assert.deepEqual(errors.map(({ range, rendered }) => [range.start.line, rendered.match(/error:/g).length]), [[1, 1], [2, 1]]);
  const isUnplaced = (error) => error instanceof TerraceError && error.diagnostics[0].range === null;
  assert.throws(() => terrace.opt(SUM, { pipeline: "cze" }), isUnplaced);
  assert.throws(() => terrace.opt(SUM, { lower: true, level: 7 }), isUnplaced);
});

test("the texts are those of the native command", () => {
  const lowered = terrace.opt(SUM, { lower: true, level: 1 });
  assert.equal(`${lowered}\n`, native(["opt", "--lower-to-llvm", "-O1"], SUM).stdout);
  assert.equal(terrace.opt(SUM, { pipeline: terrace.pipeline(SUM, { level: 1 }) }), lowered);
  assert.match(terrace.opt(SUM, { generic: true }), /"arith\.addf"/);
  assert.match(terrace.llvmIr(SUM), /define float @sum\(/);
  assert.match(terrace.craneliftIr(SUM), /= fadd v/);
  assert.deepEqual(terrace.upgrade("func @f(!llvm.float)"), { text: "func.func private @f(f32)", warnings: [] });
  const messages = [];
  terrace.opt(SUM, { pipeline: "print-op-stats", onMessage: (message) => messages.push(message) });
  assert.match(messages.join(), /arith\.addf/);
});

test("steps say where each line came from", () => {
  for (const debugInfo of [false, true]) {
    const pipeline = "func.func(cse,canonicalize{top-down=false})";
    const { steps, failed, diagnostics } = terrace.steps(SUM, { pipeline, lower: true, level: 0, debugInfo });
    assert.deepEqual([failed, diagnostics], [null, []]);
    assert.deepEqual(steps.slice(0, 3).map(({ name, options, text, lowering }) => [name, options, text, lowering]), [
      ["input", "", "", false],
      ["cse", "", "func.func(cse)", false],
      ["canonicalize", "top-down=false", "func.func(canonicalize{top-down=false})", false],
    ]);
    assert.equal(steps.at(-1).ir, terrace.opt(SUM, { pipeline, lower: true, level: 0, debugInfo }));
    for (const { ir, origins } of steps) {
      assert.deepEqual(origins[ir.split("\n").findIndex((line) => /addf|fadd/.test(line))], [8]);
    }
  }
});

test("steps are kept when a pass fails", () => {
  const text = "func.func @f(%t: tensor<2xf32>) { %u = \"a.b\"(%t) : (tensor<2xf32>) -> tensor<2xf32>\n return }";
  const { steps, failed, diagnostics } = terrace.steps(text, { pipeline: "cse,one-shot-bufferize", allowUnregistered: true });
  assert.deepEqual([steps.map(({ name }) => name), failed, diagnostics.length], [["input", "cse"], "one-shot-bufferize", 1]);
});

test("control flow has blocks and edges", () => {
  const [{ name, blocks, edges }] = terrace.controlFlow(SUM, { pipeline: "convert-scf-to-cf" });
  assert.deepEqual([name, ...blocks.map(({ label }) => label)], ["sum", "^bb0", "^bb1", "^bb2", "^bb3"]);
  assert.deepEqual(edges.map(({ from, to }) => `${from}${to}`), ["01", "12", "13", "21"]);
  assert.match(blocks[3].text, /^\^bb3.*\n {2}return .*$/);
});

test("passes and dialects are listed", () => {
  const { options } = terrace.passes().find(({ name }) => name === "canonicalize");
  assert.equal(options.find(({ name }) => name === "top-down").kind, "bool");
  assert.ok(terrace.dialects().find(({ name }) => name === "arith").ops.some(({ name, doc }) => name === "arith.addi" && doc));
});

test("neither a full stack nor a program's fault harms the compiler", async () => {
  const deep = `func.func @f() { ${"scf.execute_region { ".repeat(2000)}${"scf.yield } ".repeat(2000)} return }`;
  const atDepth = (frames) => (frames > 0 ? [atDepth(frames - 1)][0] : terrace.verify(deep));
  // A newer engine would lend another stack.
  const { promising } = globalThis.WebAssembly;
  globalThis.WebAssembly.promising = undefined;
  assert.match(atDepth(5000)[0].message, /ran out of stack/);
  globalThis.WebAssembly.promising = promising;
  const { functions } = await terrace.compile(`func.func @f(%x: i32) -> i32 { %y = arith.divsi %x, %x : i32\n return %y : i32 }`);
  assert.throws(() => functions.f(0), Fault);
  assert.equal((await terrace.compile(SUM)).functions.sum(Float32Array.of(1, 2, 4)), 7);
});

test("rounds of compiling and running do not grow memory", async () => {
  // The compiler of `cargo xtask test` is unoptimised.
  const [rounds, fresh] = [Number(process.env.TERRACE_ROUNDS ?? 40), await init()];
  let settled;
  for (let round = 0; round < rounds; round++) {
    const { functions } = await fresh.compile(SUM.replace("0.0", `${round}.0`));
    assert.equal(functions.sum(Float32Array.of(1, 2)), round + 3);
    if (round === 10) settled = fresh.memoryBytes;
  }
  assert.equal(fresh.memoryBytes, settled);
});

test("the command does what the native one does", () => {
  const main = (body) => `func.func @main() -> i32 {\n %c = arith.constant 3 : i32\n ${body}\n return %c : i32 }`;
  const cases = [
    [["opt", "-cse", "--mlir-print-ir-after-all"], SUM],
    [["opt"], nested(2000)],
    [["opt", "--cze"]],
    [["translate", "--import-llvm"], "declare i32 @f()"],
    [["translate", "--mlir-to-llvmir"], SUM],
    [["upgrade"], "func @f()"],
    [["run", "-shared-libs=/none/libmlir_c_runner_utils.so"], main("")],
    [["run", "-entry-point-result=exit"], main("")],
    [["run"], main(`%no = arith.constant false\n cf.assert %no, "never"`)],
  ];
  for (const [words, input] of cases) assert.deepEqual(bin(words, input), native(words, input));
});

test("the command replaces a file only on success, and names what it lacks", () => {
  save("sum.mlir", SUM);
  assert.equal(bin(["opt", "sum.mlir", "-o", "out.mlir", "--mlir-timing"]).status, 0);
  assert.equal(bin(["opt", "-o", "out.mlir"], "?").status, 1);
  assert.equal(readFileSync(`${cwd}/out.mlir`, "utf8"), `${terrace.opt(SUM)}\n`);
  assert.equal(bin(["opt", "none.mlir"]).stderr, "error: cannot read 'none.mlir': no such file or directory\n");
  for (const words of [["run", "--backend=llvm"], ["run", "-shared-libs=libm.so"], ["build"]]) {
    const { status, stderr } = bin([...words, "sum.mlir"]);
    assert.deepEqual([status, /needs the native/.test(stderr)], [2, true], stderr);
  }
});

test("the command passes numbers and arrays as the native one does", () => {
  const program = `func.func private @f(%by: f32, %cells: memref<2x3xf32, strided<[1, 2]>>, %counts: tensor<?xi16>, %flag: i1, %big: i64)
      -> (tensor<?xi16>, f32, i1, i64) {
    %corner = affine.load %cells[0, 1] : memref<2x3xf32, strided<[1, 2]>>
    %scaled = arith.divf %corner, %by : f32
    affine.store %scaled, %cells[1, 0] : memref<2x3xf32, strided<[1, 2]>>
    %ones = arith.divui %counts, %counts : tensor<?xi16>
    %sums = arith.addi %ones, %counts : tensor<?xi16>
    return %sums, %scaled, %flag, %big : tensor<?xi16>, f32, i1, i64
  }`;
  const npy = (element, shape, { buffer }) => {
    const header = `{'descr': '${element}', 'fortran_order': False, 'shape': (${shape}), }`.padEnd(117);
    return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), Buffer.from(buffer)]);
  };
  const cells = (...numbers) => npy("<f4", "2, 3", Float32Array.from(numbers));
  save("counts.npy", npy("<u2", "2,", Uint16Array.of(5, 256)));
  save("zero.npy", npy("<i2", "1,", Int16Array.of(0)));
  const outcome = (tool, flags) => {
    save("cells.npy", cells(1, 2, 3, 4, 5, 6));
    save("sums.npy", "old");
    return { ...tool(["run", ...flags.split(" ")], program), files: ["cells", "sums"].map((name) => readFileSync(`${cwd}/${name}.npy`)) };
  };
  const fine = "-e f --input -8 --inout cells.npy --input counts.npy --input true --input -9007199254740993 --output sums.npy";
  assert.deepEqual(outcome(bin, fine), {
    status: 0,
    stdout: "-2.500000e-01\n1\n-9007199254740993\n",
    stderr: "",
    files: [cells(1, 2, 3, -0.25, 5, 6), npy("<i2", "2,", Int16Array.of(6, 257))],
  });
  for (const [old, changed] of [["-8", "-0"], ["cells", "counts"], ["counts", "zero"], ["sums.npy", "sums.npy --output nowhere/x.npy"]]) {
    const [ours, theirs] = [bin, native].map((tool) => outcome(tool, fine.replace(old, changed)));
    // Node and Rust word the system's errors differently.
    for (const one of [ours, theirs]) one.stderr = one.stderr.replace(/(cannot write .*?):.*/, "$1");
    assert.deepEqual(ours, theirs);
  }
});

test("the types hold under tsc", () => {
  save("typed.ts", `
    import { type Diagnostic, init } from "terrace";
    import type { Program } from "terrace/runtime";
    const terrace = await init();
    export const errors: Diagnostic[] = terrace.verify("");
    export const program: Program = await terrace.compile("", { level: 3, print: (text) => text.length });
    // @ts-expect-error There is no such level.
    terrace.opt("", { level: 4 });`);
  execute(tool("tsc"), "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts");
});

test("Vite bundles it with its module", () => {
  save("index.html", `<script type="module" src="page.js"></script>`);
  save("page.js", `import { init } from "terrace"; init().then((terrace) => console.log(terrace.opt("")));`);
  execute(tool("vite"), "build", "--logLevel=error");
  const assets = readdirSync(`${cwd}/dist/assets`);
  const [module, script] = [".wasm", ".js"].map((ending) => assets.find((name) => name.endsWith(ending)));
  assert.ok(readFileSync(`${cwd}/dist/assets/${script}`, "utf8").includes(module));
});
