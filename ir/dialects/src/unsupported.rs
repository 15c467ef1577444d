//! What MLIR 22 has and Terrace does not, so that the parser can tell it from a misspelling.

pub(crate) const DIALECTS: &str =
    "acc amdgpu amx arm_neon arm_sme arm_sve complex emitc irdl ml_program mpi nvgpu omp pdl
    pdl_interp ptr quant rocdl shard smt sparse_tensor spirv test tosa transform vcix wasmssa x86vector xegpu xevm";

pub(crate) const OPS: &str = "gpu.all_reduce gpu.binary gpu.cluster_* gpu.create_* gpu.destroy_* gpu.host_* gpu.num_subgroups
    gpu.rotate gpu.sddmm* gpu.set_* gpu.spgemm_* gpu.spmat_get_size gpu.spmm* gpu.spmv* gpu.subgroup_*
    gpu.warp_execute_on_lane_0 gpu.yield
    nvvm.barrier.arrive nvvm.breakpoint nvvm.cluster* nvvm.convert.* nvvm.cp.async.bulk.* nvvm.cp.async.mbarrier.arrive
    nvvm.dot.* nvvm.elect.sync nvvm.exit nvvm.fence.* nvvm.griddepcontrol nvvm.inline_ptx nvvm.mapa nvvm.match.sync
    nvvm.mbarrier.* nvvm.memory.barrier nvvm.mma.block_scale nvvm.mma.sp.* nvvm.nanosleep nvvm.pmevent nvvm.prefetch
    nvvm.prmt nvvm.rcp.* nvvm.read.ptx.sreg.aggr.* nvvm.read.ptx.sreg.cluster* nvvm.read.ptx.sreg.dynamic.*
    nvvm.read.ptx.sreg.envreg* nvvm.read.ptx.sreg.globaltimer* nvvm.read.ptx.sreg.gridid nvvm.read.ptx.sreg.lanemask.*
    nvvm.read.ptx.sreg.nclusterid.* nvvm.read.ptx.sreg.nsmid nvvm.read.ptx.sreg.nwarpid nvvm.read.ptx.sreg.smid
    nvvm.read.ptx.sreg.total.* nvvm.redux.sync nvvm.setmaxregister nvvm.st.bulk nvvm.stmatrix nvvm.tcgen05.* nvvm.wgmma.*";
