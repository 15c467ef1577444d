// The functions that `api/native_builds.rs` calls from C and from Python.
// TEST: build --emit header

func.func @scale(%values: memref<?x?xf32, strided<[?, ?], offset: ?>>, %factor: f32) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%values : memref<?x?xf32, strided<[?, ?], offset: ?>>) {
  ^bb0(%old: f32):
    %new = arith.mulf %old, %factor : f32
    linalg.yield %new : f32
  }
  return
}

func.func @squares(%count: index) -> tensor<?xi64> {
  %squares = tensor.generate %count {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i64
    %square = func.call @square(%n) : (i64) -> i64
    tensor.yield %square : i64
  } : tensor<?xi64>
  return %squares : tensor<?xi64>
}

func.func private @square(%n: i64) -> i64 {
  %square = arith.muli %n, %n : i64
  return %square : i64
}

func.func @divide(%a: i32, %b: i32) -> (i32, i32) {
  %quotient = arith.divsi %a, %b : i32
  %remainder = arith.remsi %a, %b : i32
  return %quotient, %remainder : i32, i32
}

func.func @double(%x: f64) -> i1 {
  %twice = arith.addf %x, %x : f64
  %grew = arith.cmpf ogt, %twice, %x : f64
  return %grew : i1
}

llvm.func @"swap.halves"(%pair: !llvm.struct<(f32, f32)>) -> !llvm.struct<(f32, f32)> {
  %first = llvm.extractvalue %pair[0] : !llvm.struct<(f32, f32)>
  %second = llvm.extractvalue %pair[1] : !llvm.struct<(f32, f32)>
  %half = llvm.insertvalue %second, %pair[0] : !llvm.struct<(f32, f32)>
  %swapped = llvm.insertvalue %first, %half[1] : !llvm.struct<(f32, f32)>
  llvm.return %swapped : !llvm.struct<(f32, f32)>
}

llvm.func @"odd */ name"() -> i32 {
  %answer = llvm.mlir.constant(42 : i32) : i32
  llvm.return %answer : i32
}

llvm.func @wide(%n: i256) {
  llvm.return
}
//> /* Written by 'terrace build --emit header'. */
//>
//> #include <stdbool.h>
//> #include <stdint.h>
//>
//> #ifndef TERRACE_MEMREF_2D_F32
//> #define TERRACE_MEMREF_2D_F32
//> typedef struct terrace_memref_2d_f32 {
//>   float *allocated;
//>   float *aligned;
//>   int64_t offset;
//>   int64_t sizes[2];
//>   int64_t strides[2];
//> } terrace_memref_2d_f32;
//> #endif
//>
//> #ifndef TERRACE_MEMREF_1D_I64
//> #define TERRACE_MEMREF_1D_I64
//> typedef struct terrace_memref_1d_i64 {
//>   int64_t *allocated;
//>   int64_t *aligned;
//>   int64_t offset;
//>   int64_t sizes[1];
//>   int64_t strides[1];
//> } terrace_memref_1d_i64;
//> #endif
//>
//> #ifndef TERRACE_STRUCT2_I32_I32
//> #define TERRACE_STRUCT2_I32_I32
//> typedef struct terrace_struct2_i32_i32 {
//>   int32_t f0;
//>   int32_t f1;
//> } terrace_struct2_i32_i32;
//> #endif
//>
//> #ifndef TERRACE_STRUCT2_F32_F32
//> #define TERRACE_STRUCT2_F32_F32
//> typedef struct terrace_struct2_f32_f32 {
//>   float f0;
//>   float f1;
//> } terrace_struct2_f32_f32;
//> #endif
//>
//> #ifdef __cplusplus
//> extern "C" {
//> #endif
//>
//> void scale(void *, void *, int64_t, int64_t, int64_t, int64_t, int64_t, float);
//> void _mlir_ciface_scale(terrace_memref_2d_f32 *, float);
//> terrace_memref_1d_i64 squares(int64_t);
//> void _mlir_ciface_squares(terrace_memref_1d_i64 *, int64_t);
//> terrace_struct2_i32_i32 divide(int32_t, int32_t);
//> void _mlir_ciface_divide(terrace_struct2_i32_i32 *, int32_t, int32_t);
//> bool mlir_double(double) __asm__("double");
//> bool _mlir_ciface_double(double);
//> terrace_struct2_f32_f32 swap_halves(terrace_struct2_f32_f32) __asm__("swap.halves");
//> /* C cannot spell "odd \2A/ name"; dlsym finds it. */
//> /* "wide" takes or returns a type that C cannot pass. */
//>
//> #ifdef __cplusplus
//> }
//> #endif
