// A launch in clusters of blocks, which needs compute capability 9.0.

module attributes {gpu.container_module} {
  gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
    gpu.func @report() kernel {
      %c3 = arith.constant 3 : index
      %block = gpu.block_id x
      %is_last = arith.cmpi eq, %block, %c3 : index
      scf.if %is_last {
        %size = llvm.inline_asm "mov.u32 $0, %cluster_nctaid.x;", "=r" : () -> i32
        gpu.printf "%d blocks in a cluster\n", %size : i32
      }
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    gpu.launch_func @kernels::@report clusters in (%c2, %c1, %c1) blocks in (%c4, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}

//> 2 blocks in a cluster
