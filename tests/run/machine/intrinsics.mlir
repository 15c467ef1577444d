// TEST: run

// Lanes move, and a predicated op stops at its mask and its length.
!v = vector<4xi32>
!m = vector<4xi1>
llvm.func @main() {
  %a = llvm.mlir.constant(dense<[50, 60, 70, 80]> : !v) : !v
  %steps = llvm.intr.stepvector : !v
  %both = "llvm.intr.vector.interleave2"(%a, %steps) : (!v, !v) -> vector<8xi32>
  %pair = llvm.intr.vector.extract %both[2] : vector<2xi32> from vector<8xi32>
  %patched = llvm.intr.vector.insert %pair, %a[2] : vector<2xi32> into !v
  vector.print %both : vector<8xi32>
  vector.print %patched : !v
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c3 = llvm.mlir.constant(3 : i32) : i32
  %active = llvm.intr.get.active.lane.mask %c1, %c3 : i32, i32 to !m
  vector.print %active : !m
  %mask = llvm.mlir.constant(dense<[false, true, true, true]> : !m) : !m
  %quotient = "llvm.intr.vp.sdiv"(%a, %steps, %mask, %c3) : (!v, !v, !m, i32) -> !v
  %merged = "llvm.intr.vp.merge"(%mask, %quotient, %a, %c3) : (!m, !v, !v, i32) -> !v
  %sum = "llvm.intr.vp.reduce.add"(%c1, %a, %mask, %c3) : (i32, !v, !m, i32) -> i32
  vector.print %merged : !v
  vector.print %sum : i32
  llvm.return
}
//> ( 50, 0, 60, 1, 70, 2, 80, 3 )
//> ( 50, 60, 60, 1 )
//> ( 1, 1, 0, 0 )
//> ( 50, 60, 35, 80 )
//> 131

// -----

// A sum of floats keeps its order.
llvm.func @main() {
  %start = llvm.mlir.constant(1.0e8 : f32) : f32
  %terms = llvm.mlir.constant(dense<[3.0, -1.0e8, 3.0, 0.5]> : vector<4xf32>) : vector<4xf32>
  %sum = "llvm.intr.vector.reduce.fadd"(%start, %terms) : (f32, vector<4xf32>) -> f32
  vector.print %sum : f32
  llvm.return
}
//> 3.5

// -----

// Floats come apart and go back together.
!f = vector<3xf32>
!i = vector<3xi32>
llvm.func @compute(%x: !f, %n: i32) attributes {no_inline} {
  %parts = llvm.intr.frexp(%x) : (!f) -> !llvm.struct<(!f, !i)>
  %fraction = llvm.extractvalue %parts[0] : !llvm.struct<(!f, !i)>
  %exponent = llvm.extractvalue %parts[1] : !llvm.struct<(!f, !i)>
  %whole = llvm.call_intrinsic "llvm.ldexp.v3f32.v3i32"(%fraction, %exponent) : (!f, !i) -> !f
  %minus_two = llvm.mlir.constant(-2 : i32) : i32
  %known = llvm.intr.powi(%x, %minus_two) : (!f, i32) -> !f
  %unknown = llvm.intr.powi(%x, %n) : (!f, i32) -> !f
  %saturated = llvm.call_intrinsic "llvm.fptosi.sat.v3i8.v3f32"(%unknown) : (!f) -> vector<3xi8>
  %negative = "llvm.intr.is.fpclass"(%x) <{bit = 8 : i32}> : (!f) -> vector<3xi1>
  %order = llvm.intr.scmp(%exponent, %exponent) : (!i, !i) -> vector<3xi2>
  vector.print %fraction : !f
  vector.print %whole : !f
  vector.print %known : !f
  vector.print %saturated : vector<3xi8>
  vector.print %negative : vector<3xi1>
  vector.print %order : vector<3xi2>
  llvm.return
}
llvm.func @main() {
  %x = llvm.mlir.constant(dense<[2.5, -8.0, 40.0]> : !f) : !f
  %n = llvm.mlir.constant(3 : i32) : i32
  llvm.call @compute(%x, %n) : (!f, i32) -> ()
  llvm.return
}
//> ( 0.625, -0.5, 0.625 )
//> ( 2.5, -8, 40 )
//> ( 0.16, 0.015625, 0.000625 )
//> ( 15, -128, 127 )
//> ( 0, 1, 0 )
//> ( 0, 0, 0 )

// -----

// Matrices are column-major.
!six = vector<6xf32>
llvm.func @main() {
  %a = llvm.mlir.constant(dense<[1., 2., 3., 4., 5., 6.]> : !six) : !six
  %t = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 3 : i32} : !six into !six
  %product = llvm.intr.matrix.multiply %a, %t {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 2 : i32}
      : (!six, !six) -> vector<4xf32>
  %c3 = llvm.mlir.constant(3 : i64) : i64
  %memory = llvm.alloca %c3 x !six : (i64) -> !llvm.ptr
  llvm.store %a, %memory : !six, !llvm.ptr
  llvm.intr.matrix.column.major.store %product, %memory, <stride = %c3> {isVolatile = false, rows = 2 : i32, columns = 2 : i32}
      : vector<4xf32> to !llvm.ptr stride i64
  %all = llvm.intr.matrix.column.major.load %memory, <stride = %c3> {isVolatile = false, rows = 3 : i32, columns = 2 : i32}
      : !six from !llvm.ptr stride i64
  vector.print %t : !six
  vector.print %all : !six
  llvm.return
}
//> ( 1, 3, 5, 2, 4, 6 )
//> ( 35, 44, 3, 44, 56, 6 )
