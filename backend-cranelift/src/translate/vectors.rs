//! The intrinsics that work across a vector's lanes: reductions, matrices, masks and explicit lengths.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::condcodes::IntCC;
use smallvec::smallvec;
use terrace_dialect_llvm::FastMath;

use super::function::{Leaves, Site, Translator};
use super::instructions::Combine;
use super::types::{Refusal, element_stride};
use crate::legalize::{FloatOp, IntOp, Legal, Shape};

impl Translator<'_> {
    pub(super) fn vector_intrinsic(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let e = &self.emitter;
        let number = |name, position| self.immediate(site, name, position);
        let reduction = name.strip_prefix("vector.reduce.").and_then(Combine::named);
        let result = match (name, site.operands) {
            (_, &[vector]) if let Some(combine) = reduction => self.reduce(combine, None, vector, site),
            (_, &[start, vector]) if let Some(combine) = reduction => self.reduce(combine, Some(start), vector, site),
            ("stepvector", []) => e.lane_numbers(site.result()?),
            ("get.active.lane.mask", &[base, count]) => {
                let left = e.saturating(IntOp::Sub, false, count, base);
                self.first_lanes(site.result()?.lanes, e.resize(left, left.shape.bits().max(32), false))
            }
            ("vector.reverse", &[a]) => e.pick(a, (0..a.shape.lanes).rev()),
            ("vector.extract", &[a, ..]) => {
                let (start, lanes) = (number("pos", 1)?, site.result()?.lanes);
                e.pick(a, (0..lanes).map(|lane| start.saturating_add(lane) % a.shape.lanes))
            }
            ("vector.insert", &[a, part, ..]) => {
                let start = number("pos", 2)?;
                let pick = |lane: u32| {
                    lane.checked_sub(start).filter(|&i| i < part.shape.lanes).map_or(lane, |i| a.shape.lanes + i)
                };
                e.shuffle(a, part, &(0..a.shape.lanes).map(pick).map(Some).collect::<Vec<_>>())
            }
            ("vector.interleave2", &[a, b]) => {
                let lanes = a.shape.lanes;
                e.shuffle(a, b, &(0..2 * lanes).map(|lane| Some(lane % 2 * lanes + lane / 2)).collect::<Vec<_>>())
            }
            ("vector.deinterleave2", &[a]) => {
                return Ok(Some([0, 1].map(|first| e.pick(a, (first..a.shape.lanes).step_by(2)))[..].into()));
            }
            ("matrix.transpose", &[a, ..]) => {
                let (rows, columns) = (number("rows", 1)?, number("columns", 2)?);
                check_matrix(a.shape, rows, columns)?;
                e.pick(a, (0..a.shape.lanes).map(|lane| lane % columns * rows + lane / columns))
            }
            ("matrix.multiply", &[a, b, ..]) => self.multiply_matrices(
                a,
                b,
                [number("lhs_rows", 2)?, number("lhs_columns", 3)?, number("rhs_columns", 4)?],
            )?,
            ("matrix.column.major.load", &[address, stride, ..]) => {
                let (shape, rows, columns) = (site.result()?, number("rows", 3)?, number("columns", 4)?);
                check_matrix(shape, rows, columns)?;
                let address_of = self.strided(address, stride, element_stride(shape));
                e.concatenate(
                    &(0..columns)
                        .map(|column| e.load(shape.with_lanes(rows), address_of(column), 0))
                        .collect::<Vec<_>>(),
                )
            }
            ("masked.load", &[address, mask, ref fallback @ ..]) => {
                let shape = site.result()?;
                e.masked_load(
                    e.register(address),
                    element_stride(shape),
                    mask,
                    fallback.first().copied().unwrap_or(e.zero(shape)),
                )
            }
            ("masked.gather", &[addresses, mask, ref fallback @ ..]) => {
                let fallback = fallback.first().copied().unwrap_or(e.zero(site.result()?));
                e.gather(&mut |lane| e.register(e.lane(addresses, lane)), mask, fallback)
            }
            ("masked.expandload", &[address, mask, fallback]) => {
                e.gather(&mut self.consecutive(address, mask, fallback.shape), mask, fallback)
            }
            _ => return self.vector_store(name, site),
        };
        Ok(Some(smallvec![result]))
    }

    fn vector_store(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let e = &self.emitter;
        match (name, site.operands) {
            ("masked.store", &[value, address, mask]) => {
                e.masked_store(value, e.register(address), element_stride(value.shape), mask)
            }
            ("masked.scatter", &[value, addresses, mask]) => {
                e.scatter(value, &mut |lane| e.register(e.lane(addresses, lane)), mask)
            }
            ("masked.compressstore", &[value, address, mask]) => {
                e.scatter(value, &mut self.consecutive(address, mask, value.shape), mask)
            }
            ("matrix.column.major.store", &[value, address, stride, ..]) => {
                let (rows, columns) = (self.immediate(site, "rows", 4)?, self.immediate(site, "columns", 5)?);
                check_matrix(value.shape, rows, columns)?;
                let address_of = self.strided(address, stride, element_stride(value.shape));
                (0..columns).for_each(|column| {
                    e.store(e.pick(value, column * rows..(column + 1) * rows), address_of(column), 0)
                });
            }
            _ => return Ok(None),
        }
        Ok(Some(smallvec![]))
    }

    /// The addresses that lie `stride` units of `unit` bytes apart.
    fn strided(&self, first: Legal, stride: Legal, unit: u32) -> impl Fn(u32) -> Value {
        let e = &self.emitter;
        let stride = e.resize(stride, 64, true);
        move |index| {
            e.register(e.binary(
                IntOp::Add,
                first,
                e.binary_with(IntOp::Mul, stride, i64::from(index) * i64::from(unit)),
            ))
        }
    }

    /// For each lane in turn, an address that moves on only past the enabled ones.
    fn consecutive(&self, mut next: Legal, mask: Legal, shape: Shape) -> impl FnMut(u32) -> Value {
        let e = &self.emitter;
        move |lane| {
            let step = e.binary_with(IntOp::Mul, e.resize(e.lane(mask, lane), 64, false), element_stride(shape).into());
            let advanced = e.binary(IntOp::Add, next, step);
            e.register(std::mem::replace(&mut next, advanced))
        }
    }

    /// The mask of the lanes below `count`, which has at least 32 bits.
    fn first_lanes(&self, lanes: u32, count: Legal) -> Legal {
        let e = &self.emitter;
        let count = e.resize(e.binary_with(IntOp::UMin, count, lanes.into()), 32, false);
        e.compare(IntCC::SignedLessThan, e.lane_numbers(Shape::I32.with_lanes(lanes)), e.splat(count, lanes))
    }

    fn reduce(&self, combine: Combine, start: Option<Legal>, vector: Legal, site: Site<'_>) -> Legal {
        let e = &self.emitter;
        let total = match (combine, start) {
            (Combine::Float(FloatOp::Add | FloatOp::Mul), Some(start))
                if !self.has_fast_math(site.op, FastMath::REASSOC) =>
            {
                return (0..vector.shape.lanes)
                    .fold(start, |total, lane| self.combine(combine, total, e.lane(vector, lane)));
            }
            (Combine::Int(op), _) => e.reduce_ints(op, vector),
            _ => e.reduce(vector, &|a, b| self.combine(combine, a, b)),
        };
        start.map_or(total, |start| self.combine(combine, start, total))
    }

    /// Both matrices and the result are column-major.
    fn multiply_matrices(&self, a: Legal, b: Legal, [rows, inner, columns]: [u32; 3]) -> Result<Legal, Refusal> {
        let e = &self.emitter;
        check_matrix(a.shape, rows, inner)?;
        check_matrix(b.shape, inner, columns)?;
        let (add, multiply) = if a.shape.is_int() {
            (Combine::Int(IntOp::Add), Combine::Int(IntOp::Mul))
        } else {
            (Combine::Float(FloatOp::Add), Combine::Float(FloatOp::Mul))
        };
        let left: Vec<Legal> = (0..inner).map(|k| e.pick(a, k * rows..(k + 1) * rows)).collect();
        let product = |column: u32, k: u32| {
            self.combine(multiply, left[k as usize], e.splat(e.lane(b, column * inner + k), rows))
        };
        let column = |column| (1..inner).fold(product(column, 0), |sum, k| self.combine(add, sum, product(column, k)));
        Ok(e.concatenate(&(0..columns).map(column).collect::<Vec<_>>()))
    }

    /// The `vp` intrinsics, which end with a mask and a number of lanes.
    pub(super) fn predicated(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let e = &self.emitter;
        let within = |mask: Legal, count| e.binary(IntOp::And, self.first_lanes(mask.shape.lanes, count), mask);
        if let ("select" | "merge", &[mask, a, b, count]) = (name, site.operands) {
            return Ok(Some(smallvec![e.select(within(mask, count), a, b)]));
        }
        let &[ref operands @ .., mask, count] = site.operands else { return Ok(None) };
        let mask = within(mask, count);
        let result = match (name, operands) {
            ("load", &[address]) => {
                return self.vector_intrinsic("masked.load", Site { operands: &[address, mask], ..site });
            }
            ("store", &[value, address]) => {
                return self.vector_store("masked.store", Site { operands: &[value, address, mask], ..site });
            }
            ("strided.load", &[address, stride]) => {
                e.gather(&mut self.strided(address, stride, 1), mask, e.zero(site.result()?))
            }
            ("strided.store", &[value, address, stride]) => {
                e.scatter(value, &mut self.strided(address, stride, 1), mask);
                return Ok(Some(smallvec![]));
            }
            (_, &[start, vector]) if let Some(combine) = name.strip_prefix("reduce.").and_then(Combine::named) => {
                // A disabled lane holds what changes nothing. Where repeating an operand does not, the start will do.
                let neutral = match combine {
                    Combine::Int(IntOp::Add | IntOp::Xor) => e.zero(vector.shape),
                    Combine::Int(IntOp::Mul) => e.int(vector.shape, 1),
                    Combine::Float(FloatOp::Add) => e.float(vector.shape, -0.0),
                    Combine::Float(FloatOp::Mul) => e.float(vector.shape, 1.0),
                    _ => e.splat(start, vector.shape.lanes),
                };
                self.reduce(combine, Some(start), e.select(mask, vector, neutral), site)
            }
            // The other lanes' results are poison, so they are computed too; but they must not trap.
            ("sdiv" | "udiv" | "srem" | "urem", &[a, b]) => {
                let operands = &[a, e.select(mask, b, e.int(b.shape, 1))];
                return Ok(self.instruction(name, Site { operands, ..site })?.map(|result| smallvec![result]));
            }
            _ => match self.instruction(name, Site { operands, ..site })? {
                Some(result) => result,
                None => return self.intrinsic(name, Site { operands, ..site }),
            },
        };
        Ok(Some(smallvec![result]))
    }
}

fn check_matrix(shape: Shape, rows: u32, columns: u32) -> Result<(), Refusal> {
    if rows.checked_mul(columns) == Some(shape.lanes) {
        return Ok(());
    }
    Err(format!("describes a matrix of {rows} rows and {columns} columns, but its vector has {} elements", shape.lanes))
}
