//! A pipeline as a function.

use std::rc::Rc;

use terrace_dialect_llvm::PointerType;
use terrace_dialects::{arith, func};
use terrace_ir::{self as ir, Builder, Diagnostic, Result};

use crate::Options;
use crate::embedded::Embedded;
use crate::lower::{Buffer, Fields, Lowering, Meaning, Number};
use crate::signature::{Argument, Facts};
use crate::tree::{Function, Module};

/// What the caller gives for an argument.
pub(crate) enum Given {
    Scalar(Number),
    Buffer(Rc<Buffer>),
}

pub(crate) struct Pipeline<'m> {
    module: &'m Module,
    pub function: &'m Function,
    pub facts: Facts<'m>,
    pub arguments: Vec<Argument<'m>>,
    embedded: Vec<(&'m str, Embedded)>,
}

impl<'m> Pipeline<'m> {
    /// Works out the signature, and adds the embedded buffers to the module.
    pub fn new(module: &'m Module, function: &'m Function, options: &Options, b: &mut Builder<'_>) -> Result<Self> {
        let facts = Facts::of(module, function);
        let arguments = facts.arguments(function, &options.parameters)?;
        let mut embedded = Vec::new();
        for (name, loc) in module.buffers.iter().filter(|(name, _)| facts.uses_buffer(name)) {
            let contents = options.buffers.iter().rfind(|(given, _)| given == name).map(|(_, contents)| contents);
            let symbol = format!("{}.{name}", function.name);
            embedded.push((&**name, Embedded::define((name, *loc), symbol, contents, &facts, b)?));
        }
        Ok(Self { module, function, facts, arguments, embedded })
    }

    /// Adds the function to the module, and returns the warnings.
    pub fn define(&self, takes_c_buffers: bool, b: &mut Builder<'_>) -> Result<Vec<Diagnostic>> {
        let ctx = b.ctx;
        let type_of = |argument: &Argument<'_>| match argument.ty.rank {
            Some(_) if takes_c_buffers => PointerType::opaque(ctx),
            _ => self.facts.type_in_ir(ctx, argument),
        };
        let results = Vec::from_iter(takes_c_buffers.then_some(ir::Type::I32));
        let ty = ctx.function_type(&Vec::from_iter(self.arguments.iter().map(type_of)), &results);
        let mut outcome = Ok(Vec::new());
        func::Func::define(b, &self.function.name, ty, |b, values| {
            let give = |(argument, &value): (&Argument<'_>, _)| match (argument.ty.element, argument.ty.rank) {
                (ty, None) => Given::Scalar(Number { value, ty }),
                (element, Some(rank)) if takes_c_buffers => {
                    Given::Buffer(Buffer { element, rank, fields: Fields::Pointer(value) }.into())
                }
                (element, Some(_)) => Given::Buffer(Buffer::of_memref(value, element, b).into()),
            };
            outcome = self.lower(&Vec::from_iter(self.arguments.iter().zip(values).map(give)), b);
            let success = Vec::from_iter(results.iter().map(|&ty| arith::Constant::zero(b, ty)));
            func::Return::build(b, &success);
        });
        outcome
    }

    /// Builds the body for these arguments, in a function's first block.
    pub fn lower(&self, given: &[Given], b: &mut Builder<'_>) -> Result<Vec<Diagnostic>> {
        let embedded = Vec::from_iter(self.embedded.iter().map(|(_, global)| Given::Buffer(global.buffer(b).into())));
        let names =
            self.arguments.iter().map(|argument| argument.name).chain(self.embedded.iter().map(|(name, _)| *name));
        let names = Vec::from_iter(names.map(|name| (name, format!("{name}.buffer"))));
        let mut lowering = Lowering::new(self.module, b);
        for ((name, buffer_name), given) in names.iter().zip(given.iter().chain(&embedded)) {
            match given {
                Given::Scalar(number) => lowering.define_scalar(name, *number),
                Given::Buffer(buffer) => lowering.define(buffer_name, Meaning::Buffer(buffer.clone())),
            }
        }
        lowering.stmts(&self.function.body)?;
        Ok(lowering.warnings)
    }
}
