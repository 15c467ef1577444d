// A lookup table: each index is loaded, but the iterations are independent.
func.func @main() -> i32 {
  %keys = memref.alloc() : memref<1000000xi32>
  %found = memref.alloc() : memref<1000000xi32>
  %table = memref.alloc() : memref<509xi32>
  affine.for %i = 0 to 509 {
    %entry = arith.index_cast %i : index to i32
    affine.store %entry, %table[%i] : memref<509xi32>
  }
  affine.for %i = 0 to 1000000 {
    %place = affine.apply affine_map<(i) -> ((i * 37 + 5) mod 509)>(%i)
    %key = arith.index_cast %place : index to i32
    affine.store %key, %keys[%i] : memref<1000000xi32>
  }
  affine.for %round = 0 to 1000 {
    affine.for %i = 0 to 1000000 {
      %key = affine.load %keys[%i] : memref<1000000xi32>
      %place = arith.index_cast %key : i32 to index
      %entry = memref.load %table[%place] : memref<509xi32>
      affine.store %entry, %found[%i] : memref<1000000xi32>
    }
  }
  %first = affine.load %found[0] : memref<1000000xi32>
  memref.dealloc %keys : memref<1000000xi32>
  memref.dealloc %found : memref<1000000xi32>
  memref.dealloc %table : memref<509xi32>
  return %first : i32
}
