// TEST: opt --convert-arith-to-llvm
func.func @flags(%a: i32, %f: f32) {
  %0 = arith.addi %a, %a overflow<nuw> {note} : i32
  %1 = arith.shrsi %a, %a exact : i32
  %2 = arith.cmpf ult, %f, %f fastmath<reassoc,ninf> : f32
  %3 = arith.truncf %f upward : f32 to f16
  return
}
//> module {
//>   func.func @flags(%arg0: i32, %arg1: f32) {
//>     %0 = llvm.add %arg0, %arg0 overflow<nuw> {note} : i32
//>     %1 = llvm.ashr exact %arg0, %arg0 : i32
//>     %2 = llvm.fcmp "ult" %arg1, %arg1 {fastmathFlags = #llvm.fastmath<ninf, reassoc>} : f32
//>     %3 = llvm.intr.experimental.constrained.fptrunc %arg1 upward ignore : f32 to f16
//>     return
//>   }
//> }

// -----
func.func @rows(%a: vector<2x3xi8>) -> vector<2x3xi1> {
  %0 = arith.cmpi sle, %a, %a : vector<2x3xi8>
  return %0 : vector<2x3xi1>
}
//> module {
//>   func.func @rows(%arg0: vector<2x3xi8>) -> vector<2x3xi1> {
//>     %0 = builtin.unrealized_conversion_cast %arg0 : vector<2x3xi8> to !llvm.array<2 x vector<3xi8>>
//>     %1 = llvm.mlir.poison : !llvm.array<2 x vector<3xi1>>
//>     %2 = llvm.extractvalue %0[0] : !llvm.array<2 x vector<3xi8>>
//>     %3 = llvm.extractvalue %0[0] : !llvm.array<2 x vector<3xi8>>
//>     %4 = llvm.icmp "sle" %2, %3 : vector<3xi8>
//>     %5 = llvm.insertvalue %4, %1[0] : !llvm.array<2 x vector<3xi1>>
//>     %6 = llvm.extractvalue %0[1] : !llvm.array<2 x vector<3xi8>>
//>     %7 = llvm.extractvalue %0[1] : !llvm.array<2 x vector<3xi8>>
//>     %8 = llvm.icmp "sle" %6, %7 : vector<3xi8>
//>     %9 = llvm.insertvalue %8, %5[1] : !llvm.array<2 x vector<3xi1>>
//>     %10 = builtin.unrealized_conversion_cast %9 : !llvm.array<2 x vector<3xi1>> to vector<2x3xi1>
//>     return %10 : vector<2x3xi1>
//>   }
//> }

// -----
// A float that travels as its bits can be moved, but not computed with.
func.func @narrow(%a: f8E5M2, %c: i1) -> f8E5M2 {
  %0 = arith.addf %a, %a : f8E5M2
  %1 = arith.select %c, %0, %a : f8E5M2
  return %1 : f8E5M2
}
//> module {
//>   func.func @narrow(%arg0: f8E5M2, %arg1: i1) -> f8E5M2 {
//>     %0 = builtin.unrealized_conversion_cast %arg0 : f8E5M2 to i8
//>     %1 = arith.addf %arg0, %arg0 : f8E5M2
//>     %2 = builtin.unrealized_conversion_cast %1 : f8E5M2 to i8
//>     %3 = llvm.select %arg1, %2, %0 : i1, i8
//>     %4 = builtin.unrealized_conversion_cast %3 : i8 to f8E5M2
//>     return %4 : f8E5M2
//>   }
//> }

// -----
func.func @too_many_rows(%a: vector<100000x100000x2xi8>) {
  %0 = arith.addi %a, %a : vector<100000x100000x2xi8>  // error: use smaller vectors
  return
}

// -----
// TEST: opt --convert-arith-to-llvm=index-bitwidth=32 --convert-index-to-llvm=index-bitwidth=32 --convert-ub-to-llvm=index-bitwidth=32 --reconcile-unrealized-casts
func.func @narrow_index(%a: i64) -> i32 {
  %0 = arith.index_cast %a : i64 to index
  %1 = index.sizeof
  %2 = index.mul %0, %1
  %3 = index.castu %2 : index to i32
  %4 = ub.poison : index
  return %3 : i32
}
//> module {
//>   func.func @narrow_index(%arg0: i64) -> i32 {
//>     %0 = llvm.trunc %arg0 : i64 to i32
//>     %1 = llvm.mlir.constant(32 : i32) : i32
//>     %2 = llvm.mul %0, %1 : i32
//>     %3 = llvm.mlir.poison : i32
//>     return %2 : i32
//>   }
//> }
