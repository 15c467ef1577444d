// The package's `terrace/runtime`, on modules that the `terrace` binary builds.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const { Exit, Fault, load } = await import(pathToFileURL(`${process.env.TERRACE_PACKAGE}/runtime/index.js`));

const folder = mkdtempSync(`${tmpdir()}/terrace-`);
after(() => rmSync(folder, { recursive: true }));

function build(input, options) {
  execFileSync(process.env.TERRACE, ["build", "--emit=wasm", "-o", `${folder}/module`], { input });
  return load(readFileSync(`${folder}/module`), options);
}

test("scalars keep their widths and signs", async () => {
  const { functions } = await build(`
    func.func @one(%x: i8) -> i8 { %y = arith.addi %x, %x : i8
      return %y : i8 }
    func.func @many(%a: i1, %b: i7, %c: f32, %d: index, %e: ui32, %f: f64) -> (i1, i7, f32, index, ui32, f64) {
      return %a, %b, %c, %d, %e, %f : i1, i7, f32, index, ui32, f64 }
    func.func @lanes(%x: vector<4xf32>) { return }
    func.func private @hidden() { return }`);
  assert.deepEqual(Object.keys(functions), ["one", "many", "lanes"]);
  assert.equal(functions.one(100), -56);
  assert.deepEqual(functions.many(true, -3, 0.5, 2 ** 40, 4e9, 0.1), [true, -3, 0.5, 1n << 40n, 4e9, 0.1]);
  assert.throws(() => functions.one(256), /argument 1 of '@one' is 'i8', and cannot be 256/);
  assert.throws(() => functions.one(), /takes 1 arguments, not 0/);
  assert.throws(() => functions.lanes(0), /'vector<4xf32>' in its signature/);
});

const ARRAYS = `
  memref.global constant @table : memref<2xi16> = dense<[7, -8]>
  func.func @double(%m: memref<?x3xf32>) { linalg.add ins(%m, %m : memref<?x3xf32>, memref<?x3xf32>) outs(%m : memref<?x3xf32>)
    return }
  func.func @square(%t: tensor<?x?xf64>) -> tensor<?x?xf64> { %r = arith.mulf %t, %t : tensor<?x?xf64>
    return %r : tensor<?x?xf64> }
  func.func @turned(%m: memref<2x3xi64>) -> memref<3x2xi64, strided<[1, 3]>> {
    %r = memref.transpose %m (i, j) -> (j, i) : memref<2x3xi64> to memref<3x2xi64, strided<[1, 3]>>
    return %r : memref<3x2xi64, strided<[1, 3]>> }
  func.func @spaced(%m: memref<2x2xi32, strided<[?, 2], offset: 5>>) -> i32 { %one = arith.constant 1 : index
    %r = memref.load %m[%one, %one] : memref<2x2xi32, strided<[?, 2], offset: 5>>
    return %r : i32 }
  func.func @unranked(%m: memref<*xi8>) -> memref<*xi8> { return %m : memref<*xi8> }
  func.func @global() -> memref<2xi16> { %r = memref.get_global @table : memref<2xi16>
    return %r : memref<2xi16> }`;

test("arrays go in and come out, and leave no memory behind", async () => {
  const program = await build(ARRAYS);
  const { double, square, turned, spaced, unranked, global } = program.functions;
  const round = () => {
    const rows = Float32Array.of(1, 2, 3, 4, 5, 6);
    double(rows);
    assert.deepEqual(rows, Float32Array.of(2, 4, 6, 8, 10, 12));
    const tensor = { data: new Float64Array(1000).fill(3), shape: [10, 100] };
    assert.deepEqual(square(tensor), { data: new Float64Array(1000).fill(9), shape: [10, 100] });
    assert.equal(tensor.data[0], 3);
    const data = BigInt64Array.of(1n, 4n, 2n, 5n, 3n, 6n);
    assert.deepEqual(turned(BigInt64Array.of(1n, 2n, 3n, 4n, 5n, 6n)), { data, shape: [3, 2] });
    assert.equal(spaced(Int32Array.of(1, 2, 3, 4)), 4);
    const bytes = { data: Int8Array.of(1, 2), shape: [1, 2, 1] };
    assert.deepEqual(unranked(bytes), bytes);
    assert.deepEqual(global().data, Int16Array.of(7, -8));
  };
  round();
  const before = program.memoryBytes;
  for (let count = 0; count < 1000; count++) round();
  assert.equal(program.memoryBytes, before);
  assert.throws(() => double(new Float64Array(3)), /needs a Float32Array/);
  assert.throws(() => double(new Float32Array(4)), /needs elements that fill that shape, not 4/);
  assert.throws(() => square(new Float64Array(4)), /needs its shape/);
});

test("the module calls JavaScript", async () => {
  const source = `func.func private @scale(memref<?xf32>, i64) -> f32 attributes {llvm.emit_c_interface}
    func.func private @make(i32) -> (memref<?xi32>, i1)
    func.func @go(%m: memref<?xf32>, %n: i32) -> (f32, memref<?xi32>, i1) {
      %by = arith.constant 3 : i64
      %first = call @scale(%m, %by) : (memref<?xf32>, i64) -> f32
      %made:2 = call @make(%n) : (i32) -> (memref<?xi32>, i1)
      return %first, %made#0, %made#1 : f32, memref<?xi32>, i1 }`;
  const imports = {
    scale: ({ data }, by) => (data[0] *= Number(by)),
    make: (count) => [new Int32Array(count).fill(count), true],
  };
  const { go } = (await build(source, { imports })).functions;
  const data = Float32Array.of(2);
  assert.deepEqual(go(data, 2), [6, { data: Int32Array.of(2, 2), shape: [2] }, true]);
  assert.equal(data[0], 6);
  assert.throws(() => go(data, -1), RangeError);
  assert.equal(go(data, 0)[0], 18);
  await assert.rejects(build(source, { imports: { scale: imports.scale } }), /<stdin>:6:\d+: error: 'make' is used here/);
});

test("a fault is an error with a location, and the next call works", async () => {
  const printed = [];
  const source = `func.func @store(%i: index, %m: memref<4xi32>) -> i32 {
      %x = arith.constant 5 : i32
      memref.store %x, %m[%i] : memref<4xi32>
      vector.print %x : i32
      return %x : i32 }
    llvm.func @peek(%p: !llvm.ptr) -> i8 { %x = llvm.load %p : !llvm.ptr -> i8
      llvm.return %x : i8 }
    func.func @divide(%a: i32, %b: i32) -> i32 { %q = arith.divsi %a, %b : i32
      return %q : i32 }
    func.func @allocate(%n: index) -> memref<?xi8> { %m = memref.alloc(%n) : memref<?xi8>
      return %m : memref<?xi8> }
    func.func @recurse(%n: i32) -> i32 { %r = call @recurse(%n) : (i32) -> i32
      %s = arith.muli %r, %r : i32
      return %s : i32 }
    func.func @frames(%outer: memref<8000xi64>) { %m = memref.alloca() : memref<8000xi64>
      call @frames(%m) : (memref<8000xi64>) -> ()
      return }
    llvm.func @jump(%p: !llvm.ptr) { llvm.call %p() : !llvm.ptr, () -> ()
      llvm.return }
    llvm.func @exit(i32)
    llvm.func @leave(%status: i32) { llvm.call @exit(%status) : (i32) -> ()
      llvm.return }`;
  const { functions } = await build(source, { print: (text) => printed.push(text) });
  const four = new Int32Array(4);
  const faults = [
    [() => functions.store(2 ** 30, four), 3, /accessed memory that it may not, at address 0x1[0-9a-f]{8}$/],
    [() => functions.store(2 ** 28, four), 3, /accessed memory that it may not/],
    [() => functions.peek(0), 6, /at address 0x0$/],
    [() => functions.divide(1, 0), 8, /division by zero/],
    [() => functions.allocate(2 ** 33), 10, /ran out of memory/],
    [() => functions.recurse(1), 12, /overflowed its stack/],
    [() => functions.frames(new BigInt64Array(8000)), 15, /overflowed its stack/],
    [() => functions.jump(0), 18, /no function of that type/],
  ];
  for (const [call, line, reason] of faults) {
    assert.throws(call, (error) => {
      assert.ok(error instanceof Fault, error);
      assert.match(error.reason, reason);
      assert.equal(error.location.line, line);
      return true;
    });
    assert.equal(functions.store(1, four), 5);
  }
  assert.throws(() => functions.leave(3), new Exit(3));
  assert.deepEqual(printed, new Array(faults.length).fill("5\n"));
});

test("each run starts afresh, and prints its result", async () => {
  let printed = "";
  const source = `memref.global @count : memref<f32> = dense<1.5>
    func.func @main() -> f32 { %m = memref.get_global @count : memref<f32>
      %x = memref.load %m[] : memref<f32>
      %y = arith.addf %x, %x : f32
      memref.store %y, %m[] : memref<f32>
      return %y : f32 }
    llvm.func @status(%count: i32, %words: !llvm.ptr) -> i32 { llvm.return %count : i32 }`;
  const program = await build(source, { print: (text) => (printed += text) });
  assert.deepEqual([program.run(), program.run()], new Array(2).fill({ status: 0, value: 3 }));
  assert.equal(printed, "3.000000e+00\n3.000000e+00\n");
  assert.deepEqual([program.functions.main(), program.functions.main()], [3, 6]);
  assert.deepEqual(program.run({ entry: "status", arguments: ["a", "b"] }), { status: 3 });
  assert.throws(() => program.run({ entry: "other" }), /no function '@other'/);
});

test("a float complex comes back as a vector", async () => {
  const caller = (name) => `
    llvm.func @__${name}sc3(f32, f32, f32, f32) -> vector<2xf32>
    func.func @${name}(%a: f32, %b: f32, %c: f32, %d: f32) -> (f32, f32) {
      %z = llvm.call @__${name}sc3(%a, %b, %c, %d) : (f32, f32, f32, f32) -> vector<2xf32>
      %x = vector.extract %z[0] : f32 from vector<2xf32>
      %y = vector.extract %z[1] : f32 from vector<2xf32>
      return %x, %y : f32, f32 }`;
  const { functions } = await build(caller("mul") + caller("div"));
  assert.deepEqual([functions.mul(1, 2, 3, 4), functions.div(-5, 10, 3, 4)], [[-5, 10], [1, 2]]);
  assert.deepEqual(functions.mul(Infinity, NaN, 1, 1), [Infinity, Infinity]);
});
