//! Kinds of attribute that only differ from the usual ones in how they are written.

use std::marker::PhantomData;

use terrace_ir::decl::prelude::*;

use crate::FuncType;

/// The methods of a kind that holds what the kind `$K` does.
macro_rules! stored_as {
    ($K:ident) => {
        type Value<'a> = $K::Value<'a>;

        const DESCRIPTION: &'static str = $K::DESCRIPTION;

        #[inline]
        fn decode(ctx: &Context, attr: Attr) -> Option<Self::Value<'_>> {
            $K::decode(ctx, attr)
        }

        #[inline]
        fn encode(ctx: &Context, value: Self::Value<'_>) -> Attr {
            $K::encode(ctx, value)
        }
    };
}

/// A keyword that is printed in quotes.
pub struct Quoted<K>(PhantomData<K>);

impl<K: AttrValue> AttrValue for Quoted<K> {
    stored_as!(K);

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        K::parse(p)
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.write("\"");
        K::print(p, attr);
        p.write("\"");
    }
}

/// An attribute `A` around a keyword `K`, which is written as the keyword alone.
pub struct Bare<A, K>(PhantomData<(A, K)>);

impl<A, K> AttrValue for Bare<A, K>
where
    A: for<'a> AttrValue<Value<'a> = K>,
    K: for<'a> AttrValue<Value<'a> = K>,
{
    stored_as!(A);

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        K::parse(p).map(|keyword| A::encode(p.ctx, decode_verified::<K>(p.ctx, Some(keyword))))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        K::print(p, K::encode(p.ctx, decode_verified::<A>(p.ctx, Some(attr))));
    }

    fn starts(p: &Parser<'_>) -> bool {
        K::starts(p)
    }
}

/// A dialect's attribute that is always printed with its name.
pub struct Full<K>(PhantomData<K>);

impl<K: AttrValue> AttrValue for Full<K> {
    stored_as!(K);

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        K::parse(p)
    }
}

/// Attributes with commas between them and no brackets around them.
pub struct ListOf<K>(PhantomData<K>);

impl<K: AttrValue> AttrValue for ListOf<K> {
    type Value<'a> = &'a [Attr];

    const DESCRIPTION: &'static str = ArrayOf::<K>::DESCRIPTION;

    fn decode(ctx: &Context, attr: Attr) -> Option<&[Attr]> {
        ArrayOf::<K>::decode(ctx, attr)
    }

    fn encode(ctx: &Context, value: &[Attr]) -> Attr {
        ctx.array(value)
    }

    /// A comma that a parameter's name follows is not part of the list.
    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let mut items = vec![K::parse(p)?];
        while p.eat_if_before(",", |p| p.at("#") || p.at("<") || K::starts(p)) {
            items.push(K::parse(p)?);
        }
        Ok(p.ctx.array(&items))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.comma_separated(decode_verified::<Self>(p.ctx, Some(attr)).iter().copied(), K::print);
    }

    fn starts(p: &Parser<'_>) -> bool {
        K::starts(p)
    }
}

attr_value!(pub FuncTypeAttr: FuncType = "an LLVM function type",
    |ctx, attr| FuncType::cast(ctx, attr.as_type(ctx)?), |value| ctx.type_attr(value.0));

attr_value!(pub IntAttr: Attr = "an integer constant", |ctx, attr| attr.as_int(ctx).map(|_| attr), |value| value);

attr_value!(pub DistinctAttr: Attr = "a distinct attribute, such as distinct[0]<>",
    |ctx, attr| matches!(attr.kind(ctx), AttrKind::Distinct { .. }).then_some(attr), |value| value);

attr_value!(pub Unsigned: u64 = "an unsigned integer",
    |ctx, attr| attr.as_int(ctx)?.to_u64(), |value| ctx.int(Type::I64, value as i64),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.integer_as("an unsigned 64-bit integer").map(|value| Self::encode(p.ctx, value))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.integer(decode_verified::<Self>(p.ctx, Some(attr)));
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.at_integer()
    }
);

attr_value!(pub F64Attr: f64 = "an f64 constant",
    |ctx, attr| attr.as_float(ctx).filter(|_| attr.ty(ctx) == Some(Type::F64)).map(|value| value.to_f64()),
    |value| ctx.float(Type::F64, value),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.attr_of_type(Type::F64)
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.attr_without_type(attr);
    }
);
