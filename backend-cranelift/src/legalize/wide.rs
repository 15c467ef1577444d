//! Scalar integers of several whole words.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Opcode, Value, types};

use super::integer::IntOp::{self, *};
use super::{Element, Emitter, Legal, Registers, Shape};

/// Above this many words, a product is too much code and the runtime computes it.
const INLINE_PRODUCT_WORDS: usize = 4;

impl Emitter<'_> {
    pub(super) fn wide_binary(&self, op: IntOp, a: Legal, b: Legal) -> Legal {
        let choose = |condition| self.select(self.wide_compare(condition, a, b), a, b);
        match op {
            And | Or | Xor => self.binary(op, a, b),
            Add | Sub => self.legal(a.shape, self.carry_chain(op, &self.parts(a), &self.parts(b))),
            Mul if a.shape.words() <= INLINE_PRODUCT_WORDS => self.wide_multiply(a, b),
            Mul | UDiv | SDiv | URem | SRem => self.in_runtime(op, a, b),
            Shl | LShr | AShr => self.wide_shift(op, a, b),
            UMin => choose(IntCC::UnsignedLessThan),
            UMax => choose(IntCC::UnsignedGreaterThan),
            SMin => choose(IntCC::SignedLessThan),
            SMax => choose(IntCC::SignedGreaterThan),
        }
    }

    fn carry_chain(&self, op: IntOp, a: &[Value], b: &[Value]) -> Registers {
        let step = |a, b| {
            let result = self.op2(op.opcode(), a, b);
            (result, self.icmp(IntCC::UnsignedLessThan, if op == Add { result } else { a }, b))
        };
        let mut carry = None;
        let words = a.iter().zip(b).map(|(&a, &b)| {
            let (mut word, mut carries) = step(a, b);
            if let Some(carry) = carry {
                let (total, carries_too) = step(word, self.fit(carry, types::I64, false));
                (word, carries) = (total, self.op2(Opcode::Bor, carries, carries_too));
            }
            carry = Some(carries);
            word
        });
        words.collect()
    }

    fn wide_multiply(&self, a: Legal, b: Legal) -> Legal {
        let (left, count) = (self.parts(a), a.shape.words());
        let mut total = Registers::new();
        for (position, factor) in self.parts(b).into_iter().enumerate() {
            for (opcode, start) in [(Opcode::Imul, position), (Opcode::Umulhi, position + 1)] {
                let row: Registers = left[..count - start].iter().map(|&word| self.op2(opcode, word, factor)).collect();
                let upper = if start == 0 { row } else { self.carry_chain(Add, &total[start..], &row) };
                total.truncate(start);
                total.extend(upper);
            }
        }
        self.legal(a.shape, total)
    }

    fn in_runtime(&self, op: IntOp, a: Legal, b: Legal) -> Legal {
        let first = self.scratch(2 * a.shape.bytes());
        let second = self.offset(first, a.shape.bytes().into());
        self.store(a, first, 0);
        self.store(b, second, 0);
        let count = self.word(a.shape.words() as u64);
        match op {
            Mul => self.call_helper("terrace_wide_multiply", &[first, second, count], None),
            _ => {
                self.call_helper("terrace_wide_divide", &[first, second, count, self.word(op.is_signed().into())], None)
            }
        };
        self.load(a.shape, if matches!(op, URem | SRem) { second } else { first }, 0)
    }

    fn wide_shift(&self, op: IntOp, a: Legal, amount: Legal) -> Legal {
        let mut words = self.parts(a);
        let count = words.len();
        let fill = if op == AShr { self.op2(Opcode::Sshr, words[count - 1], self.word(63)) } else { self.word(0) };
        // A left shift is the mirror image of a right one.
        let (along, against) = if op == Shl { (Opcode::Ishl, Opcode::Ushr) } else { (Opcode::Ushr, Opcode::Ishl) };
        if op == Shl {
            words.reverse();
        }
        let at = |words: &Registers, index: usize| words.get(index).copied().unwrap_or(fill);
        let (known, amount) = (self.known(amount), self.register(amount));
        if let Some(known) = known {
            words = (0..count).map(|i| at(&words, i + (known / 64) as usize)).collect();
        } else {
            for step in (0..=(count - 1).ilog2()).map(|bit| 1 << bit) {
                let moves = self.op2(Opcode::Band, amount, self.word(64 * step as u64));
                words = (0..count).map(|i| self.op3(Opcode::Select, moves, at(&words, i + step), words[i])).collect();
            }
        }
        if known.is_none_or(|known| known % 64 != 0) {
            // Two shifts, since one by 64 would be one by 0.
            let rest = self.op1(Opcode::Bnot, amount);
            let incoming = |word| self.op2(against, self.op2(against, word, self.word(1)), rest);
            let shifted = |i| self.op2(Opcode::Bor, self.op2(along, words[i], amount), incoming(at(&words, i + 1)));
            words = (0..count).map(shifted).collect();
        }
        if op == Shl {
            words.reverse();
        }
        self.legal(a.shape, words)
    }

    /// The most significant words that differ decide.
    pub(super) fn wide_compare(&self, condition: IntCC, a: Legal, b: Legal) -> Legal {
        let count = a.shape.words();
        let lowest = self.icmp(condition.unsigned(), self.part(a, 0), self.part(b, 0));
        let result = (1..count).fold(lowest, |below, index| {
            let (a, b) = (self.part(a, index), self.part(b, index));
            let here = self.icmp(if index + 1 == count { condition } else { condition.unsigned() }, a, b);
            self.op3(Opcode::Select, self.icmp(IntCC::Equal, a, b), below, here)
        });
        self.legal(Shape::BOOL, [result])
    }

    /// `element` is `f32` or `f64`.
    pub(super) fn wide_to_float(&self, a: Legal, element: Element, signed: bool) -> Legal {
        let (shape, address) = (a.shape.of(element), self.scratch(a.shape.bytes()));
        self.store(a, address, 0);
        let name = if element == Element::F32 { "terrace_wide_to_f32" } else { "terrace_wide_to_f64" };
        let arguments = [address, self.word(a.shape.words() as u64), self.word(signed.into())];
        self.legal(shape, self.call_helper(name, &arguments, Some(shape.lane_type())))
    }

    pub(super) fn wide_from_float(&self, a: Legal, shape: Shape) -> Legal {
        let (value, address) = (self.convert_float(a, Element::F64), self.scratch(shape.bytes()));
        self.call_helper(
            "terrace_wide_from_f64",
            &[address, self.word(shape.words() as u64), self.register(value)],
            None,
        );
        self.load(shape, address, 0)
    }
}
