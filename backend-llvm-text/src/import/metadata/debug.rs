//! Debug information. Most fields of a node become the parameter of the same name.
//!
//! Attributes cannot form cycles. A type or a function that leads back to itself gets an identity, and inside it a stub
//! with that identity stands for it. What holds such a stub can only be reused while its owner is being converted.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialect_llvm as llvm;
use terrace_ir::Location;
use terrace_ir::decl::prelude::*;
use terrace_ir::decl::{AttrDef, ParamDef, Parametric};

use super::super::Importer;
use super::{Field, Node, NodeId, Role};

/// How often, on average, a node may be converted again for another place in a cycle. After that the members of types
/// that have been seen before are left out, since the number of places can be exponential.
const REPEATS_PER_NODE: usize = 32;

/// A type or a function that is being converted.
struct Frame {
    node: NodeId,
    /// Set once something inside it refers to it.
    identity: Option<Attr>,
    /// The nodes whose attributes are only valid inside it.
    dependents: Vec<NodeId>,
}

#[derive(Default)]
pub(super) struct DebugInfo {
    frames: Vec<Frame>,
    /// The frames that the node being converted has stubs of.
    stubs: Vec<usize>,
    /// Each node's attribute, and the frames that it has stubs of.
    known: FxHashMap<NodeId, (Option<Attr>, Vec<usize>)>,
    /// The nodes that are being converted, each with the number of frames around it.
    open: FxHashSet<(NodeId, usize)>,
    seen: FxHashSet<NodeId>,
    repeats: usize,
    /// The distinct attributes of each node, which are the same each time that it is converted.
    identities: FxHashMap<(NodeId, &'static str), Attr>,
}

impl DebugInfo {
    fn identity(&mut self, ctx: &Context, node: NodeId, param: &'static str) -> Attr {
        *self.identities.entry((node, param)).or_insert_with(|| ctx.distinct(Attr::UNIT))
    }
}

fn definition(kind: &str) -> Option<&'static ParamDef> {
    Some(match kind {
        "DIBasicType" => llvm::DiBasicType::def(),
        "DICommonBlock" => llvm::DiCommonBlock::def(),
        "DICompileUnit" => llvm::DiCompileUnit::def(),
        "DICompositeType" => llvm::DiCompositeType::def(),
        "DIDerivedType" => llvm::DiDerivedType::def(),
        "DIFile" => llvm::DiFile::def(),
        "DIGenericSubrange" => llvm::DiGenericSubrange::def(),
        "DIGlobalVariable" => llvm::DiGlobalVariable::def(),
        "DIGlobalVariableExpression" => llvm::DiGlobalVariableExpression::def(),
        "DIImportedEntity" => llvm::DiImportedEntity::def(),
        "DILabel" => llvm::DiLabel::def(),
        "DILexicalBlock" => llvm::DiLexicalBlock::def(),
        "DILexicalBlockFile" => llvm::DiLexicalBlockFile::def(),
        "DILocalVariable" => llvm::DiLocalVariable::def(),
        "DIModule" => llvm::DiModule::def(),
        "DINamespace" => llvm::DiNamespace::def(),
        "DIStringType" => llvm::DiStringType::def(),
        "DISubprogram" => llvm::DiSubprogram::def(),
        "DISubrange" => llvm::DiSubrange::def(),
        "DISubroutineType" => llvm::DiSubroutineType::def(),
        _ => return None,
    })
}

/// The field that a parameter comes from.
fn field_name<'p>(kind: &str, param: &'p str) -> &'p str {
    match param {
        "alignInBits" => "align",
        "callingConvention" => "cc",
        "compileUnit" => "unit",
        "decl" => "declaration",
        "isDefined" => "isDefinition",
        "isLocalToUnit" => "isLocal",
        "name" if kind == "DIFile" => "filename",
        "offsetInBits" => "offset",
        "sizeInBits" => "size",
        "sourceLanguage" => "language",
        "stringLengthExp" => "stringLengthExpression",
        "stringLocationExp" => "stringLocationExpression",
        "subprogramFlags" => "spFlags",
        _ => param,
    }
}

fn literal(ctx: &Context, param: &str, text: &str) -> Option<Attr> {
    let flags = |prefix, bits: fn(&str) -> Option<u32>| {
        let all = text.split('|').filter_map(|flag| bits(flag.trim().strip_prefix(prefix)?)).fold(0, |a, b| a | b);
        Some(ctx.int(Type::I64, all.into()))
    };
    match (param, text) {
        ("flags", _) => flags("DIFlag", llvm::DiFlags::named),
        ("subprogramFlags", _) => flags("DISPFlag", llvm::SubprogramFlags::named),
        ("emissionKind", _) => {
            let keyword = if text == "NoDebug" { "None" } else { text.trim_end_matches("Debug") };
            llvm::EmissionKind::from_keyword(keyword).map(|kind| llvm::EmissionKind::encode(ctx, kind))
        }
        ("nameTableKind", _) => {
            llvm::NameTableKind::from_keyword(text).map(|kind| llvm::NameTableKind::encode(ctx, kind))
        }
        (_, "true" | "false") => Some((text == "true").into()),
        _ if text.starts_with("DW_") => Some(ctx.string(text)),
        _ => text.parse::<i128>().ok().map(|number| ctx.int(Type::I64, number as i64)),
    }
}

/// What a field that is left out stands for, where the dialect needs the parameter.
fn implied(ctx: &Context, kind: &str, param: &AttrDef) -> Option<Attr> {
    match (kind, param.name) {
        ("DIBasicType", "tag") => Some(ctx.string("DW_TAG_base_type")),
        ("DIStringType", "tag") => Some(ctx.string("DW_TAG_string_type")),
        _ if param.optional => None,
        _ => [Attr::FALSE, ctx.int(Type::I64, 0), ctx.string("")].into_iter().find(|&v| (param.spec.accepts)(ctx, v)),
    }
}

fn make(ctx: &Context, def: &'static ParamDef, params: &[Option<Attr>]) -> Attr {
    ctx.intern_attr(AttrKind::Dialect(Parametric::new(ctx, def, params)))
}

fn expression(ctx: &Context, node: &Node<'_>) -> Option<Attr> {
    let item = |field: &Field<'_>| if let Field::Literal(text) = field { literal(ctx, "", text) } else { None };
    let items = node.fields.iter().map(item).collect::<Option<Vec<_>>>()?;
    let is_operation = |&item: &Attr| llvm::DwarfOperation::decode(ctx, item).is_some();
    let is_argument =
        |&item: &Attr| item.ty(ctx) == Some(Type::I64) || llvm::DwarfEncoding::decode(ctx, item).is_some();
    let step = |step: &[Attr]| {
        step[1..].iter().all(is_argument).then_some(())?;
        let arguments = Some(&step[1..]).filter(|arguments| !arguments.is_empty());
        Some(llvm::DiStep::get(ctx, Some(step[0]).filter(is_operation)?.as_name(ctx)?, arguments))
    };
    let steps = items.chunk_by(|_, next| !is_operation(next)).map(step).collect::<Option<Vec<_>>>()?;
    Some(llvm::DiExpression::get(ctx, Some(&steps[..]).filter(|steps| !steps.is_empty())))
}

impl<'c> Node<'c> {
    fn get(&self, name: &str) -> Field<'c> {
        self.names.iter().zip(&self.fields).find(|field| *field.0 == name).map_or(Field::Null, |field| *field.1)
    }

    fn number(&self, name: &str) -> u32 {
        if let Field::Literal(text) = self.get(name) { text.parse().unwrap_or(0) } else { 0 }
    }
}

impl<'c> Importer<'c> {
    /// The location that a `DILocation` or a `DISubprogram` gives.
    pub(in super::super) fn location(&mut self, field: Field<'c>) -> Option<Attr> {
        self.convert(field, Role::Location, |this, node| {
            let (ctx, scope) = (this.ctx, if node.kind == "DISubprogram" { field } else { node.get("scope") });
            let file = this.node(this.node(scope)?.get("file")).and_then(|file| file.get("filename").name());
            let start = (node.number("line"), node.number("column"));
            let place = ctx.location(Location::File { file: file.unwrap_or_else(|| ctx.name("")), start, end: start });
            let in_scope = |scope| ctx.location(Location::Fused { parts: [place].into(), metadata: Some(scope) });
            let callee = this.debug_node(scope).map_or(place, in_scope);
            Some(match this.location(node.get("inlinedAt")) {
                Some(caller) => ctx.location(Location::CallSite { callee, caller }),
                None => callee,
            })
        })
    }

    pub(in super::super) fn debug_node(&mut self, field: Field<'c>) -> Option<Attr> {
        let (Field::Node(id), node) = (field, self.node(field)?) else { return None };
        let (ctx, debug) = (self.ctx, &mut self.metadata.debug);
        if node.kind == "DIExpression" {
            return expression(ctx, &node);
        }
        if let Some((attr, stubs)) = debug.known.get(&id) {
            debug.stubs.extend(stubs);
            return *attr;
        }
        let def = definition(node.kind)?;
        let (can_recur, depth) = (def.params[0].name == "recId", debug.frames.len());
        if let Some(frame) = debug.frames.iter().position(|frame| frame.node == id) {
            debug.frames[frame].identity = Some(debug.identity(ctx, id, "recId"));
            debug.stubs.push(frame);
            let mut params = vec![None; def.params.len()];
            params[..2].copy_from_slice(&[debug.frames[frame].identity, Some(Attr::TRUE)]);
            return Some(make(ctx, def, &params));
        }
        if !debug.open.insert((id, depth)) {
            // A cycle with nothing in it that a stub can stand for.
            return None;
        }
        debug.frames.extend(can_recur.then(|| Frame { node: id, identity: None, dependents: Vec::new() }));
        let is_repeat = !debug.seen.insert(id);
        debug.repeats += usize::from(is_repeat);
        let is_brief = is_repeat && can_recur && debug.repeats > REPEATS_PER_NODE * self.metadata.nodes.len();
        let outer_stubs = std::mem::take(&mut debug.stubs);
        let params = self.nested(|this| Ok(this.debug_params(id, &node, def, is_brief))).ok().flatten();

        let debug = &mut self.metadata.debug;
        debug.open.remove(&(id, depth));
        let frame = debug.frames.pop_if(|_| can_recur);
        frame.iter().flat_map(|frame| &frame.dependents).for_each(|node| _ = debug.known.remove(node));
        let attr = params.map(|mut params| {
            params[0] = frame.map_or(params[0], |frame| frame.identity);
            make(ctx, def, &params)
        });
        let mut stubs = std::mem::replace(&mut debug.stubs, outer_stubs);
        stubs.retain(|&frame| frame < depth);
        stubs.sort_unstable();
        stubs.dedup();
        stubs.last().inspect(|&&innermost| debug.frames[innermost].dependents.push(id));
        debug.stubs.extend(&stubs);
        debug.known.insert(id, (attr, stubs));
        attr
    }

    /// None if a parameter that is needed cannot be converted.
    fn debug_params(
        &mut self,
        id: NodeId,
        node: &Node<'c>,
        def: &'static ParamDef,
        is_brief: bool,
    ) -> Option<Vec<Option<Attr>>> {
        let ctx = self.ctx;
        let convert = |param: &'static AttrDef| {
            let field = node.get(field_name(node.kind, param.name));
            let value = match field {
                _ if param.name == "id" => {
                    (node.is_distinct || !param.optional).then(|| self.metadata.debug.identity(ctx, id, "id"))
                }
                Field::Null => implied(ctx, node.kind, param),
                Field::Text(text) => Some(text.into()),
                Field::Literal(text) => literal(ctx, param.name, text),
                Field::Value(_) => self.signed(field).map(|number| ctx.int(Type::I64, number)),
                Field::Node(_) => match self.tuple(field) {
                    Some(_) if is_brief => None,
                    Some(list) => self.debug_list(&list),
                    None => self.debug_node(field),
                },
            };
            let value = value.filter(|&value| (param.spec.accepts)(ctx, value));
            (value.is_some() || param.optional).then_some(value)
        };
        def.params.iter().map(convert).collect()
    }

    /// None if it is empty, or holds anything that the dialect has no attribute for.
    fn debug_list(&mut self, list: &Node<'c>) -> Option<Attr> {
        let ctx = self.ctx;
        let item = |&item| match self.tuple(item).as_deref().map(|pair| &pair.fields[..]) {
            Some(&[name, value]) => Some(llvm::DiAnnotation::get(ctx, name.name()?, value.name()?)),
            _ if item == Field::Null => Some(llvm::DiNullType::get(ctx)),
            _ => self.debug_node(item),
        };
        let items = list.fields.iter().map(item).collect::<Option<Vec<_>>>()?;
        (!items.is_empty()).then(|| ctx.array(&items))
    }
}
