//! Turns a pipeline's tree into ops.

mod allocations;
mod branches;
mod buffers;
mod c_buffers;
mod calls;
mod elementary;
mod exprs;
mod fixed_point;
mod interior;
mod intrinsics;
mod linear;
mod literals;
mod memory;
mod messages;
mod number;
mod parallel;
mod stmts;
mod vectors;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use terrace_ir::{Block, Builder, Diagnostic, InsertPoint, Loc, Result, Value};

pub(crate) use self::buffers::{Buffer, Dimension, Fields};
pub(crate) use self::linear::Linear;
pub(crate) use self::number::Number;
use self::{interior::Interior, memory::Storage, parallel::Task};
use crate::Type;
use crate::tree::{Function, Module};

/// What an expression gives. Much of Halide's plumbing exists only while compiling.
#[derive(Clone)]
pub(crate) enum Meaning {
    Number(Number),
    /// An `int32` that depends on no pixel.
    Index(Linear),
    /// A vector of such: these, one after the other.
    Ramps(Vec<Ramp>),
    /// A literal of 16 bits in so many lanes. What it meets says whether it is a `bfloat16`.
    Half(f64, u32),
    /// A pointer to elements.
    Storage(Storage),
    /// A `halide_buffer_t`.
    Buffer(Rc<Buffer>),
    Struct(Rc<[Meaning]>),
    /// A value that is only passed on, such as a message or a mutex.
    Opaque,
}

#[derive(Clone)]
pub(crate) struct Ramp {
    base: Linear,
    stride: Linear,
    lanes: u32,
}

pub(crate) struct Lowering<'m, 'a, 'b> {
    pub b: &'a mut Builder<'b>,
    pub warnings: Vec<Diagnostic>,
    /// The bodies of parallel loops that have not been placed yet.
    closures: FxHashMap<&'m str, &'m Function>,
    names: FxHashMap<&'m str, Meaning>,
    /// What each definition in scope has hidden.
    hidden: Vec<(&'m str, Option<Meaning>)>,
    /// The function's body, and then that of each parallel loop around the builder.
    tasks: Vec<Task>,
    /// The buffers that the `atomic` statement around the builder stores to.
    atomic: Vec<&'m str>,
    /// The lanes for which a branch of a vector's `if_then_else` is being evaluated.
    active: Option<Number>,
    interiors: FxHashMap<Value, Interior>,
    /// The type of a literal of 16 bits that meets no other value.
    half: Type,
    /// The literals that have been warned of.
    rounded: Vec<f64>,
    depth: u32,
}

impl<'m, 'a, 'b> Lowering<'m, 'a, 'b> {
    /// The builder is at the end of a function's first block.
    pub fn new(module: &'m Module, b: &'a mut Builder<'b>) -> Self {
        let closures = module.functions.iter().filter(|function| !function.is_pipeline);
        Self {
            tasks: Vec::from_iter(b.point.block(b).map(Task::new)),
            b,
            warnings: Vec::new(),
            closures: closures.map(|function| (&*function.name, function)).collect(),
            names: FxHashMap::default(),
            hidden: Vec::new(),
            atomic: Vec::new(),
            active: None,
            interiors: FxHashMap::default(),
            half: literals::usual_half(module),
            rounded: Vec::new(),
            depth: 0,
        }
    }

    pub fn define(&mut self, name: &'m str, meaning: Meaning) {
        self.hidden.push((name, self.names.insert(name, meaning)));
    }

    /// Gives a scalar argument its value.
    pub fn define_scalar(&mut self, name: &'m str, number: Number) {
        let meaning =
            if number.ty == Type::I32 { Meaning::Index(Linear::of(number, self.b)) } else { Meaning::Number(number) };
        self.define(name, meaning);
    }

    fn look_up(&self, name: &str) -> Result<Meaning> {
        self.names.get(name).cloned().ok_or_else(|| self.error(format!("'{name}' is not defined")))
    }

    /// Forgets the names that `lower` defines.
    fn scoped<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.hidden.len();
        let result = lower(self);
        for (name, hidden) in self.hidden.drain(outer..).rev() {
            match hidden {
                Some(meaning) => self.names.insert(name, meaning),
                None => self.names.remove(name),
            };
        }
        result
    }

    /// Gives `lower` a place in the source. Closures nest without the parser seeing it, so this limits the depth.
    fn at<R>(&mut self, loc: Loc, lower: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let outer = std::mem::replace(&mut self.b.loc, loc);
        self.depth += 1;
        let result = match self.depth > 2 * terrace_ir::MAX_NESTING {
            true => Err(self.error("this is nested too deeply")),
            false => lower(self),
        };
        (self.b.loc, self.depth) = (outer, self.depth - 1);
        result
    }

    fn inside<R>(&mut self, block: Block, lower: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.b.point, InsertPoint::End(block));
        let result = self.scoped(lower);
        self.b.point = outer;
        result
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.b.loc, message)
    }
}
