//! Compiles each operation for many shapes, and compares it on seeded inputs with arithmetic on big integers.
#![allow(unsafe_code)]

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Opcode, Signature, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use half::{bf16, f16};
use num_bigint::BigInt;
use num_traits::{FromPrimitive, One, Signed, ToPrimitive, Zero};
use rand_mt::Mt64;

use super::{Element, Emitter, FloatOp, IntOp, Legal, Shape};
use crate::jit::image::{Image, Piece};
use crate::machine::{Code, host_isa};

const WIDTHS: [u32; 14] = [1, 2, 7, 8, 16, 24, 32, 33, 64, 65, 128, 130, 256, 400];
const FLOATS: [Element; 4] = [Element::F16, Element::BF16, Element::F32, Element::F64];
const SAMPLES: usize = 24;

/// The unsigned bits of each lane.
type Lanes = Vec<BigInt>;

fn wrap(value: BigInt, bits: u32) -> BigInt {
    value & ((BigInt::one() << bits) - 1)
}

fn read(value: &BigInt, bits: u32, signed: bool) -> BigInt {
    if signed && value.bit(u64::from(bits) - 1) { value - (BigInt::one() << bits) } else { value.clone() }
}

fn join(lanes: &[BigInt], shape: Shape) -> BigInt {
    lanes.iter().rev().fold(BigInt::zero(), |all, lane| all << shape.bits() | lane)
}

fn split(all: &BigInt, shape: Shape) -> Lanes {
    (0..shape.lanes).map(|lane| wrap(all >> (lane * shape.bits()), shape.bits())).collect()
}

fn to_float(bits: &BigInt, element: Element) -> f64 {
    let bits = bits.to_u64().unwrap();
    match element {
        Element::F16 => f16::from_bits(bits as u16).to_f64(),
        Element::BF16 => f32::from_bits((bits as u32) << 16).into(),
        Element::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Rounds to nearest, ties to even. For a half, that is a search among the neighbours of an estimate.
fn from_float(value: f64, element: Element) -> BigInt {
    let estimate = match element {
        Element::F16 => f16::from_f64(value).to_bits(),
        Element::BF16 => bf16::from_f32(value as f32).to_bits(),
        Element::F32 => return (value as f32).to_bits().into(),
        _ => return value.to_bits().into(),
    };
    let error = |bits: u16| (to_float(&bits.into(), element) - value).abs();
    let better = |&bits: &u16| error(estimate).is_finite() && error(bits) < error(estimate);
    [estimate.wrapping_sub(1), estimate.wrapping_add(1)].into_iter().find(better).unwrap_or(estimate).into()
}

struct Tester(Mt64);

impl Tester {
    fn below(&mut self, limit: u32) -> u32 {
        (self.0.next_u64() % u64::from(limit)) as u32
    }

    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    /// The scalar, and a vector of a random length.
    fn shapes(&mut self, element: Element) -> [Shape; 2] {
        let lengths: &[u32] = if element.bits() > 64 { &[2, 3] } else { &[2, 3, 4, 5, 8, 11, 16, 19] };
        [1, self.choose(lengths)].map(|lanes| Shape { element, lanes })
    }

    fn int_shapes(&mut self) -> Vec<Shape> {
        WIDTHS.into_iter().flat_map(|bits| self.shapes(Element::Int(bits))).collect()
    }

    fn float_shapes(&mut self) -> Vec<Shape> {
        FLOATS.into_iter().flat_map(|element| self.shapes(element)).collect()
    }

    fn lane(&mut self, element: Element) -> BigInt {
        let bits = element.bits();
        let any = (0..bits.div_ceil(64)).fold(BigInt::zero(), |all, _| all << 64 | BigInt::from(self.0.next_u64()));
        let special = [0.0, -0.0, 0.5, -2.5, f64::INFINITY, f64::NAN, 65519.9, 65520.0, 2049.0000001, 3e-8, 6.1e-5];
        match (element, self.below(5)) {
            (_, 0) => wrap(any, bits),
            (Element::Int(_), 1) => wrap(any, self.below(bits) + 1),
            (Element::Int(_), 2) => self.below(bits).into(),
            (Element::Int(_), 3) => wrap(BigInt::from(self.below(3)) - 1 + (BigInt::one() << (bits - 1)), bits),
            (Element::Int(_), _) => wrap((BigInt::one() << self.below(bits + 1)) - self.below(3), bits),
            (_, 1) => from_float(self.choose(&special), element),
            _ => from_float((f64::from(self.below(1 << 30)) - 4e8) / 2f64.powi(self.below(40) as i32), element),
        }
    }

    /// Checks `emit` against `expected`, which gives each lane of the result. `draw` supplies the inputs.
    fn check_whole<const N: usize>(
        &mut self,
        what: &str,
        (inputs, output): ([Shape; N], Shape),
        emit: impl Fn(&Emitter<'_>, [Legal; N]) -> Legal,
        draw: impl Fn(&mut Self) -> [Lanes; N],
        expected: impl Fn(&[Lanes; N]) -> Lanes,
    ) {
        const SLOT: usize = 512;
        let context = format!("{what} on {inputs:?}");
        let isa = host_isa().unwrap();
        let mut function = Function::new();
        function.signature = Signature::new(isa.default_call_conv());
        function.signature.params.push(AbiParam::new(types::I64));
        let mut scratch = FunctionBuilderContext::new();
        let emitter = Emitter::new(FunctionBuilder::new(&mut function, &mut scratch));
        let entry = emitter.builder().create_block();
        let memory = emitter.register(emitter.block_parameter(entry, Shape::I64));
        emitter.builder().switch_to_block(entry);
        let result = emit(&emitter, std::array::from_fn(|i| emitter.load(inputs[i], memory, (SLOT * i) as i32)));
        assert_eq!(result.shape, output, "{context}");
        // The spare bits of a register must be zero, which a store alone would not show.
        let result = emitter.legal(output, emitter.registers(result));
        let clean = if output.is_odd() && !output.is_mask() {
            emitter.wrap(emitter.container(result, false), output.bits())
        } else {
            result
        };
        let is_clean = if output.is_int() {
            emitter.reduce_ints(IntOp::And, emitter.compare(IntCC::Equal, result, clean))
        } else {
            emitter.int(Shape::BOOL, 1)
        };
        emitter.store(result, memory, (SLOT * N) as i32);
        emitter.store(is_clean, memory, (SLOT * (N + 1)) as i32);
        emitter.builder().ins().return_(&[]);
        drop(emitter);
        if self.below(2) == 0 {
            crate::optimize::tidy(&mut function);
            function = crate::optimize::optimize(function, true).expect(&context);
        }
        let code = Code::compile(function, &*isa).expect(&context);
        let symbols = terrace_runtime::Symbols::default();
        let image = Image::link(isa, vec![("f", Piece::Code(&code))], &|name| symbols.resolve(name)).expect(&context);

        for _ in 0..SAMPLES {
            let values = draw(self);
            let mut memory = vec![0xa5u8; SLOT * (N + 2)];
            for (i, shape) in inputs.into_iter().enumerate() {
                let mut bytes = join(&values[i], shape).to_bytes_le().1;
                bytes.resize(shape.bytes() as usize, 0);
                memory[SLOT * i..][..bytes.len()].copy_from_slice(&bytes);
            }
            // SAFETY: the function takes the address of these slots, and stays within them.
            unsafe {
                std::mem::transmute::<*const u8, extern "C" fn(*mut u8)>(image.address("f").unwrap())(
                    memory.as_mut_ptr(),
                )
            };
            let (stored, beyond) = memory[SLOT * N..].split_at(output.bytes() as usize);
            assert_eq!((beyond[0], memory[SLOT * (N + 1)]), (0xa5, 1), "{context}: stray bits");
            let settle = |lane: BigInt| match wrap(lane, output.bits()) {
                lane if !output.is_int() && to_float(&lane, output.element).is_nan() => "NaN".into(),
                lane => format!("{lane:x}"),
            };
            let found = split(&BigInt::from_bytes_le(num_bigint::Sign::Plus, stored), output);
            let [found, wanted] =
                [found, expected(&values)].map(|lanes| lanes.into_iter().map(settle).collect::<Vec<String>>());
            assert_eq!(found, wanted, "{context} with {values:x?}");
        }
    }

    /// Checks an operation on matching lanes. `expected` refuses the inputs that make poison.
    fn check<const N: usize>(
        &mut self,
        what: &str,
        (inputs, output): ([Shape; N], Shape),
        emit: impl Fn(&Emitter<'_>, [Legal; N]) -> Legal,
        expected: impl Fn([&BigInt; N]) -> Option<BigInt>,
    ) {
        let draw = |tester: &mut Self| {
            let rows = std::iter::repeat_with(|| inputs.map(|shape| tester.lane(shape.element)));
            let rows: Vec<_> =
                rows.filter(|row| expected(row.each_ref()).is_some()).take(output.lanes as usize).collect();
            std::array::from_fn(|i| rows.iter().map(|row| row[i].clone()).collect())
        };
        let lanes = |values: &[Lanes; N]| {
            (0..values[0].len()).map(|i| expected(values.each_ref().map(|v| &v[i])).unwrap()).collect()
        };
        self.check_whole(what, (inputs, output), emit, draw, lanes);
    }

    /// Checks an operation that takes any bits.
    fn check_any<const N: usize>(
        &mut self,
        what: &str,
        (inputs, output): ([Shape; N], Shape),
        emit: impl Fn(&Emitter<'_>, [Legal; N]) -> Legal,
        expected: impl Fn(&[Lanes; N]) -> Lanes,
    ) {
        let draw =
            |tester: &mut Self| inputs.map(|shape| (0..shape.lanes).map(|_| tester.lane(shape.element)).collect());
        self.check_whole(what, (inputs, output), emit, draw, expected);
    }
}

fn is_division(op: IntOp) -> bool {
    matches!(op, IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem)
}

/// The result before it wraps.
fn exact(op: IntOp, signed: bool, a: &BigInt, b: &BigInt, bits: u32) -> Option<BigInt> {
    use IntOp::*;
    let amount = b.to_u32().filter(|&amount| amount < bits);
    let (a, b) = (read(a, bits, signed), read(b, bits, signed));
    if is_division(op) && (b.is_zero() || signed && &a / &b == BigInt::one() << (bits - 1)) {
        return None;
    }
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        UDiv | SDiv => a / b,
        URem | SRem => a % b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << amount?,
        LShr | AShr => a >> amount?,
        UMin | SMin => a.min(b),
        UMax | SMax => a.max(b),
    })
}

#[test]
fn integer_arithmetic() {
    use IntOp::*;
    let mut t = Tester(Mt64::new(1));
    for op in [Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr, UMin, UMax, SMin, SMax] {
        for s in t.int_shapes() {
            let (what, expected) = (format!("{op:?}"), |a: &_, b: &_| exact(op, op.is_signed(), a, b, s.bits()));
            t.check(&what, ([s, s], s), |e, [a, b]| e.binary(op, a, b), |[a, b]| expected(a, b));
            let number = if is_division(op) { 1 << t.below(s.bits().min(63)) } else { t.below(s.bits()).into() };
            if is_division(op) || matches!(op, Shl | LShr | AShr) {
                t.check(&what, ([s], s), |e, [a]| e.binary_with(op, a, number), |[a]| expected(a, &number.into()));
            }
        }
    }
}

#[test]
fn overflow_and_saturation() {
    let mut t = Tester(Mt64::new(2));
    for (op, signed) in
        [IntOp::Add, IntOp::Sub, IntOp::Mul, IntOp::Shl].into_iter().flat_map(|op| [(op, false), (op, true)])
    {
        for s in t.int_shapes() {
            let lowest = if signed { -(BigInt::one() << (s.bits() - 1)) } else { BigInt::zero() };
            let clamp = |value: BigInt| value.clamp(lowest.clone(), &lowest + (BigInt::one() << s.bits()) - 1);
            let (what, exact) =
                (format!("{op:?} signed={signed}"), |[a, b]: [&BigInt; 2]| exact(op, signed, a, b, s.bits()));
            if op == IntOp::Mul {
                let overflows =
                    |operands: [&BigInt; 2]| exact(operands).map(|value| (clamp(value.clone()) != value).into());
                t.check(&what, ([s, s], s.of_int(1)), |e, [a, b]| e.with_overflow(op, signed, a, b).1, overflows);
            } else {
                t.check(
                    &what,
                    ([s, s], s),
                    |e, [a, b]| e.saturating(op, signed, a, b),
                    |operands| exact(operands).map(clamp),
                );
            }
        }
    }
}

#[test]
fn comparisons_select_and_resize() {
    let mut t = Tester(Mt64::new(3));
    for s in [t.int_shapes(), t.int_shapes(), t.int_shapes()].concat() {
        let (condition, other) =
            (t.choose(IntCC::all()), s.of_int(t.choose(&WIDTHS[..if s.lanes > 3 { 11 } else { 14 }])));
        let choose = |e: &Emitter<'_>, [a, b, x, y]: [Legal; 4]| e.select(e.compare(condition, a, b), x, y);
        t.check_any("select", ([s, s, other, other], other), choose, |[a, b, x, y]| {
            (0..a.len())
                .map(|i| if compare(condition, s, &a[i], &b[i]) { x[i].clone() } else { y[i].clone() })
                .collect()
        });
        for signed in [false, true] {
            t.check(
                "resize",
                ([s], other),
                |e, [a]| e.resize(a, other.bits(), signed),
                |[a]| Some(read(a, s.bits(), signed)),
            );
        }
    }
}

fn compare(condition: IntCC, shape: Shape, a: &BigInt, b: &BigInt) -> bool {
    let [a, b] = [a, b].map(|value| read(value, shape.bits(), condition != condition.unsigned()));
    match condition.unsigned() {
        IntCC::Equal => a == b,
        IntCC::NotEqual => a != b,
        IntCC::UnsignedLessThan => a < b,
        IntCC::UnsignedLessThanOrEqual => a <= b,
        IntCC::UnsignedGreaterThan => a > b,
        _ => a >= b,
    }
}

#[test]
fn bit_operations() {
    let mut t = Tester(Mt64::new(4));
    for s in t.int_shapes() {
        let (bits, unary) = (s.bits(), ([s], s));
        let reversed = |a: &BigInt, unit: u32| {
            let pieces = Shape::int(unit).with_lanes(bits / unit);
            join(&split(a, pieces).into_iter().rev().collect::<Lanes>(), pieces)
        };
        t.check("abs", unary, |e, [a]| e.abs(a), |[a]| Some(read(a, bits, true).abs()));
        t.check("ones", unary, |e, [a]| e.count_ones(a), |[a]| Some(a.magnitude().count_ones().into()));
        t.check("leading", unary, |e, [a]| e.leading_zeros(a), |[a]| Some((u64::from(bits) - a.bits()).into()));
        t.check(
            "trailing",
            unary,
            |e, [a]| e.trailing_zeros(a),
            |[a]| Some(a.trailing_zeros().unwrap_or(bits.into()).into()),
        );
        t.check("reverse bits", unary, |e, [a]| e.reverse_bits(a), |[a]| Some(reversed(a, 1)));
        if bits % 8 == 0 {
            t.check("reverse bytes", unary, |e, [a]| e.reverse_bytes(a), |[a]| Some(reversed(a, 8)));
        }
        let left = t.below(2) == 0;
        t.check(
            "funnel",
            ([s; 3], s),
            |e, [a, b, n]| e.funnel_shift(left, a, b, n),
            |[a, b, n]| {
                let n = (n % bits).to_u32()?;
                Some((a << bits | b) >> if left { bits - n } else { n })
            },
        );
    }
}

#[test]
fn float_arithmetic() {
    let mut t = Tester(Mt64::new(5));
    let ordered = |a: f64, b: f64| if a.total_cmp(&b).is_le() { (a, b) } else { (b, a) };
    for s in [t.float_shapes(), t.float_shapes()].concat() {
        let (get, put) = (|a: &BigInt| to_float(a, s.element), |a| Some(from_float(a, s.element)));
        use FloatOp::*;
        for op in [Add, Sub, Mul, Div, Rem, Minimum, Maximum, MinNum, MaxNum] {
            t.check(
                &format!("{op:?}"),
                ([s, s], s),
                |e, [a, b]| e.float_binary(op, a, b),
                |[a, b]| match (op, get(a), get(b)) {
                    (Add, a, b) => put(a + b),
                    (Sub, a, b) => put(a - b),
                    (Mul, a, b) => put(a * b),
                    (Div, a, b) => put(a / b),
                    (Rem, a, b) => put(a % b),
                    (Minimum | Maximum, a, b) if a.is_nan() || b.is_nan() => put(f64::NAN),
                    (Minimum, a, b) => put(ordered(a, b).0),
                    (Maximum, a, b) => put(ordered(a, b).1),
                    (_, a, b) if a == b => put(a),
                    (MinNum, a, b) => put(a.min(b)),
                    (MaxNum, a, b) => put(a.max(b)),
                },
            );
        }
        t.check("sqrt", ([s], s), |e, [a]| e.float_unary(Opcode::Sqrt, a), |[a]| put(get(a).sqrt()));
        t.check("floor", ([s], s), |e, [a]| e.float_unary(Opcode::Floor, a), |[a]| put(get(a).floor()));
        t.check("round", ([s], s), |e, [a]| e.round(a), |[a]| put(get(a).round()));
        t.check("sign", ([s, s], s), |e, [a, b]| e.copy_sign(a, e.negate(b)), |[a, b]| put(get(a).copysign(-get(b))));
        t.check(
            "fma",
            ([s; 3], s),
            |e, [a, b, c]| e.fused_multiply_add(a, b, c),
            |operands| match operands.map(get) {
                [a, b, c] if s.element == Element::F32 => put((a as f32).mul_add(b as f32, c as f32).into()),
                [a, b, c] => put(a.mul_add(b, c)),
            },
        );
        t.check(
            "class",
            ([s], s.of_int(1)),
            |e, [a]| e.is_class(a, 0b10_0001_1011),
            |[a]| Some((get(a).is_nan() || get(a) == f64::INFINITY || get(a) < 0.0 && get(a).is_finite()).into()),
        );
        // Which of less, equal, greater and unordered each condition takes.
        let conditions = [
            ("ord", 7),
            ("uno", 8),
            ("eq", 2),
            ("ne", 13),
            ("one", 5),
            ("ueq", 10),
            ("lt", 1),
            ("ge", 6),
            ("ule", 11),
            ("ugt", 12),
        ];
        for (name, outcomes) in conditions {
            let condition: FloatCC = name.parse().unwrap();
            let holds = |a: &BigInt, b: &BigInt| {
                outcomes >> get(a).partial_cmp(&get(b)).map_or(3, |order| order as i32 + 1) & 1 != 0
            };
            let choose = |e: &Emitter<'_>, [a, b, c]: [Legal; 3]| e.select(e.float_compare(condition, a, b), c, a);
            t.check(name, ([s; 3], s), choose, |[a, b, c]| Some(if holds(a, b) { c } else { a }.clone()));
            t.check(
                name,
                ([s, s], s.of_int(1)),
                |e, [a, b]| e.float_compare(condition, a, b),
                |[a, b]| Some(holds(a, b).into()),
            );
        }
    }
}

#[test]
fn float_conversions() {
    let mut t = Tester(Mt64::new(6));
    for s in [t.float_shapes(), t.float_shapes()].concat() {
        for to in FLOATS {
            t.check(
                "convert",
                ([s], s.of(to)),
                |e, [a]| e.convert_float(a, to),
                |[a]| Some(from_float(to_float(a, s.element), to)),
            );
        }
        for bits in WIDTHS.into_iter().filter(|bits| bits * s.lanes < 1000) {
            let (int, signed) = (s.of_int(bits), t.below(2) == 0);
            t.check(
                "to int",
                ([s], int),
                |e, [a]| e.float_to_int(a, bits, signed),
                |[a]| {
                    BigInt::from_f64(to_float(a, s.element))
                        .filter(|whole| read(&wrap(whole.clone(), bits), bits, signed) == *whole)
                },
            );
            t.check(
                "from int",
                ([int], s),
                |e, [a]| e.int_to_float(a, s.element, signed),
                |[a]| {
                    let text = read(a, bits, signed).to_string();
                    let nearest =
                        if s.element == Element::F64 { text.parse().ok()? } else { text.parse::<f32>().ok()?.into() };
                    Some(from_float(nearest, s.element))
                },
            );
        }
    }
}

#[test]
fn lanes_and_bit_casts() {
    let mut t = Tester(Mt64::new(7));
    for s in [t.int_shapes(), t.int_shapes(), t.float_shapes()].concat() {
        let picks: Vec<u32> = (0..=t.below(9)).map(|_| t.below(2 * s.lanes)).collect();
        let shuffle =
            |e: &Emitter<'_>, [a, b]: [Legal; 2]| e.shuffle(a, b, &picks.iter().copied().map(Some).collect::<Vec<_>>());
        t.check_any("shuffle", ([s, s], s.with_lanes(picks.len() as u32)), shuffle, |both| {
            picks.iter().map(|&pick| both.concat()[pick as usize].clone()).collect()
        });

        let known = t.below(s.lanes);
        let index = |e: &Emitter<'_>, any| e.binary_with(IntOp::URem, any, s.lanes.into());
        let position = |any: &Lanes| (&any[0] % s.lanes).to_usize().unwrap();
        let to_known = |e: &Emitter<'_>, [a, b, any]: [Legal; 3]| {
            e.insert(a, e.extract(b, index(e, any)), e.int(Shape::I32, known.into()))
        };
        let from_known = |e: &Emitter<'_>, [a, b, any]: [Legal; 3]| e.insert(a, e.lane(b, known), index(e, any));
        let moved = |a: &Lanes, to: usize, lane: &BigInt| [&a[..to], std::slice::from_ref(lane), &a[to + 1..]].concat();
        t.check_any("extract", ([s, s, Shape::I32], s), to_known, |[a, b, any]| {
            moved(a, known as usize, &b[position(any)])
        });
        t.check_any("insert", ([s, s, Shape::I32], s), from_known, |[a, b, any]| {
            moved(a, position(any), &b[known as usize])
        });

        let total = s.bits() * s.lanes;
        let widths: Vec<u32> = (1..=total).filter(|bits| total % bits == 0 && total / bits <= 64).collect();
        let bits = t.choose(&widths);
        let other = Shape::int(bits).with_lanes(total / bits);
        t.check_any("bitcast", ([s], other), |e, [a]| e.bitcast(a, other), |[a]| split(&join(a, s), other));
        t.check_any("bitcast back", ([other], s), |e, [a]| e.bitcast(a, s), |[a]| split(&join(a, other), s));

        let op = t.choose(&[IntOp::Add, IntOp::And, IntOp::Or, IntOp::SMax]);
        if s.is_int() {
            let combine = |a: BigInt, b: BigInt| wrap(exact(op, op.is_signed(), &a, &b, s.bits()).unwrap(), s.bits());
            t.check_any(
                "reduce",
                ([s], s.scalar()),
                |e, [a]| e.reduce_ints(op, a),
                |[a]| a.iter().cloned().reduce(combine).into_iter().collect(),
            );
        }
    }
}
