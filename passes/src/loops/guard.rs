//! What must be true of a nest's memrefs before it may be transformed, and testing that when the program runs.
//!
//! Two views of which one is written must not overlap, unless they are the same in all but name. A written view must
//! have an element of its own for each list of subscripts.

use terrace_dialects::arith::{AddI, AndI, CmpI, CmpIPredicate, Constant, MaxSI, MinSI, MulI, OrI};
use terrace_dialects::memref::{self, ExtractAlignedPointerAsIndex, ExtractStridedMetadata};
use terrace_dialects::mixed::Extent;
use terrace_dialects::slice::Slice;
use terrace_ir::{Body, Builder, Context, DYNAMIC, Op, Strided, Type, Value};

use super::analysis::{Access, Facts};
use super::counted::{Counted, plus};
use crate::Values;
use crate::analysis::Place;
use crate::transforms::parallel_loops::index_value;

/// More tests than this cost more than most nests gain.
const MOST_PAIRS: usize = 48;

struct View {
    value: Value,
    layout: Strided,
    is_written: bool,
}

#[derive(Default)]
pub(super) struct Guard {
    /// Pairs that must be apart.
    apart: Vec<[Value; 2]>,
    /// Pairs that must be apart or the same.
    pub twins: Vec<[Value; 2]>,
    /// Written views whose strides must fall from one dimension to the next, by at least its size.
    ordered: Vec<Value>,
    /// Memrefs whose last stride is not in their type. The fast nest takes it to be 1.
    contiguous: Vec<Value>,
}

/// The bytes of an element, where no data layout can change them.
fn element_bytes(ctx: &Context, memref: Type) -> Option<i64> {
    match memref.element(ctx)? {
        Type::INDEX => Some(8),
        element => element
            .scalar_width(ctx)
            .filter(|bits| [1, 8, 16, 32, 64].contains(bits))
            .map(|bits| bits.div_ceil(8).into()),
    }
}

/// Whether the layout is seen to give each list of subscripts an element of its own.
fn is_injective(shape: &[i64], layout: &Strided) -> bool {
    let mut dims: Vec<(i64, i64)> =
        layout.strides.iter().copied().zip(shape.iter().copied()).filter(|dim| dim.1 != 1).collect();
    dims.sort_by_key(|dim| dim.0.unsigned_abs());
    let mut covered = Some(1);
    dims.into_iter().all(|(stride, size)| {
        let is_clear = stride != DYNAMIC && covered.is_some_and(|covered| stride.abs() >= covered);
        covered = (is_clear && size != DYNAMIC).then(|| stride.abs().checked_mul(size.max(1))).flatten();
        is_clear
    })
}

fn are_apart(ctx: &Context, body: &Body, pair: [Value; 2]) -> bool {
    let globals = pair.map(|view| body.defined_by::<memref::GetGlobal>(view).map(|op| body.property(op.0, 0)));
    let [first, second] = pair.map(|view| Place::of(ctx, body, view));
    match (globals, first, second) {
        ([Some(x), Some(y)], ..) => x != y,
        ([Some(_), None], _, Place::Fresh(_)) | ([None, Some(_)], Place::Fresh(_), _) => true,
        _ => !first.may_overlap(second),
    }
}

/// Whether both are only ever used element by element, so that being the same would do no harm.
fn move_together(ctx: &Context, body: &Body, accesses: &[Access], pair: [Value; 2]) -> bool {
    let mut own = accesses.iter().filter(|access| pair.contains(&access.view));
    let Some(first) = own.next() else { return false };
    let looping = body.ancestors(first.op).find_map(|op| Counted::of(ctx, body, op));
    body.type_of(pair[0]) == body.type_of(pair[1])
        && looping.is_some_and(|looping| first.subscripts.iter().any(|sum| sum.factor_of(looping.variable) != 0))
        && own.all(|access| access.subscripts == first.subscripts && access.span == first.span)
}

impl Guard {
    /// None if the nest makes views of its own, or if no test could show enough.
    pub fn of(body: &Body, facts: &Facts<'_>, nest: Op) -> Option<Self> {
        let (ctx, accesses) = (facts.ctx, facts.accesses(body, nest));
        let (mut guard, mut views) = (Self::default(), Vec::<View>::new());
        for access in &accesses {
            let layout = memref::ranked(ctx, body, access.view).strided(ctx)?;
            (!body.is_defined_inside(access.memref, nest)).then_some(())?;
            let last_stride = memref::ranked(ctx, body, access.memref).strided(ctx)?.strides.last().copied();
            if last_stride == Some(DYNAMIC) && !guard.contiguous.contains(&access.memref) {
                guard.contiguous.push(access.memref);
            }
            match views.iter_mut().find(|view| view.value == access.view) {
                Some(view) => view.is_written |= access.writes(),
                None => views.push(View { value: access.view, layout, is_written: access.writes() }),
            }
        }
        for (index, view) in views.iter().enumerate() {
            let ty = memref::ranked(ctx, body, view.value);
            if view.is_written && ty.layout.is_some() && !is_injective(&ty.shape, &view.layout) {
                guard.ordered.push(view.value);
            }
            for other in views[..index].iter().filter(|other| view.is_written || other.is_written) {
                let pair = [other.value, view.value];
                if !are_apart(ctx, body, pair) {
                    pair.iter().try_for_each(|&view| element_bytes(ctx, body.type_of(view)).map(drop))?;
                    if move_together(ctx, body, &accesses, pair) { &mut guard.twins } else { &mut guard.apart }
                        .push(pair);
                }
            }
        }
        (guard.apart.len() + guard.twins.len() <= MOST_PAIRS).then_some(guard)
    }

    /// Builds the test. None if there is nothing to test.
    pub fn emit(&self, b: &mut Builder<'_>) -> Option<Value> {
        let mut tests = Values::new();
        let mut known = Vec::<(Value, Footprint)>::new();
        for &view in self.apart.iter().chain(&self.twins).flatten() {
            if known.iter().all(|(other, _)| *other != view) {
                known.push((view, Footprint::of(b, view)));
            }
        }
        for pair in self.apart.iter().chain(&self.twins) {
            let [x, y] = pair.map(|view| &known[known.iter().position(|(other, _)| *other == view).unwrap_or(0)].1);
            let [before, after] = [(x, y), (y, x)].map(|(x, y)| CmpI::emit(b, x.end, y.start, CmpIPredicate::Ule));
            let mut is_safe = OrI::emit(b, before, after);
            if self.twins.contains(pair) {
                let equal = x.identity.iter().zip(&y.identity).map(|(&x, &y)| CmpI::emit(b, x, y, CmpIPredicate::Eq));
                let equal: Values = equal.collect();
                is_safe = all_of(b, &equal).map_or(is_safe, |are_same| OrI::emit(b, is_safe, are_same));
            }
            tests.push(is_safe);
        }
        for &view in &self.ordered {
            let (layout, mut covered) = (layout_of(b, view), Constant::index(b, 1));
            for (&size, &stride) in layout.sizes.iter().zip(&layout.strides).rev() {
                let (size, stride) = (index_value(b, size), index_value(b, stride));
                tests.push(CmpI::emit(b, stride, covered, CmpIPredicate::Sge));
                covered = MulI::emit(b, size, stride);
            }
        }
        for &memref in &self.contiguous {
            let last = layout_of(b, memref).strides.last().copied().unwrap_or(Extent::Constant(1));
            let (last, one) = (index_value(b, last), Constant::index(b, 1));
            tests.push(CmpI::emit(b, last, one, CmpIPredicate::Eq));
        }
        all_of(b, &tests)
    }

    /// Gives the accesses in the nest memrefs whose types say what the test has shown.
    pub fn refine_types(&self, b: &mut Builder<'_>, nest: Op) {
        let ctx = b.ctx;
        b.move_before(nest);
        for &memref in &self.contiguous {
            let ty = memref::ranked(ctx, b, memref);
            let Some(mut layout) = ty.strided(ctx) else { continue };
            layout.strides.last_mut().into_iter().for_each(|stride| *stride = 1);
            let refined = memref::Cast::emit(
                b,
                ctx.memref_type(&ty.shape, ty.element, Some(ctx.strided(layout)), ty.space),
                memref,
            );
            b.replace_uses_if(memref, refined, |body, used| {
                let is_base =
                    body.is::<memref::Load>(used.op) || (body.is::<memref::Store>(used.op) && used.index == 1);
                is_base && body.ancestors(used.op).any(|ancestor| ancestor == nest)
            });
        }
    }
}

pub(super) fn all_of(b: &mut Builder<'_>, tests: &[Value]) -> Option<Value> {
    tests.iter().copied().reduce(|x, y| AndI::emit(b, x, y))
}

fn layout_of(b: &mut Builder<'_>, view: Value) -> Slice {
    ExtractStridedMetadata::of(b, view).layout(b.ctx, b)
}

/// The addresses of a view's lowest byte and of that after its highest.
struct Footprint {
    start: Value,
    end: Value,
    /// The address of its first element, and its strides.
    identity: Values,
}

impl Footprint {
    fn of(b: &mut Builder<'_>, view: Value) -> Self {
        let (layout, base) = (layout_of(b, view), ExtractAlignedPointerAsIndex::emit(b, view));
        let bytes = element_bytes(b.ctx, b.type_of(view)).expect("only views with known elements are tested");
        let (bytes, zero, offset) =
            (Constant::index(b, bytes), Constant::index(b, 0), index_value(b, layout.offsets[0]));
        let (mut lowest, mut highest, mut identity) = (offset, offset, Values::new());
        for (&size, &stride) in layout.sizes.iter().zip(&layout.strides) {
            let (size, stride) = (index_value(b, size), index_value(b, stride));
            let last = plus(b, size, -1);
            let reach = MulI::emit(b, last, stride);
            let (down, up) = (MinSI::emit(b, reach, zero), MaxSI::emit(b, reach, zero));
            (lowest, highest) = (AddI::emit(b, lowest, down), AddI::emit(b, highest, up));
            identity.push(stride);
        }
        let [first, start, end] = [offset, lowest, plus(b, highest, 1)].map(|element| {
            let distance = MulI::emit(b, element, bytes);
            AddI::emit(b, base, distance)
        });
        identity.push(first);
        Self { start, end, identity }
    }
}
