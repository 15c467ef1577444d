//! Buffers that live as long as the program.

use terrace_ir::DYNAMIC;
use terrace_ir::decl::prelude::*;

use super::{Alignment, DIALECT};

ops! {
    /// A global buffer: with initial elements, `uninitialized`, or with neither if it is defined elsewhere.
    Global = "memref.global" {
        attrs: {
            sym_name: SymbolName,
            sym_visibility?: StrAttr,
            ty as "type": StaticMemRefAttr,
            initial_value?: InitialValue,
            constant: Flag,
            alignment?: Alignment,
        },
        traits: [SYMBOL],
        format: "{ $sym_visibility}{ constant$constant} $sym_name : %CONTENTS(ty, initial_value)%attrs",
        verify: verify_global,
    }

    /// The buffer of a `memref.global`.
    GetGlobal = "memref.get_global" {
        results: { result: STATIC_MEMREF },
        attrs: { name: FlatSymbolRef },
        traits: [PURE],
        format: " $name : %type(result)%attrs",
        verify_symbols: verify_get_global,
    }
}

fn is_static_memref(ctx: &Context, ty: Type) -> bool {
    ty.as_memref(ctx).is_some_and(|memref| !memref.shape.contains(&DYNAMIC))
}

const STATIC_MEMREF: TypeConstraint = TypeConstraint::new("a memref of static shape", is_static_memref);

attr_value!(pub StaticMemRefAttr: Type = "the type of a memref of static shape",
    |ctx, attr| attr.as_type(ctx).filter(|&ty| is_static_memref(ctx, ty)), |ty| ctx.type_attr(ty));

attr_value!(pub InitialValue: Attr = "the elements of a tensor, or a unit attribute for 'uninitialized'",
    |ctx, attr| (attr == Attr::UNIT || attr.is_elements(ctx)).then_some(attr), |value| value);

/// The type of the elements that initialise a memref.
fn tensor_like(ctx: &Context, memref: Type) -> Type {
    ctx.tensor_type(memref.shape(ctx).unwrap_or_default(), memref.element_or_self(ctx))
}

/// `memref<2xf32> = dense<1.0>`, `memref<2xf32> = uninitialized`, or the type alone.
const CONTENTS: Directive = Directive {
    parse: |p, fields, members| {
        let (ctx, start, ty) = (p.ctx, p.position(), p.ty()?);
        if !is_static_memref(ctx, ty) {
            return Err(
                p.error_at(start, format!("a global must be a memref of static shape, not '{}'", ty.display(ctx)))
            );
        }
        fields.state.set_property(ctx, members[0].index(), ctx.type_attr(ty));
        if p.eat("=") {
            let value = if p.eat("uninitialized") { Attr::UNIT } else { p.attr_of_type(tensor_like(ctx, ty))? };
            fields.state.set_property(ctx, members[1].index(), value);
        }
        Ok(())
    },
    print: |p, body, op, _| {
        p.ty(Global(op).ty(p.ctx, body));
        match Global(op).initial_value(p.ctx, body) {
            None => {}
            Some(Attr::UNIT) => p.write(" = uninitialized"),
            Some(elements) => {
                p.write(" = ");
                p.attr_without_type(elements);
            }
        }
    },
};

fn verify_global(ctx: &Context, body: &Body, op: Global) -> Result<()> {
    let Some(found) = op.initial_value(ctx, body).and_then(|elements| elements.ty(ctx)) else { return Ok(()) };
    let wanted = tensor_like(ctx, op.ty(ctx, body));
    let fits = found.shape(ctx) == wanted.shape(ctx) && found.element(ctx) == wanted.element(ctx);
    ensure!(
        fits,
        body,
        op,
        "needs its initial value to be a '{}', not a '{}'",
        wanted.display(ctx),
        found.display(ctx)
    );
    Ok(())
}

fn verify_get_global(ctx: &Context, body: &Body, op: GetGlobal, symbols: &Symbols<'_>) -> Result<()> {
    let (module, name) = (symbols.body(), op.name(ctx, body));
    let text = name.as_str(ctx);
    let Some(global) = symbols.get(name).and_then(|symbol| module.cast::<Global>(symbol)) else {
        let error = body.error(op, format!("refers to '@{text}', but no 'memref.global' has that name"));
        return Err(error.with_suggestion(text, symbols.names().filter(|&other| other != text)));
    };
    super::verify_result_type(ctx, body, op.0, global.ty(ctx, module))
        .map_err(|error| error.with_note(module.loc(global), "the global is here"))
}
