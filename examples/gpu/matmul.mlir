// Multiplies two 4096x4096 matrices of f16 on tensor cores, with sums in f32. It prints the speed, and checks every
// element against the CPU. It needs compute capability 8.0 and 96 KB of shared memory.
//
//   terrace run examples/gpu/matmul.mlir
//
// A block of four warps works out a 128x128 tile of C, and each warp a 64x64 quarter of that, in registers. The block
// goes along K in slices of 64. While it multiplies one slice, cp.async copies the next two into shared memory.
//
// Shared memory is addressed in chunks of 16 bytes. Chunk c of row r is kept at c xor (r mod 8), so that the eight rows
// that ldmatrix reads together are in different banks.

!matrix = memref<4096x4096xf16>
!wide_matrix = memref<4096x4096xf32>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!chunk = vector<8xf16>
!pair = vector<2xf16>
!words = !llvm.struct<(i32, i32, i32, i32)>
!floats = !llvm.struct<(f32, f32, f32, f32)>
// A lane's share of 4x8 products of 16x8 elements.
!sums = memref<4x8x4xf32, #gpu.address_space<private>>
#unrolled = #llvm.loop_annotation<unroll = <full = true>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func private @start_of(%matrix: !matrix) -> !llvm.ptr<1> {
      %index = memref.extract_aligned_pointer_as_index %matrix : !matrix -> index
      %address = arith.index_cast %index : index to i64
      %pointer = llvm.inttoptr %address : i64 to !llvm.ptr<1>
      return %pointer : !llvm.ptr<1>
    }

    // Where a chunk is kept in a tile whose rows are `width` chunks long.
    func.func private @swizzled(%tile: !llvm.ptr<3>, %width: index, %row: index, %column: index) -> !llvm.ptr<3> {
      %c7 = arith.constant 7 : index
      %twist = arith.andi %row, %c7 : index
      %twisted = arith.xori %column, %twist : index
      %row_start = arith.muli %row, %width : index
      %index = arith.addi %row_start, %twisted : index
      %offset = arith.index_cast %index : index to i64
      %pointer = llvm.getelementptr %tile[%offset] : (!llvm.ptr<3>, i64) -> !llvm.ptr<3>, !chunk
      return %pointer : !llvm.ptr<3>
    }

    // The block starts to copy a tile of `height` rows of `width` chunks, from a row and a chunk of a matrix.
    func.func private @copy_tile(%tile: !llvm.ptr<3>, %height: index, %width: index, %matrix: !llvm.ptr<1>, %top: index,
                                 %left: index) attributes {llvm.always_inline} {
      %c0 = arith.constant 0 : index
      %threads = arith.constant 128 : index
      %thread = gpu.thread_id x upper_bound 128
      %own_row = arith.divui %thread, %width : index
      %column = arith.remui %thread, %width : index
      %rows_at_once = arith.divui %threads, %width : index
      scf.for %first = %c0 to %height step %rows_at_once {
        %row = arith.addi %first, %own_row : index
        %to = func.call @swizzled(%tile, %width, %row, %column) : (!llvm.ptr<3>, index, index, index) -> !llvm.ptr<3>
        %index = affine.apply affine_map<(r, c)[top, left] -> ((top + r) * 512 + left + c)>(%row, %column)[%top, %left]
        %offset = arith.index_cast %index : index to i64
        %from = llvm.getelementptr %matrix[%offset] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, !chunk
        nvvm.cp.async.shared.global %to, %from, 16, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>
      } {loop_annotation = #unrolled}
      return
    }

    // The tiles of A and of B in the stage that a slice uses, of three. Each tile has 1024 chunks.
    func.func private @stage(%slice: index) -> (!llvm.ptr<3>, !llvm.ptr<3>) {
      %stages = arith.constant 3 : i32
      %shared = gpu.dynamic_shared_memory : !bytes
      %index = memref.extract_aligned_pointer_as_index %shared : !bytes -> index
      %address = arith.index_cast %index : index to i64
      %start = llvm.inttoptr %address : i64 to !llvm.ptr<3>
      %number = arith.index_cast %slice : index to i32
      %stage = arith.remui %number, %stages : i32
      %a = llvm.getelementptr %start[%stage] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<2048 x !chunk>
      %b = llvm.getelementptr %a[1024] : (!llvm.ptr<3>) -> !llvm.ptr<3>, !chunk
      return %a, %b : !llvm.ptr<3>, !llvm.ptr<3>
    }

    // Starts to copy a slice as one group. Past the end it copies the last one again, which spares the loop a branch.
    func.func private @copy_slice(%slice: index, %a: !llvm.ptr<1>, %b: !llvm.ptr<1>, %top: index, %left: index)
        attributes {llvm.always_inline} {
      %c8 = arith.constant 8 : index
      %c64 = arith.constant 64 : index
      %last = arith.constant 63 : index
      %height = arith.constant 128 : index
      %width = arith.constant 16 : index
      %a_tile, %b_tile = func.call @stage(%slice) : (index) -> (!llvm.ptr<3>, !llvm.ptr<3>)
      %source = arith.minui %slice, %last : index
      %a_left = arith.muli %source, %c8 : index
      %b_top = arith.muli %source, %c64 : index
      %b_left = arith.divui %left, %c8 : index
      func.call @copy_tile(%a_tile, %height, %c8, %a, %top, %a_left)
          : (!llvm.ptr<3>, index, index, !llvm.ptr<1>, index, index) -> ()
      func.call @copy_tile(%b_tile, %c64, %width, %b, %b_top, %b_left)
          : (!llvm.ptr<3>, index, index, !llvm.ptr<1>, index, index) -> ()
      nvvm.cp.async.commit.group
      return
    }

    // Adds the product of a 16x16 fragment of A and a 16x8 fragment of B to one of the warp's sums.
    func.func private @multiply(%a: !words, %b_low: i32, %b_high: i32, %sums: !sums, %i: index, %j: index)
        attributes {llvm.always_inline} {
      %c0 = arith.constant 0 : index
      %w0 = llvm.extractvalue %a[0] : !words
      %w1 = llvm.extractvalue %a[1] : !words
      %w2 = llvm.extractvalue %a[2] : !words
      %w3 = llvm.extractvalue %a[3] : !words
      %a0 = llvm.bitcast %w0 : i32 to !pair
      %a1 = llvm.bitcast %w1 : i32 to !pair
      %a2 = llvm.bitcast %w2 : i32 to !pair
      %a3 = llvm.bitcast %w3 : i32 to !pair
      %b0 = llvm.bitcast %b_low : i32 to !pair
      %b1 = llvm.bitcast %b_high : i32 to !pair
      %old = vector.load %sums[%i, %j, %c0] : !sums, vector<4xf32>
      %c:4 = vector.to_elements %old : vector<4xf32>
      %d = nvvm.mma.sync A[%a0, %a1, %a2, %a3] B[%b0, %b1] C[%c#0, %c#1, %c#2, %c#3]
          {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 16>}
          : (!pair, !pair, f32) -> !floats
      %d0 = llvm.extractvalue %d[0] : !floats
      %d1 = llvm.extractvalue %d[1] : !floats
      %d2 = llvm.extractvalue %d[2] : !floats
      %d3 = llvm.extractvalue %d[3] : !floats
      %new = vector.from_elements %d0, %d1, %d2, %d3 : vector<4xf32>
      vector.store %new, %sums[%i, %j, %c0] : !sums, vector<4xf32>
      return
    }

    // The warp adds 16 steps along K, the `part`th of a slice, to its sums.
    func.func private @multiply_part(%a_tile: !llvm.ptr<3>, %b_tile: !llvm.ptr<3>, %part: index, %warp_row: index,
                                     %warp_column: index, %sums: !sums) attributes {llvm.always_inline} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %c8 = arith.constant 8 : index
      %c16 = arith.constant 16 : index
      %width = arith.constant 16 : index
      // Each lane gives ldmatrix one of the 16x2 chunks of a 16x16 matrix.
      %lane = gpu.lane_id
      %lane_row = arith.remui %lane, %c16 : index
      %lane_column = arith.divui %lane, %c16 : index

      %b_words = memref.alloca() : memref<16xi32>
      scf.for %j = %c0 to %c4 step %c1 {
        %b_row = affine.apply affine_map<(p, r) -> (p * 16 + r)>(%part, %lane_row)
        %b_column = affine.apply affine_map<(w, j, c) -> (w * 8 + j * 2 + c)>(%warp_column, %j, %lane_column)
        %b_from = func.call @swizzled(%b_tile, %width, %b_row, %b_column)
            : (!llvm.ptr<3>, index, index, index) -> !llvm.ptr<3>
        %b = nvvm.ldmatrix %b_from {num = 4 : i32, layout = #nvvm.mma_layout<col>,
            shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>}
            : (!llvm.ptr<3>) -> !words
        %b0 = llvm.extractvalue %b[0] : !words
        %b1 = llvm.extractvalue %b[1] : !words
        %b2 = llvm.extractvalue %b[2] : !words
        %b3 = llvm.extractvalue %b[3] : !words
        %four = vector.from_elements %b0, %b1, %b2, %b3 : vector<4xi32>
        %first = arith.muli %j, %c4 : index
        vector.store %four, %b_words[%first] : memref<16xi32>, vector<4xi32>
      } {loop_annotation = #unrolled}
      scf.for %i = %c0 to %c4 step %c1 {
        %a_row = affine.apply affine_map<(w, i, r) -> (w * 64 + i * 16 + r)>(%warp_row, %i, %lane_row)
        %a_column = affine.apply affine_map<(p, c) -> (p * 2 + c)>(%part, %lane_column)
        %a_from = func.call @swizzled(%a_tile, %c8, %a_row, %a_column)
            : (!llvm.ptr<3>, index, index, index) -> !llvm.ptr<3>
        %a = nvvm.ldmatrix %a_from {num = 4 : i32, layout = #nvvm.mma_layout<row>,
            shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>}
            : (!llvm.ptr<3>) -> !words
        scf.for %j = %c0 to %c8 step %c1 {
          %low = arith.muli %j, %c2 : index
          %high = arith.addi %low, %c1 : index
          %b_low = memref.load %b_words[%low] : memref<16xi32>
          %b_high = memref.load %b_words[%high] : memref<16xi32>
          func.call @multiply(%a, %b_low, %b_high, %sums, %i, %j) : (!words, i32, i32, !sums, index, index) -> ()
        } {loop_annotation = #unrolled}
      } {loop_annotation = #unrolled}
      return
    }

    gpu.func @matmul(%a_matrix: !matrix, %b_matrix: !matrix, %c_matrix: !matrix) private(%sums : !sums) kernel
        attributes {known_block_size = array<i32: 128, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %c8 = arith.constant 8 : index
      %ahead = arith.constant 2 : index
      %slices = arith.constant 64 : index
      %a = func.call @start_of(%a_matrix) : (!matrix) -> !llvm.ptr<1>
      %b = func.call @start_of(%b_matrix) : (!matrix) -> !llvm.ptr<1>

      // Blocks go down eight rows of tiles before they go right, so that those that run together share the L2 cache.
      %bx = gpu.block_id x
      %by = gpu.block_id y
      %bz = gpu.block_id z
      %top = affine.apply affine_map<(x, z) -> ((z * 8 + x) * 128)>(%bx, %bz)
      %left = affine.apply affine_map<(y) -> (y * 128)>(%by)
      %thread = gpu.thread_id x
      %warp_row = affine.apply affine_map<(t) -> (t floordiv 64)>(%thread)
      %warp_column = affine.apply affine_map<(t) -> ((t floordiv 32) mod 2)>(%thread)

      scf.for %slice = %c0 to %ahead step %c1 {
        func.call @copy_slice(%slice, %a, %b, %top, %left) : (index, !llvm.ptr<1>, !llvm.ptr<1>, index, index) -> ()
      } {loop_annotation = #unrolled}
      %zeros = arith.constant dense<0.0> : vector<4xf32>
      scf.for %i = %c0 to %c4 step %c1 {
        scf.for %j = %c0 to %c8 step %c1 {
          vector.store %zeros, %sums[%i, %j, %c0] : !sums, vector<4xf32>
        } {loop_annotation = #unrolled}
      } {loop_annotation = #unrolled}

      scf.for %slice = %c0 to %slices step %c1 {
        // After this the slice has arrived, and every warp has done with the stage of the one before.
        nvvm.cp.async.wait.group 1
        gpu.barrier
        %a_tile, %b_tile = func.call @stage(%slice) : (index) -> (!llvm.ptr<3>, !llvm.ptr<3>)
        scf.for %part = %c0 to %c4 step %c1 {
          func.call @multiply_part(%a_tile, %b_tile, %part, %warp_row, %warp_column, %sums)
              : (!llvm.ptr<3>, !llvm.ptr<3>, index, index, index, !sums) -> ()
          // The copies start once the tensor cores have work.
          %is_first = arith.cmpi eq, %part, %c0 : index
          scf.if %is_first {
            %next = arith.addi %slice, %ahead : index
            func.call @copy_slice(%next, %a, %b, %top, %left) : (index, !llvm.ptr<1>, !llvm.ptr<1>, index, index) -> ()
          }
        } {loop_annotation = #unrolled}
      }
      nvvm.cp.async.wait.group 0

      // A lane has two neighbours in each half of a product.
      %lane = gpu.lane_id
      scf.for %i = %c0 to %c4 step %c1 {
        scf.for %j = %c0 to %c8 step %c1 {
          scf.for %k = %c0 to %c4 step %c2 {
            %row = affine.apply affine_map<(i, k, w, l)[top] -> (top + w * 64 + i * 16 + k * 4 + l floordiv 4)>
                (%i, %k, %warp_row, %lane)[%top]
            %column = affine.apply affine_map<(j, w, l)[left] -> (left + w * 64 + j * 8 + (l mod 4) * 2)>
                (%j, %warp_column, %lane)[%left]
            %wide = vector.load %sums[%i, %j, %k] : !sums, vector<2xf32>
            %pair = arith.truncf %wide : vector<2xf32> to !pair
            vector.store %pair, %c_matrix[%row, %column] {alignment = 4} : !matrix, !pair
          } {loop_annotation = #unrolled}
        } {loop_annotation = #unrolled}
      } {loop_annotation = #unrolled}
      gpu.return
    }
  }

  func.func private @rtclock() -> f64

  // A matrix on the device whose elements are spread evenly from -1 to 1, and the same on the host as f32.
  func.func private @random_matrix(%seed: i64) -> (!matrix, !wide_matrix) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 4096 : index
    %multiplier = arith.constant 6364136223846793005 : i64
    %increment = arith.constant 1442695040888963407 : i64
    %scale = arith.constant 0x20000000 : f32 // 2^-63
    %narrow = memref.alloc() : !matrix
    %wide = memref.alloc() : !wide_matrix
    %end = scf.for %i = %c0 to %n step %c1 iter_args(%row_state = %seed) -> i64 {
      %row_end = scf.for %j = %c0 to %n step %c1 iter_args(%state = %row_state) -> i64 {
        %product = arith.muli %state, %multiplier : i64
        %next = arith.addi %product, %increment : i64
        %large = arith.sitofp %next : i64 to f32
        %exact = arith.mulf %large, %scale : f32
        %half = arith.truncf %exact : f32 to f16
        %rounded = arith.extf %half : f16 to f32
        memref.store %half, %narrow[%i, %j] : !matrix
        memref.store %rounded, %wide[%i, %j] : !wide_matrix
        scf.yield %next : i64
      }
      scf.yield %row_end : i64
    }
    %device = gpu.alloc() : !matrix
    gpu.memcpy %device, %narrow : !matrix, !matrix
    memref.dealloc %narrow : !matrix
    return %device, %wide : !matrix, !wide_matrix
  }

  // Multiplies `count` times, and returns the seconds that it took.
  func.func private @repeat(%count: index, %a: !matrix, %b: !matrix, %c: !matrix) -> f64 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %grid_x = arith.constant 8 : index
    %grid_y = arith.constant 32 : index
    %grid_z = arith.constant 4 : index
    %threads = arith.constant 128 : index
    %shared_bytes = arith.constant 98304 : i32
    %start = func.call @rtclock() : () -> f64
    %none = gpu.wait async
    %all = scf.for %i = %c0 to %count step %c1 iter_args(%before = %none) -> !gpu.async.token {
      %done = gpu.launch_func async [%before] @kernels::@matmul
          blocks in (%grid_x, %grid_y, %grid_z) threads in (%threads, %c1, %c1)
          dynamic_shared_memory_size %shared_bytes args(%a : !matrix, %b : !matrix, %c : !matrix)
      scf.yield %done : !gpu.async.token
    }
    gpu.wait [%all]
    %end = func.call @rtclock() : () -> f64
    %seconds = arith.subf %end, %start : f64
    return %seconds : f64
  }

  // Checks the first `n` rows and columns. An element may be off by f16's rounding, and a little for the order of its sum.
  func.func private @check(%n: index, %a: !wide_matrix, %b: !wide_matrix, %device_c: !matrix) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %relative = arith.constant 0.0005 : f32
    %absolute = arith.constant 0.002 : f32
    %c = memref.alloc() : !matrix
    gpu.memcpy %c, %device_c : !matrix, !matrix
    %rows = memref.subview %a[0, 0] [%n, 4096] [1, 1] : !wide_matrix to memref<?x4096xf32, strided<[4096, 1]>>
    %columns = memref.subview %b[0, 0] [4096, %n] [1, 1] : !wide_matrix to memref<4096x?xf32, strided<[4096, 1]>>
    %expected = memref.alloc(%n, %n) : memref<?x?xf32>
    linalg.fill ins(%zero : f32) outs(%expected : memref<?x?xf32>)
    linalg.matmul ins(%rows, %columns : memref<?x4096xf32, strided<[4096, 1]>>, memref<4096x?xf32, strided<[4096, 1]>>)
        outs(%expected : memref<?x?xf32>)
    scf.for %i = %c0 to %n step %c1 {
      scf.for %j = %c0 to %n step %c1 {
        %half = memref.load %c[%i, %j] : !matrix
        %found = arith.extf %half : f16 to f32
        %wanted = memref.load %expected[%i, %j] : memref<?x?xf32>
        %difference = arith.subf %found, %wanted : f32
        %error = math.absf %difference : f32
        %size = math.absf %wanted : f32
        %allowed = math.fma %size, %relative, %absolute : f32
        %is_right = arith.cmpf ole, %error, %allowed : f32
        cf.assert %is_right, "an element differs from the CPU's"
      }
    }
    memref.dealloc %c : !matrix
    memref.dealloc %expected : memref<?x?xf32>
    return
  }

  func.func @main() {
    %n = arith.constant 4096 : index
    %warm_up = arith.constant 20 : index
    %timed = arith.constant 100 : index
    %teraflops_timed = arith.constant 13.7438953472 : f64
    %a_seed = arith.constant 1 : i64
    %b_seed = arith.constant 2 : i64
    %a, %host_a = func.call @random_matrix(%a_seed) : (i64) -> (!matrix, !wide_matrix)
    %b, %host_b = func.call @random_matrix(%b_seed) : (i64) -> (!matrix, !wide_matrix)
    %c = gpu.alloc() : !matrix

    %unused = func.call @repeat(%warm_up, %a, %b, %c) : (index, !matrix, !matrix, !matrix) -> f64
    %seconds = func.call @repeat(%timed, %a, %b, %c) : (index, !matrix, !matrix, !matrix) -> f64
    %speed = arith.divf %teraflops_timed, %seconds : f64
    vector.print str "TFLOP/s: "
    vector.print %speed : f64
    func.call @check(%n, %host_a, %host_b, %c) : (index, !wide_matrix, !wide_matrix, !matrix) -> ()
    vector.print str "all elements are right\n"

    gpu.dealloc %a : !matrix
    gpu.dealloc %b : !matrix
    gpu.dealloc %c : !matrix
    memref.dealloc %host_a : !wide_matrix
    memref.dealloc %host_b : !wide_matrix
    return
  }
}
