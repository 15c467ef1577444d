//! The ops that are instructions, apart from calls.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use terrace_dialect_llvm::intr::Intrinsic;
use terrace_dialect_llvm::{self as llvm, AtomicOrdering, FastMathAttr, GepFlags, GepIndex, Overflow};
use terrace_ir::decl::values::decode_verified;
use terrace_ir::decl::{OpDef, Traits};
use terrace_ir::{Attr, Body, Diagnostic, Name, Op};

use super::Writer;
use super::metadata::Node;

/// How an op is written.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Constant,
    /// `name flags type a, b`
    Arithmetic,
    /// `name flags type a, type b`
    Plain,
    /// `name flags type a to type`
    Cast,
    Intrinsic,
    DebugRecord,
    Nothing,
    /// As `Other`, but a result of `void` is no value.
    Call(fn(&mut Writer<'_>, Op)),
    Other(fn(&mut Writer<'_>, Op)),
}

static FORMS: LazyLock<FxHashMap<&'static OpDef, Form>> = LazyLock::new(|| {
    let on_device = llvm::nvvm::DIALECT.all_ops().map(|def| (def, Form::Call(|w, op| w.nvvm(op))));
    llvm::DIALECT.all_ops().filter_map(|def| Some((def, classify(def)?))).chain(on_device).collect()
});

/// None for an op that cannot stand in a function of LLVM IR.
#[inline]
pub(super) fn form_of(def: &'static OpDef) -> Option<Form> {
    FORMS.get(def).copied()
}

fn classify(def: &OpDef) -> Option<Form> {
    Some(match def.name.strip_prefix("llvm.")? {
        _ if def.interface::<Intrinsic>().is_some() => Form::Intrinsic,
        _ if def.has(Traits::PURE) && def.operands.is_empty() => Form::Constant,
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor"
        | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "icmp" | "fcmp" => Form::Arithmetic,
        "select" | "freeze" | "extractelement" | "insertelement" | "resume" | "unreachable" => Form::Plain,
        "bitcast" | "addrspacecast" | "inttoptr" | "ptrtoint" | "sext" | "zext" | "trunc" | "sitofp" | "uitofp"
        | "fptosi" | "fptoui" | "fpext" | "fptrunc" => Form::Cast,
        "intr.dbg.declare" | "intr.dbg.value" | "intr.dbg.label" => Form::DebugRecord,
        "blocktag" => Form::Nothing,
        "extractvalue" => {
            Form::Other(|w, op| w.member(op, "extractvalue ", llvm::ExtractValue(op).position(w.ctx, w.body)))
        }
        "insertvalue" => {
            Form::Other(|w, op| w.member(op, "insertvalue ", llvm::InsertValue(op).position(w.ctx, w.body)))
        }
        "shufflevector" => Form::Other(|w, op| w.shuffle(llvm::ShuffleVector(op))),
        "alloca" => Form::Other(|w, op| w.alloca(llvm::Alloca(op))),
        "getelementptr" => Form::Other(|w, op| w.gep(llvm::Gep(op), [" ", ""])),
        "load" => Form::Other(|w, op| w.load(llvm::Load(op))),
        "store" => Form::Other(|w, op| w.store(llvm::Store(op))),
        "atomicrmw" => Form::Other(|w, op| w.atomic_rmw(llvm::AtomicRmw(op))),
        "cmpxchg" => Form::Other(|w, op| w.cmpxchg(llvm::CmpXchg(op))),
        "fence" => Form::Other(|w, op| w.fence(llvm::Fence(op))),
        "va_arg" => Form::Other(|w, op| w.va_arg(llvm::VaArg(op))),
        "br" | "cond_br" => Form::Other(|w, op| w.branch(op)),
        "switch" => Form::Other(|w, op| w.switch(llvm::Switch(op))),
        "indirectbr" => Form::Other(|w, op| w.indirect_branch(llvm::IndirectBr(op))),
        "return" => Form::Other(|w, op| w.ret(llvm::Return(op))),
        "landingpad" => Form::Other(|w, op| w.landing_pad(llvm::LandingPad(op))),
        "call" => Form::Call(|w, op| w.call(llvm::Call(op))),
        "invoke" => Form::Call(|w, op| w.invoke(llvm::Invoke(op))),
        "call_intrinsic" => Form::Call(|w, op| w.call_intrinsic(llvm::CallIntrinsic(op))),
        "inline_asm" => Form::Call(|w, op| w.inline_asm(llvm::InlineAsm(op))),
        _ => return None,
    })
}

#[cold]
pub(super) fn not_lowered(body: &Body, op: Op) -> Diagnostic {
    if body.def(op).dialect.name == llvm::DIALECT.name {
        return body.error(op, "cannot stand here in LLVM IR");
    }
    body.error(op, "is not of the LLVM dialect, so it has no LLVM IR")
        .with_help("lower the module first, with 'terrace opt --lower-to-llvm'")
}

impl Writer<'_> {
    /// Writes what follows `%N = `. Returns false if the op turns out to need no line.
    #[inline]
    pub(super) fn instruction(&mut self, op: Op, form: Form) -> bool {
        let (body, operands) = (self.body, self.body.operands(op));
        let is_call = match form {
            Form::Arithmetic => self.checked_division(op) || self.lone_lane_arithmetic(op),
            Form::Cast => self.hidden_cast(op) || self.overflowing_conversion(op),
            _ => false,
        };
        if is_call {
            self.attachments(op);
            return true;
        } else if matches!(form, Form::Arithmetic | Form::Plain | Form::Cast) {
            self.put(&body.def(op).name["llvm.".len()..]);
            self.flags(op);
            self.put_if(!operands.is_empty(), " ");
        }
        match form {
            Form::Arithmetic => {
                self.ty(body.type_of(operands[0]));
                self.list(" ", operands.iter().copied(), "", Self::value);
            }
            Form::Plain => self.operands("", op),
            Form::Cast => {
                self.typed_value(operands[0]);
                self.list(" to ", [body.type_of(body.result(op, 0))], "", Self::ty);
            }
            Form::Intrinsic if self.intrinsic(op) => {}
            Form::DebugRecord => return self.debug_record(op),
            Form::Call(write) | Form::Other(write) => write(self, op),
            Form::Constant | Form::Nothing | Form::Intrinsic => return false,
        }
        self.attachments(op);
        true
    }

    fn operands(&mut self, before: &str, op: Op) {
        self.list(before, self.body.operands(op).iter().copied(), "", Self::typed_value);
    }

    /// The name and the value of each declared attribute that is there and is not at its default.
    pub(super) fn present(body: &Body, op: Op) -> impl DoubleEndedIterator<Item = (&'static str, Attr)> {
        body.def(op).attrs.iter().zip(body.properties(op)).filter_map(|(def, slot)| Some((def.name, (*slot)?)))
    }

    /// The keywords between an instruction's name and its operands. Those that the version lacks are only promises.
    #[inline]
    pub(super) fn flags(&mut self, op: Op) {
        let (ctx, body, version) = (self.ctx, self.body, self.version);
        for (name, value) in Self::present(body, op) {
            let mut words = |words: &mut dyn Iterator<Item = &str>| words.for_each(|word| self.out.extend([" ", word]));
            match name {
                "isExact" => self.put(" exact"),
                "isDisjoint" if version >= 18 => self.put(" disjoint"),
                "nonNeg" if version >= 19 => self.put(" nneg"),
                "overflowFlags" if version >= 19 || !body.is::<llvm::Trunc>(op) => {
                    words(&mut decode_verified::<Overflow>(ctx, Some(value)).keywords());
                }
                "fastmathFlags" => {
                    let has_floats = |value| llvm::is_compatible_float(ctx, body.type_of(value).element_or_self(ctx));
                    if body.is::<llvm::FCmp>(op) || body.results(op).any(has_floats) {
                        words(&mut decode_verified::<FastMathAttr>(ctx, Some(value)).keywords());
                    }
                }
                "noWrapFlags" => {
                    let keywords = decode_verified::<GepFlags>(ctx, Some(value)).keywords();
                    words(
                        &mut keywords.filter(|&word| word == "inbounds" || (version >= 19 && word != "inbounds_flag")),
                    );
                }
                "predicate" => words(&mut std::iter::once(match body.cast::<llvm::ICmp>(op) {
                    Some(compare) => compare.predicate(ctx, body).keyword(),
                    None => llvm::FCmp(op).predicate(ctx, body).keyword().trim_start_matches('_'),
                })),
                _ => {}
            }
        }
    }

    /// The metadata after an instruction.
    #[inline]
    fn attachments(&mut self, op: Op) {
        let (ctx, body) = (self.ctx, self.body);
        let mmra = body.discardable(op).and_then(|attrs| Some(("mmra", attrs.entry(ctx, "llvm.mmra")?)));
        for (name, value) in Self::present(body, op).chain(mmra) {
            let (kind, node) = match name {
                "nontemporal" => ("nontemporal", Node::Text("!{i32 1}".into())),
                "invariant" => ("invariant.load", Node::Text("!{}".into())),
                "invariantGroup" => ("invariant.group", Node::Text("!{}".into())),
                "alias_scopes" => ("alias.scope", Node::Attr(value)),
                "noalias_scopes" => ("noalias", Node::Attr(value)),
                "loop_annotation" => ("llvm.loop", Node::Attr(value)),
                "branch_weights" => ("prof", Node::Weights(value)),
                "access_groups" => ("llvm.access.group", Node::OneOrList(value)),
                "mmra" => ("mmra", Node::OneOrList(value)),
                // LLVM has room for one tag, and having none is always right.
                "tbaa" if value.as_array(ctx).is_some_and(|tags| tags.len() == 1) => ("tbaa", Node::OneOrList(value)),
                "dereferenceable" => {
                    let promise = llvm::Dereferenceable(value);
                    let kind = if promise.may_be_null(ctx) { "dereferenceable_or_null" } else { "dereferenceable" };
                    (kind, Node::Text(format!("!{{i64 {}}}", promise.bytes(ctx))))
                }
                _ => continue,
            };
            if value.as_array(ctx).is_none_or(|items| !items.is_empty()) {
                write!(self, ", !{kind} ");
                self.node(node);
            }
        }
        if let Some(location) = self.location(op) {
            self.put(", !dbg ");
            self.node(location);
        }
    }

    fn member(&mut self, op: Op, name: &str, position: &[i64]) {
        if position.is_empty() {
            self.refuse("needs a position that is not empty");
        }
        self.operands(name, op);
        self.list(", ", position.iter().copied(), "", Self::number);
    }

    fn shuffle(&mut self, op: llvm::ShuffleVector) {
        let (ctx, body) = (self.ctx, self.body);
        self.operands("shufflevector ", op.0);
        self.list(", ", [body.type_of(op.res(body)).with_element(ctx, terrace_ir::Type::I32)], " ", Self::ty);
        match op.mask(ctx, body) {
            mask if mask.iter().all(|&lane| lane == 0) => self.put("zeroinitializer"),
            mask => self.list(
                "<",
                mask,
                ">",
                |w, &lane| if lane < 0 { w.put("i32 poison") } else { write!(w, "i32 {lane}") },
            ),
        }
    }

    pub(super) fn align(&mut self, before: &str, alignment: Option<i64>) {
        match alignment.map(|bytes| bytes as u64) {
            None | Some(0) => {}
            Some(bytes) if bytes.is_power_of_two() && bytes <= 1 << 32 => write!(self, "{before} align {bytes}"),
            Some(bytes) => self.refuse(format!("needs an alignment that is a power of two up to 2^32, not {bytes}")),
        }
    }

    fn alloca(&mut self, op: llvm::Alloca) {
        let (ctx, body) = (self.ctx, self.body);
        self.put(if op.inalloca(ctx, body) { "alloca inalloca " } else { "alloca " });
        self.ty(op.element_type(ctx, body));
        self.operands(", ", op.0);
        // clang reads the text before it knows the target's layout, and would give an `i128` only 8 bytes.
        let needs_16 = |_: &_| llvm::DataLayout::default().abi_alignment(ctx, op.element_type(ctx, body)) == 16;
        let stated = op.alignment(ctx, body).filter(|&bytes| bytes != 0);
        let alignment = stated.or_else(|| self.shared.in_process().filter(needs_16).map(|_| 16));
        self.align(",", alignment.max(self.alignment_for_calls(op)));
        let space = llvm::PointerType(body.type_of(op.res(body))).address_space(ctx);
        self.put_if(space != 0, ",");
        self.address_space(space.into());
    }

    /// An instruction or, with brackets, a constant expression.
    pub(super) fn gep(&mut self, op: llvm::Gep, [open, close]: [&str; 2]) {
        let (ctx, body) = (self.ctx, self.body);
        self.put("getelementptr");
        self.flags(op.0);
        self.list(open, [op.element_type(ctx, body)], ", ", Self::ty);
        self.typed_value(op.base(body));
        for index in op.indices(ctx, body) {
            match index {
                GepIndex::Constant(index) => self.list(", i32 ", [index], "", Self::number),
                GepIndex::Value(index) => self.list(", ", [index], "", Self::typed_value),
            }
        }
        self.put(close);
    }

    fn access(&mut self, name: &str, ordering: AtomicOrdering, volatile: bool) {
        self.put(name);
        self.put_if(ordering != AtomicOrdering::NotAtomic, "atomic ");
        self.put_if(volatile, "volatile ");
    }

    fn ordering(&mut self, scope: Option<Name>, orderings: &[AtomicOrdering]) {
        if let Some(scope) = scope.map(|scope| scope.as_bytes(self.ctx)).filter(|scope| !scope.is_empty()) {
            self.list(" syncscope(", [scope], ")", Self::string);
        }
        for ordering in orderings.iter().filter(|&&ordering| ordering != AtomicOrdering::NotAtomic) {
            write!(self, " {}", ordering.keyword());
        }
    }

    fn load(&mut self, op: llvm::Load) {
        let (ctx, body) = (self.ctx, self.body);
        self.access("load ", op.ordering(ctx, body), op.volatile(ctx, body));
        self.ty(body.type_of(op.res(body)));
        self.operands(", ", op.0);
        self.ordering(op.syncscope(ctx, body), &[op.ordering(ctx, body)]);
        self.align(",", op.alignment(ctx, body));
    }

    fn store(&mut self, op: llvm::Store) {
        let (ctx, body) = (self.ctx, self.body);
        self.access("store ", op.ordering(ctx, body), op.volatile(ctx, body));
        self.operands("", op.0);
        self.ordering(op.syncscope(ctx, body), &[op.ordering(ctx, body)]);
        self.align(",", op.alignment(ctx, body));
    }

    fn atomic_rmw(&mut self, op: llvm::AtomicRmw) {
        let (ctx, body) = (self.ctx, self.body);
        self.access("atomicrmw ", AtomicOrdering::NotAtomic, op.volatile(ctx, body));
        self.put(op.bin_op(ctx, body).keyword().trim_start_matches('_'));
        self.operands(" ", op.0);
        self.ordering(op.syncscope(ctx, body), &[op.ordering(ctx, body)]);
        self.align(",", op.alignment(ctx, body));
    }

    fn cmpxchg(&mut self, op: llvm::CmpXchg) {
        let (ctx, body) = (self.ctx, self.body);
        let name = if op.weak(ctx, body) { "cmpxchg weak " } else { "cmpxchg " };
        self.access(name, AtomicOrdering::NotAtomic, op.volatile(ctx, body));
        self.operands("", op.0);
        self.ordering(op.syncscope(ctx, body), &[op.success_ordering(ctx, body), op.failure_ordering(ctx, body)]);
        self.align(",", op.alignment(ctx, body));
    }

    fn fence(&mut self, op: llvm::Fence) {
        self.put("fence");
        self.ordering(op.syncscope(self.ctx, self.body), &[op.ordering(self.ctx, self.body)]);
    }

    fn va_arg(&mut self, op: llvm::VaArg) {
        self.operands("va_arg ", op.0);
        self.list(", ", [self.body.type_of(op.res(self.body))], "", Self::ty);
    }

    fn branch(&mut self, op: Op) {
        self.put("br ");
        if let Some(branch) = self.body.cast::<llvm::CondBr>(op) {
            self.list("", [branch.condition(self.body)], ", ", Self::typed_value);
        }
        self.list("", 0..self.body.successors(op).len(), "", |w, index| w.successor(op, index));
    }

    fn switch(&mut self, op: llvm::Switch) {
        let (value, mut seen) = (op.value(self.body), rustc_hash::FxHashSet::default());
        self.list("switch ", [value], ", ", Self::typed_value);
        self.successor(op.0, 0);
        self.put(" [");
        let ty = self.body.type_of(value);
        // LLVM refuses a value that comes twice; the first case is the one taken.
        for (index, case) in op.values(self.ctx, self.body).into_iter().enumerate().filter(|case| seen.insert(case.1)) {
            let case = self.attr_constant(case, ty);
            self.list("\n    ", [&case], ", ", |w, case| w.typed_constant(case, ty));
            self.successor(op.0, index + 1);
        }
        self.put("\n  ]");
    }

    fn indirect_branch(&mut self, op: llvm::IndirectBr) {
        self.list("indirectbr ", [op.addr(self.body)], ", ", Self::typed_value);
        self.list("[", 0..self.body.successors(op.0).len(), "]", |w, index| w.successor(op.0, index));
    }

    fn ret(&mut self, op: llvm::Return) {
        if op.arg(self.body).is_some() { self.operands("ret ", op.0) } else { self.put("ret void") }
    }

    fn landing_pad(&mut self, op: llvm::LandingPad) {
        let (ctx, body) = (self.ctx, self.body);
        self.list("landingpad ", [body.type_of(op.res(body))], "", Self::ty);
        self.put_if(op.cleanup(ctx, body), " cleanup");
        for &clause in op.clauses(body) {
            self.put(if llvm::ArrayType::cast(ctx, body.type_of(clause)).is_some() { " filter " } else { " catch " });
            self.typed_value(clause);
        }
    }
}
