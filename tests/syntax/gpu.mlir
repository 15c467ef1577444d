// TEST: roundtrip

module attributes {gpu.container_module} {
  gpu.module @kernels<#gpu.select_object<0 : i64>> [#nvvm.target<O = 3, chip = "sm_90">] {
    gpu.func @scale(%arg0: f32 {llvm.noundef}) workgroup(%arg1 : memref<4xf32, #gpu.address_space<workgroup>>) private(%arg2 : memref<4xf32, 5> {llvm.align = 4 : i64}) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
      %thread_id_x = gpu.thread_id  x upper_bound 32
      %block_id_y = gpu.block_id  y
      %block_dim_z = gpu.block_dim  z
      %grid_dim_x = gpu.grid_dim  x
      %global_id_x = gpu.global_id  x
      %0 = gpu.lane_id
      %c1_i32 = arith.constant 1 : i32
      %shuffleResult, %valid = gpu.shuffle  up %arg0, %c1_i32, %c1_i32 : f32
      %1 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.barrier
      gpu.printf "%lld %f\0A", %0, %arg0 : index, f32
      gpu.return
    }
  }
  func.func @host(%arg0: index, %arg1: i32, %arg2: f32, %arg3: memref<?xf32>) {
    %0 = gpu.wait async
    %memref, %asyncToken = gpu.alloc async [%0] host_shared (%arg0) : memref<?xf32>
    %1 = gpu.memcpy async [%asyncToken] %memref, %arg3 : memref<?xf32>, memref<?xf32>
    gpu.memset [%1] %memref, %arg2 : memref<?xf32>, f32
    gpu.launch_func  @kernels::@scale blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) : i32 dynamic_shared_memory_size %arg1 args(%arg2 : f32)
    %2 = gpu.launch async blocks(%arg4, %arg5, %arg6) in (%arg10 = %arg0, %arg11 = %arg0, %arg12 = %arg0) threads(%arg7, %arg8, %arg9) in (%arg13 = %arg0, %arg14 = %arg0, %arg15 = %arg0) module(@other) workgroup(%arg16 : memref<4xf32, 3>) {
      gpu.terminator
    }
    gpu.wait [%2]
    gpu.dealloc  %memref : memref<?xf32>
    return
  }
}

// -----

llvm.func @warp(%arg0: i32, %arg1: i1, %arg2: f64, %arg3: !llvm.ptr<3>, %arg4: !llvm.ptr<f16, 1>) {
  %0 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 64> : i32
  %1 = nvvm.read.ptx.sreg.clock64 : i64
  %2 = nvvm.shfl.sync  bfly %arg0, %0, %arg0, %arg0 : i32 -> i32
  %3 = nvvm.vote.sync  ballot %arg0, %arg1 -> i32
  %4 = nvvm.barrier #nvvm.reduction<popc> %arg0 -> i32
  nvvm.barrier id = %arg0 number_of_threads = %arg0
  nvvm.bar.warp.sync %arg0 : i32
  nvvm.cp.async.shared.global %arg3, %arg4, 16, cache =  cg, %arg0 : !llvm.ptr<3>, !llvm.ptr<f16, 1>, i32
  nvvm.cp.async.wait.group 1
  %5 = nvvm.mma.sync A[%arg2]  B[%arg2]  C[%arg2, %arg2]  {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (f64, f64, f64) -> !llvm.struct<(f64, f64)>
  llvm.return
}
