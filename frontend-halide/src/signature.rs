//! The types of a pipeline's arguments. The file does not list them, so they are read from its checks and uses.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{self as ir, Context, DYNAMIC, Diagnostic, Loc, Result, Strided, bail};

use crate::Type;
use crate::tree::{BinaryOp, Expr, ExprKind, Function, Module, Node, StmtKind, walk};

/// More than any pipeline has.
const MAX_RANK: usize = 64;

/// The type of a pipeline's argument. It displays as `float32`, or as `uint8[2]` for a buffer of two dimensions.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ArgumentType {
    /// The type of the scalar, or of the buffer's elements.
    pub element: Type,
    /// None for a scalar.
    pub rank: Option<usize>,
}

impl ArgumentType {
    /// Reads it as it displays, with any name that [`Type::from_name`] takes.
    pub fn from_name(name: &str) -> Option<Self> {
        let (element, rank) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            Some((element, rank)) => (element, Some(rank.parse().ok().filter(|&rank| rank <= MAX_RANK)?)),
            None => (name, None),
        };
        Some(Self { element: Type::from_name(element).filter(|ty| ty.lanes == 1)?, rank })
    }
}

impl fmt::Display for ArgumentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.element.fmt(f)?;
        self.rank.map_or(Ok(()), |rank| write!(f, "[{rank}]"))
    }
}

pub(crate) struct Argument<'m> {
    pub name: &'m str,
    pub loc: Loc,
    pub ty: ArgumentType,
}

/// What a pipeline's text shows of the names that come from outside.
#[derive(Default)]
pub(crate) struct Facts<'m> {
    /// Each variable's first use.
    uses: FxHashMap<&'m str, Type>,
    /// The buffers' types, as bounds queries report them.
    queried: FxHashMap<&'m str, ArgumentType>,
    /// The constants that assertions require of variables such as `input.stride.0`.
    required: FxHashMap<&'m str, i64>,
    stored: FxHashSet<&'m str>,
}

impl<'m> Facts<'m> {
    pub fn of(module: &'m Module, function: &'m Function) -> Self {
        let mut facts = Self::default();
        walk(&function.body, &mut |node| facts.note(node));
        for function in &module.functions {
            walk(&function.body, &mut |node| {
                if let Node::Stmt(stmt) = node
                    && let StmtKind::Store { buffer, .. } = &stmt.kind
                {
                    facts.stored.insert(buffer);
                }
            });
        }
        facts
    }

    fn note(&mut self, node: Node<'m>) {
        match node {
            Node::Stmt(stmt) => {
                if let StmtKind::Assert { condition, error } = &stmt.kind
                    && let Some((error, _)) = error.as_call()
                    && ["bad_type", "bad_dimensions", "constraint_violated"].iter().any(|end| error.ends_with(end))
                    && let ExprKind::Binary(BinaryOp::Eq, sides) = &condition.kind
                    && let (Some(name), Some(value)) = (sides[0].as_variable(), sides[1].as_int())
                {
                    self.required.insert(name, value as i64);
                }
            }
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Variable { name, ty } => _ = self.uses.entry(name).or_insert(ty.unwrap_or(Type::I32)),
                ExprKind::Call { name, arguments, .. } if name == "_halide_buffer_init" => {
                    self.queried.extend(queried_type(arguments));
                }
                _ => {}
            },
        }
    }

    /// The value that a field of a buffer must have, such as `stride.0`.
    pub fn required(&self, buffer: &str, field: &str) -> Option<i64> {
        self.required.get(&*format!("{buffer}.{field}")).copied()
    }

    pub fn is_output(&self, buffer: &str) -> bool {
        self.stored.contains(buffer)
    }

    pub fn answers_queries(&self) -> bool {
        !self.queried.is_empty()
    }

    pub fn uses_buffer(&self, name: &str) -> bool {
        self.uses.contains_key(&*format!("{name}.buffer"))
    }

    pub fn type_of(&self, name: &str) -> Option<ArgumentType> {
        if !self.uses_buffer(name) {
            let implicit = (name == "__user_context").then_some(Type::HANDLE);
            return Some(ArgumentType { element: self.uses.get(name).copied().or(implicit)?, rank: None });
        }
        let checked = || buffer_type(self.required(name, "type")?, self.required(name, "dimensions")?);
        checked().or_else(|| self.queried.get(name).copied())
    }

    /// The function's arguments, with the types that the file shows or else those that the user gave.
    pub fn arguments(&self, function: &'m Function, given: &[(String, ArgumentType)]) -> Result<Vec<Argument<'m>>> {
        let argument = |&(ref name, loc): &'m (String, Loc)| {
            let given = given.iter().rfind(|(other, _)| other == name).map(|&(_, ty)| ty);
            match (self.type_of(name), given) {
                (Some(shown), Some(given)) if shown != given => {
                    bail!(loc, "'{name}' is given the type '{given}', but the pipeline uses it as '{shown}'")
                }
                (Some(ty), _) | (_, Some(ty)) => Ok(Argument { name, loc, ty }),
                (None, None) => Err(Diagnostic::error(loc, format!("nothing in the file shows the type of '{name}'"))
                    .with_help(format!(
                        "give it with '--halide-param {name}:TYPE': 'float32', say, or 'uint8[2]' for a buffer"
                    ))),
            }
        };
        function.arguments.iter().map(argument).collect()
    }

    /// A buffer is a memref with its dimensions reversed. Its strides are free, unless the innermost must be 1.
    pub fn type_in_ir(&self, ctx: &Context, argument: &Argument<'_>) -> ir::Type {
        let element = argument.ty.element.in_ir(ctx);
        let Some(rank) = argument.ty.rank else { return element };
        let is_dense = self.required(argument.name, "stride.0") == Some(1);
        let strides = (0..rank).rev().map(|dim| if dim == 0 && is_dense { 1 } else { DYNAMIC }).collect();
        ctx.memref_type(&vec![DYNAMIC; rank], element, Some(ctx.strided(Strided { offset: DYNAMIC, strides })), None)
    }
}

fn buffer_type(code: i64, rank: i64) -> Option<ArgumentType> {
    let element = Type::from_code(code.try_into().ok()?).filter(|ty| ty.lanes == 1)?;
    Some(ArgumentType { element, rank: Some(rank.try_into().ok().filter(|&rank| rank <= MAX_RANK)?) })
}

fn queried_type(arguments: &[Expr]) -> Option<(&str, ArgumentType)> {
    let [buffer, _, _, _, _, kind, bits, rank, ..] = arguments else { return None };
    let code = kind.as_int()? | bits.as_int()? << 8 | 1 << 16;
    Some((buffer.as_variable()?.strip_suffix(".buffer")?, buffer_type(code as i64, rank.as_int()? as i64)?))
}
