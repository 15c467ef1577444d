//! The loads and stores of a nest.

use smallvec::SmallVec;
use terrace_dialects::mixed::Extent;
use terrace_dialects::{memref, vector};
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::is_speculatable;
use terrace_ir::{Body, Context, DYNAMIC, Op, Value};

use super::{Facts, Linear};
use crate::loops::counted::Counted;

/// A load or a store of one element, or of a row of them that lies inside its memref.
#[derive(Clone)]
pub(in crate::loops) struct Access {
    pub op: Op,
    pub memref: Value,
    /// The memref before any casts.
    pub view: Value,
    /// What a store writes.
    pub stored: Option<Value>,
    pub subscripts: SmallVec<[Linear; 3]>,
    /// The number of elements along the last dimension, if it is an access of the `vector` dialect.
    pub span: Option<i64>,
}

/// How an access moves from one iteration of a loop to the next.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::loops) enum Stride {
    None,
    /// To a neighbour, as a rule in the same cache line.
    Near,
    Far,
}

/// The most elements that a near stride passes.
const NEAR: u64 = 4;

impl Access {
    pub fn writes(&self) -> bool {
        self.stored.is_some()
    }

    pub fn indices<'a>(&self, body: &'a Body) -> &'a [Value] {
        &body.operands(self.op)[1 + usize::from(self.writes())..]
    }

    /// Whether both are certain to touch the same elements, in one iteration.
    pub fn is_same_place(&self, other: &Self) -> bool {
        self.view == other.view && self.span.is_none() && other.span.is_none() && self.subscripts == other.subscripts
    }

    /// The distance in elements that these changes of the subscripts come to, if the type tells.
    pub fn distance(&self, ctx: &Context, body: &Body, changes: impl IntoIterator<Item = i64>) -> Option<i64> {
        let strides = memref::ranked(ctx, body, self.memref).strided(ctx)?.strides;
        changes.into_iter().zip(strides).filter(|&(change, _)| change != 0).try_fold(0, |sum: i64, (change, stride)| {
            sum.checked_add(Some(stride).filter(|&stride| stride != DYNAMIC)?.checked_mul(change)?)
        })
    }

    /// An estimate, in which the loops inside `counted` stand still.
    pub fn stride(&self, ctx: &Context, body: &Body, counted: Counted) -> Stride {
        let moves = |leaf| leaf != counted.variable && depends_on(body, leaf, counted);
        if self.subscripts.iter().flat_map(Linear::leaves).any(moves) {
            return Stride::Far;
        }
        match self.distance(ctx, body, self.subscripts.iter().map(|sum| sum.factor_of(counted.variable) * counted.step))
        {
            Some(0) => Stride::None,
            Some(distance) if distance.unsigned_abs() <= NEAR * self.span.unwrap_or(1) as u64 => Stride::Near,
            _ => Stride::Far,
        }
    }
}

/// Whether the value seems to be computed from the loop's variable.
fn depends_on(body: &Body, value: Value, counted: Counted) -> bool {
    let mut pending = SmallVec::<[Value; 8]>::from_elem(value, 1);
    for _ in 0..64 {
        match pending.pop() {
            None => return false,
            Some(value) if value == counted.variable => return true,
            Some(value) if counted.defines(body, value) => {
                pending.extend(body.defining_op(value).into_iter().flat_map(|op| body.operands(op)).copied());
            }
            Some(_) => {}
        }
    }
    true
}

fn without_casts(ctx: &Context, body: &Body, mut memref: Value) -> Value {
    while let Some(cast) = body.defined_by::<memref::Cast>(memref)
        && body.type_of(cast.source(body)).as_memref(ctx).is_some()
    {
        memref = cast.source(body);
    }
    memref
}

impl Facts<'_> {
    pub fn access(&self, body: &Body, op: Op) -> Option<Access> {
        let is_vector = body.is::<vector::Load>(op) || body.is::<vector::Store>(op);
        let writes = body.is::<memref::Store>(op) || body.is::<vector::Store>(op);
        (is_vector || writes || body.is::<memref::Load>(op)).then_some(())?;
        let (stored, place) = body.operands(op).split_at(writes.into());
        let (stored, memref) = (stored.first().copied(), place[0]);
        let span = match body.type_of(stored.unwrap_or_else(|| body.result(op, 0))) {
            ty if !is_vector || body.type_of(memref).element(self.ctx) == Some(ty) => is_vector.then_some(1),
            ty => Some(ty.as_vector(self.ctx).filter(|row| !row.is_scalable() && row.shape.len() == 1)?.shape[0]),
        };
        let subscripts = place[1..].iter().map(|&index| self.linear(body, index)).collect();
        Some(Access { op, memref, view: without_casts(self.ctx, body, memref), stored, subscripts, span })
    }

    /// The accesses of the op and in it, in the order of the text.
    pub fn accesses(&self, body: &Body, op: Op) -> Vec<Access> {
        let mut all = Vec::from_iter(self.access(body, op));
        body.walk(op, &mut |nested| all.extend(self.access(body, nested)));
        all
    }

    /// Whether the op itself has no effect but that of an [`Access`].
    pub fn is_understood(&self, body: &Body, op: Op) -> bool {
        if body.regions(op).is_empty() && !body.has_trait(op, Traits::NO_EFFECTS) {
            // A vector that passes the end of its row would break the rule that other subscripts mean other elements.
            let stays_inside = |access: Access| access.span.is_none() || self.is_in_bounds(body, &access);
            return self.access(body, op).is_some_and(stays_inside) || self.program.is_pure_call(self.ctx, body, op);
        }
        body.regions(op).is_empty()
            || (std::ptr::eq(body.def(op).dialect, &terrace_dialects::scf::DIALECT)
                && body.regions(op).iter().all(|&region| body.blocks(region).count() <= 1)
                && !crate::lower::parallel_runtime::is_parallel(body, op))
    }

    pub fn is_in_bounds(&self, body: &Body, access: &Access) -> bool {
        let last = access.subscripts.len().saturating_sub(1);
        (access.span.is_none() || !access.subscripts.is_empty())
            && access.subscripts.iter().enumerate().all(|(dim, subscript)| {
                let beyond = Linear::number(if dim == last { access.span.unwrap_or(1) - 1 } else { 0 });
                self.size(body, access, dim).is_some_and(|size| self.is_below(body, subscript, &size.plus(&beyond, -1)))
            })
    }

    /// The size of a dimension, if the type gives it or the function has it as a value.
    fn size(&self, body: &Body, access: &Access, dim: usize) -> Option<Linear> {
        [access.view, access.memref].into_iter().find_map(|memref| {
            let asks = |op: &memref::Dim| body.constant_int(self.ctx, op.index(body)) == Some(dim as i64);
            let asked =
                || body.users(memref).filter_map(|op| body.cast(op)).find(asks).map(|op| op.result(body).into());
            Some(match memref::Dim::known_size(self.ctx, body, memref, dim).or_else(asked)? {
                Extent::Constant(size) => Linear::number(size),
                Extent::Value(size) => self.linear(body, size),
            })
        })
    }

    /// Whether what the innermost loop does in every iteration shows that a conditional access stays inside its memref.
    fn is_covered(&self, body: &Body, access: &Access) -> bool {
        let Some(looping) = body.ancestors(access.op).find_map(|op| Counted::of(self.ctx, body, op)) else {
            return false;
        };
        let certain = body.ops(looping.block).filter_map(|op| self.access(body, op));
        let certain: Vec<Access> = certain.filter(|other| other.view == access.view).collect();
        let is_within = |(dim, own): (usize, &Linear)| {
            let margins = || certain.iter().map(|other| other.subscripts[dim].plus(own, -1).as_number());
            margins().any(|margin| margin >= Some(0))
                && (margins().flatten().any(|margin| margin <= 0) || self.is_natural(body, own))
        };
        access.span.is_none() && !certain.is_empty() && access.subscripts.iter().enumerate().all(is_within)
    }

    /// Whether the op, which has no regions, may run in each iteration of its loop, not only in some.
    pub fn can_speculate(&self, body: &Body, op: Op) -> bool {
        match self.access(body, op) {
            Some(access) => !access.writes() && (self.is_in_bounds(body, &access) || self.is_covered(body, &access)),
            None => body.regions(op).is_empty() && is_speculatable(self.ctx, body, op),
        }
    }
}
