//! Regions and blocks. Runs of functions are printed on several threads.

use smallvec::SmallVec;

use super::Printer;
use crate::{Attr, Block, Body, Op, Region, Value, parallel};

/// What is shown of a region's entry block.
#[derive(Clone, Copy, Debug)]
pub struct RegionStyle {
    /// Its label and arguments, if it has arguments. False where the op's own syntax names them.
    pub entry_arguments: bool,
    /// Its terminator.
    pub terminator: bool,
    /// Its label, if it has no ops, so that it is not taken for an empty region.
    pub empty_entry: bool,
}

impl RegionStyle {
    /// The arguments and the terminator.
    pub const FULL: Self = Self { entry_arguments: true, terminator: true, empty_entry: false };
    /// The terminator, but not the arguments.
    pub const NO_ARGUMENTS: Self = Self { entry_arguments: false, ..Self::FULL };
    pub(super) const GENERIC: Self = Self { empty_entry: true, ..Self::FULL };

    /// The same style, with the terminator shown or left out.
    #[must_use]
    pub fn with_terminator(self, terminator: bool) -> Self {
        Self { terminator, ..self }
    }
}

/// About how many ops one thread prints at a time. It bounds the text that is held in memory.
const OPS_PER_CHUNK: usize = 4096;

impl Printer<'_> {
    /// `{ ... }`.
    pub fn region(&mut self, body: &Body, region: Region, style: RegionStyle) {
        let inner_dialect = body.region_op(region).map_or("", |op| body.def(op).default_dialect);
        let outer_dialect = std::mem::replace(&mut self.default_dialect, inner_dialect);
        self.write("{\n");
        for (index, block) in body.blocks(region).enumerate() {
            let shows_arguments = style.entry_arguments && !body.arguments(block).is_empty();
            if index > 0 || shows_arguments || (style.empty_entry && body.first_op(block).is_none()) {
                self.block_header(body, block, index == 0);
            }
            let is_hidden =
                |&op: &Op| index == 0 && !style.terminator && body.has_trait(op, crate::decl::Traits::TERMINATOR);
            self.indented(|p| p.ops_until(body, block, body.last_op(block).filter(is_hidden)));
        }
        self.write_indent();
        self.write("}");
        self.default_dialect = outer_dialect;
    }

    /// `%name: type`, then the dictionary if there is one, and the location if locations are being printed.
    pub fn argument(&mut self, body: &Body, argument: Value, attrs: Option<Attr>) {
        self.value(argument);
        self.write(": ");
        self.ty(body.type_of(argument));
        // As in MLIR, being here alone gives nothing an alias.
        self.optional_dictionary(attrs.filter(|_| self.collector.is_none()));
        if self.shared.options.debug_info {
            self.trailing_loc(body.value_loc(argument), false);
        }
    }

    /// ` {name = value}`, unless the dictionary is absent or empty.
    pub fn optional_dictionary(&mut self, dictionary: Option<Attr>) {
        if let Some(entries @ [_, ..]) = dictionary.and_then(|dictionary| dictionary.as_dictionary(self.ctx)) {
            self.write(" ");
            self.dictionary(entries);
        }
    }

    fn block_header(&mut self, body: &Body, block: Block, is_entry: bool) {
        self.write_indent();
        self.successor(block);
        if !body.arguments(block).is_empty() {
            self.list("(", body.arguments(block), ")", |p, &argument| p.argument(body, argument, None));
        }
        let mut from: SmallVec<[Block; 4]> =
            body.predecessors(block).filter_map(|(op, _)| body.parent_block(op)).collect();
        from.sort_unstable_by_key(|&block| self.block_number(block));
        match from.len() {
            0 if is_entry => self.write(":"),
            0 => self.write(":  // no predecessors"),
            1 => self.write(":  // pred: "),
            count => {
                self.write(":  // ");
                self.integer(count);
                self.write(" preds: ");
            }
        }
        self.list("", from, "\n", Self::successor);
    }

    fn ops_until(&mut self, body: &Body, block: Block, end: Option<Op>) {
        let mut ops = body.ops(block).take_while(|&op| Some(op) != end).peekable();
        if self.collector.is_some() {
            return ops.for_each(|op| self.collect_in(body, op));
        }
        while let Some(op) = ops.next() {
            if body.inner(op).is_some() {
                let rest = std::iter::from_fn(|| ops.next_if(|&next| body.inner(next).is_some()));
                self.isolated_ops(body, std::iter::once(op).chain(rest));
            } else {
                self.line(|p| p.op(body, op));
            }
        }
    }

    #[inline]
    fn line(&mut self, print: impl FnOnce(&mut Self)) {
        self.write_indent();
        print(self);
        self.out.push('\n');
        self.flush_if_full();
    }

    fn isolated_ops(&mut self, body: &Body, ops: impl Iterator<Item = Op>) {
        let (ctx, shared, indent, default_dialect) = (self.ctx, self.shared, self.indent, self.default_dialect);
        let start = |op| self.names.inner_starts.remove(&op).unwrap_or_default();
        let bodies: Vec<_> = ops.filter_map(|op| Some((body.inner(op)?, op))).collect();
        let starts: Vec<_> = bodies.iter().map(|&(_, op)| op).map(start).collect();
        let mut chunks = Vec::new();
        let (mut from, mut weight, mut total) = (0, 0, 0);
        for (index, (inner, _)) in bodies.iter().enumerate() {
            weight += inner.weight();
            if weight >= OPS_PER_CHUNK || index + 1 == bodies.len() {
                chunks.push(from..index + 1);
                (from, weight, total) = (index + 1, 0, total + weight);
            }
        }
        let print_chunk = |p: &mut Printer<'_>, chunk: std::ops::Range<usize>| {
            chunk.for_each(|index| p.line(|p| p.root(bodies[index].0, &starts[index])));
        };
        let in_order = chunks.len() < 2 || ctx.has_distinct_attrs() || !ctx.resources.is_empty();
        let threads = if in_order { 1 } else { parallel::thread_count(ctx, total) };
        if threads == 1 {
            return print_chunk(self, 0..bodies.len());
        }
        for round in chunks.chunks(2 * threads) {
            let texts = parallel::map(ctx, total, round.to_vec(), |chunk| {
                let mut p = Printer { indent, default_dialect, ..Printer::new(ctx, shared) };
                print_chunk(&mut p, chunk);
                p.out
            });
            texts.iter().for_each(|text| self.write_large(text));
        }
    }
}
