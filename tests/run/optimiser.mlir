// TEST: run -e start
// A private entry point survives, a division stays in a loop that does not run, and a callee's slots do not pile up.
func.func private @through_memory(%x: index, %size: index) -> index {
  %c0 = arith.constant 0 : index
  %m = memref.alloca(%size) : memref<?xindex>
  memref.store %x, %m[%c0] : memref<?xindex>
  %y = memref.load %m[%c0] : memref<?xindex>
  return %y : index
}
func.func private @share(%total: index, %count: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %count step %c1 iter_args(%a = %c0) -> index {
    %part = arith.divui %total, %count : index
    %b = arith.addi %a, %part : index
    scf.yield %b : index
  }
  return %sum : index
}
func.func private @start() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %many = arith.constant 30000 : index
  %slot = memref.alloca() : memref<index>
  memref.store %c0, %slot[] : memref<index>
  scf.for %i = %c0 to %many step %c1 {
    %count = arith.remui %i, %c3 : index
    %same = func.call @through_memory(%count, %many) : (index, index) -> index
    %part = func.call @share(%c3, %same) : (index, index) -> index
    %old = memref.load %slot[] : memref<index>
    %new = arith.addi %old, %part : index
    memref.store %new, %slot[] : memref<index>
  }
  %total = memref.load %slot[] : memref<index>
  vector.print %total : index
  return
}
//> 50000
