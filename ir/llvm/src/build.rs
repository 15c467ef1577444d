//! Short ways to create the ops whose own builders need types or attributes worked out first.

use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;

use crate::ops::aggregates::shuffled_type;
use crate::*;

/// An integer constant.
pub fn int(b: &mut Builder<'_>, ty: Type, value: i64) -> Value {
    Constant::emit(b, ty, b.ctx.int(ty, value))
}

/// An integer constant whose attribute is an `index`, as lowerings write sizes and offsets.
pub fn index(b: &mut Builder<'_>, ty: Type, value: i64) -> Value {
    Constant::emit(b, ty, b.ctx.int(Type::INDEX, value))
}

/// A float constant.
pub fn float(b: &mut Builder<'_>, ty: Type, value: f64) -> Value {
    Constant::emit(b, ty, b.ctx.float(ty, value))
}

/// A member of a struct or an array.
///
/// # Panics
/// If the container has nothing at `position`.
#[track_caller]
pub fn extract_value(b: &mut Builder<'_>, container: Value, position: &[i64]) -> Value {
    let ty = member_type(b.ctx, b.type_of(container), position).expect("the container has no member at the position");
    ExtractValue::emit(b, ty, container, position)
}

/// A literal struct of the values.
pub fn pack(b: &mut Builder<'_>, values: &[Value]) -> Value {
    let ty = StructType::literal(b.ctx, &b.types_of(values));
    let empty = Poison::emit(b, ty);
    (0..).zip(values).fold(empty, |packed, (index, &value)| InsertValue::emit(b, packed, value, &[index]))
}

/// Elements of two vectors of one type.
///
/// # Panics
/// If they are not vectors of one dimension, or the mask is empty.
#[track_caller]
pub fn shuffle(b: &mut Builder<'_>, first: Value, second: Value, mask: &[i64]) -> Value {
    let ty = shuffled_type(b.ctx, b.type_of(first), mask.len()).expect("a shuffle needs vectors and a mask");
    ShuffleVector::emit(b, ty, first, second, mask)
}

/// An address computation over elements of a type, whose result has the type of `base`.
pub fn gep(b: &mut Builder<'_>, element: Type, base: Value, indices: &[GepIndex], flags: GepFlags) -> Value {
    gep_of_type(b, b.type_of(base), element, base, indices, flags)
}

/// As [`gep`], for a vector of addresses from one base.
pub fn gep_of_type(
    b: &mut Builder<'_>,
    ty: Type,
    element: Type,
    base: Value,
    indices: &[GepIndex],
    flags: GepFlags,
) -> Value {
    let (ctx, mut dynamic) = (b.ctx, SmallVec::<[Value; 4]>::new());
    let raw = indices.iter().map(|&index| match index {
        GepIndex::Constant(index) => index.into(),
        GepIndex::Value(index) => {
            dynamic.push(index);
            Gep::DYNAMIC
        }
    });
    let raw: SmallVec<[i64; 4]> = raw.collect();
    let gep = Gep::build(b, ty, base, &dynamic, &raw);
    gep.set_elem_type(ctx, b, Some(element));
    if !flags.is_empty() {
        gep.set_no_wrap_flags(ctx, b, flags);
    }
    gep.res(b)
}

/// Stack space for `count` elements, as a pointer of the type `pointer`.
pub fn alloca(b: &mut Builder<'_>, pointer: Type, element: Type, count: Value, alignment: Option<i64>) -> Value {
    let (ctx, alloca) = (b.ctx, Alloca::build(b, pointer, count));
    alloca.set_elem_type(ctx, b, Some(element));
    alloca.set_alignment(ctx, b, alignment.filter(|&alignment| alignment != 0));
    alloca.res(b)
}

/// A call of a function by name. One of a variadic function also needs [`Call::set_var_callee_type`].
pub fn call(b: &mut Builder<'_>, callee: Name, result: Option<Type>, arguments: &[Value]) -> Call {
    let (ctx, call) = (b.ctx, Call::build(b, result, arguments, &[]));
    call.set_callee(ctx, b, Some(callee));
    call
}

/// A call of the function that `pointer` points to.
pub fn call_indirect(b: &mut Builder<'_>, pointer: Value, result: Option<Type>, arguments: &[Value]) -> Call {
    let operands: SmallVec<[Value; 8]> = std::iter::once(pointer).chain(arguments.iter().copied()).collect();
    Call::build(b, result, &operands, &[])
}

/// The declaration of a function with a fixed number of parameters; a `result` of None is void.
pub fn declare(b: &mut Builder<'_>, name: &str, result: Option<Type>, params: &[Type]) -> Func {
    Func::build(b, b.ctx.name(name), FuncType(FuncType::of(b.ctx, result, params)))
}

/// A function whose entry block `fill` fills in, given its arguments.
pub fn define(b: &mut Builder<'_>, name: &str, ty: FuncType, fill: impl FnOnce(&mut Builder<'_>, &[Value])) -> Func {
    let function = Func::build(b, b.ctx.name(name), ty);
    b.inside(function, |b| b.with_new_block(Func(b.root()).body(b), ty.params(b.ctx), fill));
    function
}

/// A switch. Each case is a constant of the value's type, a block, and the operands for that block.
pub fn switch(
    b: &mut Builder<'_>,
    value: Value,
    default: (Block, &[Value]),
    cases: &[(Attr, Block, &[Value])],
) -> Switch {
    let (ctx, ty) = (b.ctx, b.type_of(value));
    let (values, blocks): (Vec<_>, Vec<_>) = cases.iter().map(|case| (case.0, case.1)).unzip();
    let counts: Vec<_> = cases.iter().map(|case| case.2.len() as i64).collect();
    let operands: Vec<_> = cases.iter().flat_map(|case| case.2).copied().collect();
    let switch = Switch::build(b, value, default.1, &operands, &counts, default.0, &blocks);
    let values = (!values.is_empty()).then(|| ctx.dense(ctx.vector_type(&[values.len() as i64], ty), &values));
    switch.set_case_values(ctx, b, values);
    switch
}
