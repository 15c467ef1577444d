//! Random loop nests on views that may overlap must print the same with and without the loop optimiser.
//!
//! `TERRACE_NESTS=first..end` tries other seeds.

use std::fmt::Write;

use fastrand::Rng;

use crate::terrace;

/// A row of an array. Subscripts stay within a few times the longest loop of its middle.
const SIDE: i64 = 256;
const INTEGERS: [&str; 4] = ["i8", "i16", "i32", "i64"];

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Plain,
    Strided,
    /// One dimension, indexed as `i * n + j`.
    Flat,
    /// Three channels for each element.
    Pixels,
}

struct Generator {
    random: Rng,
    text: String,
    values: usize,
    element: &'static str,
    layout: Layout,
    variables: Vec<String>,
    /// Values of the element type that are in scope.
    locals: Vec<String>,
    /// The subscripts of this nest, which accesses mostly reuse with small offsets.
    favourites: Vec<[String; 2]>,
    channel: Option<String>,
}

fn bits(ty: &str) -> u32 {
    ty[1..].parse().unwrap()
}

impl Generator {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn line(&mut self, text: impl AsRef<str>) {
        writeln!(self.text, "{}", text.as_ref()).unwrap();
    }

    fn name(&mut self) -> String {
        self.values += 1;
        format!("%v{}", self.values)
    }

    fn define(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    fn constant(&mut self, number: i64, ty: &str) -> String {
        self.define(format!("arith.constant {number}{} : {ty}", if ty.starts_with('f') { ".0" } else { "" }))
    }

    fn with(&mut self, op: &str, value: &str, number: i64, ty: &str) -> String {
        let number = self.constant(number, ty);
        self.define(format!("arith.{op} {value}, {number} : {ty}"))
    }

    fn memref(&self) -> String {
        match self.layout {
            Layout::Plain => format!("memref<?x{SIDE}x{}, strided<[{SIDE}, 1], offset: ?>>", self.element),
            Layout::Strided => format!("memref<?x?x{}, strided<[?, ?], offset: ?>>", self.element),
            Layout::Flat => format!("memref<?x{}, strided<[1], offset: ?>>", self.element),
            Layout::Pixels => format!("memref<?x?x3x{}, strided<[?, 3, 1], offset: ?>>", self.element),
        }
    }

    fn variable(&mut self) -> String {
        self.pick(&self.variables.clone())
    }

    /// From -40 to 80.
    fn position(&mut self) -> String {
        let (x, y) = (self.variable(), self.variable());
        match self.random.u32(..20) {
            0 => self.with("muli", &x, 2, "index"),
            1 => self.define(format!("arith.subi %n, {x} : index")),
            2 => self.define(format!("arith.addi {x}, {y} : index")),
            3 => self.define(format!("arith.subi {x}, %p : index")),
            4 => "%p".into(),
            5 => self.with("remsi", &x, 5, "index"),
            8 | 9 => {
                let (length, offset) = (self.with("addi", "%m", 1, "index"), self.random.i64(-2..3));
                let moved = self.with("addi", &x, offset, "index");
                let moved =
                    if self.one_in(2) { self.define(format!("arith.addi {moved}, {length} : index")) } else { moved };
                let op = self.pick(&["remsi", "remui"]);
                self.define(format!("arith.{op} {moved}, {length} : index"))
            }
            6 | 7 => {
                let ty = self.pick(&["index", "i32"]);
                let cast = |this: &mut Self, value: &str, from: &str, to: &str| match from == to {
                    true => value.to_owned(),
                    false => this.define(format!("arith.index_cast {value} : {from} to {to}")),
                };
                let (x, last, offset) =
                    (cast(self, &x, "index", ty), cast(self, "%m", "index", ty), self.random.i64(-2..3));
                let moved = self.with("addi", &x, offset, ty);
                let raised = self.with("maxsi", &moved, 0, ty);
                let clamped = self.define(format!("arith.minsi {raised}, {last} : {ty}"));
                cast(self, &clamped, ty, "index")
            }
            _ => x,
        }
    }

    fn place(&mut self, array: usize) -> String {
        let subscripts = match self.favourites.is_empty() || self.one_in(6) {
            true => [self.position(), self.position()],
            false => {
                // Each array keeps to one pattern, or few loops could be transformed.
                let own = self.favourites[array % self.favourites.len()].clone();
                if self.one_in(8) { self.pick(&self.favourites.clone()) } else { own }
            }
        };
        let is_exact = array == 0 && !self.one_in(4);
        let [row, column] = subscripts.map(|position| {
            let offset = if is_exact { 0 } else { self.pick(&[0, 0, 0, 1, -1, 2, -5]) };
            self.with("addi", &position, 64 + offset, "index")
        });
        let indices = match self.layout {
            Layout::Flat => {
                let length = self.pick(&["%side", "%side", "%side", "%n"]);
                let start = self.define(format!("arith.muli {row}, {length} : index"));
                self.define(format!("arith.addi {start}, {column} : index"))
            }
            Layout::Pixels => {
                let fixed = self.random.i64(0..3);
                format!("{row}, {column}, {}", self.channel.clone().unwrap_or_else(|| self.constant(fixed, "index")))
            }
            _ => format!("{row}, {column}"),
        };
        format!("%array{array}[{indices}] : {}", self.memref())
    }

    fn convert(&mut self, value: String, from: &str, to: &str) -> String {
        let op = match (from.starts_with('f'), to.starts_with('f')) {
            _ if from == to => return value,
            (true, true) => {
                if bits(from) < bits(to) {
                    "extf"
                } else {
                    "truncf"
                }
            }
            (false, true) => self.pick(&["sitofp", "uitofp"]),
            (true, false) => {
                let low = self.with("maxnumf", &value, -100, from);
                let value = self.with("minnumf", &low, 100, from);
                return self.define(format!("arith.fptosi {value} : {from} to {to}"));
            }
            _ if bits(from) > bits(to) => "trunci",
            _ => self.pick(&["extsi", "extui"]),
        };
        self.define(format!("arith.{op} {value} : {from} to {to}"))
    }

    fn condition(&mut self) -> String {
        let predicate = self.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "uge"]);
        if self.one_in(2) {
            let (position, small) = (self.position(), self.random.i64(0..20));
            let small = self.constant(small, "index");
            let limit = self.pick(&["%p", "%m", &small]).to_owned();
            return self.define(format!("arith.cmpi {predicate}, {position}, {limit} : index"));
        }
        let ty = self.some_type();
        let (x, y) = (self.expression(ty, 1), self.expression(ty, 0));
        self.define(if ty.starts_with('f') {
            format!("arith.cmpf olt, {x}, {y} : {ty}")
        } else {
            format!("arith.cmpi {predicate}, {x}, {y} : {ty}")
        })
    }

    fn some_type(&mut self) -> &'static str {
        let other = self.pick(&["i16", "i32", "i32", "i32", "i64", "f32", "f64"]);
        self.pick(&[self.element, other])
    }

    fn expression(&mut self, ty: &'static str, depth: u32) -> String {
        let is_float = ty.starts_with('f');
        match self.random.u32(..if depth == 0 { 10 } else { 40 }) {
            0 => {
                let number = self.pick(&[0, 1, 3, -1, 100, 127, -128]);
                self.constant(number, ty)
            }
            1 if self.channel.is_none() => {
                let (variable, narrow) = (self.variable(), self.pick(&INTEGERS));
                let value = self.define(format!("arith.index_cast {variable} : index to {narrow}"));
                self.convert(value, narrow, ty)
            }
            2 if !self.locals.is_empty() => {
                let local = self.pick(&self.locals.clone());
                self.convert(local, self.element, ty)
            }
            kind if kind < 10 => {
                let array = self.pick(&[0, 1, 1, 1, 2, 2, 2]);
                let place = self.place(array);
                let value = self.define(format!("memref.load {place}"));
                self.convert(value, self.element, ty)
            }
            10..14 => {
                let other = self.some_type();
                let value = self.expression(other, depth);
                self.convert(value, other, ty)
            }
            14..16 => {
                let (condition, x, y) =
                    (self.condition(), self.expression(ty, depth - 1), self.expression(ty, depth - 1));
                self.define(format!("arith.select {condition}, {x}, {y} : {ty}"))
            }
            16..22 if !is_float => {
                let (value, op) = (
                    self.expression(ty, depth - 1),
                    self.pick(&["divsi", "divui", "remsi", "remui", "shli", "shrsi", "shrui", "andi", "muli"]),
                );
                let number =
                    if op.starts_with("sh") { self.random.i64(0..bits(ty).into()) } else { self.random.i64(1..128) };
                self.with(op, &value, number, ty)
            }
            _ => {
                let (x, y, op) = (self.expression(ty, depth - 1), self.expression(ty, depth - 1), self.operator(ty));
                self.define(format!("arith.{op} {x}, {y} : {ty}"))
            }
        }
    }

    fn operator(&mut self, ty: &str) -> &'static str {
        match ty.starts_with('f') {
            true => self.pick(&["addf", "addf", "addf", "subf", "subf", "mulf", "maximumf"]),
            false => self.pick(&[
                "addi", "addi", "addi", "addi", "subi", "muli", "xori", "ori", "andi", "minsi", "maxsi", "minui",
                "maxui",
            ]),
        }
    }

    fn value(&mut self) -> String {
        let (ty, depth) = (self.some_type(), self.random.u32(0..3));
        let value = self.expression(ty, depth);
        self.convert(value, ty, self.element)
    }

    fn store(&mut self) {
        let (mut value, array) = (self.value(), self.pick(&[0, 0, 0, 0, 0, 1]));
        let place = self.place(array);
        if self.one_in(2) {
            let (old, op) = (self.define(format!("memref.load {place}")), self.operator(self.element));
            value = self.define(format!("arith.{op} {old}, {value} : {}", self.element));
        }
        self.line(format!("memref.store {value}, {place}"));
    }

    /// Runs `fill` in a region, whose values are then out of scope.
    fn scoped(&mut self, fill: impl FnOnce(&mut Self)) {
        let outside = (self.variables.clone(), self.locals.clone(), self.favourites.clone());
        fill(self);
        (self.variables, self.locals, self.favourites) = outside;
    }

    fn statement(&mut self) {
        if !self.one_in(5) {
            return self.store();
        }
        let condition = self.condition();
        self.line(format!("scf.if {condition} {{"));
        self.store();
        if self.one_in(2) {
            self.line("} else {");
            self.store();
        }
        self.line("}");
    }

    /// Variables stay within 0 to 40. `total` is a running total for the loop to go on with.
    fn nest(&mut self, depth: u32, total: Option<(String, &'static str)>) -> Option<String> {
        let (element, outer) = (self.element, self.variables.last().cloned().unwrap_or("%p".into()));
        let [start, length, step] =
            [self.pick(&[0, 0, 0, 1, 2]), self.pick(&[3, 4, 5, 16, 37, 40]), self.pick(&[1, 1, 1, 1, 1, 1, 2, 3])];
        let [start, length, step] = [start, length, step].map(|number| self.constant(number, "index"));
        let lower = if self.one_in(10) { outer.clone() } else { start };
        let upper = self.pick(&["%n", "%n", "%n", "%m", "%m", "%m", &length, &length, &outer]).to_owned();
        let is_own = total.is_none() && self.one_in(4);
        let total = total.or_else(|| is_own.then(|| (self.constant(1, element), self.operator(element))));
        let (variable, carried, result) = (self.name(), self.name(), self.name());
        let header = format!("scf.for {variable} = {lower} to {upper} step {step}");
        self.line(match &total {
            Some((init, _)) => format!("{result} = {header} iter_args({carried} = {init}) -> {element} {{"),
            None => format!("{header} {{"),
        });
        self.scoped(|this| {
            this.variables.push(variable.clone());
            let around = this.variables[this.variables.len().saturating_sub(3)..].to_vec();
            let (first, last) = (&around[0], &around[around.len() - 1]);
            let middle = &around[around.len() / 2];
            let patterns =
                [[first, middle], [first, last], [last, middle], [middle, last], [last, first], [first, last]];
            let patterns = patterns.map(|pattern| pattern.map(String::clone));
            this.favourites = (0..3).map(|_| this.pick(&patterns)).collect();
            if depth > 0 && this.one_in(3) {
                this.statement();
            }
            let mut next = carried.clone();
            if depth > 0 {
                let passed_on = total.as_ref().filter(|_| this.one_in(2)).map(|&(_, op)| (carried.clone(), op));
                next = this.nest(depth - 1, passed_on).unwrap_or(next);
            } else if this.layout == Layout::Pixels && total.is_none() {
                let ([zero, three, one], channel) =
                    ([0, 3, 1].map(|number| this.constant(number, "index")), this.name());
                this.line(format!("scf.for {channel} = {zero} to {three} step {one} {{"));
                this.channel = Some(channel);
                this.favourites = vec![[first.clone(), last.clone()]];
                this.statement();
                this.channel = None;
                return this.line("}");
            }
            if this.one_in(3) || (depth == 0 && total.is_none()) {
                (0..this.pick(&[1, 1, 1, 2])).for_each(|_| this.statement());
            }
            if let Some((_, op)) = total {
                if this.one_in(10) {
                    this.locals.push(carried);
                }
                let value = this.value();
                let next = this.define(format!("arith.{op} {next}, {value} : {element}"));
                this.line(format!("scf.yield {next} : {element}"));
            }
        });
        self.line("}");
        if is_own {
            self.scoped(|this| {
                this.variables.push(outer);
                let place = this.place(0);
                this.line(format!("memref.store {result}, {place}"));
            });
        }
        total.filter(|_| !is_own).map(|_| result)
    }

    /// Calls the kernel on views that are apart, the same, shifted or overlap themselves, and prints the buffer's hash.
    fn main(&mut self) {
        let (element, memref) = (self.element, self.memref());
        let area = SIDE * SIDE * if self.layout == Layout::Pixels { 3 } else { 1 };
        let (buffer, word) = (format!("memref<{}x{element}>", 3 * area), format!("i{}", bits(element)));
        self.line(format!("func.func @try(%buffer: {buffer}, %offset0: index, %offset1: index, %offset2: index, %rows: index, %columns: index, %n: index, %m: index, %p: index) {{"));
        let [side, whole, zero, one] = [SIDE, SIDE * SIDE, 0, 1].map(|number| self.constant(number, "index"));
        let geometry = match self.layout {
            Layout::Plain => format!("sizes: [{side}, {SIDE}], strides: [{SIDE}, 1]"),
            Layout::Strided => format!("sizes: [{side}, {side}], strides: [%rows, %columns]"),
            Layout::Flat => format!("sizes: [{whole}], strides: [1]"),
            Layout::Pixels => {
                format!("sizes: [{side}, {side}, 3], strides: [{}, 3, 1]", self.with("muli", "%rows", 3, "index"))
            }
        };
        let views = [0, 1, 2].map(|array| {
            self.define(format!(
                "memref.reinterpret_cast %buffer to offset: [%offset{array}], {geometry} : {buffer} to {memref}"
            ))
        });
        self.line(format!("func.call @kernel({}, {side}, %n, %m, %p) : ({memref}, {memref}, {memref}, index, index, index, index) -> ()", views.join(", ")));
        let (size, seed, factor) =
            (self.constant(3 * area, "index"), self.constant(0, "i64"), self.constant(1_000_003, "i64"));
        self.line(format!("%hash = scf.for %i = {zero} to {size} step {one} iter_args(%so_far = {seed}) -> i64 {{"));
        let mut value = self.define(format!("memref.load %buffer[%i] : {buffer}"));
        if element != word {
            // All NaNs count as one, and later rounds start from small numbers again.
            let (is_nan, fresh) =
                (self.define(format!("arith.cmpf uno, {value}, {value} : {element}")), self.constant(7, element));
            let number = self.define(format!("arith.select {is_nan}, {fresh}, {value} : {element}"));
            let low = self.with("maximumf", &number, -50, element);
            let small = self.with("minimumf", &low, 50, element);
            self.line(format!("memref.store {small}, %buffer[%i] : {buffer}"));
            value = self.define(format!("arith.bitcast {number} : {element} to {word}"));
        }
        let value = self.convert(value, &word, "i64");
        self.line(format!("%scaled = arith.muli %so_far, {factor} : i64\n%next = arith.addi %scaled, {value} : i64"));
        self.line("scf.yield %next : i64\n}\nvector.print %hash : i64\nreturn\n}\nfunc.func @main() {");
        self.line(format!("%buffer = memref.alloc() : {buffer}\naffine.for %i = 0 to {} {{", 3 * area));
        let number =
            self.define("affine.apply affine_map<(i) -> ((i * 7919 + (i floordiv 7) * 31) mod 1009 - 500)>(%i)");
        let number = self.define(format!("arith.index_cast {number} : index to i32"));
        let number = self.convert(number, "i32", element);
        self.line(format!("affine.store {number}, %buffer[%i] : {buffer}\n}}"));
        let apart = [0, area, 2 * area];
        for (offsets, strides, sizes) in [
            (apart, [SIDE, 1], [37, 29, 5]),
            (apart, [SIDE, 1], [32, 40, 1]),
            (apart, [SIDE, 1], [1, 17, 0]),
            (apart, [SIDE, 1], [19, 0, 20]),
            ([0, 0, area], [SIDE, 1], [23, 37, 2]),
            ([1, 0, SIDE], [SIDE, 1], [31, 19, 3]),
            (apart, [2, 1], [37, 23, 7]),
            (apart, [1, SIDE], [17, 31, 4]),
        ] {
            let arguments: Vec<String> = [&offsets[..], &strides, &sizes]
                .concat()
                .into_iter()
                .map(|number| self.constant(number, "index"))
                .collect();
            self.line(format!(
                "func.call @try(%buffer, {}) : ({buffer}{}) -> ()",
                arguments.join(", "),
                ", index".repeat(8)
            ));
        }
        self.line("return\n}");
    }
}

fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let element = random.choice(["i8", "i16", "i32", "i32", "i32", "i64", "f32", "f32", "f64"]).unwrap();
    let layout = random
        .choice([Layout::Plain, Layout::Plain, Layout::Plain, Layout::Strided, Layout::Flat, Layout::Pixels])
        .unwrap();
    let (text, variables, locals, favourites) = Default::default();
    let mut generator =
        Generator { random, text, values: 0, element, layout, variables, locals, favourites, channel: None };
    let arrays = [0, 1, 2].map(|array| format!("%array{array}: {}", generator.memref())).join(", ");
    generator.line(format!("func.func @kernel({arrays}, %side: index, %n: index, %m: index, %p: index) {{"));
    for _ in 0..4 {
        let depth = generator.pick(&[0, 1, 1, 1, 2, 2, 2]);
        generator.nest(depth, None);
    }
    generator.line("return\n}");
    generator.main();
    generator.text
}

#[test]
fn optimised_nests_print_the_same() {
    let chosen = std::env::var("TERRACE_NESTS").unwrap_or("0..16".into());
    let (first, end) = chosen.split_once("..").unwrap();
    let mut differing = Vec::new();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let source = program(seed);
        let backend = if seed % 8 == 7 { "llvm" } else { "cranelift" };
        let expected = terrace(&["run", "-O0"], &source).output();
        let optimised = terrace(&["run", "-O3", "--strict-fp", "--backend", backend], &source);
        if optimised.stdout != expected {
            let path = format!("{}/nest{seed}.mlir", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, source).unwrap();
            differing.push(format!("{path} on {backend}: {}", optimised.stderr));
        }
    }
    assert!(differing.is_empty(), "{}", differing.join("\n"));
}
