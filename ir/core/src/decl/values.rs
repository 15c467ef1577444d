//! Kinds of attribute that ops, types and attributes declare: what each accepts, its Rust value and its short syntax.

use std::marker::PhantomData;

use crate::affine::{AffineMap, IntegerSet};
use crate::{Attr, AttrKind, Context, Name, Parser, Printer, Result, Type};

/// A kind of attribute. The implementing type is only a name for it.
pub trait AttrValue {
    /// What accessors return and builders take.
    type Value<'a>;

    /// Completes "must be ...".
    const DESCRIPTION: &'static str;

    /// None if the attribute is not of this kind.
    fn decode(ctx: &Context, attr: Attr) -> Option<Self::Value<'_>>;

    /// The attribute that [`Self::decode`] turns back into this value.
    fn encode(ctx: &Context, value: Self::Value<'_>) -> Attr;

    /// Reads the form that `$name` stands for in a format.
    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.attr()
    }

    /// Writes the form that [`Self::parse`] reads.
    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.attr(attr);
    }

    /// Whether the text ahead can start this form. Asked when it opens an optional group.
    fn starts(p: &Parser<'_>) -> bool {
        p.at_attr()
    }
}

/// An [`AttrValue`] as data.
#[derive(Clone, Copy)]
pub struct AttrSpec {
    /// [`AttrValue::DESCRIPTION`].
    pub description: &'static str,
    /// Whether [`AttrValue::decode`] takes the attribute.
    pub accepts: fn(&Context, Attr) -> bool,
    /// [`AttrValue::parse`].
    pub parse: fn(&mut Parser<'_>) -> Result<Attr>,
    /// [`AttrValue::print`].
    pub print: fn(&mut Printer<'_>, Attr),
    /// [`AttrValue::starts`].
    pub starts: fn(&Parser<'_>) -> bool,
}

impl AttrSpec {
    /// The functions of the kind `K`.
    pub const fn of<K: AttrValue>() -> Self {
        let accepts = |ctx: &Context, attr| K::decode(ctx, attr).is_some();
        Self { description: K::DESCRIPTION, accepts, parse: K::parse, print: K::print, starts: K::starts }
    }
}

/// The value in a slot that the verifier has passed. Generated accessors call this.
#[doc(hidden)]
#[track_caller]
pub fn decode_verified<K: AttrValue>(ctx: &Context, slot: Option<Attr>) -> K::Value<'_> {
    match slot.and_then(|attr| K::decode(ctx, attr)) {
        Some(value) => value,
        None => panic!("a declared attribute is missing or is not {}; verify the IR first", K::DESCRIPTION),
    }
}

/// Declares a kind of attribute: its name, Rust value and description, `decode`, `encode`, and any other methods of
/// [`AttrValue`]. The value may borrow from the context for `'a`.
#[macro_export]
macro_rules! attr_value {
    ($(#[$doc:meta])* $vis:vis $Name:ident: $Value:ty = $description:literal,
     |$ctx:ident, $attr:ident| $decode:expr, |$value:pat_param| $encode:expr $(, $($methods:item)*)?) => {
        #[doc = concat!("An attribute that is ", $description, ".")]
        $(#[$doc])*
        $vis struct $Name;

        #[allow(unused_variables)]
        impl $crate::decl::values::AttrValue for $Name {
            type Value<'a> = $Value;

            const DESCRIPTION: &'static str = $description;

            #[inline]
            fn decode($ctx: &$crate::Context, $attr: $crate::Attr) -> Option<Self::Value<'_>> {
                $decode
            }

            #[inline]
            fn encode($ctx: &$crate::Context, $value: Self::Value<'_>) -> $crate::Attr {
                $encode
            }

            $($($methods)*)?
        }
    };
}

pub use attr_value;

attr_value!(pub AnyAttr: Attr = "any attribute", |ctx, attr| Some(attr), |value| value);

attr_value!(pub TypedAttr: Attr = "a value with a type", |ctx, attr| attr.ty(ctx).map(|_| attr), |value| value);

attr_value!(pub ElementsAttr: Attr = "the elements of a vector or tensor",
    |ctx, attr| attr.is_elements(ctx).then_some(attr), |value| value);

attr_value!(pub DictAttr: Attr = "a dictionary", |ctx, attr| attr.as_dictionary(ctx).map(|_| attr), |value| value);

attr_value!(pub ArrayAttr: &'a [Attr] = "an array", |ctx, attr| attr.as_array(ctx), |value| ctx.array(value));

attr_value!(pub BoolAttr: bool = "true or false", |ctx, attr| attr.as_bool(), |value| value.into());

attr_value!(
    /// It has no text of its own: a format shows it as a group, `{ keyword$name}`. Its accessors use `bool`.
    pub Flag: () = "a unit attribute", |ctx, attr| (attr == Attr::UNIT).then_some(()), |()| Attr::UNIT,

    fn parse(_: &mut Parser<'_>) -> Result<Attr> {
        Ok(Attr::UNIT)
    }

    fn print(_: &mut Printer<'_>, _: Attr) {}
);

attr_value!(pub StrAttr: Name = "a string", |ctx, attr| attr.as_name(ctx), |value| value.into(),
    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.string().map(Attr::from)
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.at("\"")
    }
);

attr_value!(
    /// It is written `@name` in a format.
    pub SymbolName: Name = "a string", |ctx, attr| attr.as_name(ctx), |value| value.into(),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.symbol_name().map(Attr::from)
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.symbol_name(decode_verified::<Self>(p.ctx, Some(attr)));
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.at("@")
    }
);

attr_value!(pub FlatSymbolRef: Name = "a reference to a symbol, such as @name",
    |ctx, attr| attr.as_symbol(ctx), |value| ctx.symbol_ref(value),

    fn starts(p: &Parser<'_>) -> bool {
        p.at("@")
    }
);

attr_value!(pub SymbolRef: Attr = "a reference to a symbol, such as @name or @outer::@name",
    |ctx, attr| matches!(attr.kind(ctx), AttrKind::SymbolRef(..)).then_some(attr), |value| value,

    fn starts(p: &Parser<'_>) -> bool {
        p.at("@")
    }
);

attr_value!(pub TypeAttr: Type = "a type", |ctx, attr| attr.as_type(ctx), |value| ctx.type_attr(value),
    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.ty().map(|ty| p.ctx.type_attr(ty))
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.at_type()
    }
);

attr_value!(pub FunctionTypeAttr: Type = "a function type",
    |ctx, attr| attr.as_type(ctx).filter(|ty| ty.as_function(ctx).is_some()), |value| ctx.type_attr(value));

attr_value!(
    /// For parameters of types and attributes. It is written as the types with commas between them.
    pub TypeList: &'a [Type] = "a list of types",
    |ctx, attr| if let AttrKind::Types(types) = attr.kind(ctx) { Some(types) } else { None },
    |value| ctx.intern_attr(AttrKind::Types(value.into())),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.optional_types().map(|types| Self::encode(p.ctx, &types))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.types(decode_verified::<Self>(p.ctx, Some(attr)).iter().copied());
    }
);

attr_value!(pub AffineMapAttr: &'a AffineMap = "an affine map",
    |ctx, attr| attr.as_affine_map(ctx), |value| ctx.affine_map(value.clone()));

attr_value!(pub IntegerSetAttr: &'a IntegerSet = "an integer set",
    |ctx, attr| if let AttrKind::IntegerSet(set) = attr.kind(ctx) { Some(set) } else { None },
    |value| ctx.intern_attr(AttrKind::IntegerSet(value.clone())));

macro_rules! integer_values {
    ($($Name:ident $ty:ident $description:literal;)*) => {$(
        attr_value!(pub $Name: i64 = $description,
            |ctx, attr| attr.as_i64(ctx).filter(|_| attr.ty(ctx) == Some(Type::$ty)), |value| ctx.int(Type::$ty, value),

            fn parse(p: &mut Parser<'_>) -> Result<Attr> {
                p.attr_of_type(Type::$ty)
            }

            fn print(p: &mut Printer<'_>, attr: Attr) {
                p.attr_without_type(attr);
            }

            fn starts(p: &Parser<'_>) -> bool {
                p.at_integer()
            }
        );
    )*};
}

integer_values! {
    I8Attr I8 "an i8 constant";
    I16Attr I16 "an i16 constant";
    I32Attr I32 "an i32 constant";
    I64Attr I64 "an i64 constant";
    IndexAttr INDEX "an index constant";
}

macro_rules! dense_array_values {
    ($($Name:ident $ty:ident $description:literal;)*) => {$(
        attr_value!(
            /// It is written `[1, 2]` in a format.
            pub $Name: &'a [i64] = $description,
            |ctx, attr| attr.as_dense_array(ctx, Type::$ty), |value| ctx.dense_array(Type::$ty, value),

            fn parse(p: &mut Parser<'_>) -> Result<Attr> {
                p.dense_array_in_brackets(Type::$ty)
            }

            fn print(p: &mut Printer<'_>, attr: Attr) {
                p.dense_array_in_brackets(attr);
            }

            fn starts(p: &Parser<'_>) -> bool {
                p.at("[")
            }
        );
    )*};
}

dense_array_values! {
    BoolArray I1 "an array<i1: ...>";
    I32Array I32 "an array<i32: ...>";
    I64Array I64 "an array<i64: ...>";
}

/// An array whose items are all of kind `K`. Its value is the items as attributes.
pub struct ArrayOf<K>(PhantomData<K>);

impl<K: AttrValue> AttrValue for ArrayOf<K> {
    type Value<'a> = &'a [Attr];

    const DESCRIPTION: &'static str = "an array whose items are all of the kind that it declares";

    fn decode(ctx: &Context, attr: Attr) -> Option<&[Attr]> {
        attr.as_array(ctx).filter(|items| items.iter().all(|&item| K::decode(ctx, item).is_some()))
    }

    fn encode(ctx: &Context, value: &[Attr]) -> Attr {
        ctx.array(value)
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.at("[")
    }
}
