//! Types: interned handles, and what they stand for.

mod shaped;

use std::num::NonZeroU32;

pub use shaped::{DYNAMIC, Dims, MemRefType, TensorType, VectorType};

use crate::decl::Parametric;
use crate::intern::{Entry, hash_of};
use crate::{Attr, Context, FloatKind, Name};

/// An interned type. Equal types of one context have equal handles.
///
/// ```
/// use terrace_ir::{Context, DYNAMIC, Type, parse_type};
///
/// let ctx = Context::new();
/// let rows = ctx.tensor_type(&[DYNAMIC, 4], Type::F32);
/// assert_eq!(parse_type(&ctx, "tensor<?x4xf32>")?, rows);
/// assert_eq!(rows.element(&ctx), Some(Type::F32));
/// assert_eq!(rows.with_element(&ctx, Type::I1).display(&ctx), "tensor<?x4xi1>");
/// # Ok::<(), terrace_ir::Diagnostic>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(crate) NonZeroU32);

/// What an integer type says of its sign.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// `i32`: each op decides how to read the bits.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// `(inputs) -> (results)`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct FunctionType {
    /// The type of each argument.
    pub inputs: Box<[Type]>,
    /// The type of each result.
    pub results: Box<[Type]>,
}

/// What a [`Type`] is; [`Type::kind`] gives it.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum TypeKind {
    /// An integer of this many bits.
    Int(u32, Signedness),
    /// `index`, which Terrace lowers to 64 bits by default.
    Index,
    /// A float of this format.
    Float(FloatKind),
    /// `none`.
    None,
    /// `complex<f32>`, with the type of its parts.
    Complex(Type),
    /// `tuple<...>`.
    Tuple(Box<[Type]>),
    /// `(...) -> (...)`.
    Function(FunctionType),
    /// `vector<4xf32>`.
    Vector(VectorType),
    /// `tensor<4x?xf32>`.
    Tensor(TensorType),
    /// `tensor<*xf32>`, with its element type.
    UnrankedTensor(Type),
    /// `memref<4x?xf32>`.
    MemRef(MemRefType),
    /// `memref<*xf32>`.
    UnrankedMemRef {
        /// The type of its elements.
        element: Type,
        /// Its memory space; None is the default one.
        space: Option<Attr>,
    },
    /// A type of an unregistered dialect, kept as its text.
    Opaque {
        /// The name after the `!`.
        dialect: Name,
        /// What follows that name.
        text: Box<str>,
    },
    /// A type declared with [`types!`](crate::types!).
    Dialect(Parametric),
}

/// Types that every context interns first, so that their handles are constants.
macro_rules! constant_types {
    ($($name:ident $text:literal = $kind:expr,)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum ConstantType { $($name),* }

        impl Type {
            $(
                #[doc = concat!("`", $text, "`, in every context.")]
                pub const $name: Self = Self(NonZeroU32::new(ConstantType::$name as u32 + 1).unwrap());
            )*
        }

        impl Context {
            pub(crate) fn intern_constant_types(&self) {
                $(self.intern_type($kind);)*
            }
        }
    };
}

constant_types! {
    I1 "i1" = TypeKind::Int(1, Signedness::Signless),
    I8 "i8" = TypeKind::Int(8, Signedness::Signless),
    I16 "i16" = TypeKind::Int(16, Signedness::Signless),
    I32 "i32" = TypeKind::Int(32, Signedness::Signless),
    I64 "i64" = TypeKind::Int(64, Signedness::Signless),
    I128 "i128" = TypeKind::Int(128, Signedness::Signless),
    INDEX "index" = TypeKind::Index,
    F16 "f16" = TypeKind::Float(FloatKind::F16),
    BF16 "bf16" = TypeKind::Float(FloatKind::BF16),
    F32 "f32" = TypeKind::Float(FloatKind::F32),
    F64 "f64" = TypeKind::Float(FloatKind::F64),
    NONE "none" = TypeKind::None,
}

impl Context {
    /// The handle of this type, the same for equal kinds.
    pub fn intern_type(&self, mut kind: TypeKind) -> Type {
        shaped::drop_defaults(self, &mut kind);
        let make = |value: TypeKind| Entry { mentions_alias: value.mentions_alias(self), value };
        Type(self.types.intern(hash_of(&kind), kind, TypeKind::eq, make))
    }

    /// The signless integer type of this width.
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern_type(TypeKind::Int(width, Signedness::Signless)),
        }
    }

    /// The scalar type of a floating-point format.
    pub fn float_type(&self, kind: FloatKind) -> Type {
        match kind {
            FloatKind::F32 => Type::F32,
            FloatKind::F64 => Type::F64,
            _ => self.intern_type(TypeKind::Float(kind)),
        }
    }

    /// The type written `(inputs) -> (results)`.
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.intern_type(TypeKind::Function(FunctionType { inputs: inputs.into(), results: results.into() }))
    }
}

impl Type {
    /// What the type is made of, to match on. `ctx` must be the context that made it.
    #[inline]
    pub fn kind(self, ctx: &Context) -> &TypeKind {
        &ctx.types.get(self.0).value
    }

    /// The width of an integer type of any signedness. `index` is not one.
    pub fn int_width(self, ctx: &Context) -> Option<u32> {
        if let TypeKind::Int(width, _) = *self.kind(ctx) { Some(width) } else { None }
    }

    /// True for `i32` and the like; false for `si32`, `ui32` and `index`.
    pub fn is_signless_int(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Int(_, Signedness::Signless))
    }

    /// True for `ui32` and the like; false for signless integers.
    pub fn is_unsigned_int(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Int(_, Signedness::Unsigned))
    }

    /// True for `index`, and for integers of any signedness.
    pub fn is_int_or_index(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Int(..) | TypeKind::Index)
    }

    /// The format of a scalar float; None for other types, vectors of floats included.
    pub fn float_kind(self, ctx: &Context) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = *self.kind(ctx) { Some(kind) } else { None }
    }

    /// True for scalar floats only, not for vectors or tensors of them.
    pub fn is_float(self, ctx: &Context) -> bool {
        self.float_kind(ctx).is_some()
    }

    /// The bits in a constant of an integer, float or `index` type. `index` constants have 64.
    pub fn scalar_width(self, ctx: &Context) -> Option<u32> {
        match *self.kind(ctx) {
            TypeKind::Int(width, _) => Some(width),
            TypeKind::Index => Some(64),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The inputs and results of a builtin function type; None for other types.
    pub fn as_function(self, ctx: &Context) -> Option<&FunctionType> {
        if let TypeKind::Function(function) = self.kind(ctx) { Some(function) } else { None }
    }

    /// The declaration and parameters of a type that a dialect declares; None for other types.
    pub fn as_dialect(self, ctx: &Context) -> Option<&Parametric> {
        if let TypeKind::Dialect(parametric) = self.kind(ctx) { Some(parametric) } else { None }
    }
}
