//! Writes programs that are valid, end, and have no undefined behaviour and no result that may vary.
//!
//! A program grows from the top down: to get a value of some type, the generator picks an op that gives one and asks
//! for its operands. Each such *part* has its own random numbers, so leaving one out changes nothing else, and what is
//! left is as valid as the whole. That is all that shrinking needs.

mod affine;
mod arithmetic;
mod control;
mod inputs;
mod linalg;
mod memory;
mod output;
mod tasks;
mod tensors;
mod types;
mod vectors;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use types::{Element, Kind, Type, one_of};

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    /// The parts that are left out.
    pub omitted: BTreeSet<u64>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        Self { seed, omitted: BTreeSet::new() }
    }

    /// Whether it avoids all that MLIR 22 is known to refuse or to get wrong.
    pub fn suits_mlir(&self) -> bool {
        self.seed.is_multiple_of(2)
    }

    /// LLVM's faults on vectors whose rows are one odd or wide integer reach MLIR, and are too common to steer round.
    pub fn runs_under_mlir(&self) -> bool {
        let has_odd_lone_lane = |rest: &str| {
            let mut parts = rest.split('>').next().unwrap_or_default().rsplit('x');
            let bits = parts.next().and_then(|element| element.strip_prefix('i')?.parse::<u32>().ok());
            bits.is_some_and(|bits| !matches!(bits, 1 | 8 | 16 | 32 | 64)) && parts.next() == Some("1")
        };
        self.suits_mlir() && !module(std::slice::from_ref(self)).split("vector<").skip(1).any(has_odd_lone_lane)
    }

    pub fn has_tasks(&self) -> bool {
        module(std::slice::from_ref(self)).contains("async.")
    }

    /// Each part comes before those inside it.
    pub fn parts(&self) -> Vec<u64> {
        Generator::write(self, &mut BTreeMap::new()).0
    }
}

/// `@main` prints this before it calls each program.
pub const SEPARATOR: char = '(';

/// One module for all the programs, so that tools start once.
pub fn module(programs: &[Program]) -> String {
    let (mut shared, mut functions) = (BTreeMap::new(), String::new());
    let mut main = "func.func @main() {\n".to_owned();
    for program in programs {
        let seed = program.seed;
        functions += &Generator::write(program, &mut shared).1;
        main += &format!(
            "vector.print punctuation <open>\n%n{seed} = arith.constant {} : index\n\
             call @program{seed}(%n{seed}) : (index) -> ()\n",
            Rng::with_seed(seed).usize(..SYMBOL_BOUND)
        );
    }
    indented(&(functions + &main + "return\n}\n" + &shared.into_values().collect::<String>()))
}

fn indented(text: &str) -> String {
    let (mut depth, mut result) = (0, String::new());
    for line in text.lines().map(str::trim) {
        depth -= usize::from(line.starts_with('}'));
        result.extend([&"  ".repeat(depth - usize::from(line.starts_with('^'))), line, "\n"]);
        depth += usize::from(line.ends_with('{'));
    }
    result
}

/// Every function has an argument `%n` below this, as an affine symbol.
const SYMBOL_BOUND: usize = 8;

/// What may be used and done at some place.
#[derive(Clone)]
struct Scope {
    /// Each has a random key, for `pick`.
    values: Vec<(u64, String, Type)>,
    indices: Vec<(u64, Index)>,
    /// How many more levels of ops may follow.
    depth: u32,
    /// Whether printing and the buffers are allowed. They are not where the order of running is open.
    has_effects: bool,
    has_tensors: bool,
    /// Whether the region may have several blocks.
    has_blocks: bool,
    has_tasks: bool,
    /// Whether to keep to arithmetic and conditions on the values at hand.
    is_straight: bool,
}

/// An index that is known to be in `0..bound`.
#[derive(Clone)]
struct Index {
    name: String,
    bound: usize,
    is_affine: bool,
}

struct Generator<'a> {
    program: &'a Program,
    /// The module's helpers and tables, by name.
    shared: &'a mut BTreeMap<String, String>,
    rng: Rng,
    parts: Vec<u64>,
    scope: Scope,
    /// A program keeps to a few element types, so that its values meet.
    palette: [Element; 3],
    /// And to a few sizes.
    sizes: [usize; 3],
    names: u32,
    text: String,
    /// What is set up on entry, by name, and what is done with it before returning.
    buffers: BTreeMap<String, (String, String)>,
    callees: String,
}

impl<'a> Generator<'a> {
    fn write(program: &'a Program, shared: &'a mut BTreeMap<String, String>) -> (Vec<u64>, String) {
        let mut rng = Rng::with_seed(program.seed);
        let palette = [(); 3].map(|()| Element::random(&mut rng, program.suits_mlir()));
        let sizes = [rng.usize(1..4), one_of(&mut rng, &[2, 4, 4, 8]), rng.usize(2..8)];
        let scope = Scope {
            values: Vec::new(),
            indices: vec![(0, Index { name: "%n".into(), bound: SYMBOL_BOUND, is_affine: true })],
            depth: 3,
            has_effects: true,
            has_tensors: rng.u32(..3) == 0,
            has_blocks: true,
            is_straight: false,
            has_tasks: rng.u32(..4) == 0,
        };
        let (parts, text, buffers, callees) = Default::default();
        let mut g = Self { program, shared, rng, parts, scope, palette, sizes, names: 0, text, buffers, callees };
        for _ in 0..g.rng.u32(2..5) {
            g.statement();
        }
        let (first, last): (String, String) = g.buffers.into_values().unzip();
        let header = format!("func.func @program{}(%n: index) attributes {{no_inline}} {{\n", program.seed);
        (g.parts, header + &first + &g.text + &last + "return\n}\n" + &g.callees)
    }

    /// Runs `write` on random numbers of its own, however many it takes.
    fn forked<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.rng.fork();
        let outer = std::mem::replace(&mut self.rng, inner);
        let result = write(self);
        self.rng = outer;
        result
    }

    /// Tries `write` until it finds an op that fits, unless this part is left out or too deep.
    fn part<T>(&mut self, mut write: impl FnMut(&mut Self) -> Option<T>) -> Option<T> {
        self.forked(|g| {
            let id = g.rng.u64(..);
            if g.scope.depth == 0 || g.program.omitted.contains(&id) {
                return None;
            }
            g.parts.push(id);
            g.scope.depth -= 1;
            let result = (0..8).find_map(|_| write(g));
            g.scope.depth += 1;
            result
        })
    }

    /// Something with an effect.
    fn statement(&mut self) {
        self.part(|g| match g.rng.u32(..11) {
            0..5 => {
                let ty = g.any_type();
                g.scope.depth += 1;
                let value = g.computed(&ty);
                g.scope.depth -= 1;
                g.show(&value, &ty);
                Some(())
            }
            5..9 => g.change_memory(),
            9 => g.control(&[]).map(drop),
            _ => g.run_tasks(),
        });
    }

    fn value(&mut self, ty: &Type) -> String {
        if self.chance(60) { self.computed(ty) } else { self.forked(|g| g.leaf(ty)) }
    }

    fn values(&mut self, types: &[Type]) -> Vec<String> {
        types.iter().map(|ty| self.value(ty)).collect()
    }

    fn computed(&mut self, ty: &Type) -> String {
        let computed = self.part(|g| match (ty.kind, g.rng.u32(..20)) {
            (_, 0) if g.scope.is_straight => g.condition(std::slice::from_ref(ty)).pop(),
            _ if g.scope.is_straight => g.arithmetic(ty),
            (_, 0..3) => g.through_control(ty),
            (Kind::Scalar, 3..7) => g.scalar_from_elsewhere(ty.element),
            (Kind::Vector, 3..13) => g.vector_op(ty),
            (Kind::Tensor, 3..11) => g.tensor_op(ty),
            (Kind::Tensor, 11..18) => g.linalg_on_tensors(ty),
            _ => g.arithmetic(ty),
        });
        let value = self.forked(|g| computed.unwrap_or_else(|| g.leaf(ty)));
        self.offer(&value, ty);
        value
    }

    fn scalar_from_elsewhere(&mut self, element: Element) -> Option<String> {
        match self.rng.u32(..6) {
            0 | 1 => self.load(element),
            2 => self.scalar_from_vector(element),
            3 => self.scalar_from_tensor(element),
            4 => self.parallel_reduction(element),
            _ => self.affine_value(element),
        }
    }

    /// Lets later ops in this scope use the value.
    fn offer(&mut self, value: &str, ty: &Type) {
        self.scope.values.push((self.rng.u64(..), value.to_owned(), ty.clone()));
    }

    fn offer_index(&mut self, name: &str, bound: usize, is_affine: bool) {
        self.offer(name, &Element::Index.scalar());
        self.scope.indices.push((self.rng.u64(..), Index { name: name.to_owned(), bound, is_affine }));
    }

    /// What `write` defines or forbids lasts until it returns.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.has_blocks = false;
        let result = write(self);
        self.scope = outer;
        result
    }

    /// A scope for a region that runs once for each element, in any order.
    fn elementwise<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|g| {
            (g.scope.has_effects, g.scope.has_tensors, g.scope.has_tasks) = (false, false, false);
            write(g)
        })
    }

    fn any_type(&mut self) -> Type {
        let element = self.element();
        match self.rng.u32(..10) {
            0..6 if self.scope.has_tensors => element.tensor(&self.shape(100)),
            0..3 | 6 => element.vector(&self.vector_shape()),
            _ => element.scalar(),
        }
    }

    fn element(&mut self) -> Element {
        one_of(&mut self.rng, &self.palette)
    }

    fn size(&mut self) -> usize {
        one_of(&mut self.rng, &self.sizes)
    }

    /// A shape of one to three dimensions, with at most `limit` elements.
    fn shape(&mut self, limit: usize) -> Vec<usize> {
        let mut shape: Vec<_> = (0..self.one_of(&[1, 1, 2, 2, 3])).map(|_| self.size()).collect();
        while shape.iter().product::<usize>() > limit {
            shape.pop();
        }
        shape
    }

    fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..count).collect();
        self.rng.shuffle(&mut order);
        order
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        one_of(&mut self.rng, choices)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    /// Writes an op with one result.
    fn op(&mut self, op: String) -> String {
        self.op_with_results(1, op).remove(0)
    }

    fn op_with_results(&mut self, count: usize, op: String) -> Vec<String> {
        let names: Vec<_> = (0..count).map(|_| self.name()).collect();
        self.line(if count == 0 { op } else { format!("{} = {op}", names.join(", ")) });
        names
    }
}

/// A random one of the candidates, which stays the same when others are taken away.
fn pick<T>(rng: &mut Rng, candidates: impl Iterator<Item = (u64, T)>) -> Option<T> {
    let salt = rng.u64(..);
    candidates.min_by_key(|(key, _)| Rng::with_seed(key ^ salt).u64(..)).map(|(_, candidate)| candidate)
}
