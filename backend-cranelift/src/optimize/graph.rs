//! Reading and editing control flow.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, BlockArg, BlockCall, Function, Inst, InstBuilder, InstructionData, Opcode, Value, ValueDef,
};
use cranelift_codegen::loop_analysis::{Loop, LoopAnalysis};
use smallvec::SmallVec;

pub(super) type Values = SmallVec<[Value; 8]>;

/// One destination of a branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Edge {
    pub branch: Inst,
    pub index: usize,
}

impl Edge {
    fn call(self, function: &Function) -> BlockCall {
        let dfg = &function.dfg;
        dfg.insts[self.branch].branch_destination(&dfg.jump_tables, &dfg.exception_tables)[self.index]
    }

    pub fn source(self, function: &Function) -> Block {
        function.layout.inst_block(self.branch).expect("the branch is in a block")
    }

    pub fn target(self, function: &Function) -> Block {
        self.call(function).block(&function.dfg.value_lists)
    }

    pub fn arguments(self, function: &Function) -> Values {
        self.call(function).args(&function.dfg.value_lists).filter_map(|argument| argument.as_value()).collect()
    }

    pub fn argument(self, function: &Function, index: usize) -> Value {
        let argument = self.call(function).args(&function.dfg.value_lists).nth(index);
        argument.and_then(|argument| argument.as_value()).expect("a branch passes a value for each parameter")
    }

    pub fn redirect(self, function: &mut Function, target: Block, arguments: &[Value]) {
        let dfg = &mut function.dfg;
        let call = dfg.block_call(target, &block_arguments(arguments));
        dfg.insts[self.branch].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables)[self.index] =
            call;
    }

    /// Puts an empty block on the edge.
    pub fn split(self, function: &mut Function) -> Block {
        let (target, arguments) = (self.target(function), self.arguments(function));
        let block = new_block(function);
        FuncCursor::new(function).at_bottom(block).ins().jump(target, &block_arguments(&arguments));
        self.redirect(function, block, &[]);
        block
    }
}

pub(super) fn block_arguments(values: &[Value]) -> SmallVec<[BlockArg; 8]> {
    values.iter().map(|&value| value.into()).collect()
}

pub(super) fn new_block(function: &mut Function) -> Block {
    let block = function.dfg.make_block();
    function.layout.append_block(block);
    block
}

pub(super) fn terminator(function: &Function, block: Block) -> Inst {
    function.layout.last_inst(block).expect("a block ends in a terminator")
}

pub(super) fn edges_from(function: &Function, block: Block) -> impl Iterator<Item = Edge> + use<> {
    let (dfg, branch) = (&function.dfg, terminator(function, block));
    let count = dfg.insts[branch].branch_destination(&dfg.jump_tables, &dfg.exception_tables).len();
    (0..count).map(move |index| Edge { branch, index })
}

pub(super) type Incoming = SecondaryMap<Block, SmallVec<[Edge; 2]>>;

pub(super) fn incoming_edges(function: &Function) -> Incoming {
    let mut incoming = Incoming::new();
    for edge in function.layout.blocks().flat_map(|block| edges_from(function, block)) {
        incoming[edge.target(function)].push(edge);
    }
    incoming
}

/// The condition of the two-way branch that ends a block.
pub(super) fn condition(function: &Function, block: Block) -> Option<Value> {
    match function.dfg.insts[terminator(function, block)] {
        InstructionData::Brif { arg, .. } => Some(arg),
        _ => None,
    }
}

pub(super) fn definition(function: &Function, value: Value) -> Option<InstructionData> {
    Some(function.dfg.insts[function.dfg.value_def(value).inst()?])
}

pub(super) fn defining_block(function: &Function, value: Value) -> Option<Block> {
    match function.dfg.value_def(value) {
        ValueDef::Result(inst, _) => function.layout.inst_block(inst),
        ValueDef::Param(block, _) => Some(block),
        ValueDef::Union(..) => None,
    }
}

/// An integer constant, with its sign extended.
pub(super) fn constant(function: &Function, value: Value) -> Option<i64> {
    let InstructionData::UnaryImm { imm, .. } = definition(function, value)? else { return None };
    let spare = 64 - function.dfg.value_type(value).bits();
    Some(imm.bits() << spare >> spare)
}

/// The value of a small expression, with its sign extended, if it follows from constants and what `known` supplies.
pub(super) fn evaluate(
    function: &Function,
    value: Value,
    known: &dyn Fn(Value) -> Option<i64>,
    depth: u32,
) -> Option<i64> {
    if let Some(number) = constant(function, value).or_else(|| known(value)) {
        return Some(number);
    }
    let operand = |value| evaluate(function, value, known, depth.checked_sub(1)?);
    Some(match definition(function, value)? {
        InstructionData::Binary { opcode: Opcode::Band, args: [a, b] } => operand(a)? & operand(b)?,
        InstructionData::Binary { opcode: Opcode::Bor, args: [a, b] } => operand(a)? | operand(b)?,
        InstructionData::Binary { opcode: Opcode::Bxor, args: [a, b] } => operand(a)? ^ operand(b)?,
        InstructionData::IntCompare { cond, args: [a, b], .. } => {
            // Extending the sign keeps the unsigned order too.
            let (a, b) = (operand(a)?, operand(b)?);
            let order = if cond == cond.unsigned() { (a as u64).cmp(&(b as u64)) } else { a.cmp(&b) };
            i64::from(match cond.unsigned() {
                IntCC::Equal => order.is_eq(),
                IntCC::NotEqual => order.is_ne(),
                IntCC::UnsignedLessThan => order.is_lt(),
                IntCC::UnsignedLessThanOrEqual => order.is_le(),
                IntCC::UnsignedGreaterThan => order.is_gt(),
                _ => order.is_ge(),
            })
        }
        _ => return None,
    })
}

/// Roughly how many machine instructions a block takes.
pub(super) fn size(function: &Function, block: Block) -> usize {
    let is_free = |inst: &Inst| {
        use Opcode::*;
        matches!(function.dfg.insts[*inst].opcode(), Iconst | F32const | F64const | Vconst | Bitcast | Ireduce | Jump)
    };
    function.layout.block_insts(block).filter(|inst| !is_free(inst)).count()
}

/// The analyses of a function whose blocks are all reachable.
pub(super) struct Graph {
    pub incoming: Incoming,
    pub dominators: DominatorTree,
    pub loops: LoopAnalysis,
}

impl Graph {
    pub fn of(function: &Function) -> Self {
        let flow = ControlFlowGraph::with_function(function);
        let dominators = DominatorTree::with_function(function, &flow);
        let mut loops = LoopAnalysis::new();
        loops.compute(function, &flow, &dominators);
        Self { incoming: incoming_edges(function), dominators, loops }
    }

    /// The edges into a loop's header from outside the loop, and those from inside.
    pub fn entries_and_back_edges(&self, function: &Function, of: Loop) -> (Vec<Edge>, Vec<Edge>) {
        let header = self.loops.loop_header(of);
        self.incoming[header].iter().partition(|edge| !self.dominators.block_dominates(header, edge.source(function)))
    }
}
