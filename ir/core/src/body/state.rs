//! The parts of an op that is about to be created.

use smallvec::SmallVec;

use crate::decl::{Arity, OpDef, UNREGISTERED};
use crate::{Attr, Block, Body, Context, Loc, Region, Type, Value};

/// Everything that [`Body::create`] needs. The `build` function of a declared op fills one in.
#[derive(Clone)]
pub struct OpState {
    /// The declaration of the op.
    pub def: &'static OpDef,
    /// Where diagnostics about it point.
    pub loc: Loc,
    /// The values of all declared operands, in one list.
    pub operands: SmallVec<[Value; 4]>,
    /// How many operands each declared operand has. Only read if the counts cannot be worked out otherwise.
    pub segments: SmallVec<[u32; 4]>,
    /// One type for each result.
    pub result_types: SmallVec<[Type; 4]>,
    /// One for each declared attribute. None is absent, or the default if there is one.
    pub properties: SmallVec<[Option<Attr>; 4]>,
    /// A dictionary of the attributes that are not declared.
    pub discardable: Option<Attr>,
    /// The blocks that it may branch to.
    pub successors: SmallVec<[Block; 2]>,
    /// Regions of the same body that belong to no op yet.
    pub regions: SmallVec<[Region; 2]>,
}

impl OpState {
    /// An op with no operands, results, attributes, successors or regions yet.
    #[inline]
    pub fn new(def: &'static OpDef, loc: Loc) -> Self {
        Self {
            def,
            loc,
            operands: SmallVec::new(),
            segments: SmallVec::new(),
            result_types: SmallVec::new(),
            properties: SmallVec::from_elem(None, def.attrs.len()),
            discardable: None,
            successors: SmallVec::new(),
            regions: SmallVec::new(),
        }
    }

    /// An op that no dialect declares. `properties` is what stands between `<` and `>` in the generic form.
    pub fn unregistered(ctx: &Context, name: &str, properties: Option<Attr>, loc: Loc) -> Self {
        Self { properties: [Some(ctx.string(name)), properties].into_iter().collect(), ..Self::new(&UNREGISTERED, loc) }
    }

    /// Adds the values of the next declared operand: one, or any number for an optional or variadic one.
    #[inline]
    pub fn add_operands(&mut self, values: &[Value]) {
        self.operands.extend(values.iter().copied());
        if self.def.has_segments {
            self.segments.push(values.len() as u32);
        }
    }

    /// Sets the declared attribute with this number.
    #[inline]
    pub fn set_property(&mut self, ctx: &Context, index: usize, value: Attr) {
        self.properties[index] = self.def.attrs[index].stored(ctx, value);
    }

    /// Sets an attribute by name, declared or not.
    pub fn set_attr(&mut self, ctx: &Context, name: &str, value: Attr) {
        match self.def.attr_index(name) {
            Some(index) => self.set_property(ctx, index, value),
            None => self.discardable = ctx.with_entry(self.discardable, name, Some(value)),
        }
    }

    /// An attribute that has been set, by name.
    pub fn attr(&self, ctx: &Context, name: &str) -> Option<Attr> {
        match self.def.attr_index(name) {
            Some(index) => self.properties[index],
            None => self.discardable?.entry(ctx, name),
        }
    }

    /// Adds empty regions until there are as many as the op must have.
    pub fn add_missing_regions(&mut self, body: &mut Body) {
        let needed = self.def.regions.iter().filter(|region| region.arity == Arity::One).count();
        while self.regions.len() < needed {
            self.regions.push(body.new_region());
        }
    }
}
