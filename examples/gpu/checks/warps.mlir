// Shuffles, votes, barriers, ldmatrix, cp.async, fills and printing. Each lane asserts what it must get.

!words = !llvm.struct<(i32, i32)>
!shared = memref<128xi16, #gpu.address_space<workgroup>>
!global = memref<128xi16, #gpu.address_space<global>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>

func.func private @expect(%found: i32, %wanted: i32) {
  %same = arith.cmpi eq, %found, %wanted : i32
  scf.if %same {
  } else {
    gpu.printf "found %d, not %d\n", %found, %wanted : i32, i32
  }
  cf.assert %same, "a lane has the wrong value"
  return
}

func.func private @expect_bit(%found: i1, %wanted: i1) {
  %a = arith.extui %found : i1 to i32
  %b = arith.extui %wanted : i1 to i32
  func.call @expect(%a, %b) : (i32, i32) -> ()
  return
}

// Only the first `width` lanes come here. Each has its own number in several types.
func.func private @shuffles(%lane: i32, %width: i32) {
  %three = arith.constant 3 : i32
  %below = arith.subi %lane, %three : i32
  %has_below = arith.cmpi uge, %lane, %three : i32
  %up, %up_valid = gpu.shuffle up %lane, %three, %width : i32
  %wanted_up = arith.select %has_below, %below, %lane : i32
  func.call @expect(%up, %wanted_up) : (i32, i32) -> ()
  func.call @expect_bit(%up_valid, %has_below) : (i1, i1) -> ()

  %double = arith.sitofp %lane : i32 to f64
  %above = arith.addi %lane, %three : i32
  %has_above = arith.cmpi ult, %above, %width : i32
  %down_double, %down_valid = gpu.shuffle down %double, %three, %width : f64
  %down = arith.fptosi %down_double : f64 to i32
  %wanted_down = arith.select %has_above, %above, %lane : i32
  func.call @expect(%down, %wanted_down) : (i32, i32) -> ()
  func.call @expect_bit(%down_valid, %has_above) : (i1, i1) -> ()

  %half = arith.sitofp %lane : i32 to f16
  %halves = vector.broadcast %half : f16 to vector<3xf16>
  %xor_halves, %xor_valid = gpu.shuffle xor %halves, %three, %width : vector<3xf16>
  %xor_half = vector.extract %xor_halves[2] : f16 from vector<3xf16>
  %xor = arith.fptosi %xor_half : f16 to i32
  %wanted_xor = arith.xori %lane, %three : i32
  func.call @expect(%xor, %wanted_xor) : (i32, i32) -> ()

  %single = arith.sitofp %lane : i32 to f32
  %idx_single, %idx_valid = gpu.shuffle idx %single, %three, %width : f32
  %idx = arith.fptosi %idx_single : f32 to i32
  func.call @expect(%idx, %three) : (i32, i32) -> ()
  return
}

func.func private @votes(%lane: i32) {
  %everyone = arith.constant -1 : i32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  %lanes = arith.constant 32 : i32
  %five_bits = arith.constant 31 : i32
  %true = arith.constant true
  %false = arith.constant false
  %is_low = arith.cmpi ult, %lane, %five : i32
  %ballot = nvvm.vote.sync ballot %everyone, %is_low -> i32
  %any = nvvm.vote.sync any %everyone, %is_low -> i1
  %all = nvvm.vote.sync all %everyone, %is_low -> i1
  %uniform = nvvm.vote.sync uni %everyone, %false -> i1
  func.call @expect(%ballot, %five_bits) : (i32, i32) -> ()
  func.call @expect_bit(%any, %true) : (i1, i1) -> ()
  func.call @expect_bit(%all, %false) : (i1, i1) -> ()
  func.call @expect_bit(%uniform, %true) : (i1, i1) -> ()

  %predicate = arith.extui %is_low : i1 to i32
  %count = nvvm.barrier #nvvm.reduction<popc> %predicate -> i32
  %and = nvvm.barrier #nvvm.reduction<and> %predicate -> i32
  %or = nvvm.barrier #nvvm.reduction<or> %predicate -> i32
  func.call @expect(%count, %five) : (i32, i32) -> ()
  func.call @expect(%and, %zero) : (i32, i32) -> ()
  func.call @expect(%or, %one) : (i32, i32) -> ()
  nvvm.bar.warp.sync %everyone : i32
  nvvm.barrier id = %one number_of_threads = %lanes
  return
}

// Copies two 8x8 matrices that hold 0 to 127 to shared memory, and reads them as they are and transposed.
func.func private @matrices(%lane: i32, %source: !global, %tile: !shared) {
  %source_index = memref.extract_aligned_pointer_as_index %source : !global -> index
  %tile_index = memref.extract_aligned_pointer_as_index %tile : !shared -> index
  %source_address = arith.index_cast %source_index : index to i64
  %tile_address = arith.index_cast %tile_index : index to i64
  %source_start = llvm.inttoptr %source_address : i64 to !llvm.ptr<1>
  %tile_start = llvm.inttoptr %tile_address : i64 to !llvm.ptr<3>
  %from = llvm.getelementptr %source_start[%lane] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i64
  %to = llvm.getelementptr %tile_start[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i64
  nvvm.cp.async.shared.global %to, %from, 8, cache = ca : !llvm.ptr<3>, !llvm.ptr<1>
  nvvm.cp.async.commit.group
  nvvm.cp.async.wait.group 0
  gpu.barrier

  %fifteen = arith.constant 15 : i32
  %row = arith.andi %lane, %fifteen : i32
  %row_start = llvm.getelementptr %tile_start[%row] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, vector<8xi16>
  %plain = nvvm.ldmatrix %row_start {num = 2 : i32, layout = #nvvm.mma_layout<row>,
      shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>}
      : (!llvm.ptr<3>) -> !words
  %transposed = nvvm.ldmatrix %row_start {num = 1 : i32, layout = #nvvm.mma_layout<col>,
      shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>}
      : (!llvm.ptr<3>) -> i32
  %second = llvm.extractvalue %plain[1] : !words
  %l = gpu.lane_id
  %second_index = affine.apply affine_map<(l) -> ((64 + l * 2) * 65537 + 65536)>(%l)
  %transposed_index = affine.apply affine_map<(l) -> (((l mod 4) * 16 + l floordiv 4) * 65537 + 8 * 65536)>(%l)
  %wanted_second = arith.index_cast %second_index : index to i32
  %wanted_transposed = arith.index_cast %transposed_index : index to i32
  func.call @expect(%second, %wanted_second) : (i32, i32) -> ()
  func.call @expect(%transposed, %wanted_transposed) : (i32, i32) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %c128 = arith.constant 128 : index
  %numbers = memref.alloca() : memref<128xi16>
  scf.for %i = %c0 to %c128 step %c1 {
    %number = arith.index_cast %i : index to i16
    memref.store %number, %numbers[%i] : memref<128xi16>
  }
  %source, %allocated = gpu.alloc async () : !global
  %copied = gpu.memcpy async [%allocated] %source, %numbers : !global, memref<128xi16>

  %done = gpu.launch async [%copied] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%tile : !shared) {
    %lane = arith.index_cast %tx : index to i32
    %all = arith.constant 32 : i32
    %some = arith.constant 16 : i32
    func.call @shuffles(%lane, %all) : (i32, i32) -> ()
    %is_among = arith.cmpi ult, %lane, %some : i32
    scf.if %is_among {
      func.call @shuffles(%lane, %some) : (i32, i32) -> ()
    }
    func.call @votes(%lane) : (i32) -> ()
    func.call @matrices(%lane, %source, %tile) : (i32, !global, !shared) -> ()
    gpu.terminator
  }
  gpu.wait [%done]
  gpu.dealloc %source : !global
  vector.print str "the lanes agree\n"

  %doubles = gpu.alloc() : memref<7xf64>
  %halves = gpu.alloc host_shared () : memref<7xf16>
  %double = arith.constant 0.1 : f64
  %half = arith.constant -1.5 : f16
  gpu.memset %doubles, %double : memref<7xf64>, f64
  gpu.memset %halves, %half : memref<7xf16>, f16
  %shared_bytes = arith.constant 50000 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %shared_bytes {
    %is_second = arith.cmpi eq, %bx, %c1 : index
    scf.if %is_second {
      %last = arith.constant 6 : index
      %byte = arith.constant -3 : i8
      %x = memref.load %doubles[%last] : memref<7xf64>
      %y = memref.load %halves[%last] : memref<7xf16>
      %z = math.exp %y : f16
      %shared = gpu.dynamic_shared_memory : !bytes
      %size = memref.dim %shared, %c0 : !bytes
      gpu.printf "block %lld of %lld: %d %d %g %g %.3f %lld\n", %bx, %gx, %is_second, %byte, %x, %y, %z, %size
          : index, index, i1, i8, f64, f16, f16, index
    }
    gpu.terminator
  }
  gpu.dealloc %doubles : memref<7xf64>
  gpu.dealloc %halves : memref<7xf16>
  return
}

//> the lanes agree
//> block 1 of 2: 1 -3 0.1 -1.5 0.223 50000
