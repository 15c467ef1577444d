//! Writes a module of the LLVM dialect as LLVM IR text.
//!
//! Runs of top-level ops are written apart from each other, on threads, as `Piece`s. What they share (named structs,
//! declarations of intrinsics, metadata numbers) is settled when the pieces are joined in order.

mod attributes;
mod calls;
mod constants;
mod debug;
mod division;
mod fold;
mod function;
mod image;
mod instructions;
mod intrinsics;
mod legacy;
mod metadata;
mod module;
mod nvvm;
mod symbols;
mod text;
mod types;
mod workarounds;

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialect_llvm::StructType;
use terrace_dialect_llvm::linking::Export;
use terrace_ir::{Body, Context, Diagnostic, Name, Op, Result, Symbols, Type, parallel, symbol_name};

use self::metadata::{Metadata, Node};
#[cfg(feature = "clang")]
pub(crate) use self::{
    module::structors,
    symbols::is_import,
    text::{push_symbol, quoted},
    types::any_part,
};

/// How to write LLVM IR.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The major version of the LLVM that is to read the text, from 16 up.
    pub llvm_version: u32,
    /// Whether functions with no debug information of their own get line tables from their ops' locations.
    pub debug_locations: bool,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { llvm_version: 22, debug_locations: false }
    }
}

/// What changes when Terrace itself has the code compiled, for this process or for an object file. Definitions are then
/// internal, and the module's target is left out.
#[derive(Default)]
pub(crate) struct InProcess {
    /// The top-level ops to write.
    pub ops: Vec<Op>,
    /// The address of the runtime's `terrace_fault`, which a division by zero calls.
    pub fault: Option<usize>,
    /// Declared symbols that are written as their addresses.
    pub addresses: FxHashMap<Name, usize>,
    /// The definitions that are not internal.
    pub exports: FxHashMap<Name, Export>,
}

/// Where the text goes.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "clang"), allow(dead_code))]
pub(crate) enum Destination<'a> {
    /// To the user, who gets each op as it is.
    Text,
    Host(&'a InProcess),
    Gpu,
}

/// What all pieces read.
struct Shared<'a> {
    options: &'a ExportOptions,
    destination: Destination<'a>,
    symbols: Symbols<'a>,
}

impl<'a> Shared<'a> {
    fn in_process(&self) -> Option<&'a InProcess> {
        if let Destination::Host(process) = self.destination { Some(process) } else { None }
    }

    /// Whether Terrace itself has the text compiled, and so answers for LLVM's faults.
    fn is_compiled(&self) -> bool {
        !matches!(self.destination, Destination::Text)
    }
}

/// The text of some top-level ops, and what it needs from the rest of the file.
#[derive(Default)]
struct Piece {
    text: String,
    /// Where the numbers of metadata nodes go, in order.
    nodes: Vec<(usize, Node)>,
    /// The definitions of the named structs that it uses.
    structs: Vec<(StructType, String)>,
    /// The names and the declarations of the functions that stand for its intrinsics.
    declarations: Vec<(String, String)>,
}

/// Writes one piece.
struct Writer<'a> {
    ctx: &'a Context,
    shared: &'a Shared<'a>,
    version: u32,
    out: String,
    piece: Piece,
    type_names: FxHashMap<Type, Box<str>>,
    undefined_structs: Vec<StructType>,
    declared: FxHashSet<String>,
    /// Why the current op cannot be written. Types and constants report here, so that writing them cannot fail.
    problem: Option<String>,
    /// The body of the function or global that is being written.
    body: &'a Body,
    locals: function::Locals<'a>,
}

/// About how many ops make a piece.
const PIECE_WEIGHT: usize = 8000;

/// Writes a verified module as LLVM IR. After an error the sink may hold a part of the text.
pub fn export(ctx: &Context, module: &Body, options: &ExportOptions, sink: &mut dyn Write) -> Result<()> {
    export_for(ctx, module, options, Destination::Text, sink)
}

pub(crate) fn export_for(
    ctx: &Context,
    module: &Body,
    options: &ExportOptions,
    destination: Destination<'_>,
    sink: &mut dyn Write,
) -> Result<()> {
    let shared = Shared { options, destination, symbols: Symbols::new(ctx, module, module.root()) };
    let mut file = File::new(ctx, &shared, sink);
    file.append(Writer::new(ctx, &shared).write(Writer::header)?)?;
    let ops = shared.in_process().map_or_else(|| top_level_ops(module), |process| process.ops.clone());
    let weight = module.weight();
    let mut filled = 0;
    let runs = ops.split_inclusive(|&op| {
        filled = filled % PIECE_WEIGHT + module.inner(op).map_or(1, Body::weight);
        filled >= PIECE_WEIGHT
    });
    for batch in runs.collect::<Vec<_>>().chunks(8 * parallel::thread_count(ctx, weight)) {
        let write = |ops: &[Op]| Writer::new(ctx, &shared).write(|w| ops.iter().try_for_each(|&op| w.top_level(op)));
        parallel::map(ctx, weight, batch.to_vec(), write).into_iter().try_for_each(|piece| file.append(piece?))?;
    }
    file.append(Writer::new(ctx, &shared).write(|w| w.structor_tables(&ops))?)?;
    file.finish(&ops)
}

pub(crate) fn top_level_ops(module: &Body) -> Vec<Op> {
    let blocks = module.regions(module.root()).iter().flat_map(|&region| module.blocks(region));
    blocks.flat_map(|block| module.ops(block)).collect()
}

impl<'a> Writer<'a> {
    fn new(ctx: &'a Context, shared: &'a Shared<'a>) -> Self {
        Self {
            ctx,
            shared,
            version: shared.options.llvm_version,
            out: String::new(),
            piece: Piece::default(),
            type_names: FxHashMap::default(),
            undefined_structs: Vec::new(),
            declared: FxHashSet::default(),
            problem: None,
            body: shared.symbols.body(),
            locals: function::Locals::default(),
        }
    }

    fn write(mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Piece> {
        write(&mut self)?;
        Ok(Piece { text: self.out, ..self.piece })
    }

    /// Says that the current op cannot be written. The text follows the op's name.
    #[cold]
    fn refuse(&mut self, problem: impl Into<String>) {
        self.problem.get_or_insert_with(|| problem.into());
    }

    /// Ends the work on an op of the current body.
    #[inline]
    fn check(&mut self, op: Op) -> Result<()> {
        if !self.undefined_structs.is_empty() {
            self.define_structs();
        }
        self.problem.take().map_or(Ok(()), |problem| Err(self.body.error(op, problem)))
    }

    /// Writes the number of a metadata node.
    fn node(&mut self, node: Node) {
        self.piece.nodes.push((self.out.len(), node));
    }
}

/// Joins the pieces.
struct File<'a> {
    ctx: &'a Context,
    shared: &'a Shared<'a>,
    sink: &'a mut dyn Write,
    metadata: Metadata<'a>,
    structs: FxHashSet<StructType>,
    declared: FxHashSet<String>,
    declarations: String,
}

impl<'a> File<'a> {
    fn new(ctx: &'a Context, shared: &'a Shared<'a>, sink: &'a mut dyn Write) -> Self {
        let (metadata, declarations) = (Metadata::new(ctx), String::new());
        Self {
            ctx,
            shared,
            sink,
            metadata,
            structs: FxHashSet::default(),
            declared: FxHashSet::default(),
            declarations,
        }
    }

    fn write(&mut self, text: &str) -> Result<()> {
        let module = self.shared.symbols.body();
        self.sink.write_str(text).map_err(|_| Diagnostic::error(module.loc(module.root()), "cannot write the LLVM IR"))
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        // LLVM needs a struct's size while it reads the instructions that use it.
        for (ty, definition) in &piece.structs {
            if self.structs.insert(*ty) {
                self.write(definition)?;
            }
        }
        for (name, declaration) in piece.declarations {
            if self.shared.symbols.get(self.ctx.name(&name)).is_none() && self.declared.insert(name) {
                self.declarations.push_str(&declaration);
            }
        }
        let mut written = 0;
        for (offset, node) in piece.nodes {
            self.write(&piece.text[std::mem::replace(&mut written, offset)..offset])?;
            let number = self.metadata.node(node);
            self.write(&number)?;
        }
        self.write(&piece.text[written..])
    }

    /// The launch bounds of all kernels as named metadata, if there are any.
    fn annotations(&mut self, ops: &[Op]) -> String {
        let (ctx, module, mut nodes) = (self.ctx, self.shared.symbols.body(), Vec::new());
        for &op in ops.iter().filter(|&&op| module.discardable(op).is_some()) {
            for (key, number) in nvvm::annotations(ctx, module, op) {
                let mut text = "!{ptr ".to_owned();
                text::push_symbol(&mut text, '@', symbol_name(ctx, module, op).map_or(&[], |name| name.as_bytes(ctx)));
                nodes.push(self.metadata.node(Node::Text(format!("{text}, !\"{key}\", i32 {number}}}"))));
            }
        }
        if nodes.is_empty() { String::new() } else { format!("\n!nvvm.annotations = !{{{}}}\n", nodes.join(", ")) }
    }

    fn finish(mut self, ops: &[Op]) -> Result<()> {
        let declarations = std::mem::take(&mut self.declarations);
        self.write(&declarations)?;
        if self.shared.options.llvm_version < nvvm::BOUNDS_AS_ATTRIBUTES {
            let annotations = self.annotations(ops);
            self.write(&annotations)?;
        }
        let metadata = self.metadata.finish(&self.shared.symbols, ops);
        self.write(&metadata)
    }
}
