//! The dialect's types. Integers, floats and one-dimensional vectors are the builtin ones.

pub(crate) mod constraints;
mod syntax;

pub use constraints::{is_compatible, is_compatible_float, is_compatible_outer};
use rustc_hash::FxHashSet;
use terrace_ir::decl::Parametric;
use terrace_ir::decl::prelude::*;

use self::syntax::{AddressSpace, Count, Nested};

types! {
    /// A pointer into an address space. It is opaque unless it names the type that it points to.
    PointerType = "llvm.ptr" {
        params: { element?: Nested, address_space: AddressSpace = 0 },
        roles: [VectorElement, MemRefElement],
        parse: syntax::parse_pointer,
        print: syntax::print_pointer,
        verify: |ctx, ty| constraints::check_parts(ctx, ty, constraints::is_pointee),
    }

    /// A fixed number of elements, one after another.
    ArrayType = "llvm.array" {
        params: { count: Count, element: Nested },
        format: "<$count$element>",
        verify: |ctx, ty| constraints::check_parts(ctx, ty, constraints::is_array_element),
    }

    /// The signature of a function. One that returns nothing has the result `void`.
    FuncType = "llvm.func" {
        params: { result: Nested, params: TypeList, is_variadic: Flag },
        parse: syntax::parse_function,
        print: syntax::print_function,
        verify: constraints::check_function,
    }

    /// A record. A literal one is known by its fields; an identified one by its name, so it may refer to itself.
    StructType = "llvm.struct" {
        params: { name?: StrAttr, literal_fields?: TypeList, literal_packed: Flag },
        parse: syntax::parse_struct,
        print: syntax::print_struct,
    }

    /// A type whose meaning only one target knows.
    TargetType = "llvm.target" {
        params: { name: StrAttr, types: TypeList, integers: I64Array },
        parse: syntax::parse_target,
        print: syntax::print_target,
    }

    /// The result of a function that returns nothing.
    VoidType = "llvm.void";
    /// A value that cannot be stored, selected or merged.
    TokenType = "llvm.token";
    /// The address of a block.
    LabelType = "llvm.label";
    /// Metadata as an operand.
    MetadataType = "llvm.metadata";
    /// PowerPC's pair of doubles.
    PpcFp128Type = "llvm.ppc_fp128";
    /// A tile register of x86's matrix extensions.
    X86AmxType = "llvm.x86_amx";
}

impl PointerType {
    /// `!llvm.ptr`. This looks the type up, so keep the result where many ops are built.
    pub fn opaque(ctx: &Context) -> Type {
        ctx.intern_type(TypeKind::Dialect(Parametric::new(ctx, Self::def(), &[None, None])))
    }

    /// The opaque pointer into an address space.
    pub fn in_space(ctx: &Context, address_space: u32) -> Type {
        if address_space == 0 { Self::opaque(ctx) } else { Self::get(ctx, None, address_space) }
    }
}

/// Whether the type is a pointer, opaque or typed.
#[inline]
pub fn is_pointer(ctx: &Context, ty: Type) -> bool {
    PointerType::cast(ctx, ty).is_some()
}

/// Whether it is `!llvm.void`.
#[inline]
pub fn is_void(ctx: &Context, ty: Type) -> bool {
    VoidType::cast(ctx, ty).is_some()
}

/// What a typed pointer, or each of a vector of them, points to.
pub fn pointee(ctx: &Context, ty: Type) -> Option<Type> {
    PointerType::cast(ctx, ty.element_or_self(ctx))?.element(ctx)
}

impl FuncType {
    /// The type of a function with a fixed number of parameters; None is `void`.
    pub fn of(ctx: &Context, result: Option<Type>, params: &[Type]) -> Type {
        Self::get(ctx, result.unwrap_or_else(|| VoidType::get(ctx)), params, false)
    }

    /// The result, or nothing for `void`.
    pub fn results(self, ctx: &Context) -> &[Type] {
        match self.0.as_dialect(ctx).and_then(|ty| ty.params[0]).map(|result| result.kind(ctx)) {
            Some(AttrKind::Type(result)) if !is_void(ctx, *result) => std::slice::from_ref(result),
            _ => &[],
        }
    }
}

impl TargetType {
    /// Whether its values can be kept in memory. LLVM knows that of a few targets' types only.
    pub(crate) fn is_storable(self, ctx: &Context) -> bool {
        let name = self.name(ctx).as_str(ctx);
        name.starts_with("spirv.") || name == "aarch64.svcount"
    }
}

impl StructType {
    /// The unnamed struct of these fields, with padding between them.
    pub fn literal(ctx: &Context, fields: &[Type]) -> Type {
        Self::get(ctx, None, Some(fields), false)
    }

    /// The struct of this name. It has no fields until [`Self::set_body`] gives it some.
    pub fn identified(ctx: &Context, name: Name) -> Self {
        Self(Self::get(ctx, Some(name), None, false))
    }

    /// Gives an identified struct its fields. Returns false if it already has others, or is opaque.
    pub fn set_body(self, ctx: &Context, fields: &[Type], packed: bool) -> bool {
        let literal = Self::get(ctx, None, Some(fields), packed);
        if ctx.type_body(self.0).is_none() && self.is_held_by(ctx, fields) {
            // A literal struct has no other use for a body, so having one is the mark.
            ctx.set_type_body(literal, Attr::UNIT);
        }
        ctx.set_type_body(self.0, ctx.type_attr(literal))
    }

    /// Whether it is among these types, or their fields and elements at any depth.
    fn is_held_by(self, ctx: &Context, types: &[Type]) -> bool {
        let (mut pending, mut seen) = (types.to_vec(), FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if seen.insert(ty) {
                pending.extend(Self::cast(ctx, ty).map_or(&[][..], |record| record.fields(ctx)));
                pending.extend(ArrayType::cast(ctx, ty).map(|array| array.element(ctx)));
            }
        }
        seen.contains(&self.0)
    }

    /// Whether it holds itself other than through a pointer, which MLIR's syntax allows. It then has no finite size.
    /// Of several structs that hold each other, this is true of the last to get its fields.
    pub fn is_endless(self, ctx: &Context) -> bool {
        self.name(ctx).is_some() && self.as_literal(ctx).is_some_and(|literal| ctx.type_body(literal.0).is_some())
    }

    /// Says that an identified struct's fields are unknown. Returns false if it already has some.
    pub fn set_opaque(self, ctx: &Context) -> bool {
        ctx.set_type_body(self.0, Attr::UNIT)
    }

    /// The literal struct with the same fields; None for an opaque one.
    fn as_literal(self, ctx: &Context) -> Option<Self> {
        if self.name(ctx).is_none() { Some(self) } else { ctx.type_body(self.0)?.as_type(ctx).map(Self) }
    }

    /// The fields of a struct of either kind. An opaque one has none.
    #[inline]
    pub fn fields(self, ctx: &Context) -> &[Type] {
        self.literal_fields(ctx).or_else(|| self.as_literal(ctx)?.literal_fields(ctx)).unwrap_or_default()
    }

    /// Whether the fields follow each other with no padding.
    pub fn is_packed(self, ctx: &Context) -> bool {
        self.as_literal(ctx).is_some_and(|literal| literal.literal_packed(ctx))
    }

    /// Whether it has a name, and no fields have been given to it.
    pub fn is_opaque(self, ctx: &Context) -> bool {
        self.as_literal(ctx).is_none()
    }
}

/// The type at `position` inside nested structs and arrays. None if there is nothing there.
pub fn member_type(ctx: &Context, aggregate: Type, position: &[i64]) -> Option<Type> {
    position.iter().try_fold(aggregate, |ty, &index| match StructType::cast(ctx, ty) {
        Some(record) => record.fields(ctx).get(usize::try_from(index).ok()?).copied(),
        None => {
            let array = ArrayType::cast(ctx, ty)?;
            (u64::try_from(index).ok()? < array.count(ctx)).then(|| array.element(ctx))
        }
    })
}
