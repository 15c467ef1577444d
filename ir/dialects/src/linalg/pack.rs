//! Cutting a tensor into tiles that lie together in memory, and putting it back together.

use terrace_ir::affine::ceil_div;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::DestinationStyle;
use terrace_ir::{DYNAMIC, Dims};

use super::DIALECT;
use super::nest::{are_distinct_dims, shape_of, shape_text};
use crate::memref::layout::all_compatible;
use crate::mixed::{self, Extent, Extents, MIXED_LIST};

ops! {
    template Tiled {
        operands: { source: TENSOR, dest: TENSOR },
        results: { result = same(dest) },
        attrs: { outer_dims_perm?: I64Array, inner_dims_pos: I64Array, static_inner_tiles: I64Array },
        traits: [NO_EFFECTS],
        interfaces: [DestinationStyle::SECOND_GROUP, crate::shaped::SAFE_IF_STATIC],
    }

    /// Tiles some dimensions. The result has the indices of a tile, perhaps reordered, and then those within it.
    Pack = "linalg.pack": Tiled {
        operands: { padding_value? = element_of(source), inner_tiles* = Type::INDEX },
        format: " $source{ padding_value($padding_value : %type(padding_value))}%OUTER_ORDER(outer_dims_perm) \
                 inner_dims_pos = $inner_dims_pos inner_tiles = %MIXED_LIST(inner_tiles, static_inner_tiles) \
                 into $dest%attrs : %type(source) -> %type(dest)",
        verify: verify_pack,
        result_name: "pack",
    }

    /// The inverse of `linalg.pack`. It drops the padding.
    Unpack = "linalg.unpack": Tiled {
        operands: { inner_tiles* = Type::INDEX },
        format: " $source%OUTER_ORDER(outer_dims_perm) \
                 inner_dims_pos = $inner_dims_pos inner_tiles = %MIXED_LIST(inner_tiles, static_inner_tiles) \
                 into $dest%attrs : %type(source) -> %type(dest)",
        verify: verify_unpack,
        result_name: "unpack",
    }
}

/// ` outer_dims_perm = [...]`, unless it is absent or empty.
const OUTER_ORDER: Directive = Directive {
    parse: |p, fields, members| {
        if p.eat("outer_dims_perm") {
            p.expect("=")?;
            fields.state.set_property(p.ctx, members[0].index(), I64Array::parse(p)?);
        }
        Ok(())
    },
    print: |p, body, op, members| {
        let order = body.property(op, members[0].index());
        if let Some(order) = order.filter(|&order| I64Array::decode(p.ctx, order) != Some(&[])) {
            p.write(" outer_dims_perm = ");
            I64Array::print(p, order);
        }
    },
};

/// How the dimensions of a packed tensor follow from those of the plain one.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Tiling {
    /// For each of the first dimensions, the plain one whose tiles it counts.
    pub outer: Dims,
    /// For each of the others, the plain one that it is a tile of.
    pub inner: Dims,
    /// The size of each of those.
    pub tiles: Extents,
}

impl Tiling {
    fn new(rank: usize, outer: Option<&[i64]>, inner: &[i64], tiles: Extents) -> Self {
        let outer = outer.filter(|outer| !outer.is_empty()).map_or_else(|| (0..rank as i64).collect(), Into::into);
        Self { outer, inner: inner.into(), tiles }
    }

    /// The place among the inner dimensions, and the size, of a plain dimension's tile.
    pub fn tile_of(&self, dim: i64) -> Option<(usize, Extent)> {
        self.inner.iter().position(|&inner| inner == dim).map(|place| (place, self.tiles[place]))
    }

    /// The shape that packing gives an array of the shape `plain`: the counts of tiles, then a tile's sizes.
    pub fn packed_shape(&self, plain: &[i64]) -> Dims {
        let count = |&dim: &i64| match (plain[dim as usize], self.tile_of(dim)) {
            (size, None) => size,
            (size @ 0.., Some((_, Extent::Constant(tile)))) => ceil_div(size, tile).unwrap_or(DYNAMIC),
            _ => DYNAMIC,
        };
        self.outer.iter().map(count).chain(mixed::statics(&self.tiles)).collect()
    }

    fn verify(&self, ctx: &Context, body: &Body, op: Op, plain: Value, packed: Value) -> Result<()> {
        let (Self { outer, inner, tiles }, types) = (self, [plain, packed].map(|value| body.type_of(value)));
        let [plain, packed] = types.map(|ty| shape_of(ctx, ty));
        let rank = plain.len();
        ensure!(types[0].element(ctx) == types[1].element(ctx), body, op, "cannot change the type of the elements");
        ensure!(
            tiles.iter().all(|tile| tile.as_constant().is_none_or(|tile| tile > 0)),
            body,
            op,
            "needs tile sizes above 0"
        );
        ensure!(
            are_distinct_dims(inner, rank),
            body,
            op,
            "needs 'inner_dims_pos' to be different dimensions below {rank}"
        );
        let is_permutation = are_distinct_dims(outer, rank) && outer.len() == rank;
        ensure!(is_permutation, body, op, "needs 'outer_dims_perm' to be a permutation of {rank} dimensions");
        ensure!(
            tiles.len() == inner.len(),
            body,
            op,
            "has {} for {}",
            plural(tiles.len(), "tile size"),
            plural(inner.len(), "dimension")
        );
        let wanted = self.packed_shape(plain);
        let fits = all_compatible(&wanted, packed) && wanted[rank..] == packed[rank..];
        ensure!(
            fits,
            body,
            op,
            "needs the packed tensor to have shape {}, not {}",
            shape_text(&wanted),
            shape_text(packed)
        );
        Ok(())
    }
}

macro_rules! tiling {
    ($($Op:ident: $plain:ident, $packed:ident;)*) => {$(
        impl $Op {
            /// How the op cuts the plain array into tiles.
            pub fn tiling(self, ctx: &Context, body: &Body) -> Tiling {
                let tiles = mixed::merge(self.static_inner_tiles(ctx, body), self.inner_tiles(body));
                let rank = shape_of(ctx, body.type_of(self.$plain(body))).len();
                Tiling::new(rank, self.outer_dims_perm(ctx, body), self.inner_dims_pos(ctx, body), tiles)
            }

            fn verify_tiling(self, ctx: &Context, body: &Body) -> Result<()> {
                mixed::verify(body, self, "tile size", self.static_inner_tiles(ctx, body), self.inner_tiles(body))?;
                self.tiling(ctx, body).verify(ctx, body, self.0, self.$plain(body), self.$packed(body))
            }
        }
    )*};
}

tiling! {
    Pack: source, dest;
    Unpack: dest, source;
}

fn verify_unpack(ctx: &Context, body: &Body, op: Unpack) -> Result<()> {
    op.verify_tiling(ctx, body)
}

fn verify_pack(ctx: &Context, body: &Body, op: Pack) -> Result<()> {
    op.verify_tiling(ctx, body)?;
    let tiling = op.tiling(ctx, body);
    let [plain, packed] = [op.source(body), op.dest(body)].map(|value| shape_of(ctx, body.type_of(value)));
    for (&dim, &count) in tiling.outer.iter().zip(packed).filter(|_| op.padding_value(body).is_none()) {
        let (size, Some((_, tile))) = (plain[dim as usize], tiling.tile_of(dim)) else { continue };
        let divisor = tile.folded(ctx, body).as_constant().unwrap_or(count);
        let is_ragged = size != DYNAMIC && divisor > 0 && size % divisor != 0;
        ensure!(
            !is_ragged,
            body,
            op,
            "needs a 'padding_value', since whole tiles do not fill dimension {dim}, of size {size}"
        );
    }
    Ok(())
}
