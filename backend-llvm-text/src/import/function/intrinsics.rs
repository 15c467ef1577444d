//! Calls of intrinsics. Each op's [`Intrinsic`] interface says which of the arguments are its attributes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use terrace_dialect_llvm::intr::{self, Intrinsic};
use terrace_dialect_llvm::{self as llvm, FloatExceptions, RoundingMode};
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::super::attributes::find;
use super::super::constants::Constant;
use super::super::metadata::Field;
use super::calls::{Argument, Call};
use super::{Instruction, Operand};

static OPS: LazyLock<FxHashMap<&str, (&OpDef, &Intrinsic)>> = LazyLock::new(|| {
    let intrinsics = llvm::DIALECT.all_ops().filter_map(|def| Some((def, def.interface::<Intrinsic>()?)));
    intrinsics.map(|(def, intrinsic)| (intrinsic.name(def), (def, intrinsic))).collect()
});

/// An intrinsic's name without `llvm.` and the types at its end.
fn stem(name: &str) -> Option<&str> {
    let name = name.strip_prefix("llvm.")?;
    let is_type = |rest: &str| {
        let is_sized =
            |kind| rest.strip_prefix(kind).is_some_and(|size| size.starts_with(|c: char| c.is_ascii_digit()));
        ["i", "f", "p", "v", "a", "bf", "nxv", "ppcf"].into_iter().any(is_sized)
            || rest.starts_with("s_")
            || rest.starts_with("sl_")
    };
    Some(name.match_indices('.').find(|&(dot, _)| is_type(&name[dot + 1..])).map_or(name, |(dot, _)| &name[..dot]))
}

fn op_for(stem: &str) -> Option<(&'static OpDef, &'static Intrinsic)> {
    // Some have stopped being experimental.
    OPS.get(stem).or_else(|| OPS.get(stem.strip_prefix("experimental.")?)).copied()
}

/// Whether calls of the function become something other than a call by name.
pub(super) fn is_known(name: &str) -> bool {
    stem(name).is_some_and(|stem| stem.starts_with("dbg.") || op_for(stem).is_some())
}

impl<'c> Importer<'c> {
    /// None for a call that leaves no op.
    pub(super) fn intrinsic(&mut self, name: Name, mut call: Call<'c>) -> Result<Option<Instruction>> {
        let (ctx, stem) = (self.ctx, stem(name.as_str(self.ctx)).unwrap_or_default());
        if let Some(kind) = stem.strip_prefix("dbg.") {
            let fields: Vec<_> = call.arguments.iter().map(|argument| argument.value).collect();
            return Ok(self.debug_instruction(kind, &fields, call.loc));
        }
        let Some((def, intrinsic)) = op_for(stem) else {
            let mut instruction = Instruction::new(llvm::CallIntrinsic::def(), call.loc, &[], call.result);
            instruction.state.set_attr(ctx, "intrin", name.into());
            self.push_arguments(&mut instruction, &call.arguments)?;
            self.finish_call(&mut instruction, &call);
            return Ok(Some(instruction));
        };
        let count = def.operands.iter().filter(|operand| operand.name != "op_bundle_operands").count();
        let (first, wanted) = (intrinsic.immediates_at.unwrap_or(count), count + intrinsic.immediates.len());
        self.normalize(def, intrinsic, &mut call.arguments, wanted);
        if call.arguments.len() != wanted {
            let (name, found) = (name.as_str(ctx), call.arguments.len());
            return Err(Diagnostic::error(
                call.loc,
                format!("'{name}' takes {}, not {found}", plural(wanted, "argument")),
            ));
        }
        let result = call.result.or((!def.results.is_empty()).then_some(self.void));
        let mut instruction = Instruction::new(def, call.loc, &[], result);
        let immediates: Vec<_> = call.arguments.drain(first..first + intrinsic.immediates.len()).collect();
        for (name, argument) in intrinsic.immediates.iter().zip(immediates) {
            let wrong =
                |this: &Self| this.error_at(argument.start, format!("this is no constant that '{name}' can be"));
            let value = self.immediate(name, argument.value).ok_or_else(|| wrong(self))?;
            instruction.state.set_attr(ctx, name, value);
        }
        self.push_arguments(&mut instruction, &call.arguments)?;
        self.finish_call(&mut instruction, &call);
        Ok(Some(instruction))
    }

    /// Evens out the arguments that differ between versions of LLVM.
    fn normalize(&mut self, def: &OpDef, intrinsic: &Intrinsic, arguments: &mut Vec<Argument<'c>>, wanted: usize) {
        let ctx = self.ctx;
        if arguments.len() == 2 && (def == intr::LifetimeStart::def() || def == intr::LifetimeEnd::def()) {
            arguments.remove(0);
        }
        // Since LLVM 22 the alignment of a masked access is an attribute of the pointer before it.
        if let (["alignment"], Some(position)) = (intrinsic.immediates, intrinsic.immediates_at)
            && arguments.len() + 1 == wanted
        {
            let Argument { start, ref attributes, .. } = arguments[position - 1];
            let alignment = find(attributes, "align").and_then(|bytes| bytes.as_i64(ctx)).unwrap_or(1);
            let value = Field::Value(Operand::Constant(self.constants.add(Constant::small(ctx, Type::I32, alignment))));
            arguments.insert(position, Argument { start, value, attributes: Vec::new() });
        }
    }

    fn immediate(&mut self, name: &str, value: Field<'c>) -> Option<Attr> {
        let ctx = self.ctx;
        match (name, value) {
            (_, Field::Value(Operand::Constant(constant))) => self.constants[constant].to_attr(ctx),
            ("roundingmode", Field::Text(text)) => {
                Some(RoundingMode::encode(ctx, RoundingMode::from_keyword(text.as_str(ctx).strip_prefix("round.")?)?))
            }
            ("fpExceptionBehavior", Field::Text(text)) => {
                let behavior = FloatExceptions::from_keyword(text.as_str(ctx).strip_prefix("fpexcept.")?)?;
                Some(FloatExceptions::encode(ctx, behavior))
            }
            ("scope", list) => self.alias_scopes(list)?.as_array(ctx)?.first().copied(),
            _ => None,
        }
    }
}
