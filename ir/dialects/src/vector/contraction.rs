//! Ops that combine elements along dimensions: contractions, outer products, reductions and scans.

use smallvec::SmallVec;
use terrace_ir::affine::AffineExpr;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::IteratorKind;

use super::{
    Axes, CombiningKind, DIALECT, IteratorTypeAttr, KindAttr, RANKED_VECTOR, ROW_VECTOR, axes_of, vector_of,
    vector_with,
};
use crate::linalg::{iterator_name, iterators_from_names};
use crate::shaped::verify_result_type;

ops! {
    /// A nest of loops that combines the products of two vectors' elements into an accumulator. Narrower elements are
    /// first extended to the accumulator's, integers with their sign.
    Contract = "vector.contract" {
        operands: { lhs: RANKED_VECTOR, rhs: RANKED_VECTOR, acc: ANY },
        results: { result = same(acc) },
        attrs: {
            indexing_maps: ArrayOf<AffineMapAttr>,
            iterator_types: ArrayOf<IteratorTypeAttr>,
            kind: KindAttr = CombiningKind::Add,
        },
        traits: [PURE],
        parse: parse_contract,
        print: print_contract,
        verify: verify_contract,
    }

    /// Each element of a row times a row or a scalar, combined with an accumulator if there is one.
    OuterProduct = "vector.outerproduct" {
        operands: { lhs: ROW_VECTOR, rhs: ANY, acc? = same(result) },
        results: { result: RANKED_VECTOR },
        attrs: { kind: KindAttr = CombiningKind::Add },
        traits: [PURE],
        parse: parse_outer_product,
        print: print_outer_product,
        verify: verify_outer_product,
    }

    /// Combines an accumulator with the elements along some dimensions.
    MultiReduction = "vector.multi_reduction" {
        operands: { source: RANKED_VECTOR, acc = same(dest) },
        results: { dest: ANY },
        attrs: { kind: KindAttr, reduction_dims: I64Array },
        traits: [PURE],
        format: " $kind, $source, $acc%attrs $reduction_dims : %type(source) to %type(dest)",
        verify: verify_multi_reduction,
    }

    /// The running combinations along a dimension, and the last of them. An inclusive scan starts from the first
    /// element; any other starts from the initial value and leaves out the last element.
    Scan = "vector.scan" {
        operands: { source: RANKED_VECTOR, initial_value: VECTOR },
        results: { dest = same(source), accumulated_value = same(initial_value) },
        attrs: { kind: KindAttr, reduction_dim: I64Attr, inclusive: BoolAttr },
        traits: [PURE],
        format: " $kind, $source, $initial_value%attrs : %type(source), %type(initial_value)",
        verify: verify_scan,
        result_name: |_: &Context, _: &Body, _: Op, index: usize, out: &mut String| {
            out.push_str(["dest", "accumulated_value"][index]);
        },
    }
}

/// For each dimension of an operand of a contraction, the loop that runs along it.
pub type Loops = SmallVec<[usize; 4]>;

impl Contract {
    /// The loops of the two factors and of the accumulator.
    pub fn loops(self, ctx: &Context, body: &Body) -> [Loops; 3] {
        let maps = self.indexing_maps(ctx, body);
        [0, 1, 2].map(|operand| {
            let map = maps[operand].as_affine_map(ctx).expect("the maps are declared to be affine");
            map.results.iter().filter_map(|result| map.position_of(result)).collect()
        })
    }

    /// The length of each loop, or 0 for one that neither factor has.
    pub fn loop_axes(self, ctx: &Context, body: &Body) -> Axes {
        let mut axes = Axes::from_elem((0, false), self.iterator_types(ctx, body).len());
        for (loops, &factor) in self.loops(ctx, body).iter().zip(&body.operands(self.0)[..2]) {
            loops.iter().zip(axes_of(ctx, body, factor)).for_each(|(&index, axis)| axes[index] = axis);
        }
        axes
    }

    fn iterators(self, ctx: &Context, body: &Body) -> impl Iterator<Item = IteratorKind> {
        self.iterator_types(ctx, body).iter().filter_map(|&kind| IteratorTypeAttr::decode(ctx, kind))
    }
}

pub(super) fn verify_kind(ctx: &Context, body: &Body, op: Op, kind: CombiningKind) -> Result<()> {
    let element = scalar_of(ctx, body.type_of(body.result(op, 0)));
    ensure!(kind.accepts(ctx, element), body, op, "cannot combine '{}' by '{}'", element.display(ctx), kind.keyword());
    Ok(())
}

fn parse_contract(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (ctx, start) = (p.ctx, p.position());
    let Some(entries) = p.attr()?.as_dictionary(ctx) else {
        return Err(p.error_at(start, "'vector.contract' starts with a dictionary of its maps and iterator types"));
    };
    entries.iter().for_each(|&(name, value)| state.set_attr(ctx, name.as_str(ctx), value));
    iterators_from_names(p, state, start, IteratorTypeAttr::encode)?;
    let operands = p.operands()?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let mut types = p.types()?;
    p.expect("into")?;
    types.push(p.ty()?);
    state.add_operands(&p.resolve_all(&operands, &types)?);
    state.result_types.extend(types.pop());
    Ok(())
}

fn print_contract(p: &mut Printer<'_>, body: &Body, op: Contract) {
    let ctx = p.ctx;
    p.list(" {indexing_maps = [", op.indexing_maps(ctx, body).iter().copied(), "]", Printer::attr);
    p.list(", iterator_types = [", op.iterators(ctx, body), "]", |p, kind| p.string(iterator_name(kind).as_bytes()));
    p.list(", kind = ", [KindAttr::encode(ctx, op.kind(ctx, body))], "} ", Printer::attr);
    p.values(body.operands(op.0));
    p.optional_dictionary(body.discardable(op.0));
    p.write(" : ");
    p.types_of(body, &body.operands(op.0)[..2]);
    p.list(" into ", [body.type_of(op.acc(body))], "", Printer::ty);
}

fn verify_contract(ctx: &Context, body: &Body, op: Contract) -> Result<()> {
    let (maps, count) = (op.indexing_maps(ctx, body), op.iterator_types(ctx, body).len());
    ensure!(maps.len() == 3, body, op, "needs an indexing map for each of its 3 operands, but has {}", maps.len());
    let [left, right] = [op.lhs(body), op.rhs(body)].map(|factor| vector_of(ctx, body, factor).element);
    let is_signed = |element: Type| element.int_width(ctx).is_some() && !element.is_signless_int(ctx);
    ensure!(!is_signed(left), body, op, "needs signless integers, not '{}'", left.display(ctx));
    let [left_text, right_text] = [left, right].map(|ty| move || ty.display(ctx));
    ensure!(left == right, body, op, "needs factors of one element type, not '{}' and '{}'", left_text(), right_text());
    for (index, (map, &operand)) in
        maps.iter().filter_map(|map| map.as_affine_map(ctx)).zip(body.operands(op.0)).enumerate()
    {
        let rank = body.type_of(operand).as_vector(ctx).map_or(0, |vector| vector.shape.len());
        let fits = map.symbols == 0 && map.dims as usize == count && map.results.len() == rank;
        let (dims, results) = (plural(count, "dimension"), plural(rank, "result"));
        ensure!(fits, body, op, "needs map {index} to have {dims}, no symbols and {results}");
        let is_new_dim = |(at, result)| matches!(result, &AffineExpr::Dim(_)) && !map.results[..at].contains(result);
        ensure!(
            map.results.iter().enumerate().all(is_new_dim),
            body,
            op,
            "needs map {index} to give distinct dimensions"
        );
    }
    let ([lhs, rhs, acc], axes) = (op.loops(ctx, body), op.loop_axes(ctx, body));
    let is_contracted = |(index, kind)| kind == IteratorKind::Reduction && lhs.contains(&index) && rhs.contains(&index);
    let contracted = op.iterators(ctx, body).enumerate().filter(|&pair| is_contracted(pair)).count();
    ensure!(contracted > 0, body, op, "needs a reduction loop that runs along both factors");
    for (&index, &size) in lhs.iter().zip(&vector_of(ctx, body, op.lhs(body)).shape) {
        ensure!(size == axes[index].0, body, op, "has the sizes {size} and {} for loop {index}", axes[index].0);
    }
    if let Some(index) = axes.iter().position(|axis| axis.0 == 0) {
        return Err(body.error(op, format!("needs loop {index} to run along one of its factors")));
    }
    let (ty, sizes) = (body.type_of(op.acc(body)), acc.iter().map(|&index| axes[index].0).collect::<Vec<_>>());
    let fits = match ty.as_vector(ctx) {
        Some(vector) => contracted < count && vector.shape[..] == sizes,
        None => contracted == count,
    };
    let wanted =
        || if contracted == count { "a scalar".to_owned() } else { format!("a vector of the sizes {sizes:?}") };
    ensure!(fits, body, op, "needs its accumulator to be {}, not '{}'", wanted(), ty.display(ctx));
    verify_kind(ctx, body, op.0, op.kind(ctx, body))
}

fn outer_product_type(ctx: &Context, lhs: Type, rhs: Type) -> Option<Type> {
    let first = |ty: Type| ty.as_vector(ctx).and_then(|row| Some((*row.shape.first()?, row.scalable[0])));
    Some(vector_with(ctx, std::iter::once(first(lhs)?).chain(first(rhs)), lhs.element(ctx)?))
}

fn parse_outer_product(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (start, operands) = (p.position(), p.operands()?);
    p.attr_dict(state)?;
    let lhs = p.colon_type()?;
    p.expect(",")?;
    let rhs = p.ty()?;
    let result =
        outer_product_type(p.ctx, lhs, rhs).filter(|_| (2..=3).contains(&operands.len())).ok_or_else(|| {
            p.error_at(start, "'vector.outerproduct' needs a vector, a vector or a scalar, and perhaps an accumulator")
        })?;
    state.add_operands(&p.resolve_all(&operands, &[lhs, rhs, result][..operands.len()])?);
    state.result_types.push(result);
    Ok(())
}

fn print_outer_product(p: &mut Printer<'_>, body: &Body, op: OuterProduct) {
    let ctx = p.ctx;
    p.write(" ");
    p.values(body.operands(op.0));
    let kind = op.acc(body).map(|_| KindAttr::encode(ctx, op.kind(ctx, body)));
    p.optional_dictionary(ctx.with_entry(body.discardable(op.0), "kind", kind));
    p.write(" : ");
    p.types_of(body, &body.operands(op.0)[..2]);
}

fn verify_outer_product(ctx: &Context, body: &Body, op: OuterProduct) -> Result<()> {
    let (lhs, rhs) = (vector_of(ctx, body, op.lhs(body)), body.type_of(op.rhs(body)));
    let fits = rhs.as_vector(ctx).map_or(rhs == lhs.element, |row| row.element == lhs.element && row.shape.len() == 1);
    let element = || lhs.element.display(ctx);
    ensure!(
        fits,
        body,
        op,
        "needs its second factor to be '{}' or a row of that, not '{}'",
        element(),
        rhs.display(ctx)
    );
    let is_mixed = lhs.is_scalable() && rhs.as_vector(ctx).is_some_and(|row| !row.is_scalable());
    ensure!(!is_mixed, body, op, "needs its second vector to be scalable if its first is");
    let wanted = outer_product_type(ctx, body.type_of(op.lhs(body)), rhs).expect("the first factor is a row");
    verify_result_type(ctx, body, op.0, wanted)?;
    verify_kind(ctx, body, op.0, op.kind(ctx, body))
}

/// The dimensions of a vector that are left when some are reduced.
fn kept_axes(ctx: &Context, body: &Body, op: Op, reduced: &[i64]) -> Result<Axes> {
    let axes = axes_of(ctx, body, body.operand(op, 0));
    if let Some(dim) = reduced.iter().find(|&&dim| !(0..axes.len() as i64).contains(&dim)) {
        return Err(
            body.error(op, format!("reduces dimension {dim} of a vector with {}", plural(axes.len(), "dimension")))
        );
    }
    Ok((0..).zip(axes).filter(|(dim, _)| !reduced.contains(dim)).map(|(_, axis)| axis).collect())
}

fn verify_multi_reduction(ctx: &Context, body: &Body, op: MultiReduction) -> Result<()> {
    let kept = kept_axes(ctx, body, op.0, op.reduction_dims(ctx, body))?;
    let element = vector_of(ctx, body, op.source(body)).element;
    verify_result_type(ctx, body, op.0, if kept.is_empty() { element } else { vector_with(ctx, kept, element) })
}

fn verify_scan(ctx: &Context, body: &Body, op: Scan) -> Result<()> {
    let kept = kept_axes(ctx, body, op.0, &[op.reduction_dim(ctx, body)])?;
    let wanted = vector_with(ctx, kept, vector_of(ctx, body, op.source(body)).element);
    let found = body.type_of(op.initial_value(body));
    ensure!(found == wanted, body, op, "needs to start from '{}', not '{}'", wanted.display(ctx), found.display(ctx));
    verify_kind(ctx, body, op.0, op.kind(ctx, body))
}
