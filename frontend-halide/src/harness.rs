//! A `main` that runs a pipeline on made-up inputs, and prints a checksum and the time.

use std::cell::RefCell;
use std::rc::Rc;

use terrace_dialects::arith::{self, Constant};
use terrace_dialects::{func, memref, scf, vector};
use terrace_ir::{self as ir, Builder, Loc, Result, Value, bail};

use crate::lower::{Buffer, Dimension, Fields, Number};
use crate::pipeline::{Given, Pipeline};
use crate::signature::Argument;
use crate::{Kind, Type};

/// The time is that of the fastest of so many calls.
const CALLS: i64 = 20;

/// The extent of a dimension that the size does not reach, which is usually that of the colours.
const CHANNELS: u32 = 3;

/// What a generated `main` calls the pipeline with.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Main {
    /// The extents of the buffers, in Halide's order. Each buffer grows to what the pipeline needs of it.
    pub size: Vec<u32>,
    /// Other extents for the buffers with these names.
    pub sizes: Vec<(String, Vec<u32>)>,
    /// The values of scalar parameters. The others are 1.
    pub values: Vec<(String, f64)>,
}

impl Main {
    pub(crate) fn define(&self, pipeline: &Pipeline<'_>, b: &mut Builder<'_>) -> Result<()> {
        let (ctx, loc) = (b.ctx, pipeline.function.loc);
        let is_buffer = |name: &str| pipeline.arguments.iter().find(|x| x.name == name).map(|x| x.ty.rank.is_some());
        if let Some((name, _)) = self.sizes.iter().find(|(name, _)| is_buffer(name).is_none()) {
            bail!(loc, "a size is given for '{name}', but the pipeline has no such argument");
        }
        if let Some((name, _)) = self.values.iter().find(|(name, _)| is_buffer(name) != Some(false)) {
            bail!(loc, "a value is given for '{name}', but the pipeline has no such scalar");
        }
        if let Some((name, _)) = self.sizes.iter().find(|(name, _)| is_buffer(name) == Some(false)) {
            bail!(loc, "a size is given for '{name}', but that is a scalar");
        }
        let shapes = self.shapes(pipeline, b.ctx)?;
        func::Func::declare(b, "rtclock", ctx.function_type(&[], &[ir::Type::F64]));
        let mut outcome = Ok(());
        func::Func::define(b, "main", ctx.function_type(&[], &[]), |b, _| {
            outcome = self.run(pipeline, &shapes, b);
            func::Return::build(b, &[]);
        });
        outcome
    }

    fn scalar(&self, Argument { name, loc, ty }: &Argument<'_>, b: &mut Builder<'_>) -> Result<Number> {
        let (ty, value) = (ty.element, self.values.iter().rfind(|(given, _)| given == name).map_or(1.0, |x| x.1));
        if ty.is_float() {
            return Ok(Number::float(ty, value, b));
        }
        if value.fract() != 0.0 || !(ty.range().0..=ty.range().1).contains(&(value as i128)) {
            bail!(*loc, "'{name}' is given {value}, which is not a value of the type '{ty}'");
        }
        Ok(Number::int(ty, value as i128, b))
    }

    /// Each argument's extents, from the pipeline's own bounds query. On constants, lowering that leaves constants.
    fn shapes(&self, pipeline: &Pipeline<'_>, ctx: &ir::Context) -> Result<Vec<Vec<i64>>> {
        let own_size = |name: &str| self.sizes.iter().rfind(|(given, _)| given == name).map(|(_, size)| size);
        let first_guess = |argument: &Argument<'_>| {
            let size = own_size(argument.name).unwrap_or(&self.size);
            Vec::from_iter((0..argument.ty.rank.unwrap_or(0)).map(|dim| {
                let required = pipeline.facts.required(argument.name, &format!("extent.{dim}"));
                required.unwrap_or_else(|| size.get(dim).copied().unwrap_or(CHANNELS).into())
            }))
        };
        let mut shapes = Vec::from_iter(pipeline.arguments.iter().map(first_guess));
        // The outputs settle first, and then the inputs for them.
        for settles_outputs in [true, false] {
            let mut scratch = ir::builtin::Module::new_body(Loc::UNKNOWN);
            let b = &mut Builder::at_root(ctx, &mut scratch);
            let query = |(argument, shape): (&Argument<'_>, &Vec<i64>)| {
                let Some(rank) = argument.ty.rank else { return self.scalar(argument, b).map(Given::Scalar) };
                let dimension = |&extent: &i64| Dimension { min: 0.into(), extent: extent.into(), stride: 1.into() };
                let fields = Fields::Query(RefCell::new(shape.iter().map(dimension).collect()));
                Ok(Given::Buffer(Rc::new(Buffer { element: argument.ty.element, rank, fields })))
            };
            let given = pipeline.arguments.iter().zip(&shapes).map(query).collect::<Result<Vec<_>>>()?;
            if !pipeline.facts.answers_queries() {
                break;
            }
            pipeline.lower(&given, b)?;
            for ((argument, shape), given) in pipeline.arguments.iter().zip(&mut shapes).zip(&given) {
                if let Given::Buffer(buffer) = given
                    && let Fields::Query(needed) = &buffer.fields
                    && pipeline.facts.is_output(argument.name) == settles_outputs
                    && own_size(argument.name).is_none()
                {
                    for (extent, needed) in shape.iter_mut().zip(&*needed.borrow()) {
                        *extent = match settles_outputs {
                            true => needed.extent.known().unwrap_or(*extent),
                            false => needed.min.plus(&needed.extent).known().unwrap_or(0).max(*extent),
                        };
                    }
                }
            }
        }
        Ok(shapes)
    }

    fn run(&self, pipeline: &Pipeline<'_>, shapes: &[Vec<i64>], b: &mut Builder<'_>) -> Result<()> {
        let (ctx, mut values, mut outputs) = (b.ctx, Vec::new(), Vec::new());
        for (seed, (argument, shape)) in (1..).zip(pipeline.arguments.iter().zip(shapes)) {
            if argument.ty.rank.is_none() {
                values.push(self.scalar(argument, b)?.value);
                continue;
            }
            let count = shape.iter().try_fold(1i64, |count, &extent| count.checked_mul(extent).filter(|_| extent >= 0));
            if count.is_none_or(|count| count > i32::MAX.into()) {
                bail!(argument.loc, "'{}' cannot have the extents {shape:?}", argument.name);
            }
            let (element, is_output) = (argument.ty.element, pipeline.facts.is_output(argument.name));
            let shape = Vec::from_iter(shape.iter().rev().copied());
            let array = memref::Alloc::emit(b, ctx.memref_type(&shape, element.in_ir(ctx), None, None), &[], &[]);
            for_each_element(&shape, &[], &[], b, &mut |at, position, _, b| {
                let value = if is_output { Number::int(element, 0, b) } else { noise(element, position, seed, b) };
                memref::Store::build(b, value.value, array, at);
                Vec::new()
            });
            outputs.extend(is_output.then_some((argument, array, shape)));
            values.push(memref::Cast::emit(b, pipeline.facts.type_in_ir(ctx, argument), array));
        }

        let call = |b: &mut Builder<'_>| func::Call::build(b, &[], &values, ctx.name(&pipeline.function.name));
        call(b);
        for (argument, array, shape) in outputs {
            let total = checksum(array, argument.ty.element, &shape, b);
            print(&format!("checksum of {}: ", argument.name), total, b);
        }
        let now = |b: &mut Builder<'_>| {
            let call = func::Call::build(b, &[ir::Type::F64], &[], ctx.name("rtclock"));
            Number { value: b.result(call.0, 0), ty: Type::F64 }
        };
        let (bounds, slowest) = ([0, CALLS, 1].map(|n| Constant::index(b, n)), Number::float(Type::F64, f64::MAX, b));
        let calls = scf::For::define(b, bounds, &[slowest.value], |b, _, best| {
            let start = now(b);
            call(b);
            [now(b).sub(start, b).min(slowest.with(best[0]), b).value]
        });
        let milliseconds = slowest.with(b.result(calls.0, 0)).mul(slowest.like(1000, b), b);
        print("milliseconds: ", milliseconds.value, b);
        Ok(())
    }
}

/// Gets the indices, the position in row-major order and the carried values, and gives the next carried values.
type Visit<'a> = dyn FnMut(&[Value], Number, &[Value], &mut Builder<'_>) -> Vec<Value> + 'a;

fn for_each_element(
    shape: &[i64],
    outer: &[Value],
    carried: &[Value],
    b: &mut Builder<'_>,
    visit: &mut Visit<'_>,
) -> Vec<Value> {
    let Some(&extent) = shape.get(outer.len()) else {
        let position = outer.iter().zip(shape).fold(Number::int(Type::U32, 0, b), |position, (&index, &extent)| {
            let index = position.with(arith::IndexCast::emit(b, ir::Type::I32, index));
            position.mul(position.like(extent.into(), b), b).add(index, b)
        });
        return visit(outer, position, carried, b);
    };
    let bounds = [0, extent, 1].map(|n| Constant::index(b, n));
    let op = scf::For::define(b, bounds, carried, |b, index, carried| {
        for_each_element(shape, &[outer, &[index]].concat(), carried, b, visit)
    });
    b.results(op.0).collect()
}

/// A byte that looks random; as a float, that many 256ths.
fn noise(ty: Type, position: Number, seed: i128, b: &mut Builder<'_>) -> Number {
    let golden = position.like(0x9E37_79B1, b);
    let mixed = position.add(position.like(seed << 24, b), b).mul(golden, b);
    let byte = mixed.xor(mixed.shr_by(15, b), b).mul(golden, b).shr_by(24, b).cast(ty, b);
    if ty.is_float() { byte.div(byte.like(256, b), b) } else { byte }
}

/// The sum of the elements, each times a weight from 1 to 16 that goes by its position.
fn checksum(array: Value, element: Type, shape: &[i64], b: &mut Builder<'_>) -> Value {
    let zero = Number::int(Type::scalar(if element.is_float() { Kind::Float } else { Kind::Int }, 64), 0, b);
    for_each_element(shape, &[], &[zero.value], b, &mut |at, position, total, b| {
        let value = Number { value: memref::Load::emit(b, array, at), ty: element }.cast(zero.ty, b);
        let weight = position.and(position.like(15, b), b).add(position.like(1, b), b).cast(zero.ty, b);
        vec![zero.with(total[0]).add(value.mul(weight, b), b).value]
    })[0]
}

fn print(label: &str, value: Value, b: &mut Builder<'_>) {
    let (ctx, text) = (b.ctx, vector::Print::build(b, None));
    text.set_string_literal(ctx, b, Some(ctx.name(label)));
    vector::Print::build(b, Some(value));
}
