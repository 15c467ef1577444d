//! The types and attributes inside a type or an attribute.

use rustc_hash::FxHashSet;

use crate::{Attr, AttrKind, Context, Location, Type, TypeKind};

/// A type or an attribute, as a part of another.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum SubElement {
    /// Such as a tensor's element type.
    Type(Type),
    /// Such as a memref's layout, or an entry of an array.
    Attr(Attr),
}

impl From<Type> for SubElement {
    fn from(ty: Type) -> Self {
        Self::Type(ty)
    }
}

impl From<Attr> for SubElement {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

impl SubElement {
    /// Calls `visit` on what is directly inside, in printing order. The contents of a named type are not inside it.
    pub fn for_each_child(self, ctx: &Context, visit: &mut dyn FnMut(Self)) {
        match self {
            Self::Type(ty) => ty.kind(ctx).for_each_child(visit),
            Self::Attr(attr) => attr.kind(ctx).for_each_child(visit),
        }
    }

    /// The stem of the alias that this prints as, such as `map`.
    pub(crate) fn alias(self, ctx: &Context) -> Option<&'static str> {
        match self {
            Self::Type(ty) => ty.kind(ctx).alias(),
            Self::Attr(attr) => attr.kind(ctx).alias(),
        }
    }

    #[inline]
    pub(crate) fn mentions_alias(self, ctx: &Context) -> bool {
        match self {
            Self::Type(ty) => ctx.types.get(ty.0).mentions_alias,
            Self::Attr(attr) => ctx.attrs.get(attr.0).mentions_alias,
        }
    }
}

fn each<'a, T: Copy + Into<SubElement> + 'a>(
    items: impl IntoIterator<Item = &'a T>,
    visit: &mut dyn FnMut(SubElement),
) {
    items.into_iter().for_each(|&item| visit(item.into()));
}

impl TypeKind {
    fn for_each_child(&self, visit: &mut dyn FnMut(SubElement)) {
        match self {
            Self::Int(..) | Self::Index | Self::Float(_) | Self::None | Self::Opaque { .. } => {}
            Self::Complex(element) | Self::UnrankedTensor(element) => each([element], visit),
            Self::Tuple(types) => each(types, visit),
            Self::Function(function) => each(function.inputs.iter().chain(&function.results), visit),
            Self::Vector(vector) => each([&vector.element], visit),
            Self::Tensor(tensor) => {
                each([&tensor.element], visit);
                each(&tensor.encoding, visit);
            }
            Self::MemRef(memref) => {
                each([&memref.element], visit);
                each(memref.layout.iter().chain(&memref.space), visit);
            }
            Self::UnrankedMemRef { element, space } => {
                each([element], visit);
                each(space, visit);
            }
            Self::Dialect(parametric) => each(parametric.params.iter().flatten(), visit),
        }
    }

    fn alias(&self) -> Option<&'static str> {
        match self {
            Self::Tuple(types) if types.len() > 16 => Some("tuple"),
            Self::Dialect(parametric) => parametric.def.alias,
            _ => None,
        }
    }

    pub(crate) fn mentions_alias(&self, ctx: &Context) -> bool {
        let mut found = self.alias().is_some();
        self.for_each_child(&mut |child| found |= child.mentions_alias(ctx));
        found
    }
}

impl AttrKind {
    fn for_each_child(&self, visit: &mut dyn FnMut(SubElement)) {
        match self {
            Self::Type(ty)
            | Self::Int(ty, _)
            | Self::Float(ty, _)
            | Self::TypedString(_, ty)
            | Self::DenseStrings(ty, _)
            | Self::DenseResource(ty, _)
            | Self::Sparse { ty, .. }
            | Self::Opaque { ty, .. } => each([ty], visit),
            Self::Dense(dense) => visit(dense.ty().into()),
            Self::Types(types) => each(types, visit),
            Self::Array(items) => each(items, visit),
            Self::Dictionary(entries) => each(entries.iter().map(|(_, value)| value), visit),
            Self::Distinct { referenced, .. } => each([referenced], visit),
            Self::Location(Location::Named { child, .. }) if *child != Attr::UNKNOWN_LOC => each([child], visit),
            Self::Location(Location::CallSite { callee, caller }) => each([callee, caller], visit),
            Self::Location(Location::Fused { parts, metadata }) => each(metadata.iter().chain(parts), visit),
            Self::Dialect(parametric) => each(parametric.params.iter().flatten(), visit),
            Self::Unit
            | Self::String(_)
            | Self::SymbolRef(..)
            | Self::AffineMap(_)
            | Self::IntegerSet(_)
            | Self::Strided(_)
            | Self::DenseArray(_)
            | Self::Location(_) => {}
        }
    }

    fn alias(&self) -> Option<&'static str> {
        match self {
            Self::AffineMap(_) => Some("map"),
            Self::IntegerSet(_) => Some("set"),
            Self::Location(_) => Some("loc"),
            Self::Distinct { referenced, .. } if *referenced != Attr::UNIT => Some("distinct"),
            Self::Dialect(parametric) => parametric.def.alias,
            _ => None,
        }
    }

    pub(crate) fn mentions_alias(&self, ctx: &Context) -> bool {
        let mut found = self.alias().is_some();
        self.for_each_child(&mut |child| found |= child.mentions_alias(ctx));
        found
    }
}

impl SubElement {
    /// Calls `visit` once on this and on everything inside it at any depth, outer ones first. It goes into the
    /// contents of named types too, which may lead back to them.
    pub fn walk(self, ctx: &Context, visit: &mut dyn FnMut(Self)) {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(element) = pending.pop() {
            if seen.insert(element) {
                visit(element);
                let start = pending.len();
                element.for_each_child(ctx, &mut |child| pending.push(child));
                if let Self::Type(ty) = element {
                    pending.extend(ctx.type_body(ty).map(Self::Attr));
                }
                pending[start..].reverse();
            }
        }
    }
}
