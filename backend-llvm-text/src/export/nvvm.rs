//! The ops of the `nvvm` dialect as calls of intrinsics, and the attributes of kernels.

use terrace_dialect_llvm::nvvm::{self, Element, Layout, Mma, Reduction};
use terrace_dialect_llvm::{self as llvm, FuncType};
use terrace_ir::{Attr, Body, Context, Op, Type, Value};

use super::Writer;

/// An argument's type and its text.
type Argument = (Type, String);

/// What a function says about its launches: the attribute, LLVM's name for it, and what that appends for each dimension
/// where it is an annotation.
const LAUNCH_BOUNDS: [(&str, &str, Option<&str>); 6] = [
    ("nvvm.maxntid", "maxntid", Some("")),
    ("nvvm.reqntid", "reqntid", Some("")),
    ("nvvm.cluster_dim", "cluster_dim", Some("_")),
    ("nvvm.cluster_max_blocks", "maxclusterrank", None),
    ("nvvm.minctasm", "minctasm", None),
    ("nvvm.maxnreg", "maxnreg", None),
];

/// Before this version of LLVM, launch bounds are metadata of the module.
pub(super) const BOUNDS_AS_ATTRIBUTES: u32 = 21;

fn numbers(ctx: &Context, value: Attr) -> impl Iterator<Item = i64> {
    value.as_dense_array(ctx, Type::I32).unwrap_or_default().iter().copied().chain(value.as_i64(ctx))
}

/// The keys and values of a function's entries in `!nvvm.annotations`.
pub(super) fn annotations(ctx: &Context, body: &Body, op: Op) -> Vec<(String, i64)> {
    let mut found = Vec::new();
    for (attr, key, separator) in LAUNCH_BOUNDS {
        for (number, axis) in
            body.attr(ctx, op, attr).into_iter().flat_map(|value| numbers(ctx, value)).zip(['x', 'y', 'z'])
        {
            found.push((separator.map_or(key.into(), |separator| format!("{key}{separator}{axis}")), number));
        }
    }
    found
}

impl Writer<'_> {
    pub(super) fn launch_bounds(&mut self, op: Op) {
        let (ctx, body) = (self.ctx, self.body);
        if body.discardable(op).is_none() || self.version < BOUNDS_AS_ATTRIBUTES {
            return;
        }
        for (attr, key, _) in LAUNCH_BOUNDS {
            if let Some(value) = body.attr(ctx, op, attr) {
                let numbers: Vec<_> = numbers(ctx, value).map(|number| number.to_string()).collect();
                write!(self, " \"nvvm.{key}\"=\"{}\"", numbers.join(","));
            }
        }
        self.put_if(body.attr(ctx, op, "nvvm.blocksareclusters").is_some(), " \"nvvm.blocksareclusters\"");
    }

    fn argument_of(&mut self, value: Value) -> Argument {
        (self.body.type_of(value), self.capture(|w| w.value(value)))
    }

    /// An intrinsic's name with the address space of the op's first operand.
    fn on_pointer(&self, op: Op, mut name: String) -> String {
        name.push('.');
        self.mangle(self.body.type_of(self.body.operand(op, 0)), &mut name);
        name
    }

    fn argument_list(&mut self, arguments: &[Argument]) {
        self.list("(", arguments, ")", |w, (ty, text)| w.list("", [*ty], &format!(" {text}"), Self::ty));
    }

    /// `name` follows `llvm.`.
    fn call_named(&mut self, name: &str, result: Option<Type>, range: Option<Attr>, arguments: &[Argument]) {
        let (ctx, symbol) = (self.ctx, format!("llvm.{name}"));
        let ty = FuncType(FuncType::of(ctx, result, &arguments.iter().map(|argument| argument.0).collect::<Vec<_>>()));
        self.declare(name, &symbol, ty);
        self.put("call");
        self.parameter_attributes(range.map(|range| ctx.dictionary([(ctx.name("llvm.range"), range)])));
        self.list(" ", [ty.result(ctx)], &format!(" @{symbol}"), Self::ty);
        self.argument_list(arguments);
    }

    /// Puts an instruction on a line of its own before the one that is being written, and returns its result.
    fn beforehand(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let (name, instruction) = (format!("%t{}", self.out.len()), self.capture(write));
        let line = self.out.rfind('\n').map_or(0, |end| end + 1);
        self.out.insert_str(line, &format!("  {name} = {instruction}\n"));
        name
    }

    pub(super) fn nvvm(&mut self, op: Op) {
        let (ctx, body) = (self.ctx, self.body);
        let mut arguments: Vec<_> = body.operands(op).iter().map(|&operand| self.argument_of(operand)).collect();
        let result = body.results(op).next().map(|result| body.type_of(result));
        let wmma = || {
            let [m, n, k] = nvvm::wmma_shape(ctx, body, op);
            format!("nvvm.wmma.m{m}n{n}k{k}")
        };
        let name = match body.def(op).name {
            "nvvm.barrier" | "nvvm.barrier0" => return self.barrier(op, arguments),
            "nvvm.shfl.sync" => {
                let (shuffle, ty) = (nvvm::Shuffle(op), if arguments[1].0 == Type::F32 { "f32" } else { "i32" });
                let predicate = if shuffle.return_value_and_is_valid(ctx, body) { "p" } else { "" };
                format!("nvvm.shfl.sync.{}.{ty}{predicate}", shuffle.kind(ctx, body).keyword())
            }
            "nvvm.vote.sync" => format!("nvvm.vote.{}.sync", nvvm::Vote(op).kind(ctx, body).keyword()),
            "nvvm.cp.async.shared.global" => {
                let (copy, counted) = (nvvm::CopyAsync(op), arguments.len() == 3);
                if counted && self.version < 17 {
                    self.refuse("needs LLVM 17 or newer to copy a counted number of bytes");
                }
                let (cache, size) = (copy.modifier(ctx, body).keyword(), copy.size(ctx, body));
                format!("nvvm.cp.async.{cache}.shared.global.{size}{}", if counted { ".s" } else { "" })
            }
            name @ "nvvm.cp.async.wait.group" => {
                arguments.push((Type::I32, nvvm::WaitGroup(op).n(ctx, body).to_string()));
                name.into()
            }
            "nvvm.ldmatrix" => {
                let (load, shape) = (nvvm::LoadMatrix(op), nvvm::LoadMatrix(op).shape(ctx, body));
                let (m, n, count, element) =
                    (shape.m(ctx), shape.n(ctx), load.num(ctx, body), load.elt_type(ctx, body));
                if element != nvvm::TileElement::B16 && self.version < 21 {
                    self.refuse("needs LLVM 21 or newer for elements other than 'b16'");
                }
                let transposed = if load.layout(ctx, body) == Layout::Column { ".trans" } else { "" };
                self.on_pointer(
                    op,
                    format!("nvvm.ldmatrix.sync.aligned.m{m}n{n}.x{count}{transposed}.{}", element.keyword()),
                )
            }
            "nvvm.wmma.load" => {
                let load = nvvm::WmmaLoad(op);
                let (fragment, layout) = (load.frag(ctx, body).keyword(), load.layout(ctx, body).keyword());
                self.on_pointer(
                    op,
                    format!("{}.load.{fragment}.{layout}.stride.{}", wmma(), load.eltype(ctx, body).keyword()),
                )
            }
            "nvvm.wmma.store" => {
                let (layout, element) = (nvvm::WmmaStore(op).layout(ctx, body), nvvm::WmmaStore(op).eltype(ctx, body));
                self.on_pointer(op, format!("{}.store.d.{}.stride.{}", wmma(), layout.keyword(), element.keyword()))
            }
            "nvvm.wmma.mma" => {
                let mma = nvvm::WmmaMma(op);
                let [a, b] = [mma.layout_a(ctx, body), mma.layout_b(ctx, body)].map(Layout::keyword);
                match (mma.eltype_a(ctx, body), mma.eltype_b(ctx, body).keyword()) {
                    (Element::F16, sum) => format!("{}.mma.{a}.{b}.{sum}.{sum}", wmma()),
                    (multiplicand, _) => format!("{}.mma.{a}.{b}.{}", wmma(), multiplicand.keyword()),
                }
            }
            "nvvm.mma.sync" => match nvvm::MmaSync(op).row(ctx, body) {
                Ok(row) if row.oldest == 90 && self.version < 22 => return self.double_mma(op, &row, &arguments),
                Ok(row) => row.intrinsic(),
                Err(_) => return self.refuse("is not legal; verify the module first"),
            },
            name => name.into(),
        };
        self.call_named(&name, result, body.attr(ctx, op, "range"), &arguments);
    }

    /// The larger products of `f64` as assembly, for the versions that have no intrinsics for them.
    fn double_mma(&mut self, op: Op, row: &Mma, arguments: &[Argument]) {
        let ([a, b, c, d], mut next) = (row.registers(), 0..);
        let groups = [d, a, b, c].map(|registers| {
            let names: Vec<_> = next.by_ref().take(registers.count).map(|number| format!("${number}")).collect();
            format!("{{{}}}", names.join(", "))
        });
        let constraints = [vec!["=d"; d.count], vec!["d"; arguments.len()]].concat().join(",");
        self.put("call");
        self.call_type(op, None);
        write!(self, "asm sideeffect \"{} {};\", \"{constraints}\"", row.instruction(), groups.join(", "));
        self.argument_list(arguments);
        self.put(" convergent");
    }

    fn barrier(&mut self, op: Op, mut arguments: Vec<Argument>) {
        let first = (Type::I32, "0".to_owned());
        if let Some(reduction) = self.body.cast::<nvvm::Barrier>(op).and_then(|op| op.reduction_op(self.ctx, self.body))
        {
            if self.version < 22 {
                let name = format!("nvvm.barrier0.{}", reduction.keyword());
                return self.call_named(&name, Some(Type::I32), None, &arguments);
            }
            let predicate = self.beforehand(|w| write!(w, "icmp ne i32 {}, 0", arguments[0].1));
            let name = format!("nvvm.barrier.cta.red.{}.aligned.all", reduction.keyword());
            let arguments = [first, (Type::I1, predicate)];
            if reduction == Reduction::Count {
                return self.call_named(&name, Some(Type::I32), None, &arguments);
            }
            let combined = self.beforehand(|w| w.call_named(&name, Some(Type::I1), None, &arguments));
            return write!(self, "zext i1 {combined} to i32");
        }
        let name = match (arguments.len(), self.version) {
            (0, ..21) => "nvvm.barrier0",
            (1, ..21) => "nvvm.barrier.n",
            (_, ..21) => "nvvm.barrier",
            (2, _) => "nvvm.barrier.cta.sync.aligned.count",
            _ => "nvvm.barrier.cta.sync.aligned.all",
        };
        if arguments.is_empty() && self.version >= 21 {
            arguments.push(first);
        }
        self.call_named(name, None, None, &arguments);
    }

    /// A kernel has a calling convention of its own.
    pub(super) fn function_convention(&mut self, op: llvm::Func) {
        let is_kernel = self.body.discardable(op.0).is_some() && self.body.attr(self.ctx, op.0, nvvm::KERNEL).is_some();
        self.convention(if is_kernel { llvm::CConv::PtxKernel } else { op.cconv(self.ctx, self.body) });
    }
}
