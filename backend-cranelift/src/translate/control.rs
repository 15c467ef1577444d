//! Branches and returns.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use rustc_hash::FxHashSet;
use smallvec::smallvec;
use terrace_dialect_llvm as llvm;
use terrace_ir::{ApInt, Block, Body, Context, Op, Value};

use super::constants::lane_words;
use super::function::{Leaves, Site, Translator};
use super::types::Refusal;
use crate::legalize::{Legal, Shape};

/// A block's address is only ever compared or branched to, so any number will do that is its own and not null.
fn tag_address(tag: u64) -> u64 {
    tag.wrapping_add(1)
}

pub(super) fn block_address(ctx: &Context, body: &Body, op: llvm::BlockAddress) -> u64 {
    tag_address(op.block_addr(ctx, body).tag(ctx).id(ctx))
}

impl Translator<'_> {
    pub(super) fn control_op(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let (ctx, body, op, e) = (self.ctx, self.body, site.op, &self.emitter);
        match (name, site.operands) {
            ("br", _) => self.jump(llvm::edges(ctx, body, op)[0]),
            ("cond_br", &[condition, ..]) => {
                let edges = llvm::edges(ctx, body, op);
                let (condition, [yes, no]) =
                    (e.register(condition), [0, 1].map(|index| self.arguments(edges[index].1)));
                e.builder().ins().brif(condition, self.block(edges[0].0), &yes, self.block(edges[1].0), &no);
            }
            ("switch", &[value, ..]) => {
                let ty = body.type_of(body.operand(op, 0));
                let cases =
                    llvm::Switch(op).values(ctx, body).into_iter().map(|case| self.module.scalar_bits(case, ty));
                self.switch(op, value, cases.zip(1..).filter_map(|(case, edge)| Some((case?, edge))).collect());
            }
            ("indirectbr", &[address, ..]) if !body.successors(op).is_empty() => {
                let tags = |block| body.ops(block).filter_map(|op| body.cast::<llvm::BlockTag>(op));
                let case = |tag: llvm::BlockTag| ApInt::from_u64(64, tag_address(tag.tag(ctx, body).id(ctx)));
                let edges = body.successors(op).iter().enumerate();
                self.switch(
                    op,
                    address,
                    edges.flat_map(|(edge, &block)| tags(block).map(move |tag| (case(tag), edge))).collect(),
                );
            }
            ("blockaddress", _) => {
                return Ok(Some(smallvec![e.int(Shape::I64, block_address(ctx, body, llvm::BlockAddress(op)) as i64)]));
            }
            ("blocktag", _) => {}
            ("return", result) => {
                self.stack_depth.into_iter().for_each(|depth| self.restore_stack(depth));
                self.prototype.emit_return(e, self.result_pointer, result);
            }
            ("unreachable" | "indirectbr", _) => self.trap(),
            ("invoke" | "landingpad" | "resume", _) => {
                return Err("needs exceptions, which the Cranelift back end does not have".into());
            }
            _ => return Ok(None),
        }
        Ok(Some(smallvec![]))
    }

    fn arguments(&self, values: &[Value]) -> Vec<BlockArg> {
        let leaves = values.iter().flat_map(|&value| self.leaves(value));
        leaves.flat_map(|&leaf| self.emitter.registers(leaf)).map(BlockArg::from).collect()
    }

    fn jump(&self, (target, values): (Block, &[Value])) {
        let arguments = self.arguments(values);
        self.emitter.builder().ins().jump(self.block(target), &arguments);
    }

    /// Takes the op's edge that goes with the first matching case, or else its first edge.
    fn switch(&self, op: Op, value: Legal, mut cases: Vec<(ApInt, usize)>) {
        let (e, edges) = (&self.emitter, llvm::edges(self.ctx, self.body, op));
        // Cranelift's switches pass no arguments, so an edge that has some goes through a block of its own.
        let landing = |&(target, values): &(Block, &[Value])| {
            if values.is_empty() { self.block(target) } else { e.builder().create_block() }
        };
        let landings: Vec<clif::Block> = edges.iter().map(landing).collect();
        let mut seen = FxHashSet::default();
        cases.retain(|(case, _)| seen.insert(case.clone()));
        if value.shape.bits() <= 64 {
            let mut switch = cranelift_frontend::Switch::new();
            cases.iter().for_each(|(case, edge)| switch.set_entry(case.to_u128().unwrap_or_default(), landings[*edge]));
            let value = e.register(value);
            switch.emit(&mut e.builder(), value, landings[0]);
        } else {
            for (case, edge) in cases {
                let mut bytes = Vec::new();
                case.write_le_bytes(value.shape.bytes() as usize, &mut bytes);
                let matches = e.register(e.compare(
                    IntCC::Equal,
                    value,
                    e.constant(value.shape, &lane_words(&bytes, 0, value.shape)),
                ));
                let mut builder = e.builder();
                let next = builder.create_block();
                builder.ins().brif(matches, landings[edge], &[], next, &[]);
                builder.switch_to_block(next);
            }
            e.builder().ins().jump(landings[0], &[]);
        }
        for (edge, landing) in edges.into_iter().zip(landings).filter(|((_, values), _)| !values.is_empty()) {
            e.builder().switch_to_block(landing);
            self.jump(edge);
        }
    }
}
