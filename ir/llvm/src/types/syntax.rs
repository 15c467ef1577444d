//! The irregular syntax of the dialect's types. Inside one of them, another is written without its `!llvm.`.

use smallvec::SmallVec;
use terrace_ir::decl::Parametric;
use terrace_ir::decl::prelude::*;

use super::{StructType, constraints};

attr_value!(pub Nested: Type = "a type", |ctx, attr| attr.as_type(ctx), |value| ctx.type_attr(value),
    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        nested(p).map(|ty| p.ctx.type_attr(ty))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        print_nested(p, &decode_verified::<Self>(p.ctx, Some(attr)));
    }
);

attr_value!(pub Count: u64 = "a count",
    |ctx, attr| attr.as_int(ctx)?.to_u64(), |value| ctx.int(Type::I64, value as i64),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let count = p.dimension()?;
        p.dimension_separator()?;
        Ok(p.ctx.int(Type::I64, count))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.attr_without_type(attr);
        p.write(" x ");
    }
);

attr_value!(pub AddressSpace: u32 = "an address space",
    |ctx, attr| attr.as_int(ctx)?.to_u64()?.try_into().ok(), |value| ctx.int(Type::I32, value.into()));

fn nested(p: &mut Parser<'_>) -> Result<Type> {
    p.type_in_dialect("llvm")
}

/// A type with something inside that LLVM lacks keeps its prefix, as in MLIR.
fn print_nested(p: &mut Printer<'_>, ty: &Type) {
    if constraints::is_compatible(p.ctx, *ty) { p.type_in_dialect("llvm", *ty) } else { p.ty(*ty) }
}

pub(super) fn parse_pointer(p: &mut Parser<'_>, params: &mut [Option<Attr>]) -> Result<()> {
    if !p.eat("<") {
        return Ok(());
    }
    if !p.at_integer() {
        params[0] = Some(Nested::parse(p)?);
    }
    if params[0].is_none() || p.eat(",") {
        params[1] = Some(AddressSpace::encode(p.ctx, p.integer_as("an address space")?));
    }
    p.expect(">")
}

pub(super) fn print_pointer(p: &mut Printer<'_>, ty: &Parametric) {
    if ty.params.iter().any(Option::is_some) {
        p.list("<", ty.params.iter().flatten(), ">", |p, &param| match param.as_type(p.ctx) {
            Some(element) => print_nested(p, &element),
            None => p.integer(decode_verified::<AddressSpace>(p.ctx, Some(param))),
        });
    }
}

pub(super) fn parse_function(p: &mut Parser<'_>, params: &mut [Option<Attr>]) -> Result<()> {
    p.expect("<")?;
    params[0] = Some(Nested::parse(p)?);
    let mut inputs = SmallVec::<[Type; 8]>::new();
    p.list("(", ")", |p| {
        if params[2].is_some() {
            return Err(p.error("nothing may follow '...'"));
        }
        if p.eat("...") {
            params[2] = Some(Attr::UNIT);
        } else {
            inputs.push(nested(p)?);
        }
        Ok(())
    })?;
    params[1] = Some(TypeList::encode(p.ctx, &inputs));
    p.expect(">")
}

pub(super) fn print_function(p: &mut Printer<'_>, ty: &Parametric) {
    let inputs = decode_verified::<TypeList>(p.ctx, ty.params[1]);
    p.write("<");
    print_nested(p, &decode_verified::<Nested>(p.ctx, ty.params[0]));
    let dots = ty.params[2].map(|_| None);
    p.list(" (", inputs.iter().map(Some).chain(dots), ")>", |p, input| match input {
        Some(input) => print_nested(p, input),
        None => p.write("..."),
    });
}

/// Reads `packed? (fields)`.
fn struct_body(p: &mut Parser<'_>) -> Result<(SmallVec<[Type; 4]>, bool)> {
    let packed = p.eat("packed");
    let field = |p: &mut Parser<'_>| {
        let (start, ty) = (p.position(), nested(p)?);
        if !constraints::is_field(p.ctx, ty) {
            return Err(p.error_at(start, format!("a struct cannot hold '{}'", ty.display(p.ctx))));
        }
        Ok(ty)
    };
    Ok((p.list("(", ")", field)?, packed))
}

pub(super) fn parse_struct(p: &mut Parser<'_>, params: &mut [Option<Attr>]) -> Result<()> {
    let (ctx, start) = (p.ctx, p.position());
    p.expect("<")?;
    if !p.at("\"") {
        if p.at("opaque") {
            return Err(p.error("only a struct with a name can be opaque"));
        }
        let (fields, packed) = struct_body(p)?;
        (params[1], params[2]) = (Some(TypeList::encode(ctx, &fields)), packed.then_some(Attr::UNIT));
        return p.expect(">");
    }
    let name = p.string()?;
    params[0] = Some(name.into());
    let (ty, name) = (StructType::identified(ctx, name), name.as_str(ctx));
    let is_recursive = p.enclosing_types().contains(&ty.0);
    let problem = if p.at(">") {
        (!is_recursive).then_some("needs its fields, or 'opaque', except inside itself")
    } else if is_recursive {
        Some("is defined again inside itself")
    } else {
        p.expect(",")?;
        let agrees = if p.eat("opaque") {
            ty.set_opaque(ctx)
        } else {
            let (fields, packed) = p.inside_type(ty.0, struct_body)?;
            ty.set_body(ctx, &fields, packed)
        };
        (!agrees).then_some("already has another definition")
    };
    match problem {
        Some(problem) => Err(p.error_at(start, format!("the struct \"{name}\" {problem}"))),
        None => p.expect(">"),
    }
}

pub(super) fn print_struct(p: &mut Printer<'_>, parametric: &Parametric) {
    let ctx = p.ctx;
    let ty = StructType(ctx.intern_type(TypeKind::Dialect(parametric.clone())));
    let fields = |p: &mut Printer<'_>| {
        p.list(if ty.is_packed(ctx) { "packed (" } else { "(" }, ty.fields(ctx), ")", print_nested);
    };
    p.write("<");
    match ty.name(ctx) {
        None => fields(p),
        Some(name) => {
            p.string(name.as_bytes(ctx));
            if ty.is_opaque(ctx) {
                p.write(", opaque");
            } else if !p.enclosing_types().contains(&ty.0) {
                p.write(", ");
                p.inside_type(ty.0, fields);
            }
        }
    }
    p.write(">");
}

pub(super) fn parse_target(p: &mut Parser<'_>, params: &mut [Option<Attr>]) -> Result<()> {
    p.expect("<")?;
    params[0] = Some(p.string()?.into());
    let (mut types, mut integers) = (Vec::new(), Vec::new());
    while p.eat(",") {
        if p.at_integer() || !integers.is_empty() {
            integers.push(p.integer_as::<u32>("an unsigned 32-bit integer")?.into());
        } else {
            types.push(nested(p)?);
        }
    }
    (params[1], params[2]) = (Some(TypeList::encode(p.ctx, &types)), Some(I64Array::encode(p.ctx, &integers)));
    p.expect(">")
}

pub(super) fn print_target(p: &mut Printer<'_>, ty: &Parametric) {
    let ctx = p.ctx;
    p.write("<");
    p.string(decode_verified::<StrAttr>(ctx, ty.params[0]).as_bytes(ctx));
    for &param in decode_verified::<TypeList>(ctx, ty.params[1]) {
        p.write(", ");
        p.ty(param);
    }
    decode_verified::<I64Array>(ctx, ty.params[2]).iter().for_each(|param| write!(p, ", {param}"));
    p.write(">");
}
