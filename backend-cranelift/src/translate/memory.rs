//! Addresses, loads and stores, the stack, atomics and variadic arguments.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData};
use rustc_hash::FxHashSet;
use smallvec::smallvec;
use terrace_dialect_llvm::{self as llvm, AtomicBinOp, AtomicOrdering, GepIndex};
use terrace_ir::{Block, Op};

use super::function::{Leaves, Site, Translator};
use super::instructions::Combine;
use super::types::{Refusal, UNSUPPORTED};
use crate::abi::VariadicArea;
use crate::legalize::{IntOp, Legal, Shape};

/// A larger `alloca` goes on the second stack, which has room for it on any thread.
const LARGEST_SLOT: u64 = 64 << 10;
/// How many values derived from an `alloca` are followed before it counts as escaping.
const MOST_DERIVED: usize = 256;

/// The integer that an atomic instruction moves a value as.
fn atomic_shape(shape: Shape) -> Result<Shape, Refusal> {
    match shape.bits() * shape.lanes {
        bits @ (8 | 16 | 32 | 64) => Ok(Shape::int(bits)),
        bits => Err(format!("is atomic on {bits} bits, and the Cranelift back end has atomics of 8, 16, 32 and 64")),
    }
}

impl Translator<'_> {
    pub(super) fn memory_op(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let (ctx, body, op, e) = (self.ctx, self.body, site.op, &self.emitter);
        Ok(Some(match (name, site.operands) {
            ("getelementptr", &[base, ..]) => {
                smallvec![self.element_address(llvm::Gep(op), base, site.result()?.lanes)?]
            }
            ("load", &[address]) => {
                let load = llvm::Load(op);
                if load.ordering(ctx, body) != AtomicOrdering::NotAtomic {
                    return Ok(Some(smallvec![self.atomic_load(site.result()?, address)?]));
                }
                // Cranelift has no volatile loads, but it merges no load across an atomic one or a fence.
                if load.volatile(ctx, body) {
                    if let Ok(loaded) = site.result().and_then(|shape| self.atomic_load(shape, address)) {
                        return Ok(Some(smallvec![loaded]));
                    }
                    e.builder().ins().fence();
                }
                site.results.iter().map(|&(offset, shape)| e.load(shape, e.register(address), offset)).collect()
            }
            ("store", &[value, address]) if llvm::Store(op).ordering(ctx, body) != AtomicOrdering::NotAtomic => {
                let [value, address] =
                    [e.bitcast(value, atomic_shape(value.shape)?), address].map(|leaf| e.register(leaf));
                e.builder().ins().atomic_store(MemFlagsData::trusted(), value, address);
                smallvec![]
            }
            ("store", &[ref leaves @ .., address]) => {
                let layout = self.layout(body.type_of(body.operand(op, 0)))?;
                leaves
                    .iter()
                    .zip(layout.iter())
                    .for_each(|(&leaf, &(offset, _))| e.store(leaf, e.register(address), offset));
                smallvec![]
            }
            ("alloca", &[count]) => smallvec![self.allocate(llvm::Alloca(op), count)?],
            ("atomicrmw", &[address, value]) => {
                smallvec![self.atomic_update(llvm::AtomicRmw(op).bin_op(ctx, body), address, value)?]
            }
            ("cmpxchg", &[address, expected, new]) => {
                let (found, replaced) = self.compare_exchange(address, expected, new)?;
                smallvec![found, replaced]
            }
            ("fence", _) => {
                e.builder().ins().fence();
                smallvec![]
            }
            ("va_arg", &[list]) if self.module.target.family.has_va_list() => {
                let fits = |shape: &Shape| {
                    shape.bytes() <= 16 && !self.module.types.is_long_float(body.type_of(body.result(op, 0)))
                };
                smallvec![VariadicArea::next(
                    e,
                    e.register(list),
                    Some(site.result()?).filter(fits).ok_or(UNSUPPORTED)?
                )]
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn memory_intrinsic(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let e = &self.emitter;
        let length = || match site.operands.get(2) {
            Some(&length) => Ok(length),
            None => self.immediate(site, "len", 2).map(|length| e.int(Shape::I64, length.into())),
        };
        match (name, site.operands) {
            ("memcpy" | "memcpy.inline" | "memmove", &[target, source, ..]) => {
                e.copy_bytes(e.register(target), e.register(source), length()?)
            }
            ("memset" | "memset.inline", &[target, byte, ..]) => e.fill_bytes(e.register(target), byte, length()?),
            ("load.relative", &[table, offset]) => {
                let distance =
                    e.load(Shape::I32, e.register(e.binary(IntOp::Add, table, e.resize(offset, 64, true))), 0);
                return Ok(Some(smallvec![e.binary(IntOp::Add, table, e.resize(distance, 64, true))]));
            }
            ("stacksave", []) => {
                return Ok(Some(smallvec![self.stack_depth.map_or_else(|| e.zero(Shape::I64), |_| self.save_stack())]));
            }
            ("stackrestore", &[depth]) => self.stack_depth.iter().for_each(|_| self.restore_stack(depth)),
            ("vastart", &[list]) if let Some(area) = self.variadic => area.start(e, e.register(list)),
            ("vacopy", &[target, source]) if self.module.target.family.has_va_list() => {
                e.copy_bytes(e.register(target), e.register(source), e.int(Shape::I64, VariadicArea::BYTES));
            }
            ("vaend", _) => {}
            ("trap" | "debugtrap" | "ubsantrap", _) => {
                self.trap();
                let unreachable = e.builder().create_block();
                e.builder().switch_to_block(unreachable);
            }
            _ => return Ok(None),
        }
        Ok(Some(smallvec![]))
    }

    fn element_address(&self, gep: llvm::Gep, base: Legal, lanes: u32) -> Result<Legal, Refusal> {
        let (ctx, body, types, e) = (self.ctx, self.body, &self.module.types, &self.emitter);
        let spread = |value: Legal| if value.shape.lanes == 1 { e.splat(value, lanes) } else { value };
        let (mut address, mut displacement, mut outer) = (spread(base), 0i64, None);
        for index in gep.indices(ctx, body) {
            let member = |index: i64| match outer {
                Some(outer) => types.member(outer, index),
                None => Ok(gep.element_type(ctx, body))
                    .map(|element| (index.wrapping_mul(types.size(element) as i64), element)),
            };
            let (known, varying) = match index {
                GepIndex::Constant(index) => (index.into(), None),
                GepIndex::Value(index) => {
                    body.constant_int(ctx, index).map_or((0, Some(self.leaves(index)[0])), |known| (known, None))
                }
            };
            let (offset, element) = member(known)?;
            if let Some(index) = varying {
                let index = e.resize(index, 64, true);
                let offset = match types.size(element) {
                    1 => index,
                    size if size.is_power_of_two() => e.binary_with(IntOp::Shl, index, size.ilog2().into()),
                    size => e.binary_with(IntOp::Mul, index, size as i64),
                };
                address = e.binary(IntOp::Add, address, spread(offset));
            }
            (displacement, outer) = (displacement.wrapping_add(offset), Some(element));
        }
        Ok(if displacement == 0 { address } else { e.binary_with(IntOp::Add, address, displacement) })
    }

    /// Decides where each `alloca` goes.
    pub(super) fn plan_allocas(&mut self, blocks: &[Block]) {
        let body = self.body;
        let allocas = blocks.iter().flat_map(|&block| body.ops(block)).filter_map(|op| body.cast::<llvm::Alloca>(op));
        for alloca in allocas {
            // Each run of an `alloca` gives new memory. One slot serves if the last run's can no longer be reached.
            let runs_once = body.parent_block(alloca.0) == Some(blocks[0]);
            if self.slot_size(alloca).is_some() && (runs_once || !self.escapes(alloca)) {
                self.fixed_allocas.insert(alloca.0);
            } else if self.stack_depth.is_none() {
                self.stack_depth = Some(self.save_stack());
            }
        }
    }

    fn slot_size(&self, alloca: llvm::Alloca) -> Option<u32> {
        let count = self.body.constant(self.ctx, alloca.array_size(self.body))?.as_int(self.ctx)?.to_u64()?;
        let bytes = count.checked_mul(self.module.types.size(alloca.element_type(self.ctx, self.body)))?;
        (bytes <= LARGEST_SLOT).then_some(bytes as u32)
    }

    /// Whether the address may be kept anywhere but in values that are computed anew from it.
    fn escapes(&self, alloca: llvm::Alloca) -> bool {
        let (ctx, body) = (self.ctx, self.body);
        let (mut seen, mut pending) = (FxHashSet::<Op>::default(), vec![alloca.res(body)]);
        while let Some(value) = pending.pop() {
            for user in body.users(value) {
                match body.name(ctx, user) {
                    "llvm.store" if body.operand(user, 0) != value => {}
                    "llvm.load"
                    | "llvm.icmp"
                    | "llvm.intr.lifetime.start"
                    | "llvm.intr.lifetime.end"
                    | "llvm.intr.assume" => {}
                    "llvm.intr.memcpy" | "llvm.intr.memmove" | "llvm.intr.memset" | "llvm.intr.masked.load" => {}
                    "llvm.intr.masked.store" if body.operand(user, 0) != value => {}
                    "llvm.extractvalue" if body.type_of(body.result(user, 0)).int_width(ctx).is_some() => {}
                    "llvm.getelementptr" | "llvm.insertvalue" | "llvm.extractvalue" | "llvm.bitcast"
                    | "llvm.select"
                        if seen.len() < MOST_DERIVED =>
                    {
                        if seen.insert(user) {
                            pending.push(body.result(user, 0));
                        }
                    }
                    _ => return true,
                }
            }
        }
        false
    }

    fn allocate(&self, alloca: llvm::Alloca, count: Legal) -> Result<Legal, Refusal> {
        let (e, element) = (&self.emitter, alloca.element_type(self.ctx, self.body));
        let alignment = self.module.alignment(alloca.alignment(self.ctx, self.body), element)?;
        if let Some(bytes) = self.slot_size(alloca).filter(|_| self.fixed_allocas.contains(&alloca.0)) {
            return Ok(e.legal(Shape::I64, [e.stack_slot(bytes, alignment)]));
        }
        let bytes = e.binary_with(IntOp::Mul, e.resize(count, 64, false), self.module.types.size(element) as i64);
        Ok(e.call_scalar("terrace_stack_allocate", &[bytes, e.int(Shape::I64, alignment.into())], Shape::I64))
    }

    fn save_stack(&self) -> Legal {
        self.emitter.call_scalar("terrace_stack_save", &[], Shape::I64)
    }

    pub(super) fn restore_stack(&self, depth: Legal) {
        self.emitter.call_helper("terrace_stack_restore", &[self.emitter.register(depth)], None);
    }

    fn atomic_load(&self, shape: Shape, address: Legal) -> Result<Legal, Refusal> {
        let (e, bits) = (&self.emitter, atomic_shape(shape)?);
        let address = e.register(address);
        let loaded = e.builder().ins().atomic_load(bits.register_type(), MemFlagsData::trusted(), address);
        Ok(e.bitcast(e.legal(bits, [loaded]), shape))
    }

    /// What was in memory, and whether it was replaced.
    fn compare_exchange(&self, address: Legal, expected: Legal, new: Legal) -> Result<(Legal, Legal), Refusal> {
        let (e, shape, bits) = (&self.emitter, new.shape, atomic_shape(new.shape)?);
        let expected = e.bitcast(expected, bits);
        let [address, old, new] = [address, expected, e.bitcast(new, bits)].map(|leaf| e.register(leaf));
        let found = e.builder().ins().atomic_cas(MemFlagsData::trusted(), address, old, new);
        let found = e.legal(bits, [found]);
        Ok((e.bitcast(found, shape), e.compare(IntCC::Equal, found, expected)))
    }

    /// Returns the old value.
    fn atomic_update(&self, op: AtomicBinOp, address: Legal, value: Legal) -> Result<Legal, Refusal> {
        let (e, shape, bits) = (&self.emitter, value.shape, atomic_shape(value.shape)?);
        let native = match op {
            AtomicBinOp::Xchg => AtomicRmwOp::Xchg,
            AtomicBinOp::Add => AtomicRmwOp::Add,
            AtomicBinOp::Sub => AtomicRmwOp::Sub,
            AtomicBinOp::And => AtomicRmwOp::And,
            AtomicBinOp::Nand => AtomicRmwOp::Nand,
            AtomicBinOp::Or => AtomicRmwOp::Or,
            AtomicBinOp::Xor => AtomicRmwOp::Xor,
            AtomicBinOp::Max => AtomicRmwOp::Smax,
            AtomicBinOp::Min => AtomicRmwOp::Smin,
            AtomicBinOp::UMax => AtomicRmwOp::Umax,
            AtomicBinOp::UMin => AtomicRmwOp::Umin,
            _ => return self.update_in_loop(op, address, value),
        };
        let [address, value] = [address, e.bitcast(value, bits)].map(|leaf| e.register(leaf));
        let old = e.builder().ins().atomic_rmw(bits.register_type(), MemFlagsData::trusted(), native, address, value);
        Ok(e.bitcast(e.legal(bits, [old]), shape))
    }

    fn update_in_loop(&self, op: AtomicBinOp, address: Legal, value: Legal) -> Result<Legal, Refusal> {
        let e = &self.emitter;
        let [retry, done] = [(); 2].map(|()| e.builder().create_block());
        e.builder().ins().jump(retry, &[]);
        e.builder().switch_to_block(retry);
        let old = self.atomic_load(value.shape, address)?;
        let is_below = |a| e.compare(IntCC::UnsignedLessThan, a, value);
        let new = match op {
            AtomicBinOp::UIncWrap => e.select(is_below(old), e.binary_with(IntOp::Add, old, 1), e.zero(value.shape)),
            AtomicBinOp::UDecWrap => e.binary(IntOp::UMin, e.binary_with(IntOp::Sub, old, 1), value),
            AtomicBinOp::USubCond => e.select(is_below(old), old, e.binary(IntOp::Sub, old, value)),
            AtomicBinOp::USubSat => e.saturating(IntOp::Sub, false, old, value),
            _ => self.combine(Combine::named(op.keyword()).ok_or(UNSUPPORTED)?, old, value),
        };
        let replaced = e.register(self.compare_exchange(address, old, new)?.1);
        e.builder().ins().brif(replaced, done, &[], retry, &[]);
        e.builder().switch_to_block(done);
        Ok(old)
    }
}
