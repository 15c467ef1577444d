// TEST: run
func.func @check(%holds: i1) {
  memref.alloca_scope {
    cf.assert %holds, "it \"must\" hold" // error: it "must" hold
  }
  return
}
func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  call @check(%true) : (i1) -> ()
  vector.print str "before\n"
  call @check(%false) : (i1) -> ()
  vector.print str "after\n"
  return
}
//> before

// -----
// The remainder of the smallest integer by -1 is 0, but their quotient does not fit.
func.func @divide(%x: i32, %y: i32) {
  %remainder = arith.remsi %x, %y : i32
  vector.print %remainder : i32
  %quotient = arith.divsi %x, %y : i32 // error: signed division overflows
  vector.print %quotient : i32
  return
}
func.func @main() {
  %seven = arith.constant 7 : i32
  %smallest = arith.constant -2147483648 : i32
  %minus_one = arith.constant -1 : i32
  call @divide(%smallest, %seven) : (i32, i32) -> ()
  call @divide(%seven, %minus_one) : (i32, i32) -> ()
  call @divide(%smallest, %minus_one) : (i32, i32) -> ()
  return
}
//> -2
//> -306783378
//> 0
//> -7
//> 0

// -----
// One lane is enough.
func.func @divide(%y: vector<3xi16>) {
  %x = arith.constant dense<[-32768, 9, 100]> : vector<3xi16>
  %remainder = arith.remsi %x, %y : vector<3xi16> // error: division by zero
  vector.print %remainder : vector<3xi16>
  return
}
func.func @main() {
  %fine = arith.constant dense<[-1, 4, 7]> : vector<3xi16>
  %bad = arith.constant dense<[1, 1, 0]> : vector<3xi16>
  call @divide(%fine) : (vector<3xi16>) -> ()
  call @divide(%bad) : (vector<3xi16>) -> ()
  return
}
//> ( 0, 1, 2 )

// -----
// On any thread.
func.func @main() {
  %late = arith.constant 999000 : index
  %out = memref.alloc() : memref<1000000xindex>
  scf.forall (%i) in (1000000) {
    %left = arith.subi %late, %i : index
    %ratio = arith.divui %i, %left : index // error: division by zero
    memref.store %ratio, %out[%i] : memref<1000000xindex>
  }
  %last = memref.load %out[%late] : memref<1000000xindex>
  vector.print %last : index
  return
}
