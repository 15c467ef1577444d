//! `call` and `invoke`: of functions, of intrinsics and of inline assembly.

use terrace_dialect_llvm::{self as llvm, FastMath, TailCall};
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::super::attributes::{Attribute, find};
use super::super::constants::Form;
use super::super::lexer::Kind;
use super::super::metadata::Field;
use super::super::properties::{parameter_dictionary, set_declared, set_function_attributes, set_signature};
use super::{Instruction, Operand};

pub(super) struct Argument<'c> {
    pub start: usize,
    /// Metadata, or [`Field::Value`] for an ordinary argument.
    pub value: Field<'c>,
    pub attributes: Vec<Attribute<'c>>,
}

/// What is written in any call, beside its callee.
pub(super) struct Call<'c> {
    pub loc: Loc,
    pub result: Option<Type>,
    pub arguments: Vec<Argument<'c>>,
    result_attrs: Option<Attr>,
    fast_math: FastMath,
    bundles: Vec<(Name, Vec<Operand>)>,
}

impl<'c> Importer<'c> {
    /// None for a call that leaves no op.
    pub(super) fn call(&mut self, loc: Loc) -> Result<Option<Instruction>> {
        let (ctx, start) = (self.ctx, self.token.start);
        let tail = self.eat_with(TailCall::from_keyword).unwrap_or(TailCall::None);
        let is_invoke = tail == TailCall::None && self.eat("invoke");
        if !is_invoke {
            self.expect("call")?;
        }
        let (fast_math, convention) = (self.fast_math(), self.calling_convention()?);
        let result_attrs = parameter_dictionary(ctx, &self.attributes()?);
        let pointer = self.address_space()?.map_or(self.pointer, |space| llvm::PointerType::in_space(ctx, space));
        let (type_start, written) = (self.token.start, self.ty()?);
        let signature = llvm::FuncType::cast(ctx, written);
        let result = signature.map_or(written, |signature| signature.result(ctx));
        self.check_result_type(type_start, result)?;
        let assembly = self.after("asm", |this| this.assembly(loc))?;
        // An intrinsic need not be declared.
        let is_intrinsic = self.token.kind == Kind::Global && self.token.bytes().starts_with(b"llvm.");
        let intrinsic = (is_intrinsic && assembly.is_none()).then(|| ctx.name_from_bytes(&self.advance().bytes()));
        let callee = if assembly.is_none() && !is_intrinsic { Some(self.operand(pointer)?) } else { None };
        // The `...` of a call that forwards its caller's arguments says nothing that `musttail` does not.
        let (arguments, _) = self.parameters(Self::argument)?;
        let (mut attributes, result) = (self.attributes()?, Some(result).filter(|&result| result != self.void));
        let bundles = if self.at("[") { self.list("[", "]", Self::bundle)? } else { Vec::new() };
        let call = Call { loc, result, arguments, result_attrs, fast_math, bundles };

        let symbol = match callee {
            Some(Operand::Constant(id)) if let Form::Symbol(symbol) = self.constants[id].form => Some(symbol),
            _ => None,
        };
        if is_invoke && (intrinsic.is_some() || assembly.is_some()) {
            return Err(self.error_at(start, "the LLVM dialect cannot invoke an intrinsic or inline assembly"));
        }
        if let Some(name) = intrinsic {
            return self.intrinsic(name, call);
        }
        let mut instruction = match (assembly, callee) {
            (Some(assembly), _) => self.assembly_call(assembly, &call)?,
            (None, callee) => {
                let def = if is_invoke { llvm::Invoke::def() } else { llvm::Call::def() };
                let mut instruction = Instruction::new(def, loc, callee.as_slice(), result);
                self.push_arguments(&mut instruction, &call.arguments)?;
                self.set_callee(&mut instruction, signature, symbol, start)?;
                instruction
            }
        };
        self.finish_call(&mut instruction, &call);
        // A call does no more than its callee, unless a bundle adds to it.
        let known = symbol.and_then(|symbol| self.callable[symbol]).filter(|_| call.bundles.is_empty());
        attributes.extend(known.map(|(_, memory)| Attribute::Memory(memory)));
        let state = &mut instruction.state;
        set_function_attributes(ctx, state, attributes);
        set_declared(ctx, state, "CConv", llvm::CConvAttr::get(ctx, convention));
        let tail_name = if callee.is_some() { "TailCallKind" } else { "tail_call_kind" };
        set_declared(ctx, state, tail_name, llvm::TailCallAttr::get(ctx, tail));
        for keyword in ["to", "unwind"].into_iter().filter(|_| is_invoke) {
            self.expect(keyword)?;
            instruction.targets.push(self.target()?);
        }
        Ok(Some(instruction))
    }

    fn argument(&mut self) -> Result<Argument<'c>> {
        let start = self.token.start;
        if self.eat("metadata") {
            return Ok(Argument { start, value: self.field()?, attributes: Vec::new() });
        }
        let (ty, attributes) = (self.value_type()?, self.attributes()?);
        Ok(Argument { start, value: Field::Value(self.operand(ty)?), attributes })
    }

    fn bundle(&mut self) -> Result<(Name, Vec<Operand>)> {
        Ok((self.string()?, self.list("(", ")", Self::typed_operand)?))
    }

    pub(super) fn push_arguments(&self, instruction: &mut Instruction, arguments: &[Argument<'c>]) -> Result<()> {
        for argument in arguments {
            let Field::Value(operand) = argument.value else {
                return Err(self.error_at(argument.start, "the LLVM dialect cannot pass metadata to this callee"));
            };
            instruction.operands.push(operand);
        }
        Ok(())
    }

    /// Makes a call through its first operand a direct one, if that is a function whose type allows it.
    fn set_callee(
        &self,
        call: &mut Instruction,
        mut signature: Option<llvm::FuncType>,
        symbol: Option<usize>,
        start: usize,
    ) -> Result<()> {
        let ctx = self.ctx;
        let fits = |signature: llvm::FuncType| {
            let (params, arguments) = (signature.params(ctx), &call.operands[1..]);
            let has_all =
                arguments.len() == params.len() || signature.is_variadic(ctx) && arguments.len() > params.len();
            has_all
                && arguments.iter().zip(params).all(|(&argument, &param)| self.type_of(argument) == param)
                && signature.results(ctx) == &call.state.result_types[..]
        };
        if let Some(wrong) = signature.filter(|&signature| !fits(signature)) {
            return Err(self.error_at(start, format!("the arguments do not fit the type '{}'", wrong.0.display(ctx))));
        }
        if let Some((symbol, own)) = symbol.and_then(|symbol| Some((symbol, self.callable[symbol]?.0))) {
            if fits(own) {
                call.operands.remove(0);
                call.state.set_attr(ctx, "callee", ctx.symbol_ref(self.names[symbol]));
                signature = Some(own);
            } else {
                call.operands[0] = Operand::Callee(symbol);
            }
        }
        if let Some(variadic) = signature.filter(|signature| signature.is_variadic(ctx)) {
            call.state.set_attr(ctx, "var_callee_type", ctx.type_attr(variadic.0));
        }
        Ok(())
    }

    /// Adds the flags, the attributes of the arguments and the bundles, as far as the op has a place for them.
    pub(super) fn finish_call(&self, instruction: &mut Instruction, call: &Call<'c>) {
        let (ctx, state) = (self.ctx, &mut instruction.state);
        if !call.fast_math.is_empty() {
            set_declared(ctx, state, "fastmathFlags", llvm::FastMathAttr::get(ctx, call.fast_math));
        }
        if state.def.attr_index("arg_attrs").is_some() {
            let dictionary = |argument: &Argument<'c>| parameter_dictionary(ctx, &argument.attributes);
            set_signature(ctx, state, &call.arguments.iter().map(dictionary).collect::<Vec<_>>(), call.result_attrs);
        }
        let own = instruction.operands.len();
        if !call.bundles.is_empty() && state.def.attr_index("op_bundle_tags").is_some() {
            let (tags, sizes): (Vec<_>, Vec<_>) =
                call.bundles.iter().map(|(tag, values)| (Attr::from(*tag), values.len() as i64)).unzip();
            state.set_attr(ctx, "op_bundle_tags", ctx.array(&tags));
            state.set_attr(ctx, "op_bundle_sizes", I32Array::encode(ctx, &sizes));
            instruction.operands.extend(call.bundles.iter().flat_map(|(_, values)| values).copied());
        }
        if state.def.has_segments {
            state.segments.extend([own as u32, (instruction.operands.len() - own) as u32]);
        }
    }

    /// Reads what follows `asm`, up to the arguments.
    fn assembly(&mut self, loc: Loc) -> Result<Instruction> {
        let (ctx, mut assembly) = (self.ctx, Instruction::new(llvm::InlineAsm::def(), loc, &[], None));
        let state = &mut assembly.state;
        for (keyword, name) in [("sideeffect", "has_side_effects"), ("alignstack", "is_align_stack")] {
            if self.eat(keyword) {
                state.set_attr(ctx, name, Attr::UNIT);
            }
        }
        let dialect = if self.eat("inteldialect") { llvm::AsmDialect::Intel } else { llvm::AsmDialect::Att };
        state.set_attr(ctx, "asm_dialect", llvm::AsmDialect::encode(ctx, dialect));
        state.set_attr(ctx, "asm_string", self.string()?.into());
        self.expect(",")?;
        state.set_attr(ctx, "constraints", self.string()?.into());
        Ok(assembly)
    }

    fn assembly_call(&self, mut assembly: Instruction, call: &Call<'c>) -> Result<Instruction> {
        let ctx = self.ctx;
        self.push_arguments(&mut assembly, &call.arguments)?;
        assembly.state.result_types.push(call.result.unwrap_or(self.void));
        let elements = call.arguments.iter().map(|argument| find(&argument.attributes, "elementtype"));
        if elements.clone().any(|element| element.is_some()) {
            let dictionary = |element: Option<Attr>| ctx.dictionary(element.map(|ty| (ctx.name("elementtype"), ty)));
            assembly.state.set_attr(ctx, "operand_attrs", ctx.array(&elements.map(dictionary).collect::<Vec<_>>()));
        }
        Ok(assembly)
    }
}
