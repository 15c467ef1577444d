// TEST: opt --guard-integer-division
// Constants rule out all of the faults but the overflow of the last division.
llvm.func @known(%x: i32, %v: vector<2xi8>) -> i32 {
  %seven = llvm.mlir.constant(7 : i32) : i32
  %minus_one = llvm.mlir.constant(-1 : i32) : i32
  %lanes = llvm.mlir.constant(dense<[3, -1]> : vector<2xi8>) : vector<2xi8>
  %a = llvm.sdiv %x, %seven : i32
  %b = llvm.urem %v, %lanes : vector<2xi8>
  %c = llvm.sdiv %a, %minus_one : i32 loc("a.c":3:9)
  llvm.return %c : i32
}
//> module {
//>   llvm.mlir.global private constant @terrace_text_a_2ec("a.c\00") {addr_space = 0 : i32}
//>   llvm.func @terrace_fault(!llvm.ptr, !llvm.ptr, i64, i64)
//>   llvm.mlir.global private constant @terrace_text_signed_20division_20overflows("signed division overflows\00") {addr_space = 0 : i32}
//>   llvm.func @known(%arg0: i32, %arg1: vector<2xi8>) -> i32 {
//>     %0 = llvm.mlir.constant(7 : i32) : i32
//>     %1 = llvm.mlir.constant(-1 : i32) : i32
//>     %2 = llvm.mlir.constant(dense<[3, -1]> : vector<2xi8>) : vector<2xi8>
//>     %3 = llvm.sdiv %arg0, %0 : i32
//>     %4 = llvm.urem %arg1, %2 : vector<2xi8>
//>     %5 = llvm.mlir.constant(-1 : i32) : i32
//>     %6 = llvm.icmp "eq" %1, %5 : i32
//>     %7 = llvm.mlir.constant(-2147483648 : i32) : i32
//>     %8 = llvm.icmp "eq" %3, %7 : i32
//>     %9 = llvm.select %6, %8, %6 : i1, i1
//>     llvm.cond_br %9, ^bb2, ^bb1
//>   ^bb1:  // pred: ^bb0
//>     %10 = llvm.sdiv %3, %1 : i32
//>     llvm.return %10 : i32
//>   ^bb2:  // pred: ^bb0
//>     %11 = llvm.mlir.addressof @terrace_text_signed_20division_20overflows : !llvm.ptr
//>     %12 = llvm.mlir.addressof @terrace_text_a_2ec : !llvm.ptr
//>     %13 = llvm.mlir.constant(3 : i64) : i64
//>     %14 = llvm.mlir.constant(9 : i64) : i64
//>     llvm.call @terrace_fault(%11, %12, %13, %14) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
//>     llvm.unreachable
//>   }
//> }
