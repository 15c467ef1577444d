//! Parallel loops and async tasks, without races.

use super::Generator;
use super::control::TRIPS;
use super::memory::View;
use super::types::{Element, Type, list};

impl Generator<'_> {
    fn in_task(&mut self, write: impl FnOnce(&mut Self)) {
        self.scoped(|g| {
            g.scope.has_tensors = false;
            // MLIR cannot await inside an `scf` op in a task.
            g.scope.has_tasks = !g.program.suits_mlir();
            write(g);
        });
    }

    /// The value of a chain of tasks.
    pub(super) fn awaited(&mut self, ty: &Type) -> String {
        let (mut last, wrapped) = (None::<String>, format!("!async.value<{ty}>"));
        for _ in 0..self.rng.u32(1..3) {
            let carried = self.names(last.iter().len());
            let operand = last.map(|value| format!("({value} as {}: {wrapped})", carried[0])).unwrap_or_default();
            last = self.op_with_results(2, format!("async.execute {operand} -> {wrapped} {{")).pop();
            self.in_task(|g| g.region("async.yield", &carried, std::slice::from_ref(ty)));
            self.line("}");
        }
        self.op(format!("async.await {} : {wrapped}", last.unwrap_or_default()))
    }

    /// Tasks with effects, each of which waits for the one before.
    pub(super) fn run_tasks(&mut self) -> Option<()> {
        self.scope.has_tasks.then_some(())?;
        let mut tokens = Vec::new();
        for _ in 0..self.rng.u32(1..4) {
            let after = tokens.last().map(|token| format!("[{token}]")).unwrap_or_default();
            tokens.push(self.op(format!("async.execute {after} {{")));
            self.in_task(|g| g.region("async.yield", &[], &[]));
            self.line("}");
        }
        if self.chance(50) {
            self.line(format!("async.await {} : !async.token", tokens.last()?));
            return Some(());
        }
        let size = self.constant_index(tokens.len());
        let group = self.op(format!("async.create_group {size} : !async.group"));
        for token in tokens {
            self.op(format!("async.add_to_group {token}, {group} : !async.token"));
        }
        self.line(format!("async.await_all {group}"));
        Some(())
    }

    /// Of integers, since the order is open.
    pub(super) fn parallel_reduction(&mut self, element: Element) -> Option<String> {
        (!element.is_float()).then_some(())?;
        let (ty, [i, j, a, b]) = (element.scalar(), [(); 4].map(|()| self.name()));
        let kind = self.one_of(&["addi", "muli", "andi", "ori", "xori", "minsi", "maxui"]);
        let is_affine = self.chance(30) && ["addi", "muli", "ori"].contains(&kind) && element != Element::Index;
        let header = if is_affine {
            format!(
                "affine.parallel ({i}, {j}) = (0, 1) to ({}, symbol(%n)) reduce (\"{kind}\") -> {ty} {{",
                self.size()
            )
        } else {
            let (first, lower, upper) = (self.value(&ty), self.indices(&[2, 2]), self.indices(&[TRIPS; 2]));
            let steps = list([1, self.one_of(&[1, 2, 3])].map(|step| self.constant_index(step)));
            format!("scf.parallel ({i}, {j}) = ({lower}) to ({upper}) step ({steps}) init ({first}) -> {ty} {{")
        };
        let result = self.op(header);
        let value = self.elementwise(|g| {
            g.offer_index(&i, TRIPS, is_affine);
            g.offer_index(&j, TRIPS, is_affine);
            g.value(&ty)
        });
        if is_affine {
            self.line(format!("affine.yield {value} : {ty}\n}}"));
        } else {
            self.line(format!("scf.reduce({value} : {ty}) {{\n^pair({a}: {ty}, {b}: {ty}):"));
            let total = self.op(format!("arith.{kind} {a}, {b} : {ty}"));
            self.line(format!("scf.reduce.return {total} : {ty}\n}}\n}}"));
        }
        Some(result)
    }

    /// A parallel loop in which each iteration changes its own element.
    pub(super) fn parallel_update(&mut self, view: &View) {
        let (indices, ty, rank) = (self.names(view.shape.len()), view.element.scalar(), view.shape.len());
        let (at, sizes, form) = (list(&indices), list(&view.shape), self.rng.u32(..3));
        let header = match form {
            0 => format!("affine.parallel ({at}) = ({}) to ({sizes}) {{", list(vec![0; rank])),
            1 => format!("scf.forall ({at}) in ({sizes}) {{"),
            _ => {
                let bounds = [&vec![0; rank], &view.shape, &vec![1; rank]];
                let [lower, upper, steps] =
                    bounds.map(|values| list(values.iter().map(|&value| self.constant_index(value))));
                format!("scf.parallel ({at}) = ({lower}) to ({upper}) step ({steps}) {{")
            }
        };
        self.line(header);
        self.elementwise(|g| {
            indices.iter().zip(&view.shape).for_each(|(index, &size)| g.offer_index(index, size, form == 0));
            let (old, other) = (g.op(format!("memref.load {}[{at}] : {view}", view.name)), g.value(&ty));
            let new = g.combined(&old, &other, &ty);
            g.line(format!("memref.store {new}, {}[{at}] : {view}\n}}", view.name));
        });
    }
}
