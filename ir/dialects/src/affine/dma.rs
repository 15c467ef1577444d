//! Transfers between affine positions. Their maps are not properties, as in MLIR.

use smallvec::SmallVec;
use terrace_ir::affine::AffineMap;
use terrace_ir::decl::prelude::*;

use super::DIALECT;
use super::access::verify_subscripts;
use super::syntax::{InlineMap, print_subscripts};

ops! {
    template Transfer {
        operands: { operands*: ANY },
        effects: [Read, Write],
        parse: parse_transfer,
        print: print_transfer,
        verify: [verify_transfer],
    }

    /// Starts to copy a number of elements from a source to a target, perhaps with a stride. A tag stands for it.
    DmaStart = "affine.dma_start": Transfer;

    /// Waits until the transfer with this tag is done.
    DmaWait = "affine.dma_wait": Transfer;
}

/// An element of a memref, at the subscripts that a map gives.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    /// The memref that holds it.
    pub memref: Value,
    /// Gives one subscript for each dimension.
    pub map: &'a AffineMap,
    /// The map's dimensions, then its symbols.
    pub operands: &'a [Value],
}

/// The elements that an op names, and the operands after them.
type Parts<'a> = (SmallVec<[Element<'a>; 3]>, &'a [Value]);

impl DmaStart {
    /// The source, the target and the tag; then the number of elements, and the two values of the stride if it has one.
    /// Fails only for an op that has not been verified.
    pub fn parts<'a>(self, ctx: &'a Context, body: &'a Body) -> Result<Parts<'a>> {
        parts(ctx, body, self.0)
    }
}

impl DmaWait {
    /// The tag; then the number of elements. Fails only for an op that has not been verified.
    pub fn parts<'a>(self, ctx: &'a Context, body: &'a Body) -> Result<Parts<'a>> {
        parts(ctx, body, self.0)
    }
}

fn map_names(def: &OpDef) -> &'static [&'static str] {
    if def == DmaStart::def() { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
}

fn parts<'a>(ctx: &'a Context, body: &'a Body, op: Op) -> Result<Parts<'a>> {
    let (mut elements, mut rest) = (SmallVec::new(), body.operands(op));
    for name in map_names(body.def(op)) {
        let map = body.attr(ctx, op, name).and_then(|map| map.as_affine_map(ctx));
        let map = map.ok_or_else(|| body.error(op, format!("needs an affine map as its attribute '{name}'")))?;
        let taken = rest.split_off(..=map.inputs());
        let taken = taken.ok_or_else(|| body.error(op, format!("needs a memref and the operands of '{name}'")))?;
        elements.push(Element { memref: taken[0], map, operands: &taken[1..] });
    }
    Ok((elements, rest))
}

fn parse_transfer(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let mut elements = Vec::new();
    for &name in map_names(state.def) {
        elements.push((name, p.operand()?, InlineMap::subscripts(p)?));
        p.expect(",")?;
    }
    let sizes = p.operands()?;
    p.eat(",");
    for (separator, (name, memref, map)) in [":", ",", ","].into_iter().zip(elements) {
        p.expect(separator)?;
        let ty = p.ty()?;
        state.operands.push(p.resolve(memref, ty)?);
        state.operands.extend(map.operands().map(|(_, value)| value));
        state.set_attr(p.ctx, name, map.into_attr(p.ctx));
    }
    state.operands.extend(p.resolve_each(&sizes, Type::INDEX)?);
    Ok(())
}

fn print_transfer(p: &mut Printer<'_>, body: &Body, op: Op) {
    let Ok((elements, sizes)) = parts(p.ctx, body, op) else { return };
    p.list(" ", &elements, ", ", |p, element| {
        p.value(element.memref);
        print_subscripts(p, element.map, element.operands);
    });
    p.values(sizes);
    p.list(" : ", &elements, "", |p, element| p.ty(body.type_of(element.memref)));
}

fn verify_transfer(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (elements, sizes) = parts(ctx, body, op)?;
    for Element { memref, map, operands } in elements {
        verify_subscripts(ctx, body, op, memref, map, operands)?;
    }
    let may_stride = body.is::<DmaStart>(op);
    let fits = sizes.len() == 1 || (may_stride && sizes.len() == 3);
    let (stride, found) = (if may_stride { " and both values of a stride or neither" } else { "" }, sizes.len());
    ensure!(fits, body, op, "needs the number of elements{stride}, but has {}", plural(found, "value"));
    let are_indices = sizes.iter().all(|&size| body.type_of(size) == Type::INDEX);
    ensure!(are_indices, body, op, "needs the values after its tag to be of type 'index'");
    Ok(())
}
