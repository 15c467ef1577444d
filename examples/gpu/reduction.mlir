// Sums four million integers on the GPU: first in each thread, then in each warp by shuffles, then in each block through
// shared memory, and last by one atomic addition for each block.
//
//   terrace run examples/gpu/reduction.mlir

!shared = memref<32xi64, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // Gives every lane the sum over its warp. Each step adds the value of the lane whose number differs in one bit.
    func.func private @warp_sum(%value: i64) -> i64 {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %steps = arith.constant 5 : i32
      %lanes = arith.constant 32 : i32
      %total = scf.for %step = %c0 to %steps step %c1 iter_args(%own = %value) -> i64 : i32 {
        %bit = arith.shli %c1, %step : i32
        %other, %valid = gpu.shuffle xor %own, %bit, %lanes : i64
        %sum = arith.addi %own, %other : i64
        scf.yield %sum : i64
      }
      return %total : i64
    }

    gpu.func @sum(%values: memref<?xi64>, %total: memref<i64>) workgroup(%of_warps : !shared) kernel {
      %c0 = arith.constant 0 : index
      %lanes = arith.constant 32 : index
      %zero = arith.constant 0 : i64
      %n = memref.dim %values, %c0 : memref<?xi64>
      %first = gpu.global_id x
      %blocks = gpu.grid_dim x
      %threads = gpu.block_dim x
      %stride = arith.muli %blocks, %threads : index
      %of_thread = scf.for %i = %first to %n step %stride iter_args(%so_far = %zero) -> i64 {
        %value = memref.load %values[%i] : memref<?xi64>
        %sum = arith.addi %so_far, %value : i64
        scf.yield %sum : i64
      }

      %of_warp = func.call @warp_sum(%of_thread) : (i64) -> i64
      %thread = gpu.thread_id x
      %warp = arith.divui %thread, %lanes : index
      %lane = gpu.lane_id
      %leads = arith.cmpi eq, %lane, %c0 : index
      scf.if %leads {
        memref.store %of_warp, %of_warps[%warp] : !shared
      }
      gpu.barrier

      // A block has 32 warps, so its first warp has a lane for each.
      %is_first = arith.cmpi eq, %warp, %c0 : index
      scf.if %is_first {
        %part = memref.load %of_warps[%lane] : !shared
        %of_block = func.call @warp_sum(%part) : (i64) -> i64
        scf.if %leads {
          %old = memref.atomic_rmw addi %of_block, %total[] : (i64, memref<i64>) -> i64
        }
      }
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %blocks = arith.constant 128 : index
    %threads = arith.constant 1024 : index
    %n = arith.constant 4000037 : index
    %zero = arith.constant 0 : i64

    %values = memref.alloc(%n) : memref<?xi64>
    %wanted = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %zero) -> i64 {
      %x = arith.index_cast %i : index to i64
      %square = arith.muli %x, %x : i64
      %value = arith.xori %square, %x : i64
      memref.store %value, %values[%i] : memref<?xi64>
      %sum = arith.addi %so_far, %value : i64
      scf.yield %sum : i64
    }

    %device_values = gpu.alloc(%n) : memref<?xi64>
    %device_total = gpu.alloc() : memref<i64>
    gpu.memcpy %device_values, %values : memref<?xi64>, memref<?xi64>
    gpu.memset %device_total, %zero : memref<i64>, i64
    gpu.launch_func @kernels::@sum blocks in (%blocks, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%device_values : memref<?xi64>, %device_total : memref<i64>)
    %total = memref.alloca() : memref<i64>
    gpu.memcpy %total, %device_total : memref<i64>, memref<i64>

    %found = memref.load %total[] : memref<i64>
    %is_right = arith.cmpi eq, %found, %wanted : i64
    cf.assert %is_right, "the sum differs from the CPU's"
    vector.print str "the sum is right\n"

    gpu.dealloc %device_values : memref<?xi64>
    gpu.dealloc %device_total : memref<i64>
    memref.dealloc %values : memref<?xi64>
    return
  }
}

//> the sum is right
