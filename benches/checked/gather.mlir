// A histogram: each index is loaded, so its check stays in the loop.
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i32
  %keys = memref.alloc() : memref<4096xindex>
  %bins = memref.alloc() : memref<509xi32>
  linalg.fill ins(%zero : i32) outs(%bins : memref<509xi32>)
  affine.for %i = 0 to 4096 {
    %key = affine.apply affine_map<(i) -> (i * 37 mod 509)>(%i)
    affine.store %key, %keys[%i] : memref<4096xindex>
  }
  affine.for %round = 0 to 100000 {
    affine.for %i = 0 to 4096 {
      %key = affine.load %keys[%i] : memref<4096xindex>
      %count = memref.load %bins[%key] : memref<509xi32>
      %next = arith.addi %count, %one : i32
      memref.store %next, %bins[%key] : memref<509xi32>
    }
  }
  %first = affine.load %bins[0] : memref<509xi32>
  memref.dealloc %keys : memref<4096xindex>
  memref.dealloc %bins : memref<509xi32>
  return %first : i32
}
