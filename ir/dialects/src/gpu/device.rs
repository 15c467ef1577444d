//! The ops that run in a kernel.

use terrace_ir::decl::prelude::*;

use super::{AddressSpace, DIALECT, DimensionAttr, ShuffleModeAttr};

ops! {
    template Coordinate {
        results: { result = Type::INDEX },
        attrs: { dimension: DimensionAttr, upper_bound?: IndexAttr },
        traits: [PURE],
        format: " $dimension{ upper_bound $upper_bound}%attrs",
        result_name: name_coordinate,
    }

    /// A coordinate of the thread in its block.
    ThreadId = "gpu.thread_id": Coordinate;
    /// A coordinate of the block in the grid.
    BlockId = "gpu.block_id": Coordinate;
    /// A size of the block, in threads.
    BlockDim = "gpu.block_dim": Coordinate;
    /// A size of the grid, in blocks.
    GridDim = "gpu.grid_dim": Coordinate;
    /// A coordinate of the thread in the grid.
    GlobalId = "gpu.global_id": Coordinate;

    /// The thread's place in its warp.
    LaneId = "gpu.lane_id" {
        results: { result = Type::INDEX },
        attrs: { upper_bound?: IndexAttr },
        traits: [PURE],
        format: "{ upper_bound $upper_bound}%attrs",
    }

    /// Waits for all threads of the block, and makes what they have written visible.
    Barrier = "gpu.barrier" { format: "%attrs" }

    /// Reads a value from another of the warp's first `width` lanes, and says whether that lane is among them.
    Shuffle = "gpu.shuffle" {
        operands: { value: SHUFFLED, offset = Type::I32, width = Type::I32 },
        results: { shuffleResult = same(value), valid = Type::I1 },
        attrs: { mode: ShuffleModeAttr },
        format: " $mode $value, $offset, $width%attrs : %type(value)",
        result_name: name_shuffled,
    }

    /// The block's shared memory, of the size that its launch has asked for.
    DynamicSharedMemory = "gpu.dynamic_shared_memory" {
        results: { memref: SHARED_BYTES },
        traits: [PURE],
        format: "%attrs : %type(memref)",
    }

    /// Prints as C's `printf` does. The text appears when the host waits for the kernel.
    Printf = "gpu.printf" {
        operands: { args*: PRINTED },
        attrs: { format: StrAttr },
        effects: [Write],
        format: " $format%attrs{, $args : %type(args)}",
    }
}

fn is_number(ctx: &Context, ty: Type) -> bool {
    ty.int_width(ctx).is_some() || ty.is_float(ctx)
}

const SHUFFLED: TypeConstraint = TypeConstraint::new("an integer or a float, or a fixed row of them", |ctx, ty| {
    let row = ty.as_vector(ctx).filter(|vector| vector.shape.len() == 1 && !vector.is_scalable());
    is_number(ctx, row.map_or(ty, |row| row.element))
});

const PRINTED: TypeConstraint =
    TypeConstraint::new("an integer, an index or a float", |ctx, ty| ty == Type::INDEX || is_number(ctx, ty));

const SHARED_BYTES: TypeConstraint = TypeConstraint::new("'memref<?xi8, #gpu.address_space<workgroup>>'", |ctx, ty| {
    ty.as_memref(ctx).is_some_and(|memref| memref.shape[..] == [terrace_ir::DYNAMIC] && memref.element == Type::I8)
        && AddressSpace::of(ctx, ty) == Some(AddressSpace::Workgroup)
});

fn name_coordinate(ctx: &Context, body: &Body, op: Op, _: usize, name: &mut String) {
    name.extend([&body.def(op).name["gpu.".len()..], "_", ThreadId(op).dimension(ctx, body).keyword()]);
}

fn name_shuffled(_: &Context, _: &Body, _: Op, index: usize, name: &mut String) {
    name.push_str(["shuffleResult", "valid"][index]);
}
