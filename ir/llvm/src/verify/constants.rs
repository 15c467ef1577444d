//! Checks of constants and of the addresses of symbols.

use super::{check_type, referenced};
use crate::ops::prelude::*;
use crate::*;

/// The scalar inside nested arrays and vectors, how many there are, and whether any vector is scalable.
fn flatten(ctx: &Context, mut ty: Type) -> (Type, u64, bool) {
    let (mut count, mut is_scalable) = (1_u64, false);
    loop {
        let (length, element) = match (ArrayType::cast(ctx, ty), ty.as_vector(ctx)) {
            (Some(array), _) => (array.count(ctx), array.element(ctx)),
            (_, Some(vector)) => (ty.element_count(ctx).unwrap_or(0), vector.element),
            _ => return (ty, count, is_scalable),
        };
        is_scalable |= ty.is_scalable(ctx);
        (count, ty) = (count.saturating_mul(length), element);
    }
}

/// Whether a number of the type `own` can be a value of `ty`. A float may be held in an integer of its width.
fn scalar_fits(ctx: &Context, own: Type, ty: Type) -> bool {
    match *own.kind(ctx) {
        TypeKind::Float(kind) => own == ty || ty.int_width(ctx) == Some(kind.width()),
        TypeKind::Complex(part) => StructType::cast(ctx, ty).is_some_and(|pair| pair.fields(ctx) == [part, part]),
        _ => ty.int_width(ctx).is_some(),
    }
}

fn is_placeholder(ctx: &Context, value: Attr) -> bool {
    ZeroAttr::cast(ctx, value).is_some() || UndefAttr::cast(ctx, value).is_some()
}

fn is_text_of(ctx: &Context, text: Name, ty: Type) -> bool {
    ArrayType::cast(ctx, ty)
        .is_some_and(|array| array.element(ctx) == Type::I8 && array.count(ctx) == text.as_bytes(ctx).len() as u64)
}

fn fits(ctx: &Context, value: Attr, ty: Type) -> bool {
    match value.kind(ctx) {
        &(AttrKind::Int(own, _) | AttrKind::Float(own, _)) => scalar_fits(ctx, own, ty),
        AttrKind::String(_) => value.as_name(ctx).is_some_and(|text| is_text_of(ctx, text, ty)),
        AttrKind::Array(items) => match (StructType::cast(ctx, ty), ArrayType::cast(ctx, ty)) {
            (Some(record), _) => {
                let is_field =
                    |(item, &field): (&Attr, _)| item.ty(ctx) == Some(field) && field.scalar_width(ctx).is_some();
                items.len() == record.fields(ctx).len() && items.iter().zip(record.fields(ctx)).all(is_field)
            }
            (_, Some(array)) => {
                let element = array.element(ctx);
                let is_item = |&item: &Attr| is_placeholder(ctx, item) || fits(ctx, item, element);
                StructType::cast(ctx, flatten(ctx, element).0).is_some()
                    && items.len() as u64 == array.count(ctx)
                    && items.iter().all(is_item)
            }
            _ => false,
        },
        _ => value.ty(ctx).filter(|_| value.is_elements(ctx)).is_some_and(|shaped| {
            let (scalar, count, is_scalable) = flatten(ctx, ty);
            let has_count =
                if is_scalable { value.as_splat(ctx).is_some() } else { shaped.element_count(ctx) == Some(count) };
            scalar != ty && has_count && scalar_fits(ctx, shaped.element_or_self(ctx), scalar)
        }),
    }
}

pub(crate) fn constant(ctx: &Context, body: &Body, op: Constant) -> Result<()> {
    let (value, ty) = (op.value(ctx, body), body.type_of(op.res(body)));
    ensure!(
        fits(ctx, value, ty),
        body,
        op,
        "has the value '{}', which is not one of '{}'",
        value.display(ctx),
        ty.display(ctx)
    );
    Ok(())
}

/// The first value of a global that is given as a string.
pub(super) fn check_text(ctx: &Context, body: &Body, op: Op, text: Name, ty: Type) -> Result<()> {
    let length = text.as_bytes(ctx).len();
    ensure!(is_text_of(ctx, text, ty), body, op, "needs the type '!llvm.array<{length} x i8>' for its string");
    Ok(())
}

pub(crate) fn zero(ctx: &Context, body: &Body, op: Zero) -> Result<()> {
    let target = TargetType::cast(ctx, body.type_of(op.res(body)));
    ensure!(target.is_none_or(|target| target.is_storable(ctx)), body, op, "has a type that has no zero");
    Ok(())
}

/// The type of what is at a symbol's address.
fn symbol_type(ctx: &Context, module: &Body, symbol: Op) -> Option<Type> {
    let name = match module.def(symbol).name {
        "llvm.func" => "function_type",
        "llvm.mlir.global" => "global_type",
        "llvm.mlir.alias" => "alias_type",
        "llvm.mlir.ifunc" => "i_func_type",
        _ => return None,
    };
    module.attr(ctx, symbol, name)?.as_type(ctx)
}

pub(crate) fn address_of(ctx: &Context, body: &Body, op: AddressOf, symbols: &Symbols<'_>) -> Result<()> {
    let (module, name, pointer) = (symbols.body(), op.global_name(ctx, body), PointerType(body.type_of(op.res(body))));
    let symbol = referenced(ctx, body, op.0, name, symbols)?;
    let wrong =
        || body.error(op, format!("refers to '@{}', which is not an LLVM global, function or alias", name.as_str(ctx)));
    let ty = symbol_type(ctx, module, symbol).ok_or_else(wrong)?;
    if let Some(space) = module.cast::<Global>(symbol).map(|global| global.addr_space(ctx, module)) {
        ensure!(
            space == pointer.address_space(ctx).into(),
            body,
            op,
            "needs a pointer into its global's address space, {space}"
        );
    }
    pointer.element(ctx).map_or(Ok(()), |element| check_type(ctx, body, op.0, "what it points to", element, ty))
}

pub(crate) fn dso_local_equivalent(
    ctx: &Context,
    body: &Body,
    op: DsoLocalEquivalent,
    symbols: &Symbols<'_>,
) -> Result<()> {
    let (module, symbol) = (symbols.body(), referenced(ctx, body, op.0, op.function_name(ctx, body), symbols)?);
    let is_function = module.is::<Func>(symbol) || super::globals::aliased_function(ctx, symbols, symbol).is_some();
    ensure!(is_function, body, op, "needs a function, or an alias of one");
    ensure!(
        linkage_of(ctx, module, symbol) != Some(Linkage::ExternWeak),
        body,
        op,
        "cannot refer to an 'extern_weak' symbol"
    );
    Ok(())
}

pub(crate) fn block_address(ctx: &Context, body: &Body, op: BlockAddress, symbols: &Symbols<'_>) -> Result<()> {
    let address = op.block_addr(ctx, body);
    let (function, root) = symbols.body().open(referenced(ctx, body, op.0, address.function(ctx), symbols)?);
    let mut found = false;
    function.walk(root, &mut |op| {
        found |= function.cast::<BlockTag>(op).is_some_and(|op| op.tag(ctx, function) == address.tag(ctx))
    });
    ensure!(found, body, op, "finds no block with the tag {} in its function", address.tag(ctx).id(ctx));
    Ok(())
}
