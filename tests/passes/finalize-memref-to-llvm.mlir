// TEST: opt --finalize-memref-to-llvm

// Only the first address is known to move forward.
func.func @addresses(%plain: memref<4x4xf32>, %strided: memref<4xf32, strided<[?]>>, %i: index) {
  %0 = memref.load %plain[%i, %i] {nontemporal = true} : memref<4x4xf32>
  memref.store %0, %strided[%i] {alignment = 4} : memref<4xf32, strided<[?]>>
  return
}
//> module {
//>   func.func @addresses(%arg0: memref<4x4xf32>, %arg1: memref<4xf32, strided<[?]>>, %arg2: index) {
//>     %0 = builtin.unrealized_conversion_cast %arg1 : memref<4xf32, strided<[?]>> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %1 = builtin.unrealized_conversion_cast %arg2 : index to i64
//>     %2 = builtin.unrealized_conversion_cast %arg0 : memref<4x4xf32> to !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
//>     %3 = llvm.extractvalue %2[1] : !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
//>     %4 = llvm.mlir.constant(4 : index) : i64
//>     %5 = llvm.mul %1, %4 overflow<nsw, nuw> : i64
//>     %6 = llvm.add %5, %1 overflow<nsw, nuw> : i64
//>     %7 = llvm.getelementptr inbounds|nuw %3[%6] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>     %8 = llvm.load %7 {nontemporal} : !llvm.ptr -> f32
//>     %9 = llvm.extractvalue %0[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %10 = llvm.extractvalue %0[4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %11 = llvm.mul %1, %10 overflow<nsw> : i64
//>     %12 = llvm.getelementptr inbounds %9[%11] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>     llvm.store %8, %12 {alignment = 4 : i64} : f32, !llvm.ptr
//>     return
//>   }
//> }

// -----

memref.global "private" constant @table : memref<2x1xi8> = dense<[[1], [2]]> {alignment = 16}
memref.global @scalar : memref<f32, 3> = dense<1.0>
memref.global @scratch : memref<4xindex> = uninitialized
memref.global @elsewhere : memref<4xf32>
//> module {
//>   llvm.mlir.global private constant @table(dense<[[1], [2]]> : tensor<2x1xi8>) {addr_space = 0 : i32, alignment = 16 : i64} : !llvm.array<2 x array<1 x i8>>
//>   llvm.mlir.global external @scalar(1.000000e+00 : f32) {addr_space = 3 : i32} : f32
//>   llvm.mlir.global external @scratch() {addr_space = 0 : i32} : !llvm.array<4 x i64> {
//>     %0 = llvm.mlir.undef : !llvm.array<4 x i64>
//>     llvm.return %0 : !llvm.array<4 x i64>
//>   }
//>   llvm.mlir.global external @elsewhere() {addr_space = 0 : i32} : !llvm.array<4 x f32>
//> }

// -----

// Its elements cannot be counted in 64 bits.
func.func @too_large() {
  %0 = memref.alloc() : memref<4294967296x4294967296xi8>
  return
}
//> module {
//>   func.func @too_large() {
//>     %alloc = memref.alloc() : memref<4294967296x4294967296xi8>
//>     return
//>   }
//> }

// -----

func.func @strided_transfer(%m: memref<8xf32>, %tag: memref<i32>, %i: index) {
  memref.dma_start %m[%i], %m[%i], %i, %tag[], %i, %i : memref<8xf32>, memref<8xf32>, memref<i32>  // error: only without a stride
  return
}

// -----
// TEST: opt --finalize-memref-to-llvm=use-aligned-alloc

func.func @aligned() {
  %0 = memref.alloc() {alignment = 64} : memref<f32, 1>
  memref.dealloc %0 : memref<f32, 1>
  return
}
//> module {
//>   llvm.func @free(!llvm.ptr)
//>   llvm.func @aligned_alloc(i64, i64) -> !llvm.ptr
//>   func.func @aligned() {
//>     %0 = llvm.mlir.constant(1 : index) : i64
//>     %1 = llvm.mlir.zero : !llvm.ptr
//>     %2 = llvm.getelementptr %1[%0] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>     %3 = llvm.ptrtoint %2 : !llvm.ptr to i64
//>     %4 = llvm.mlir.constant(64 : index) : i64
//>     %5 = llvm.mlir.constant(1 : index) : i64
//>     %6 = llvm.sub %4, %5 : i64
//>     %7 = llvm.add %3, %6 : i64
//>     %8 = llvm.urem %7, %4 : i64
//>     %9 = llvm.sub %7, %8 : i64
//>     %10 = llvm.call @aligned_alloc(%4, %9) : (i64, i64) -> !llvm.ptr
//>     %11 = llvm.addrspacecast %10 : !llvm.ptr to !llvm.ptr<1>
//>     %12 = llvm.mlir.poison : !llvm.struct<(ptr<1>, ptr<1>, i64)>
//>     %13 = llvm.insertvalue %11, %12[0] : !llvm.struct<(ptr<1>, ptr<1>, i64)>
//>     %14 = llvm.insertvalue %11, %13[1] : !llvm.struct<(ptr<1>, ptr<1>, i64)>
//>     %15 = llvm.mlir.constant(0 : index) : i64
//>     %16 = llvm.insertvalue %15, %14[2] : !llvm.struct<(ptr<1>, ptr<1>, i64)>
//>     %17 = llvm.extractvalue %16[0] : !llvm.struct<(ptr<1>, ptr<1>, i64)>
//>     %18 = llvm.addrspacecast %17 : !llvm.ptr<1> to !llvm.ptr
//>     llvm.call @free(%18) : (!llvm.ptr) -> ()
//>     return
//>   }
//> }

// -----
// TEST: opt --finalize-memref-to-llvm=use-generic-functions

func.func @generic(%m: memref<f32>) {
  memref.dealloc %m : memref<f32>
  return
}
//> module {
//>   llvm.func @_mlir_memref_to_llvm_free(!llvm.ptr)
//>   func.func @generic(%arg0: memref<f32>) {
//>     %0 = builtin.unrealized_conversion_cast %arg0 : memref<f32> to !llvm.struct<(ptr, ptr, i64)>
//>     %1 = llvm.extractvalue %0[0] : !llvm.struct<(ptr, ptr, i64)>
//>     llvm.call @_mlir_memref_to_llvm_free(%1) : (!llvm.ptr) -> ()
//>     return
//>   }
//> }

// -----
// TEST: opt --finalize-memref-to-llvm --allow-unregistered-dialect

// With no op after it, the scope cannot end in a branch.
func.func @last_in_its_block() {
  "user.region"() ({
    memref.alloca_scope {
    }
  }) : () -> ()
  return
}

memref.global @spelled_out : memref<2x2xi8, strided<[2, 1]>>
//> module {
//>   func.func @last_in_its_block() {
//>     "user.region"() ({
//>       %0 = llvm.intr.stacksave : !llvm.ptr
//>       llvm.intr.stackrestore %0 : !llvm.ptr
//>     }) : () -> ()
//>     return
//>   }
//>   llvm.mlir.global external @spelled_out() {addr_space = 0 : i32} : !llvm.array<2 x array<2 x i8>>
//> }

// -----

// TEST: opt --finalize-memref-to-llvm
func.func @wide_atomics(%m: memref<f128>, %x: f128) {
  memref.atomic_rmw addf %x, %m[] : (f128, memref<f128>) -> f128
  memref.atomic_rmw assign %x, %m[] : (f128, memref<f128>) -> f128
  return
}
//> module {
//>   func.func @wide_atomics(%arg0: memref<f128>, %arg1: f128) {
//>     %0 = builtin.unrealized_conversion_cast %arg0 : memref<f128> to !llvm.struct<(ptr, ptr, i64)>
//>     %1 = llvm.extractvalue %0[1] : !llvm.struct<(ptr, ptr, i64)>
//>     %2 = llvm.atomicrmw fadd %1, %arg1 acq_rel : !llvm.ptr, f128
//>     %3 = llvm.extractvalue %0[1] : !llvm.struct<(ptr, ptr, i64)>
//>     %4 = llvm.atomicrmw xchg %3, %arg1 acq_rel : !llvm.ptr, f128
//>     return
//>   }
//> }
