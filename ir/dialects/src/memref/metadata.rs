//! Ops that read what describes a memref, rather than its elements.

use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, MemRefType};

use super::{Alloc, Alloca, BufferRole, DIALECT, SubView, View, layout, ranked};
use crate::mixed::{Extent, count_dynamic};
use crate::slice::{self, Slice};

ops! {
    /// The size of a dimension.
    Dim = "memref.dim" {
        operands: { source: WITH_DIMENSIONS, index = Type::INDEX },
        results: { result = Type::INDEX },
        traits: [NO_EFFECTS],
        interfaces: [crate::shaped::ASKS_DIMENSION, BufferRole::Inspection],
        format: "%attrs $source, $index : %type(source)",
        fold: fold_dim,
        result_name: "dim",
    }

    /// The number of dimensions.
    Rank = "memref.rank" {
        operands: { memref: ANY_MEMREF },
        results: { result = Type::INDEX },
        traits: [PURE],
        interfaces: [BufferRole::Inspection],
        format: " $memref%attrs : %type(memref)",
        fold: fold_rank,
    }

    /// The address of a memref's buffer, without its offset.
    ExtractAlignedPointerAsIndex = "memref.extract_aligned_pointer_as_index" {
        operands: { source: ANY_MEMREF },
        results: { aligned_pointer = Type::INDEX },
        traits: [PURE],
        format: " $source : %type(source) -> %type(aligned_pointer)%attrs",
        result_name: "intptr",
    }

    /// Takes a strided memref apart: its buffer, as a memref of rank 0, and its offset, sizes and strides.
    ExtractStridedMetadata = "memref.extract_strided_metadata" {
        operands: { source: MEMREF },
        results: { base_buffer: MEMREF, offset = Type::INDEX, sizes* = Type::INDEX, strides* = Type::INDEX },
        traits: [PURE, SAME_VARIADIC_SIZE],
        interfaces: [BufferRole::View],
        format: " $source : %type(source) -> %PART_TYPES(base_buffer, offset, sizes, strides)%attrs",
        verify: verify_metadata,
        result_name: name_part,
    }
}

const WITH_DIMENSIONS: TypeConstraint =
    TypeConstraint::new("a memref that is unranked or of rank 1 or more", |ctx, ty| {
        ty.is_memref(ctx) && ty.shape(ctx) != Some(&[])
    });

const PART_TYPES: Directive = Directive {
    parse: |p, fields, members| {
        for (index, ty) in p.types()?.into_iter().enumerate() {
            // The count of results tells the sizes from the strides.
            fields.add_type(members[index.min(2)], ty);
        }
        Ok(())
    },
    print: |p, body, op, _| p.types(body.result_types(op)),
};

impl Dim {
    /// The size of a dimension of a ranked memref, if its type or the op that made it gives that.
    pub fn known_size(ctx: &Context, body: &Body, memref: Value, dim: usize) -> Option<Extent> {
        let shape = body.type_of(memref).shape(ctx)?;
        if *shape.get(dim)? != DYNAMIC {
            return Some(shape[dim].into());
        }
        let maker = body.defining_op(memref)?;
        if let Some(subview) = body.cast::<SubView>(maker) {
            return Some(slice::kept(&Slice::of(ctx, body, subview).sizes, &subview.dropped_dims(ctx, body))[dim]);
        }
        let dynamic_sizes = match body.cast::<View>(maker) {
            Some(view) => view.sizes(body),
            None if body.is::<Alloc>(maker) || body.is::<Alloca>(maker) => body.operand_group(maker, 0),
            None => return None,
        };
        Some(dynamic_sizes[count_dynamic(&shape[..dim])].into())
    }
}

fn fold_dim(ctx: &Context, body: &Body, op: Dim, constants: &[Option<Attr>]) -> Option<Folded> {
    let dim = constants[1]?.as_i64(ctx)?.try_into().ok()?;
    Some(Dim::known_size(ctx, body, op.source(body), dim)?.into_folded(ctx))
}

fn fold_rank(ctx: &Context, body: &Body, op: Rank, _: &[Option<Attr>]) -> Option<Folded> {
    Some(ctx.int(Type::INDEX, body.type_of(op.memref(body)).shape(ctx)?.len() as i64).into())
}

impl ExtractStridedMetadata {
    /// The type of the first result.
    pub fn base_type(ctx: &Context, source: &MemRefType) -> Type {
        layout::reshaped(ctx, source, &[], None)
    }

    /// Builds the op for a strided memref.
    pub fn of(b: &mut Builder<'_>, source: Value) -> Self {
        let memref = ranked(b.ctx, b, source);
        let indices = SmallVec::<[Type; 8]>::from_elem(Type::INDEX, memref.rank());
        Self::build(b, Self::base_type(b.ctx, memref), &indices, &indices, source)
    }

    /// The one offset, the sizes and the strides: constants where the source's type has them, and otherwise results.
    pub fn layout(self, ctx: &Context, body: &Body) -> Slice {
        let source = ranked(ctx, body, self.source(body));
        let strided = source.strided(ctx).expect("the source is strided; verify the IR first");
        let extents = |statics: &[i64], group: usize| {
            let extent =
                |(&known, result): (&i64, Value)| if known == DYNAMIC { Extent::Value(result) } else { known.into() };
            statics.iter().zip(body.result_group(self.0, group)).map(extent).collect()
        };
        Slice {
            offsets: extents(&[strided.offset], 1),
            sizes: extents(&source.shape, 2),
            strides: extents(&strided.strides, 3),
        }
    }
}

fn verify_metadata(ctx: &Context, body: &Body, op: ExtractStridedMetadata) -> Result<()> {
    let source = ranked(ctx, body, op.source(body));
    layout::strided_or_error(ctx, body, op, op.source(body))?;
    let (wanted, found) = (2 + 2 * source.rank(), body.results(op.0).len());
    ensure!(found == wanted, body, op, "needs {wanted} results for a memref of rank {}, not {found}", source.rank());
    super::verify_result_type(ctx, body, op.0, ExtractStridedMetadata::base_type(ctx, source))
}

fn name_part(_: &Context, body: &Body, op: Op, index: usize, name: &mut String) {
    name.push_str(match index {
        0 => "base_buffer",
        1 => "offset",
        2 => "sizes",
        _ if index == 1 + body.results(op).len() / 2 => "strides",
        _ => "",
    });
}
