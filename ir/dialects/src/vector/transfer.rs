//! Transfers: reads and writes of a box of a memref or a tensor, which may reach beyond its end.

use smallvec::SmallVec;
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::DestinationStyle;
use terrace_ir::{Dims, OperandRef};

use super::{ARRAY, Axes, Broadcast, DIALECT, MASK, Transpose, axes, vector_with};
use crate::shaped::verify_indices;

ops! {
    template Moves {
        attrs: { permutation_map: AffineMapAttr, in_bounds: ArrayOf<BoolAttr> },
        traits: [EFFECTS_ON_BUFFERS],
        print: print_transfer,
        verify: verify_transfer,
    }

    /// Reads a vector from an element on. Lanes that are masked off or beyond the end give the padding.
    TransferRead = "vector.transfer_read": Moves {
        operands: { base: ARRAY, indices* = Type::INDEX, padding = element_of(base), mask?: MASK },
        results: { vector: VECTOR },
        effects: [Read(base)],
        parse: parse_read,
    }

    /// Writes a vector from an element on, less the lanes that are masked off or beyond the end.
    TransferWrite = "vector.transfer_write": Moves {
        operands: { valueToStore: VECTOR, base: ARRAY, indices* = Type::INDEX, mask?: MASK },
        results: { result? = same(base) },
        effects: [Write(base)],
        interfaces: [DestinationStyle::SECOND_GROUP],
        parse: parse_write,
    }
}

/// How a transfer moves along one dimension of its vector.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Walk {
    /// The dimension of the memref or tensor; with none, one element is repeated.
    pub along: Option<usize>,
    /// Whether it is known to stay inside.
    pub in_bounds: bool,
}

/// Which elements a read or a write moves: all that the two have in common.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Transfer {
    /// The memref or tensor.
    pub base: Value,
    /// Where in it the transfer starts.
    pub indices: SmallVec<[Value; 4]>,
    /// Its dimensions are in the order of the base's, and it has none for a repeated element.
    pub mask: Option<Value>,
    /// The vector's type.
    pub ty: Type,
    /// For each dimension of the vector, less those of the base's elements if they are vectors.
    pub walks: SmallVec<[Walk; 4]>,
}

impl Transfer {
    /// None if the op is not a transfer.
    pub fn of(ctx: &Context, body: &Body, op: impl Into<Op>) -> Option<Self> {
        let op = op.into();
        let (base, indices, mask, vector) = if let Some(read) = body.cast::<TransferRead>(op) {
            (read.base(body), read.indices(body), read.mask(body), read.vector(body))
        } else {
            let write = body.cast::<TransferWrite>(op)?;
            (write.base(body), write.indices(body), write.mask(body), write.value_to_store(body))
        };
        let (map, in_bounds) = (body.property(op, 0)?.as_affine_map(ctx)?, body.property(op, 1)?.as_array(ctx)?);
        let walk = |(result, &flag)| Walk { along: map.position_of(result), in_bounds: flag == Attr::from(true) };
        let walks = map.results.iter().zip(in_bounds).map(walk).collect();
        Some(Self { base, indices: indices.into(), mask, ty: body.type_of(vector), walks })
    }

    /// Whether the vector's dimensions run along the last ones of the base, in order.
    pub fn is_minor_identity(&self) -> bool {
        let first = self.indices.len().checked_sub(self.walks.len());
        first.is_some_and(|first| self.walks.iter().zip(first..).all(|(walk, dim)| walk.along == Some(dim)))
    }

    /// Whether every dimension is promised to stay inside the base.
    pub fn is_in_bounds(&self) -> bool {
        self.walks.iter().all(|walk| walk.in_bounds)
    }

    /// Whether it surely moves every element of its base.
    pub fn covers_base(&self, ctx: &Context, body: &Body) -> bool {
        let (shape, axes) = (body.type_of(self.base).shape(ctx).unwrap_or_default(), axes(ctx, self.ty));
        let covers = |(dim, &size)| {
            self.walks.iter().zip(&axes).any(|(walk, axis)| walk.along == Some(dim) && *axis == (size, false))
        };
        self.mask.is_none()
            && self.indices.iter().all(|&index| body.constant_int(ctx, index) == Some(0))
            && shape.iter().enumerate().all(covers)
    }

    /// For each dimension of the mask, that of the vector.
    pub fn mask_dims(&self) -> SmallVec<[usize; 4]> {
        let mut dims: SmallVec<_> = (0..self.walks.len()).filter(|&dim| self.walks[dim].along.is_some()).collect();
        dims.sort_by_key(|&dim: &usize| self.walks[dim].along);
        dims
    }

    /// The type that a mask of this transfer must have.
    pub fn mask_type(&self, ctx: &Context) -> Type {
        let axes = axes(ctx, self.ty);
        let kept: Axes = self.mask_dims().into_iter().map(|dim| axes[dim]).collect();
        if kept.is_empty() { ctx.vector_type(&[1], Type::I1) } else { vector_with(ctx, kept, Type::I1) }
    }

    /// Gives a value the dimensions of the transfer's vector. Its own become `dims`, and it is repeated along the rest.
    pub fn arrange(&self, b: &mut Builder<'_>, value: Value, dims: &[usize]) -> Value {
        let (ctx, axes, walked) = (b.ctx, axes(b.ctx, self.ty), self.walks.len());
        let repeated = (0..walked).filter(|dim| !dims.contains(dim));
        let order: Dims =
            repeated.chain(dims.iter().copied()).chain(walked..axes.len()).map(|dim| dim as i64).collect();
        let ty = vector_with(ctx, order.iter().map(|&dim| axes[dim as usize]), b.type_of(value).element_or_self(ctx));
        let whole = if b.type_of(value) == ty { value } else { Broadcast::emit(b, ty, value) };
        Transpose::by(b, whole, &Transpose::inverse(&order))
    }

    fn attributes(&self) -> (AffineMap, SmallVec<[Attr; 4]>) {
        let result = |walk: &Walk| walk.along.map_or(0.into(), |dim| AffineExpr::Dim(dim as u32));
        let map = AffineMap::new(self.indices.len() as u32, 0, self.walks.iter().map(result));
        (map, self.walks.iter().map(|walk| walk.in_bounds.into()).collect())
    }

    /// Builds the read, which gives `padding` for what is masked or out of bounds.
    pub fn read(&self, b: &mut Builder<'_>, padding: Value) -> Value {
        let (map, in_bounds) = self.attributes();
        TransferRead::emit(b, self.ty, self.base, &self.indices, padding, self.mask, &map, &in_bounds)
    }

    /// Builds the write, and returns the new tensor if the base is one.
    pub fn write(&self, b: &mut Builder<'_>, vector: Value) -> Option<Value> {
        let (ctx, (map, in_bounds)) = (b.ctx, self.attributes());
        let mut state = OpState::new(TransferWrite::def(), b.loc);
        [&[vector], &[self.base], &self.indices[..], self.mask.as_slice()]
            .iter()
            .for_each(|group| state.add_operands(group));
        state.set_property(ctx, 0, ctx.affine_map(map));
        state.set_property(ctx, 1, ctx.array(&in_bounds));
        state.result_types.extend(Some(b.type_of(self.base)).filter(|ty| ty.is_tensor(ctx)));
        TransferWrite(b.create(state)).result(b)
    }
}

/// How many dimensions of a vector are not those of the base's elements.
fn walked_rank(ctx: &Context, base: Type, vector: Type) -> Option<usize> {
    axes(ctx, vector).len().checked_sub(axes(ctx, base.element(ctx)?).len())
}

/// The map that a transfer has if its text gives none.
fn default_map(ctx: &Context, base: Type, vector: Type) -> Option<AffineMap> {
    let dims = base.shape(ctx)?.len() as u32;
    let first = dims.checked_sub(walked_rank(ctx, base, vector)? as u32)?;
    Some(AffineMap::new(dims, 0, (first..dims).map(AffineExpr::Dim)))
}

/// Gives the op its default attributes and its mask, once its other operands are there.
fn finish_parsing(
    p: &mut Parser<'_>,
    state: &mut OpState,
    [base, ty]: [Type; 2],
    mask: Option<OperandRef>,
) -> Result<()> {
    let (ctx, loc, name) = (p.ctx, state.loc, state.def.name);
    let fault = |text: &str| Diagnostic::error(loc, format!("'{name}' {text}"));
    let map = match state.properties[0] {
        Some(map) => map,
        None => ctx.affine_map(default_map(ctx, base, ty).ok_or_else(|| {
            fault("needs a 'permutation_map', since its vector does not fit the last dimensions of its base")
        })?),
    };
    let results =
        map.as_affine_map(ctx).ok_or_else(|| fault("needs an affine map as its 'permutation_map'"))?.results.len();
    state.properties[0] = Some(map);
    state.properties[1].get_or_insert_with(|| ctx.array(&vec![false.into(); results]));
    let Some(mask) = mask else {
        state.add_operands(&[]);
        return Ok(());
    };
    let map = map.as_affine_map(ctx).filter(|_| results == axes(ctx, ty).len());
    let map =
        map.ok_or_else(|| fault("can have a mask only if its map has a result for each dimension of its vector"))?;
    let walks = map.results.iter().map(|result| Walk { along: map.position_of(result), in_bounds: false }).collect();
    let mask_type =
        Transfer { base: state.operands[0], indices: SmallVec::new(), mask: None, ty, walks }.mask_type(ctx);
    state.add_operands(&[p.resolve(mask, mask_type)?]);
    Ok(())
}

/// Reads `: a, b`, and returns the base's type and the vector's.
fn parse_types(p: &mut Parser<'_>, is_write: bool) -> Result<[Type; 2]> {
    let (start, first) = (p.position(), p.colon_type()?);
    p.expect(",")?;
    let [base, vector] = if is_write { [p.ty()?, first] } else { [first, p.ty()?] };
    if (ARRAY.accepts)(p.ctx, base) && vector.as_vector(p.ctx).is_some() {
        return Ok([base, vector]);
    }
    let (base, vector) = (base.display(p.ctx), vector.display(p.ctx));
    Err(p.error_at(
        start,
        format!("a transfer is between {} and a vector, not '{base}' and '{vector}'", ARRAY.description),
    ))
}

fn parse_read(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (base, indices) = (p.operand()?, p.operand_list("[", "]")?);
    p.expect(",")?;
    let (padding, mask) = (p.operand()?, p.after(",", Parser::operand)?);
    p.attr_dict(state)?;
    let types = parse_types(p, false)?;
    state.add_operands(&[p.resolve(base, types[0])?]);
    state.add_operands(&p.resolve_each(&indices, Type::INDEX)?);
    state.add_operands(&[p.resolve(padding, types[0].element_or_self(p.ctx))?]);
    state.result_types.push(types[1]);
    finish_parsing(p, state, types, mask)
}

fn parse_write(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let vector = p.operand()?;
    p.expect(",")?;
    let (base, indices, mask) = (p.operand()?, p.operand_list("[", "]")?, p.after(",", Parser::operand)?);
    p.attr_dict(state)?;
    let types = parse_types(p, true)?;
    state.add_operands(&[p.resolve(vector, types[1])?]);
    state.add_operands(&[p.resolve(base, types[0])?]);
    state.add_operands(&p.resolve_each(&indices, Type::INDEX)?);
    state.result_types.extend(types[0].is_tensor(p.ctx).then_some(types[0]));
    finish_parsing(p, state, types, mask)
}

fn print_transfer(p: &mut Printer<'_>, body: &Body, op: Op) {
    let Some(transfer) = Transfer::of(p.ctx, body, op) else { return };
    let (before, rest) = body.operands(op).split_at(1 + usize::from(body.is::<TransferWrite>(op)));
    p.write(" ");
    p.values(before);
    p.list("[", transfer.indices.iter().copied(), "]", Printer::value);
    rest[transfer.indices.len()..].iter().for_each(|&operand| p.list(", ", [operand], "", Printer::value));
    let map = if transfer.is_minor_identity() { "permutation_map" } else { "" };
    let in_bounds = if transfer.walks.iter().any(|walk| walk.in_bounds) { "" } else { "in_bounds" };
    p.attr_dict(body, op, &[map, in_bounds]);
    p.write(" : ");
    p.types_of(body, before);
    if body.is::<TransferRead>(op) {
        p.list(", ", [transfer.ty], "", Printer::ty);
    }
}

fn verify_transfer(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let transfer = Transfer::of(ctx, body, op).expect("the op is declared as a transfer");
    let (base, is_write) = (body.type_of(transfer.base), body.is::<TransferWrite>(op));
    verify_indices(ctx, body, op, transfer.base, &transfer.indices)?;
    let has_result = !body.results(op).is_empty();
    ensure!(!is_write || has_result == base.is_tensor(ctx), body, op, "has a result exactly if it writes to a tensor");
    let element = base.element_or_self(ctx);
    let row_bits = |ty: Type| {
        let length = axes(ctx, ty).last().map_or(1, |axis| axis.0);
        Some(i128::from(ty.element_or_self(ctx).scalar_width(ctx)?) * i128::from(length))
    };
    let is_whole =
        row_bits(transfer.ty).zip(row_bits(element)).is_none_or(|(row, one)| row.checked_rem(one) == Some(0));
    let rank = walked_rank(ctx, base, transfer.ty)
        .filter(|_| is_whole && (element.is_vector_element(ctx) || element.as_vector(ctx).is_some()));
    let Some(rank) = rank else {
        return Err(body.error(
            op,
            format!("cannot make '{}' of whole '{}' elements", transfer.ty.display(ctx), element.display(ctx)),
        ));
    };
    let map = decode_verified::<AffineMapAttr>(ctx, body.property(op, 0));
    let fits = map.symbols == 0 && map.dims as usize == transfer.indices.len() && map.results.len() == rank;
    let (dims, results) = (plural(transfer.indices.len(), "dimension"), plural(rank, "result"));
    ensure!(fits, body, op, "needs its 'permutation_map' to have {dims}, no symbols and {results}");
    let flags = decode_verified::<ArrayAttr>(ctx, body.property(op, 1)).len();
    ensure!(flags == rank, body, op, "needs {} in 'in_bounds', not {flags}", plural(rank, "value"));
    for (at, result) in map.results.iter().enumerate() {
        let is_valid = match result {
            AffineExpr::Dim(_) => !map.results[..at].contains(result),
            _ => !is_write && result.as_constant() == Some(0),
        };
        let or_zero = if is_write { "" } else { " or 0" };
        ensure!(is_valid, body, op, "needs each result of its 'permutation_map' to be a different dimension{or_zero}");
    }
    let Some(found) = transfer.mask.map(|mask| body.type_of(mask)) else { return Ok(()) };
    ensure!(element.as_vector(ctx).is_none(), body, op, "cannot have a mask if the elements of its base are vectors");
    let wanted = transfer.mask_type(ctx);
    ensure!(found == wanted, body, op, "needs the mask '{}', not '{}'", wanted.display(ctx), found.display(ctx));
    Ok(())
}
