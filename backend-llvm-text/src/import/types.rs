//! Types.

use rustc_hash::FxHashSet;
use terrace_dialect_llvm as llvm;
use terrace_ir::{FloatKind, MAX_INT_WIDTH, Name, Result, Type, TypeKind, VectorType};

use super::Importer;
use super::lexer::{Id, Kind, Token};

/// How many parts a type may have once every name in it is written out, as it is in the dialect's syntax.
const MAX_PARTS: u64 = 1 << 22;

/// How large a type is with its names written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: u32,
    parts: u64,
}

#[derive(Clone, Copy, Default)]
enum Named {
    #[default]
    Unread,
    Reading,
    Read(Type, Extent),
}

#[derive(Default)]
pub(super) struct Types {
    named: Vec<Named>,
    /// Of all that has been read of the innermost named type.
    extent: Extent,
    struct_names: FxHashSet<Name>,
    renamed: u32,
}

impl<'c> Importer<'c> {
    /// Makes ready to read types. Each named one is read when it is first used.
    pub(super) fn declare_types(&mut self) {
        self.types.named.resize(self.outline.types.items.len(), Named::Unread);
    }

    /// Reads the named types that nothing uses, so that a mistake in one is found.
    pub(super) fn check_unused_types(&mut self) -> Result<()> {
        (0..self.types.named.len())
            .try_for_each(|index| self.named_type(self.outline.types.items[index].name).map(drop))
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        self.nested(|this| {
            let extent = &mut this.types.extent;
            *extent = Extent { depth: extent.depth.max(this.depth), parts: extent.parts + 1 };
            let (mut ty, mut depth) = (this.type_without_suffix()?, this.depth);
            loop {
                ty = match this.token.text {
                    "(" => this.function_type(ty)?,
                    // LLVM reads the typed pointers of its older versions as opaque ones.
                    "*" => this.expect("*").map(|()| this.pointer)?,
                    _ => return Ok(ty),
                };
                depth += 1;
                this.check_depth(depth)?;
            }
        })
    }

    /// A type that a value can have.
    pub(super) fn value_type(&mut self) -> Result<Type> {
        let (start, ty) = (self.token.start, self.ty()?);
        self.check_value_type(start, ty).map(|()| ty)
    }

    pub(super) fn check_value_type(&self, start: usize, ty: Type) -> Result<()> {
        let ctx = self.ctx;
        if ty == self.void || llvm::FuncType::cast(ctx, ty).is_some() || llvm::LabelType::cast(ctx, ty).is_some() {
            return Err(self.error_at(start, format!("no value can have the type '{}'", ty.display(ctx))));
        }
        Ok(())
    }

    /// Reads `addrspace(n)`, if that is next.
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        let number = |text: &str| text.parse().ok().filter(|&space: &u32| space < 1 << 24);
        self.after("addrspace", |this| this.parenthesized(|this| this.expect_with("an address space", number)))
    }

    fn type_without_suffix(&mut self) -> Result<Type> {
        let ctx = self.ctx;
        let ty = match self.token.text {
            "i1" => Type::I1,
            "i8" => Type::I8,
            "i32" => Type::I32,
            "i64" => Type::I64,
            "half" => Type::F16,
            "bfloat" => Type::BF16,
            "float" => Type::F32,
            "double" => Type::F64,
            "x86_fp80" => ctx.float_type(FloatKind::F80),
            "fp128" => ctx.float_type(FloatKind::F128),
            "ppc_fp128" => llvm::PpcFp128Type::get(ctx),
            "x86_amx" => llvm::X86AmxType::get(ctx),
            "void" => self.void,
            "label" => llvm::LabelType::get(ctx),
            "token" => llvm::TokenType::get(ctx),
            "metadata" => llvm::MetadataType::get(ctx),
            "ptr" => {
                self.advance();
                return Ok(self.address_space()?.map_or(self.pointer, |space| llvm::PointerType::in_space(ctx, space)));
            }
            "target" => return self.target_type(),
            "[" => return self.array_type(),
            "<" if self.peek().text != "{" => return self.vector_type(),
            "{" | "<" => {
                let (fields, packed) = self.struct_body(Self::member_type)?;
                return Ok(llvm::StructType::get(ctx, None, Some(&fields), packed));
            }
            // What a pointer points to is dropped, and may be the struct that is being read.
            _ if self.token.kind == Kind::Local && self.peek().text == "*" => self.pointer,
            _ if self.token.kind == Kind::Local => self.named_type(self.token)?,
            text => match text.strip_prefix('i').and_then(|width| width.parse().ok()) {
                Some(width @ 1..=MAX_INT_WIDTH) => ctx.int_type(width),
                _ => return Err(self.expected("a type")),
            },
        };
        self.advance();
        Ok(ty)
    }

    /// The type of a field or an element.
    fn member_type(&mut self) -> Result<Type> {
        if matches!(self.token.text, "token" | "metadata") {
            return Err(self.expected("a type that can be stored"));
        }
        self.value_type()
    }

    fn array_type(&mut self) -> Result<Type> {
        self.expect("[")?;
        let count = self.expect_with("the number of elements", |text| u64::try_from(text.parse::<i64>().ok()?).ok())?;
        self.expect("x")?;
        let element = self.member_type()?;
        self.expect("]").map(|()| llvm::ArrayType::get(self.ctx, count, element))
    }

    fn vector_type(&mut self) -> Result<Type> {
        self.expect("<")?;
        let (ctx, scalable) = (self.ctx, self.after("vscale", |this| this.expect("x"))?.is_some());
        let count: std::num::NonZeroU32 = self.number("a number of elements above 0")?;
        self.expect("x")?;
        let (start, element) = (self.token.start, self.ty()?);
        if element.scalar_width(ctx).is_none() && !llvm::is_pointer(ctx, element) {
            return Err(self.error_at(start, "a vector holds integers, floats or pointers"));
        }
        self.expect(">")?;
        let (shape, scalable) = ([i64::from(count.get())][..].into(), [scalable][..].into());
        Ok(ctx.intern_type(TypeKind::Vector(VectorType { shape, scalable, element })))
    }

    /// Reads `{ ... }` or, for a packed struct, `<{ ... }>`.
    pub(super) fn struct_body<T>(&mut self, field: impl FnMut(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let (packed, fields) = (self.eat("<"), self.list("{", "}", field)?);
        if packed {
            self.expect(">")?;
        }
        Ok((fields, packed))
    }

    /// Reads parameters in parentheses, and whether `...` ends them.
    pub(super) fn parameters<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let mut is_variadic = false;
        let params = self.list("(", ")", |this| {
            if is_variadic {
                return Err(this.error_at(this.token.start, "nothing can follow '...'"));
            }
            is_variadic = this.eat("...");
            if is_variadic { Ok(None) } else { read(this).map(Some) }
        })?;
        Ok((params.into_iter().flatten().collect(), is_variadic))
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        self.check_result_type(self.token.start, result)?;
        let (params, is_variadic) = self.parameters(Self::value_type)?;
        Ok(llvm::FuncType::get(self.ctx, result, &params, is_variadic))
    }

    pub(super) fn check_result_type(&self, start: usize, ty: Type) -> Result<()> {
        if ty == self.void { Ok(()) } else { self.check_value_type(start, ty) }
    }

    fn target_type(&mut self) -> Result<Type> {
        self.expect("target")?;
        self.parenthesized(|this| {
            let (name, mut types, mut integers) = (this.string()?, Vec::new(), Vec::new());
            while this.eat(",") {
                match this.token.kind {
                    Kind::Number => integers.push(this.number::<u32>("a 32-bit parameter")?.into()),
                    _ => types.push(this.ty()?),
                }
            }
            Ok(llvm::TargetType::get(this.ctx, name, &types, &integers))
        })
    }

    fn named_type(&mut self, name: Token<'c>) -> Result<Type> {
        let index = self.look_up(&self.outline.types, name)?;
        let (ty, own) = match self.types.named[index] {
            Named::Read(ty, extent) => (ty, extent),
            Named::Reading => return Err(self.error_at(name.start, format!("'{}' contains itself", name.text))),
            Named::Unread => {
                self.types.named[index] = Named::Reading;
                let outer = std::mem::take(&mut self.types.extent);
                let ty = self.read_item(self.outline.types.items[index], |this| this.type_definition(name))?;
                let inner = std::mem::replace(&mut self.types.extent, outer);
                let extent = Extent { depth: inner.depth.saturating_sub(self.depth), ..inner };
                self.types.named[index] = Named::Read(ty, extent);
                (ty, extent)
            }
        };
        if own.parts > MAX_PARTS {
            return Err(self.error_at(name.start, format!("'{}' has more than {MAX_PARTS} parts", name.text)));
        }
        let (extent, depth) = (&mut self.types.extent, self.depth + own.depth);
        *extent = Extent { depth: extent.depth.max(depth), parts: extent.parts + own.parts };
        self.check_depth(depth).map(|()| ty)
    }

    fn type_definition(&mut self, name: Token<'c>) -> Result<Type> {
        self.expect("type")?;
        let body = match self.token.text {
            "opaque" => self.expect("opaque").map(|()| None)?,
            "{" => Some(self.struct_body(Self::member_type)?),
            "<" if self.peek().text == "{" => Some(self.struct_body(Self::member_type)?),
            _ => return self.ty(),
        };
        let stem = match name.id() {
            Id::Text(text) => text.into_owned(),
            Id::Number(_) => Vec::new(),
        };
        // Numbered structs have no name of their own, and the context may know another struct by this one.
        let (ctx, mut name) = (self.ctx, self.ctx.name_from_bytes(&stem));
        loop {
            let record = llvm::StructType::identified(ctx, name);
            let define =
                || body.as_ref().map_or_else(|| record.set_opaque(ctx), |body| record.set_body(ctx, &body.0, body.1));
            if self.types.struct_names.insert(name) && define() {
                return Ok(record.0);
            }
            self.types.renamed += 1;
            name = ctx.name_from_bytes(&[&stem, format!(".{}", self.types.renamed).as_bytes()].concat());
        }
    }
}
