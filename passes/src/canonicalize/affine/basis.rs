//! `affine.linearize_index` and `affine.delinearize_index`, alone and undoing each other.
//!
//! The size of the first digit takes no part in either op's result, so nothing here relies on it unless `disjoint` does.

use terrace_dialects::affine::{Application, Apply, DelinearizeIndex, LinearizeIndex};
use terrace_dialects::arith::Constant;
use terrace_dialects::mixed::{self, Extent, Extents};
use terrace_ir::affine::AffineExpr;
use terrace_ir::{Builder, Type, Value};

use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(simplify_split);
    patterns.add(simplify_join);
    patterns.add(split_of_join);
    patterns.add(join_of_split);
}

/// Digits, each with its size. Only the first can lack one.
type Digits = Vec<(Value, Option<Extent>)>;

fn with_sizes(digits: &[Value], basis: Extents) -> Digits {
    let missing = (basis.len() < digits.len()).then_some(None);
    digits.iter().copied().zip(missing.into_iter().chain(basis.into_iter().map(Some))).collect()
}

fn split_digits(b: &Builder<'_>, op: DelinearizeIndex) -> Digits {
    with_sizes(&b.results(op.0).collect::<Values>(), mixed::merge(op.static_basis(b.ctx, b), op.dynamic_basis(b)))
}

fn join_digits(b: &Builder<'_>, op: LinearizeIndex) -> Digits {
    with_sizes(op.multi_index(b), mixed::merge(op.static_basis(b.ctx, b), op.dynamic_basis(b)))
}

fn basis(digits: &[(Value, Option<Extent>)]) -> Extents {
    digits.iter().filter_map(|&(_, size)| size).collect()
}

/// Splits an index into new digits with the sizes of these.
fn split(b: &mut Builder<'_>, index: Value, like: &[(Value, Option<Extent>)]) -> Values {
    let (statics, values) = mixed::split(&basis(like));
    let op = DelinearizeIndex::build(b, &vec![Type::INDEX; like.len()], index, &values, &statics);
    b.results(op.0).collect()
}

fn join(b: &mut Builder<'_>, digits: &[(Value, Option<Extent>)], is_disjoint: bool) -> Value {
    let (statics, values) = mixed::split(&basis(digits));
    let op = LinearizeIndex::build(b, &digits.iter().map(|&(digit, _)| digit).collect::<Values>(), &values, &statics);
    op.set_disjoint(b.ctx, b, is_disjoint);
    op.linear_index(b)
}

/// Moves the sizes that are positive constants into the op's attribute.
fn with_constant_sizes(b: &Builder<'_>, digits: &Digits) -> Digits {
    let known = |size: Extent| Some(size.folded(b.ctx, b)).filter(|size| size.as_static() > 0).unwrap_or(size);
    digits.iter().map(|&(digit, size)| (digit, size.map(known))).collect()
}

const ONE: Option<Extent> = Some(Extent::Constant(1));

/// An inner digit of size 1 is zero.
fn simplify_split(b: &mut Builder<'_>, op: DelinearizeIndex) -> Option<()> {
    let old = split_digits(b, op);
    let (kept, zeros): (Digits, Digits) =
        with_constant_sizes(b, &old).into_iter().partition(|&(digit, size)| size != ONE || digit == old[0].0);
    if kept == old {
        return None;
    }
    let index = op.linear_index(b);
    for (&(old, _), new) in kept.iter().zip(split(b, index, &kept)) {
        b.replace_all_uses(old, new);
    }
    for (old, _) in zeros {
        let zero = Constant::index(b, 0);
        b.replace_all_uses(old, zero);
    }
    b.erase(op);
    Some(())
}

/// A digit that is zero can go if it is the first, or if its size is 1.
fn simplify_join(b: &mut Builder<'_>, op: LinearizeIndex) -> Option<()> {
    let (old, is_disjoint) = (join_digits(b, op), op.disjoint(b.ctx, b));
    let is_zero = |digit: Value| b.constant_int(b.ctx, digit) == Some(0);
    let mut kept = with_constant_sizes(b, &old);
    kept.retain(|&(digit, size)| size != ONE || !(is_disjoint || is_zero(digit)));
    kept.drain(..kept.iter().take_while(|&&(digit, _)| is_zero(digit)).count());
    (kept != old).then(|| {
        let index = join(b, &kept, is_disjoint);
        b.replace(op, &[index]);
    })
}

/// The product of the sizes, if all are known and it is a valid size.
fn constant_product(digits: &[(Value, Option<Extent>)]) -> Option<i64> {
    digits.iter().try_fold(1i64, |product, (_, size)| {
        product.checked_mul(size.as_ref()?.as_constant().filter(|&size| size > 0)?)
    })
}

/// The last digit that went into a disjoint join comes out again as the last digit of a split, or as its last few.
fn split_of_join(b: &mut Builder<'_>, op: DelinearizeIndex) -> Option<()> {
    let source = b.defined_by::<LinearizeIndex>(op.linear_index(b)).filter(|source| source.disjoint(b.ctx, b))?;
    let (joined, wanted) = (join_digits(b, source), split_digits(b, op));
    let (&(last, size), head) = joined.split_last()?;
    let size = size?;
    let from = (1..wanted.len()).rfind(|&from| match &wanted[from..] {
        [(_, only)] => *only == Some(size),
        several => constant_product(several).map(Extent::from) == Some(size),
    })?;
    let rest = if let [(only, _)] = head { *only } else { join(b, head, true) };
    let mut digits = split(b, rest, &wanted[..from]);
    digits.extend(split(b, last, &wanted[from..]));
    b.replace(op, &digits);
    Some(())
}

/// The size of one digit that stands for all of these. None if the first has none.
fn merged_size(b: &mut Builder<'_>, digits: &[(Value, Option<Extent>)]) -> Option<Extent> {
    let sizes = basis(digits);
    let product = (0..sizes.len() as u32).map(AffineExpr::Symbol).reduce(|product, size| product * size)?;
    (sizes.len() == digits.len()).then(|| Apply::emit_folded(b, &product, &sizes))
}

/// Neighbouring digits of a split that are joined again with the same sizes need not have been split.
fn join_of_split(b: &mut Builder<'_>, op: LinearizeIndex) -> Option<()> {
    let (mut joined, is_disjoint) = (join_digits(b, op), op.disjoint(b.ctx, b));
    let (at, source, mut made, from, count) = joined.iter().enumerate().find_map(|(at, &(digit, size))| {
        let source = b.defined_by::<DelinearizeIndex>(digit)?;
        let made = split_digits(b, source);
        let from = made.iter().position(|&(made, _)| made == digit)?;
        let count = 1 + joined[at + 1..].iter().zip(&made[from + 1..]).take_while(|(a, b)| a == b).count();
        let agrees = made[from].1 == size || (from == 0 && (at == 0 || (is_disjoint && made[0].1.is_none())));
        // With unknown sizes taken as 1, the merged sizes must not overflow.
        let fits = |digits: &[(Value, Option<Extent>)]| {
            constant_product(&Digits::from_iter(
                digits.iter().copied().filter(|(_, size)| size.and_then(Extent::as_constant).is_some()),
            ))
            .is_some()
        };
        let is_fit = count > 1 && agrees && fits(&joined[at..at + count]) && fits(&made[from..from + count]);
        is_fit.then_some((at, source, made, from, count))
    })?;
    let (run, index) = (made[from..from + count].to_vec(), source.linear_index(b));
    b.move_before(source);
    let size = match joined[at].1 {
        None if from == 0 => None,
        // The promise of the join bounds the digit too.
        Some(Extent::Constant(_)) if run[0].1.is_none() && is_disjoint => merged_size(b, &joined[at..at + count]),
        _ => merged_size(b, &run),
    };
    made.splice(from..from + count, [(run[0].0, size)]);
    let mut digits = split(b, index, &made);
    let merged = digits.remove(from);
    digits.insert_many(from, split(b, merged, &run));
    b.move_before(op);
    let size = if joined[at].1 == run[0].1 && size.is_some() { size } else { merged_size(b, &joined[at..at + count]) };
    joined.splice(at..at + count, [(merged, size)]);
    let index = join(b, &joined, is_disjoint);
    b.replace(op, &[index]);
    b.replace(source, &digits);
    Some(())
}

/// Where a map only adds up the digits of a split again, makes it use the index. Returns whether it did.
pub(super) fn rejoin_digits(b: &Builder<'_>, application: &mut Application) -> bool {
    let inputs = (0..application.dims.len() as u32).map(AffineExpr::Dim).chain((0..).map(AffineExpr::Symbol));
    let operands: Vec<_> = application.operands().into_iter().zip(inputs).collect();
    let rejoined = operands.iter().find_map(|(last, input)| {
        let source =
            b.defined_by::<DelinearizeIndex>(*last).filter(|source| b.results(source.0).next_back() == Some(*last))?;
        let (digits, mut new) = (split_digits(b, source), application.clone());
        // The last digit is the index less what the others are worth.
        let mut rest = match input {
            AffineExpr::Dim(_) => AffineExpr::Dim(new.dims.len() as u32),
            _ => AffineExpr::Symbol(new.symbols.len() as u32),
        };
        if rest.is_symbolic() { &mut new.symbols } else { &mut new.dims }.push(source.linear_index(b));
        for place in 1..digits.len() {
            let (_, digit) = operands.iter().find(|(operand, _)| *operand == digits[place - 1].0)?;
            rest = rest + digit.clone() * AffineExpr::from(-constant_product(&digits[place..])?);
        }
        for result in &mut new.results {
            *result = result.map_leaves(&mut |leaf| if leaf == input { &rest } else { leaf }.clone()).simplified();
        }
        new.canonicalize(b.ctx, b);
        let is_rid = new.operands().iter().all(|&operand| b.defining_op(operand) != Some(source.0));
        (is_rid && new.results.iter().all(AffineExpr::is_well_formed)).then_some(new)
    });
    rejoined.map(|new| *application = new).is_some()
}
