// How many steps does the Collatz sequence take to reach 1?
// Click a line to see what it becomes at each step.
func.func @collatz(%start: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %end:2 = scf.while (%n = %start, %steps = %zero)
      : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %n, %one : i64
    scf.condition(%more) %n, %steps : i64, i64
  } do {
  ^body(%n: i64, %steps: i64):
    %odd = arith.trunci %n : i64 to i1
    %next = scf.if %odd -> i64 {
      %triple = arith.muli %n, %three : i64
      %up = arith.addi %triple, %one : i64
      scf.yield %up : i64
    } else {
      %half = arith.shrui %n, %one : i64
      scf.yield %half : i64
    }
    %counted = arith.addi %steps, %one : i64
    scf.yield %next, %counted : i64, i64
  }
  return %end#1 : i64
}

func.func @main() {
  %start = arith.constant 27 : i64
  %steps = call @collatz(%start) : (i64) -> i64
  vector.print str "steps from 27 to 1: "
  vector.print %steps : i64
  return
}
//> steps from 27 to 1: 111
