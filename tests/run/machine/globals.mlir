// TEST: run

// Initialisers hold addresses, offsets and distances; aliases and weak symbols resolve.
!entry = !llvm.struct<(i8, ptr, i32, ptr)>
llvm.mlir.global internal constant @text("to be or not\00")
llvm.mlir.global internal @table() : !entry {
  %text = llvm.mlir.addressof @text : !llvm.ptr
  %tail = llvm.getelementptr %text[0, 6] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i8>
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %to = llvm.ptrtoint %text : !llvm.ptr to i64
  %from = llvm.ptrtoint %table : !llvm.ptr to i64
  %far = llvm.sub %to, %from : i64
  %near = llvm.trunc %far : i64 to i32
  %function = llvm.mlir.addressof @say : !llvm.ptr
  %0 = llvm.mlir.zero : !entry
  %1 = llvm.insertvalue %tail, %0[1] : !entry
  %2 = llvm.insertvalue %near, %1[2] : !entry
  %3 = llvm.insertvalue %function, %2[3] : !entry
  llvm.return %3 : !entry
}
llvm.mlir.alias external @say : !llvm.func<void (ptr)> {
  %0 = llvm.mlir.addressof @show : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @never_used_and_never_defined()
llvm.func extern_weak @weak_and_never_defined()
llvm.func @show(%text: !llvm.ptr) {
  %0 = llvm.call @puts(%text) : (!llvm.ptr) -> i32
  llvm.return
}
llvm.func @main() {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %entry = llvm.load %table : !llvm.ptr -> !entry
  %tail = llvm.extractvalue %entry[1] : !entry
  %near = llvm.extractvalue %entry[2] : !entry
  %say = llvm.extractvalue %entry[3] : !entry
  %text = llvm.getelementptr %table[%near] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  llvm.call %say(%tail) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.call %say(%text) : !llvm.ptr, (!llvm.ptr) -> ()
  %weak = llvm.mlir.addressof @weak_and_never_defined : !llvm.ptr
  %address = llvm.ptrtoint %weak : !llvm.ptr to i64
  vector.print %address : i64
  llvm.return
}
//> or not
//> to be or not
//> 0

// -----

// Elements are padded in arrays and packed in vectors.
llvm.mlir.global internal constant @padded(dense<[[1, 2], [3, -4]]> : tensor<2x2xi24>) : !llvm.array<2 x array<2 x i24>>
llvm.mlir.global internal constant @rows(dense<[[1., 2., 3.], [4., 5., 6.]]> : vector<2x3xf32>) : !llvm.array<2 x vector<3xf32>>
llvm.mlir.global internal constant @nibbles(dense<[1, 2, 3, -1]> : vector<4xi4>) : vector<4xi4>
llvm.mlir.global internal constant @complex(dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>) : !llvm.array<2 x struct<(f32, f32)>>
llvm.mlir.global internal constant @sparse(sparse<[[0, 1], [1, 0]], [7, 8]> : tensor<2x2xi32>) : !llvm.array<2 x array<2 x i32>>
llvm.func @main() {
  %padded = llvm.mlir.addressof @padded : !llvm.ptr
  %corner = llvm.getelementptr %padded[12] : (!llvm.ptr) -> !llvm.ptr, i8
  %0 = llvm.load %corner : !llvm.ptr -> i24
  vector.print %0 : i24
  %rows = llvm.mlir.addressof @rows : !llvm.ptr
  %second = llvm.getelementptr %rows[4] : (!llvm.ptr) -> !llvm.ptr, f32
  %1 = llvm.load %second : !llvm.ptr -> vector<3xf32>
  vector.print %1 : vector<3xf32>
  %nibbles = llvm.mlir.addressof @nibbles : !llvm.ptr
  %2 = llvm.load %nibbles : !llvm.ptr -> i16
  vector.print %2 : i16
  %complex = llvm.mlir.addressof @complex : !llvm.ptr
  %3 = llvm.load %complex {alignment = 4} : !llvm.ptr -> vector<4xf32>
  vector.print %3 : vector<4xf32>
  %sparse = llvm.mlir.addressof @sparse : !llvm.ptr
  %4 = llvm.load %sparse {alignment = 4} : !llvm.ptr -> vector<4xi32>
  vector.print %4 : vector<4xi32>
  llvm.return
}
//> -4
//> ( 4, 5, 6 )
//> -3295
//> ( 1, 2, 1, 2 )
//> ( 0, 7, 8, 0 )

// -----

// Constructors run first, lowest priority first, and destructors last. A thread-local starts with its initial value.
llvm.mlir.global internal thread_local @digits(9 : i64) : i64
llvm.func @append(%digit: i64) {
  %ten = llvm.mlir.constant(10 : i64) : i64
  %variable = llvm.mlir.addressof @digits : !llvm.ptr
  %digits = "llvm.intr.threadlocal.address"(%variable) : (!llvm.ptr) -> !llvm.ptr
  %old = llvm.load %digits : !llvm.ptr -> i64
  %shifted = llvm.mul %old, %ten : i64
  %new = llvm.add %shifted, %digit : i64
  llvm.store %new, %digits : i64, !llvm.ptr
  vector.print %new : i64
  llvm.return
}
llvm.func @one() {
  %digit = llvm.mlir.constant(1 : i64) : i64
  llvm.call @append(%digit) : (i64) -> ()
  llvm.return
}
llvm.func @two() {
  %digit = llvm.mlir.constant(2 : i64) : i64
  llvm.call @append(%digit) : (i64) -> ()
  llvm.return
}
llvm.mlir.global_ctors ctors = [@two, @one], priorities = [300 : i32, 200 : i32], data = [#llvm.zero, #llvm.zero]
llvm.mlir.global_dtors dtors = [@one, @two], priorities = [200 : i32, 300 : i32], data = [#llvm.zero, #llvm.zero]
llvm.func @main() {
  %digit = llvm.mlir.constant(0 : i64) : i64
  llvm.call @append(%digit) : (i64) -> ()
  llvm.return
}
//> 91
//> 912
//> 9120
//> 91202
//> 912021
