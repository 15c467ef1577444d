// Each pass here prepares the ground for the next.
// Move inline to the end, and see how much less the others can do.
func.func private @scale(%x: i32, %by: i32, %on: i1) -> i32 {
  %result = scf.if %on -> i32 {
    %scaled = arith.muli %x, %by : i32
    scf.yield %scaled : i32
  } else {
    scf.yield %x : i32
  }
  return %result : i32
}

func.func @sum(%n: i32, %x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %yes = arith.constant true
  %total = scf.for %i = %zero to %n step %one
      iter_args(%so_far = %zero) -> i32 : i32 {
    %a = func.call @scale(%x, %x, %yes) : (i32, i32, i1) -> i32
    %b = arith.muli %x, %x : i32
    %both = arith.addi %a, %b : i32
    %term = arith.addi %both, %i : i32
    %next = arith.addi %so_far, %term : i32
    scf.yield %next : i32
  }
  return %total : i32
}

func.func @main() {
  %n = arith.constant 10 : i32
  %x = arith.constant 3 : i32
  %total = call @sum(%n, %x) : (i32, i32) -> i32
  vector.print %total : i32
  return
}
//> 225
