//! Metadata nodes, which are numbered in the order of first use and written at the end of the file.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use terrace_dialect_llvm as llvm;
use terrace_ir::{Attr, Context, Loc, Op, Symbols, Type};

use super::debug::{DebugInfo, Scope};
use super::text::{push_symbol, quoted};

/// A node that a piece of text refers to.
pub(super) enum Node {
    Text(String),
    /// The node of one of the dialect's attributes; for an array, the list of its items' nodes.
    Attr(Attr),
    /// As `Attr`, but an array of one item is that item.
    OneOrList(Attr),
    Weights(Attr),
    Scope(Scope),
    Location(Loc, Scope),
}

pub(super) struct Metadata<'a> {
    pub ctx: &'a Context,
    /// The text of each node, by number.
    nodes: Vec<String>,
    by_text: FxHashMap<String, usize>,
    by_attr: FxHashMap<Attr, String>,
    pub debug: DebugInfo,
}

impl<'a> Metadata<'a> {
    pub fn new(ctx: &'a Context) -> Self {
        let (by_text, by_attr) = (FxHashMap::default(), FxHashMap::default());
        Self { ctx, nodes: Vec::new(), by_text, by_attr, debug: DebugInfo::default() }
    }

    /// How the text refers to the node.
    pub fn node(&mut self, node: Node) -> String {
        match node {
            Node::Text(text) => self.unique(text),
            Node::Attr(attr) => self.attr(attr),
            Node::OneOrList(attr) => self.attr(if let Some(&[only]) = attr.as_array(self.ctx) { only } else { attr }),
            Node::Weights(weights) => {
                let weights = weights.as_dense_array(self.ctx, Type::I32).unwrap_or_default().iter();
                self.tuple(
                    ["!\"branch_weights\"".into()].into_iter().chain(weights.map(|weight| format!("i32 {weight}"))),
                )
            }
            Node::Scope(scope) => self.scope(scope),
            Node::Location(loc, scope) => self.location(loc, scope),
        }
    }

    /// The node with this text, shared with any other that has the same.
    pub fn unique(&mut self, text: String) -> String {
        let number = *self.by_text.entry(text).or_insert_with_key(|text| {
            self.nodes.push(text.clone());
            self.nodes.len() - 1
        });
        format!("!{number}")
    }

    /// A node that may refer to itself: `text` gets its name.
    pub fn cyclic(&mut self, text: impl FnOnce(&mut Self, &str) -> String) -> String {
        let (number, name) = (self.nodes.len(), format!("!{}", self.nodes.len()));
        self.nodes.push(String::new());
        self.nodes[number] = text(self, &name);
        name
    }

    /// Replaces the text of a node that [`Self::cyclic`] named.
    pub fn redefine(&mut self, name: &str, text: String) {
        if let Some(node) = name[1..].parse::<usize>().ok().and_then(|number| self.nodes.get_mut(number)) {
            *node = text;
        }
    }

    pub fn tuple(&mut self, items: impl IntoIterator<Item = String>) -> String {
        self.unique(format!("!{{{}}}", items.into_iter().collect::<Vec<_>>().join(", ")))
    }

    /// A node whose first item is itself, which keeps it apart from all others.
    fn identity(&mut self, rest: Vec<String>) -> String {
        self.cyclic(|_, name| format!("distinct !{{{}}}", [vec![name.into()], rest].concat().join(", ")))
    }

    /// An attribute as an item of a node.
    pub fn attr(&mut self, attr: Attr) -> String {
        let ctx = self.ctx;
        if let Some(text) = attr.as_name(ctx) {
            return format!("!{}", quoted(text.as_bytes(ctx)));
        } else if let Some(value) = attr.as_int(ctx) {
            let mut text = format!("i{} ", value.width());
            value.write_decimal(value.width() > 1, &mut text);
            return text;
        } else if let Some(known) = self.by_attr.get(&attr) {
            return known.clone();
        }
        let name = self.new_node(attr);
        self.by_attr.insert(attr, name.clone());
        name
    }

    fn items(&mut self, attrs: impl IntoIterator<Item = Attr>) -> Vec<String> {
        attrs.into_iter().map(|attr| self.attr(attr)).collect()
    }

    fn new_node(&mut self, attr: Attr) -> String {
        let ctx = self.ctx;
        let Some(parametric) = attr.as_dialect(ctx) else {
            let items = self.items(attr.as_array(ctx).unwrap_or_default().iter().copied());
            return self.tuple(items);
        };
        let params = parametric.params.iter().flatten().copied();
        let items = match parametric.def.mnemonic() {
            "access_group" => return self.cyclic(|_, _| "distinct !{}".into()),
            "alias_scope" | "alias_scope_domain" if parametric.params[0].and_then(|id| id.as_name(ctx)).is_none() => {
                let rest = self.items(params.skip(1));
                return self.identity(rest);
            }
            "tbaa_root" if parametric.params[0].is_none() => return self.identity(Vec::new()),
            "alias_scope" | "alias_scope_domain" | "tbaa_root" | "mmra_tag" => self.items(params),
            "tbaa_type_desc" => {
                let members = llvm::TbaaType(attr).members(ctx).unwrap_or_default().iter();
                let members =
                    members.filter_map(|member| member.as_dialect(ctx)).flat_map(|member| member.params.iter());
                self.items(params.take(1).chain(members.flatten().copied()))
            }
            "tbaa_tag" => {
                self.items(params.map(|param| if param == Attr::TRUE { ctx.int(Type::I64, 1) } else { param }))
            }
            "loop_annotation" => {
                let hints = self.loop_hints(llvm::LoopAnnotation(attr));
                return self.identity(hints);
            }
            _ => return self.debug_node(attr),
        };
        self.tuple(items)
    }

    fn loop_hints(&mut self, annotation: llvm::LoopAnnotation) -> Vec<String> {
        let ctx = self.ctx;
        let mut hints = self.loop_bounds(annotation);
        for (name, value) in present(ctx, annotation.0) {
            match name {
                "startLoc" | "endLoc" => {}
                "parallelAccesses" => {
                    let groups = value.as_array(ctx).unwrap_or_default().iter().copied();
                    let items = self.items([ctx.string("llvm.loop.parallel_accesses")].into_iter().chain(groups));
                    hints.push(self.tuple(items));
                }
                _ if value.as_dialect(ctx).is_none() => hints.extend(self.loop_hint("", name, value)),
                _ => present(ctx, value).for_each(|(field, value)| hints.extend(self.loop_hint(name, field, value))),
            }
        }
        hints
    }

    /// The hint for one parameter of one of a loop's transformations, or with no `group` of the loop itself.
    fn loop_hint(&mut self, group: &str, field: &str, value: Attr) -> Option<String> {
        let (ctx, is_set) = (self.ctx, value == Attr::TRUE);
        let own = |field: &str| format!("loop.{}.{}", snake_case(group), snake_case(field));
        let flag = |name: String| is_set.then_some((name, None));
        let (name, value) = match (group, field) {
            ("", "isVectorized") => ("loop.isvectorized".into(), Some(ctx.int(Type::I32, is_set.into()))),
            ("", "mustProgress") => flag("loop.mustprogress".into())?,
            ("", _) => flag(format!("loop.{}", snake_case(field)))?,
            ("vectorize" | "distribute", "disable") => (own("enable"), Some((!is_set).into())),
            ("unroll" | "unrollAndJam", "disable") => (own(if is_set { "disable" } else { "enable" }), None),
            ("licm", "disable") => flag("licm.disable".into())?,
            ("licm", _) => flag("loop.licm_versioning.disable".into())?,
            (_, "full") => flag(own(field))?,
            (_, "partialDisable") => flag(own("partial.disable"))?,
            (_, "predicateEnable" | "scalableEnable" | "runtimeDisable") => (own(field).replace('_', "."), Some(value)),
            _ if value.as_bool().is_some() => (own(field), Some(value)),
            _ => (own(field), Some(value.as_i64(ctx).map_or(value, |count| ctx.int(Type::I32, count)))),
        };
        let items = self.items([ctx.string(&format!("llvm.{name}"))].into_iter().chain(value));
        Some(self.tuple(items))
    }

    fn module_flag(&mut self, symbols: &Symbols<'_>, flag: llvm::ModuleFlag) -> String {
        let (ctx, value) = (self.ctx, flag.value(self.ctx));
        let value = if let Some(summary) = llvm::ProfileSummary::cast(ctx, value) {
            self.profile_summary(summary)
        } else if let Some(entries) = value.as_array(ctx) {
            let function = |name: Option<terrace_ir::Name>| match name.filter(|&name| symbols.get(name).is_some()) {
                Some(name) => {
                    let mut text = "ptr ".to_owned();
                    push_symbol(&mut text, '@', name.as_bytes(ctx));
                    text
                }
                None => "null".into(),
            };
            let entries = entries.iter().map(|&entry| llvm::CallCount(entry));
            let entry = |entry: llvm::CallCount| {
                [function(entry.from(ctx)), function(entry.to(ctx)), format!("i64 {}", entry.count(ctx))]
            };
            let entries: Vec<_> = entries.map(|each| self.tuple(entry(each))).collect();
            self.cyclic(|_, _| format!("distinct !{{{}}}", entries.join(", ")))
        } else {
            value.as_i64(ctx).map_or_else(|| self.attr(value), |number| format!("i32 {}", number as i32))
        };
        let key = self.attr(flag.key(ctx).into());
        self.tuple([format!("i32 {}", flag.behavior(ctx) as u32), key, value])
    }

    fn profile_summary(&mut self, summary: llvm::ProfileSummary) -> String {
        let ctx = self.ctx;
        let mut entries = Vec::new();
        for (name, value) in present(ctx, summary.0) {
            let value = match name {
                "format" => format!("!\"{}\"", summary.format(ctx).keyword()),
                "partial_profile_ratio" => {
                    format!("double 0x{:016X}", value.as_float(ctx).map_or(0., |ratio| ratio.to_f64()).to_bits())
                }
                "detailed_summary" => {
                    let cutoffs =
                        summary.detailed_summary(ctx).iter().map(|&cutoff| present(ctx, cutoff).map(|field| field.1));
                    let cutoffs: Vec<_> =
                        cutoffs.map(|fields| self.attr(ctx.array(&fields.collect::<Vec<_>>()))).collect();
                    self.tuple(cutoffs)
                }
                _ => self.attr(value),
            };
            let words = (if name == "format" { "profile_format" } else { name }).split('_');
            let key: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
            entries.push(self.tuple([format!("!\"{key}\""), value]));
        }
        self.tuple(entries)
    }

    /// The module's named metadata, and all the nodes.
    pub fn finish(&mut self, symbols: &Symbols<'_>, ops: &[Op]) -> String {
        let (ctx, module) = (self.ctx, symbols.body());
        let flags =
            ops.iter().filter_map(|&op| module.cast::<llvm::ModuleFlags>(op)).flat_map(|op| op.flags(ctx, module));
        let flags: Vec<_> = flags.map(|&flag| llvm::ModuleFlag(flag)).collect();
        let mut flag_nodes: Vec<_> = flags.iter().map(|&flag| self.module_flag(symbols, flag)).collect();
        let attr = |name| module.attr(ctx, module.root(), name);
        let is_windows = attr("llvm.target_triple")
            .and_then(|triple| triple.as_str(ctx))
            .is_some_and(|triple| triple.contains("windows-msvc"));
        for (key, value) in [("Debug Info Version", 3)].into_iter().chain(is_windows.then_some(("CodeView", 1))) {
            if flags.iter().all(|flag| flag.key(ctx).as_str(ctx) != key) {
                flag_nodes.push(self.unique(format!("!{{i32 2, !\"{key}\", i32 {value}}}")));
            }
        }
        let mut lists = |attrs: &[Attr]| {
            self.items(attrs.iter().map(|&attr| attr.as_array(ctx).map_or_else(|| ctx.array(&[attr]), |_| attr)))
        };
        let options =
            ops.iter().filter(|&&op| module.is::<llvm::LinkerOptions>(op)).filter_map(|&op| module.property(op, 0));
        let libraries = attr("llvm.dependent_libraries").and_then(|names| names.as_array(ctx)).unwrap_or_default();
        let named = [
            ("module.flags", flag_nodes),
            ("linker.options", lists(&options.collect::<Vec<_>>())),
            ("dependent-libraries", lists(libraries)),
            ("ident", lists(attr("llvm.ident").as_slice())),
            ("commandline", lists(attr("llvm.commandline").as_slice())),
            ("dbg.cu", self.compile_units()),
        ];
        let mut text = "\n".to_owned();
        for (name, nodes) in named.iter().filter(|(_, nodes)| !nodes.is_empty()) {
            let _ = writeln!(text, "!llvm.{name} = !{{{}}}", nodes.join(", "));
        }
        for (number, node) in self.nodes.iter().enumerate() {
            let _ = writeln!(text, "!{number} = {node}");
        }
        text
    }
}

/// The name and the value of each parameter that a dialect's attribute has.
pub(super) fn present(ctx: &Context, attr: Attr) -> impl Iterator<Item = (&'static str, Attr)> {
    let params = attr.as_dialect(ctx).into_iter().flat_map(|attr| attr.def.params.iter().zip(&attr.params));
    params.filter_map(|(def, value)| Some((def.name, (*value)?)))
}

fn snake_case(name: &str) -> String {
    let spell = |letter: char| [letter.is_uppercase().then_some('_'), Some(letter.to_ascii_lowercase())];
    name.chars().flat_map(spell).flatten().collect()
}
