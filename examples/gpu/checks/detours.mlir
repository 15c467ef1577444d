// What LLVM 22 gets wrong for a GPU, or cannot compile, unless Terrace writes it another way.

module attributes {gpu.container_module} {
  gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
    memref.global @odd : memref<3xi24> = dense<[1, -2, 3]>
    llvm.mlir.global @rows(dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>) : !llvm.array<2 x vector<3xi8>>
    llvm.mlir.global @bits(dense<[true, false, true, true]> : vector<4xi1>) : vector<4xi1>

    gpu.func @globals(%one: index) kernel {
      %odd = memref.get_global @odd : memref<3xi24>
      %second = memref.load %odd[%one] : memref<3xi24>
      %row = arith.index_cast %one : index to i64
      %rows = llvm.mlir.addressof @rows : !llvm.ptr
      %start = llvm.getelementptr %rows[%row] : (!llvm.ptr, i64) -> !llvm.ptr, vector<3xi8>
      %first = llvm.load volatile %start : !llvm.ptr -> i8
      %bits = llvm.mlir.addressof @bits : !llvm.ptr
      %byte = llvm.load volatile %bits : !llvm.ptr -> i8
      gpu.printf "globals %d %d %d\n", %second, %first, %byte : i24, i8, i8
      gpu.return
    }

    func.func @flip(%rows: vector<2x3xi1>) -> vector<2x3xi1> attributes {no_inline} {
      %ones = arith.constant dense<true> : vector<2x3xi1>
      %flipped = arith.xori %rows, %ones : vector<2x3xi1>
      return %flipped : vector<2x3xi1>
    }

    gpu.func @parameters(%a: i7, %b: i24, %c: i65, %rows: vector<2x3xi1>) kernel {
      %low = arith.trunci %c : i65 to i64
      %flipped = func.call @flip(%rows) : (vector<2x3xi1>) -> vector<2x3xi1>
      %x:6 = vector.to_elements %flipped : vector<2x3xi1>
      gpu.printf "parameters %d %d %lld, %d%d%d%d%d%d\n", %a, %b, %low, %x#0, %x#1, %x#2, %x#3, %x#4, %x#5
          : i7, i24, i64, i1, i1, i1, i1, i1, i1
      gpu.return
    }

    gpu.func @conversions(%one: f32, %large: f32, %true: i1) kernel {
      %bit = arith.fptoui %one : f32 to i1
      %wide = arith.fptosi %large : f32 to i128
      %three = arith.constant 3 : i128
      %product = arith.muli %wide, %three : i128
      %back = arith.sitofp %product : i128 to f64
      %low, %high = arith.mulsi_extended %true, %bit : i1
      %both = vector.from_elements %true, %high : vector<2xi1>
      %signs = arith.sitofp %both : vector<2xi1> to vector<2xbf16>
      %minus_one = vector.reduction <add>, %signs : vector<2xbf16> into bf16
      gpu.printf "conversions %d %g %d%d %g\n", %bit, %back, %high, %low, %minus_one : i1, f64, i1, i1, bf16
      gpu.return
    }

    gpu.func @padding(%numbers: memref<4xi32>, %pad: i32) kernel {
      %c0 = arith.constant 0 : index
      %mask = vector.constant_mask [3] : vector<4xi1>
      %pads = vector.broadcast %pad : i32 to vector<4xi32>
      %loaded = vector.maskedload %numbers[%c0], %mask, %pads {alignment = 16}
          : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
      %x:4 = vector.to_elements %loaded : vector<4xi32>
      gpu.printf "padding %d %d %d %d\n", %x#0, %x#1, %x#2, %x#3 : i32, i32, i32, i32
      gpu.return
    }

    func.func @set(%flag: memref<i1>) attributes {no_inline} {
      %true = arith.constant true
      memref.store %true, %flag[] : memref<i1>
      return
    }

    func.func @report(%was_set: i1) attributes {no_inline} {
      gpu.printf "before %d\n", %was_set : i1
      return
    }

    gpu.func @visit(%flag: memref<i1>) kernel {
      %was_set = memref.load %flag[] : memref<i1>
      func.call @set(%flag) : (memref<i1>) -> ()
      func.call @report(%was_set) : (i1) -> ()
      gpu.return
    }

    gpu.func @swap(%rows: memref<2x32xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %first = vector.load %rows[%c0, %c0] : memref<2x32xi32>, vector<32xi32>
      %second = vector.load %rows[%c1, %c0] : memref<2x32xi32>, vector<32xi32>
      vector.store %second, %rows[%c0, %c0] : memref<2x32xi32>, vector<32xi32>
      vector.store %first, %rows[%c1, %c0] : memref<2x32xi32>, vector<32xi32>
      gpu.return
    }

    func.func @fill(%pair: memref<2xi32, 5>, %pad: i32) attributes {no_inline} {
      linalg.fill ins(%pad : i32) outs(%pair : memref<2xi32, 5>)
      return
    }

    gpu.func @copy(%numbers: memref<4xi32>, %pad: i32) kernel {
      %pair = memref.alloca() : memref<2xi32, 5>
      func.call @fill(%pair, %pad) : (memref<2xi32, 5>, i32) -> ()
      %evens = memref.subview %numbers[0] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2]>>
      memref.copy %pair, %evens : memref<2xi32, 5> to memref<2xi32, strided<[2]>>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@globals blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%c1 : index)

    %a = arith.constant -5 : i7
    %b = arith.constant -70000 : i24
    %c = arith.constant 0x10000000000000009 : i65
    %rows = arith.constant dense<[[true, false, false], [false, true, true]]> : vector<2x3xi1>
    gpu.launch_func @kernels::@parameters blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : i7, %b : i24, %c : i65, %rows : vector<2x3xi1>)

    %one = arith.constant 1.0 : f32
    %large = arith.constant 1.0e30 : f32
    %true = arith.constant true
    gpu.launch_func @kernels::@conversions blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%one : f32, %large : f32, %true : i1)

    %seven = arith.constant 7 : i32
    %nine = arith.constant 9 : i32
    %numbers = gpu.alloc() : memref<4xi32>
    gpu.memset %numbers, %seven : memref<4xi32>, i32
    gpu.launch_func @kernels::@padding blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%numbers : memref<4xi32>, %nine : i32)
    gpu.launch_func @kernels::@copy blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%numbers : memref<4xi32>, %nine : i32)
    gpu.launch_func @kernels::@padding blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%numbers : memref<4xi32>, %seven : i32)
    gpu.dealloc %numbers : memref<4xi32>

    %false = arith.constant false
    %flag = gpu.alloc() : memref<i1>
    gpu.memset %flag, %false : memref<i1>, i1
    gpu.launch_func @kernels::@visit blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%flag : memref<i1>)
    gpu.dealloc %flag : memref<i1>

    %c0 = arith.constant 0 : index
    %pair = gpu.alloc host_shared () : memref<2x32xi32>
    memref.store %seven, %pair[%c0, %c0] : memref<2x32xi32>
    memref.store %nine, %pair[%c1, %c0] : memref<2x32xi32>
    gpu.launch_func @kernels::@swap blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%pair : memref<2x32xi32>)
    %swapped = memref.load %pair[%c1, %c0] : memref<2x32xi32>
    vector.print %swapped : i32
    gpu.dealloc %pair : memref<2x32xi32>
    return
  }
}

//> globals -2 4 13
//> parameters -5 -70000 9, 011100
//> conversions 1 3e+30 01 -1
//> padding 7 7 7 9
//> padding 9 7 9 7
//> before 0
//> 7
