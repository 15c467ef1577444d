//! Branches, calls and returns.

use cranelift_codegen::ir::{AbiParam, ArgumentExtension, BlockCall, Inst, InstructionData, Opcode, Value, types};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wasm_encoder::BlockType::Empty;
use wasm_encoder::Instruction::*;
use wasm_encoder::ValType;

use super::function::Encoder;
use super::structure::{Structure, destinations};
use super::symbols::{callee, function_type};

/// The scopes that are open at a position in the row.
struct Nest<'a> {
    structure: &'a Structure,
    position: usize,
    /// Where each ends, outermost first.
    ends: Vec<usize>,
    /// For each position, the index in `ends` of the scope that a branch to it names: its `block`, then its `loop`.
    labels: Vec<usize>,
    /// The local that names the target of a branch into the middle of a loop, and is otherwise 0.
    side_entry: u32,
}

impl Nest<'_> {
    /// The operand of a branch to a position, from inside this many scopes of the branch's own.
    fn depth(&self, to: usize, inside: usize) -> u32 {
        (self.ends.len() - 1 - self.labels[to] + inside) as u32
    }
}

/// What a branch does on its way to one destination.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Edge {
    /// Parameters and their new values.
    moves: SmallVec<[(Value, Value); 4]>,
    hop: usize,
    target: usize,
}

impl Edge {
    fn is_bare(&self) -> bool {
        self.moves.is_empty() && self.hop == self.target
    }
}

impl Encoder<'_> {
    pub fn body(&mut self, structure: &Structure) {
        let (side_entry, labels) = (self.variable(ValType::I32), vec![0; structure.stops.len()]);
        let mut nest = Nest { structure, position: 0, ends: Vec::new(), labels, side_entry };
        for (position, stop) in structure.stops.iter().enumerate() {
            nest.position = position;
            for scope in stop.opens.iter().rev() {
                nest.labels[if scope.is_loop { position } else { scope.end }] = nest.ends.len();
                nest.ends.push(scope.end);
                self.emit([if scope.is_loop { Loop(Empty) } else { Block(Empty) }]);
            }
            self.send_on(&nest, &stop.side_entries);
            self.statements(stop.block);
            self.terminator(&nest);
            while nest.ends.pop_if(|end| *end == position + 1).is_some() {
                self.emit([End]);
            }
        }
        self.emit([Unreachable, End]);
    }

    /// At a loop's head, passes on a branch that is meant for a block inside.
    fn send_on(&mut self, nest: &Nest<'_>, targets: &[usize]) {
        if targets.is_empty() {
            return;
        }
        self.emit([LocalGet(nest.side_entry), If(Empty)]);
        for &target in targets {
            let hop = nest.structure.next_hop(nest.position, target);
            self.emit([LocalGet(nest.side_entry), I32Const(target as i32), I32Eq, If(Empty)]);
            if hop == target {
                self.emit([I32Const(0), LocalSet(nest.side_entry)]);
            }
            self.emit([Br(nest.depth(hop, 2)), End]);
        }
        self.emit([End]);
    }

    fn edge(&self, nest: &Nest<'_>, call: BlockCall) -> Edge {
        let dfg = &self.function.dfg;
        let (block, arguments) = (call.block(&dfg.value_lists), call.args(&dfg.value_lists));
        let moves = dfg.block_params(block).iter().copied().zip(arguments.filter_map(|argument| argument.as_value()));
        let target = nest.structure.position[block];
        let hop = nest.structure.next_hop(nest.position, target);
        Edge { moves: moves.filter(|(parameter, value)| parameter != value).collect(), hop, target }
    }

    fn take(&mut self, nest: &Nest<'_>, edge: &Edge, inside: usize) {
        // All are read before any is written, as a value may be another of the parameters.
        edge.moves.iter().for_each(|&(_, value)| _ = self.push(value));
        edge.moves.iter().rev().for_each(|&(parameter, _)| self.pop(parameter));
        if edge.hop != edge.target {
            self.emit([I32Const(edge.target as i32), LocalSet(nest.side_entry)]);
        }
        if inside > 0 || edge.hop != nest.position + 1 {
            self.emit([Br(nest.depth(edge.hop, inside))]);
        }
    }

    fn terminator(&mut self, nest: &Nest<'_>) {
        let (function, block) = (self.function, nest.structure.stops[nest.position].block);
        let inst = function.layout.last_inst(block).expect("a block ends in a terminator");
        let edges: SmallVec<[Edge; 2]> =
            destinations(function, block).iter().map(|&call| self.edge(nest, call)).collect();
        match (function.dfg.insts[inst], &edges[..]) {
            (InstructionData::Jump { .. }, [edge]) => self.take(nest, edge, 0),
            (InstructionData::Brif { arg, .. }, [yes, no]) => {
                let is_reversed = yes.hop == nest.position + 1;
                let (taken, other) = if is_reversed { (no, yes) } else { (yes, no) };
                self.condition(arg, is_reversed);
                if taken.is_bare() {
                    self.emit([BrIf(nest.depth(taken.hop, 0))]);
                } else {
                    self.emit([If(Empty)]).take(nest, taken, 1);
                    self.emit([End]);
                }
                self.take(nest, other, 0);
            }
            (InstructionData::BranchTable { arg, .. }, edges) => self.switch(nest, arg, edges),
            (data, _) if data.opcode() == Opcode::Return => {
                self.pass(function.dfg.inst_args(inst), &function.signature.returns);
                self.leave_frame();
                self.emit([Return]);
            }
            _ => _ = self.emit([Unreachable]),
        }
    }

    /// The first edge is the default. One that has work to do goes through a block of its own.
    fn switch(&mut self, nest: &Nest<'_>, index: Value, edges: &[Edge]) {
        let (mut busy, mut numbers) = (Vec::new(), FxHashMap::default());
        for edge in edges.iter().filter(|edge| !edge.is_bare()) {
            numbers.entry(edge).or_insert_with(|| {
                busy.push(edge);
                self.emit([Block(Empty)]);
                busy.len() as u32 - 1
            });
        }
        let depth = |edge: &Edge| numbers.get(edge).copied().unwrap_or_else(|| nest.depth(edge.hop, busy.len()));
        self.push(index).emit([BrTable(edges[1..].iter().map(depth).collect(), depth(&edges[0]))]);
        for (number, edge) in busy.iter().enumerate() {
            self.emit([End]).take(nest, edge, busy.len() - 1 - number);
        }
    }

    /// Pushes an `i32` that is not zero if the value is not, or with `negated` if it is.
    pub fn condition(&mut self, value: Value, negated: bool) -> &mut Self {
        match (self.push(value).type_of(value), negated) {
            (types::I64, true) => self.emit([I64Eqz]),
            (types::I64, false) => self.emit([I64Const(0), I64Ne]),
            (_, true) => self.emit([I32Eqz]),
            (_, false) => self,
        }
    }

    fn pass(&mut self, values: &[Value], parameters: &[AbiParam]) {
        for (&value, parameter) in values.iter().zip(parameters) {
            self.push_extended(value, parameter.extension == ArgumentExtension::Sext);
        }
    }

    /// False if the instruction is not a call.
    pub fn call(&mut self, inst: Inst) -> bool {
        let (dfg, arguments) = (&self.function.dfg, self.function.dfg.inst_args(inst));
        let Some(signature) = dfg.call_signature(inst).map(|signature| &dfg.signatures[signature]) else {
            return false;
        };
        if let InstructionData::Call { func_ref, .. } = dfg.insts[inst] {
            self.pass(arguments, &signature.params);
            self.emit([Call(self.symbols.callee(callee(self.function, func_ref)))]);
        } else {
            self.pass(&arguments[1..], &signature.params);
            self.push(arguments[0]).narrow(0);
            self.emit([CallIndirect {
                type_index: self.symbols.type_index(&function_type(signature)),
                table_index: 0,
            }]);
        }
        // A call has one result at most.
        signature.returns.iter().for_each(|result| _ = self.wrap(result.value_type));
        true
    }
}
