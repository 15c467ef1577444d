// TEST: run

// Variadic calls pass floats in registers and on the stack, directly and through a pointer.
llvm.mlir.global private constant @one("%d %.2f\0A\00")
llvm.mlir.global private constant @many("%g %g %g %g %g %g %g %g %g %d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @main() {
  %one = llvm.mlir.addressof @one : !llvm.ptr
  %many = llvm.mlir.addressof @many : !llvm.ptr
  %printf = llvm.mlir.addressof @printf : !llvm.ptr
  %n = llvm.mlir.constant(-7 : i32) : i32
  %x = llvm.mlir.constant(2.5 : f64) : f64
  %y = llvm.mlir.constant(8.0 : f64) : f64
  %z = llvm.mlir.constant(9.0 : f64) : f64
  %0 = llvm.call @printf(%one, %n, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  %1 = llvm.call %printf(%many, %x, %x, %x, %x, %x, %x, %x, %y, %z, %n) vararg(!llvm.func<i32 (ptr, ...)>)
      : !llvm.ptr, (!llvm.ptr, f64, f64, f64, f64, f64, f64, f64, f64, f64, i32) -> i32
  llvm.return
}
//> -7 2.50
//> 2.5 2.5 2.5 2.5 2.5 2.5 2.5 8 9 -7

// -----

// A variadic function reads its arguments from registers and then from the stack.
llvm.func @sum(%count: i64, ...) -> f64 {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %list = llvm.alloca %c1 x !llvm.array<4 x i64> : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.br ^next(%count, %zero : i64, f64)
^next(%left: i64, %total: f64):
  %n = llvm.va_arg %list : (!llvm.ptr) -> i64
  %x = llvm.va_arg %list : (!llvm.ptr) -> f64
  %weight = llvm.sitofp %n : i64 to f64
  %term = llvm.fmul %weight, %x : f64
  %sum = llvm.fadd %total, %term : f64
  %rest = llvm.sub %left, %c1 : i64
  %more = llvm.icmp "sgt" %left, %c1 : i64
  llvm.cond_br %more, ^next(%rest, %sum : i64, f64), ^done
^done:
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return %sum : f64
}
llvm.func @main() {
  %n = llvm.mlir.constant(9 : i64) : i64
  %a = llvm.mlir.constant(1 : i64) : i64
  %b = llvm.mlir.constant(100 : i64) : i64
  %x = llvm.mlir.constant(0.5 : f64) : f64
  %y = llvm.mlir.constant(3.0 : f64) : f64
  %sum = llvm.call @sum(%n, %a, %x, %a, %x, %a, %x, %a, %x, %a, %x, %a, %x, %a, %x, %b, %x, %b, %y)
      vararg(!llvm.func<f64 (i64, ...)>)
      : (i64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64) -> f64
  vector.print %sum : f64
  llvm.return
}
//> 353.5

// -----

// Structs come back from C in registers; a callee changes only its own copy of a 'byval' argument; a large result,
// a half and a mask survive a call.
!big = !llvm.struct<(i8, i128, array<2 x f16>, vector<5xi1>, vector<9xf32>)>
llvm.func @ldiv(i64, i64) -> !llvm.struct<(i64, i64)>
llvm.func @bump(%out: !llvm.ptr {llvm.sret = i32}, %copy: !llvm.ptr {llvm.byval = !llvm.array<5 x i32>})
    attributes {no_inline} {
  %last = llvm.getelementptr %copy[4] : (!llvm.ptr) -> !llvm.ptr, i32
  %old = llvm.load %last : !llvm.ptr -> i32
  %new = llvm.add %old, %old : i32
  llvm.store %new, %last : i32, !llvm.ptr
  llvm.store %new, %out : i32, !llvm.ptr
  llvm.return
}
llvm.func @wrap(%half: f16, %mask: vector<5xi1>) -> !big attributes {no_inline} {
  %0 = llvm.mlir.zero : !big
  %1 = llvm.insertvalue %half, %0[2, 1] : !big
  %2 = llvm.insertvalue %mask, %1[3] : !big
  llvm.return %2 : !big
}
llvm.func @main() {
  %a = llvm.mlir.constant(47 : i64) : i64
  %b = llvm.mlir.constant(1 : i64) : i64
  %c = llvm.mlir.constant(10 : i64) : i64
  %division = llvm.call @ldiv(%a, %c) : (i64, i64) -> !llvm.struct<(i64, i64)>
  %remainder = llvm.extractvalue %division[1] : !llvm.struct<(i64, i64)>
  vector.print %remainder : i64

  %numbers = llvm.mlir.constant(dense<[1, 2, 3, 4, 21]> : tensor<5xi32>) : !llvm.array<5 x i32>
  %array = llvm.alloca %b x !llvm.array<5 x i32> : (i64) -> !llvm.ptr
  %out = llvm.alloca %b x i32 : (i64) -> !llvm.ptr
  llvm.store %numbers, %array : !llvm.array<5 x i32>, !llvm.ptr
  llvm.call @bump(%out, %array) : (!llvm.ptr {llvm.sret = i32}, !llvm.ptr {llvm.byval = !llvm.array<5 x i32>}) -> ()
  %result = llvm.load %out : !llvm.ptr -> i32
  %kept = llvm.load %array {alignment = 4} : !llvm.ptr -> vector<5xi32>
  vector.print %result : i32
  vector.print %kept : vector<5xi32>

  %half = llvm.mlir.constant(1.5 : f16) : f16
  %mask = llvm.mlir.constant(dense<[true, false, false, true, true]> : vector<5xi1>) : vector<5xi1>
  %big = llvm.call @wrap(%half, %mask) : (f16, vector<5xi1>) -> !big
  %half_back = llvm.extractvalue %big[2, 1] : !big
  %mask_back = llvm.extractvalue %big[3] : !big
  vector.print %half_back : f16
  vector.print %mask_back : vector<5xi1>
  llvm.return
}
//> 7
//> 42
//> ( 1, 2, 3, 4, 21 )
//> 1.5
//> ( 1, 0, 0, 1, 1 )

// -----

// A switch passes arguments, takes negative and wide cases, and an indirect branch finds its block.
llvm.func @classify(%x: i8, %wide: i128) -> i32 attributes {no_inline} {
  %a = llvm.mlir.constant(10 : i32) : i32
  %b = llvm.mlir.constant(20 : i32) : i32
  %c = llvm.mlir.constant(30 : i32) : i32
  llvm.switch %x : i8, ^other [-1: ^done(%a : i32), 0: ^done(%b : i32), 1: ^done(%a : i32)]
^other:
  llvm.switch %wide : i128, ^jump [2: ^done(%c : i32)]
^jump:
  %target = llvm.blockaddress <function = @classify, tag = <id = 4>> : !llvm.ptr
  llvm.indirectbr %target : !llvm.ptr, [^done(%a : i32), ^tagged]
^tagged:
  llvm.blocktag <id = 4>
  %sum = llvm.add %b, %c : i32
  llvm.return %sum : i32
^done(%result: i32):
  llvm.return %result : i32
}
func.func @main() {
  %first = arith.constant -2 : i8
  %end = arith.constant 3 : i8
  %step = arith.constant 1 : i8
  scf.for %x = %first to %end step %step : i8 {
    %wide = llvm.sext %x : i8 to i128
    %class = llvm.call @classify(%x, %wide) : (i8, i128) -> i32
    vector.print %class : i32
  }
  return
}
//> 50
//> 10
//> 20
//> 10
//> 30
