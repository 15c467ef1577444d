//! A function's parameters and results as they are written, which lowering loses.

use std::fmt;

use terrace_ir::decl::Effect;
use terrace_ir::interfaces::{DestinationStyle, Function};
use terrace_ir::{Attr, Body, Context, DYNAMIC, Loc, Op, Result, Strided, Type, Value, function};

use super::Element;
use crate::entry::{WRITABLE, is_writable};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Scalar,
    /// Without a layout it is row-major.
    Ranked {
        sizes: Vec<i64>,
        layout: Option<Strided>,
    },
    Unranked,
}

/// A parameter or a result of a compiled function. It displays as its type.
#[derive(Clone, Debug)]
pub struct Port {
    text: String,
    element: Element,
    takes_either_sign: bool,
    pub(crate) form: Form,
    /// Whether the function is seen to write to it.
    pub(crate) is_written: bool,
    pub(crate) loc: Loc,
}

impl Port {
    pub(crate) fn of(ctx: &Context, ty: Type, loc: Loc) -> Option<Self> {
        let is_array = ty.is_memref(ctx) || ty.is_tensor(ctx);
        let (element, takes_either_sign) = Element::of(ctx, if is_array { ty.element(ctx)? } else { ty })?;
        let form = match (ty.shape(ctx), ty.as_memref(ctx).filter(|memref| memref.layout.is_some())) {
            _ if !is_array => Some(Form::Scalar).filter(|_| !matches!(element, Element::Complex(_)))?,
            (Some(sizes), Some(memref)) => Form::Ranked { sizes: sizes.into(), layout: Some(memref.strided(ctx)?) },
            (Some(sizes), None) => Form::Ranked { sizes: sizes.into(), layout: None },
            (None, _) => Form::Unranked,
        };
        Some(Self { text: ty.display(ctx), element, takes_either_sign, form, is_written: false, loc })
    }

    /// Its type, or that of its elements. A signless integer counts as signed.
    pub fn element(&self) -> Element {
        self.element
    }

    /// Whether it is a memref or a tensor.
    pub fn is_array(&self) -> bool {
        self.form != Form::Scalar
    }

    /// Its number of dimensions: 0 for a scalar, and None if its type leaves that open.
    pub fn rank(&self) -> Option<usize> {
        match &self.form {
            Form::Scalar => Some(0),
            Form::Ranked { sizes, .. } => Some(sizes.len()),
            Form::Unranked => None,
        }
    }

    /// Whether its layout says that the first index, and not the last, steps through neighbouring elements.
    pub fn is_column_major(&self) -> bool {
        matches!(&self.form, Form::Ranked { layout: Some(Strided { strides, .. }), .. } if matches!(strides[..], [1, .., last] if last != 1))
    }

    /// Whether it can be given or received as this element.
    pub fn takes(&self, element: Element) -> bool {
        element == self.element
            || (self.takes_either_sign && matches!(element, Element::UInt(bits) if Element::Int(bits) == self.element))
    }

    /// Whether its type allows these sizes.
    pub(crate) fn takes_sizes(&self, given: impl ExactSizeIterator<Item = i64>) -> bool {
        let fits = |(size, &wanted)| wanted == DYNAMIC || size == wanted;
        self.rank().is_none_or(|rank| rank == given.len())
            && !matches!(&self.form, Form::Ranked { sizes, .. } if !given.zip(sizes).all(fits))
    }

    /// The words that it is passed in.
    pub(crate) fn words(&self) -> usize {
        match &self.form {
            Form::Scalar => 1,
            Form::Ranked { sizes, .. } => 3 + 2 * sizes.len(),
            Form::Unranked => 2,
        }
    }

    pub(crate) fn word_count(ports: &[Self]) -> usize {
        ports.iter().map(Self::words).sum()
    }

    pub(crate) fn list(ports: &[Self]) -> String {
        format!("({})", Vec::from_iter(ports.iter().map(|port| &port.text[..])).join(", "))
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub(crate) struct Signature {
    pub loc: Loc,
    pub parameters: Vec<Port>,
    pub results: Vec<Port>,
}

impl Signature {
    pub fn of(ctx: &Context, module: &Body, op: Op) -> Result<Self> {
        let (loc, function) = (module.loc(op), module.def(op).interface::<Function>());
        let (inputs, results) = function.map(|function| (function.signature)(ctx, module, op)).unwrap_or_default();
        let port = |&ty: &Type| {
            let help = "it can pass integers and floats of 1 to 64 bits, and tensors and strided memrefs of them";
            let problem = || format!("has the type '{}', which Rust cannot pass", ty.display(ctx));
            Port::of(ctx, ty, loc).ok_or_else(|| module.error(op, problem()).with_help(help))
        };
        let [parameters, results] = [inputs, results].map(|types| types.iter().map(port).collect::<Result<_>>());
        Ok(Self { loc, parameters: parameters?, results: results? })
    }

    /// Makes a defined function fit to be called from Rust: public, and unable to write to tensors that it borrows.
    pub fn export(ctx: &Context, module: &mut Body, op: Op) -> Result<Self> {
        let mut signature = Self::of(ctx, module, op)?;
        let (body, root) = module.open(op);
        let arguments = body.entry_block(body.regions(root)[0]).map_or(&[][..], |entry| body.arguments(entry));
        let mut borrowed = Vec::new();
        for (index, (port, &argument)) in signature.parameters.iter_mut().zip(arguments).enumerate() {
            let (ty, is_writable) = (body.type_of(argument), is_writable(ctx, body, root, index));
            port.is_written =
                if ty.is_tensor(ctx) { is_writable } else { ty.is_memref(ctx) && is_written(body, argument) };
            port.loc = Some(body.value_loc(argument)).filter(|&loc| loc != Loc::UNKNOWN).unwrap_or(port.loc);
            borrowed.extend((ty.is_tensor(ctx) && !is_writable).then_some(index));
        }
        borrowed.into_iter().for_each(|index| set_argument_attr(ctx, module, op, index, WRITABLE, Attr::FALSE));
        module.set_attr(ctx, op, "sym_visibility", None);
        Ok(signature)
    }
}

/// Whether an op writes to this very value. A write through a view or in a callee is not seen.
fn is_written(body: &Body, memref: Value) -> bool {
    body.uses(memref).any(|at| {
        let def = body.def(at.op);
        let writes = |effect: &Effect| matches!(*effect, Effect::Write(Some(field)) if body.field_values(at.op, field).contains(&memref));
        def.effects.iter().any(writes) || def.interface::<DestinationStyle>().is_some_and(|style| (style.inits)(body, at.op).contains(&at.index))
    })
}

pub(crate) fn set_argument_attr(ctx: &Context, module: &mut Body, op: Op, index: usize, name: &str, value: Attr) {
    let count =
        module.def(op).interface::<Function>().map_or(0, |function| (function.signature)(ctx, module, op).0.len());
    let dictionary = |at: usize| {
        let old = function::dictionary_at(ctx, module, op, "arg_attrs", at);
        if at == index { ctx.with_entry(old, name, Some(value)) } else { old }.unwrap_or_else(|| ctx.dictionary([]))
    };
    let all = ctx.array(&Vec::from_iter((0..count).map(dictionary)));
    module.set_attr(ctx, op, "arg_attrs", Some(all));
}
