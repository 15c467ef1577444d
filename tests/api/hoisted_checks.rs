//! Taking checks out of loops must lose no report: random nests end alike with and without it.

use std::fmt::Write;

use fastrand::Rng;
use terrace::jit::{Module, Options};
use terrace::passes::Registry;

struct Nest {
    random: Rng,
    text: String,
    /// The indices that can be used here.
    values: Vec<String>,
    count: usize,
}

impl Nest {
    fn define(&mut self, op: &str) -> String {
        self.count += 1;
        writeln!(self.text, "%v{} = {op}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    fn constant(&mut self, low: i64, high: i64) -> String {
        let number = self.random.i64(low..=high);
        self.define(&format!("arith.constant {number} : index"))
    }

    /// It stays within a few thousand, so that a missed check reads the caller's padding.
    fn index(&mut self, depth: u32) -> String {
        if depth == 0 {
            let latest = self.random.usize(..self.values.len()).max(self.random.usize(..self.values.len()));
            return if self.random.u8(..5) == 0 { self.constant(-1, 5) } else { self.values[latest].clone() };
        }
        let (x, y, small) = (self.index(depth - 1), self.index(0), self.constant(2, 4));
        let op = match self.random.u8(..12) {
            0..=4 => format!("arith.{} {x}, {y} : index", ["addi", "subi", "minsi", "maxsi"][self.random.usize(..4)]),
            5 => format!("arith.muli {x}, {y} : index"),
            6 | 7 => {
                let name = ["muli", "divsi", "remsi", "remui", "shrsi", "andi", "floordivsi"][self.random.usize(..7)];
                format!("arith.{name} {x}, {small} : index")
            }
            8 | 9 => {
                let name = ["mod", "floordiv", "ceildiv"][self.random.usize(..3)];
                format!("affine.min affine_map<(x, y) -> (y - x {name} 3, 11)>({x}, {y})")
            }
            10 => {
                let predicate = ["slt", "sge", "ult", "eq"][self.random.usize(..4)];
                let condition = self.define(&format!("arith.cmpi {predicate}, {x}, {y} : index"));
                format!("arith.select {condition}, {x}, {small} : index")
            }
            _ => {
                let narrow = self.define(&format!("arith.index_cast {x} : index to i4"));
                let twice = self.define(&format!("arith.addi {narrow}, {narrow} : i4"));
                format!("arith.index_cast{} {twice} : i4 to index", if self.random.bool() { "ui" } else { "" })
            }
        };
        self.define(&op)
    }

    fn fill(&mut self, depth: u32, sum: &str) -> String {
        if depth == 0 {
            let levels = self.random.u32(1..=2);
            let index = self.index(levels);
            let element = self.define(&format!("memref.load %a[{index}] : memref<?xi32>"));
            return self.define(&format!("arith.addi {sum}, {element} : i32"));
        }
        let levels = self.random.u32(..2);
        let (lower, upper, step, limit) = (self.index(0), self.index(levels), self.constant(1, 3), self.constant(4, 9));
        let upper = if levels == 0 { upper } else { self.define(&format!("arith.minsi {upper}, {limit} : index")) };
        let head = format!("scf.for %i{depth} = {lower} to {upper} step {step} iter_args(%s{depth} = {sum}) -> i32 {{");
        let result = self.define(&head);
        self.values.push(format!("%i{depth}"));
        let inner = self.fill(depth - 1, &format!("%s{depth}"));
        writeln!(self.text, "scf.yield {inner} : i32\n}}").unwrap();
        result
    }
}

#[test]
#[allow(unsafe_code)]
fn random_nests_end_alike_with_and_without_hoisting() {
    let count = std::env::var("TERRACE_NESTS").map_or(60, |count| count.parse().unwrap());
    let function = |seed| {
        let mut nest = Nest {
            random: Rng::with_seed(seed),
            text: String::new(),
            values: vec!["%m".into(), "%n".into()],
            count: 0,
        };
        let sum = nest.fill(1 + seed as u32 % 3, "%zero");
        let head = format!("func.func @f{seed}(%a: memref<?xi32>, %m: index, %n: index, %zero: i32) -> i32");
        format!("{head} {{\n{}return {sum} : i32\n}}\n", nest.text)
    };
    let (ctx, text) = (terrace::context(), String::from_iter((0..count).map(function)));
    let [plain, hoisted] = [0, 1].map(|level| {
        let mut options = Options::default();
        (options.settings.level, options.settings.checked) = (level, true);
        Module::compile(&ctx, &Registry::new(), terrace::parse(&ctx, "nests.mlir", &text).unwrap(), options).unwrap()
    });
    let (padded, mut passed, mut failed) = (Vec::from_iter(0..200_000), 0, 0);
    for seed in 0..count {
        for (m, n, size) in
            (0..7 * 12 * 6).map(|case: i64| (case % 7 - 2, case / 7 % 12 - 2, [1, 2, 3, 5, 8, 13][case as usize / 84]))
        {
            let [expected, found] = [&plain, &hoisted].map(|module| {
                let (function, array): (_, &[i32]) =
                    (module.function(&format!("f{seed}")).unwrap(), &padded[100_000..][..size]);
                // SAFETY: it only reads, and within `padded` even if a check is missing.
                unsafe { function.call::<i32>((array, m, n, 0)) }.map_err(|error| error.message().to_owned())
            });
            assert_eq!(found, expected, "with m = {m}, n = {n} and size {size}, of\n{}", function(seed));
            *(if expected.is_ok() { &mut passed } else { &mut failed }) += 1;
        }
    }
    assert!(passed > 20 * count && failed > 20 * count, "{passed} calls passed and {failed} failed");
}
