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
mod sub_elements;
mod symbols;
mod types;
mod verify;

pub use attrs::{Attr, AttrKind, Blob, DenseArray, DenseElements, Location, Name, Resource, Strided, Text};
pub use body::{Analysis, Block, Body, Op, OpState, Region, Results, Use, Value, ValueDef, ValueMap};
pub use builder::{Builder, InsertPoint};
pub use context::Context;
pub use diagnostic::{Diagnostic, Result, Severity, closest_match, plural};
pub use dominance::{Dominance, DominatorTree, DominatorTrees};
pub use num::{ApInt, Float, FloatKind};
pub use parse::{Argument, OperandRef, ParseOptions, ParsedFields, Parser, parse, parse_attr, parse_range, parse_type};
pub use print::{PrintOptions, Printer, RegionStyle, print, print_to, print_unverified};
pub use replace::Replacer;
pub use source::{Loc, Position, SourceId};
pub use sub_elements::SubElement;
pub use symbols::{SymbolTable, Symbols, symbol_name};
pub use terrace_ir_macros::{attrs, ops, types};
pub use types::{DYNAMIC, Dims, FunctionType, MemRefType, Signedness, TensorType, Type, TypeKind, VectorType};
pub use verify::verify;

/// How deeply regions, types, attributes and affine expressions may nest in parsed text.
pub const MAX_NESTING: u32 = 2048;

/// The widest integer type, in bits.
pub const MAX_INT_WIDTH: u32 = (1 << 24) - 1;
