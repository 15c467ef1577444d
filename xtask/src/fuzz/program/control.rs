//! Conditions, loops, branches and calls.

use super::types::{BOOL, Element, Kind, Type, list};
use super::{Generator, SYMBOL_BOUND};

/// The most iterations of a loop.
pub const TRIPS: usize = 8;

impl Generator<'_> {
    /// A result of an op with regions, which may carry other values beside it.
    pub(super) fn through_control(&mut self, ty: &Type) -> Option<String> {
        // MLIR's runtime does not align a value to more than 16 bytes, though its loads expect that.
        let is_small = ty.count() * ty.element.bits() as usize <= 128 || !self.program.suits_mlir();
        if self.scope.has_tasks && ty.kind != Kind::Tensor && is_small && self.chance(40) {
            return Some(self.awaited(ty));
        }
        let mut types = vec![ty.clone()];
        if self.chance(40) {
            types.push(if self.chance(60) { ty.clone() } else { self.any_type() });
        }
        let place = self.rng.usize(..types.len());
        types.swap(0, place);
        let results = self.control(&types)?;
        self.offer_all(&results, &types);
        Some(results[place].clone())
    }

    pub(super) fn control(&mut self, types: &[Type]) -> Option<Vec<String>> {
        // MLIR cannot bufferize most of what branches and `scf.while` do with tensors.
        let is_free = !self.program.suits_mlir() || !self.scope.has_tensors;
        Some(match self.rng.u32(..14) {
            0 | 1 => self.condition(types),
            2..5 => self.counted_loop(types),
            5 if is_free => self.while_loop(types),
            6 => self.switch(types),
            7..10 if is_free => self.in_blocks(types),
            10 if !types.is_empty() => self.call(types),
            11 | 12 => self.affine_loop(types),
            13 => self.affine_condition(types),
            _ => return None,
        })
    }

    fn offer_all(&mut self, values: &[String], types: &[Type]) {
        values.iter().zip(types).for_each(|(value, ty)| self.offer(value, ty));
    }

    /// Writes statements, and gives values for the types, often made from the `carried` ones.
    fn body(&mut self, carried: &[String], types: &[Type]) -> Vec<String> {
        self.offer_all(carried, types);
        if self.scope.has_effects && (types.is_empty() || self.chance(30)) {
            (0..self.rng.u32(1..3)).for_each(|_| self.statement());
        }
        let mut values = self.values(types);
        for ((value, old), ty) in values.iter_mut().zip(carried).zip(types) {
            if self.chance(if ty.kind == Kind::Tensor { 25 } else { 65 }) {
                *value = self.combined(old, value, ty);
            }
        }
        values
    }

    /// A region's ops, up to its terminator.
    pub(super) fn region(&mut self, terminator: &str, carried: &[String], types: &[Type]) {
        self.scoped(|g| {
            let values = g.body(carried, types);
            g.line(format!("{terminator} {}", typed(&values, types)));
        });
    }

    pub(super) fn names(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.name()).collect()
    }

    pub(super) fn condition(&mut self, types: &[Type]) -> Vec<String> {
        let condition = self.value(&BOOL.scalar());
        let results = self.op_with_results(types.len(), format!("scf.if {condition} {} {{", arrow(types)));
        self.region("scf.yield", &[], types);
        if !types.is_empty() || self.chance(50) {
            self.line("} else {");
            self.region("scf.yield", &[], types);
        }
        self.line("}");
        results
    }

    /// The names of a loop's carried values, and its `iter_args`.
    pub(super) fn iter_args(&mut self, types: &[Type]) -> (Vec<String>, String) {
        let (first, carried) = (self.values(types), self.names(types.len()));
        let text = format!("iter_args({}) {}", bindings(&carried, &first), arrow(types));
        (carried, if types.is_empty() { String::new() } else { text })
    }

    fn counted_loop(&mut self, types: &[Type]) -> Vec<String> {
        let (index, ty) = (self.name(), self.one_of(&[8, 13, 32, 64].map(Element::Int)).scalar());
        let (carried, iter_args) = self.iter_args(types);
        let step = self.one_of(&[1, 1, 1, 2, 3]);
        // Only a loop near the top is long, since the lengths of a nest multiply.
        let bound = if self.scope.depth >= 2 && self.chance(30) { 5 * TRIPS } else { TRIPS };
        let on_integers = self.chance(25);
        let header = if on_integers {
            let (first, unsigned) = (self.one_of(&[-100, -3, 0, 5, 100]), self.chance(30));
            let (length, step) = (self.index(TRIPS), self.constant(step, &ty));
            let length = self.op(format!("arith.index_cast {length} : index to {ty}"));
            // An unsigned counter may cross the sign bit, but must not wrap.
            let first = self.constant(if unsigned && first == -3 { 124 } else { first }, &ty);
            let end = self.op(format!("arith.addi {first}, {length} : {ty}"));
            let sign = if unsigned { "unsigned " } else { "" };
            format!("scf.for {sign}{index} = {first} to {end} step {step} {iter_args} : {ty} {{")
        } else {
            let first = if self.chance(70) { self.constant_index(0) } else { self.index(4) };
            let (end, step) = (self.index(bound + 1), self.constant_index(step));
            format!("scf.for {index} = {first} to {end} step {step} {iter_args} {{")
        };
        let results = self.op_with_results(types.len(), header);
        self.scoped(|g| {
            if on_integers {
                let wide = g.op(format!("arith.index_cast {index} : {ty} to index"));
                g.offer_all(&[index, wide], &[ty, Element::Index.scalar()]);
            } else {
                g.offer_index(&index, bound, false);
            }
            g.region("scf.yield", &carried, types);
        });
        self.line("}");
        results
    }

    /// Whether a loop goes on: while it has trips `left`, and perhaps while something else holds. Also gives `left - 1`.
    fn countdown(&mut self, left: &str) -> (String, String) {
        let (zero, one) = (self.constant_index(0), self.constant_index(1));
        let mut goes_on = self.op(format!("arith.cmpi sgt, {left}, {zero} : index"));
        if self.chance(30) {
            let other = self.value(&BOOL.scalar());
            goes_on = self.op(format!("arith.andi {goes_on}, {other} : i1"));
        }
        (goes_on, self.op(format!("arith.subi {left}, {one} : index")))
    }

    fn while_loop(&mut self, types: &[Type]) -> Vec<String> {
        let all = [types, &[Element::Index.scalar()]].concat();
        let (mut first, before, after) = (self.values(types), self.names(all.len()), self.names(all.len()));
        first.push(self.index(TRIPS));
        let header = format!("scf.while ({}) : ({1}) -> ({1}) {{", bindings(&before, &first), list(&all));
        let mut results = self.op_with_results(all.len(), header);
        self.scoped(|g| {
            g.offer_all(&before, &all);
            let mut passed = if g.chance(40) { g.body(&before, types) } else { before[..types.len()].to_vec() };
            let (goes_on, left) = g.countdown(&before[types.len()]);
            passed.push(left);
            g.line(format!("scf.condition({goes_on}) {}", typed(&passed, &all)));
        });
        self.line(format!("}} do {{\n^body({}):", parameters(&after, &all)));
        self.scoped(|g| {
            g.offer_index(&after[types.len()], TRIPS, false);
            let mut next = g.body(&after, types);
            next.push(after[types.len()].clone());
            g.line(format!("scf.yield {}\n}}", typed(&next, &all)));
        });
        results.pop();
        results
    }

    fn switch(&mut self, types: &[Type]) -> Vec<String> {
        let choice = self.index(4);
        let arrow = if types.is_empty() { String::new() } else { format!("-> {}", list(types)) };
        let results = self.op_with_results(types.len(), format!("scf.index_switch {choice} {arrow}"));
        let cases = self.permutation(4).into_iter().take(self.rng.usize(..3)).map(|case| format!("case {case}"));
        for label in cases.chain(["default".into()]) {
            self.line(label + " {");
            self.region("scf.yield", &[], types);
            self.line("}");
        }
        results
    }

    fn in_blocks(&mut self, types: &[Type]) -> Vec<String> {
        if self.scope.has_blocks {
            return self.graph(types);
        }
        let results = self.op_with_results(types.len(), format!("scf.execute_region {} {{", arrow(types)));
        let values = self.scoped(|g| g.graph(types));
        self.line(format!("scf.yield {}\n}}", typed(&values, types)));
        results
    }

    /// Blocks that branch to each other at random, so loops may have several entries. Each step uses up a trip.
    fn graph(&mut self, types: &[Type]) -> Vec<String> {
        let all = [types, &[Element::Index.scalar()]].concat();
        let count = self.rng.usize(1..4);
        let labels: Vec<_> = self.names(count + 1).iter().map(|name| name.replace("%v", "^b")).collect();
        let (blocks, exit) = (&labels[..count], &labels[count]);
        let target = |label: &str, values: &[String]| format!("{label}({})", typed(values, &all));
        let mut first = self.values(types);
        first.push(self.index(TRIPS));
        let (flag, ty) = (self.index(4), self.one_of(&[8, 13, 32, 64].map(Element::Int)));
        let flag = self.op(format!("arith.index_cast {flag} : index to {ty}"));
        let mut cases = vec![format!("default: {}", target(&blocks[0], &first))];
        // MLIR crashes on a switch that has only a default.
        let count = self.rng.usize(usize::from(self.program.suits_mlir())..4);
        for case in self.permutation(4).into_iter().take(count) {
            cases.push(format!("{case}: {}", target(&self.one_of(&labels), &first)));
        }
        self.line(format!("cf.switch {flag} : {ty}, [{}]", list(cases)));
        for (place, label) in blocks.iter().enumerate() {
            let arguments = self.names(all.len());
            self.line(format!("{label}({}):", parameters(&arguments, &all)));
            self.scoped(|g| {
                let mut next = g.body(&arguments, types);
                let (goes_on, left) = g.countdown(&arguments[types.len()]);
                next.push(left);
                let (again, onward) = (target(&g.one_of(blocks), &next), &labels[place + 1]);
                let onward = target(onward, if g.chance(70) { &next } else { &arguments });
                g.line(format!("cf.cond_br {goes_on}, {again}, {onward}"));
            });
        }
        let mut results = self.names(all.len());
        self.line(format!("{exit}({}):", parameters(&results, &all)));
        results.pop();
        results
    }

    fn call(&mut self, types: &[Type]) -> Vec<String> {
        let mut inputs = types.to_vec();
        inputs.extend((0..self.rng.u32(..3)).map(|_| self.any_type()));
        let (symbol, arguments, names) = (self.index(SYMBOL_BOUND), self.values(&inputs), self.names(inputs.len()));
        let callee = self.name().replace("%v", &format!("@callee{}_", self.program.seed));
        let caller = std::mem::take(&mut self.text);
        self.line(format!(
            "func.func private {callee}(%n: index, {}) {} {{",
            parameters(&names, &inputs),
            arrow(types)
        ));
        self.scoped(|g| {
            g.scope.values.clear();
            g.scope.indices.truncate(1);
            (g.scope.has_effects, g.scope.has_blocks, g.scope.has_tasks) = (false, true, false);
            g.offer_all(&names, &inputs);
            let values = g.body(&names, types);
            g.line(format!("return {}\n}}", typed(&values, types)));
        });
        self.callees += &std::mem::replace(&mut self.text, caller);
        let call =
            format!("func.call {callee}({symbol}, {}) : (index, {}) {}", list(arguments), list(inputs), arrow(types));
        self.op_with_results(types.len(), call)
    }
}

pub fn arrow(types: &[Type]) -> String {
    if types.is_empty() { String::new() } else { format!("-> ({})", list(types)) }
}

fn typed(values: &[String], types: &[Type]) -> String {
    if types.is_empty() { String::new() } else { format!("{} : {}", list(values), list(types)) }
}

pub fn parameters(names: &[String], types: &[Type]) -> String {
    list(names.iter().zip(types).map(|(name, ty)| format!("{name}: {ty}")))
}

fn bindings(names: &[String], values: &[String]) -> String {
    list(names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")))
}
