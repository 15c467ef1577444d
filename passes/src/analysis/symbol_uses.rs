//! The references to symbols in one body.

use rustc_hash::FxHashMap;
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{Call, Callee};
use terrace_ir::{Analysis, Attr, AttrKind, Body, Context, Op, SubElement};

/// One reference to a symbol.
#[non_exhaustive]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SymbolUse {
    /// The op whose attributes hold it.
    pub op: Op,
    /// `@name`, or `@module::@name`.
    pub reference: Attr,
    /// Whether the op calls the symbol, and that is all that it does with it.
    pub is_call: bool,
}

/// The references in the attributes of a body's root and ops, in the order of the text. Inner bodies have their own.
pub struct SymbolUses(Vec<SymbolUse>);

impl SymbolUses {
    /// Each reference, as often as it is written.
    pub fn iter(&self) -> impl Iterator<Item = SymbolUse> {
        self.0.iter().copied()
    }
}

impl Analysis for SymbolUses {
    fn compute(ctx: &Context, body: &Body) -> Self {
        let (mut uses, mut contents) = (Vec::new(), FxHashMap::default());
        let mut visit = |op: Op| {
            let mut callee = callee(ctx, body, op);
            for attr in body.properties(op).iter().copied().chain([body.discardable(op)]).flatten() {
                let references: &[Attr] = match attr.kind(ctx) {
                    AttrKind::SymbolRef(..) => &[attr],
                    AttrKind::Int(..) | AttrKind::Float(..) | AttrKind::String(_) | AttrKind::Type(_) => &[],
                    _ => contents.entry(attr).or_insert_with(|| references_in(ctx, attr)),
                };
                for &reference in references {
                    let is_call = callee.take_if(|callee| *callee == reference).is_some();
                    uses.push(SymbolUse { op, reference, is_call });
                }
            }
        };
        visit(body.root());
        body.walk(body.root(), &mut visit);
        Self(uses)
    }
}

/// None also inside a symbol table that is not a body of its own, where a name may mean something else.
fn callee(ctx: &Context, body: &Body, op: Op) -> Option<Attr> {
    let Callee::Symbol(callee) = (body.def(op).interface::<Call>()?.callee)(ctx, body, op) else { return None };
    body.ancestors(op)
        .all(|outer| outer == body.root() || !body.has_trait(outer, Traits::SYMBOL_TABLE))
        .then_some(callee)
}

fn references_in(ctx: &Context, attr: Attr) -> Vec<Attr> {
    let mut found = Vec::new();
    SubElement::from(attr).walk(ctx, &mut |element| match element {
        SubElement::Attr(attr) if matches!(attr.kind(ctx), AttrKind::SymbolRef(..)) => found.push(attr),
        _ => {}
    });
    found
}
