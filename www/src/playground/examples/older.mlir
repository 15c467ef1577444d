// MLIR as it was written in 2020, before std was split up.
// Press "Upgrade the syntax" to have it rewritten for today.
func @factorial(%n: index) -> i64 {
  %c1 = constant 1 : index
  %one = constant 1 : i64
  %end = addi %n, %c1 : index
  %result = loop.for %i = %c1 to %end step %c1
      iter_args(%so_far = %one) -> (i64) {
    %factor = index_cast %i : index to i64
    %next = muli %so_far, %factor : i64
    loop.yield %next : i64
  }
  return %result : i64
}

func @main() {
  %n = constant 20 : index
  %result = call @factorial(%n) : (index) -> i64
  vector.print %result : i64
  return
}
//> 2432902008176640000
