//! Calls, and the addresses of symbols.

use terrace_dialect_llvm as llvm;
use terrace_ir::function::dictionary_at;
use terrace_ir::{Attr, Body, Type};

use super::Module;
use super::function::{Leaves, Site, Translator};
use super::types::Refusal;
use crate::abi::{Callee, Family, Passing, Prototype};
use crate::data::Address;
use crate::legalize::{IntOp, Legal, Shape};

/// At their second return, the registers and spill slots that Cranelift counts on would hold other values.
const RETURN_TWICE: [&str; 6] = ["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext"];

/// C's variadic printers and how many parameters they name. Programs declare them in other ways too, which a machine
/// with argument registers forgives.
const PRINTERS: [(&str, usize); 4] = [("printf", 1), ("fprintf", 2), ("sprintf", 2), ("snprintf", 3)];

impl Module<'_> {
    pub(super) fn prototype_of(&self, body: &Body, func: llvm::Func) -> Result<Prototype, Refusal> {
        let (inputs, results) = func.signature(self.ctx, body);
        let attribute =
            |list: &str, index, name: &str| dictionary_at(self.ctx, body, func.0, list, index)?.entry(self.ctx, name);
        let named = func.function_type(self.ctx, body).is_variadic(self.ctx).then_some(inputs.len());
        self.prototype(inputs, results, named, &attribute)
    }

    #[cfg(feature = "wasm")]
    pub fn signature_of(&self, name: &str) -> Option<cranelift_codegen::ir::Signature> {
        let (body, root) = self.body.open(*self.by_name.get(name)?);
        Some(self.prototype_of(body, body.cast(root)?).ok()?.signature(&self.target).ok()?.0)
    }

    /// `attribute` finds an entry of `arg_attrs` or `res_attrs` by its index and name.
    fn prototype(
        &self,
        inputs: &[Type],
        results: &[Type],
        variadic: Option<usize>,
        attribute: &dyn Fn(&str, usize, &str) -> Option<Attr>,
    ) -> Result<Prototype, Refusal> {
        let parameters = inputs.iter().enumerate().map(|(index, &ty)| {
            let has = |name| attribute("arg_attrs", index, name);
            let passing = match has("llvm.byval").and_then(|copied| copied.as_type(self.ctx)) {
                Some(copied) => Passing::ByValue(self.types.check_size(copied)?),
                None if has("llvm.sret").is_some() => Passing::ResultPointer,
                None => Passing::Direct { signed: has("llvm.signext").is_some() },
            };
            Ok((self.types.layout(ty)?, passing))
        });
        Ok(Prototype {
            parameters: parameters.collect::<Result<_, Refusal>>()?,
            result: results.first().map(|&ty| self.types.layout(ty)).transpose()?.unwrap_or_default(),
            signed_result: attribute("res_attrs", 0, "llvm.signext").is_some(),
            variadic,
        })
    }
}

impl Translator<'_> {
    pub(super) fn address(&self, address: &Address) -> Legal {
        let e = &self.emitter;
        e.legal(Shape::I64, [e.offset(e.symbol_address(&address.symbol), address.offset)])
    }

    pub(super) fn address_of(&self, name: &str) -> Result<Legal, Refusal> {
        let (module, e) = (self.module, &self.emitter);
        let address = module.address_of(name);
        let global = module.by_name.get(&address.symbol[..]).and_then(|&op| module.body.cast::<llvm::Global>(op));
        let Some(global) = global.filter(|global| global.thread_local(self.ctx, module.body)) else {
            return Ok(self.address(&address));
        };
        if !module.is_defined(global.0) {
            return Err("names a library's thread-local variable, which the Cranelift back end cannot reach".into());
        }
        let copy = e.call_scalar("terrace_thread_local", &[self.address(&Address::of(&address.symbol))], Shape::I64);
        Ok(e.binary_with(IntOp::Add, copy, address.offset))
    }

    pub(super) fn call(&self, call: llvm::Call) -> Result<Leaves, Refusal> {
        let (ctx, body, module, e) = (self.ctx, self.body, self.module, &self.emitter);
        let address = call.callee(ctx, body).map(|name| module.address_of(name.as_str(ctx)));
        let declared = address.as_ref().and_then(|address| module.by_name.get(&address.symbol[..]).copied());
        let local = declared.is_some_and(|op| module.is_defined(op));
        if let Some(address) = address.as_ref().filter(|address| !local && RETURN_TWICE.contains(&&address.symbol[..]))
        {
            return Err(format!(
                "calls '{}', which returns twice; the Cranelift back end cannot allow for that",
                address.symbol
            ));
        }
        let callee = match &address {
            Some(address) if address.offset == 0 => Callee::Named { name: &address.symbol, local },
            Some(address) => Callee::Address(e.register(self.address(address))),
            None => Callee::Address(e.register(self.leaves(body.operand(call.0, 0))[0])),
        };

        let arguments = call.arguments(body);
        let (inputs, results) = (body.types_of(arguments), body.result_types(call.0));
        if let Some(ty) = inputs.iter().chain(&results).find(|&&ty| !local && module.types.is_long_float(ty)) {
            return Err(format!("passes '{}' to or from C, which the Cranelift back end cannot do", ty.display(ctx)));
        }
        // The call and the callee may each have the attributes.
        let attribute = |list: &str, index, name: &str| {
            let on = |body, op| dictionary_at(ctx, body, op, list, index)?.entry(ctx, name);
            on(body, call.0).or_else(|| on(module.body, declared?))
        };
        let func = declared.and_then(|op| module.body.cast::<llvm::Func>(op));
        let callee_type = call.var_callee_type(ctx, body).or(func.map(|func| func.function_type(ctx, module.body)));
        let named = callee_type.filter(|ty| ty.is_variadic(ctx)).map(|ty| ty.params(ctx).len());
        let printer = PRINTERS
            .iter()
            .find(|(name, _)| matches!(callee, Callee::Named { name: called, local: false } if called == *name));
        let named = printer
            .filter(|_| module.target.family == Family::Wasm)
            .map(|&(_, named)| named.min(inputs.len()))
            .or(named);
        let prototype = module.prototype(&inputs, &results, named, &attribute)?;
        let arguments: Vec<&[Legal]> = arguments.iter().map(|&argument| self.leaves(argument)).collect();
        Ok(prototype.call(e, &module.target, callee, &arguments)?.into())
    }

    /// An intrinsic by its name in LLVM, which ends with the types that it is used with.
    pub(super) fn call_intrinsic(&self, call: llvm::CallIntrinsic, site: Site<'_>) -> Result<Leaves, Refusal> {
        let full_name = call.intrin(self.ctx, self.body).as_str(self.ctx);
        let refusal = || format!("calls '{full_name}', which the Cranelift back end does not have with these operands");
        let is_type = |part: &str| {
            part.trim_start_matches("bf").trim_start_matches(['i', 'f', 'p', 'v']).starts_with(char::is_numeric)
        };
        let parts: Vec<&str> = full_name.split('.').skip(1).take_while(|part| !is_type(part)).collect();
        let name = parts.join(".");
        let operands = &site.operands[..call.args(self.body).iter().map(|&argument| self.leaves(argument).len()).sum()];
        let site = Site { operands, ..site };
        if !super::signatures::fits(&name, site) {
            return Err(refusal());
        }
        let leaves = self.intrinsic(&name, site)?.ok_or_else(refusal)?;
        let is_as_declared = leaves.iter().map(|leaf| leaf.shape).eq(site.results.iter().map(|&(_, shape)| shape));
        if is_as_declared { Ok(leaves) } else { Err(refusal()) }
    }
}
