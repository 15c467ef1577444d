// Counts the primes below a million with a sieve.
func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %limit = arith.constant 1000000 : index
  %no = arith.constant false
  %yes = arith.constant true

  %crossed = memref.alloc(%limit) : memref<?xi1>
  scf.for %i = %zero to %limit step %one {
    memref.store %no, %crossed[%i] : memref<?xi1>
  }
  %count = scf.for %n = %two to %limit step %one iter_args(%so_far = %zero) -> index {
    %composite = memref.load %crossed[%n] : memref<?xi1>
    %next = scf.if %composite -> index {
      scf.yield %so_far : index
    } else {
      %square = arith.muli %n, %n : index
      scf.for %multiple = %square to %limit step %n {
        memref.store %yes, %crossed[%multiple] : memref<?xi1>
      }
      %more = arith.addi %so_far, %one : index
      scf.yield %more : index
    }
    scf.yield %next : index
  }
  memref.dealloc %crossed : memref<?xi1>

  vector.print str "primes below a million: "
  vector.print %count : index
  return
}
//> primes below a million: 78498
