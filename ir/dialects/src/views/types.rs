//! Buffers, ranges and views.

use terrace_ir::DYNAMIC;
use terrace_ir::decl::Parametric;
use terrace_ir::decl::prelude::*;

types! {
    /// Elements on the heap, one after another. Their number may be `?`.
    BufferType = "linalg.buffer" {
        params: { size: Size, element: TypeAttr },
        roles: [PassedByPointer],
        format: "<$size$element>",
        verify: verify_element,
    }

    /// The indices from a minimum up to, but without, a maximum, in steps.
    RangeType = "linalg.range" { roles: [PassedByPointer] }

    /// Some elements of a buffer, as an array whose sizes and strides are known when the program runs.
    ViewType = "linalg.view" {
        params: { rank: Rank, element: TypeAttr },
        roles: [PassedByPointer],
        format: "<$rank$element>",
        verify: verify_element,
    }
}

attr_value!(pub Size: i64 = "a size", |ctx, attr| attr.as_i64(ctx), |size| ctx.int(Type::I64, size),
    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let size = if p.eat("?") { DYNAMIC } else { p.dimension()? };
        p.dimension_separator().map(|()| Self::encode(p.ctx, size))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.integer_or_dynamic(decode_verified::<Self>(p.ctx, Some(attr)));
        p.write("x");
    }
);

attr_value!(pub Rank: usize = "a rank",
    |ctx, attr| attr.as_i64(ctx)?.try_into().ok(), |rank| ctx.int(Type::I64, rank as i64),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let mut rank = 0;
        while p.eat("?") {
            p.dimension_separator()?;
            rank += 1;
        }
        if p.at_integer() {
            return Err(p.error("a view's type has '?' for every size"));
        }
        Ok(Self::encode(p.ctx, rank))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.write(&"?x".repeat(decode_verified::<Self>(p.ctx, Some(attr))));
    }
);

fn verify_element(ctx: &Context, ty: &Parametric) -> Result<(), String> {
    let element = decode_verified::<TypeAttr>(ctx, ty.params[1]);
    if element.scalar_width(ctx).is_some() || element.as_vector(ctx).is_some() {
        return Ok(());
    }
    Err(format!("holds numbers or vectors, not '{}'", element.display(ctx)))
}

/// Whether the type is a buffer, a range or a view.
pub fn is_view_related(ctx: &Context, ty: Type) -> bool {
    ty.as_dialect(ctx).is_some_and(|parametric| TYPES.contains(&parametric.def))
}

pub(super) const BUFFER: TypeConstraint =
    TypeConstraint::new("a !linalg.buffer", |ctx, ty| BufferType::cast(ctx, ty).is_some());
pub(super) const RANGE: TypeConstraint =
    TypeConstraint::new("a !linalg.range", |ctx, ty| RangeType::cast(ctx, ty).is_some());
pub(super) const VIEW: TypeConstraint =
    TypeConstraint::new("a !linalg.view", |ctx, ty| ViewType::cast(ctx, ty).is_some());

/// The rule for an element of a view.
pub(super) fn viewed(ctx: &Context, view: Type) -> Option<Type> {
    ViewType::cast(ctx, view).map(|view| view.element(ctx))
}

impl ViewType {
    /// The type of a value that the verifier has found to be a view.
    pub fn of(body: &Body, view: Value) -> Self {
        Self(body.type_of(view))
    }
}
