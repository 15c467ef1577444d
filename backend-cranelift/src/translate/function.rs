//! Walks one function, and hands each op to the part that knows it.

use std::cell::RefCell;

use cranelift_codegen::ir::{self as clif, InstBuilder, Signature, SourceLoc, UserFuncName};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use terrace_dialect_llvm::{self as llvm, FastMath};
use terrace_ir::decl::values::AttrValue;
use terrace_ir::{Block, Body, Context, DominatorTree, Op, Result, Type, Value};

use super::constants::lane_words;
use super::types::{NOT_LOWERED, Refusal, UNSUPPORTED};
use super::{Module, Routine};
use crate::abi::{Layout, Prototype, VariadicArea};
use crate::legalize::{Emitter, Legal, Shape};

/// The scalars and vectors that make up one value.
pub(super) type Leaves = SmallVec<[Legal; 2]>;

/// An op, with its operands translated.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub op: Op,
    /// The leaves of all operands, in order.
    pub operands: &'a [Legal],
    /// The leaves of the result.
    pub results: &'a [(i32, Shape)],
}

impl Site<'_> {
    pub fn result(self) -> Result<Shape, Refusal> {
        if let &[(_, shape)] = self.results {
            Ok(shape)
        } else {
            Err("needs a scalar or a vector as its result".into())
        }
    }
}

pub(super) struct Translator<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module<'a>,
    pub body: &'a Body,
    pub emitter: Emitter<'a>,
    pub prototype: Prototype,
    pub result_pointer: Option<clif::Value>,
    pub variadic: Option<VariadicArea>,
    /// The `alloca` ops that have a slot in the frame. The others use the runtime's second stack.
    pub fixed_allocas: FxHashSet<Op>,
    /// The second stack's depth at entry, if the function uses it.
    pub stack_depth: Option<Legal>,
    blocks: Vec<Option<clif::Block>>,
    values: Vec<Leaves>,
    layouts: RefCell<FxHashMap<Type, Layout>>,
}

pub(super) fn translate(module: &Module<'_>, body: &Body, func: llvm::Func) -> Result<Routine> {
    let ctx = module.ctx;
    let name = UserFuncName::testcase(func.sym_name(ctx, body).as_str(ctx));
    let mut function = clif::Function::with_name_signature(name, Signature::new(module.target.call_conv));
    let mut scratch = FunctionBuilderContext::new();
    let located = |why| body.error(func, why);
    let mut translator = Translator {
        ctx,
        module,
        body,
        emitter: Emitter::new(FunctionBuilder::new(&mut function, &mut scratch)),
        prototype: module.prototype_of(body, func).map_err(located)?,
        result_pointer: None,
        variadic: None,
        fixed_allocas: FxHashSet::default(),
        stack_depth: None,
        blocks: vec![None; body.block_capacity()],
        values: vec![Leaves::new(); body.value_capacity()],
        layouts: RefCell::default(),
    };

    // In this order each value is translated before its uses, and blocks that cannot run are left out.
    let order = DominatorTree::new(body, func.body(body));
    let blocks = order.reverse_postorder();
    let mut places = vec![body.loc(func)];
    translator.start(blocks).map_err(located)?;
    for &block in blocks {
        if block != blocks[0] {
            translator.emitter.builder().switch_to_block(translator.block(block));
        }
        for op in body.ops(block) {
            translator.emitter.builder().set_srcloc(SourceLoc::new(places.len() as u32));
            places.push(body.loc(op));
            let leaves = translator.op(op).map_err(|why| body.error(op, why))?;
            if let Some(result) = body.results(op).next() {
                translator.values[result.index()] = leaves;
            }
        }
    }
    drop(translator);
    crate::optimize::tidy(&mut function);
    // The linker may choose another definition of a weak function.
    let is_weak = matches!(func.linkage(ctx, body), llvm::Linkage::Weak | llvm::Linkage::Linkonce);
    Ok(Routine { function, may_inline: !func.no_inline(ctx, body) && !is_weak, places })
}

impl Translator<'_> {
    /// Creates the blocks, and receives the arguments.
    fn start(&mut self, blocks: &[Block]) -> Result<(), Refusal> {
        for &block in blocks {
            self.blocks[block.index()] = Some(self.emitter.builder().create_block());
        }
        self.emitter.builder().set_srcloc(SourceLoc::new(0));
        let received = self.prototype.receive(&self.emitter, &self.module.target, self.block(blocks[0]))?;
        (self.result_pointer, self.variadic) = (received.result_pointer, received.variadic);
        for (argument, leaves) in self.body.arguments(blocks[0]).iter().zip(received.arguments) {
            self.values[argument.index()] = leaves.into();
        }
        for &block in &blocks[1..] {
            for &argument in self.body.arguments(block) {
                let layout = self.layout(self.body.type_of(argument))?;
                let leaves = layout.iter().map(|&(_, shape)| self.emitter.block_parameter(self.block(block), shape));
                self.values[argument.index()] = leaves.collect();
            }
        }
        self.plan_allocas(blocks);
        Ok(())
    }

    pub fn block(&self, block: Block) -> clif::Block {
        self.blocks[block.index()].expect("a reachable block branches only to reachable ones")
    }

    pub fn leaves(&self, value: Value) -> &[Legal] {
        &self.values[value.index()]
    }

    pub fn layout(&self, ty: Type) -> Result<Layout, Refusal> {
        if let Some(layout) = self.layouts.borrow().get(&ty) {
            return Ok(layout.clone());
        }
        let layout = self.module.types.layout(ty)?;
        self.layouts.borrow_mut().insert(ty, layout.clone());
        Ok(layout)
    }

    /// A number that an intrinsic's own op has as an attribute, and `llvm.call_intrinsic` as an operand.
    pub fn immediate(&self, site: Site<'_>, name: &str, position: usize) -> Result<u32, Refusal> {
        let stated = self.body.attr(self.ctx, site.op, name).and_then(|number| number.as_int(self.ctx)?.to_u64());
        let number = stated.or_else(|| self.emitter.known(*site.operands.get(position)?));
        number
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| format!("needs a constant of at most 32 bits for '{name}'"))
    }

    pub fn has_fast_math(&self, op: Op, flag: FastMath) -> bool {
        let flags =
            self.body.attr(self.ctx, op, "fastmathFlags").and_then(|flags| llvm::FastMathAttr::decode(self.ctx, flags));
        flags.is_some_and(|flags| flags.contains(flag))
    }

    /// Translates an op, and returns its result.
    fn op(&self, op: Op) -> Result<Leaves, Refusal> {
        let (ctx, body, e) = (self.ctx, self.body, &self.emitter);
        let name = body.name(ctx, op).strip_prefix("llvm.").ok_or(NOT_LOWERED)?;
        let result_type = body.results(op).next().map(|result| body.type_of(result));
        let layout = result_type.map(|ty| self.layout(ty)).transpose()?;
        let operands: SmallVec<[Legal; 8]> =
            body.operands(op).iter().flat_map(|&value| self.leaves(value)).copied().collect();
        let site = Site { op, operands: &operands, results: layout.as_deref().unwrap_or_default() };
        Ok(match (name, &operands[..]) {
            ("mlir.constant", _) => self.constant(llvm::Constant(op), site)?,
            ("mlir.zero" | "mlir.null" | "mlir.undef" | "mlir.poison" | "mlir.none", _) => {
                site.results.iter().map(|&(_, shape)| e.zero(shape)).collect()
            }
            ("mlir.addressof", _) => {
                smallvec![self.address_of(llvm::AddressOf(op).global_name(ctx, body).as_str(ctx))?]
            }
            ("dso_local_equivalent", _) => {
                smallvec![self.address_of(llvm::DsoLocalEquivalent(op).function_name(ctx, body).as_str(ctx))?]
            }
            ("extractvalue", all) => {
                let start = self.first_leaf(op, llvm::ExtractValue(op).position(ctx, body))?;
                all[start..][..site.results.len()].into()
            }
            ("insertvalue", all) => {
                let (mut whole, part): (Leaves, _) = (all[..site.results.len()].into(), &all[site.results.len()..]);
                whole[self.first_leaf(op, llvm::InsertValue(op).position(ctx, body))?..][..part.len()]
                    .copy_from_slice(part);
                whole
            }
            ("select", &[condition, ref both @ ..]) => {
                let (yes, no) = both.split_at(both.len() / 2);
                yes.iter().zip(no).map(|(&yes, &no)| e.select(condition, yes, no)).collect()
            }
            ("freeze" | "addrspacecast", all) => all.into(),
            ("bitcast", &[value]) => smallvec![e.bitcast(value, site.result()?)],
            ("extractelement", &[vector, index]) => smallvec![e.extract(vector, index)],
            ("insertelement", &[vector, scalar, index]) => smallvec![e.insert(vector, scalar, index)],
            ("shufflevector", &[a, b]) => {
                let picks = llvm::ShuffleVector(op).mask(ctx, body).iter().map(|&pick| u32::try_from(pick).ok());
                smallvec![e.shuffle(a, b, &picks.collect::<Vec<_>>())]
            }
            ("call", _) => self.call(llvm::Call(op))?,
            _ if let Some(leaves) = self.memory_op(name, site)? => leaves,
            _ if let Some(leaves) = self.control_op(name, site)? => leaves,
            _ => self.computation(name, site)?,
        })
    }

    fn computation(&self, name: &str, site: Site<'_>) -> Result<Leaves, Refusal> {
        let (ctx, body) = (self.ctx, self.body);
        let values = body.operands(site.op).iter().copied().chain(body.results(site.op));
        if let Some(ty) = values.map(|value| body.type_of(value)).find(|&ty| self.module.types.is_long_float(ty)) {
            return Err(format!(
                "computes with '{}', which the Cranelift back end can only load and store",
                ty.display(ctx)
            ));
        }
        if let Some(call) = body.cast::<llvm::CallIntrinsic>(site.op) {
            return self.call_intrinsic(call, site);
        }
        let leaves = match name.strip_prefix("intr.") {
            Some(name) => self.intrinsic(name, site)?,
            None => self.instruction(name, site)?.map(|result| smallvec![result]),
        };
        leaves.ok_or(UNSUPPORTED.into())
    }

    fn constant(&self, constant: llvm::Constant, site: Site<'_>) -> Result<Leaves, Refusal> {
        let (value, ty) = (constant.value(self.ctx, self.body), self.body.type_of(constant.res(self.body)));
        if let &[(_, shape)] = site.results
            && shape.bits() <= 64
            && let Some(number) = self.module.scalar_bits(value, ty).and_then(|number| number.to_u64())
        {
            return Ok(smallvec![self.emitter.int(shape, number as i64)]);
        }
        let data = self.module.constant(value, ty)?;
        let leaf = |&(offset, shape): &(i32, Shape)| match data.pointers.get(&(offset as usize)) {
            Some(address) => self.address(address),
            None => self.emitter.constant(shape, &lane_words(&data.bytes, offset as usize, shape)),
        };
        Ok(site.results.iter().map(leaf).collect())
    }

    /// Where among the leaves of an op's first operand those at `position` start.
    fn first_leaf(&self, op: Op, position: &[i64]) -> Result<usize, Refusal> {
        let ty = self.body.type_of(self.body.operand(op, 0));
        let (offset, _) = self.module.types.nested_member(ty, position)?;
        Ok(self.layout(ty)?.partition_point(|&(at, _)| i64::from(at) < offset))
    }

    /// Stops the program.
    pub fn trap(&self) {
        self.emitter.builder().ins().trap(clif::TrapCode::unwrap_user(1));
    }
}
