//! The dialect's keywords and attributes.

use terrace_ir::decl::prelude::*;

attrs! {
    template Mapping { params: { value: MappingId }, format: "<$value>", transparent: true }

    /// One of the three dimensions of a grid or a block.
    DimensionAttr = "gpu.dim" { params: { value: Dimension }, format: " $value", transparent: true }
    /// Which lane a shuffle reads from.
    ShuffleModeAttr = "gpu.shuffle_mode" { params: { value: ShuffleMode }, format: " $value", transparent: true }
    /// The memory space of a memref.
    AddressSpaceAttr = "gpu.address_space" { params: { value: AddressSpace }, format: "<$value>", transparent: true }
    /// Chooses one of a module's targets.
    SelectObject = "gpu.select_object" { params: { target?: AnyAttr }, format: "{<$target>}" }

    /// Maps a dimension of an `scf.forall` to blocks.
    BlockMapping = "gpu.block": Mapping;
    /// Maps a dimension of an `scf.forall` to groups of warps.
    WarpGroupMapping = "gpu.warpgroup": Mapping;
    /// Maps a dimension of an `scf.forall` to warps.
    WarpMapping = "gpu.warp": Mapping;
    /// Maps a dimension of an `scf.forall` to threads.
    ThreadMapping = "gpu.thread": Mapping;
    /// Maps a dimension of an `scf.forall` to the lanes of a warp.
    LaneMapping = "gpu.lane": Mapping;
    /// Has a bit for each processor that an `scf.forall` may use.
    MaskMapping = "gpu.mask" { params: { mask: I64Attr }, format: "<$mask>" }
    /// Maps an allocation to a memory space.
    MemoryMapping = "gpu.memory_space" { params: { value: AddressSpace }, format: "<$value>", transparent: true }
    /// Maps a dimension of an `scf.parallel`.
    LoopMapping = "gpu.loop_dim_map" {
        params: { processor: Processor, map: MapText, bound: MapText },
        format: "<%struct()>",
    }
}

keyword_enum! {
    /// An axis of the grid or of a block.
    pub enum Dimension: I32 { X = 0 => "x", Y = 1 => "y", Z = 2 => "z" }
}

keyword_enum! {
    /// How `gpu.shuffle` picks the lane to read from.
    pub enum ShuffleMode: I32 { Xor = 0 => "xor", Down = 1 => "down", Up = 2 => "up", Index = 3 => "idx" }
}

keyword_enum! {
    /// Who shares a buffer: all threads, those of one block, or none.
    pub enum AddressSpace: I32 { Global = 1 => "global", Workgroup = 2 => "workgroup", Private = 3 => "private" }
}

keyword_enum! {
    /// The axis, or the place in a linear order, that a loop is mapped to.
    pub enum MappingId: I64 {
        X = 0 => "x", Y = 1 => "y", Z = 2 => "z", Linear0 = 3 => "linear_dim_0", Linear1 = 4 => "linear_dim_1",
        Linear2 = 5 => "linear_dim_2", Linear3 = 6 => "linear_dim_3", Linear4 = 7 => "linear_dim_4",
        Linear5 = 8 => "linear_dim_5", Linear6 = 9 => "linear_dim_6", Linear7 = 10 => "linear_dim_7",
        Linear8 = 11 => "linear_dim_8", Linear9 = 12 => "linear_dim_9",
    }
}

keyword_enum! {
    /// What runs the iterations of one dimension of a parallel loop.
    pub enum Processor: I64 {
        BlockX = 0 => "block_x", BlockY = 1 => "block_y", BlockZ = 2 => "block_z", ThreadX = 3 => "thread_x",
        ThreadY = 4 => "thread_y", ThreadZ = 5 => "thread_z", Sequential = 6 => "sequential",
    }
}

attr_value!(pub Sizes: &'a [i64] = "an array<i32: ...> of three sizes",
    |ctx, attr| attr.as_dense_array(ctx, Type::I32).filter(|sizes| sizes.len() == 3),
    |sizes| ctx.dense_array(Type::I32, sizes));

attr_value!(pub Targets: &'a [Attr] = "an array of one or more targets, such as #nvvm.target",
    |ctx, attr| attr.as_array(ctx).filter(|targets| {
        let is_target = |target: &Attr| matches!(target.kind(ctx), AttrKind::Dialect(_) | AttrKind::Opaque { .. });
        !targets.is_empty() && targets.iter().all(is_target)
    }),
    |targets| ctx.array(targets),

    fn starts(p: &Parser<'_>) -> bool {
        p.at("[")
    }
);

attr_value!(
    /// It is kept as text, since a map that is an attribute would be printed as an alias.
    pub MapText: Name = "an affine map", |ctx, attr| attr.as_name(ctx), |text| text.into(),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let text = p.ctx.affine_map(p.affine_map()?).display(p.ctx);
        Ok(p.ctx.string(&text["affine_map<".len()..text.len() - 1]))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.write(decode_verified::<Self>(p.ctx, Some(attr)).as_str(p.ctx));
    }
);

impl AddressSpace {
    /// That of a memref, if it is one of the dialect's.
    pub fn of(ctx: &Context, memref: Type) -> Option<Self> {
        AddressSpaceAttr::decode(ctx, memref.memory_space(ctx)?)
    }
}
