//! Each op must give what a Rust reference does: folded, run on vectors and run on scalars, on every back end.

mod webassembly;

use std::fmt::Write as _;
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use terrace::ir::{Float, FloatKind};

/// An op on the operands `%a` and `%b`, whose type is written `$T`, giving `%r` of the type `$R`.
struct Case {
    code: String,
    operand: Scalar,
    result: Scalar,
    folds: bool,
    /// The bits of both operands and of the result.
    samples: Vec<[u128; 3]>,
}

#[derive(Clone, Copy)]
enum Scalar {
    Int(u32),
    Float(FloatKind),
}

impl Scalar {
    fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(kind) => kind.width(),
        }
    }

    fn name(self) -> String {
        match self {
            Self::Int(width) => format!("i{width}"),
            Self::Float(kind) => kind.name().to_owned(),
        }
    }

    /// The bits as `vector.print` shows them. Every NaN is shown as all ones.
    fn shown(self, bits: u128) -> i128 {
        match self {
            Self::Int(1) => (bits & 1) as i128,
            Self::Float(kind) if Float::from_bits(kind, bits).is_nan() => -1,
            _ => signed(bits, self.width()),
        }
    }
}

fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

fn unsigned(bits: u128, width: u32) -> u128 {
    bits << (128 - width) >> (128 - width)
}

impl Case {
    /// The op between integers that hold its bits. `shape` gives the type of a value with these elements.
    fn body(&self, shape: impl Fn(String) -> String) -> String {
        let [operand, result] = [self.operand, self.result].map(|scalar| shape(scalar.name()));
        let [from, to] = [self.operand, self.result].map(|scalar| shape(format!("i{}", scalar.width())));
        let mut text =
            format!("%a = arith.bitcast %x : {from} to {operand}\n%b = arith.bitcast %y : {from} to {operand}\n");
        text += &self.code.replace("$T", &operand).replace("$R", &result);
        if let Scalar::Int(_) = self.result {
            return text + &format!("\n%z = arith.bitcast %r : {to} to {to}\n");
        }
        let (ones, truth) = (if to.starts_with('i') { "-1" } else { "dense<-1>" }, shape("i1".into()));
        text + &format!(
            "\n%bits = arith.bitcast %r : {result} to {to}
             %nan = arith.cmpf uno, %r, %r : {result}
             %ones = arith.constant {ones} : {to}
             %z = arith.select %nan, %ones, %bits : {truth}, {to}\n"
        )
    }

    fn vector(&self, element: String) -> String {
        format!("vector<{}x{element}>", self.samples.len())
    }

    /// The types of the operands' bits and of the result's: as scalars, and as vectors.
    fn types(&self) -> [String; 4] {
        let [from, to] = [self.operand, self.result].map(|scalar| format!("i{}", scalar.width()));
        [from.clone(), to.clone(), self.vector(from), self.vector(to)]
    }

    fn constants(&self) -> String {
        let constant = |name, side: usize| {
            let numbers: Vec<_> =
                self.samples.iter().map(|sample| unsigned(sample[side], self.operand.width())).collect();
            format!("%{name} = arith.constant dense<{numbers:?}> : {}\n", self.types()[2])
        };
        constant("x", 0) + &constant("y", 1)
    }

    fn on_constants(&self, id: usize) -> String {
        let (constants, body, result) = (self.constants(), self.body(|element| self.vector(element)), &self.types()[3]);
        format!("func.func @folded{id}() -> {result} {{\n{constants}{body}return %z : {result}\n}}\n")
    }

    /// `@caseID` prints the results three times.
    fn functions(&self, id: usize) -> String {
        let ([from, to, all_from, all_to], count) = (self.types(), self.samples.len());
        let (vector, scalar) = (self.body(|element| self.vector(element)), self.body(|element| element));
        let (constants, folded) = (self.constants(), self.on_constants(id));
        format!(
            "{folded}
             func.func @vector{id}(%x: {all_from}, %y: {all_from}) -> {all_to} attributes {{no_inline}} {{
               {vector} return %z : {all_to}
             }}
             func.func @case{id}() {{
               {constants}
               %folded = call @folded{id}() : () -> {all_to}
               %whole = call @vector{id}(%x, %y) : ({all_from}, {all_from}) -> {all_to}
               %each = call @each{id}(%x, %y) : ({all_from}, {all_from}) -> {all_to}
               call @print_{count}x{to}(%folded) : ({all_to}) -> ()
               call @print_{count}x{to}(%whole) : ({all_to}) -> ()
               call @print_{count}x{to}(%each) : ({all_to}) -> ()
               return
             }}
             func.func @each{id}(%xs: {all_from}, %ys: {all_from}) -> {all_to} attributes {{no_inline}} {{
               %c0 = index.constant 0
               %c1 = index.constant 1
               %count = index.constant {count}
               %none = arith.constant dense<0> : {all_to}
               %all = scf.for %i = %c0 to %count step %c1 iter_args(%some = %none) -> {all_to} {{
                 %x = vector.extract %xs[%i] : {from} from {all_from}
                 %y = vector.extract %ys[%i] : {from} from {all_from}
                 {scalar}
                 %more = vector.insert %z, %some[%i] : {to} into {all_to}
                 scf.yield %more : {all_to}
               }}
               return %all : {all_to}
             }}\n"
        )
    }

    fn printer(&self) -> String {
        let ([_, to, _, all], count) = (self.types(), self.samples.len());
        format!(
            "func.func @print_{count}x{to}(%v: {all}) attributes {{no_inline}} {{\nvector.print %v : {all}\nreturn\n}}\n"
        )
    }
}

/// In place of `run`, to run a program as WebAssembly.
const WASM: &str = "wasm";

fn terrace(arguments: &[&str], program: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, program).unwrap();
    let terrace =
        |words: &[&str]| Command::new(env!("CARGO_BIN_EXE_terrace")).args(words).arg(file.path()).output().unwrap();
    let output = match arguments {
        [WASM, flags @ ..] => webassembly::run(|build| terrace(&[build, flags].concat())),
        _ => terrace(arguments),
    };
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn check(cases: &[Case]) {
    let foldable: String =
        cases.iter().enumerate().filter(|(_, case)| case.folds).map(|(id, case)| case.on_constants(id)).collect();
    let folded = terrace(&["opt", "--canonicalize"], &foldable);
    assert_eq!(folded.lines().find(|line| line.contains(" = ") && !line.contains("arith.constant")), None);

    let mut program: String =
        cases.iter().map(Case::printer).collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    program.extend(cases.iter().enumerate().map(|(id, case)| case.functions(id)));
    program += "func.func @main() {\n";
    (0..cases.len()).for_each(|id| writeln!(program, "call @case{id}() : () -> ()").unwrap());
    program += "return\n}\n";
    let wasm = webassembly::is_built().then_some((WASM, "--backend=cranelift"));
    for (command, backend) in [("run", "--backend=cranelift"), ("run", "--backend=llvm")].into_iter().chain(wasm) {
        let printed = terrace(&[command, "-O1", backend], &program);
        assert_eq!(printed.lines().count(), 3 * cases.len());
        let ways = cases.iter().flat_map(|case| ["folded", "on a vector", "on scalars"].map(|way| (case, way)));
        for ((case, way), line) in ways.zip(printed.lines()) {
            let found: Vec<i128> =
                line.trim_matches(['(', ')']).split(',').map(|number| number.trim().parse().unwrap()).collect();
            let wanted: Vec<_> = case.samples.iter().map(|sample| case.result.shown(sample[2])).collect();
            let (code, from, to) = (&case.code, case.operand.name(), case.result.name());
            assert_eq!(found, wanted, "{code}, from {from} to {to}, {way}, {command} {backend}: {:x?}", case.samples);
        }
    }
}

const SAMPLES: usize = 8;

struct Cases {
    random: TestRng,
    list: Vec<Case>,
}

impl Cases {
    fn new() -> Self {
        Self { random: TestRng::deterministic_rng(RngAlgorithm::ChaCha), list: Vec::new() }
    }

    /// Mostly values at the limits and small ones.
    fn bits(&mut self, scalar: Scalar) -> u128 {
        let any = u128::from(self.random.next_u64()) << 64 | u128::from(self.random.next_u64());
        let top = 1 << (scalar.width() - 1);
        let choices = match scalar {
            Scalar::Int(_) => [0, 1, u128::MAX, top, top, top - 1, top + 1, any % 16, !(any % 16), any],
            Scalar::Float(kind) => {
                let [small, large] = [8.0, 0.01].map(|scale| f64::from(any as i16 % 400) / scale);
                [0.0, -0.0, f64::NAN, f64::INFINITY, small, small, large, small / 512.0, small.round() + 0.5, 0.0]
                    .map(|value| Float::from_f64(kind, value).bits())
            }
        };
        unsigned(*choices.get(self.random.next_u32() as usize % 11).unwrap_or(&any), scalar.width())
    }

    /// Adds a case with operands for which `reference` has an answer.
    fn add(
        &mut self,
        code: &str,
        [operand, result]: [Scalar; 2],
        folds: bool,
        reference: impl Fn(u128, u128) -> Option<u128>,
    ) {
        let sample = || {
            let (a, b) = (self.bits(operand), self.bits(operand));
            reference(a, b).map(|result| [a, b, result])
        };
        let samples: Vec<_> = std::iter::repeat_with(sample).take(10_000).flatten().take(SAMPLES).collect();
        assert_eq!(samples.len(), SAMPLES, "{code} has too few operands for which it is defined");
        self.list.push(Case { code: code.to_owned(), operand, result, folds, samples });
    }

    fn binary(&mut self, op: &str, scalar: Scalar, reference: impl Fn(u128, u128) -> Option<u128>) {
        self.add(&format!("%r = {op} %a, %b : $T"), [scalar; 2], true, reference);
    }
}

fn floor_div(a: i128, b: i128) -> Option<i128> {
    let quotient = a.checked_div_euclid(b)?;
    Some(quotient - i128::from(b < 0 && a % b != 0))
}

fn integer_power(base: i128, exponent: i128) -> Option<i128> {
    match (base, u32::try_from(exponent)) {
        (_, Ok(exponent)) => Some(base.wrapping_pow(exponent)),
        (1 | -1, _) => Some(if exponent % 2 == 0 { 1 } else { base }),
        _ => (base != 0 && exponent < 0).then_some(0),
    }
}

fn check_integers(width: u32) {
    type Signed = fn(i128, i128) -> Option<i128>;
    type Unsigned = fn(u128, u128) -> Option<u128>;
    let (mut cases, int) = (Cases::new(), Scalar::Int(width));
    let on_signed: [(&str, Signed); 7] = [
        ("arith.divsi", i128::checked_div),
        ("arith.remsi", i128::checked_rem),
        ("arith.floordivsi", floor_div),
        ("arith.ceildivsi", |a, b| Some(floor_div(a, b)? + i128::from(a % b != 0))),
        ("arith.maxsi", |a, b| Some(a.max(b))),
        ("arith.minsi", |a, b| Some(a.min(b))),
        ("math.ipowi", integer_power),
    ];
    for (op, reference) in on_signed {
        let overflows =
            |a, b| a == 1 << (width - 1) && signed(b, width) == -1 && (op.contains("div") || op.contains("rem"));
        if width > 1 || !op.contains("div") {
            cases.binary(op, int, |a, b| {
                Some(reference(signed(a, width), signed(b, width)).filter(|_| !overflows(a, b))? as u128)
            });
        }
    }
    let on_unsigned: [(&str, Unsigned); 8] = [
        ("arith.addi", |a, b| Some(a.wrapping_add(b))),
        ("arith.subi", |a, b| Some(a.wrapping_sub(b))),
        ("arith.muli", |a, b| Some(a.wrapping_mul(b))),
        ("arith.divui", u128::checked_div),
        ("arith.remui", u128::checked_rem),
        ("arith.ceildivui", |a, b| (b != 0).then(|| a.div_ceil(b))),
        ("arith.maxui", |a, b| Some(a.max(b))),
        ("arith.minui", |a, b| Some(a.min(b))),
    ];
    on_unsigned.into_iter().for_each(|(op, reference)| cases.binary(op, int, reference));
    cases.binary("arith.shli", int, |a, b| (b < width.into()).then(|| a << b));
    cases.binary("arith.shrui", int, |a, b| (b < width.into()).then(|| a >> b));
    cases.binary("arith.shrsi", int, |a, b| (b < width.into()).then(|| (signed(a, width) >> b) as u128));
    cases.add("%r = math.absi %a : $T", [int; 2], true, |a, _| Some(signed(a, width).unsigned_abs()));
    cases.add("%r = math.ctlz %a : $T", [int; 2], true, |a, _| Some((a.leading_zeros() + width - 128).into()));
    cases.add("%r = math.cttz %a : $T", [int; 2], true, |a, _| Some(a.trailing_zeros().min(width).into()));
    let to_truth = [int, Scalar::Int(1)];
    cases.add("%r = arith.cmpi slt, %a, %b : $T", to_truth, true, |a, b| {
        Some((signed(a, width) < signed(b, width)).into())
    });
    cases.add("%s, %r = arith.addui_extended %a, %b : $T, $R", to_truth, true, |a, b| {
        Some((unsigned(a.wrapping_add(b), width) < a).into())
    });
    cases.add("%l, %r = arith.mului_extended %a, %b : $T", [int; 2], true, |a, b| {
        Some(a.checked_mul(b)?.unbounded_shr(width))
    });
    cases.add("%l, %r = arith.mulsi_extended %a, %b : $T", [int; 2], true, |a, b| {
        Some(signed(a, width).checked_mul(signed(b, width))?.unbounded_shr(width) as u128)
    });
    let single = Scalar::Float(FloatKind::F32);
    cases.add("%r = arith.sitofp %a : $T to $R", [int, single], true, |a, _| {
        Some((signed(a, width) as f32).to_bits().into())
    });
    cases.add("%r = arith.fptoui %a : $T to $R", [single, int], true, |a, _| {
        let value = f64::from(f32::from_bits(a as u32));
        (value > -1.0 && value < f64::from(width).exp2()).then_some(value as u128)
    });
    check(&cases.list);
}

#[test]
fn integers_of_the_machine() {
    [8, 64].into_iter().for_each(check_integers);
}

#[test]
fn integers_of_other_widths() {
    [1, 33, 128].into_iter().for_each(check_integers);
}

fn value_of(kind: FloatKind, bits: u128) -> f64 {
    Float::from_bits(kind, bits).to_f64()
}

/// For these ops, rounding an `f64` result to a narrower format gives what rounding once does.
#[test]
fn floats() {
    type Reference = fn(f64, f64) -> f64;
    let ops: [(&str, Reference); 12] = [
        ("arith.addf %a, %b", |a, b| a + b),
        ("arith.mulf %a, %b", |a, b| a * b),
        ("arith.divf %a, %b", |a, b| a / b),
        ("arith.remf %a, %b", |a, b| a % b),
        ("arith.maximumf %a, %b", |a, b| {
            if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::max_by(a, b, f64::total_cmp) }
        }),
        ("arith.minimumf %a, %b", |a, b| {
            if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
        }),
        ("math.copysign %a, %b", f64::copysign),
        ("math.absf %a", |a, _| a.abs()),
        ("math.floor %a", |a, _| a.floor()),
        ("math.round %a", |a, _| a.round()),
        ("math.roundeven %a", |a, _| a.round_ties_even()),
        ("arith.negf %a", |a, _| -a),
    ];
    let mut cases = Cases::new();
    for kind in [FloatKind::F64, FloatKind::F32, FloatKind::F16, FloatKind::BF16, FloatKind::F8E5M2] {
        for (op, reference) in ops {
            cases.add(&format!("%r = {op} : $T"), [Scalar::Float(kind); 2], true, |a, b| {
                let (a, b) = (value_of(kind, a), value_of(kind, b));
                // The sign of a NaN is not specified, so it is not copied.
                (!op.contains("copysign") || !b.is_nan()).then(|| Float::from_f64(kind, reference(a, b)).bits())
            });
        }
    }
    check(&cases.list);
}

#[test]
fn narrow_floats() {
    let mut cases = Cases::new();
    let narrow = FloatKind::ALL.iter().copied().filter(|kind| kind.width() <= 8 && *kind != FloatKind::F8E8M0FNU);
    for (kind, wide) in narrow.zip([FloatKind::F32, FloatKind::F64, FloatKind::F16].into_iter().cycle()) {
        let types = [kind, wide].map(Scalar::Float);
        cases.add("%r = arith.extf %a : $T to $R", types, false, |a, _| {
            Some(Float::from_f64(wide, value_of(kind, a)).bits())
        });
        for _ in 0..2 {
            cases.add("%r = arith.truncf %a : $T to $R", [types[1], types[0]], false, |a, _| {
                let (value, has_nan) = (value_of(wide, a), Float::from_f64(kind, f64::NAN).is_nan());
                (has_nan || !value.is_nan()).then(|| Float::from_f64(kind, value).bits())
            });
        }
    }
    check(&cases.list);
}

#[test]
fn rounding_modes() {
    // Picks among the floats below and above a number that lies between them.
    type Pick = fn(f64, f64, f64) -> f64;
    let modes: [(&str, Pick); 4] = [
        ("downward", |below, _, _| below),
        ("upward", |_, _, above| above),
        ("toward_zero", |below, exact, above| if exact > 0.0 { below } else { above }),
        ("to_nearest_away", |below, exact, above| {
            if exact - below < above - exact || exact - below == above - exact && exact < 0.0 { below } else { above }
        }),
    ];
    let (mut cases, from) = (Cases::new(), FloatKind::F32);
    for to in [FloatKind::BF16, FloatKind::F8E5M2] {
        let all: Vec<_> = (0..1 << to.width()).map(|bits| value_of(to, bits)).collect();
        for (mode, pick) in modes {
            cases.add(
                &format!("%r = arith.truncf %a {mode} : $T to $R"),
                [from, to].map(Scalar::Float),
                false,
                |a, _| {
                    let exact = value_of(from, a);
                    let below = all.iter().copied().filter(|&value| value < exact).max_by(f64::total_cmp)?;
                    let above = all.iter().copied().filter(|&value| value >= exact).min_by(f64::total_cmp)?;
                    let is_between = above != exact && below.is_finite() && above.is_finite();
                    is_between.then(|| Float::from_f64(to, pick(below, exact, above)).bits())
                },
            );
        }
    }
    check(&cases.list);
}
