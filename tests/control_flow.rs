//! Optimising random control flow does not change what it computes.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use terrace::passes::{Pipeline, Registry};
use terrace::{Program, Returned, RunOptions};

/// It calls the last of the random functions.
const FRAME: &str = "
func.func @note(%state: memref<index>, %x: index) {
  %factor = arith.constant 1000003 : index
  %old = memref.load %state[] : memref<index>
  %scaled = arith.muli %old, %factor : index
  %new = arith.addi %scaled, %x : index
  memref.store %new, %state[] : memref<index>
  return
}
func.func @burn(%fuel: memref<index>) -> i1 {
  %c1 = arith.constant 1 : index
  %old = memref.load %fuel[] : memref<index>
  %new = arith.addi %old, %c1 : index
  memref.store %new, %fuel[] : memref<index>
  %c3 = arith.constant 3 : index
  %phase = arith.remui %new, %c3 : index
  %goes_on = arith.cmpi ne, %phase, %c1 : index
  %most = arith.constant 400 : index
  %has_fuel = arith.cmpi ult, %new, %most : index
  %both = arith.andi %goes_on, %has_fuel : i1
  return %both : i1
}
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %state = memref.alloca() : memref<index>
  %fuel = memref.alloca() : memref<index>
  memref.store %c1, %state[] : memref<index>
  memref.store %c0, %fuel[] : memref<index>
  scf.for %x = %c0 to %c8 step %c1 {
    func.call @f2(%state, %fuel, %x, %c1) : (memref<index>, memref<index>, index, index) -> index
  }
  %hash = memref.load %state[] : memref<index>
  %result = arith.index_cast %hash : index to i64
  return %result : i64
}";

/// What each random function starts with, after its name.
const PROLOGUE: &str = "(%state: memref<index>, %fuel: memref<index>, %x: index, %y: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %false = arith.constant false
  %c7 = arith.constant 7 : index
  %low = arith.andi %x, %c7 : index
  %small = arith.shrui %low, %c1 : index
  %flag = arith.index_cast %small : index to i32
  %odd = arith.index_cast %x : index to i1
  %big = arith.cmpi sgt, %x, %c2 : index
  %cell = memref.alloca() : memref<index>
  memref.store %y, %cell[] : memref<index>";

/// The values that can be used at some place.
#[derive(Clone)]
struct Scope {
    ints: Vec<String>,
    bools: Vec<String>,
}

/// Writes ops, making each choice from a tape. When that runs out it takes the simplest way to an end.
struct Writer {
    tape: Vec<u8>,
    text: String,
    names: usize,
    /// How many functions are complete, and so can be called.
    functions: usize,
}

fn types(count: usize) -> String {
    vec!["index"; count].join(", ")
}

/// `%a, %b : index, index`, or nothing.
fn typed(values: &[String]) -> String {
    if values.is_empty() { String::new() } else { format!("{} : {}", values.join(", "), types(values.len())) }
}

fn joined(names: &[String], each: impl FnMut(&String) -> String) -> String {
    names.iter().map(each).collect::<Vec<_>>().join(", ")
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.tape.pop().unwrap_or(0)) % limit
    }

    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn fresh(&mut self, count: usize) -> Vec<String> {
        self.names += count;
        (self.names - count..self.names).map(|number| format!("%v{number}")).collect()
    }

    /// Favours recent values, so that they are often used twice.
    fn pick(&mut self, values: &[String]) -> String {
        let reach = [2, values.len()][self.below(2)];
        values[values.len() - 1 - self.below(reach)].clone()
    }

    fn ints(&mut self, scope: &Scope, count: usize) -> Vec<String> {
        (0..count).map(|_| self.pick(&scope.ints)).collect()
    }

    fn define(&mut self, count: usize, op: String) -> Vec<String> {
        let names = self.fresh(count);
        self.line(if count == 0 { op } else { format!("{} = {op}", names.join(", ")) });
        names
    }

    /// Some ops, with `arguments` in scope too. Returns the scope after them.
    fn ops(&mut self, outer: &Scope, arguments: &[String], depth: usize) -> Scope {
        let mut scope = outer.clone();
        scope.ints.extend_from_slice(arguments);
        for _ in 0..self.below(4) {
            let ([x, y], c) = ([0; 2].map(|_| self.pick(&scope.ints)), self.pick(&scope.bools));
            match self.below(if depth == 0 { 4 } else { 10 }) {
                0 => self.line(format!("func.call @note(%state, {x}) : (memref<index>, index) -> ()")),
                1 => scope.ints.extend(self.compute(&x, &y)),
                2 => scope.bools.extend(self.define(1, format!("arith.cmpi slt, {x}, {y} : index"))),
                3 => scope.bools.extend(self.define(1, format!("arith.xori {c}, %true : i1"))),
                kind => {
                    let results = self.structured(kind, &scope, depth - 1);
                    scope.ints.extend(results);
                }
            }
        }
        scope
    }

    fn compute(&mut self, x: &str, y: &str) -> Vec<String> {
        let op = match self.below(6) {
            1 => "memref.load %cell[] : memref<index>".to_owned(),
            2 => return self.define(0, format!("memref.store {x}, %cell[] : memref<index>")),
            3 if self.functions > 0 => {
                let ty = "(memref<index>, memref<index>, index, index) -> index";
                format!("func.call @f{}(%state, %fuel, {x}, {y}) : {ty}", self.below(self.functions))
            }
            // The division would trap just when the loop does not run.
            4 => format!(
                "scf.for %i = %c0 to %small step %c1 iter_args(%sum = {y}) -> index {{
                   %part = arith.divui {x}, %small : index
                   %next = arith.addi %sum, %part : index
                   scf.yield %next : index
                 }}"
            ),
            _ => format!("arith.addi {x}, {y} : index"),
        };
        self.define(1, op)
    }

    /// The rest of a region that yields `count` values.
    fn region(&mut self, outer: &Scope, arguments: &[String], count: usize, depth: usize, close: &str) {
        let scope = self.ops(outer, arguments, depth);
        let values = self.ints(&scope, count);
        self.line(format!("scf.yield {}\n{close}", typed(&values)));
    }

    fn structured(&mut self, kind: usize, scope: &Scope, depth: usize) -> Vec<String> {
        let (count, x, c) = (self.below(4), self.pick(&scope.ints), self.pick(&scope.bools));
        let (arguments, list) = (self.fresh(count), types(count));
        let inits = joined(&arguments, |argument| format!("{argument} = {}", self.pick(&scope.ints)));
        let arrow = if count == 0 { String::new() } else { format!("-> {list}") };
        let op = match kind {
            4 | 5 => format!("scf.if {c} -> ({list}) {{"),
            6 => {
                let (variable, upper) = (self.fresh(1).remove(0), ["%c0", "%c1", "%c2", "%small"][self.below(4)]);
                format!("scf.for {variable} = %c0 to {upper} step %c1 iter_args({inits}) -> ({list}) {{")
            }
            7 => format!("scf.while ({inits}) : ({list}) -> ({list}) {{"),
            8 => format!("scf.index_switch {x} {arrow} case 1 {{"),
            _ => format!("scf.execute_region -> ({list}) {{"),
        };
        let results = self.define(count, op);
        match kind {
            4 | 5 | 8 => {
                self.region(scope, &[], count, depth, if kind == 8 { "} default {" } else { "} else {" });
                self.region(scope, &[], count, depth, "}");
            }
            6 => self.region(scope, &arguments, count, depth, "}"),
            7 => {
                let mut before = scope.clone();
                let goes_on = self.goes_on();
                before.bools.push(goes_on.clone());
                let before = self.ops(&before, &arguments, depth);
                let (passed, taken) = (typed(&self.ints(&before, count)), self.fresh(count));
                let header = joined(&taken, |name| format!("{name}: index"));
                self.line(format!("scf.condition({goes_on}) {passed}\n}} do {{\n^body({header}):"));
                self.region(scope, &taken, count, depth, "}");
            }
            _ => self.blocks(scope, count, depth),
        }
        results
    }

    /// A condition that holds only so many times in a run, so that every loop ends.
    fn goes_on(&mut self) -> String {
        self.define(1, "func.call @burn(%fuel) : (memref<index>) -> i1".to_owned()).remove(0)
    }

    /// The blocks of a region that yields `count` values.
    fn blocks(&mut self, outer: &Scope, count: usize, depth: usize) {
        let arities: Vec<usize> = (0..2 + self.below(6)).map(|block| self.below(3).min(block)).collect();
        let mut entry = outer.clone();
        for (block, &arity) in arities.iter().enumerate() {
            let arguments = self.fresh(arity);
            self.line(format!("^b{block}({}):", joined(&arguments, |name| format!("{name}: index"))));
            let (scope, later) = (self.ops(&entry, &arguments, depth), arities.len() - block - 1);
            let mut edge = |first: usize, choices: usize| {
                let target = first + self.below(choices.max(1));
                let passed = self.ints(&scope, arities.get(target).copied().unwrap_or(0));
                if passed.is_empty() { format!("^b{target}") } else { format!("^b{target}({})", typed(&passed)) }
            };
            let ([a, b, c], any) = ([0; 3].map(|_| edge(block + 1, later)), edge(1, arities.len() - 1));
            let end = match if later == 0 { 0 } else { self.below(8) } {
                0 => format!("scf.yield {}", typed(&self.ints(&scope, count))),
                1 | 2 => format!("cf.br {a}"),
                3 => format!("cf.cond_br {}, {any}, {a}", self.goes_on()),
                4 => format!("cf.switch %flag : i32, [default: {a}, {}: {b}, 1: {c}]", self.below(3)),
                _ => format!("cf.cond_br {}, {a}, {b}", self.pick(&scope.bools)),
            };
            self.line(end);
            if block == 0 {
                entry = scope;
            }
        }
        self.line("}".to_owned());
    }
}

/// A program that runs the tape's ops on several inputs, and returns a hash of all that they note.
fn program(tape: Vec<u8>) -> String {
    let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    let mut writer = Writer { tape, text: FRAME.to_owned(), names: 0, functions: 0 };
    for (kinds, depth) in [(&[4][..], 0), (&[9, 6], 1), (&[9, 4, 7, 6, 9], 2)] {
        let ints = names(&["%c0", "%c1", "%small", "%y", "%x"]);
        let mut scope = Scope { ints, bools: names(&["%true", "%false", "%odd", "%big"]) };
        writer.line(format!("\nfunc.func private @f{}{PROLOGUE}", writer.functions));
        for &kind in kinds {
            for result in writer.structured(kind, &scope, depth) {
                writer.line(format!("func.call @note(%state, {result}) : (memref<index>, index) -> ()"));
                scope.ints.push(result);
            }
        }
        let result = writer.pick(&scope.ints);
        writer.line(format!("return {result} : index\n}}"));
        writer.functions += 1;
    }
    writer.text
}

const OPTIMISATIONS: &[&str] = &[
    "canonicalize",
    "convert-scf-to-cf",
    "cse",
    "inline",
    "inline{default-pipeline=}",
    "inline-small-functions",
    "loop-invariant-code-motion",
    "mem2reg",
    "sccp",
    "symbol-dce",
];

fn run(text: &str, passes: &str) -> Result<Returned, String> {
    let (ctx, registry, mut options) = (terrace::context(), Registry::new(), RunOptions::default());
    let mut pipeline = Pipeline::new();
    pipeline.add_text(&registry, passes).map_err(|error| error.to_string())?;
    options.settings.level = 0;
    let compile = |mut module| {
        pipeline.run(&ctx, &mut module)?;
        terrace::ir::verify(&ctx, &module)?;
        Program::compile(&ctx, &registry, module, options)
    };
    let program = terrace::parse(&ctx, "random.mlir", text).and_then(compile);
    #[allow(unsafe_code)]
    // SAFETY: the program writes only to its own cells.
    program.and_then(|program| unsafe { program.run(&ctx) }).map_err(|error| error.render(&ctx))
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn canonical_forms_compute_the_same(tape in prop::collection::vec(any::<u8>(), 0..1500)) {
        let text = program(tape);
        let expected = run(&text, "convert-scf-to-cf").map_err(TestCaseError::fail)?;
        for passes in ["canonicalize", "convert-scf-to-cf,canonicalize{region-simplify=aggressive}"] {
            prop_assert_eq!(run(&text, passes), Ok(expected), "after {}:\n{}", passes, text);
        }
    }

    #[test]
    fn optimisations_in_any_order_compute_the_same(
        tape in prop::collection::vec(any::<u8>(), 0..1500),
        order in prop::collection::vec(prop::sample::select(OPTIMISATIONS), 2..8),
    ) {
        let text = program(tape);
        let expected = run(&text, "convert-scf-to-cf").map_err(TestCaseError::fail)?;
        for passes in [&order.join(","), "loop-invariant-code-motion,sccp,convert-scf-to-cf,inline,mem2reg,sccp"] {
            prop_assert_eq!(run(&text, passes), Ok(expected), "after {}:\n{}", passes, text);
        }
    }
}
