//! Types, and the parts that dialects' types and attributes have in common.

use super::Printer;
use crate::decl::Parametric;
use crate::{Attr, Signedness, Type, TypeKind};

impl Printer<'_> {
    /// Writes a type, or its alias if it has one.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty {
            Type::I1 => self.write("i1"),
            Type::I32 => self.write("i32"),
            Type::I64 => self.write("i64"),
            Type::F32 => self.write("f32"),
            Type::INDEX => self.write("index"),
            _ => self.other_type(ty),
        }
    }

    fn other_type(&mut self, ty: Type) {
        if self.try_alias(ty.into()) {
        } else if !self.enclosing_types.is_empty() {
            self.type_in_full(ty);
        } else if let Some(text) = self.printed.get(&ty.into()) {
            self.out.push_str(text);
        } else {
            let start = self.unflushed(|p| p.type_in_full(ty));
            self.printed.insert(ty.into(), self.out[start..].into());
        }
    }

    /// The types with commas between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.comma_separated(types, Self::ty);
    }

    /// What follows an arrow: one type, or any other number in parentheses.
    pub fn result_types(&mut self, types: &[Type]) {
        match *types {
            [only] if only.as_function(self.ctx).is_none() => self.ty(only),
            _ => self.list("(", types.iter().copied(), ")", Self::ty),
        }
    }

    /// ` -> type` or ` -> (types)`, or nothing if there are none.
    pub fn optional_arrow_types(&mut self, types: &[Type]) {
        if !types.is_empty() {
            self.write(" -> ");
            self.result_types(types);
        }
    }

    /// `(inputs) -> results`.
    pub fn signature(&mut self, inputs: &[Type], results: &[Type]) {
        self.list("(", inputs.iter().copied(), ") -> ", Self::ty);
        self.result_types(results);
    }

    /// `name<4x?xelement, attributes>`, or `name<*x...>` for no shape.
    fn shaped(&mut self, name: &str, shape: Option<&[i64]>, element: Type, layout: Option<Attr>, space: Option<Attr>) {
        self.write(name);
        self.write(if shape.is_some() { "<" } else { "<*x" });
        for &size in shape.unwrap_or_default() {
            self.integer_or_dynamic(size);
            self.write("x");
        }
        self.ty(element);
        if let Some(layout) = layout {
            self.write(", ");
            self.attr(layout);
        }
        if let Some(space) = space {
            self.write(", ");
            self.attr_without_default_type(space);
        }
        self.write(">");
    }

    pub(super) fn type_in_full(&mut self, ty: Type) {
        match ty.kind(self.ctx) {
            TypeKind::Int(width, Signedness::Signless) => write!(self, "i{width}"),
            TypeKind::Int(width, Signedness::Signed) => write!(self, "si{width}"),
            TypeKind::Int(width, Signedness::Unsigned) => write!(self, "ui{width}"),
            TypeKind::Index => self.write("index"),
            TypeKind::Float(kind) => self.write(kind.name()),
            TypeKind::None => self.write("none"),
            &TypeKind::Complex(part) => self.list("complex<", [part], ">", Self::ty),
            TypeKind::Tuple(types) => self.list("tuple<", types.iter().copied(), ">", Self::ty),
            TypeKind::Function(function) => self.signature(&function.inputs, &function.results),
            TypeKind::Vector(vector) => {
                self.write("vector<");
                for (size, &scalable) in vector.shape.iter().zip(&vector.scalable) {
                    if scalable { write!(self, "[{size}]x") } else { write!(self, "{size}x") }
                }
                self.ty(vector.element);
                self.write(">");
            }
            TypeKind::Tensor(tensor) => {
                self.shaped("tensor", Some(&tensor.shape), tensor.element, tensor.encoding, None)
            }
            &TypeKind::UnrankedTensor(element) => self.shaped("tensor", None, element, None, None),
            TypeKind::MemRef(memref) => {
                self.shaped("memref", Some(&memref.shape), memref.element, memref.layout, memref.space)
            }
            &TypeKind::UnrankedMemRef { element, space } => self.shaped("memref", None, element, None, space),
            TypeKind::Opaque { dialect, text } => self.dialect_symbol('!', dialect.as_str(self.ctx), |p| p.write(text)),
            TypeKind::Dialect(parametric) => self.qualified('!', parametric),
        }
    }

    /// Any type; one of `dialect` without its `!dialect.`.
    pub fn type_in_dialect(&mut self, dialect: &str, ty: Type) {
        match ty.as_dialect(self.ctx).filter(|parametric| parametric.def.name.split('.').next() == Some(dialect)) {
            Some(parametric) if self.collector.is_none() => {
                self.write(parametric.def.mnemonic());
                self.parameters(parametric);
            }
            _ => self.ty(ty),
        }
    }

    pub(super) fn qualified(&mut self, sigil: char, parametric: &Parametric) {
        let (dialect, mnemonic) = parametric.def.name.split_once('.').unwrap_or_default();
        self.dialect_symbol(sigil, dialect, |p| {
            p.write(mnemonic);
            p.parameters(parametric);
        });
    }

    /// `!dialect.name<...>` if what `print` writes has that shape, and otherwise `!dialect<...>`.
    pub(super) fn dialect_symbol(&mut self, sigil: char, dialect: &str, print: impl FnOnce(&mut Self)) {
        write!(self, "{sigil}{dialect}.");
        let start = self.unflushed(print);
        let text = &self.out[start..];
        let rest =
            text.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '.' || letter == '_');
        let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
            && (rest.is_empty() || (rest.starts_with('<') && rest.ends_with('>')));
        if !is_plain {
            self.out.replace_range(start - 1..start, "<");
            self.write(">");
        }
    }

    /// The named types whose contents are being printed, outermost first. A recursive type refers back to one of them.
    pub fn enclosing_types(&self) -> &[Type] {
        &self.enclosing_types
    }

    /// Runs `print` with `ty` among the [enclosing types](Self::enclosing_types).
    pub fn inside_type(&mut self, ty: Type, print: impl FnOnce(&mut Self)) {
        self.enclosing_types.push(ty);
        print(self);
        self.enclosing_types.pop();
    }
}
