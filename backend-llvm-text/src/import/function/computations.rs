//! Instructions that only compute a value. Most of them can also be constant expressions.

use smallvec::SmallVec;
use terrace_dialect_llvm::{self as llvm, FastMath, FloatPredicate, GepFlags, IntPredicate, Overflow};
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::super::constants::{Form, MAX_IMPLIED_ELEMENTS, sequence};
use super::super::properties::set_declared;
use super::{Instruction, Operand};

/// How an instruction's operands are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Unary,
    Binary,
    Compare,
    Cast,
    Select,
    Address,
    Member,
    Element,
    Shuffle,
}

fn describe(opcode: &str) -> Option<(&'static OpDef, Shape)> {
    macro_rules! opcodes {
        ($($shape:ident: $($opcode:literal $Op:ident),+;)+) => {
            match opcode { $($($opcode => Some((llvm::$Op::def(), Shape::$shape)),)+)+ _ => None }
        };
    }
    opcodes! {
        Unary: "fneg" FNeg, "freeze" Freeze;
        Binary: "add" Add, "sub" Sub, "mul" Mul, "shl" Shl, "udiv" UDiv, "sdiv" SDiv, "urem" URem, "srem" SRem,
            "lshr" LShr, "ashr" AShr, "and" And, "or" Or, "xor" Xor, "fadd" FAdd, "fsub" FSub, "fmul" FMul,
            "fdiv" FDiv, "frem" FRem;
        Compare: "icmp" ICmp, "fcmp" FCmp;
        Cast: "trunc" Trunc, "zext" ZExt, "sext" SExt, "fptrunc" FPTrunc, "fpext" FPExt, "fptoui" FPToUI,
            "fptosi" FPToSI, "uitofp" UIToFP, "sitofp" SIToFP, "ptrtoint" PtrToInt, "inttoptr" IntToPtr,
            "bitcast" Bitcast, "addrspacecast" AddrSpaceCast;
        Select: "select" Select;
        Address: "getelementptr" Gep;
        Member: "extractvalue" ExtractValue, "insertvalue" InsertValue;
        Element: "extractelement" ExtractElement, "insertelement" InsertElement;
        Shuffle: "shufflevector" ShuffleVector;
    }
}

impl Importer<'_> {
    pub(super) fn fast_math(&mut self) -> FastMath {
        let flag = |text| {
            Some(match text {
                "fast" => FastMath::FAST,
                "nnan" => FastMath::NNAN,
                "ninf" => FastMath::NINF,
                "nsz" => FastMath::NSZ,
                "arcp" => FastMath::ARCP,
                "contract" => FastMath::CONTRACT,
                "afn" => FastMath::AFN,
                "reassoc" => FastMath::REASSOC,
                _ => return None,
            })
        };
        std::iter::from_fn(|| self.eat_with(flag)).fold(FastMath::NONE, |all, flag| all | flag)
    }

    /// Reads the keywords after an opcode. Each is a promise, so one that the op has no attribute for can be dropped.
    fn flags(&mut self, state: &mut OpState) {
        let (ctx, mut overflow, mut address) = (self.ctx, Overflow::NONE, GepFlags::NONE);
        loop {
            match self.token.text {
                "nsw" => overflow = overflow | Overflow::NSW,
                "nuw" => (overflow, address) = (overflow | Overflow::NUW, address | GepFlags::NUW),
                "nusw" => address = address | GepFlags::NUSW,
                "inbounds" => address = address | GepFlags::INBOUNDS,
                "exact" => _ = set_declared(ctx, state, "isExact", Attr::UNIT),
                "disjoint" => _ = set_declared(ctx, state, "isDisjoint", Attr::UNIT),
                "nneg" => _ = set_declared(ctx, state, "nonNeg", Attr::UNIT),
                "samesign" => {}
                _ => break,
            }
            self.advance();
        }
        let fast_math = self.fast_math();
        if !fast_math.is_empty() {
            set_declared(ctx, state, "fastmathFlags", llvm::FastMathAttr::get(ctx, fast_math));
        } else if state.def == llvm::Gep::def() {
            state.set_attr(ctx, "noWrapFlags", GepFlags::encode(ctx, address));
        } else if !overflow.is_empty() {
            set_declared(ctx, state, "overflowFlags", Overflow::encode(ctx, overflow));
        }
    }

    fn predicate(&mut self, def: &OpDef) -> Result<Attr> {
        let ctx = self.ctx;
        self.expect_with("a predicate", |text| match text {
            _ if def == llvm::ICmp::def() => Some(IntPredicate::encode(ctx, IntPredicate::from_keyword(text)?)),
            "true" => Some(FloatPredicate::encode(ctx, FloatPredicate::True)),
            "false" => Some(FloatPredicate::encode(ctx, FloatPredicate::False)),
            _ => Some(FloatPredicate::encode(ctx, FloatPredicate::from_keyword(text)?)),
        })
    }

    /// Reads an instruction of this kind, or a constant expression. None if neither is next.
    pub(in super::super) fn computation(&mut self, is_constant: bool) -> Result<Option<Instruction>> {
        let Some((def, shape)) = describe(self.token.text) else { return Ok(None) };
        let start = self.advance().start;
        let mut instruction = Instruction::new(def, self.loc(start), &[], None);
        self.flags(&mut instruction.state);
        if shape == Shape::Compare {
            instruction.state.set_attr(self.ctx, "predicate", self.predicate(def)?);
        }
        self.after("inrange", Self::skip)?;
        let mut read = |this: &mut Self| this.operands(shape, is_constant, &mut instruction);
        let result = if is_constant { self.parenthesized(read)? } else { read(self)? };
        instruction.state.result_types.push(result);
        Ok(Some(instruction))
    }

    /// Reads the operands into `instruction`, and returns the type of its result.
    fn operands(&mut self, shape: Shape, is_constant: bool, instruction: &mut Instruction) -> Result<Type> {
        if shape == Shape::Address {
            return self.address(instruction);
        }
        let (ctx, def, start, first) = (self.ctx, instruction.state.def, self.token.start, self.typed_operand()?);
        let ty = self.type_of(first);
        instruction.operands.push(first);
        for _ in 1..def.operands.len() {
            self.expect(",")?;
            let is_typed = is_constant || !matches!(shape, Shape::Binary | Shape::Compare);
            instruction.operands.push(if is_typed { self.typed_operand()? } else { self.operand(ty)? });
        }
        let lanes = |this: &Self| ty.as_vector(ctx).ok_or_else(|| this.error_at(start, "this needs to be a vector"));
        Ok(match shape {
            Shape::Compare if ty.as_vector(ctx).is_some() => ty.with_element(ctx, Type::I1),
            Shape::Compare => Type::I1,
            Shape::Cast => self.expect("to").and_then(|()| self.value_type())?,
            Shape::Select => self.type_of(instruction.operands[1]),
            Shape::Element if def == llvm::ExtractElement::def() => lanes(self)?.element,
            Shape::Member => {
                let mut position = SmallVec::<[i64; 4]>::new();
                while position.is_empty() && self.expect(",").map(|()| true)? || self.eat_operand_comma() {
                    position.push(self.number::<u32>("an index")?.into());
                }
                instruction.state.set_attr(ctx, "position", I64Array::encode(ctx, &position));
                let missing = || self.error_at(start, format!("'{}' has no member at {position:?}", ty.display(ctx)));
                let member = llvm::member_type(ctx, ty, &position).ok_or_else(missing)?;
                if def == llvm::ExtractValue::def() { member } else { ty }
            }
            Shape::Shuffle => {
                let element = lanes(self)?.element;
                self.expect(",")?;
                let (start, mask) = (self.token.start, self.typed_constant()?);
                let wrong = || self.error_at(start, "a mask needs to be a vector of i32 constants");
                instruction.state.set_attr(ctx, "mask", I32Array::encode(ctx, &self.mask(mask).ok_or_else(wrong)?));
                self.constants[mask].ty.with_element(ctx, element)
            }
            _ => ty,
        })
    }

    fn mask(&self, mask: super::ConstantId) -> Option<Vec<i64>> {
        let (ctx, mask) = (self.ctx, &self.constants[mask]);
        let count = mask.ty.as_vector(ctx).filter(|vector| vector.element == Type::I32)?.shape[0] as u64;
        let repeated = |index| (count <= MAX_IMPLIED_ELEMENTS).then(|| vec![index; count as usize]);
        let index = |&id| match &self.constants[id] {
            constant if matches!(constant.form, Form::Undef | Form::Poison) => Some(-1),
            constant => constant.to_int(ctx)?.to_i64(),
        };
        match &mask.form {
            Form::Numbers(bytes) => Some(bytes.as_chunks().0.iter().map(|&b| i32::from_le_bytes(b).into()).collect()),
            Form::Aggregate(indices) => indices.iter().map(index).collect(),
            Form::Zero => repeated(0),
            Form::Undef | Form::Poison => repeated(-1),
            _ => None,
        }
    }

    /// The operands of `getelementptr`. Only indices into structs become constants of the op.
    fn address(&mut self, instruction: &mut Instruction) -> Result<Type> {
        let (ctx, element, base) = (self.ctx, self.value_type()?, self.next_operand()?);
        let (mut result, mut current, mut raw) = (self.type_of(base), None, SmallVec::<[i64; 4]>::new());
        instruction.operands.push(base);
        instruction.is_zero_offset = true;
        while self.eat_operand_comma() {
            // Up to LLVM 18 the range that may be accessed is marked on an index.
            instruction.is_zero_offset &= !self.eat("inrange");
            let (start, index) = (self.token.start, self.typed_operand()?);
            let constant = if let Operand::Constant(id) = index { Some(&self.constants[id]) } else { None };
            instruction.is_zero_offset &= constant.is_some_and(|constant| constant.is_zero());
            if self.type_of(index).as_vector(ctx).is_some() && llvm::is_pointer(ctx, result) {
                result = self.type_of(index).with_element(ctx, result);
            }
            instruction.operands.push(index);
            let next = match current {
                Some(record) if llvm::StructType::cast(ctx, record).is_some() => {
                    let field = constant.and_then(|constant| constant.to_int(ctx)?.to_i64()).unwrap_or(-1);
                    raw.push(field);
                    llvm::member_type(ctx, record, &[field])
                }
                _ => {
                    raw.push(llvm::Gep::DYNAMIC);
                    current.map_or(Some(element), |outer| sequence(ctx, outer).map(|(_, inner)| inner))
                }
            };
            let outer = current.unwrap_or(element);
            let missing = || self.error_at(start, format!("this index picks no member of '{}'", outer.display(ctx)));
            current = Some(next.ok_or_else(missing)?);
        }
        instruction.state.set_attr(ctx, "rawConstantIndices", I32Array::encode(ctx, &raw));
        instruction.state.set_attr(ctx, "elem_type", ctx.type_attr(element));
        Ok(result)
    }
}
