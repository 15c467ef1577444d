//! Creating the ops of a function that has been read. Phis become block arguments, and unreachable blocks are dropped.

use smallvec::SmallVec;
use terrace_dialect_llvm as llvm;
use terrace_ir::InsertPoint;
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::super::materialize::{Pool, drop_implied_operands};
use super::{Instruction, Operand, Scope};

type Values = SmallVec<[Value; 4]>;

struct Emitter<'a, 'c> {
    importer: &'a mut Importer<'c>,
    b: Builder<'a>,
    pool: Pool,
    /// By their numbers in the scope.
    values: Vec<Option<Value>>,
    blocks: Vec<Option<Block>>,
    /// Descriptions of variables, which wait until every value exists.
    variables: Vec<Instruction>,
}

impl Scope<'_> {
    /// The blocks that can be reached, each after those that dominate it.
    fn reverse_postorder(&self) -> Vec<usize> {
        let targets = |block: usize| self.instructions[self.blocks[block].instructions.end - 1].targets.iter();
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.blocks.len()]);
        let mut path = vec![(self.layout[0], targets(self.layout[0]))];
        is_seen[self.layout[0]] = true;
        while let Some((block, rest)) = path.last_mut() {
            match rest.find(|&&next| !std::mem::replace(&mut is_seen[next], true)) {
                Some(&next) => path.push((next, targets(next))),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

impl Importer<'_> {
    /// Fills the function `symbol`, whose parameters are the first values in the scope.
    pub(super) fn emit_body(&mut self, symbol: usize, params: usize, body: &mut Body) -> Result<()> {
        let (scope, loc, region) = (&self.scope, body.loc(body.root()), body.regions(body.root())[0]);
        let (order, mut values) = (scope.reverse_postorder(), vec![None; scope.locals.len()]);
        let mut blocks = vec![None; scope.blocks.len()];
        order.iter().for_each(|&block| blocks[block] = Some(body.new_block()));
        for (number, block) in scope.layout.iter().filter_map(|&number| Some((number, blocks[number]?))) {
            body.insert_block(block, region, None);
            let params = (0..params).filter(|_| number == order[0]).map(|param| (param, loc));
            for (local, loc) in params.chain(scope.blocks[number].phis.iter().map(|phi| (phi.result, phi.loc))) {
                values[local] = Some(body.add_argument(block, scope.locals[local].ty, loc));
            }
        }
        let Some(entry) = body.entry_block(region) else { return Ok(()) };
        let mut instructions: Vec<_> = self.scope.instructions.drain(..).map(Some).collect();
        let b = Builder::new(self.ctx, body);
        let mut emitter = Emitter { importer: self, b, pool: Pool::new(entry), values, blocks, variables: Vec::new() };
        for number in order {
            emitter.b.point = emitter.blocks[number].map_or(InsertPoint::Nowhere, InsertPoint::End);
            let range = emitter.importer.scope.blocks[number].instructions.clone();
            instructions[range].iter_mut().filter_map(Option::take).try_for_each(|next| emitter.emit(number, next))?;
        }
        emitter.describe_variables();
        emitter.tag_blocks(symbol);
        Ok(())
    }

    /// Refuses the address of a block that has no tag.
    pub(in super::super) fn check_block_tags(&self) -> Result<()> {
        let missing = self.block_tags.values().flat_map(|tags| tags.values()).filter(|tag| !tag.is_placed);
        let Some(label) = missing.map(|tag| tag.label).min_by_key(|label| label.start) else { return Ok(()) };
        let needed = "a block that can be reached, in a function that does not end above this line";
        Err(self.error_at(label.start, format!("'{}' needs to be {needed}", label.text)))
    }
}

impl Emitter<'_, '_> {
    fn value(&mut self, operand: Operand) -> Result<Value> {
        let importer = &mut *self.importer;
        match operand {
            Operand::Constant(constant) => Ok(importer.materialize(&mut self.b, &mut self.pool, constant)),
            Operand::Callee(symbol) => Ok(llvm::AddressOf::emit(&mut self.b, importer.pointer, importer.names[symbol])),
            Operand::Local(local) => self.values[local].ok_or_else(|| {
                let name = importer.scope.locals[local].name.text;
                Diagnostic::error(self.b.loc, format!("'{name}' is not defined on every path that leads here"))
            }),
        }
    }

    fn values(&mut self, operands: &[Operand]) -> Result<Values> {
        operands.iter().map(|&operand| self.value(operand)).collect()
    }

    /// What the phis of the block `to` take when control comes from the block `from`.
    fn incoming(&self, from: usize, to: usize) -> Result<SmallVec<[Operand; 4]>> {
        let phis = self.importer.scope.blocks[to].phis.iter();
        phis.map(|phi| match phi.incoming.binary_search_by_key(&from, |&(block, _)| block) {
            Ok(index) => Ok(phi.incoming[index].1),
            Err(_) => Err(Diagnostic::error(phi.loc, "this phi needs a value for each block that leads to it")
                .with_note(self.b.loc, "it has none for this branch")),
        })
        .collect()
    }

    fn emit(&mut self, block: usize, instruction: Instruction) -> Result<()> {
        if instruction.describes_variable() {
            self.variables.push(instruction);
            return Ok(());
        }
        let Instruction { mut state, operands, targets, result, .. } = instruction;
        self.b.loc = state.loc;
        state.successors.extend(targets.iter().filter_map(|&target| self.blocks[target]));
        if state.def == llvm::Invoke::def() {
            return self.invoke(block, state, &operands, [targets[0], targets[1]], result);
        }
        // MLIR creates the constants that a conditional branch passes on before its condition.
        if state.def != llvm::CondBr::def() {
            state.operands = self.values(&operands)?;
        }
        if !state.def.successors.is_empty() {
            self.add_edges(block, &mut state, &operands, &targets)?;
        }
        drop_implied_operands(self.b.ctx, &mut state);
        let op = self.b.create(state);
        self.define(result, op);
        Ok(())
    }

    fn define(&mut self, result: Option<usize>, op: Op) {
        if let Some(local) = result {
            self.values[local] = Some(self.b.result(op, 0));
        }
    }

    fn add_edges(&mut self, block: usize, state: &mut OpState, own: &[Operand], targets: &[usize]) -> Result<()> {
        let mut counts = SmallVec::<[i64; 4]>::new();
        for &target in targets {
            let passed = self.values(&self.incoming(block, target)?)?;
            counts.push(passed.len() as i64);
            state.operands.extend(passed);
        }
        let (ctx, def) = (self.b.ctx, state.def);
        if def == llvm::CondBr::def() {
            state.operands.insert(0, self.value(own[0])?);
        } else if def == llvm::Switch::def() {
            state.set_attr(ctx, "case_operand_segments", I32Array::encode(ctx, &counts[1..]));
        } else if def == llvm::IndirectBr::def() {
            state.set_attr(ctx, "indbr_operand_segments", I32Array::encode(ctx, &counts));
        }
        if def.has_segments {
            state.segments.extend([1, counts[0], counts[1..].iter().sum()].map(|count| count as u32));
        }
        Ok(())
    }

    fn invoke(
        &mut self,
        block: usize,
        mut state: OpState,
        operands: &[Operand],
        targets: [usize; 2],
        result: Option<usize>,
    ) -> Result<()> {
        state.operands = self.values(operands)?;
        let [normal, unwind] = [self.incoming(block, targets[0])?, self.incoming(block, targets[1])?];
        // An op cannot pass on its own result, so a block in between does that.
        let passes_result = result.is_some_and(|local| normal.contains(&Operand::Local(local)));
        let passed = [self.values(if passes_result { &[] } else { &normal })?, self.values(&unwind)?];
        state.operands.insert_many(state.segments[0] as usize, passed.iter().flatten().copied());
        state.segments.insert_many(1, passed.iter().map(|values| values.len() as u32));
        let (destination, op) = (state.successors[0], self.b.create(state));
        self.define(result, op);
        if passes_result && let Some(region) = self.b.block_region(destination) {
            let between = self.b.new_block();
            self.b.insert_block(between, region, Some(destination));
            self.b.set_successor(op, 0, between);
            self.b.move_to_end(between);
            let passed = self.values(&normal)?;
            llvm::Br::build(&mut self.b, &passed, destination);
        }
        Ok(())
    }

    fn describe_variables(&mut self) {
        for Instruction { mut state, operands, .. } in std::mem::take(&mut self.variables) {
            // The value may be one of an unreachable block.
            let Ok(value) = self.value(operands[0]) else { continue };
            self.b.point = match InsertPoint::after_value(&self.b, value) {
                InsertPoint::Before(next) if self.b.is::<llvm::LandingPad>(next) => InsertPoint::after(&self.b, next),
                point @ InsertPoint::Before(_) => point,
                // Nothing can follow an `invoke`.
                _ => continue,
            };
            state.operands.push(value);
            self.b.create(state);
        }
    }

    fn tag_blocks(&mut self, symbol: usize) {
        let Importer { ctx, block_tags, scope, source, .. } = &mut *self.importer;
        for (id, tag) in block_tags.get_mut(&symbol).into_iter().flatten() {
            if let Some(block) = scope.block_numbers.get(id).and_then(|&number| self.blocks[number]) {
                self.b.move_to_start(block);
                self.b.loc = Loc::at(*source, tag.label.start);
                llvm::BlockTag::build(&mut self.b, llvm::BlockTagAttr(llvm::BlockTagAttr::get(ctx, tag.number)));
                tag.is_placed = true;
            }
        }
    }
}
