//! Random tensor programs give the same answer when they work in place as when they copy before every write.

use std::fmt::Write;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use terrace::passes::{Pipeline, Registry};
use terrace::{Program, Returned, RunOptions};

const WHOLE: &str = "tensor<8xi32>";
const HALF: &str = "tensor<4xi32>";
const PAIR: &str = "tensor<8xi32>, tensor<8xi32>";

/// What every function starts with.
const PRELUDE: &str = "
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %empty = tensor.empty() : tensor<8xi32>
    %table = arith.constant dense<[3, 1, 4, 1, 5, 9, 2, 6]> : tensor<8xi32>";

/// `@next` gives another number each time, and `@observe` makes all later ones depend on a tensor.
const SUPPORT: &str = "
    #id = affine_map<(i) -> (i)>
    #reverse = affine_map<(i) -> (7 - i)>
    memref.global @state : memref<i32> = dense<1>
    func.func @mix(%x: i32) -> i32 {
      %cell = memref.get_global @state : memref<i32>
      %old = memref.load %cell[] : memref<i32>
      %k = arith.constant 1664525 : i32
      %shift = arith.constant 13 : i32
      %sum = arith.addi %old, %x : i32
      %product = arith.muli %sum, %k : i32
      %high = arith.shrui %product, %shift : i32
      %new = arith.xori %product, %high : i32
      memref.store %new, %cell[] : memref<i32>
      return %new : i32
    }
    func.func @next() -> (i32, i1, index) {
      %one = arith.constant 1 : i32
      %three = arith.constant 3 : i32
      %x = call @mix(%one) : (i32) -> i32
      %flag = arith.trunci %x : i32 to i1
      %low = arith.andi %x, %three : i32
      %index = arith.index_cast %low : i32 to index
      return %x, %flag, %index : i32, i1, index
    }
    func.func @observe(%t: tensor<8xi32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      scf.for %i = %c0 to %c8 step %c1 {
        %x = tensor.extract %t[%i] : tensor<8xi32>
        %mixed = func.call @mix(%x) : (i32) -> i32
      }
      return
    }";

struct Generator {
    rng: TestRng,
    text: String,
    names: usize,
    /// The tensors that can be used here, the newest last.
    tensors: Vec<String>,
    /// How many functions there are to call.
    functions: usize,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.random_range(0..bound)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, op: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {op}"));
        name
    }

    /// Mostly a recent tensor, so that many can be overwritten.
    fn pick(&mut self) -> String {
        let reach = [1, 2, 3, usize::MAX][self.below(4)].min(self.tensors.len());
        let back = self.below(reach);
        self.tensors[self.tensors.len() - 1 - back].clone()
    }

    /// A tensor whose elements are all overwritten.
    fn scratch(&mut self) -> String {
        if self.below(2) == 0 { "%empty".into() } else { self.pick() }
    }

    /// A number, a flag and an index below 4 that the compiler cannot know.
    fn unknowns(&mut self) -> [String; 3] {
        let name = self.name();
        self.line(format!("{name}:3 = func.call @next() : () -> (i32, i1, index)"));
        [0, 1, 2].map(|index| format!("{name}#{index}"))
    }

    fn combine(&mut self, ty: &str, input: &str, map: &str, init: &str, reads_init: bool) -> String {
        let other = if reads_init { "%y" } else { "%x" };
        self.define(format!(
            "linalg.generic {{indexing_maps = [{map}, #id], iterator_types = [\"parallel\"]}}
               ins({input} : {ty}) outs({init} : {ty}) {{
             ^bb0(%x: i32, %y: i32):
               %twice = arith.addi %x, %x : i32
               %sum = arith.addi %twice, {other} : i32
               linalg.yield %sum : i32
             }} -> {ty}"
        ))
    }

    fn slice(&mut self, offset: &str) -> String {
        [format!("[{offset}] [4] [1]"), "[0] [4] [1]".into(), "[4] [4] [1]".into(), "[0] [4] [2]".into()][self.below(4)]
            .clone()
    }

    /// Extracts a slice, and changes it in up to two steps.
    fn changed_slice(&mut self, whole: &str, slice: &str, number: &str) -> String {
        let mut half = self.define(format!("tensor.extract_slice {whole}{slice} : {WHOLE} to {HALF}"));
        for _ in 0..self.below(3) {
            half = match self.below(5) {
                0 => self.define(format!("tensor.insert {number} into {half}[%c1] : {HALF}")),
                1 => self.define(format!("linalg.fill ins({number} : i32) outs({half} : {HALF}) -> {HALF}")),
                2 => {
                    let other = self.pick();
                    let input = self.define(format!("tensor.extract_slice {other}[2] [4] [1] : {WHOLE} to {HALF}"));
                    self.combine(HALF, &input, "#id", &half, true)
                }
                3 => {
                    let (result, carried) = (self.name(), self.name());
                    self.line(format!(
                        "{result} = scf.for %k = %c0 to %c2 step %c1 iter_args({carried} = {half}) -> {HALF} {{"
                    ));
                    let next = self.combine(HALF, &carried, "#id", &carried, true);
                    self.line(format!("scf.yield {next} : {HALF} }}"));
                    result
                }
                _ => {
                    let square = "tensor<2x2xi32>";
                    let view = self.define(format!(
                        "tensor.expand_shape {half} [[0, 1]] output_shape [2, 2] : {HALF} into {square}"
                    ));
                    let changed = self.define(format!("tensor.insert {number} into {view}[%c1, %c0] : {square}"));
                    self.define(format!("tensor.collapse_shape {changed} [[0, 1]] : {square} into {HALF}"))
                }
            };
        }
        half
    }

    /// Statements that can also use `arguments`. Returns two of the tensors that there are at their end.
    fn block(&mut self, arguments: &[String], depth: usize) -> String {
        let outer = self.tensors.len();
        self.tensors.extend_from_slice(arguments);
        (0..self.below(2 + 2 * depth)).for_each(|_| self.statement(depth));
        let pair = format!("{}, {}", self.pick(), self.pick());
        self.tensors.truncate(outer);
        pair
    }

    fn statement(&mut self, depth: usize) {
        let (a, b, [number, flag, index]) = (self.pick(), self.pick(), self.unknowns());
        let tensor = match self.below(if depth == 0 { 10 } else { 16 }) {
            0 => return self.line(format!("func.call @observe({a}) : ({WHOLE}) -> ()")),
            1 | 2 => self.define(format!("tensor.insert {number} into {a}[{index}] : {WHOLE}")),
            3 => {
                let init = self.scratch();
                self.define(format!("linalg.fill ins({number} : i32) outs({init} : {WHOLE}) -> {WHOLE}"))
            }
            4 => {
                let (map, reads_init) = (["#id", "#reverse"][self.below(2)], self.below(2) == 0);
                let init = if reads_init { b } else { self.scratch() };
                self.combine(WHOLE, &a, map, &init, reads_init)
            }
            5 | 6 => {
                let slice = self.slice(&index);
                let half = self.changed_slice(&a, &slice, &number);
                let (dest, slice) = if self.below(4) == 0 { (b, self.slice(&index)) } else { (a, slice) };
                self.define(format!("tensor.insert_slice {half} into {dest}{slice} : {HALF} into {WHOLE}"))
            }
            7 => self.define(format!("arith.select {flag}, {a}, {b} : {WHOLE}")),
            8 => self.forall(&a, &number),
            9 if self.functions == 0 => a,
            kind => {
                let name = self.name();
                self.line(format!("{name}:2 ="));
                self.pair(kind, [&a, &b, &flag, &index], depth.saturating_sub(1));
                self.tensors.push(format!("{name}#0"));
                format!("{name}#1")
            }
        };
        self.tensors.push(tensor);
    }

    fn forall(&mut self, output: &str, number: &str) -> String {
        let [result, thread, shared] = [(); 3].map(|()| self.name());
        self.line(format!("{result} = scf.forall ({thread}) in (2) shared_outs({shared} = {output}) -> {WHOLE} {{"));
        let offset = self.define(format!("arith.muli {thread}, %c4 : index"));
        let (slice, source) =
            (format!("[{offset}] [4] [1]"), if self.below(3) == 0 { self.pick() } else { shared.clone() });
        let half = self.changed_slice(&source, &slice, number);
        self.line(format!("scf.forall.in_parallel {{ tensor.parallel_insert_slice {half} into {shared}{slice} : {HALF} into {WHOLE} }} }}"));
        result
    }

    fn yielding(&mut self, arguments: &[String], depth: usize) {
        let pair = self.block(arguments, depth);
        self.line(format!("scf.yield {pair} : {PAIR} }}"));
    }

    /// An op with two results.
    fn pair(&mut self, kind: usize, [a, b, flag, index]: [&str; 4], depth: usize) {
        let [x, y, z, w, i, j] = [(); 6].map(|()| self.name());
        match kind {
            9 => {
                let callee = self.below(self.functions);
                self.line(format!("func.call @f{callee}({a}, {b}, %c1) : ({PAIR}, index) -> ({PAIR})"));
            }
            10 | 11 => {
                self.line(format!("scf.if {flag} -> ({PAIR}) {{"));
                self.yielding(&[], depth);
                self.line("else {");
                self.yielding(&[], depth);
            }
            12 | 13 => {
                self.line(format!(
                    "scf.for {i} = %c0 to {index} step %c1 iter_args({x} = {a}, {y} = {b}) -> ({PAIR}) {{"
                ));
                self.yielding(&[x, y], depth);
            }
            14 => {
                self.line(format!("scf.while ({x} = {a}, {y} = {b}) : ({PAIR}) -> ({PAIR}) {{"));
                let (pair, [_, again, _]) = (self.block(&[x, y], depth), self.unknowns());
                self.line(format!("scf.condition({again}) {pair} : {PAIR} }} do {{ ^bb0({z}: {WHOLE}, {w}: {WHOLE}):"));
                self.yielding(&[z, w], depth);
            }
            _ => {
                // A cycle of two blocks. One way in skips its first block, unless that would be left without a way in.
                let second = if self.below(2) == 0 { "^tail" } else { "^head" };
                self.line(format!("scf.execute_region -> ({PAIR}) {{ cf.cond_br {flag}, ^head({a}, {b} : {PAIR}), {second}({b}, {b} : {PAIR})"));
                for (label, [p, q], next) in [("^head", [x, y], "^tail"), ("^tail", [z, w], "^head")] {
                    self.line(format!("{label}({p}: {WHOLE}, {q}: {WHOLE}):"));
                    let (pair, [_, again, _]) = (self.block(&[p.clone(), q], depth), self.unknowns());
                    self.line(format!("cf.cond_br {again}, {next}({pair} : {PAIR}), ^exit({p}, {a} : {PAIR})"));
                }
                self.line(format!("^exit({i}: {WHOLE}, {j}: {WHOLE}):"));
                self.yielding(&[i, j], depth);
            }
        }
    }

    /// A function that may call itself, as long as its last argument is above 0.
    fn function(&mut self) {
        let own = self.functions;
        self.line(format!("func.func @f{own}(%a: {WHOLE}, %b: {WHOLE}, %fuel: index) -> ({PAIR}) {{ {PRELUDE}"));
        let mut arguments = vec!["%table".into(), "%a".into(), "%b".into()];
        if self.below(3) == 0 {
            self.line(format!(
                "%go = arith.cmpi ne, %fuel, %c0 : index
                 %own:2 = scf.if %go -> ({PAIR}) {{
                   %inner:2 = func.call @f{own}(%b, %a, %c0) : ({PAIR}, index) -> ({PAIR})
                   scf.yield %inner#0, %inner#1 : {PAIR}
                 }} else {{ scf.yield %a, %b : {PAIR} }}"
            ));
            arguments.extend(["%own#0".into(), "%own#1".into()]);
        }
        let pair = self.block(&arguments, 2);
        self.line(format!("return {pair} : {PAIR} }}"));
        self.functions += 1;
    }
}

fn program(seed: u64) -> String {
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut generator = Generator { rng, text: SUPPORT.into(), names: 0, tensors: Vec::new(), functions: 0 };
    (0..2).for_each(|_| generator.function());
    generator.line(format!("func.func @main() -> i32 {{ {PRELUDE}"));
    generator.tensors.push("%table".into());
    (0..6).for_each(|_| generator.statement(2));
    for _ in 0..3 {
        let tensor = generator.pick();
        generator.line(format!("call @observe({tensor}) : ({WHOLE}) -> ()"));
    }
    let [answer, ..] = generator.unknowns();
    generator.line(format!("return {answer} : i32 }}"));
    generator.text
}

/// The program's answer, and how many copies it holds once bufferized.
fn run(text: &str, options: &str) -> (Returned, usize) {
    let (ctx, registry) = (terrace::context(), Registry::new());
    let explain = |error: terrace::ir::Diagnostic| format!("{}\nwith '{options}' in\n{text}", error.render(&ctx));
    let mut module = terrace::parse(&ctx, "random.mlir", text).unwrap_or_else(|error| panic!("{}", explain(error)));
    let mut pipeline = Pipeline::new();
    pipeline.add(&registry, "one-shot-bufferize", &format!("bufferize-function-boundaries {options}")).unwrap();
    let bufferized = pipeline.run(&ctx, &mut module).and_then(|()| terrace::ir::verify(&ctx, &module));
    let mut copies = 0;
    module.walk_deep(&mut |body, op| copies += usize::from(body.is::<terrace::dialects::memref::Copy>(op)));
    let mut unoptimized = RunOptions::default();
    unoptimized.settings.level = 0;
    let program = bufferized.and_then(|()| Program::compile(&ctx, &registry, module, unoptimized));
    // SAFETY: every index in the program is in bounds.
    #[allow(unsafe_code)]
    let answer = program.and_then(|program| unsafe { program.run(&ctx) });
    (answer.unwrap_or_else(|error| panic!("{}", explain(error))), copies)
}

#[test]
fn working_in_place_changes_no_answer() {
    let (mut naive_copies, mut copies) = (0, 0);
    for seed in 0..std::env::var("PROPTEST_CASES").map_or(8, |cases| cases.parse().unwrap()) {
        let text = program(seed);
        let layout = ["identity-layout-map", "infer-layout-map"][seed as usize % 2];
        let (wanted, naive) = run(&text, "copy-before-write");
        let (found, needed) = run(&text, &format!("function-boundary-type-conversion={layout}"));
        assert_eq!(found, wanted, "with seed {seed}:\n{text}");
        (naive_copies, copies) = (naive_copies + naive, copies + needed);
    }
    assert!(copies < naive_copies, "the analysis left {copies} of {naive_copies} copies");
}
