//! Constants, and the choice between two values: the ops that take every type.

use std::fmt::Write;

use terrace_ir::decl::prelude::*;

use super::DIALECT;
use crate::ub;

ops! {
    /// An integer, a float, or a vector or tensor of them, known when the program is compiled.
    Constant = "arith.constant" {
        results: { result = same(value) },
        attrs: { value: TypedAttr },
        traits: [CONSTANT, PURE],
        format: "%attrs $value",
        verify: verify_constant,
        result_name: name_constant,
    }

    /// One of two values, by a condition. A vector or tensor of conditions chooses each element.
    Select = "arith.select" {
        operands: { condition: BOOL_LIKE, true_value: ANY, false_value = same(true_value) },
        results: { result = same(true_value) },
        traits: [PURE, ELEMENTWISE],
        format: " $condition, $true_value, $false_value%attrs : %SELECT_TYPES(condition, true_value)",
        verify: verify_select,
        fold: super::fold::select::select,
    }
}

impl Constant {
    /// Builds a constant of the type `index`.
    pub fn index(b: &mut Builder<'_>, value: i64) -> Value {
        Self::int(b, Type::INDEX, value)
    }

    /// Builds a constant of the type `i1`.
    pub fn bool(b: &mut Builder<'_>, value: bool) -> Value {
        Self::emit(b, value.into())
    }

    /// An integer or `index`, or a vector or tensor filled with it.
    pub fn int(b: &mut Builder<'_>, ty: Type, value: i64) -> Value {
        let ctx = b.ctx;
        Self::emit(b, ctx.splat(ty, ctx.int(ty.element_or_self(ctx), value)))
    }

    /// The float nearest to `value`, or a vector or tensor filled with it.
    pub fn float(b: &mut Builder<'_>, ty: Type, value: f64) -> Value {
        let ctx = b.ctx;
        Self::emit(b, ctx.splat(ty, ctx.float(ty.element_or_self(ctx), value)))
    }

    /// The zero of an integer, `index` or float type, or of a vector or tensor of them.
    pub fn zero(b: &mut Builder<'_>, ty: Type) -> Value {
        if scalar_of(b.ctx, ty).is_float(b.ctx) { Self::float(b, ty, 0.0) } else { Self::int(b, ty, 0) }
    }

    /// The op for what a fold gave: this one or `ub.poison`. Dialects with no constant of their own use it too.
    pub fn materialize(b: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
        if ub::is_poison(b.ctx, value) {
            return Some(ub::Poison::emit(b, ty));
        }
        (value.ty(b.ctx) == Some(ty) && fault_in(b.ctx, value).is_none()).then(|| Self::emit(b, value))
    }
}

/// Why no constant op can hold this value.
fn fault_in(ctx: &Context, value: Attr) -> Option<&'static str> {
    match *value.kind(ctx) {
        AttrKind::Int(ty, _) if ty == Type::INDEX || ty.is_signless_int(ctx) => None,
        AttrKind::Int(..) => Some("needs a signless integer type, such as 'i32'"),
        AttrKind::Float(..) => None,
        _ if !value.is_elements(ctx) => Some("needs an integer, a float, or the elements of a vector or tensor"),
        _ => (value.ty(ctx)?.as_vector(ctx)?.is_scalable() && value.as_splat(ctx).is_none())
            .then_some("needs all elements of a scalable vector to be equal, since their number is not known"),
    }
}

fn verify_constant(ctx: &Context, body: &Body, op: Constant) -> Result<()> {
    fault_in(ctx, op.value(ctx, body)).map_or(Ok(()), |fault| Err(body.error(op, fault)))
}

fn name_constant(ctx: &Context, body: &Body, op: Op, _: usize, out: &mut String) {
    match body.property(op, 0).map(|value| value.kind(ctx)) {
        Some(AttrKind::Int(Type::I1, value)) => out.push_str(if value.is_zero() { "false" } else { "true" }),
        Some(AttrKind::Int(ty, value)) => {
            out.push('c');
            value.write_literal(true, out);
            if let Some(width) = ty.int_width(ctx) {
                let _ = write!(out, "_i{width}");
            }
        }
        _ => out.push_str("cst"),
    }
}

/// The type of the values, after that of the condition unless that is `i1`.
const SELECT_TYPES: Directive = Directive {
    parse: |p, fields, members| {
        let first = p.ty()?;
        let second = p.after(",", Parser::ty)?;
        fields.add_type(members[0], if second.is_some() { first } else { Type::I1 });
        fields.add_type(members[1], second.unwrap_or(first));
        Ok(())
    },
    print: |p, body, op, _| {
        let skipped = usize::from(body.type_of(Select(op).condition(body)) == Type::I1);
        p.types_of(body, &body.operands(op)[skipped..2]);
    },
};

fn verify_select(ctx: &Context, body: &Body, op: Select) -> Result<()> {
    let (condition, result) = (body.type_of(op.condition(body)), body.type_of(op.result(body)));
    ensure!(
        condition == Type::I1 || Some(condition) == bool_like(ctx, result),
        body,
        op,
        "needs its condition to be i1, alone or in the shape of '{}', not '{}'",
        result.display(ctx),
        condition.display(ctx)
    );
    Ok(())
}
