//! Attributes and locations.

use std::sync::PoisonError;

use super::Printer;
use crate::{ApInt, Attr, AttrKind, Float, Loc, Location, Name, Type};

/// When a constant's `: type` is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypeSuffix {
    Always,
    /// Unless it is the type that a bare literal has.
    UnlessDefault,
    Never,
}

impl Printer<'_> {
    /// Writes an attribute, or its alias if it has one.
    pub fn attr(&mut self, attr: Attr) {
        self.attr_with(attr, TypeSuffix::Always);
    }

    /// An attribute without its `: type`.
    pub fn attr_without_type(&mut self, attr: Attr) {
        self.attr_with(attr, TypeSuffix::Never);
    }

    pub(super) fn attr_without_default_type(&mut self, attr: Attr) {
        self.attr_with(attr, TypeSuffix::UnlessDefault);
    }

    /// A dialect's attribute without its `#dialect.name`.
    pub fn stripped_attr(&mut self, attr: Attr) {
        match attr.as_dialect(self.ctx) {
            _ if self.try_alias(attr.into()) => {}
            Some(parametric) => self.parameters(parametric),
            None => self.attr(attr),
        }
    }

    #[inline]
    fn attr_with(&mut self, attr: Attr, suffix: TypeSuffix) {
        if !self.try_alias(attr.into()) {
            self.attr_in_full(attr, suffix);
        }
    }

    pub(super) fn int_literal(&mut self, ty: Type, value: &ApInt) {
        value.write_literal(!(value.is_negative() && ty.is_unsigned_int(self.ctx)), &mut self.out);
    }

    /// Returns whether it was written in hexadecimal.
    fn float_literal(&mut self, attr: Attr, value: Float) -> bool {
        let start = self.out.len();
        if let Some(text) = self.printed.get(&attr.into()) {
            self.out.push_str(text);
        } else {
            value.write_literal(&mut self.out);
            self.printed.insert(attr.into(), self.out[start..].into());
        }
        self.out[start..].starts_with("0x")
    }

    pub(super) fn attr_in_full(&mut self, attr: Attr, suffix: TypeSuffix) {
        let ctx = self.ctx;
        let mut default_type = Type::NONE;
        match attr.kind(ctx) {
            AttrKind::Int(Type::I1, value) => return self.write(if value.is_zero() { "false" } else { "true" }),
            AttrKind::Int(ty, value) => {
                self.int_literal(*ty, value);
                default_type = Type::I64;
            }
            &AttrKind::Float(_, value) => {
                default_type = if self.float_literal(attr, value) { Type::NONE } else { Type::F64 }
            }
            AttrKind::Unit => self.write("unit"),
            AttrKind::String(text) => self.string(text.as_bytes()),
            AttrKind::TypedString(text, _) => self.string(text.as_bytes(ctx)),
            &AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Types(types) => self.list("[", types.iter().copied(), "]", Self::ty),
            AttrKind::Array(items) => self.list("[", items.iter().copied(), "]", Self::attr_without_default_type),
            AttrKind::Dictionary(entries) => self.dictionary(entries),
            AttrKind::SymbolRef(root, nested) => {
                self.separated(std::iter::once(root).chain(nested), "::", |p, &name| p.symbol_name(name));
            }
            AttrKind::AffineMap(map) => self.list("affine_map<", [map], ">", Self::affine_map),
            AttrKind::IntegerSet(set) => self.list("affine_set<", [set], ">", Self::integer_set),
            AttrKind::Strided(layout) => {
                self.list("strided<[", layout.strides.iter().copied(), "]", Self::integer_or_dynamic);
                if layout.offset != 0 {
                    self.write(", offset: ");
                    self.integer_or_dynamic(layout.offset);
                }
                self.write(">");
            }
            AttrKind::DenseArray(array) => self.dense_array(array),
            AttrKind::Dense(_) | AttrKind::DenseStrings(..) | AttrKind::DenseResource(..) | AttrKind::Sparse { .. } => {
                self.elements(attr);
            }
            &AttrKind::Distinct { referenced, .. } => self.distinct(attr, referenced),
            AttrKind::Location(location) => self.list("loc(", [location], ")", Self::location),
            AttrKind::Opaque { dialect, text, .. } => self.dialect_symbol('#', dialect.as_str(ctx), |p| p.write(text)),
            AttrKind::Dialect(parametric) => self.qualified('#', parametric),
        }
        let shown = |&ty: &Type| ty != Type::NONE && (suffix == TypeSuffix::Always || ty != default_type);
        if let Some(ty) = attr.ty(ctx).filter(shown).filter(|_| suffix != TypeSuffix::Never) {
            self.write(" : ");
            self.ty(ty);
        }
    }

    fn distinct(&mut self, attr: Attr, referenced: Attr) {
        let mut numbers = self.shared.distinct_numbers.lock().unwrap_or_else(PoisonError::into_inner);
        let next = numbers.len();
        write!(self, "distinct[{}]", numbers.entry(attr).or_insert(next));
        drop(numbers);
        self.list("<", Some(referenced).filter(|&referenced| referenced != Attr::UNIT), ">", Self::attr);
    }

    /// `{name = value, flag}`.
    pub fn dictionary(&mut self, entries: &[(Name, Attr)]) {
        self.list("{", entries, "}", |p, &(name, value)| {
            p.name(name);
            p.entry_value(value);
        });
    }

    pub(super) fn entry_value(&mut self, value: Attr) {
        if value != Attr::UNIT {
            self.write(" = ");
            self.attr(value);
        }
    }

    /// ` loc(...)`, if locations are being printed.
    #[inline]
    pub(super) fn trailing_loc(&mut self, loc: Loc, may_be_alias: bool) {
        if !self.shared.options.debug_info {
            return;
        }
        let attr = loc.to_attr(self.ctx);
        self.write(" loc(");
        match attr.kind(self.ctx) {
            AttrKind::Location(location) if !may_be_alias && self.collector.is_none() => self.location(location),
            _ => self.nested_location(attr),
        }
        self.write(")");
    }

    fn nested_location(&mut self, attr: Attr) {
        match attr.kind(self.ctx) {
            _ if self.try_alias(attr.into()) => {}
            AttrKind::Location(location) => self.location(location),
            _ => self.attr(attr),
        }
    }

    fn location(&mut self, location: &Location) {
        match *location {
            Location::Unknown => self.write("unknown"),
            Location::File { file, start, end } => {
                self.string(file.as_bytes(self.ctx));
                write!(self, ":{}:{}", start.0, start.1);
                if end.0 != start.0 {
                    write!(self, " to {}:{}", end.0, end.1);
                } else if end != start {
                    write!(self, " to :{}", end.1);
                }
            }
            Location::Named { name, child } => {
                self.string(name.as_bytes(self.ctx));
                if child != Attr::UNKNOWN_LOC {
                    self.list("(", [child], ")", Self::nested_location);
                }
            }
            Location::CallSite { callee, caller } => {
                self.write("callsite(");
                self.separated([callee, caller], " at ", Self::nested_location);
                self.write(")");
            }
            Location::Fused { ref parts, metadata } => {
                self.write("fused");
                if metadata.is_some() {
                    self.list("<", metadata, ">", Self::attr);
                }
                self.list("[", parts.iter().copied(), "]", Self::nested_location);
            }
        }
    }
}
