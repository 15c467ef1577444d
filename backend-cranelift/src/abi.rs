//! Calls and returns, as LLVM passes its types under the C convention.
//!
//! A C compiler has already classified structs by the time it writes LLVM IR, so what is left is simple: an aggregate
//! travels as its scalars, `byval` on the stack, and a result too large for registers through a hidden pointer.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AbiParam, ArgumentPurpose, Block, InstBuilder, Signature, Type, Value, types};
use cranelift_codegen::isa::CallConv;

use crate::legalize::{Element, Emitter, IntOp, Legal, Shape};

/// What the translation must know about the machine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub call_conv: CallConv,
    pub family: Family,
    /// Whether a fused multiply-add is one instruction.
    pub has_fma: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    X86_64,
    /// A machine where variadic arguments travel as the others do.
    Uniform,
    /// A machine whose variadic convention Terrace does not have.
    Other,
    /// Several results go through memory. Variadic arguments do too, as those of x86-64 that find no register, and a
    /// last parameter points to them.
    Wasm,
}

impl Family {
    /// Whether a function can read its variadic arguments, through a [`VariadicArea`].
    pub fn has_va_list(self) -> bool {
        matches!(self, Self::X86_64 | Self::Wasm)
    }
}

/// The argument registers of x86-64.
const INT_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

/// The scalars and vectors inside a value, each with its offset in memory.
pub(crate) type Layout = Rc<[(i32, Shape)]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    /// In registers. A narrow integer is extended, with its sign if `signed`.
    Direct { signed: bool },
    /// A pointer to this many bytes, which the callee gets a copy of.
    ByValue(u32),
    /// A pointer to where the callee puts its result.
    ResultPointer,
}

pub(crate) struct Prototype {
    /// At a variadic call, the extra arguments too.
    pub parameters: Vec<(Layout, Passing)>,
    pub result: Layout,
    pub signed_result: bool,
    /// How many of the parameters a variadic function names.
    pub variadic: Option<usize>,
}

pub(crate) enum Callee<'a> {
    Named { name: &'a str, local: bool },
    Address(Value),
}

/// What a function received.
pub(crate) struct Received {
    pub arguments: Vec<Vec<Legal>>,
    pub result_pointer: Option<Value>,
    pub variadic: Option<VariadicArea>,
}

/// The four fields of a fresh x86-64 `va_list`.
#[derive(Clone, Copy)]
pub(crate) struct VariadicArea([Value; 4]);

fn parameters_of(shape: Shape, signed: bool) -> impl Iterator<Item = AbiParam> {
    // A half travels in a floating-point register.
    let parameter = AbiParam::new(if shape.is_half() && shape.lanes == 1 { types::F32 } else { shape.register_type() });
    let parameter = match parameter.value_type {
        types::I8 | types::I16 if signed && shape.bits() > 1 => parameter.sext(),
        types::I8 | types::I16 => parameter.uext(),
        _ => parameter,
    };
    std::iter::repeat_n(parameter, shape.registers())
}

fn encode(emitter: &Emitter<'_>, value: Legal, registers: &mut Vec<Value>) {
    let is_half = value.shape.is_half() && value.shape.lanes == 1;
    let widened = || {
        emitter.bitcast(emitter.resize(emitter.bitcast(value, Shape::int(16)), 32, false), value.shape.of(Element::F32))
    };
    registers.extend(emitter.registers(if is_half { widened() } else { value }));
}

fn decode(emitter: &Emitter<'_>, leaves: &Layout, registers: &mut impl Iterator<Item = Value>) -> Vec<Legal> {
    let decode_leaf = |&(_, shape): &(i32, Shape)| {
        let registers = registers.by_ref().take(shape.registers());
        if !shape.is_half() || shape.lanes > 1 {
            return emitter.legal(shape, registers);
        }
        let bits = emitter.bitcast(emitter.legal(shape.of(Element::F32), registers), Shape::I32);
        emitter.bitcast(emitter.resize(bits, 16, false), shape)
    };
    leaves.iter().map(decode_leaf).collect()
}

/// How many parameters want an integer register, and how many a floating-point one.
fn register_counts(parameters: &[AbiParam]) -> (usize, usize) {
    let in_registers = parameters.iter().filter(|p| !matches!(p.purpose, ArgumentPurpose::StructArgument(_)));
    let floats = parameters.iter().filter(|parameter| !parameter.value_type.is_int()).count();
    (in_registers.count() - floats, floats)
}

impl Prototype {
    fn result_in_registers(&self, target: &Target) -> Option<Vec<AbiParam>> {
        let returns: Vec<AbiParam> =
            self.result.iter().flat_map(|&(_, shape)| parameters_of(shape, self.signed_result)).collect();
        let (ints, floats) = register_counts(&returns);
        // AArch64 returns a struct of up to four floats in as many registers.
        let float_registers = if target.family == Family::Uniform { 4 } else { 2 };
        let fits =
            if target.family == Family::Wasm { returns.len() <= 1 } else { ints <= 2 && floats <= float_registers };
        fits.then_some(returns)
    }

    /// The signature, and whether its first parameter is a hidden pointer to the result.
    pub fn signature(&self, target: &Target) -> Result<(Signature, bool), String> {
        let mut signature = Signature::new(target.call_conv);
        let result_pointer = AbiParam::special(types::I64, ArgumentPurpose::StructReturn);
        match self.result_in_registers(target) {
            Some(returns) => signature.returns = returns,
            None => signature.params.push(result_pointer),
        }
        let hidden = !signature.params.is_empty();
        let spilled = self.first_spilled(target);
        for (leaves, passing) in self.parameters.iter().take(spilled.unwrap_or(usize::MAX)) {
            match *passing {
                Passing::ByValue(_) if target.family == Family::Wasm => {
                    signature.params.push(AbiParam::new(types::I64))
                }
                Passing::ByValue(_) if target.family != Family::X86_64 => {
                    return Err("passes a 'byval' argument, which the Cranelift back end does only on x86-64".into());
                }
                Passing::ByValue(bytes) => {
                    let purpose = ArgumentPurpose::StructArgument(bytes.max(1).next_multiple_of(8));
                    signature.params.push(AbiParam::special(types::I64, purpose));
                }
                Passing::ResultPointer if self.result.is_empty() && signature.params.is_empty() => {
                    signature.params.push(result_pointer)
                }
                passing => {
                    let signed = passing == Passing::Direct { signed: true };
                    signature.params.extend(leaves.iter().flat_map(|&(_, shape)| parameters_of(shape, signed)));
                }
            }
        }
        signature.params.extend(spilled.map(|_| AbiParam::new(types::I64)));
        Ok((signature, hidden))
    }

    /// The first of the parameters that the caller lays out in memory.
    fn first_spilled(&self, target: &Target) -> Option<usize> {
        self.variadic.filter(|_| target.family == Family::Wasm)
    }

    /// Lays out the arguments from `first` on, and returns their address.
    fn spill(&self, emitter: &Emitter<'_>, first: usize, arguments: &[&[Legal]]) -> Value {
        let (mut pieces, mut end) = (Vec::new(), 0u32);
        for (&leaves, &(_, passing)) in arguments.iter().zip(&self.parameters).skip(first) {
            for &leaf in leaves {
                let (bytes, alignment) = match passing {
                    Passing::ByValue(bytes) => (bytes, 8),
                    _ => (leaf.shape.bytes(), if leaf.shape.bytes() > 8 { 16 } else { 8 }),
                };
                let start = end.next_multiple_of(alignment);
                pieces.push((start, leaf, passing));
                end = start + bytes.next_multiple_of(8);
            }
        }
        let area = emitter.stack_slot(end, 16);
        for (start, leaf, passing) in pieces {
            match passing {
                Passing::ByValue(bytes) => {
                    let length = emitter.int(Shape::I64, bytes.into());
                    emitter.copy_bytes(emitter.offset(area, start.into()), emitter.register(leaf), length);
                }
                Passing::Direct { signed }
                    if leaf.shape.is_int() && leaf.shape.lanes == 1 && leaf.shape.bits() < 64 =>
                {
                    emitter.store(emitter.resize(leaf, 64, signed), area, start as i32);
                }
                _ => emitter.store(leaf, area, start as i32),
            }
        }
        area
    }

    /// Emits a call. `arguments` has the leaves of each parameter.
    pub fn call(
        &self,
        emitter: &Emitter<'_>,
        target: &Target,
        mut callee: Callee<'_>,
        arguments: &[&[Legal]],
    ) -> Result<Vec<Legal>, String> {
        let (mut signature, hidden) = self.signature(target)?;
        let result_bytes = self.result.last().map_or(0, |&(offset, shape)| offset as u32 + shape.bytes());
        let result_pointer = hidden.then(|| emitter.scratch(result_bytes));
        let mut registers = Vec::from_iter(result_pointer);
        let spilled = self.first_spilled(target);
        for (&leaves, &(_, passing)) in arguments.iter().zip(&self.parameters).take(spilled.unwrap_or(usize::MAX)) {
            match passing {
                // Cranelift copies whole words, which could read past the end. WebAssembly copies nothing.
                Passing::ByValue(bytes) if bytes == 0 || bytes % 8 != 0 || target.family == Family::Wasm => {
                    let padded = emitter.stack_slot(bytes.max(1).next_multiple_of(8), 8);
                    emitter.copy_bytes(padded, emitter.register(leaves[0]), emitter.int(Shape::I64, bytes.into()));
                    registers.push(padded);
                }
                _ => leaves.iter().for_each(|&leaf| encode(emitter, leaf, &mut registers)),
            }
        }
        registers.extend(spilled.map(|first| self.spill(emitter, first, arguments)));
        if self.variadic.is_some() {
            match target.family {
                Family::X86_64 if register_counts(&signature.params).1 > 0 => {
                    carry_callee(emitter, &callee, &mut signature, &mut registers)?;
                    callee = Callee::Named { name: "terrace_call_variadic", local: false };
                }
                Family::X86_64 | Family::Uniform | Family::Wasm => {}
                Family::Other => {
                    return Err(
                        "calls a variadic function, which the Cranelift back end cannot do on this machine".into()
                    );
                }
            }
        }
        let call = match callee {
            Callee::Named { name, local } => {
                let function = emitter.import(name, signature, local);
                emitter.builder().ins().call(function, &registers)
            }
            Callee::Address(address) => {
                let signature = emitter.builder().import_signature(signature);
                emitter.builder().ins().call_indirect(signature, address, &registers)
            }
        };
        let results = emitter.builder().inst_results(call).to_vec();
        Ok(match result_pointer {
            Some(pointer) => self.result.iter().map(|&(offset, shape)| emitter.load(shape, pointer, offset)).collect(),
            None => decode(emitter, &self.result, &mut results.into_iter()),
        })
    }

    /// Gives the function being built this prototype, and starts it at `entry`.
    pub fn receive(&self, emitter: &Emitter<'_>, target: &Target, entry: Block) -> Result<Received, String> {
        let (mut signature, hidden) = self.signature(target)?;
        let named = signature.params.clone();
        if self.variadic.is_some() && target.family == Family::X86_64 {
            let (ints, floats) = register_counts(&named);
            signature.params.extend((ints..INT_REGISTERS).map(|_| AbiParam::new(types::I64)));
            signature.params.extend((floats..FLOAT_REGISTERS).map(|_| AbiParam::new(types::F64X2)));
        }
        let registers = {
            let mut builder = emitter.builder();
            builder.func.signature = signature;
            builder.append_block_params_for_function_params(entry);
            builder.switch_to_block(entry);
            builder.block_params(entry).to_vec()
        };
        let mut registers = registers.into_iter();
        let result_pointer = if hidden { registers.next() } else { None };
        let arguments = self.parameters.iter().map(|(leaves, _)| decode(emitter, leaves, &mut registers)).collect();
        let variadic = self.variadic.and_then(|_| match target.family {
            Family::X86_64 => Some(VariadicArea::save(emitter, &named, registers)),
            Family::Wasm => registers.next().map(|spilled| VariadicArea::spilled(emitter, spilled)),
            Family::Uniform | Family::Other => None,
        });
        Ok(Received { arguments, result_pointer, variadic })
    }

    pub fn emit_return(&self, emitter: &Emitter<'_>, result_pointer: Option<Value>, result: &[Legal]) {
        let mut registers = Vec::new();
        for (&leaf, &(offset, _)) in result.iter().zip(self.result.iter()) {
            match result_pointer {
                Some(pointer) => emitter.store(leaf, pointer, offset),
                None => encode(emitter, leaf, &mut registers),
            }
        }
        emitter.builder().ins().return_(&registers);
    }
}

/// Puts the callee's address in the upper half of the last floating-point argument register, where the runtime's
/// `terrace_call_variadic` takes it from.
fn carry_callee(
    emitter: &Emitter<'_>,
    callee: &Callee<'_>,
    signature: &mut Signature,
    registers: &mut Vec<Value>,
) -> Result<(), String> {
    let address = match *callee {
        Callee::Named { name, .. } => emitter.symbol_address(name),
        Callee::Address(address) => address,
    };
    for _ in register_counts(&signature.params).1..FLOAT_REGISTERS {
        signature.params.push(AbiParam::new(types::F64));
        registers.push(emitter.builder().ins().f64const(0.0));
    }
    let floats = (0..registers.len()).filter(|&index| !signature.params[index].value_type.is_int());
    let last = floats.take(FLOAT_REGISTERS).last().expect("the registers were just filled");
    let ty: Type = signature.params[last].value_type;
    if ty.is_vector() {
        return Err("passes a vector as the eighth floating-point argument of a variadic call, which the Cranelift back end cannot do".into());
    }
    let bits = emitter.legal(Shape::int(ty.bits()), [emitter.retype(registers[last], ty.as_int())]);
    registers[last] =
        emitter.register(emitter.pack(&[emitter.resize(bits, 64, false), emitter.legal(Shape::I64, [address])]));
    signature.params[last] = AbiParam::new(types::I64X2);
    Ok(())
}

impl VariadicArea {
    /// The size of a `va_list`.
    pub const BYTES: i64 = 24;
    const FIELDS: [i32; 4] = [0, 4, 8, 16];
    const FLOATS_START: usize = 8 * INT_REGISTERS;
    const END: usize = Self::FLOATS_START + 16 * FLOAT_REGISTERS;

    /// Saves the argument registers that the named parameters leave over.
    fn save(emitter: &Emitter<'_>, named: &[AbiParam], spare: impl Iterator<Item = Value>) -> Self {
        let (mut next_int, mut next_float, mut on_stack) = (0, Self::FLOATS_START, 0u32);
        for parameter in named {
            match (parameter.purpose, parameter.value_type) {
                (ArgumentPurpose::StructArgument(bytes), _) => on_stack += bytes,
                (_, ty) if ty.is_int() && next_int < Self::FLOATS_START => next_int += 8,
                (_, ty) if !ty.is_int() && next_float < Self::END => next_float += 16,
                (_, ty) => on_stack = on_stack.next_multiple_of(ty.bytes().max(8)) + ty.bytes().max(8),
            }
        }
        let area = emitter.stack_slot(Self::END as u32, 16);
        let places = (next_int..Self::FLOATS_START).step_by(8).chain((next_float..Self::END).step_by(16));
        spare.zip(places).for_each(|(register, place)| emitter.store_register(register, area, place as i32));
        // The saved frame pointer and the return address lie below the arguments.
        let frame = emitter.builder().ins().get_frame_pointer(types::I64);
        let [next_int, next_float] = [next_int, next_float].map(|offset| emitter.iconst(types::I32, offset as u64));
        Self([next_int, next_float, emitter.offset(frame, 16 + i64::from(on_stack)), area])
    }

    /// A list whose registers are all used up.
    fn spilled(emitter: &Emitter<'_>, arguments: Value) -> Self {
        let [ints, floats] = [Self::FLOATS_START, Self::END].map(|end| emitter.iconst(types::I32, end as u64));
        Self([ints, floats, arguments, arguments])
    }

    pub fn start(self, emitter: &Emitter<'_>, list: Value) {
        self.0.into_iter().zip(Self::FIELDS).for_each(|(field, offset)| emitter.store_register(field, list, offset));
    }

    /// Takes the next argument from a `va_list`. It is at most 16 bytes.
    pub fn next(emitter: &Emitter<'_>, list: Value, shape: Shape) -> Legal {
        let [int_field, float_field, stack_field, area_field] = Self::FIELDS;
        let bytes = i64::from(shape.bytes().next_multiple_of(8));
        let (field, step, end) = if shape.register_type().is_int() && !shape.is_half() {
            (int_field, bytes, Self::FLOATS_START)
        } else {
            (float_field, 16, Self::END)
        };
        let offset = emitter.load(Shape::I32, list, field);
        let advanced = emitter.binary_with(IntOp::Add, offset, step);
        let from_registers = || {
            emitter.store(advanced, list, field);
            Some(emitter.binary(
                IntOp::Add,
                emitter.load(Shape::I64, list, area_field),
                emitter.resize(offset, 64, false),
            ))
        };
        let from_stack = || {
            let unaligned = emitter.binary_with(IntOp::Add, emitter.load(Shape::I64, list, stack_field), bytes - 1);
            let address = emitter.binary_with(IntOp::And, unaligned, -bytes);
            emitter.store(emitter.binary_with(IntOp::Add, address, bytes), list, stack_field);
            Some(address)
        };
        let fits = emitter.compare_with(IntCC::UnsignedLessThanOrEqual, advanced, end as i64);
        let address = emitter.if_else(fits, from_registers, from_stack).expect("both arms have a value");
        emitter.load(shape, emitter.register(address), 0)
    }
}
