//! Attributes: interned constants, and what they stand for.

mod dense;
mod dictionary;
mod resource;
mod text;

use std::num::NonZeroU32;
use std::sync::atomic::Ordering;

pub use dense::{DenseArray, DenseElements};
pub(crate) use resource::ResourceData;
pub use resource::{Blob, Resource};
pub use text::{Name, Text};

use crate::affine::{AffineMap, IntegerSet};
use crate::decl::Parametric;
use crate::intern::{Entry, hash_of};
use crate::{ApInt, Context, DYNAMIC, Dims, Float, Type};

/// An interned attribute. Equal attributes of one context have equal handles.
///
/// ```
/// use terrace_ir::{Context, Type};
///
/// let ctx = Context::new();
/// let seven = ctx.int(Type::I32, 7);
/// assert_eq!(seven.as_i64(&ctx), Some(7));
/// assert_eq!(seven.ty(&ctx), Some(Type::I32));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Attr(pub(crate) NonZeroU32);

/// What an [`Attr`] holds; [`Attr::kind`] gives it.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum AttrKind {
    /// `unit`, which means something by being there.
    Unit,
    /// An integer or `index` constant; `true` and `false` are those of `i1`.
    Int(Type, ApInt),
    /// A float constant and its type.
    Float(Type, Float),
    /// `"text"`.
    String(Text),
    /// A string that was written with a type: `"text" : i32`.
    TypedString(Name, Type),
    /// A type in the place of an attribute.
    Type(Type),
    /// A list of types as a parameter of a dialect's type or attribute. It has no syntax of its own.
    Types(Box<[Type]>),
    /// `[a, b, ...]`, of any attributes.
    Array(Box<[Attr]>),
    /// Entries sorted by name.
    Dictionary(Box<[(Name, Attr)]>),
    /// `@root::@nested::...`.
    SymbolRef(Name, Box<[Name]>),
    /// `affine_map<...>`.
    AffineMap(AffineMap),
    /// `affine_set<...>`.
    IntegerSet(IntegerSet),
    /// `strided<[...], offset: ...>`.
    Strided(Strided),
    /// `array<i32: ...>`.
    DenseArray(DenseArray),
    /// `dense<...>` of numbers.
    Dense(DenseElements),
    /// Elements of a type that is not a number. A single string is a splat.
    DenseStrings(Type, Box<[Name]>),
    /// `dense_resource<name>`: elements of a shaped type, whose data lies in a blob.
    DenseResource(Type, Resource),
    /// `indices` and `values` are dense attributes.
    Sparse {
        /// The shaped type of the whole.
        ty: Type,
        /// The position of each element that is not zero.
        indices: Attr,
        /// The element at each of those positions.
        values: Attr,
    },
    /// An attribute with an identity of its own.
    Distinct {
        /// Tells it from every other distinct attribute of its context.
        id: u32,
        /// What it wraps.
        referenced: Attr,
    },
    /// `loc(...)`.
    Location(Location),
    /// An attribute of an unregistered dialect, kept as its text.
    Opaque {
        /// The name after the `#`.
        dialect: Name,
        /// What follows that name.
        text: Box<str>,
        /// The type that is written after it.
        ty: Type,
    },
    /// An attribute declared with [`attrs!`](crate::attrs!).
    Dialect(Parametric),
}

/// A memref layout, in elements. Any number may be [`DYNAMIC`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Strided {
    /// From the buffer's start to the first element.
    pub offset: i64,
    /// For each dimension, the distance between neighbours.
    pub strides: Dims,
}

impl Strided {
    /// The layout of a contiguous array whose last index varies fastest.
    pub fn row_major(shape: &[i64]) -> Self {
        let mut strides = Dims::from_elem(1, shape.len());
        for dim in (1..shape.len()).rev() {
            let known = strides[dim] != DYNAMIC && shape[dim] > 0;
            strides[dim - 1] = if known { strides[dim].checked_mul(shape[dim]).unwrap_or(DYNAMIC) } else { DYNAMIC };
        }
        Self { offset: 0, strides }
    }
}

/// The forms of `loc(...)`. Children are location attributes.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Location {
    /// `unknown`.
    Unknown,
    /// Positions are (line, column); `end` equals `start` unless this is a range.
    File {
        /// The file's name.
        file: Name,
        /// Where it starts.
        start: (u32, u32),
        /// Where it ends.
        end: (u32, u32),
    },
    /// `"name"(child)`.
    Named {
        /// What the place is called.
        name: Name,
        /// The place, which may be unknown.
        child: Attr,
    },
    /// `callsite(callee at caller)`: code that has been inlined.
    CallSite {
        /// The place in the function that was called.
        callee: Attr,
        /// The place of the call.
        caller: Attr,
    },
    /// `fused[...]`: one op made of several.
    Fused {
        /// The places of the originals.
        parts: Box<[Attr]>,
        /// Anything that says how they were fused.
        metadata: Option<Attr>,
    },
}

impl Context {
    /// In the order of the constants of [`Attr`].
    pub(crate) fn intern_constant_attrs(&self) {
        self.intern_attr(AttrKind::Unit);
        self.int(Type::I1, 0);
        self.int(Type::I1, 1);
        self.location(Location::Unknown);
    }

    /// The handle of this attribute, the same for equal kinds.
    pub fn intern_attr(&self, kind: AttrKind) -> Attr {
        if let AttrKind::String(text) = &kind {
            return self.name_from_bytes(text.as_bytes()).into();
        }
        let make = |value: AttrKind| Entry { mentions_alias: value.mentions_alias(self), value };
        Attr(self.attrs.intern(hash_of(&kind), kind, AttrKind::eq, make))
    }

    /// A constant of an integer or `index` type: `value`, sign-extended or truncated.
    pub fn int(&self, ty: Type, value: i64) -> Attr {
        let width = ty.scalar_width(self).expect("an integer constant needs an integer or index type");
        self.ap_int(ty, ApInt::from_i64(width, value))
    }

    /// A constant of an integer or `index` type of the value's width.
    pub fn ap_int(&self, ty: Type, value: ApInt) -> Attr {
        debug_assert_eq!(ty.scalar_width(self), Some(value.width()));
        self.intern_attr(AttrKind::Int(ty, value))
    }

    /// The constant of a float type that is nearest to `value`.
    pub fn float(&self, ty: Type, value: f64) -> Attr {
        self.ap_float(Float::from_f64(ty.float_kind(self).expect("a float constant needs a float type"), value))
    }

    /// A float attribute whose type is that of the value's format.
    pub fn ap_float(&self, value: Float) -> Attr {
        self.intern_attr(AttrKind::Float(self.float_type(value.kind()), value))
    }

    /// A string attribute, with the same handle as the name of this text.
    pub fn string(&self, text: &str) -> Attr {
        self.name(text).into()
    }

    /// An attribute that holds a type.
    pub fn type_attr(&self, ty: Type) -> Attr {
        self.intern_attr(AttrKind::Type(ty))
    }

    /// An array attribute, whose items may be of different kinds.
    pub fn array(&self, items: &[Attr]) -> Attr {
        self.intern_attr(AttrKind::Array(items.into()))
    }

    /// `@name`.
    pub fn symbol_ref(&self, name: Name) -> Attr {
        self.intern_attr(AttrKind::SymbolRef(name, Box::default()))
    }

    /// An attribute that holds an affine map.
    pub fn affine_map(&self, map: AffineMap) -> Attr {
        self.intern_attr(AttrKind::AffineMap(map))
    }

    /// A memref layout given by strides and an offset.
    pub fn strided(&self, layout: Strided) -> Attr {
        self.intern_attr(AttrKind::Strided(layout))
    }

    /// An attribute that holds a source location.
    pub fn location(&self, location: Location) -> Attr {
        self.intern_attr(AttrKind::Location(location))
    }

    /// A new attribute that equals no other.
    pub fn distinct(&self, referenced: Attr) -> Attr {
        self.intern_attr(AttrKind::Distinct { id: self.distinct_count.fetch_add(1, Ordering::Relaxed), referenced })
    }
}

impl From<bool> for Attr {
    fn from(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

impl Attr {
    /// `unit`.
    pub const UNIT: Self = Self::constant(1);
    /// `false`, of the type `i1`.
    pub const FALSE: Self = Self::constant(2);
    /// `true`, of the type `i1`.
    pub const TRUE: Self = Self::constant(3);
    /// `loc(unknown)`.
    pub const UNKNOWN_LOC: Self = Self::constant(4);

    const fn constant(id: u32) -> Self {
        Self(NonZeroU32::new(id).unwrap())
    }

    /// What the attribute holds, to match on. `ctx` must be the context that made it.
    #[inline]
    pub fn kind(self, ctx: &Context) -> &AttrKind {
        &ctx.attrs.get(self.0).value
    }

    /// The type of the value that this attribute is, for those that have one.
    pub fn ty(self, ctx: &Context) -> Option<Type> {
        match *self.kind(ctx) {
            AttrKind::Int(ty, _)
            | AttrKind::Float(ty, _)
            | AttrKind::TypedString(_, ty)
            | AttrKind::DenseStrings(ty, _)
            | AttrKind::DenseResource(ty, _)
            | AttrKind::Sparse { ty, .. }
            | AttrKind::Opaque { ty, .. } => Some(ty),
            AttrKind::Dense(ref dense) => Some(dense.ty()),
            AttrKind::String(_) => Some(Type::NONE),
            _ => None,
        }
    }

    /// Whether this holds the elements of a shaped type, in any form.
    pub fn is_elements(self, ctx: &Context) -> bool {
        use AttrKind::{Dense, DenseResource, DenseStrings, Sparse};
        matches!(self.kind(ctx), Dense(_) | DenseStrings(..) | DenseResource(..) | Sparse { .. })
    }

    /// The value of an integer attribute of any width; None for other kinds.
    pub fn as_int(self, ctx: &Context) -> Option<&ApInt> {
        if let AttrKind::Int(_, value) = self.kind(ctx) { Some(value) } else { None }
    }

    /// The value of an integer constant, if it fits. It is read as signed unless its type is unsigned.
    pub fn as_i64(self, ctx: &Context) -> Option<i64> {
        match self.kind(ctx) {
            AttrKind::Int(ty, value) if value.is_negative() && ty.is_unsigned_int(ctx) => {
                value.to_u64()?.try_into().ok()
            }
            AttrKind::Int(_, value) => value.to_i64(),
            _ => None,
        }
    }

    /// None unless it is [`Self::TRUE`] or [`Self::FALSE`].
    pub fn as_bool(self) -> Option<bool> {
        (self == Self::TRUE || self == Self::FALSE).then_some(self == Self::TRUE)
    }

    /// The value of a float attribute, in its own format; None for other kinds.
    pub fn as_float(self, ctx: &Context) -> Option<Float> {
        if let AttrKind::Float(_, value) = *self.kind(ctx) { Some(value) } else { None }
    }

    /// A string, as a name.
    pub fn as_name(self, ctx: &Context) -> Option<Name> {
        match *self.kind(ctx) {
            AttrKind::String(_) => Some(Name(self)),
            AttrKind::TypedString(name, _) => Some(name),
            _ => None,
        }
    }

    /// The text of a string attribute; None for other kinds.
    pub fn as_str(self, ctx: &Context) -> Option<&str> {
        self.as_name(ctx).map(|name| name.as_str(ctx))
    }

    /// The type that a type attribute holds; None for other kinds, even typed ones.
    pub fn as_type(self, ctx: &Context) -> Option<Type> {
        if let AttrKind::Type(ty) = *self.kind(ctx) { Some(ty) } else { None }
    }

    /// The items of an array attribute; None for other kinds, dense arrays included.
    pub fn as_array(self, ctx: &Context) -> Option<&[Self]> {
        if let AttrKind::Array(items) = self.kind(ctx) { Some(items) } else { None }
    }

    /// The name in `@name`, if it has no nested part.
    pub fn as_symbol(self, ctx: &Context) -> Option<Name> {
        match self.kind(ctx) {
            AttrKind::SymbolRef(name, nested) if nested.is_empty() => Some(*name),
            _ => None,
        }
    }

    /// The map of an affine map attribute; None for other kinds.
    pub fn as_affine_map(self, ctx: &Context) -> Option<&AffineMap> {
        if let AttrKind::AffineMap(map) = self.kind(ctx) { Some(map) } else { None }
    }

    /// The declaration and parameters of an attribute that a dialect declares; None for other kinds.
    pub fn as_dialect(self, ctx: &Context) -> Option<&Parametric> {
        if let AttrKind::Dialect(parametric) = self.kind(ctx) { Some(parametric) } else { None }
    }
}
