// The special registers in a launch of three dimensions, and cp.async with a count of bytes.

!shared = memref<4xi32, #gpu.address_space<workgroup>>
!global = memref<4xi32, #gpu.address_space<global>>

// Three coordinates as the digits of a number.
func.func private @digits(%x: i32, %y: i32, %z: i32) -> i32 {
  %ten = arith.constant 10 : i32
  %tens = arith.muli %x, %ten : i32
  %two = arith.addi %tens, %y : i32
  %hundreds = arith.muli %two, %ten : i32
  %three = arith.addi %hundreds, %z : i32
  return %three : i32
}

func.func private @report() {
  %before = nvvm.read.ptx.sreg.clock64 : i64
  %low_before = nvvm.read.ptx.sreg.clock : i32
  %0 = nvvm.read.ptx.sreg.tid.x : i32
  %1 = nvvm.read.ptx.sreg.tid.y : i32
  %2 = nvvm.read.ptx.sreg.tid.z : i32
  %3 = nvvm.read.ptx.sreg.ntid.x : i32
  %4 = nvvm.read.ptx.sreg.ntid.y : i32
  %5 = nvvm.read.ptx.sreg.ntid.z : i32
  %6 = nvvm.read.ptx.sreg.ctaid.x : i32
  %7 = nvvm.read.ptx.sreg.ctaid.y : i32
  %8 = nvvm.read.ptx.sreg.ctaid.z : i32
  %9 = nvvm.read.ptx.sreg.nctaid.x : i32
  %10 = nvvm.read.ptx.sreg.nctaid.y : i32
  %11 = nvvm.read.ptx.sreg.nctaid.z : i32
  %thread = func.call @digits(%0, %1, %2) : (i32, i32, i32) -> i32
  %threads = func.call @digits(%3, %4, %5) : (i32, i32, i32) -> i32
  %block = func.call @digits(%6, %7, %8) : (i32, i32, i32) -> i32
  %blocks = func.call @digits(%9, %10, %11) : (i32, i32, i32) -> i32
  gpu.printf "thread %d of %d in block %d of %d\n", %thread, %threads, %block, %blocks : i32, i32, i32, i32

  %lane = nvvm.read.ptx.sreg.laneid : i32
  %lanes = nvvm.read.ptx.sreg.warpsize : i32
  gpu.printf "lane %d of %d\n", %lane, %lanes : i32, i32

  %after = nvvm.read.ptx.sreg.clock64 : i64
  %low_after = nvvm.read.ptx.sreg.clock : i32
  %is_later = arith.cmpi ugt, %after, %before : i64
  %has_moved = arith.cmpi ne, %low_after, %low_before : i32
  %both = arith.andi %is_later, %has_moved : i1
  cf.assert %both, "the clocks stand still"

  // The hardware chooses a warp's number, below the 64 that a multiprocessor holds.
  %warp = nvvm.read.ptx.sreg.warpid : i32
  %most = arith.constant 64 : i32
  %is_warp = arith.cmpi ult, %warp, %most : i32
  cf.assert %is_warp, "there is no such warp"
  return
}

func.func private @copy_half(%source: !global, %tile: !shared) {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1> : vector<4xi32>
  %count = arith.constant 8 : i32
  %source_index = memref.extract_aligned_pointer_as_index %source : !global -> index
  %tile_index = memref.extract_aligned_pointer_as_index %tile : !shared -> index
  %source_address = arith.index_cast %source_index : index to i64
  %tile_address = arith.index_cast %tile_index : index to i64
  %from = llvm.inttoptr %source_address : i64 to !llvm.ptr<1>
  %to = llvm.inttoptr %tile_address : i64 to !llvm.ptr<3>
  vector.store %ones, %tile[%c0] : !shared, vector<4xi32>
  nvvm.cp.async.shared.global %to, %from, 16, cache = cg, %count : !llvm.ptr<3>, !llvm.ptr<1>, i32
  nvvm.cp.async.commit.group
  nvvm.cp.async.wait.group 0
  %words = vector.load %tile[%c0] : !shared, vector<4xi32>
  %w:4 = vector.to_elements %words : vector<4xi32>
  gpu.printf "copied %d %d %d %d\n", %w#0, %w#1, %w#2, %w#3 : i32, i32, i32, i32
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %nine = arith.constant 9 : i32
  %source = gpu.alloc() : !global
  gpu.memset %source, %nine : !global, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c3, %gz = %c4)
      threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c6, %sz = %c7) workgroup(%tile : !shared) {
    // Only the last thread of the last block has this sum.
    %sum = affine.apply affine_map<(a, b, c, d, e, f) -> (a + b + c + d + e + f)>(%bx, %by, %bz, %tx, %ty, %tz)
    %last = arith.constant 21 : index
    %is_last = arith.cmpi eq, %sum, %last : index
    scf.if %is_last {
      func.call @report() : () -> ()
      func.call @copy_half(%source, %tile) : (!global, !shared) -> ()
    }
    gpu.terminator
  }
  gpu.dealloc %source : !global
  return
}

//> thread 456 of 567 in block 123 of 234
//> lane 17 of 32
//> copied 9 9 0 0
