//! The storage of ops, values, blocks and regions.
//!
//! Every isolated-from-above op is the root of a [`Body`] of its own. In the body around it, it is an op with the same
//! name, attributes and location but no regions, which owns the inner body. So a pass can hold one function mutably
//! while others read the module.

mod analyses;
mod arena;
mod attributes;
mod blocks;
mod clone;
mod names;
mod nested;
mod ops;
mod read;
mod state;
mod uses;

use std::ops::Range;

pub use analyses::Analysis;
use arena::{Arena, Owner, Slot};
pub use arena::{Block, Op, Region, Value};
pub use clone::ValueMap;
pub use read::{Results, ValueDef};
use smallvec::SmallVec;
pub use state::OpState;
pub use uses::Use;

use crate::decl::OpDef;
use crate::{Attr, Loc, Name, Type};

/// Named groups of keys, each with a string or a boolean.
pub(crate) type ExternalResources = Vec<(String, Vec<(Name, Attr)>)>;

/// The end of a use list, and the absence of [`Extra`].
const NONE: u32 = u32::MAX;

/// A run of entries in one of a body's pools.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    fn new(start: usize, len: usize) -> Self {
        assert!(start + len < NONE as usize, "a body is full");
        Self { start: start as u32, len: len as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// One cache line in a release build.
struct OpData {
    def: &'static OpDef,
    loc: Loc,
    block: Option<Block>,
    prev: Option<Op>,
    next: Option<Op>,
    operands: Span,
    /// An op's results are consecutive values.
    results: Span,
    /// Where its slots start in the pool; there is one for each declared attribute.
    properties: u32,
    discardable: Option<Attr>,
    extra: u32,
    erased: bool,
}

/// What most ops do not have.
#[derive(Default)]
struct Extra {
    regions: SmallVec<[Region; 2]>,
    successors: SmallVec<[Block; 2]>,
    /// For each successor, this op's place in that block's predecessors, so that removing it is O(1).
    predecessor_places: SmallVec<[u32; 2]>,
    segments: SmallVec<[u32; 4]>,
    inner: Option<Box<Body>>,
}

#[derive(Clone, Copy)]
enum Origin {
    Result(Op),
    Argument(Block),
    /// A stand-in, or an argument that was taken from its block.
    Detached,
    Erased,
}

struct ValueData {
    ty: Type,
    first_use: u32,
    origin: Origin,
}

/// The neighbours of an operand in its value's use list.
#[derive(Clone, Copy)]
struct UseLink {
    user: Op,
    prev: u32,
    next: u32,
}

#[derive(Default)]
struct BlockData {
    region: Option<Region>,
    prev: Option<Block>,
    next: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    arguments: SmallVec<[Value; 4]>,
    argument_locs: SmallVec<[Loc; 2]>,
    /// The branches to this block, each with the number of that successor.
    predecessors: SmallVec<[(Op, u32); 2]>,
    erased: bool,
}

#[derive(Default)]
struct RegionData {
    op: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
    erased: bool,
}

macro_rules! slots_with_flag {
    ($($Data:ident),*) => {$(
        impl Slot for $Data {
            #[inline]
            fn is_erased(&self) -> bool {
                self.erased
            }
        }
    )*};
}

slots_with_flag!(OpData, BlockData, RegionData);

impl Slot for ValueData {
    #[inline]
    fn is_erased(&self) -> bool {
        matches!(self.origin, Origin::Erased)
    }
}

/// An isolated-from-above op, such as a module or a function, and everything in it.
///
/// Methods panic when given a handle to something erased and, in debug builds, a handle from another body.
///
/// ```
/// use terrace_ir::{Context, Type, builtin::UnrealizedCast};
///
/// let ctx = Context::new();
/// let text = "%a = builtin.unrealized_conversion_cast to i32
///             %b = builtin.unrealized_conversion_cast %a : i32 to i32
///             %c = builtin.unrealized_conversion_cast %b : i32 to f32";
/// let mut module = terrace_ir::parse(&ctx, ctx.add_source("casts.mlir", text), Default::default())?;
/// let [first, middle, last] = module.nested_ops(module.root())[..] else { panic!("there are three ops") };
/// assert!(module.is::<UnrealizedCast>(middle));
/// assert_eq!(module.result_types(last)[..], [Type::F32]);
///
/// let a = module.result(first, 0);
/// module.replace(middle, &[a]);
/// assert_eq!(Vec::from_iter(module.users(a)), [last]);
/// assert!(!module.is_live(middle));
/// # Ok::<(), terrace_ir::Diagnostic>(())
/// ```
pub struct Body {
    root: Option<Op>,
    ops: Arena<Op, OpData>,
    values: Arena<Value, ValueData>,
    blocks: Arena<Block, BlockData>,
    regions: Arena<Region, RegionData>,
    operands: Vec<Value>,
    /// In step with `operands`.
    links: Vec<UseLink>,
    properties: Vec<Option<Attr>>,
    extras: Vec<Extra>,
    /// By value. Empty unless names are being kept.
    value_names: Vec<Option<Name>>,
    /// The ops that edits have touched, while someone is watching.
    journal: Option<Vec<Op>>,
    analyses: analyses::Cache,
    /// How many inner bodies are taken.
    lent: usize,
    /// The op that this body was last taken from, and its revision then.
    taken_at: Option<(Op, u64)>,
    /// A file's `external_resources`, which are carried from its parser to its printer.
    pub(crate) external_resources: ExternalResources,
}

impl Body {
    /// A body whose root is still to be created.
    pub(crate) fn rootless() -> Self {
        let owner = Owner::new();
        Self {
            root: None,
            ops: Arena::new(owner),
            values: Arena::new(owner),
            blocks: Arena::new(owner),
            regions: Arena::new(owner),
            operands: Vec::new(),
            links: Vec::new(),
            properties: Vec::new(),
            extras: Vec::new(),
            value_names: Vec::new(),
            journal: None,
            analyses: analyses::Cache::default(),
            lent: 0,
            taken_at: None,
            external_resources: Vec::new(),
        }
    }

    /// A body whose root is the op that `state` describes, with empty regions.
    pub fn new(mut state: OpState) -> Self {
        let mut body = Self::rootless();
        state.add_missing_regions(&mut body);
        body.create_root(&state);
        body
    }

    pub(crate) fn create_root(&mut self, state: &OpState) {
        self.root = Some(self.create(state));
    }

    /// Gives back the spare capacity of the arenas. Worth it for a body that is complete and one of many.
    pub fn shrink_to_fit(&mut self) {
        self.ops.slots.shrink_to_fit();
        self.values.slots.shrink_to_fit();
        self.blocks.slots.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.links.shrink_to_fit();
        self.properties.shrink_to_fit();
        self.extras.shrink_to_fit();
    }

    /// Starts or stops recording the ops that edits touch: those inserted or changed, and those whose results lose a
    /// use. A rewrite driver watches so that patterns need not report what they do.
    pub fn watch_changes(&mut self, watch: bool) {
        self.journal = watch.then(Vec::new);
    }

    /// The ops touched since the last call. Some may be repeated, or erased by now.
    pub fn drain_changes(&mut self) -> impl Iterator<Item = Op> {
        self.journal.iter_mut().flat_map(|journal| journal.drain(..))
    }

    #[inline]
    fn touch(&mut self, op: Op) {
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
    }

    #[inline]
    fn extra(&self, op: Op) -> Option<&Extra> {
        self.extras.get(self.ops[op].extra as usize)
    }

    fn extra_mut(&mut self, op: Op) -> &mut Extra {
        let data = &mut self.ops[op];
        if data.extra == NONE {
            data.extra = self.extras.len() as u32;
            self.extras.push(Extra::default());
        }
        &mut self.extras[data.extra as usize]
    }
}

impl std::fmt::Debug for Body {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Body({})", self.def(self.root()).name)
    }
}
