//! `--convert-linalg-to-runtime`: contractions and convolutions become calls of Terrace's runtime.
//!
//! The runtime gets the size of each loop, and how far a step of it moves in each operand. That describes any linear
//! indexing of any strided memrefs, and lets the runtime see for itself whether the operands overlap.

use smallvec::SmallVec;
use terrace_dialect_llvm::{self as llvm, GepFlags, GepIndex, PointerType, build};
use terrace_dialects::linalg::LoopNest;
use terrace_dialects::mixed::{Extent, Extents};
use terrace_dialects::{affine, arith, func, memref};
use terrace_ir::affine::AffineExpr;
use terrace_ir::interfaces::{IteratorKind, Structured};
use terrace_ir::{Body, Builder, Context, Op, Type, Value};

use super::{rewrite_each, size_of};
use crate::{PassContext, PassDef, pass};

/// The runtime's sums are those of loops below the same number.
const LEAST_PRODUCTS: i64 = 40_000;

/// A thinner matrix leaves most of the GEMM's kernel idle.
const LEAST_SIDE: i64 = 12;

/// From this length it pays to split a sum among the lanes of wide vectors.
const LEAST_ROW: i64 = 128;

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-linalg-to-runtime",
    doc: "Lowers contractions and convolutions on memrefs of f32 or f64 to calls of Terrace's runtime, unless they are small",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            rewrite_each(cx.ctx, body, |b, op| {
                Contraction::of(b.ctx, b, op).into_iter().for_each(|contraction| contraction.lower(cx, b));
                Ok(())
            })
            .map(drop)
        })
    },
};

/// The numbers of the two inputs, if the op has a reduction and its block only adds their product to its one init.
pub(crate) fn factors(body: &Body, nest: &LoopNest<'_>) -> Option<[usize; 2]> {
    let block = Structured::block(body, nest.op);
    let (&[sum], elements) = (nest.yielded(body), body.arguments(block)) else { return None };
    (nest.iterators.contains(&IteratorKind::Reduction) && body.ops(block).count() == 3).then_some(())?;
    let product = match *body.operands(body.defined_by::<arith::AddF>(sum)?.0) {
        [old, product] | [product, old] if old == elements[nest.input_count] => product,
        _ => return None,
    };
    let product = body.defined_by::<arith::MulF>(product)?.0;
    let input = |side| elements[..nest.input_count].iter().position(|&element| element == body.operand(product, side));
    Some([input(0)?, input(1)?])
}

struct Contraction<'c> {
    nest: LoopNest<'c>,
    element: Type,
    /// The output and the two factors.
    operands: [Operand; 3],
    /// The loops that may have more than one iteration.
    loops: SmallVec<[usize; 8]>,
}

struct Operand {
    memref: Value,
    /// For each dimension, each loop's coefficient in its index, and then the constant.
    indices: Vec<Vec<i64>>,
}

impl Operand {
    fn of(ctx: &Context, body: &Body, nest: &LoopNest<'_>, number: usize) -> Option<Self> {
        let (memref, map) = (nest.operands[number], nest.maps[number]);
        let ty = body.type_of(memref);
        ty.as_memref(ctx).filter(|_| ty.memory_space(ctx).is_none())?.strided(ctx)?;
        let indices = map.results.iter().map(|index| index.coefficients(map.dims, 0)).collect::<Option<_>>()?;
        Some(Self { memref, indices })
    }

    /// The sum of each dimension's stride times this column of its index, and of `start`.
    fn distance(&self, b: &mut Builder<'_>, strides: &[Extent], column: usize, start: Extent) -> Value {
        let terms = self.indices.iter().zip(0..).map(|(index, dim)| AffineExpr::Symbol(dim) * index[column]);
        let sum = terms.fold(AffineExpr::Symbol(strides.len() as u32), |sum, term| sum + term);
        let symbols: Extents = strides.iter().copied().chain([start]).collect();
        affine::Apply::emit_folded(b, &sum, &symbols).into_value(b)
    }
}

impl<'c> Contraction<'c> {
    fn of(ctx: &'c Context, body: &Body, op: Op) -> Option<Self> {
        let nest = LoopNest::of(ctx, body, op)?;
        let ([a, b], element) = (factors(body, &nest)?, body.type_of(nest.yielded(body)[0]));
        let operand = |number| Operand::of(ctx, body, &nest, number);
        let operands = [operand(nest.input_count)?, operand(a)?, operand(b)?];
        let size = |index| nest.static_size(ctx, body, index);
        let loops: SmallVec<[usize; 8]> = (0..nest.iterators.len()).filter(|&index| size(index) != Some(1)).collect();
        let contraction = Self { nest, element, operands, loops };
        ([Type::F32, Type::F64].contains(&element) && contraction.pays(ctx, body)).then_some(contraction)
    }

    /// Whether the runtime is faster than loops, which are compiled for their sizes. An unknown size counts as large.
    fn pays(&self, ctx: &Context, body: &Body) -> bool {
        let size = |index| self.nest.static_size(ctx, body, index).unwrap_or(i64::MAX);
        let moved = |index: usize| self.operands.each_ref().map(|it| it.indices.iter().any(|terms| terms[index] != 0));
        let count = |is_counted: fn([bool; 3]) -> bool| {
            let counted = self.loops.iter().filter(|&&index| is_counted(moved(index)));
            counted.fold(1, |count: i64, &index| count.saturating_mul(size(index)))
        };
        let (rows, columns) =
            (count(|moved| moved == [true, true, false]), count(|moved| moved == [true, false, true]));
        let (sums, depth) = (count(|[out, ..]| out), count(|[out, ..]| !out));
        let is_matrix_product = rows.min(columns).min(depth) >= LEAST_SIDE
            && rows.saturating_mul(columns).saturating_mul(depth) >= LEAST_PRODUCTS;
        let is_long_row = |&index: &usize| {
            let is_along_rows = |factor: &Operand| factor.indices.last().is_some_and(|terms| terms[index] == 1);
            !moved(index)[0] && size(index) >= LEAST_ROW && self.operands[1..].iter().all(is_along_rows)
        };
        // A lone sum needs no threads, so an object that has one can do without the runtime.
        let has_long_sums =
            sums > 1 && sums.saturating_mul(depth) >= LEAST_PRODUCTS && self.loops.iter().any(is_long_row);
        is_matrix_product || has_long_sums
    }

    fn lower(&self, cx: &mut PassContext<'_>, b: &mut Builder<'_>) {
        let (ctx, nest, mut arguments) = (b.ctx, &self.nest, Vec::new());
        let strides = self.operands.each_ref().map(|operand| {
            let parts = memref::ExtractStridedMetadata::of(b, operand.memref);
            let layout = parts.layout(ctx, b);
            let offset = operand.distance(b, &layout.strides, nest.iterators.len(), layout.offsets[0]);
            arguments.extend([parts.base_buffer(b), offset]);
            layout.strides
        });
        for &index in &self.loops {
            let (operand, dim) = nest.dims_of_loop(index).next().expect("a loop has a size; verify the IR first");
            arguments.push(size_of(b, nest.operands[operand], dim).into_value(b));
            for (operand, strides) in self.operands.iter().zip(&strides) {
                arguments.push(operand.distance(b, strides, index, 0.into()));
            }
        }
        let element = self.element.display(ctx);
        let callee = format!("terrace_contract_{element}");
        let caller = format!("terrace.contract_{element}_{}", self.loops.len());
        let (pointer, ty) = (PointerType::opaque(ctx), ctx.function_type(&b.types_of(&arguments), &[]));
        cx.declare(ctx.name(&callee), |b| {
            build::declare(b, &callee, None, &[pointer, pointer, pointer, pointer, Type::I64]);
        });
        cx.declare(ctx.name(&caller), |b| {
            let function = func::Func::define(b, &caller, ty, |b, arguments| call(b, &callee, self.element, arguments));
            b.set_attr(ctx, function.0, "sym_visibility", Some(ctx.string("private")));
        });
        func::Call::build(b, &[], &arguments, ctx.name(&caller));
        b.erase(nest.op);
    }
}

/// The body of a function that takes a buffer and an offset for each operand, and then four numbers for each loop. The
/// table of those is on that function's stack, and so takes none in a loop, a thread's task or a coroutine.
fn call(b: &mut Builder<'_>, callee: &str, element: Type, arguments: &[Value]) {
    let (pointer, (buffers, numbers)) = (PointerType::opaque(b.ctx), arguments.split_at(6));
    let mut passed = Vec::new();
    for buffer in buffers.chunks(2) {
        let start = memref::ExtractAlignedPointerAsIndex::emit(b, buffer[0]);
        let [start, offset] = [start, buffer[1]].map(|index| arith::IndexCast::emit(b, Type::I64, index));
        let start = llvm::IntToPtr::emit(b, pointer, start);
        passed.push(build::gep(b, element, start, &[GepIndex::Value(offset)], GepFlags::NONE));
    }
    let length = build::int(b, Type::I64, numbers.len() as i64);
    let table = build::alloca(b, pointer, Type::I64, length, None);
    for (&number, position) in numbers.iter().zip(0i32..) {
        let number = arith::IndexCast::emit(b, Type::I64, number);
        let place = build::gep(b, Type::I64, table, &[position.into()], GepFlags::NONE);
        llvm::Store::build(b, number, place);
    }
    passed.extend([table, build::int(b, Type::I64, numbers.len() as i64 / 4)]);
    build::call(b, b.ctx.name(callee), None, &passed);
    func::Return::build(b, &[]);
}
