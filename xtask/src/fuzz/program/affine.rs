//! Affine maps and sets, and the ops that hold them. Operands are small, so no expression overflows.

use super::control::{TRIPS, arrow};
use super::types::{Element, Type, list};
use super::{Generator, pick};

/// Every map and set is over these.
const SPACE: &str = "(d0, d1)[s0]";

impl Generator<'_> {
    fn expression(&mut self, names: &[&str], depth: u32) -> String {
        if depth == 0 || self.chance(15) {
            return if self.chance(85) { self.one_of(names).to_owned() } else { self.rng.i32(-9..10).to_string() };
        }
        let (left, constant) = (self.expression(names, depth - 1), self.one_of(&[1, 2, 2, 3, 4, 4, 6, 8]));
        match self.rng.u32(..10) {
            0..3 => format!("({left} + {})", self.expression(names, depth - 1)),
            3 => format!("({left} - {})", self.expression(names, depth - 1)),
            4 | 5 => format!("({left} * {})", self.one_of(&[constant, -constant])),
            _ => format!("({left} {} {constant})", self.one_of(&["mod", "floordiv", "ceildiv"])),
        }
    }

    fn expression_in_space(&mut self) -> String {
        let depth = self.rng.u32(1..5);
        self.expression(&["d0", "d1", "s0"], depth)
    }

    fn dimension(&mut self) -> (String, usize) {
        let valid = self.scope.indices.iter().filter(|(_, index)| index.is_affine);
        pick(&mut self.rng, valid.map(|(key, index)| (*key, (index.name.clone(), index.bound)))).unwrap_or_default()
    }

    fn operands_of_space(&mut self) -> String {
        format!("({}, {})[%n]", self.dimension().0, self.dimension().0)
    }

    pub(super) fn affine_subscripts(&mut self, shape: &[usize]) -> String {
        list(shape.iter().map(|&size| {
            let ((a, bound), (b, _)) = (self.dimension(), self.dimension());
            let expression = self.expression(&[&a, &b, "symbol(%n)"], 2);
            if self.chance(60) && bound <= size { a } else { format!("{expression} mod {size}") }
        }))
    }

    pub(super) fn affine_value(&mut self, element: Element) -> Option<String> {
        (!element.is_float()).then_some(())?;
        let basis = [self.size(), self.size(), self.size()];
        let index = match self.rng.u32(..6) {
            0 => {
                let whole = self.index(basis.iter().product());
                let parts = self.op_with_results(
                    3,
                    format!("affine.delinearize_index {whole} into ({}) : index, index, index", list(basis)),
                );
                self.one_of(&parts)
            }
            1 => {
                let (parts, disjoint) = (self.indices(&basis), self.one_of(&["", "disjoint "]));
                self.op(format!("affine.linearize_index {disjoint}[{parts}] by ({}) : index", list(basis)))
            }
            choice => {
                let (name, count) = if choice == 2 { (self.one_of(&["min", "max"]), 3) } else { ("apply", 1) };
                let (results, operands) =
                    (list((0..count).map(|_| self.expression_in_space())), self.indices(&[50, 50]));
                self.op(format!("affine.{name} affine_map<{SPACE} -> ({results})>({operands})[%n]"))
            }
        };
        Some(if element == Element::Index {
            index
        } else {
            self.op(format!("arith.index_cast {index} : index to {element}"))
        })
    }

    pub(super) fn affine_loop(&mut self, types: &[Type]) -> Vec<String> {
        let (index, (carried, iter_args), bound) = (self.name(), self.iter_args(types), self.rng.usize(..=TRIPS));
        let first = if self.chance(70) {
            self.one_of(&["0", "0", "1", "3"]).to_owned()
        } else {
            format!("max affine_map<{SPACE} -> (0, {})>{}", self.expression_in_space(), self.operands_of_space())
        };
        let end = if self.chance(60) {
            bound.to_string()
        } else {
            format!(
                "min affine_map<{SPACE} -> ({bound}, {} + 3)>{}",
                self.expression_in_space(),
                self.operands_of_space()
            )
        };
        let step = self.one_of(&[1, 1, 2, 3]);
        let results = self
            .op_with_results(types.len(), format!("affine.for {index} = {first} to {end} step {step} {iter_args} {{"));
        self.scoped(|g| {
            g.offer_index(&index, bound.max(1), true);
            g.region("affine.yield", &carried, types);
        });
        self.line("}");
        results
    }

    pub(super) fn affine_condition(&mut self, types: &[Type]) -> Vec<String> {
        let count = self.rng.u32(1..3);
        let constraints =
            list((0..count).map(|_| format!("{} {} 0", self.expression_in_space(), self.one_of(&[">=", ">=", "=="]))));
        let header =
            format!("affine.if affine_set<{SPACE} : ({constraints})>{} {} {{", self.operands_of_space(), arrow(types));
        let results = self.op_with_results(types.len(), header);
        self.region("affine.yield", &[], types);
        self.line("} else {");
        self.region("affine.yield", &[], types);
        self.line("}");
        results
    }
}
