//! `--view-op-graph`: the IR in Graphviz's language. An op or a block argument is a node, and an op with regions is also
//! a box around a box for each of its blocks.

use std::fmt::Write;

use terrace_ir::{Block, Body, Context, Op, Value, ValueDef};

use crate::{OptionDef, OptionKind, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "view-op-graph",
    doc: "Prints a graph of the ops for Graphviz's dot, to standard error",
    options: &[
        OptionDef::new("max-label-len", OptionKind::Int(20), "The most characters shown of a type or an attribute"),
        OptionDef::new("print-attrs", OptionKind::Bool(true), "Show the ops' attributes"),
        OptionDef::new("print-control-flow-edges", OptionKind::Bool(false), "Draw the order of the ops, and branches"),
        OptionDef::new("print-data-flow-edges", OptionKind::Bool(true), "Draw an edge from each value to its uses"),
        OptionDef::new("print-result-types", OptionKind::Bool(true), "Show the types of the ops' results"),
    ],
    create: |options, _| {
        let style = Style {
            max_label: usize::try_from(options.int("max-label-len")).unwrap_or(0),
            attrs: options.bool("print-attrs"),
            control_flow: options.bool("print-control-flow-edges"),
            data_flow: options.bool("print-data-flow-edges"),
            types: options.bool("print-result-types"),
        };
        super::report(move |ctx, body| {
            let mut graph = Graph { ctx, style, nodes: String::new(), edges: String::new(), bodies: 0 };
            graph.op(Scope { body, number: 0 }, body.root(), 1);
            format!("digraph G {{\n  node [shape = box];\n{}{}}}\n", graph.nodes, graph.edges)
        })
    },
};

#[derive(Clone, Copy)]
struct Style {
    max_label: usize,
    attrs: bool,
    control_flow: bool,
    data_flow: bool,
    types: bool,
}

/// A body, with a number that keeps the names of its nodes apart from those of the others.
#[derive(Clone, Copy)]
struct Scope<'a> {
    body: &'a Body,
    number: usize,
}

impl Scope<'_> {
    fn op_node(self, op: Op) -> String {
        format!("op{}_{}", self.number, op.index())
    }

    fn value_node(self, value: Value) -> String {
        match self.body.value_def(value) {
            ValueDef::Result(op, _) => self.op_node(op),
            _ => format!("arg{}_{}", self.number, value.index()),
        }
    }
}

struct Graph<'a> {
    ctx: &'a Context,
    style: Style,
    nodes: String,
    /// They come last, since a node belongs to the box in which it is first named.
    edges: String,
    bodies: usize,
}

/// A label of left-aligned lines.
fn label(lines: &[String]) -> String {
    let escape = |line: &String| {
        line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    };
    format!("label = \"{}\\l\"", lines.iter().map(escape).collect::<Vec<_>>().join("\\l"))
}

impl Graph<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        let _ = writeln!(self.nodes, "{}{text}", "  ".repeat(depth));
    }

    fn edge(&mut self, from: &str, to: &str, style: &str) {
        let _ = writeln!(self.edges, "  {from} -> {to} [style = {style}];");
    }

    fn shortened(&self, text: String) -> String {
        text.char_indices()
            .nth(self.style.max_label)
            .map_or_else(|| text.clone(), |(end, _)| format!("{}...", &text[..end]))
    }

    fn describe(&self, body: &Body, op: Op) -> Vec<String> {
        let (ctx, def) = (self.ctx, body.def(op));
        let mut lines = vec![body.name(ctx, op).to_owned()];
        if self.style.attrs {
            let declared = def.attrs.iter().zip(body.properties(op)).filter(|_| def.is_registered());
            let declared = declared.filter_map(|(attr, &value)| Some((attr.name, value?)));
            let others = body.discardable_entries(ctx, op).iter().map(|&(name, value)| (name.as_str(ctx), value));
            lines.extend(
                declared.chain(others).map(|(name, value)| format!("{name}: {}", self.shortened(value.display(ctx)))),
            );
        }
        if self.style.types {
            lines.extend(body.result_types(op).iter().map(|ty| format!("-> {}", self.shortened(ty.display(ctx)))));
        }
        lines
    }

    fn op(&mut self, scope: Scope<'_>, op: Op, depth: usize) {
        let node = scope.op_node(op);
        if self.style.data_flow {
            scope.body.operands(op).iter().for_each(|&operand| self.edge(&scope.value_node(operand), &node, "solid"));
        }
        let declaration = format!("{node} [{}];", label(&self.describe(scope.body, op)));
        let (body, holder) = scope.body.open(op);
        if body.regions(holder).is_empty() {
            return self.line(depth, &declaration);
        }
        let mut inside = scope;
        if scope.body.inner(op).is_some() {
            self.bodies += 1;
            inside = Scope { body, number: self.bodies };
        }
        self.line(depth, &format!("subgraph cluster_{node} {{"));
        self.line(depth + 1, &declaration);
        for block in body.regions(holder).iter().flat_map(|&region| body.blocks(region)) {
            self.block(inside, block, depth + 1);
        }
        self.line(depth, "}");
    }

    fn block(&mut self, scope: Scope<'_>, block: Block, depth: usize) {
        let body = scope.body;
        self.line(depth, &format!("subgraph cluster_block{}_{} {{", scope.number, block.index()));
        for (index, &argument) in body.arguments(block).iter().enumerate() {
            let text = format!("argument {index}: {}", self.shortened(body.type_of(argument).display(self.ctx)));
            self.line(depth + 1, &format!("{} [{}, shape = ellipse];", scope.value_node(argument), label(&[text])));
        }
        for op in body.ops(block) {
            self.op(scope, op, depth + 1);
            if self.style.control_flow {
                for next in body.successors(op).iter().filter_map(|&to| body.first_op(to)).chain(body.next_op(op)) {
                    self.edge(&scope.op_node(op), &scope.op_node(next), "dashed");
                }
            }
        }
        self.line(depth, "}");
    }
}
