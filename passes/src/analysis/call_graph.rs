//! Which functions of a module call which.

use rustc_hash::FxHashMap;
use terrace_ir::interfaces::Callable;
use terrace_ir::{Analysis, Body, Context, Op, function, symbol_name};

use super::SymbolUses;

/// One function of a [`CallGraph`].
#[non_exhaustive]
pub struct CallNode {
    /// An op of the module.
    pub function: Op,
    /// Its direct calls in the order of the text: an op of its own body, and the number of the callee's node.
    pub calls: Vec<(Op, usize)>,
    /// Whether any node calls it.
    pub is_called: bool,
    /// Whether its calls can lead back to it.
    pub is_recursive: bool,
    /// More than the height of each callee that is not recursive.
    pub height: usize,
}

/// The direct calls between the [callable](Callable) functions that are defined directly in a module.
#[non_exhaustive]
pub struct CallGraph {
    /// In the order of the text.
    pub nodes: Vec<CallNode>,
}

impl Analysis for CallGraph {
    fn compute(ctx: &Context, module: &Body) -> Self {
        let mut functions = module.isolated_ops();
        functions.retain(|&op| {
            let is_callable = module.def(op).interface::<Callable>().is_some();
            is_callable && module.parent_op(op) == Some(module.root()) && !function::is_declaration(module, op)
        });
        let named = |(number, &op)| Some((symbol_name(ctx, module, op)?, number));
        let numbers: FxHashMap<_, usize> = functions.iter().enumerate().filter_map(named).collect();
        let node = |function| {
            let uses = module.open(function).0.analysis::<SymbolUses>(ctx);
            let calls = uses.iter().filter(|found| found.is_call);
            let calls = calls.filter_map(|call| Some((call.op, *numbers.get(&call.reference.as_symbol(ctx)?)?)));
            CallNode { function, calls: calls.collect(), is_called: false, is_recursive: false, height: 0 }
        };
        let mut graph = Self { nodes: functions.into_iter().map(node).collect() };
        graph.search();
        graph
    }
}

impl CallGraph {
    /// Finds the cycles, by Tarjan's algorithm, and the heights.
    fn search(&mut self) {
        const DONE: usize = usize::MAX;
        // For each node that was reached, the lowest place in `open` that it leads to.
        let mut lowest: Vec<Option<usize>> = vec![None; self.nodes.len()];
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for start in 0..self.nodes.len() {
            let mut next = lowest[start].is_none().then_some(start);
            loop {
                if let Some(node) = next.take() {
                    lowest[node] = Some(open.len());
                    path.push((node, open.len(), 0));
                    open.push(node);
                }
                let Some((node, place, done)) = path.last_mut() else { break };
                let Some(&(_, callee)) = self.nodes[*node].calls.get(*done) else {
                    if lowest[*node] == Some(*place) {
                        let is_cycle = open.len() > *place + 1;
                        for member in open.drain(*place..) {
                            self.nodes[member].is_recursive |= is_cycle;
                            lowest[member] = Some(DONE);
                        }
                    }
                    path.pop();
                    continue;
                };
                if lowest[callee].is_none() {
                    next = Some(callee);
                    continue;
                }
                *done += 1;
                lowest[*node] = lowest[*node].min(lowest[callee]);
                self.nodes[callee].is_called = true;
                self.nodes[callee].is_recursive |= callee == *node;
                if lowest[callee] == Some(DONE) && !self.nodes[callee].is_recursive {
                    self.nodes[*node].height = self.nodes[*node].height.max(self.nodes[callee].height + 1);
                }
            }
        }
    }
}
