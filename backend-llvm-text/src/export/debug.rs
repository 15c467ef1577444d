//! Debug information: the nodes of the `di_` attributes, and the locations of instructions.

use rustc_hash::FxHashMap;
use terrace_dialect_llvm::{self as llvm, intr};
use terrace_ir::function::is_declaration;
use terrace_ir::{Attr, AttrKind, Context, Loc, Location, Name, Op};

use super::Writer;
use super::metadata::{Metadata, Node, present};
use super::text::quoted;

/// The function that an instruction's location is in, unless the location says otherwise.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    /// A `#llvm.di_subprogram`.
    Stated(Attr),
    /// One that is made up from a function's name and location.
    Made(Name, Attr),
}

#[derive(Default)]
pub(super) struct DebugInfo {
    /// The node for each `recId`.
    recursive: FxHashMap<Attr, String>,
    made: FxHashMap<Scope, String>,
    units: Vec<String>,
    /// The unit of the functions whose scopes are made up.
    made_unit: Option<String>,
    /// Each global variable, with its unit.
    globals: Vec<(Attr, String)>,
    /// Each stated unit, whose text waits until its globals are known.
    pending_units: Vec<(Attr, String)>,
}

fn location(ctx: &Context, attr: Attr) -> Option<&Location> {
    if let AttrKind::Location(location) = attr.kind(ctx) { Some(location) } else { None }
}

/// The first scope that is fused into a location.
fn fused_scope(ctx: &Context, attr: Attr) -> Option<Attr> {
    match location(ctx, attr)? {
        Location::Fused { parts, metadata } => {
            let is_scope = |scope: &Attr| {
                let mnemonic = scope.as_dialect(ctx).map(|scope| scope.def.mnemonic());
                matches!(mnemonic, Some("di_subprogram" | "di_lexical_block" | "di_lexical_block_file"))
            };
            metadata.filter(is_scope).or_else(|| parts.iter().find_map(|&part| fused_scope(ctx, part)))
        }
        Location::Named { child, .. } => fused_scope(ctx, *child),
        _ => None,
    }
}

impl Writer<'_> {
    pub(super) fn function_scope(&self, op: llvm::Func) -> Option<Scope> {
        let (ctx, body) = (self.ctx, self.body);
        let loc = body.loc(op).stored_attr();
        let stated =
            loc.and_then(|loc| fused_scope(ctx, loc)).filter(|&scope| llvm::DiSubprogram::cast(ctx, scope).is_some());
        let is_wanted = self.shared.options.debug_locations && !is_declaration(body, op.0);
        stated
            .map(Scope::Stated)
            .or_else(|| is_wanted.then(|| Scope::Made(op.sym_name(ctx, body), body.loc(op).to_attr(ctx))))
    }

    /// An instruction's location. A call needs one even if it is unknown, for LLVM to inline it.
    #[inline]
    pub(super) fn location(&self, op: Op) -> Option<Node> {
        let (scope, loc) = (self.locals.scope?, self.body.loc(op));
        (loc != Loc::UNKNOWN || self.body.is::<llvm::Call>(op) || self.body.is::<llvm::Invoke>(op))
            .then_some(Node::Location(loc, scope))
    }

    /// Returns false in a function without debug information, where there is nothing for a debugger to tie it to.
    pub(super) fn debug_record(&mut self, op: Op) -> bool {
        let (ctx, body, is_record) = (self.ctx, self.body, self.version >= 19);
        let Some(scope @ Scope::Stated(_)) = self.locals.scope else { return false };
        let (kind, prefix) = (&body.def(op).name["llvm.intr.dbg.".len()..], if is_record { "" } else { "metadata " });
        if is_record {
            write!(self, "#dbg_{kind}(");
        } else {
            let params = if body.is::<intr::DbgLabel>(op) { "metadata" } else { "metadata, metadata, metadata" };
            let name = format!("llvm.dbg.{kind}");
            write!(self, "call void @{name}(");
            self.piece.declarations.push((name.clone(), format!("\ndeclare void @{name}({params})\n")));
        }
        body.operands(op).iter().for_each(|&value| self.list(prefix, [value], ", ", Self::typed_value));
        let attrs = (0..body.properties(op).len()).filter_map(|index| body.property_or_default(ctx, op, index));
        self.list("", attrs, if is_record { ", " } else { "), !dbg " }, |w, attr| {
            w.list(prefix, [Node::Attr(attr)], "", Self::node)
        });
        self.node(Node::Location(body.loc(op), scope));
        self.put_if(is_record, ")");
        true
    }
}

impl Metadata<'_> {
    pub fn scope(&mut self, scope: Scope) -> String {
        let ctx = self.ctx;
        let (name, loc) = match scope {
            Scope::Stated(attr) => return self.attr(attr),
            _ if self.debug.made.contains_key(&scope) => return self.debug.made[&scope].clone(),
            Scope::Made(name, loc) => (quoted(name.as_bytes(ctx)), Loc::from_attr(loc).position(ctx)),
        };
        let (file, line) = (self.file(loc.map_or("<unknown>", |at| at.file)), loc.map_or(0, |at| at.line));
        let unit = self.debug.made_unit.clone().unwrap_or_else(|| {
            let fields = "producer: \"Terrace\", isOptimized: true, emissionKind: LineTablesOnly";
            let unit =
                self.cyclic(|_, _| format!("distinct !DICompileUnit(language: DW_LANG_C, file: {file}, {fields})"));
            self.debug.units.push(unit.clone());
            self.debug.made_unit.insert(unit).clone()
        });
        let node = self.cyclic(|_, _| {
            let place = format!("scope: {file}, file: {file}, line: {line}, scopeLine: {line}");
            let rest = "type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition | DISPFlagOptimized";
            format!("distinct !DISubprogram(name: {name}, linkageName: {name}, {place}, {rest}, unit: {unit})")
        });
        self.debug.made.insert(scope, node.clone());
        node
    }

    fn file(&mut self, path: &str) -> String {
        self.unique(format!("!DIFile(filename: {}, directory: \"\")", quoted(path.as_bytes())))
    }

    pub fn location(&mut self, loc: Loc, scope: Scope) -> String {
        self.inlined_location(loc, scope, None)
    }

    fn inlined_location(&mut self, loc: Loc, function: Scope, caller: Option<String>) -> String {
        let (ctx, attr) = (self.ctx, loc.stored_attr());
        let is_stated = matches!(function, Scope::Stated(_));
        if let Some(&Location::CallSite { callee, caller: site }) = attr.and_then(|attr| location(ctx, attr)) {
            let site = self.inlined_location(Loc::from_attr(site), function, caller);
            // A callee with no scope of its own cannot be told from its caller.
            let innermost = |&callee: &Attr| {
                if let Some(&Location::CallSite { callee, .. }) = location(ctx, callee) { Some(callee) } else { None }
            };
            let is_known = is_stated
                && std::iter::successors(Some(callee), innermost).any(|callee| fused_scope(ctx, callee).is_some());
            return if is_known { self.inlined_location(Loc::from_attr(callee), function, Some(site)) } else { site };
        }
        let scope = self
            .scope(attr.and_then(|attr| fused_scope(ctx, attr)).filter(|_| is_stated).map_or(function, Scope::Stated));
        let (line, column) = loc.position(ctx).map_or((0, 0), |at| (at.line, at.column.min(0xFFFF)));
        let inlined = caller.map(|caller| format!(", inlinedAt: {caller}")).unwrap_or_default();
        self.unique(format!("!DILocation(line: {line}, column: {column}, scope: {scope}{inlined})"))
    }

    /// Where a loop starts and ends, if those locations have scopes.
    pub fn loop_bounds(&mut self, annotation: llvm::LoopAnnotation) -> Vec<String> {
        let ctx = self.ctx;
        let bounds = [annotation.start_loc(ctx), annotation.end_loc(ctx)].into_iter().flatten();
        bounds
            .filter_map(|loc| Some(self.location(loc, Scope::Stated(fused_scope(ctx, loc.stored_attr()?)?))))
            .collect()
    }

    /// The node of a `di_` attribute.
    pub fn debug_node(&mut self, attr: Attr) -> String {
        let ctx = self.ctx;
        let param = |wanted: &str| present(ctx, attr).find(|(name, _)| *name == wanted).map(|(_, value)| value);
        let mnemonic =
            attr.as_dialect(ctx).and_then(|node| node.def.name.strip_prefix("llvm.di_")).unwrap_or("null_type");
        if let Some(known) = param("recId").and_then(|id| self.debug.recursive.get(&id)) {
            return known.clone();
        }
        match mnemonic {
            _ if param("isRecSelf").is_some() => "null".into(),
            "null_type" => "null".into(),
            "expression" => expression(ctx, llvm::DiExpression(attr)),
            "annotation" => self.attr(ctx.array(&present(ctx, attr).map(|param| param.1).collect::<Vec<_>>())),
            "compile_unit" => {
                let unit = self.cyclic(|_, _| String::new());
                self.debug.units.push(unit.clone());
                self.debug.pending_units.push((attr, unit.clone()));
                unit
            }
            _ => {
                let is_definition =
                    llvm::DiSubprogram::cast(ctx, attr).is_some_and(|function| function.subprogram_flags(ctx) & 8 != 0);
                let is_distinct =
                    is_definition || matches!(mnemonic, "lexical_block" | "lexical_block_file" | "global_variable");
                let node = self.cyclic(|nodes, name| {
                    nodes.debug.recursive.extend(param("recId").map(|id| (id, name.into())));
                    nodes.specialized(
                        attr,
                        mnemonic,
                        is_distinct || param("recId").is_some() && mnemonic != "subprogram",
                        None,
                    )
                });
                let scopes = |&scope: &Attr| {
                    present(ctx, scope)
                        .find(|(name, _)| matches!(*name, "compileUnit" | "scope" | "var"))
                        .map(|param| param.1)
                };
                let unit = std::iter::successors(Some(attr), scopes)
                    .find(|&scope| llvm::DiCompileUnit::cast(ctx, scope).is_some());
                self.debug
                    .globals
                    .extend(unit.filter(|_| mnemonic == "global_variable_expression").map(|unit| (unit, node.clone())));
                node
            }
        }
    }

    /// The text `!DIKind(field: value, ...)`.
    fn specialized(&mut self, attr: Attr, mnemonic: &str, is_distinct: bool, extra: Option<String>) -> String {
        let ctx = self.ctx;
        let mut fields: Vec<(&str, String)> = extra.map(|globals| ("globals", globals)).into_iter().collect();
        for (name, value) in present(ctx, attr) {
            let field = match (mnemonic, name) {
                (_, "id" | "recId") => continue,
                ("subprogram", "compileUnit") if !is_distinct => continue,
                ("file", "name") => "filename",
                (_, "compileUnit") => "unit",
                (_, "sourceLanguage") => "language",
                (_, "subprogramFlags") => "spFlags",
                (_, "callingConvention") => "cc",
                (_, "isLocalToUnit") => "isLocal",
                (_, "isDefined") => "isDefinition",
                (_, "decl") => "declaration",
                (_, "stringLengthExp") => "stringLengthExpression",
                (_, "stringLocationExp") => "stringLocationExpression",
                ("global_variable" | "local_variable", "alignInBits") => "align",
                _ => name.strip_suffix("InBits").unwrap_or(name),
            };
            let is_keyword = matches!(field, "tag" | "language" | "encoding" | "cc");
            let text = match (value.as_name(ctx), value.as_bool(), value.as_i64(ctx)) {
                (Some(keyword), ..) if is_keyword => keyword.as_str(ctx).into(),
                (Some(text), ..) => quoted(text.as_bytes(ctx)),
                (_, Some(flag), _) => flag.to_string(),
                (.., Some(number)) => number.to_string(),
                _ => self.attr(value),
            };
            fields.push((field, text));
        }
        // LLVM only allows this tag on a static member, and the dialect has no flags for it.
        if mnemonic == "derived_type" && fields.iter().any(|field| field.0 == "tag" && field.1 == "DW_TAG_variable") {
            fields.push(("flags", "DIFlagStaticMember".into()));
        }
        for &(field, default) in required_fields(mnemonic) {
            if fields.iter().all(|other| other.0 != field) {
                fields.push((field, default.into()));
            }
        }
        let kind: String = mnemonic.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let fields: Vec<_> = fields.iter().map(|(field, text)| format!("{field}: {text}")).collect();
        format!("{}!DI{kind}({})", if is_distinct { "distinct " } else { "" }, fields.join(", "))
    }

    /// Finishes the compile units, now that their global variables are known, and returns them.
    pub fn compile_units(&mut self) -> Vec<String> {
        for (unit, name) in std::mem::take(&mut self.debug.pending_units) {
            let globals: Vec<_> =
                self.debug.globals.iter().filter(|global| global.0 == unit).map(|global| global.1.clone()).collect();
            let globals = (!globals.is_empty()).then(|| self.tuple(globals));
            let text = self.specialized(unit, "compile_unit", true, globals);
            self.redefine(&name, text);
        }
        std::mem::take(&mut self.debug.units)
    }
}

/// The fields that LLVM wants written, or whose defaults differ, with what an absent parameter means.
fn required_fields(mnemonic: &str) -> &'static [(&'static str, &'static str)] {
    match mnemonic {
        "derived_type" => &[("tag", "0"), ("baseType", "null")],
        "composite_type" => &[("tag", "0")],
        "subroutine_type" => &[("types", "!{null}")],
        "subprogram" => &[("spFlags", "0")],
        "namespace" => &[("scope", "null")],
        "module" => &[("scope", "null"), ("name", "\"\"")],
        "label" => &[("name", "\"\""), ("file", "null"), ("line", "0")],
        "global_variable" => &[("isDefinition", "false")],
        "global_variable_expression" => &[("expr", "!DIExpression()")],
        _ => &[],
    }
}

fn expression(ctx: &Context, expression: llvm::DiExpression) -> String {
    let steps = expression.steps(ctx).unwrap_or_default().iter().map(|&step| llvm::DiStep(step));
    let words = steps.flat_map(|step| {
        std::iter::once(step.opcode(ctx).into()).chain(step.arguments(ctx).unwrap_or_default().iter().copied())
    });
    let text =
        |word: Attr| word.as_str(ctx).map(String::from).or_else(|| Some(word.as_int(ctx)?.to_u64()?.to_string()));
    format!("!DIExpression({})", words.filter_map(text).collect::<Vec<_>>().join(", "))
}
