//! Seeded random programs must compute the same with and without optimisation.
#![allow(unsafe_code)]

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, MemFlagsData, Signature, Value, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rand_mt::Mt64;

use crate::jit::image::{Image, Piece};
use crate::machine::{Code, host_isa};

const VARIABLES: usize = 4;
const CELLS: usize = 256;

struct Generator<'a> {
    builder: FunctionBuilder<'a>,
    random: Mt64,
    memory: Value,
    variables: Vec<Variable>,
    /// For each enclosing loop, a small number that follows its counter, and its exit.
    loops: Vec<(Value, Block)>,
}

impl Generator<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u64() as usize % limit
    }

    fn number(&mut self, limit: usize) -> Value {
        let number = self.below(limit) as i64;
        self.builder.ins().iconst(types::I64, number)
    }

    fn variable(&mut self) -> Variable {
        let index = self.below(VARIABLES);
        self.variables[index]
    }

    fn value(&mut self) -> Value {
        let variable = self.variable();
        self.builder.use_var(variable)
    }

    /// A constant or a value, from 0 to 15.
    fn small(&mut self) -> Value {
        let value = self.value();
        if self.below(2) == 0 { self.number(16) } else { self.builder.ins().band_imm_u(value, 15) }
    }

    fn address(&mut self) -> Value {
        let mut index = self.small();
        for (counter, _) in self.loops.clone() {
            let factor = self.number(4);
            let term = self.builder.ins().imul(counter, factor);
            index = self.builder.ins().iadd(index, term);
        }
        let offset = self.builder.ins().ishl_imm_u(index, 3);
        self.builder.ins().iadd(self.memory, offset)
    }

    /// A comparison, or a short-circuit of two conditions.
    fn condition(&mut self) -> Value {
        let (a, b) = (self.small(), self.small());
        let first = self.builder.ins().icmp(IntCC::SignedLessThan, a, b);
        if self.below(2) == 0 {
            return first;
        }
        let [second, join] = [(); 2].map(|()| self.builder.create_block());
        let result = self.builder.append_block_param(join, types::I8);
        let truth = self.below(2) as i64;
        let decided = self.builder.ins().iconst(types::I8, truth);
        self.builder.ins().brif(first, second, &[], join, &[decided.into()]);
        self.builder.switch_to_block(second);
        self.statements(0);
        let other = self.condition();
        self.builder.ins().jump(join, &[other.into()]);
        self.builder.switch_to_block(join);
        result
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..=self.below(3) {
            match self.below(if depth == 0 { 2 } else { 6 }) {
                0 => {
                    let (address, value, variable) = (self.address(), self.value(), self.variable());
                    let loaded = self.builder.ins().load(types::I64, MemFlagsData::trusted(), address, 0);
                    let sum = self.builder.ins().iadd(loaded, value);
                    self.builder.def_var(variable, sum);
                }
                1 => {
                    let (address, value) = (self.address(), self.value());
                    let mixed = self.builder.ins().rotl_imm_u(value, 7);
                    self.builder.ins().store(MemFlagsData::trusted(), mixed, address, 0);
                }
                2 => self.branch(depth),
                _ => self.counted_loop(depth),
            }
        }
    }

    /// An `if`, which may end by leaving some of the enclosing loops.
    fn branch(&mut self, depth: u32) {
        let [then, join] = [(); 2].map(|()| self.builder.create_block());
        let condition = self.condition();
        self.builder.ins().brif(condition, then, &[], join, &[]);
        self.builder.switch_to_block(then);
        self.statements(depth - 1);
        let level = self.below(4);
        self.builder.ins().jump(self.loops.get(level).map_or(join, |&(_, exit)| exit), &[]);
        self.builder.switch_to_block(join);
    }

    fn counted_loop(&mut self, depth: u32) {
        let [header, body, exit] = [(); 3].map(|()| self.builder.create_block());
        let origin = [0, 0, i64::MIN, -20, i64::MAX - 20][self.below(5)];
        let less_than = [IntCC::SignedLessThan, IntCC::UnsignedLessThan][self.below(2)];
        let ends = [self.number(3), self.small()];
        let [first, bound] = ends.map(|end| if origin == 0 { end } else { self.builder.ins().iadd_imm_s(end, origin) });
        let counter = self.builder.append_block_param(header, types::I64);
        self.builder.ins().jump(header, &[first.into()]);
        self.builder.switch_to_block(header);
        let continues = self.builder.ins().icmp(less_than, counter, bound);
        self.builder.ins().brif(continues, body, &[], exit, &[]);
        self.builder.switch_to_block(body);
        let position = self.builder.ins().iadd_imm_s(counter, origin.wrapping_neg());
        self.loops.push((position, exit));
        self.statements(depth - 1);
        self.loops.pop();
        let step = 1 + self.below(3) as i64;
        let next = self.builder.ins().iadd_imm_s(counter, step);
        self.builder.ins().jump(header, &[next.into()]);
        self.builder.switch_to_block(exit);
    }
}

fn generate(seed: u64, mut signature: Signature) -> Function {
    let (mut function, mut scratch) = (Function::new(), FunctionBuilderContext::new());
    signature.params.push(AbiParam::new(types::I64));
    function.signature = signature;
    let mut builder = FunctionBuilder::new(&mut function, &mut scratch);
    let entry = builder.create_block();
    let memory = builder.append_block_param(entry, types::I64);
    builder.switch_to_block(entry);
    let variables: Vec<Variable> = (0..VARIABLES).map(|_| builder.declare_var(types::I64)).collect();
    for (&variable, offset) in variables.iter().zip((0..).step_by(8)) {
        let initial = builder.ins().load(types::I64, MemFlagsData::trusted(), memory, offset);
        builder.def_var(variable, initial);
    }
    let mut generator = Generator { builder, random: Mt64::new(seed), memory, variables, loops: Vec::new() };
    generator.statements(3);
    let Generator { mut builder, variables, .. } = generator;
    for (variable, offset) in variables.into_iter().zip((0..).step_by(8)) {
        let last = builder.use_var(variable);
        builder.ins().store(MemFlagsData::trusted(), last, memory, offset);
    }
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    function
}

#[test]
fn optimising_keeps_the_result() {
    let isa = host_isa().unwrap();
    for seed in 0..200 {
        let plain = generate(seed, Signature::new(isa.default_call_conv()));
        let mut tidied = plain.clone();
        super::tidy(&mut tidied);
        let optimized = super::optimize(tidied, true).unwrap_or_else(|error| panic!("seed {seed}: {error:?}"));
        let [plain, optimized] = [plain, optimized].map(|function| {
            let code = Code::compile(function, &*isa).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            let image = Image::link(isa.clone(), vec![("f", Piece::Code(&code))], &|_| None).unwrap();
            let mut memory: Vec<u64> = std::iter::repeat_with({
                let mut random = Mt64::new(seed);
                move || random.next_u64()
            })
            .take(CELLS)
            .collect();
            for _ in 0..4 {
                // SAFETY: an index is at most 15, and 3 times 15 for each of 3 loops.
                unsafe {
                    std::mem::transmute::<*const u8, extern "C" fn(*mut u64)>(image.address("f").unwrap())(
                        memory.as_mut_ptr(),
                    )
                };
            }
            memory
        });
        assert!(plain == optimized, "seed {seed}");
    }
}
