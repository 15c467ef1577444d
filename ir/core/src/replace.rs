//! Replaces the types and attributes inside a type or an attribute.

use rustc_hash::FxHashMap;

use crate::decl::Parametric;
use crate::{Attr, AttrKind, Context, Location, SubElement, Type, TypeKind};

/// Rebuilds types and attributes with some of their sub-elements replaced, and remembers the results.
///
/// The rule is asked about each sub-element, outer ones first, and what it gives is not looked into. It must give a
/// type for a type, and an attribute for an attribute. The type of a number or of elements is fixed by their data, so
/// the rule can only replace such an attribute as a whole.
///
/// A named type whose contents change becomes one with a new name, such as `node.1`. The new contents refer to that.
pub struct Replacer<'a, F> {
    ctx: &'a Context,
    rule: F,
    done: FxHashMap<SubElement, SubElement>,
}

impl<'a, F: Fn(SubElement) -> Option<SubElement>> Replacer<'a, F> {
    /// A replacer whose rule gives None for what it keeps.
    pub fn new(ctx: &'a Context, rule: F) -> Self {
        Self { ctx, rule, done: FxHashMap::default() }
    }

    /// # Panics
    /// If the rule gives an attribute for a type, or the other way round.
    pub fn ty(&mut self, ty: Type) -> Type {
        let SubElement::Type(new) = self.element(ty.into()) else { panic!("a type is replaced with an attribute") };
        new
    }

    /// # Panics
    /// As [`Self::ty`].
    pub fn attr(&mut self, attr: Attr) -> Attr {
        let SubElement::Attr(new) = self.element(attr.into()) else { panic!("an attribute is replaced with a type") };
        new
    }

    fn element(&mut self, old: SubElement) -> SubElement {
        if let Some(&new) = self.done.get(&old) {
            return new;
        }
        let new = (self.rule)(old).unwrap_or_else(|| match old {
            SubElement::Type(ty) => self.rebuild_type(ty).into(),
            SubElement::Attr(attr) => self.rebuild_attr(attr).into(),
        });
        self.done.insert(old, new);
        new
    }

    fn types<'t>(&mut self, types: impl IntoIterator<Item = &'t mut Type>) {
        types.into_iter().for_each(|ty| *ty = self.ty(*ty));
    }

    fn attrs<'t>(&mut self, attrs: impl IntoIterator<Item = &'t mut Attr>) {
        attrs.into_iter().for_each(|attr| *attr = self.attr(*attr));
    }

    fn params(&mut self, parametric: &mut Parametric) {
        self.attrs(parametric.params.iter_mut().flatten());
        *parametric = Parametric::new(self.ctx, parametric.def, &parametric.params);
    }

    fn rebuild_type(&mut self, ty: Type) -> Type {
        let mut kind = ty.kind(self.ctx).clone();
        match &mut kind {
            TypeKind::Complex(element) | TypeKind::UnrankedTensor(element) => self.types([element]),
            TypeKind::Tuple(types) => self.types(types),
            TypeKind::Function(function) => self.types(function.inputs.iter_mut().chain(&mut function.results)),
            TypeKind::Vector(vector) => self.types([&mut vector.element]),
            TypeKind::Tensor(tensor) => {
                self.types([&mut tensor.element]);
                self.attrs(&mut tensor.encoding);
            }
            TypeKind::MemRef(memref) => {
                self.types([&mut memref.element]);
                self.attrs(memref.layout.iter_mut().chain(&mut memref.space));
            }
            TypeKind::UnrankedMemRef { element, space } => {
                self.types([element]);
                self.attrs(space);
            }
            TypeKind::Dialect(parametric) => match self.ctx.type_body(ty) {
                Some(contents) => return self.rebuild_named(ty, parametric, contents),
                None => self.params(parametric),
            },
            _ => return ty,
        }
        self.ctx.intern_type(kind)
    }

    /// The new type is named before its contents are rebuilt, since they may refer to it. If the name turns out to be
    /// taken by other contents, all that was built on it is forgotten and the next one is tried.
    fn rebuild_named(&mut self, ty: Type, parametric: &Parametric, contents: Attr) -> Type {
        let (ctx, mut changes) = (self.ctx, false);
        SubElement::Attr(contents)
            .walk(ctx, &mut |inner| changes |= (self.rule)(inner).is_some_and(|new| new != inner));
        let named = |(index, param): (usize, &Option<Attr>)| Some((index, (*param)?.as_name(ctx)?));
        let Some((index, name)) = parametric.params.iter().enumerate().find_map(named).filter(|_| changes) else {
            return ty;
        };
        let (before, mut number) = (self.done.clone(), 0);
        loop {
            number += 1;
            let mut renamed = parametric.clone();
            renamed.params[index] =
                Some(ctx.name_from_bytes(&[name.as_bytes(ctx), format!(".{number}").as_bytes()].concat()).into());
            let new = ctx.intern_type(TypeKind::Dialect(renamed));
            self.done.insert(ty.into(), new.into());
            if ctx.set_type_body(new, self.attr(contents)) {
                return new;
            }
            self.done.clone_from(&before);
        }
    }

    fn rebuild_attr(&mut self, attr: Attr) -> Attr {
        let ctx = self.ctx;
        if attr.is_elements(ctx) {
            return attr;
        }
        let mut kind = attr.kind(ctx).clone();
        match &mut kind {
            AttrKind::Type(ty) | AttrKind::TypedString(_, ty) | AttrKind::Opaque { ty, .. } => self.types([ty]),
            AttrKind::Types(types) => self.types(types),
            AttrKind::Array(items) => self.attrs(items),
            AttrKind::Dictionary(entries) => self.attrs(entries.iter_mut().map(|(_, value)| value)),
            AttrKind::Distinct { referenced, .. } => {
                let new = self.attr(*referenced);
                return if new == *referenced { attr } else { ctx.distinct(new) };
            }
            AttrKind::Location(Location::Named { child, .. }) => self.attrs([child]),
            AttrKind::Location(Location::CallSite { callee, caller }) => self.attrs([callee, caller]),
            AttrKind::Location(Location::Fused { parts, metadata }) => self.attrs(metadata.iter_mut().chain(parts)),
            AttrKind::Dialect(parametric) => self.params(parametric),
            _ => return attr,
        }
        ctx.intern_attr(kind)
    }
}
