// TEST: run
// The number of Collatz steps from 27, and a loop that only counts if it compares unsigned.
func.func @main() {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %start = arith.constant 27 : i32
  %r:2 = scf.while (%n = %start, %steps = %zero) : (i32, i32) -> (i32, i32) {
    %go = arith.cmpi ne, %n, %one : i32
    scf.condition(%go) %n, %steps : i32, i32
  } do {
  ^bb0(%n: i32, %steps: i32):
    %odd = arith.trunci %n : i32 to i1
    %next = scf.execute_region -> i32 {
      cf.cond_br %odd, ^up, ^down
    ^up:
      %tripled = arith.muli %n, %three : i32
      %up = arith.addi %tripled, %one : i32
      scf.yield %up : i32
    ^down:
      %down = arith.shrui %n, %one : i32
      scf.yield %down : i32
    }
    %more = arith.addi %steps, %one : i32
    scf.yield %next, %more : i32, i32
  }
  vector.print %r#1 : i32
  %low = arith.constant 100 : i8
  %high = arith.constant 200 : i8
  %step = arith.constant 10 : i8
  %count = scf.for unsigned %i = %low to %high step %step iter_args(%n = %zero) -> i32 : i8 {
    %more = arith.addi %n, %one : i32
    scf.yield %more : i32
  }
  vector.print %count : i32
  return
}
//> 111
//> 10

// -----
// An index that equals a case only in its low 32 bits takes the default. Of two equal cases, the first is taken.
func.func @choose(%n: index) {
  scf.index_switch %n
  case 1 {
    vector.print str "one\n"
    scf.yield
  }
  default {
    vector.print str "other\n"
  }
  %byte = arith.index_cast %n : index to i8
  cf.switch %byte : i8, [default: ^out, 1: ^first, 1: ^out]
^first:
  vector.print str "first\n"
  cf.br ^out
^out:
  return
}
func.func @main() {
  %small = arith.constant 1 : index
  %large = arith.constant 4294967297 : index
  call @choose(%small) : (index) -> ()
  call @choose(%large) : (index) -> ()
  return
}
//> one
//> first
//> other
//> first

// -----
// Nothing leads to the last block, whose argument still has a type that needs converting.
func.func @main() {
  vector.print str "reached\n"
  return
^never(%n: index):
  vector.print %n : index
  return
}
//> reached
