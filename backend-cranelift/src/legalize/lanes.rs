//! Moving lanes within and between vectors.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Type, Value, types};
use smallvec::SmallVec;

use super::{Emitter, IntOp, Legal, Registers, Shape};

impl Emitter<'_> {
    pub fn splat(&self, scalar: Legal, lanes: u32) -> Legal {
        let shape = scalar.shape.with_lanes(lanes);
        if lanes == 1 {
            return scalar;
        }
        if shape.is_wide() {
            return self.legal(shape, self.parts(scalar)[..].repeat(lanes as usize));
        }
        let register = self.convert_to(Opcode::Splat, shape.register_type(), self.as_lane(scalar, shape.lane_type()));
        self.legal(shape, Registers::from_elem(register, shape.registers()))
    }

    /// A scalar as a SIMD lane of this type holds it.
    fn as_lane(&self, scalar: Legal, ty: Type) -> Value {
        match (scalar.shape.bits(), self.known(scalar)) {
            (1, Some(truth)) => self.iconst(ty, truth.wrapping_neg()),
            (1, None) => self.op1(Opcode::Ineg, self.fit(self.register(scalar), ty, false)),
            _ => self.register(scalar),
        }
    }

    /// The vector 0, 1, 2 and so on.
    pub fn lane_numbers(&self, shape: Shape) -> Legal {
        let lane = |number: u32| (0..shape.words()).map(move |word| if word == 0 { number.into() } else { 0 });
        self.constant(shape, &(0..shape.lanes).flat_map(lane).collect::<Vec<_>>())
    }

    /// One lane of a vector. Every lane of a scalar is the scalar.
    pub fn lane(&self, vector: Legal, index: u32) -> Legal {
        let shape = vector.shape.scalar();
        if vector.shape.lanes == 1 {
            return vector;
        }
        if shape.is_wide() {
            let count = shape.words() as u32;
            return Legal { shape, start: vector.start + index * count, count };
        }
        let (part, position) = self.locate(vector, index);
        let mut register = self.part(vector, part);
        // Vectors are often taken apart right after they were put together. The walk is bounded to stay linear.
        let mut found = None;
        for _ in 0..16 {
            match self.definition(register) {
                Some(InstructionData::TernaryImm8 { args, imm, .. }) if imm != position => register = args[0],
                Some(
                    InstructionData::TernaryImm8 { args: [_, arg], .. }
                    | InstructionData::Unary { opcode: Opcode::Splat, arg },
                ) => {
                    found = Some(arg);
                    break;
                }
                _ => break,
            }
        }
        let lane = found.unwrap_or_else(|| self.builder().ins().extractlane(register, position));
        if shape.bits() == 1 {
            return self.wrap(self.legal(Shape::int(8), [self.fit(lane, types::I8, false)]), 1);
        }
        self.legal(shape, [lane])
    }

    /// Which register holds a lane, and where in it.
    fn locate(&self, vector: Legal, index: u32) -> (usize, u8) {
        let per_register = self.type_of(self.register(vector)).lane_count();
        ((index / per_register) as usize, (index % per_register) as u8)
    }

    /// Builds a vector from scalars.
    pub fn pack(&self, lanes: &[Legal]) -> Legal {
        let shape = lanes[0].shape.with_lanes(lanes.len() as u32);
        if !shape.is_simd() {
            return self.legal(shape, lanes.iter().flat_map(|&lane| self.parts(lane)));
        }
        let registers = lanes.chunks(shape.lanes_per_register() as usize).map(|lanes| {
            let first =
                self.convert_to(Opcode::Splat, shape.register_type(), self.as_lane(lanes[0], shape.lane_type()));
            lanes.iter().zip(0u8..).skip(1).fold(first, |register, (&lane, position)| {
                let lane = self.as_lane(lane, shape.lane_type());
                self.builder().ins().insertlane(register, lane, position)
            })
        });
        self.legal(shape, registers)
    }

    /// Applies a scalar operation to each lane of the first operand, with the matching lanes of the others.
    pub fn per_lane<const N: usize>(&self, operands: [Legal; N], mut each: impl FnMut([Legal; N]) -> Legal) -> Legal {
        let lanes = (0..operands[0].shape.lanes).map(|index| each(operands.map(|operand| self.lane(operand, index))));
        self.pack(&lanes.collect::<SmallVec<[Legal; 4]>>())
    }

    pub fn extract(&self, vector: Legal, index: Legal) -> Legal {
        let (shape, last) = (vector.shape, vector.shape.lanes - 1);
        if let Some(index) = self.known(index).or((last == 0).then_some(0)) {
            return self.lane(vector, index.min(last.into()) as u32);
        }
        let containers = if shape.is_odd() { self.container(vector, false) } else { vector };
        let (lane, address) = (containers.shape.scalar(), self.scratch(containers.shape.bytes()));
        self.store(containers, address, 0);
        let index = self.binary_with(IntOp::UMin, self.resize(index, 64, false), last.into());
        let offset = self.register(self.binary_with(IntOp::Mul, index, lane.bytes().into()));
        let loaded = self.load(lane, self.op2(Opcode::Iadd, address, offset), 0);
        if shape.is_odd() { self.resize(loaded, shape.bits(), false) } else { loaded }
    }

    pub fn insert(&self, vector: Legal, scalar: Legal, index: Legal) -> Legal {
        let shape = vector.shape;
        if shape.lanes == 1 {
            return scalar;
        }
        let Some(index) = self.known(index).map(|index| index.min((shape.lanes - 1).into()) as u32) else {
            let numbers = self.lane_numbers(shape.of_int(32));
            let chosen = self.compare(IntCC::Equal, numbers, self.splat(self.resize(index, 32, false), shape.lanes));
            return self.select(chosen, self.splat(scalar, shape.lanes), vector);
        };
        let mut parts = self.parts(vector);
        if shape.is_wide() {
            parts[index as usize * shape.words()..][..shape.words()].copy_from_slice(&self.parts(scalar));
        } else {
            let (part, position) = self.locate(vector, index);
            let lane = self.as_lane(scalar, self.type_of(parts[part]).lane_type());
            parts[part] = self.builder().ins().insertlane(parts[part], lane, position);
        }
        self.legal(shape, parts)
    }

    /// Picks lanes from `a` followed by `b`, which may differ in length. A lane with no pick holds anything.
    pub fn shuffle(&self, a: Legal, b: Legal, picks: &[Option<u32>]) -> Legal {
        let shape = a.shape.with_lanes(picks.len() as u32);
        let source = |b, pick: u32| pick.checked_sub(a.shape.lanes).map_or((a, pick), |index| (b, index));
        let lane = |pick| {
            let (vector, index) = source(b, pick);
            self.lane(vector, index)
        };
        let first = picks.iter().flatten().next().copied().unwrap_or(0);
        if picks.iter().flatten().all(|&pick| pick == first) {
            return self.splat(lane(first), shape.lanes);
        }
        if !a.shape.is_simd() || !b.shape.is_simd() {
            return self.pack(&picks.iter().map(|pick| lane(pick.unwrap_or(first))).collect::<Vec<_>>());
        }
        let (b, ty) = (self.laid_out_like(b, a), self.type_of(self.register(a)));
        let place = |pick| {
            let (vector, index) = source(b, pick);
            let (part, position) = self.locate(vector, index);
            (self.part(vector, part), position)
        };
        let registers = picks.chunks(ty.lane_count() as usize).map(|picks| {
            let places: SmallVec<[_; 16]> = picks.iter().map(|pick| pick.map(place)).collect();
            self.collect_lanes(&places, ty).unwrap_or(self.register(a))
        });
        self.legal(shape, registers)
    }

    /// Fills one register from lanes of others, merging in one more source with each instruction.
    fn collect_lanes(&self, places: &[Option<(Value, u8)>], ty: Type) -> Option<Value> {
        let (count, width) = (ty.lane_count() as u8, ty.lane_bits() as usize / 8);
        let emit = |a, b, picks: &[u8; 16]| {
            let bytes = std::array::from_fn(|byte| picks[byte / width] * width as u8 + (byte % width) as u8);
            self.shuffle_bytes(a, b, bytes, ty)
        };
        let identity: [u8; 16] = std::array::from_fn(|lane| lane as u8);
        let mut sources = Registers::new();
        for &(register, _) in places.iter().flatten() {
            if !sources.contains(&register) {
                sources.push(register);
            }
        }
        let (mut result, mut picks) = (*sources.first()?, identity);
        for (number, &source) in sources.iter().enumerate() {
            for (pick, place) in picks.iter_mut().zip(places) {
                if let Some((_, position)) = place.filter(|&(register, _)| register == source) {
                    *pick = if number == 0 { position } else { count + position };
                }
            }
            if number > 0 {
                (result, picks) = (emit(result, source, &picks), identity);
            }
        }
        Some(if picks == identity { result } else { emit(result, result, &picks) })
    }

    pub(super) fn shuffle_bytes(&self, a: Value, b: Value, bytes: [u8; 16], ty: Type) -> Value {
        let (a, b) = (self.retype(a, types::I8X16), self.retype(b, types::I8X16));
        let picks = self.builder().func.dfg.immediates.push(bytes[..].into());
        let shuffled = self.builder().ins().shuffle(a, b, picks);
        self.retype(shuffled, ty)
    }

    /// The lanes of one vector at these indices.
    pub fn pick(&self, vector: Legal, indices: impl IntoIterator<Item = u32>) -> Legal {
        self.shuffle(vector, vector, &indices.into_iter().map(Some).collect::<Vec<_>>())
    }

    pub fn concatenate(&self, vectors: &[Legal]) -> Legal {
        if let [only] = vectors {
            return *only;
        }
        let (front, back) = vectors.split_at(vectors.len() / 2);
        let (front, back) = (self.concatenate(front), self.concatenate(back));
        self.shuffle(front, back, &(0..front.shape.lanes + back.shape.lanes).map(Some).collect::<Vec<_>>())
    }

    /// Combines all lanes, in no particular order.
    pub fn reduce(&self, vector: Legal, combine: &dyn Fn(Legal, Legal) -> Legal) -> Legal {
        let lanes = vector.shape.lanes;
        if lanes == 1 {
            return vector;
        }
        // Cutting at a power of two keeps the pieces in whole registers.
        let cut = lanes.next_power_of_two() / 2;
        let (front, back) = (self.pick(vector, 0..cut), self.pick(vector, cut..lanes));
        if lanes == 2 * cut {
            self.reduce(combine(front, back), combine)
        } else {
            combine(self.reduce(front, combine), self.reduce(back, combine))
        }
    }

    pub fn reduce_ints(&self, op: IntOp, vector: Legal) -> Legal {
        let lanes = vector.shape.lanes;
        match op {
            IntOp::And | IntOp::Or if vector.shape.is_mask() => {
                let (condition, bits) = if op == IntOp::And { (IntCC::Equal, -1) } else { (IntCC::NotEqual, 0) };
                self.compare_with(condition, self.bitcast(vector, Shape::int(lanes)), bits)
            }
            _ => self.reduce(vector, &|a, b| self.binary(op, a, b)),
        }
    }
}
