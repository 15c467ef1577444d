// What differs between processors, and needs no runtime. `api/native_builds.rs` runs it on both architectures too.
// TEST: run -entry-point-result=exit

llvm.mlir.global private constant @format("%d %.2f %s %.1f %ld\0A\00")
llvm.mlir.global private constant @word("ready\00")
llvm.mlir.global private @chosen() : !llvm.ptr
llvm.mlir.global private @bytes(dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]> : vector<16xi8>) : vector<16xi8>
llvm.mlir.global private @floats(dense<[1.5, -2.5, 3.25, 4.75]> : vector<4xf32>) : vector<4xf32>
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.mlir.global_ctors ctors = [@choose], priorities = [65535 : i32], data = [#llvm.zero]
llvm.func internal @choose() {
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %chosen = llvm.mlir.addressof @chosen : !llvm.ptr
  llvm.store %word, %chosen : !llvm.ptr, !llvm.ptr
  llvm.return
}

llvm.func @main() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %bytes_at = llvm.mlir.addressof @bytes : !llvm.ptr
  %bytes = llvm.load volatile %bytes_at : !llvm.ptr -> vector<16xi8>
  %squares = llvm.mul %bytes, %bytes : vector<16xi8>
  %mixed = llvm.shufflevector %bytes, %squares [18, 5, 0, 30, 2, 2, 9, 17, 4, 1, 7, 7, 3, 20, 6, 8] : vector<16xi8>
  %as_words = llvm.bitcast %mixed : vector<16xi8> to vector<2xi64>
  %hash = "llvm.intr.vector.reduce.xor"(%as_words) : (vector<2xi64>) -> i64
  %ones = llvm.intr.ctpop(%hash) : (i64) -> i64
  %count = llvm.trunc %ones : i64 to i32

  %floats_at = llvm.mlir.addressof @floats : !llvm.ptr
  %floats = llvm.load volatile %floats_at : !llvm.ptr -> vector<4xf32>
  %floors = llvm.intr.floor(%floats) : (vector<4xf32>) -> vector<4xf32>
  %fused = llvm.intr.fma(%floats, %floors, %floats) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %largest = llvm.intr.vector.reduce.fmax(%fused) : (vector<4xf32>) -> f32
  %first = llvm.fpext %largest : f32 to f64
  %second = llvm.intr.sqrt(%first) : (f64) -> f64

  %format = llvm.mlir.addressof @format : !llvm.ptr
  %chosen = llvm.mlir.addressof @chosen : !llvm.ptr
  %word = llvm.load %chosen : !llvm.ptr -> !llvm.ptr
  llvm.call @printf(%format, %count, %first, %word, %second, %hash) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, i32, f64, !llvm.ptr, f64, i64) -> i32
  llvm.return %zero : i32
}
//> 22 23.75 ready 4.9 940436518467077132
