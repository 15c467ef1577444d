// What `cargo xtask fuzz` has found, made smaller.

// TEST: run

// A block that comes before its other predecessors passes its own arguments to itself.
func.func @spin(%n: index, %first: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  cf.br ^start
^conditional(%x: i32, %left: index):
  %next = arith.subi %left, %one : index
  %more = arith.cmpi sgt, %next, %zero : index
  cf.cond_br %more, ^conditional(%x, %next : i32, index), ^done(%x : i32)
^switch(%y: i32, %count: index):
  %fewer = arith.subi %count, %one : index
  %flag = arith.index_cast %fewer : index to i32
  cf.switch %flag : i32, [default: ^switch(%y, %fewer : i32, index), 0: ^conditional(%y, %n : i32, index)]
^start:
  cf.br ^switch(%first, %n : i32, index)
^done(%result: i32):
  return %result : i32
}
func.func @main() {
  %n = arith.constant 3 : index
  %first = arith.constant 7 : i32
  %result = call @spin(%n, %first) : (index, i32) -> i32
  vector.print %result : i32
  return
}
//> 7

// -----

// TEST: run --pass-pipeline=builtin.module(expand-strided-metadata)

// The variable of an affine loop ends up in an offset, alone and in a product with a stride.
memref.global @numbers : memref<8xi32> = dense<[10, 11, 12, 13, 14, 15, 16, 17]>
func.func @walk(%stride: index) {
  %zero = arith.constant 0 : index
  %numbers = memref.get_global @numbers : memref<8xi32>
  affine.for %i = 0 to 3 {
    %a = memref.reinterpret_cast %numbers to offset: [%i], sizes: [3], strides: [1] : memref<8xi32> to memref<3xi32, strided<[1], offset: ?>>
    %b = memref.subview %a[%i] [1] [1] : memref<3xi32, strided<[1], offset: ?>> to memref<1xi32, strided<[1], offset: ?>>
    %x = memref.load %b[%zero] : memref<1xi32, strided<[1], offset: ?>>
    vector.print %x : i32
    %c = memref.reinterpret_cast %numbers to offset: [0], sizes: [3], strides: [%stride] : memref<8xi32> to memref<3xi32, strided<[?]>>
    %d = memref.subview %c[%i] [1] [1] : memref<3xi32, strided<[?]>> to memref<1xi32, strided<[?], offset: ?>>
    %y = memref.load %d[%zero] : memref<1xi32, strided<[?], offset: ?>>
    vector.print %y : i32
  }
  return
}
func.func @main() {
  %stride = arith.constant 3 : index
  call @walk(%stride) : (index) -> ()
  return
}
//> 10
//> 10
//> 12
//> 13
//> 14
//> 16

// -----

// TEST: run --pass-pipeline=builtin.module(arith-expand)

// A fold makes the variable of an affine loop a symbol: once where a dimension will do, and once as a divisor.
func.func @multiples(%factor: index) {
  affine.for %i = 1 to 3 {
    %same = arith.maxsi %i, %i : index
    %product = affine.apply affine_map<()[a, b] -> (a * b)>()[%same, %factor]
    %quotient = affine.apply affine_map<()[a, b] -> (b floordiv a)>()[%same, %factor]
    vector.print %product : index
    vector.print %quotient : index
  }
  return
}
func.func @main() {
  %factor = arith.constant 5 : index
  call @multiples(%factor) : (index) -> ()
  return
}
//> 5
//> 5
//> 10
//> 2

// -----

// TEST: run

// The partial results of a parallel loop in a task lie in the task's frame.
func.func @sum_below(%n: index) -> index attributes {no_inline} {
  %token, %value = async.execute -> !async.value<index> {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %sum = scf.parallel (%i) = (%zero) to (%n) step (%one) init (%zero) -> index {
      scf.reduce(%i : index) {
      ^pair(%a: index, %b: index):
        %both = arith.addi %a, %b : index
        scf.reduce.return %both : index
      }
    }
    async.yield %sum : index
  }
  %result = async.await %value : !async.value<index>
  return %result : index
}
func.func @main() {
  %n = arith.constant 100000 : index
  %sum = call @sum_below(%n) : (index) -> index
  vector.print %sum : index
  return
}
//> 4999950000

// -----

// A subnormal bf16 is kept, also where the processor has instructions that would flush it.
memref.global @tiny : memref<bf16> = dense<0x0040>
func.func @main() {
  %tiny = memref.get_global @tiny : memref<bf16>
  %x = memref.load %tiny[] : memref<bf16>
  %half = arith.constant 0.5 : bf16
  %y = arith.mulf %x, %half : bf16
  %bits = arith.bitcast %y : bf16 to i16
  vector.print %bits : i16
  return
}
//> 32

// -----

// Wide integers on the stack are as aligned as accesses to them assume.
func.func @misalignment(%m: memref<1xi128>, %between: memref<1xi64>) attributes {no_inline} {
  %address = memref.extract_aligned_pointer_as_index %m : memref<1xi128> -> index
  %sixteen = arith.constant 16 : index
  %rest = arith.remui %address, %sixteen : index
  vector.print %rest : index
  return
}
func.func @main() {
  %a = memref.alloca() : memref<1xi128>
  %between = memref.alloca() : memref<1xi64>
  %b = memref.alloca() : memref<1xi128>
  call @misalignment(%a, %between) : (memref<1xi128>, memref<1xi64>) -> ()
  call @misalignment(%b, %between) : (memref<1xi128>, memref<1xi64>) -> ()
  return
}
//> 0
//> 0

// -----

// A cast between lanes whose widths do not divide each other, of what only the back end sees to be constant.
func.func private @regroup(%bytes: vector<3xi8>) -> vector<8xi3> {
  %digits = vector.bitcast %bytes : vector<3xi8> to vector<8xi3>
  return %digits : vector<8xi3>
}
func.func @main() {
  %bytes = arith.constant dense<[0x12, 0x34, 0x56]> : vector<3xi8>
  %digits = call @regroup(%bytes) : (vector<3xi8>) -> vector<8xi3>
  %wide = arith.extui %digits : vector<8xi3> to vector<8xi32>
  vector.print %wide : vector<8xi32>
  return
}
//> ( 2, 2, 0, 2, 3, 4, 5, 2 )

// -----

// Vectors of one lane that no register fits.
func.func @divide(%x: vector<1xi7>) -> vector<1xi7> attributes {no_inline} {
  %by = arith.constant dense<-16> : vector<1xi7>
  %quotient = arith.divsi %x, %by : vector<1xi7>
  return %quotient : vector<1xi7>
}
func.func @double(%x: vector<1xi128>) -> vector<1xi128> attributes {no_inline} {
  %sum = arith.addi %x, %x : vector<1xi128>
  return %sum : vector<1xi128>
}
func.func @main() {
  %narrow = arith.constant dense<-40> : vector<1xi7>
  %quotient = call @divide(%narrow) : (vector<1xi7>) -> vector<1xi7>
  vector.print %quotient : vector<1xi7>
  %wide = arith.constant dense<21> : vector<1xi128>
  %sum = call @double(%wide) : (vector<1xi128>) -> vector<1xi128>
  vector.print %sum : vector<1xi128>
  return
}
//> ( 2 )
//> ( 42 )

// -----

// An integer past a float's range becomes an infinity.
func.func @convert(%x: vector<3xi200>) attributes {no_inline} {
  %signed = arith.sitofp %x : vector<3xi200> to vector<3xf32>
  vector.print %signed : vector<3xf32>
  %first = vector.extract %x[0] : i200 from vector<3xi200>
  %unsigned = arith.uitofp %first : i200 to f16
  vector.print %unsigned : f16
  return
}
func.func @main() {
  %x = arith.constant dense<[-0x300000000000000000000000000000000000, -3, 0x500000000000000000000000000000000]> : vector<3xi200>
  call @convert(%x) : (vector<3xi200>) -> ()
  return
}
//> ( -inf, -3, inf )
//> inf

// -----

// A masked store of one truncated lane leaves its neighbours alone.
func.func @store_first(%wide: vector<4xi32>, %m: memref<4xi8>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %first = arith.constant dense<[true, false, false, false]> : vector<4xi1>
  %narrow = arith.trunci %wide : vector<4xi32> to vector<4xi8>
  vector.maskedstore %m[%c0], %first, %narrow : memref<4xi8>, vector<4xi1>, vector<4xi8>
  return
}
memref.global @wide : memref<4xi32> = dense<0x01020304>
memref.global @narrow : memref<4xi8> = dense<9>
func.func @main() {
  %c0 = arith.constant 0 : index
  %from = memref.get_global @wide : memref<4xi32>
  %to = memref.get_global @narrow : memref<4xi8>
  %wide = vector.load %from[%c0] : memref<4xi32>, vector<4xi32>
  call @store_first(%wide, %to) : (vector<4xi32>, memref<4xi8>) -> ()
  %found = vector.load %to[%c0] : memref<4xi8>, vector<4xi8>
  vector.print %found : vector<4xi8>
  return
}
//> ( 4, 9, 9, 9 )

// -----

// Vectors are passed on the stack after it has grown by each of these sizes.
func.func @last(%rows: vector<12x8xi64>, %cells: memref<?xi8>) attributes {no_inline} {
  %x = vector.extract %rows[11, 7] : i64 from vector<12x8xi64>
  vector.print %x : i64
  return
}
func.func @grow(%bytes: index) attributes {no_inline} {
  %cells = memref.alloca(%bytes) : memref<?xi8>
  %rows = arith.constant dense<5> : vector<12x8xi64>
  call @last(%rows, %cells) : (vector<12x8xi64>, memref<?xi8>) -> ()
  return
}
func.func @main() {
  affine.for %bytes = 16 to 80 step 16 {
    func.call @grow(%bytes) : (index) -> ()
  }
  return
}
//> 5
//> 5
//> 5
//> 5

// -----

// Scalable vectors that are only a memref's elements are fixed too.
func.func @main() {
  %rows = memref.alloc() : memref<3xvector<[4]xi32>>
  %c0 = arith.constant 0 : index
  %count = memref.dim %rows, %c0 : memref<3xvector<[4]xi32>>
  vector.print %count : index
  memref.dealloc %rows : memref<3xvector<[4]xi32>>
  return
}
//> 3

// -----

// Flags are cast to a vector of one odd lane.
func.func @pack(%a: vector<2xf64>, %b: vector<2xf64>, %again: i1) attributes {no_inline} {
  %flags = arith.cmpf ueq, %a, %b : vector<2xf64>
  %bits = vector.bitcast %flags : vector<2xi1> to vector<1xi2>
  cf.cond_br %again, ^show, ^end
^show:
  %wide = arith.extui %bits : vector<1xi2> to vector<1xi8>
  vector.print %wide : vector<1xi8>
  cf.br ^end
^end:
  return
}
func.func @main() {
  %a = arith.constant dense<[1.0, 2.0]> : vector<2xf64>
  %b = arith.constant dense<[3.0, 2.0]> : vector<2xf64>
  %true = arith.constant true
  call @pack(%a, %b, %true) : (vector<2xf64>, vector<2xf64>, i1) -> ()
  return
}
//> ( 2 )

// -----

// One flag is passed as a vector.
func.func @fifth(%a: i64, %b: i1, %c: i1, %flag: vector<1xi1>, %v: vector<16xf64>) -> (i1, i1) attributes {no_inline} {
  %x = vector.extract %flag[0] : i1 from vector<1xi1>
  return %x, %b : i1, i1
}
func.func @hand_on(%flag: vector<1xi1>) -> (i1, i1) attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %false = arith.constant false
  %zeros = arith.constant dense<0.0> : vector<16xf64>
  %x:2 = call @fifth(%zero, %false, %false, %flag, %zeros) : (i64, i1, i1, vector<1xi1>, vector<16xf64>) -> (i1, i1)
  return %x#0, %x#1 : i1, i1
}
func.func @main() {
  %flag = arith.constant dense<true> : vector<1xi1>
  %x:2 = call @hand_on(%flag) : (vector<1xi1>) -> (i1, i1)
  vector.print %x#0 : i1
  return
}
//> 1

// -----

// A mask is the low bit of one loaded lane, whatever the bits beside it.
func.func @pick(%words: memref<2xi64>, %cells: memref<1xi16>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %other = arith.constant dense<0> : vector<1xi16>
  %loaded = vector.load %words[%c0] : memref<2xi64>, vector<2xi64>
  %flags = arith.trunci %loaded : vector<2xi64> to vector<2xi1>
  %none = arith.constant dense<false> : vector<1xi1>
  %mask = vector.shuffle %flags, %none [1] : vector<2xi1>, vector<1xi1>
  %found = vector.expandload %cells[%c0], %mask, %other : memref<1xi16>, vector<1xi1>, vector<1xi16> into vector<1xi16>
  vector.print %found : vector<1xi16>
  return
}
memref.global @words : memref<2xi64> = dense<[0, 11]>
memref.global @cells : memref<1xi16> = dense<5>
func.func @main() {
  %words = memref.get_global @words : memref<2xi64>
  %cells = memref.get_global @cells : memref<1xi16>
  %c1 = arith.constant 1 : index
  %now = call @rtclock() : () -> f64
  %zero = arith.constant 0.0 : f64
  %is_after = arith.cmpf ogt, %now, %zero : f64
  %three = arith.constant 3 : i64
  %seven = arith.constant 7 : i64
  %odd = arith.select %is_after, %three, %seven : i64
  memref.store %odd, %words[%c1] : memref<2xi64>
  call @pick(%words, %cells) : (memref<2xi64>, memref<1xi16>) -> ()
  return
}
func.func private @rtclock() -> f64
//> ( 5 )
