//! Reading and setting the attributes of ops.
//!
//! A declared attribute (a property, in MLIR's words) has a slot of its own; the others share a dictionary.

use super::Body;
use crate::{Attr, Context, Loc, Name, Op, SubElement};

impl Body {
    /// The op's slots, one for each declared attribute. None is absent, or the default if there is one.
    #[inline]
    pub fn properties(&self, op: Op) -> &[Option<Attr>] {
        let data = &self.ops[op];
        &self.properties[data.properties as usize..][..data.def.attrs.len()]
    }

    /// The declared attribute at this index, or None if none is stored.
    #[inline]
    pub fn property(&self, op: Op, index: usize) -> Option<Attr> {
        self.properties(op)[index]
    }

    /// The declared attribute at this index, or its declared default if none is stored.
    pub fn property_or_default(&self, ctx: &Context, op: Op, index: usize) -> Option<Attr> {
        self.property(op, index).or_else(|| Some(self.def(op).attrs[index].default?(ctx)))
    }

    /// The dictionary of the attributes that the op does not declare; None if there are none.
    #[inline]
    pub fn discardable(&self, op: Op) -> Option<Attr> {
        self.ops[op].discardable
    }

    /// The entries of [`Self::discardable`].
    pub fn discardable_entries<'c>(&self, ctx: &'c Context, op: Op) -> &'c [(Name, Attr)] {
        self.discardable(op).and_then(|dictionary| dictionary.as_dictionary(ctx)).unwrap_or_default()
    }

    /// An attribute by name, declared or not.
    pub fn attr(&self, ctx: &Context, op: Op, name: &str) -> Option<Attr> {
        match self.def(op).attr_index(name) {
            Some(index) => self.property_or_default(ctx, op, index),
            None => self.discardable(op)?.entry(ctx, name),
        }
    }

    /// Sets or removes an attribute by name, declared or not.
    pub fn set_attr(&mut self, ctx: &Context, op: Op, name: &str, value: Option<Attr>) {
        match self.def(op).attr_index(name) {
            Some(index) => self.set_property(ctx, op, index, value),
            None => self.set_discardable(op, ctx.with_entry(self.discardable(op), name, value)),
        }
    }

    /// Sets the declared attribute at this index; None removes it.
    pub fn set_property(&mut self, ctx: &Context, op: Op, index: usize, value: Option<Attr>) {
        let data = &self.ops[op];
        self.properties[data.properties as usize + index] =
            value.and_then(|value| data.def.attrs[index].stored(ctx, value));
        self.header_changed(op);
    }

    /// Replaces the dictionary of attributes that the op does not declare.
    pub fn set_discardable(&mut self, op: Op, dictionary: Option<Attr>) {
        self.ops[op].discardable = dictionary;
        self.header_changed(op);
    }

    /// Changes where diagnostics say the op came from.
    pub fn set_loc(&mut self, op: Op, loc: Loc) {
        self.ops[op].loc = loc;
        self.header_changed(op);
    }

    /// Whether `test` holds for the type of a value or an attribute of an op, in inner bodies too. It sweeps the arenas,
    /// which is quick, but also finds what is erased.
    pub(crate) fn any_type_or_attr(&self, test: &impl Fn(SubElement) -> bool) -> bool {
        let discardable = self.ops.slots.iter().map(|op| &op.discardable);
        self.values.slots.iter().any(|value| test(value.ty.into()))
            || self.properties.iter().chain(discardable).flatten().any(|&attr| test(attr.into()))
            || self.extras.iter().filter_map(|extra| extra.inner.as_ref()).any(|inner| inner.any_type_or_attr(test))
    }

    /// Replaces the location of every op and block argument, in inner bodies too.
    pub fn map_locs(&mut self, replace: &mut impl FnMut(Loc) -> Loc) {
        self.ops.edits += 1;
        let ops = self.ops.slots.iter_mut().map(|op| &mut op.loc);
        for loc in ops.chain(self.blocks.slots.iter_mut().flat_map(|block| &mut block.argument_locs)) {
            *loc = replace(*loc);
        }
        for inner in self.extras.iter_mut().filter_map(|extra| extra.inner.as_mut()) {
            inner.map_locs(replace);
        }
    }
}
