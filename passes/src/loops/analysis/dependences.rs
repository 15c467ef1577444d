//! Whether two accesses can touch one element, so that their order matters.
//!
//! Accesses stay inside their memrefs, and the guard has shown that different subscripts mean different elements.

use std::cmp::Ordering;

use smallvec::SmallVec;
use terrace_dialects::arith::MulI;
use terrace_ir::{Body, Op, Value};

use super::model::Model;
use super::{Access, Facts, Linear};
use crate::loops::counted::Counted;

/// A longer constant distance may be more than the loop's length, which only the full test can tell.
const SHORT_DISTANCE: u64 = 8;

/// The subscripts of two accesses, by dimension.
type Pairs = SmallVec<[[Linear; 2]; 3]>;

/// Two iterations of one run of a loop.
#[derive(Clone, Copy)]
struct Meeting<'a> {
    /// The first access is in an earlier iteration of this loop than the second.
    scope: Counted,
    /// They are fewer iterations apart than this.
    reach: Option<i64>,
    /// For some loops inside, how the first access's iteration compares with the second's.
    inner: &'a [(Counted, Ordering)],
}

impl Facts<'_> {
    /// False if at most one of them can be in any piece of memory, or if both only read.
    pub fn are_rivals(&self, first: &Access, second: &Access) -> bool {
        let are_twins = |pair: &[Value; 2]| pair.contains(&first.view) && pair.contains(&second.view);
        (first.writes() || second.writes()) && (first.view == second.view || self.twins.iter().any(are_twins))
    }

    /// Whether they may conflict within one iteration of all the loops around both. No loop inside those is around both.
    pub fn may_clash(&self, body: &Body, first: &Access, second: &Access) -> bool {
        self.are_rivals(first, second) && self.may_meet(body, first, second, None)
    }

    /// Whether `first` may conflict with `second` in a later iteration of the loop, fewer than `reach` on.
    pub fn is_carried(&self, body: &Body, [first, second]: [&Access; 2], scope: Counted, reach: Option<i64>) -> bool {
        self.are_rivals(first, second) && self.may_meet(body, first, second, Some(Meeting { scope, reach, inner: &[] }))
    }

    /// Whether any of the accesses may conflict with one in a later iteration.
    pub fn carries_any(&self, body: &Body, accesses: &[Access], scope: Counted, reach: Option<i64>) -> bool {
        accesses.iter().any(|first| accesses.iter().any(|second| self.is_carried(body, [first, second], scope, reach)))
    }

    /// As [`Self::is_carried`], where the iterations of some loops around both compare as `inner` says.
    pub fn is_carried_with(
        &self,
        body: &Body,
        [first, second]: [&Access; 2],
        (scope, reach): (Counted, Option<i64>),
        inner: &[(Counted, Ordering)],
    ) -> bool {
        self.are_rivals(first, second) && self.may_meet(body, first, second, Some(Meeting { scope, reach, inner }))
    }

    /// Whether a conflict could turn around, if the iterations of the `inner` loops came before those of the scope.
    pub fn is_carried_backwards(
        &self,
        body: &Body,
        pair: [&Access; 2],
        scope: (Counted, Option<i64>),
        inner: &[Counted],
    ) -> bool {
        (0..inner.len()).any(|level| {
            let equal = inner[..level].iter().map(|&counted| (counted, Ordering::Equal));
            let order: Vec<_> = equal.chain([(inner[level], Ordering::Greater)]).collect();
            self.is_carried_with(body, pair, scope, &order)
        })
    }

    fn may_meet(&self, body: &Body, first: &Access, second: &Access, meeting: Option<Meeting<'_>>) -> bool {
        let pairs = first.subscripts.iter().zip(&second.subscripts).map(|(x, y)| [x.clone(), y.clone()]);
        let mut pairs: Pairs = pairs.collect();
        let spans = [first, second].map(|access| access.span.unwrap_or(1));
        if spans == [1, 1] {
            if let Some(answer) = by_distances(body, &pairs, meeting) {
                return answer;
            }
            while let Some([quotients, remainders]) = pairs.first().and_then(|flat| self.unflatten(body, flat, meeting))
            {
                pairs[0] = quotients;
                pairs.insert(1, remainders);
            }
        }
        let mut model = Model::new(self, body, meeting.map(|meeting| meeting.scope.op));
        for (dim, [x, y]) in pairs.iter().enumerate() {
            let difference = model.difference(x, y);
            if spans == [1, 1] || dim + 1 < pairs.len() {
                model.require_zero(difference);
            } else if let Some(difference) = difference {
                model.require_natural(difference.plus(spans[1] - 1));
                model.require_natural(difference.times(-1).and_then(|row| row.plus(spans[0] - 1)));
            }
        }
        if let Some(Meeting { scope, reach, inner }) = meeting {
            for &(counted, order) in [(scope, Ordering::Less)].iter().chain(inner) {
                let variable = Linear::leaf(counted.variable);
                let Some(distance) = model.difference(&variable, &variable) else { continue };
                if let Some(reach) = reach.filter(|_| counted == scope) {
                    model.require_natural(distance.times(-1).and_then(|row| row.plus((reach - 1) * scope.step)));
                }
                match order {
                    Ordering::Equal => model.require_zero(Some(distance)),
                    _ => model.require_natural(distance.times(-(order as i64)).and_then(|row| row.plus(-1))),
                }
            }
        }
        !model.has_no_solution()
    }

    /// Reads two subscripts as `row * n + column`, with each column below an `n` that is not a constant. Returns the
    /// rows and the columns.
    fn unflatten(&self, body: &Body, flat: &[Linear; 2], meeting: Option<Meeting<'_>>) -> Option<[[Linear; 2]; 2]> {
        let products = flat.iter().flat_map(Linear::leaves).filter_map(|leaf| self.product(body, leaf));
        let lengths = products.flat_map(|op| body.operands(op).iter().rev().copied());
        lengths.filter(|&length| meeting.is_none_or(|meeting| !meeting.scope.defines(body, length))).find_map(
            |length| {
                let ([x, x_rest], [y, y_rest]) =
                    (self.divide(body, &flat[0], length)?, self.divide(body, &flat[1], length)?);
                Some([[x, y], [x_rest, y_rest]])
            },
        )
    }

    fn product(&self, body: &Body, value: Value) -> Option<Op> {
        body.defined_by::<MulI>(value).map(|product| product.0).filter(|&op| self.is_exact(body, op))
    }

    fn divide(&self, body: &Body, sum: &Linear, length: Value) -> Option<[Linear; 2]> {
        let (mut quotient, mut rest, limit) = (Linear::default(), sum.clone(), self.linear(body, length));
        for &(leaf, factor) in sum.terms.iter().filter(|term| term.1.abs() <= SHORT_DISTANCE as i64) {
            if let Some(&[x, y]) = self.product(body, leaf).map(|op| body.operands(op))
                && (x == length || y == length)
            {
                quotient = quotient.plus(&self.linear(body, if y == length { x } else { y }), factor);
                rest.add_term(leaf, -factor);
            }
        }
        // A stencil may step to the next row by adding its length.
        [0, 1, -1].into_iter().find_map(|rows| {
            let rest = rest.plus(&limit, -rows);
            self.is_below(body, &rest, &limit).then(|| [quotient.plus(&Linear::number(rows), 1), rest])
        })
    }
}

/// The answer, where subscripts differ by constants and each follows at most one loop.
fn by_distances(body: &Body, pairs: &Pairs, meeting: Option<Meeting<'_>>) -> Option<bool> {
    let mut is_simple = true;
    for [x, y] in pairs {
        let mut varying = x.terms.iter().filter(|term| meeting.is_some_and(|at| at.scope.defines(body, term.0)));
        let gap = x.constant - y.constant;
        match (varying.next(), varying.next(), meeting) {
            _ if x.terms != y.terms => is_simple = false,
            (None, ..) if gap != 0 => return Some(false),
            (None, ..) => {}
            (Some(&(leaf, factor)), None, Some(Meeting { scope, reach, inner })) => {
                let distance = gap / factor;
                let is_out_of_reach = distance <= 0 || reach.is_some_and(|reach| distance >= reach * scope.step);
                let is_against =
                    |&(counted, order): &(Counted, Ordering)| counted.variable == leaf && order != 0.cmp(&distance);
                if gap % factor != 0
                    || (leaf == scope.variable && (is_out_of_reach || distance % scope.step != 0))
                    || inner.iter().any(is_against)
                {
                    return Some(false);
                }
                // The bounds of an inner loop, as in a tile, or what else a leaf comes from, may tell iterations apart.
                let inner_loop = body.defining_block(leaf).and_then(|block| body.block_op(block));
                let has_fixed_range = |op| body.operands(op).iter().take(2).all(|&bound| !scope.defines(body, bound));
                is_simple &= distance.unsigned_abs() <= SHORT_DISTANCE
                    && body.defining_op(leaf).is_none()
                    && inner_loop.is_some_and(has_fixed_range);
            }
            _ => is_simple = false,
        }
    }
    is_simple.then_some(true)
}
