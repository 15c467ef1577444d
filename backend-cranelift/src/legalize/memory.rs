//! Values as bytes: loads, stores and bit casts, in LLVM's little-endian layout. No access touches a byte outside its
//! value, or needs alignment.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Opcode, Type, Value, types};

use super::shape::{int_type, simd_type};
use super::{Emitter, IntOp, Legal, Registers, Shape};

/// The most bytes that are copied or filled without a call.
const LONGEST_INLINE_RUN: u64 = 128;

/// Cuts fewer than 16 bytes into powers of two, largest first, as offsets and types.
fn pieces(bytes: u32) -> impl Iterator<Item = (u32, Type)> {
    let sizes = [8, 4, 2, 1].into_iter().filter(move |size| bytes & size != 0);
    sizes.map(move |size| (bytes & !(2 * size - 1), int_type(8 * size)))
}

/// The offset and length of the bytes that each register of the shape holds.
fn register_bytes(shape: Shape) -> impl Iterator<Item = (i32, u32)> {
    let size = shape.register_type().bytes();
    (0..shape.bytes()).step_by(size as usize).map(move |start| (start as i32, size.min(shape.bytes() - start)))
}

/// Whether the lanes lie closer together in memory than in registers.
fn is_packed(shape: Shape) -> bool {
    shape.lanes > 1 && shape.is_odd()
}

fn as_one_integer(shape: Shape) -> Shape {
    Shape::int(shape.bits() * shape.lanes)
}

impl Emitter<'_> {
    pub fn load_register(&self, ty: Type, address: Value, offset: i32) -> Value {
        self.builder().ins().load(ty, MemFlagsData::new().with_notrap(), address, offset)
    }

    pub fn store_register(&self, register: Value, address: Value, offset: i32) {
        self.builder().ins().store(MemFlagsData::new().with_notrap(), register, address, offset);
    }

    pub fn load(&self, shape: Shape, address: Value, offset: i32) -> Legal {
        if is_packed(shape) {
            return self.bitcast(self.load(as_one_integer(shape), address, offset), shape);
        }
        let ty = shape.register_type();
        let registers = register_bytes(shape).map(|(start, bytes)| {
            if bytes == ty.bytes() {
                return self.load_register(ty, address, offset + start);
            }
            let loaded = pieces(bytes).fold(None, |so_far, (at, piece_type)| {
                let piece = self.load_register(piece_type, address, offset + start + at as i32);
                Some(match (so_far, ty.is_vector()) {
                    (None, true) => {
                        let lane = int_type(piece_type.bits().max(32));
                        self.convert_to(Opcode::ScalarToVector, simd_type(lane), self.fit(piece, lane, false))
                    }
                    (None, false) => self.fit(piece, ty, false),
                    (Some(so_far), true) => {
                        let so_far = self.retype(so_far, simd_type(piece_type));
                        self.builder().ins().insertlane(so_far, piece, (at / piece_type.bytes()) as u8)
                    }
                    (Some(so_far), false) => {
                        let placed = self.op2(Opcode::Ishl, self.fit(piece, ty, false), self.word((8 * at).into()));
                        self.op2(Opcode::Bor, so_far, placed)
                    }
                })
            });
            self.retype(loaded.expect("a register holds at least a byte"), ty)
        });
        let value = self.legal(shape, registers);
        if shape.bits().is_multiple_of(8) { value } else { self.wrap(value, shape.bits()) }
    }

    pub fn store(&self, value: Legal, address: Value, offset: i32) {
        let (shape, ty) = (value.shape, value.shape.register_type());
        if is_packed(shape) {
            return self.store(self.bitcast(value, as_one_integer(shape)), address, offset);
        }
        for (register, (start, bytes)) in self.parts(value).into_iter().zip(register_bytes(shape)) {
            if bytes == ty.bytes() {
                self.store_register(register, address, offset + start);
                continue;
            }
            for (at, piece_type) in pieces(bytes) {
                let piece = if ty.is_vector() {
                    let lanes = self.retype(register, simd_type(piece_type));
                    self.builder().ins().extractlane(lanes, (at / piece_type.bytes()) as u8)
                } else {
                    self.fit(self.op2(Opcode::Ushr, register, self.word((8 * at).into())), piece_type, false)
                };
                self.store_register(piece, address, offset + start + at as i32);
            }
        }
    }

    /// A short length that is known, as a vector of bytes.
    fn short_run(&self, length: Legal) -> Option<Shape> {
        self.known(length).filter(|length| (1..=LONGEST_INLINE_RUN).contains(length)).map(|length| match length {
            1 | 2 | 4 | 8 => Shape::int(8 * length as u32),
            _ => Shape::int(8).with_lanes(length as u32),
        })
    }

    /// As `memmove`.
    pub fn copy_bytes(&self, target: Value, source: Value, length: Legal) {
        match self.short_run(length) {
            Some(run) => self.store(self.load(run, source, 0), target, 0),
            None => {
                _ = self.call_helper(
                    "memmove",
                    &[target, source, self.register(self.resize(length, 64, false))],
                    Some(types::I64),
                )
            }
        }
    }

    /// As `memset`.
    pub fn fill_bytes(&self, target: Value, byte: Legal, length: Legal) {
        if let Some(run) = self.short_run(length) {
            return self.store(self.splat(byte, run.bytes()), target, 0);
        }
        let [byte, length] =
            [(byte, 32), (length, 64)].map(|(value, bits)| self.register(self.resize(value, bits, false)));
        self.call_helper("memset", &[target, byte, length], Some(types::I64));
    }

    /// The same bits as another shape of the same size.
    pub fn bitcast(&self, value: Legal, shape: Shape) -> Legal {
        let from = value.shape;
        if from == shape {
            return value;
        }
        let both_simd = from.is_simd() && shape.is_simd() && !from.is_odd() && !shape.is_odd();
        if both_simd || from.lanes == shape.lanes {
            return self.map(value, |register| self.retype(register, shape.register_type())).viewed_as(shape);
        }
        self.decode_words(&self.encode_words(value), shape)
    }

    /// The value's bits, 64 at a time. Those past its end are anything.
    fn encode_words(&self, value: Legal) -> Registers {
        let shape = value.shape;
        let count = as_one_integer(shape).words();
        if shape.is_simd() && !shape.is_odd() {
            let pairs = self.map(value, |register| self.retype(register, types::I64X2));
            let pairs = pairs.viewed_as(Shape::I64.with_lanes(2 * pairs.count));
            return (0..count as u32).map(|index| self.register(self.lane(pairs, index))).collect();
        }
        let mut words: Vec<Option<Value>> = vec![None; count];
        let mut place = |piece: Value, position: u32, bits: u32| {
            let (piece, index, shift) = (self.fit(piece, types::I64, false), position as usize / 64, position % 64);
            let mut merge = |index: usize, opcode, amount: u32| {
                let Some(word) = words.get_mut(index) else { return };
                let moved = if amount == 0 { piece } else { self.op2(opcode, piece, self.word(amount.into())) };
                *word = Some(word.map_or(moved, |word| self.op2(Opcode::Bor, word, moved)));
            };
            merge(index, Opcode::Ishl, shift);
            if shift + bits > 64 {
                merge(index + 1, Opcode::Ushr, 64 - shift);
            }
        };
        if shape.is_mask() {
            for (register, index) in self.parts(value).into_iter().zip(0..) {
                let lanes = self.type_of(register).lane_count();
                place(self.convert_to(Opcode::VhighBits, types::I32, register), index * lanes, lanes);
            }
        } else {
            for index in 0..shape.lanes {
                let lane = self.bitcast(self.lane(value, index), Shape::int(shape.bits()));
                for (word, start) in self.parts(lane).into_iter().zip((0..).step_by(64)) {
                    place(word, index * shape.bits() + start, (shape.bits() - start).min(64));
                }
            }
        }
        words.into_iter().flatten().collect()
    }

    fn decode_words(&self, words: &[Value], shape: Shape) -> Legal {
        if shape.is_simd() && !shape.is_odd() {
            let padded = words.iter().chain(words.last()).take(2 * shape.registers());
            let pairs = self.pack(&padded.map(|&word| self.legal(Shape::I64, [word])).collect::<Vec<_>>());
            return self.map(pairs, |pair| self.retype(pair, shape.register_type())).viewed_as(shape);
        }
        // A word whose low `bits` are those at `position`.
        let field = |position: u32, bits: u32| {
            let (index, shift) = (position as usize / 64, u64::from(position % 64));
            let low = if shift == 0 { words[index] } else { self.op2(Opcode::Ushr, words[index], self.word(shift)) };
            if shift + u64::from(bits) <= 64 {
                return low;
            }
            self.op2(Opcode::Bor, low, self.op2(Opcode::Ishl, words[index + 1], self.word(64 - shift)))
        };
        if shape.is_mask() {
            // Each lane tests its own bit of a splat byte.
            let eight = Shape::int(16).with_lanes(8);
            let own_bit = self.constant(eight, &[1, 2, 4, 8, 16, 32, 64, 128]);
            let registers = (0..shape.lanes).step_by(8).map(|position| {
                let byte = self.legal(eight.scalar(), [self.fit(field(position, 8), types::I16, false)]);
                self.register(self.compare(
                    IntCC::Equal,
                    self.binary(IntOp::And, self.splat(byte, 8), own_bit),
                    own_bit,
                ))
            });
            return self.legal(shape, registers);
        }
        let bits = shape.bits();
        let lanes = (0..shape.lanes).map(|index| {
            let words = (0..bits).step_by(64).map(|start| field(index * bits + start, (bits - start).min(64)));
            let whole = self.legal(Shape::int(bits.next_multiple_of(64)), words);
            self.bitcast(self.resize(whole, bits, false), shape.scalar())
        });
        self.pack(&lanes.collect::<Vec<_>>())
    }

    /// Loads the lanes that `mask` enables from their addresses, and takes the others from `fallback`.
    pub fn gather(&self, address_of: &mut dyn FnMut(u32) -> Value, mask: Legal, fallback: Legal) -> Legal {
        let lane = fallback.shape.scalar();
        let lanes =
            (0..mask.shape.lanes).map(|i| self.load(lane, self.masked_address(address_of(i), mask, i, lane), 0));
        self.select(mask, self.pack(&lanes.collect::<Vec<_>>()), fallback)
    }

    /// Stores the lanes that `mask` enables at their addresses, in order.
    pub fn scatter(&self, value: Legal, address_of: &mut dyn FnMut(u32) -> Value, mask: Legal) {
        for index in 0..mask.shape.lanes {
            let lane = self.lane(value, index);
            self.store(lane, self.masked_address(address_of(index), mask, index, lane.shape), 0);
        }
    }

    /// A disabled lane goes to scratch memory, which saves a branch.
    fn masked_address(&self, address: Value, mask: Legal, index: u32, lane: Shape) -> Value {
        self.op3(Opcode::Select, self.register(self.lane(mask, index)), address, self.scratch(lane.bytes()))
    }

    /// As [`Self::gather`], from lanes that lie `stride` bytes apart.
    pub fn masked_load(&self, address: Value, stride: u32, mask: Legal, fallback: Legal) -> Legal {
        let some = || self.gather(&mut |index| self.offset(address, (index * stride).into()), mask, fallback);
        if 8 * stride != fallback.shape.bits() {
            return some();
        }
        let all = || Some(self.load(fallback.shape, address, 0));
        self.if_else(self.reduce_ints(IntOp::And, mask), all, || Some(some())).expect("both arms have a value")
    }

    /// As [`Self::scatter`], to lanes that lie `stride` bytes apart.
    pub fn masked_store(&self, value: Legal, address: Value, stride: u32, mask: Legal) {
        let some = || {
            self.scatter(value, &mut |index| self.offset(address, (index * stride).into()), mask);
            None
        };
        let all = || {
            self.store(value, address, 0);
            None
        };
        // A store that is seldom made is mostly made in no lane.
        let few = || self.if_else(self.reduce_ints(IntOp::Or, mask), some, || None);
        if 8 * stride == value.shape.bits() {
            self.if_else(self.reduce_ints(IntOp::And, mask), all, few)
        } else {
            some()
        };
    }
}
