//! Modules of about 200,000 ops in the shapes that generators write, and one that is mostly constants.

/// Appends a formatted line.
macro_rules! line {
    ($module:expr, $($text:tt)*) => {{
        let text = format!($($text)*);
        $module.text.extend([&text, "\n"]);
    }};
}

type Generator = fn() -> String;

pub const ALL: [(&str, Generator); 5] = [
    ("functions", functions),
    ("unrolled", unrolled),
    ("automaton", automaton),
    ("decisions", decisions),
    ("weights", weights),
];

#[derive(Default)]
struct Module {
    text: String,
    random: u64,
    values: u32,
}

impl Module {
    /// The same sequence on every run, so that figures can be compared.
    fn below(&mut self, bound: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 33) as usize % bound
    }

    fn define(&mut self, op: &str) -> String {
        self.values += 1;
        line!(self, "%v{} = {op}", self.values);
        format!("%v{}", self.values)
    }

    /// `count` steps of arithmetic on `inputs`, some with a constant or a repeated op. Returns the last value.
    fn arithmetic(&mut self, inputs: &[&str], ty: &str, count: usize) -> String {
        let ops = if ty == "f32" { ["addf", "mulf", "subf", "divf"] } else { ["addi", "muli", "xori", "maxsi"] };
        let mut pool: Vec<String> = inputs.iter().map(|&input| input.to_owned()).collect();
        for _ in 0..count {
            let (last, name) = (pool[pool.len() - 1].clone(), ops[self.below(ops.len())]);
            let other = match self.below(5) {
                0 => {
                    let literal = format!("{}{}", 2 + self.below(50), if ty == "f32" { ".25" } else { "" });
                    self.define(&format!("arith.constant {literal} : {ty}"))
                }
                1 => self.define(&format!("arith.{} {}, {} : {ty}", ops[0], inputs[0], inputs[inputs.len() - 1])),
                _ => pool[self.below(pool.len())].clone(),
            };
            let result = self.define(&format!("arith.{name} {last}, {other} : {ty}"));
            pool.push(result);
        }
        pool.swap_remove(pool.len() - 1)
    }
}

/// Many small functions with loops, memory accesses and calls.
fn functions() -> String {
    let (mut m, ty) = (Module::default(), "memref<?x?xf32>");
    for n in 0..2200 {
        line!(m, "func.func @f{n}(%in: {ty}, %out: {ty}, %key: i32) -> i32 {{");
        line!(m, "%0 = arith.constant 0 : index\n%1 = arith.constant 1 : index");
        line!(m, "%rows = memref.dim %in, %0 : {ty}\n%columns = memref.dim %in, %1 : {ty}");
        line!(m, "scf.for %i = %0 to %rows step %1 {{\nscf.for %j = %0 to %columns step %1 {{");
        line!(m, "%x = memref.load %in[%i, %j] : {ty}\n%y = memref.load %out[%i, %j] : {ty}");
        let element = m.arithmetic(&["%x", "%y"], "f32", 30);
        line!(m, "memref.store {element}, %out[%i, %j] : {ty}\n}}\n}}");
        let (key, callee) = (m.arithmetic(&["%key"], "i32", 30), m.below(n + 1));
        line!(m, "%next = call @f{callee}(%out, %in, {key}) : ({ty}, {ty}, i32) -> i32\nreturn %next : i32\n}}");
    }
    m.text
}

/// One long block.
fn unrolled() -> String {
    let mut m = Module::default();
    line!(m, "func.func @unrolled(%cells: memref<64xi32>, %seed: i32) {{");
    for _ in 0..6500 {
        let place = m.below(64);
        let index = m.define(&format!("arith.constant {place} : index"));
        let cell = m.define(&format!("memref.load %cells[{index}] : memref<64xi32>"));
        let value = m.arithmetic(&["%seed", &cell], "i32", 20);
        line!(m, "memref.store {value}, %cells[{index}] : memref<64xi32>");
    }
    m.text + "return\n}\n"
}

/// One function of 22,000 blocks.
fn automaton() -> String {
    const STATES: usize = 22_000;
    let mut m = Module::default();
    line!(m, "func.func @automaton(%input: i32, %limit: i32) -> i32 {{\ncf.br ^s0(%input : i32)");
    for n in 0..STATES {
        line!(m, "^s{n}(%state{n}: i32):");
        let next = m.arithmetic(&["%input", &format!("%state{n}")], "i32", 5);
        let (test, jump) =
            (m.define(&format!("arith.cmpi slt, {next}, %limit : i32")), (n + m.below(9)).saturating_sub(4));
        line!(m, "cf.cond_br {test}, ^s{}({next} : i32), ^s{}(%state{n} : i32)", n + 1, jump.min(STATES));
    }
    m.text + &format!("^s{STATES}(%last: i32):\nreturn %last : i32\n}}\n")
}

/// Decision trees of nested `scf.if`s.
fn decisions() -> String {
    fn tree(m: &mut Module, depth: u32) -> String {
        let value = m.arithmetic(&["%x"], "i32", 2);
        if depth == 0 {
            return value;
        }
        let test = m.define(&format!("arith.cmpi ult, {value}, %y : i32"));
        let result = m.define(&format!("scf.if {test} -> i32 {{"));
        for end in ["} else {", "}"] {
            let value = tree(m, depth - 1);
            line!(m, "scf.yield {value} : i32\n{end}");
        }
        result
    }
    let mut m = Module::default();
    for n in 0..40 {
        line!(m, "func.func @tree{n}(%x: i32, %y: i32) -> i32 {{");
        let result = tree(&mut m, 9);
        line!(m, "return {result} : i32\n}}");
    }
    m.text
}

/// 32 MB of weights as hexadecimal strings, and 400,000 as decimals.
fn weights() -> String {
    let mut m = Module::default();
    for n in 0..8 {
        let digits: String = (0..1 << 20).map(|_| format!("{:06X}3C", m.below(1 << 24))).collect();
        line!(m, "memref.global constant @matrix{n} : memref<1024x1024xf32> = dense<\"0x{digits}\">");
        let numbers: Vec<_> = (0..50_000).map(|_| format!("0.{:07}", m.below(10_000_000))).collect();
        line!(m, "memref.global constant @bias{n} : memref<50000xf32> = dense<[{}]>", numbers.join(", "));
    }
    m.text
}
