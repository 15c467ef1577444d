//! Transfers that may run beside the program.

use terrace_ir::decl::prelude::*;

use super::{DIALECT, verify_indices};

ops! {
    /// Starts to copy a number of elements from one position to another. The tag's element stands for the transfer.
    DmaStart = "memref.dma_start" {
        operands: { operands*: ANY },
        effects: [Read, Write],
        parse: parse_start,
        print: print_start,
        verify: verify_start,
    }

    /// Waits until the transfer with this tag is done.
    DmaWait = "memref.dma_wait" {
        operands: { tagMemRef: MEMREF, tagIndices* = Type::INDEX, numElements = Type::INDEX },
        effects: [Read, Write],
        format: " $tagMemRef[$tagIndices], $numElements%attrs : %type(tagMemRef)",
        verify: verify_wait,
    }
}

/// An element of a memref.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    /// The memref that holds it.
    pub memref: Value,
    /// One index for each dimension.
    pub indices: &'a [Value],
}

/// The operands of a [`DmaStart`], which only the ranks of its memrefs tell apart.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DmaOperands<'a> {
    /// The first element that is read.
    pub source: Position<'a>,
    /// The first element that is written.
    pub target: Position<'a>,
    /// How many elements move.
    pub count: Value,
    /// The element that a wait names, to tell transfers apart.
    pub tag: Position<'a>,
    /// The distance between the starts of two runs of elements, and the length of a run.
    pub stride: Option<[Value; 2]>,
}

impl DmaStart {
    /// Fails, with what is wrong, only for an op that has not been verified.
    pub fn parts<'a>(self, ctx: &Context, body: &'a Body) -> Result<DmaOperands<'a>> {
        let take = |rest: &mut &'a [Value], count: usize, what: &str| {
            let taken = rest.split_off(..count);
            let are_indices = |taken: &&[Value]| taken.iter().all(|&value| body.type_of(value) == Type::INDEX);
            let error = || body.error(self, format!("needs {} of type 'index' for {what}", plural(count, "operand")));
            taken.filter(are_indices).ok_or_else(error)
        };
        let position = |rest: &mut &'a [Value], what: &str| -> Result<Position<'a>> {
            let memref = rest.split_off_first().and_then(|&value| Some((value, body.type_of(value).as_memref(ctx)?)));
            let (memref, ty) = memref.ok_or_else(|| body.error(self, format!("needs a ranked memref for {what}")))?;
            Ok(Position { memref, indices: take(rest, ty.rank(), what)? })
        };
        let rest = &mut self.operands(body);
        let (source, target) = (position(rest, "the source")?, position(rest, "the target")?);
        let (count, tag) = (take(rest, 1, "the number of elements")?[0], position(rest, "the tag")?);
        let stride = if rest.is_empty() { None } else { take(rest, 2, "the stride")?.try_into().ok() };
        ensure!(rest.is_empty(), body, self, "has {} too many", plural(rest.len(), "operand"));
        Ok(DmaOperands { source, target, count, tag, stride })
    }
}

fn parse_start(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    // Each memref, with the index operands that follow it.
    let mut groups = Vec::new();
    for position in 0..3 {
        let (memref, mut indices) = (p.operand()?, p.operand_list("[", "]")?);
        if position < 2 {
            p.expect(",")?;
        }
        if position == 1 {
            indices.push(p.operand()?);
            p.expect(",")?;
        }
        if position == 2 && p.eat(",") {
            indices.extend(p.operands()?);
        }
        groups.push((memref, indices));
    }
    p.attr_dict(state)?;
    for (separator, (memref, indices)) in [":", ",", ","].into_iter().zip(groups) {
        p.expect(separator)?;
        let ty = p.ty()?;
        state.operands.push(p.resolve(memref, ty)?);
        state.operands.extend(p.resolve_each(&indices, Type::INDEX)?);
    }
    Ok(())
}

fn print_start(p: &mut Printer<'_>, body: &Body, op: DmaStart) {
    let Ok(DmaOperands { source, target, count, tag, stride }) = op.parts(p.ctx, body) else { return };
    let position = |p: &mut Printer<'_>, before: &str, position: Position<'_>| {
        p.write(before);
        p.value(position.memref);
        p.list("[", position.indices.iter().copied(), "]", Printer::value);
    };
    position(p, " ", source);
    position(p, ", ", target);
    p.write(", ");
    p.value(count);
    position(p, ", ", tag);
    if let Some(stride) = stride {
        p.list(", ", stride, "", Printer::value);
    }
    p.attr_dict(body, op, &[]);
    p.write(" : ");
    p.types_of(body, &[source.memref, target.memref, tag.memref]);
}

fn verify_start(ctx: &Context, body: &Body, op: DmaStart) -> Result<()> {
    op.parts(ctx, body).map(drop)
}

fn verify_wait(ctx: &Context, body: &Body, op: DmaWait) -> Result<()> {
    verify_indices(ctx, body, op.0, op.tag_mem_ref(body), op.tag_indices(body))
}
