// TEST: roundtrip --allow-unregistered-dialect
%0:6 = "my.scalars"() : () -> (i0, si7, ui1000, index, none, complex<bf16>)
%1:4 = "my.floats"() : () -> (tf32, f80, f8E4M3B11FNUZ, f4E2M1FN)
%2:3 = "my.vectors"() : () -> (vector<f32>, vector<2x[4]xi1>, tuple<i1, tuple<>>)
%3:3 = "my.tensors"() : () -> (tensor<*xf16>, tensor<0x?x3xi8, "sparse">, tensor<vector<2xf32>>)
%4:3 = "my.memrefs"() : () -> (memref<*xf32, 3>, memref<?x4xi8, strided<[?, -1], offset: 8>, "far">, memref<memref<i1>>)
%5 = "my.function"(%0#1, %4#2) : (si7, memref<memref<i1>>) -> (() -> (i1, i1))
// -----
"my.integers"() {a = -128 : i8, b = 255 : ui8, c = 340282366920938463463374607431768211455 : ui128, d = [1, 2 : index, true]} : () -> ()
"my.floats"() {a = 1.000000e-01 : f32, b = 0.12345678912345678 : f64, c = 0x7FC00000 : f32, d = -0.000000e+00 : bf16, e = [2.500000e+00]} : () -> ()
"my.text"() {"a key" = "quote \22, slash \\, byte \FF", b = "typed" : i32, c = @outer::@"in ner", flag} : () -> ()
"my.arrays"() {a = array<i1: true, false>, b = array<f32: 1.500000e+00>, c = array<i64>, d = {inner = [unit, i32]}} : () -> ()
"my.dense"() {a = dense<[[1, -2], [3, -4]]> : tensor<2x2xi3>, b = dense<7> : tensor<1000000x1000000xi64>, c = dense<> : tensor<0xf32>} : () -> ()
"my.other"() {a = dense<(1,2)> : tensor<2xcomplex<i8>>, b = dense<["x", "y"]> : tensor<2x!my.text>} : () -> ()
// -----
#distinct = distinct[0]<"kept apart">
#map = affine_map<(d0)[s0] -> (d0 * 2 - s0 + 1, -d0, (d0 + 3) mod 4)>
#map1 = affine_map<(d0, d1) -> (d1, d0 floordiv 8)>
#set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>
"my.aliases"() {a = #map, b = memref<2x2xf32, #map1>, c = #set, d = #distinct, e = #distinct, f = distinct[1]<>} : () -> ()
// -----
"my.opaque"() <{kept = #my.attr<"a > b", (x) -> y> : i1}> {a = #my<"not a name">, b = !my.type<[1]>} : () -> ()
"my.regions"() ({
^bb0(%arg0: i32):
  "my.br"(%arg0)[^bb2] : (i32) -> ()
^bb1:
  "my.use"(%0) : (i32) -> ()
^bb2(%0: i32):
  "my.br"()[^bb1, ^bb1] : () -> ()
}, {
}, {
^bb0:
}) : () -> ()
// -----
module @outer attributes {my.flag} {
  module @inner {
  }
  %0:2 = unrealized_conversion_cast %1 : i8 to i1, i1
  %1 = unrealized_conversion_cast to i8 {my.note}
}
// -----
"my.weights"() {a = dense_resource<table> : tensor<2xi8>, b = sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi32>} : () -> ()
{-#
  dialect_resources: {
    builtin: {
      table: "0x010000000AFF"
    }
  },
  external_resources: {
    tool: {
      note: "text"
    }
  }
#-}
// -----
// TEST: opt --allow-unregistered-dialect
// Other spellings become the one that MLIR prints.
!cell = i16
#shift = affine_map<(i, j)[n] -> (2 + j + i + 3, (i * 4 + j) mod 2, i - i floordiv 4 * 4, n * i)>
%first, %rest:2 = "my.op"() {
  hex = dense<"0x01000200"> : tensor<2x!cell>, bits = dense<"0x05"> : vector<3xi1>, splat = dense<[2.0, 2.0]> : tensor<2xf32>,
  wraps = 255 : i8, map = #shift, plain = memref<4xf32, affine_map<(i) -> (i)>, 0>
} : () -> (!cell, i1, i1)
"my.use"(%rest#1) : (i1) -> ()
//> #map = affine_map<(d0, d1)[s0] -> (d0 + d1 + 5, d1 mod 2, d0 mod 4, d0 * s0)>
//> module {
//>   %0:3 = "my.op"() {bits = dense<[true, false, true]> : vector<3xi1>, hex = dense<[1, 2]> : tensor<2xi16>, map = #map, plain = memref<4xf32>, splat = dense<2.000000e+00> : tensor<2xf32>, wraps = -1 : i8} : () -> (i16, i1, i1)
//>   "my.use"(%0#2) : (i1) -> ()
//> }
// -----
// TEST: opt --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope
module {
  "my.a"() : () -> () loc(callsite("f"("a.c":1:2 to 3:4) at fused["b", unknown, "c", "b"]))
  "my.b"() : () -> () loc(#later)
  "my.c"() : () -> ()
} loc(unknown)
#later = loc("d.c":9:1)
//> module {
//>   "my.a"() : () -> () loc(callsite("f"("a.c":1:2 to 3:4) at fused["b", "c"]))
//>   "my.b"() : () -> () loc("d.c":9:1)
//>   "my.c"() : () -> () loc("<stdin>":5:3)
//> } loc(unknown)
