// Ten million small buffers, each of which goes through the quarantine.
func.func @main() -> i64 {
  %zero = arith.constant 0 : i64
  %total = affine.for %round = 0 to 10000000 iter_args(%so_far = %zero) -> i64 {
    %value = arith.index_cast %round : index to i64
    %place = affine.apply affine_map<(i) -> (i mod 8)>(%round)
    %cell = memref.alloc() : memref<8xi64>
    linalg.fill ins(%value : i64) outs(%cell : memref<8xi64>)
    %back = memref.load %cell[%place] : memref<8xi64>
    memref.dealloc %cell : memref<8xi64>
    %next = arith.addi %so_far, %back : i64
    affine.yield %next : i64
  }
  return %total : i64
}
