//! Where values start: as constants, which folders see, or in mutable tables, which they do not.

use fastrand::Rng;

use super::types::{Element, Kind, Type, list};
use super::{Generator, pick};

pub const TABLE_SIZE: usize = 128;
/// The edge values come after so many others.
const PLAIN_ENTRIES: usize = 80;

impl Generator<'_> {
    pub(super) fn leaf(&mut self, ty: &Type) -> String {
        let known = self.scope.values.iter().filter(|(_, _, other)| other == ty);
        let known = pick(&mut self.rng, known.map(|(key, name, _)| (*key, name.clone())));
        let (reuses, counts, is_constant) =
            (self.chance(if self.scope.is_straight { 75 } else { 55 }), self.chance(10), self.chance(40));
        match (known, ty.kind) {
            (Some(name), _) if reuses => name,
            (_, Kind::Scalar) if counts && matches!(ty.element, Element::Int(_)) => {
                let index = self.known_index(usize::MAX).unwrap_or_default();
                self.op(format!("arith.index_cast {index} : index to {ty}"))
            }
            _ if is_constant => self.random_constant(ty),
            (_, Kind::Scalar) => {
                let place = self.rng.usize(..TABLE_SIZE);
                let ((table, table_type), place) = (self.table(ty.element), self.constant_index(place));
                self.op(format!("memref.load {table}[{place}] : {table_type}"))
            }
            (_, Kind::Vector) => self.opaque_vector(ty),
            (_, Kind::Tensor) => self.opaque_tensor(ty),
        }
    }

    /// A scalar or a splat.
    pub(super) fn constant(&mut self, literal: impl std::fmt::Display, ty: &Type) -> String {
        self.op(match ty.kind {
            Kind::Scalar => format!("arith.constant {literal} : {ty}"),
            _ => format!("arith.constant dense<{literal}> : {ty}"),
        })
    }

    pub(super) fn constant_index(&mut self, value: usize) -> String {
        self.constant(value, &Element::Index.scalar())
    }

    fn random_constant(&mut self, ty: &Type) -> String {
        fn nested(rng: &mut Rng, shape: &[usize], element: Element, edges: u32) -> String {
            let Some((&size, inner)) = shape.split_first() else {
                let edge = rng.u32(..100) < edges;
                return element.literal(rng, edge);
            };
            format!("[{}]", list((0..size).map(|_| nested(rng, inner, element, edges))))
        }
        let (shape, edges) = if ty.rank() == 0 || self.chance(40) { (&[][..], 60) } else { (&ty.shape[..], 15) };
        let literal = nested(&mut self.rng, shape, ty.element, edges);
        self.constant(literal, ty)
    }

    fn known_index(&mut self, bound: usize) -> Option<String> {
        let fitting = self.scope.indices.iter().filter(|(_, index)| index.bound <= bound);
        pick(&mut self.rng, fitting.map(|(key, index)| (*key, index.name.clone())))
    }

    /// An index in `0..bound`.
    pub(super) fn index(&mut self, bound: usize) -> String {
        self.forked(|g| match (g.rng.u32(..10), g.known_index(bound)) {
            (0..5, Some(name)) => name,
            (0..3 | 5..7, _) => {
                let value = if g.chance(50) { g.known_index(usize::MAX) } else { None };
                let value = value.unwrap_or_else(|| g.value(&Element::Index.scalar()));
                let bound = g.constant_index(bound);
                g.op(format!("arith.remui {value}, {bound} : index"))
            }
            _ => {
                let value = g.rng.usize(..bound);
                g.constant_index(value)
            }
        })
    }

    pub(super) fn indices(&mut self, bounds: &[usize]) -> String {
        list(bounds.iter().map(|&bound| self.index(bound)))
    }

    /// An offset in `0..bound`, as a number or as a value.
    pub(super) fn offset(&mut self, bound: usize) -> String {
        if self.chance(60) { self.rng.usize(..bound).to_string() } else { self.index(bound) }
    }

    /// The op that gives the table of an element type, and its type.
    pub(super) fn table_op(&mut self, element: Element) -> (String, String) {
        let (name, ty) = (format!("@table_{element}"), format!("memref<{TABLE_SIZE}x{element}>"));
        self.shared.entry(name.clone()).or_insert_with(|| {
            let mut rng = Rng::with_seed(element.bits().into());
            let entries = list((0..TABLE_SIZE).map(|place| element.literal(&mut rng, place >= PLAIN_ENTRIES)));
            format!("memref.global {name} : {ty} = dense<[{entries}]>\n")
        });
        (format!("memref.get_global {name} : {ty}"), ty)
    }

    pub(super) fn table(&mut self, element: Element) -> (String, String) {
        let (op, ty) = self.table_op(element);
        (self.op(op), ty)
    }

    /// The lines that load `%entry` from `%place` in the table. An odd `%start` lets edge values in.
    pub(super) fn table_entry(&mut self, element: Element) -> String {
        let (table, ty) = self.table_op(element);
        format!(
            "%table = {table}
             %period = affine.apply affine_map<(s) -> ({PLAIN_ENTRIES} + (s mod 2) * {})>(%start)
             %moved = arith.addi %place, %start : index
             %wrapped = arith.remui %moved, %period : index
             %entry = memref.load %table[%wrapped] : {ty}",
            TABLE_SIZE - PLAIN_ENTRIES
        )
    }

    fn opaque_vector(&mut self, ty: &Type) -> String {
        let stored = if ty.element.fills_bytes() { ty.element } else { Element::Int(64) };
        let (row, place) = (stored.vector(&[ty.count()]), self.rng.usize(..=TABLE_SIZE - ty.count()));
        let ((table, table_type), place) = (self.table(stored), self.constant_index(place));
        let mut value = self.op(format!("vector.load {table}[{place}] : {table_type}, {row}"));
        value = self.resized(&value, &row, ty.element, true);
        if ty.rank() == 1 {
            value
        } else {
            self.op(format!("vector.shape_cast {value} : {} to {ty}", row.of(ty.element)))
        }
    }

    fn opaque_tensor(&mut self, ty: &Type) -> String {
        let (rank, element, dynamic) = (ty.rank(), ty.element, ty.dynamic());
        let name = format!("@tensor{rank}_{element}");
        let each = |text: fn(usize) -> String| list((0..rank).map(text));
        let sum =
            (0..rank).map(|axis| format!("d{axis} * {}", [1, 11, 37, 5][axis % 4])).collect::<Vec<_>>().join(" + ");
        let entry = self.table_entry(element);
        self.shared.entry(name.clone()).or_insert_with(|| {
            format!(
                "func.func {name}(%start: index, {}) -> {dynamic} attributes {{no_inline}} {{
                   %tensor = tensor.generate {} {{
                   ^element({}):
                     %place = affine.apply affine_map<({}) -> ({sum})>({})
                     {entry}
                     tensor.yield %entry : {element}
                   }} : {dynamic}
                   return %tensor : {dynamic}
                 }}\n",
                each(|axis| format!("%size{axis}: index")),
                each(|axis| format!("%size{axis}")),
                each(|axis| format!("%i{axis}: index")),
                each(|axis| format!("d{axis}")),
                each(|axis| format!("%i{axis}")),
            )
        });
        let start = self.rng.usize(..TABLE_SIZE);
        let arguments = list([start].iter().chain(&ty.shape).map(|&size| self.constant_index(size)));
        let value =
            self.op(format!("func.call {name}({arguments}) : ({}) -> {dynamic}", list(vec!["index"; rank + 1])));
        self.op(format!("tensor.cast {value} : {dynamic} to {ty}"))
    }
}
