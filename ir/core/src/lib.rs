//! Terrace's IR: storage, types, attributes, syntax and the verifier.
//!
//! A [`Context`] holds what is shared and immutable: dialects, types, attributes and source text. A [`Body`] holds
//! the ops under one isolated-from-above op. Dialects are declared with [`ops!`], [`types!`] and [`attrs!`].

// The declaration macros name this crate by its path, and the builtin dialect uses them.
extern crate self as terrace_ir;

pub mod affine;
mod attrs;
mod body;
mod builder;
pub mod builtin;
mod context;
pub mod decl;
mod diagnostic;
mod dominance;
pub mod function;
pub mod interfaces;
mod intern;
mod num;
pub mod parallel;
mod parse;
mod print;
mod replace;
mod source;
mod source_reader;
mod sub_elements;
mod symbols;
mod types;
mod verify;

pub use attrs::{Attr, AttrKind, Blob, DenseArray, DenseElements, Location, Name, Resource, Strided, Text};
pub use body::{Analysis, Block, Body, Op, OpState, Region, Results, Use, Value, ValueDef, ValueMap};
pub use builder::{Builder, InsertPoint};
pub use context::Context;
pub use diagnostic::{Diagnostic, Result, Severity, closest_match, describe_character, plural};
pub use dominance::{Dominance, DominatorTree, DominatorTrees};
pub use num::{ApInt, Float, FloatKind};
pub use parse::{Argument, OperandRef, ParseOptions, ParsedFields, Parser, parse, parse_attr, parse_range, parse_type};
pub use print::{PrintOptions, Printer, RegionStyle, print, print_to, print_unverified};
pub use replace::Replacer;
pub use source::{Loc, Position, SourceId};
pub use sub_elements::SubElement;
pub use symbols::{SymbolTable, Symbols, symbol_name};
/// One declaration gives an op its parser, printer, verifier, builder and accessors.
///
/// ```
/// use terrace_ir::decl::prelude::*;
///
/// static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::new("toy") };
///
/// ops! {
///     /// Throws a die.
///     Roll = "toy.roll" {
///         results: { result: INT_LIKE },
///         attrs: { sides: I64Attr = 6 },
///         format: "{ sides $sides}%attrs : %type(result)",
///     }
/// }
///
/// fn main() -> Result<()> {
///     let mut ctx = Context::new();
///     ctx.register(&DIALECT);
///     let read = |text| terrace_ir::parse(&ctx, ctx.add_source("toy.mlir", text), Default::default());
///     let module = read("%0 = toy.roll sides 20 : i32")?;
///     let roll = module.cast::<Roll>(module.nested_ops(module.root())[0]).unwrap();
///     assert_eq!(roll.sides(&ctx, &module), 20);
///     assert!(terrace_ir::verify(&ctx, &read("%0 = toy.roll : f32")?).is_err());
///     Ok(())
/// }
/// ```
#[doc(inline)]
pub use terrace_ir_macros::ops;
pub use terrace_ir_macros::{attrs, types};
pub use types::{DYNAMIC, Dims, FunctionType, MemRefType, Signedness, TensorType, Type, TypeKind, VectorType};
pub use verify::verify;

/// How deeply regions, types, attributes and affine expressions may nest in parsed text.
pub const MAX_NESTING: u32 = 2048;

/// The most dimensions of a vector, a tensor or a memref in parsed text.
pub const MAX_RANK: usize = 2048;

/// The widest integer type, in bits.
pub const MAX_INT_WIDTH: u32 = (1 << 24) - 1;
