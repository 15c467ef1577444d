//! Buffers, views of them that overlap, and accesses through those.

use std::fmt::{self, Display};

use super::Generator;
use super::inputs::TABLE_SIZE;
use super::types::{Element, inverse, list, permuted, projection};

const BUFFER_SIZE: usize = 256;

/// A memref, whose `Display` is its type. `None` stands for `?`.
#[derive(Clone)]
pub struct View {
    pub name: String,
    pub element: Element,
    pub shape: Vec<usize>,
    has_static_shape: bool,
    strides: Vec<Option<usize>>,
    offset: Option<usize>,
}

impl Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |number: Option<usize>| number.map_or("?".into(), |number| number.to_string());
        let sizes: String = self.shape.iter().map(|&size| text(self.has_static_shape.then_some(size)) + "x").collect();
        let strides = list(self.strides.iter().copied().map(text));
        write!(f, "memref<{sizes}{}, strided<[{strides}], offset: {}>>", self.element, text(self.offset))
    }
}

impl Generator<'_> {
    /// One of the program's two buffers of this element type. It is filled on entry, and its hash printed at the end.
    fn buffer(&mut self, element: Element, second: bool) -> (String, String) {
        let (name, ty) = (format!("%buffer{}_{element}", u8::from(second)), format!("memref<{BUFFER_SIZE}x{element}>"));
        let body = format!(
            "affine.for %place = 0 to {BUFFER_SIZE} {{\n{}\naffine.store %entry, %buffer[%place] : {ty}\n}}",
            self.table_entry(element)
        );
        let fill = self.helper(format!("@fill_{element}"), &format!("%buffer: {ty}, %start: index"), &body);
        let body = format!(
            "%prime = arith.constant 1099511628211 : i64
             %hash = affine.for %i = 0 to {BUFFER_SIZE} iter_args(%so_far = %prime) -> i64 {{
               %x = affine.load %buffer[%i] : {ty}
               {}
               %scaled = arith.muli %so_far, %prime : i64
               %sum = arith.addi %scaled, %bits : i64
               %half = arith.constant 32 : i64
               %upper = arith.shrui %sum, %half : i64
               %next = arith.xori %sum, %upper : i64
               affine.yield %next : i64
             }}
             vector.print %hash : i64",
            Self::bits_of(element)
        );
        let show = self.helper(format!("@show_hash_{element}"), &format!("%buffer: {ty}"), &body);
        let start = (self.program.seed / 2 + 37 * u64::from(second)) % TABLE_SIZE as u64;
        let (allocate, free) =
            if second { ("alloca", String::new()) } else { ("alloc", format!("memref.dealloc {name} : {ty}\n")) };
        let first = format!(
            "{name} = memref.{allocate}() : {ty}\n{name}_start = arith.constant {start} : index
             func.call {fill}({name}, {name}_start) : ({ty}, index) -> ()\n"
        );
        self.buffers.insert(name.clone(), (first, format!("func.call {show}({name}) : ({ty}) -> ()\n{free}")));
        (name, ty)
    }

    /// A view near the start of a buffer, so it overlaps the others. No two of its own elements are the same.
    pub(super) fn view_of(&mut self, second: bool, element: Element, shape: &[usize], has_rows: bool) -> View {
        let rank = shape.len();
        let order = if has_rows || self.chance(70) { (0..rank).collect() } else { self.permutation(rank) };
        let sizes = permuted(shape, &inverse(&order));
        let mut steps: Vec<usize> = (0..rank).map(|_| if has_rows { 1 } else { self.one_of(&[1, 1, 1, 2]) }).collect();
        let mut slack: Vec<usize> = (0..rank).map(|_| self.one_of(&[0, 0, 1, 3])).collect();
        let extents = |steps: &[usize], slack: &[usize]| -> Vec<_> {
            (0..rank).map(|axis| sizes[axis] * steps[axis] + slack[axis]).collect()
        };
        if extents(&steps, &slack).iter().product::<usize>() > BUFFER_SIZE - 4 {
            (steps, slack) = (vec![1; rank], vec![0; rank]);
        }
        let whole = self.reshaped_buffer(second, element, &extents(&steps, &slack));

        let offsets: Vec<_> = slack.iter().map(|slack| self.offset(slack + 1)).collect();
        let mut view = View { shape: sizes.clone(), has_static_shape: self.chance(70), ..whole.clone() };
        for axis in 0..rank {
            let moved = offsets[axis].parse::<usize>().ok().zip(whole.strides[axis]).map(|(by, stride)| by * stride);
            view.offset = view.offset.zip(moved).map(|(offset, moved)| offset + moved);
            view.strides[axis] = whole.strides[axis].map(|stride| stride * steps[axis]);
        }
        let sizes = list(
            sizes.iter().map(|&size| if view.has_static_shape { size.to_string() } else { self.constant_index(size) }),
        );
        view.name = self.op(format!(
            "memref.subview {}[{}] [{sizes}] [{}] : {whole} to {view}",
            whole.name,
            list(offsets),
            list(steps)
        ));

        if !order.is_sorted() {
            let mut turned = View { shape: shape.to_vec(), strides: permuted(&view.strides, &order), ..view.clone() };
            turned.name =
                self.op(format!("memref.transpose {} {} : {view} to {turned}", view.name, projection(rank, &order)));
            view = turned;
        }
        if self.chance(20) { self.forgotten(&view, has_rows) } else { view }
    }

    fn reshaped_buffer(&mut self, second: bool, element: Element, shape: &[usize]) -> View {
        let ((buffer, buffer_type), start, rank) = (self.buffer(element, second), self.offset(4), shape.len());
        let strides: Vec<usize> = (1..=rank).map(|inner| shape[inner..].iter().product()).collect();
        let (offset, known) = (start.parse().ok(), strides.iter().copied().map(Some).collect());
        let mut view = View {
            name: String::new(),
            element,
            shape: shape.to_vec(),
            has_static_shape: true,
            strides: known,
            offset,
        };
        let (sizes, count) = (list(shape), shape.iter().product());
        view.name = if rank == 1 || offset == Some(0) || self.chance(50) {
            let layout = format!("offset: [{start}], sizes: [{sizes}], strides: [{}]", list(strides));
            self.op(format!("memref.reinterpret_cast {buffer} to {layout} : {buffer_type} to {view}"))
        } else {
            let row = View { shape: vec![count], strides: vec![Some(1)], ..view.clone() };
            let part = self.op(format!("memref.subview {buffer}[{start}] [{count}] [1] : {buffer_type} to {row}"));
            self.op(format!(
                "memref.expand_shape {part} [[{}]] output_shape [{sizes}] : {row} into {view}",
                list(0..rank)
            ))
        };
        view
    }

    /// The same view, with nothing in its type but perhaps that its rows are contiguous.
    pub(super) fn forgotten(&mut self, view: &View, has_rows: bool) -> View {
        let rank = view.shape.len();
        let strides = (1..=rank).map(|axis| (has_rows && axis == rank).then_some(1)).collect();
        let mut cast = View { has_static_shape: false, strides, offset: None, ..view.clone() };
        cast.name = self.op(format!("memref.cast {} : {view} to {cast}", view.name));
        cast
    }

    /// A view of either buffer, which may be chosen as the program runs.
    pub(super) fn view(&mut self, element: Element, shape: &[usize], has_rows: bool) -> View {
        let second = self.chance(25);
        let view = self.view_of(second, element, shape, has_rows);
        if self.chance(90) {
            return view;
        }
        let other = self.view_of(!second, element, shape, has_rows);
        let (mut view, other) = (self.forgotten(&view, has_rows), self.forgotten(&other, has_rows));
        let condition = self.value(&Element::Int(1).scalar());
        view.name = self.op(format!("arith.select {condition}, {}, {} : {view}", view.name, other.name));
        view
    }

    /// The dialect of an access, and the place that it names.
    fn place(&mut self, element: Element) -> (&'static str, String) {
        // A variable, which `mem2reg` can promote.
        if self.chance(20) {
            let (slot, ty) = (format!("%slot_{element}"), format!("memref<{element}>"));
            let first = format!(
                "{slot} = memref.alloca() : {ty}\n{slot}_first = arith.constant {} : {element}
                 memref.store {slot}_first, {slot}[] : {ty}\n",
                element.zero()
            );
            let show = self.show_scalar(element);
            let last = format!(
                "{slot}_last = memref.load {slot}[] : {ty}\nfunc.call {show}({slot}_last) : ({element}) -> ()\n"
            );
            self.buffers.insert(slot.clone(), (first, last));
            return ("memref", format!("{slot}[] : {ty}"));
        }
        let (name, ty, shape) = if self.chance(40) {
            let (name, ty) = self.buffer(element, false);
            (name, ty, vec![self.one_of(&[2, 8, 40])])
        } else {
            let shape = self.shape(64);
            let view = self.view(element, &shape, false);
            (view.name.clone(), view.to_string(), shape)
        };
        let (dialect, at) =
            if self.chance(35) { ("affine", self.affine_subscripts(&shape)) } else { ("memref", self.indices(&shape)) };
        (dialect, format!("{name}[{at}] : {ty}"))
    }

    pub(super) fn load(&mut self, element: Element) -> Option<String> {
        if !self.scope.has_effects {
            let ((table, ty), at) = (self.table(element), self.index(TABLE_SIZE));
            return Some(self.op(format!("memref.load {table}[{at}] : {ty}")));
        }
        let (dialect, place) = self.place(element);
        Some(self.op(format!("{dialect}.load {place}")))
    }

    pub(super) fn change_memory(&mut self) -> Option<()> {
        let (element, shape) = (self.palette[self.rng.usize(..2)], self.shape(100));
        match self.rng.u32(..18) {
            0..4 => {
                let (mut value, (dialect, place)) = (self.value(&element.scalar()), self.place(element));
                if self.chance(40) {
                    let old = self.op(format!("{dialect}.load {place}"));
                    value = self.combined(&old, &value, &element.scalar());
                }
                self.line(format!("{dialect}.store {value}, {place}"));
            }
            4 => {
                let second = self.chance(50);
                let [from, to] = [second, !second].map(|second| self.view_of(second, element, &shape, false));
                // MLIR takes the size of other types to be their width.
                (element.fills_bytes() || !self.program.suits_mlir()).then_some(())?;
                self.line(format!("memref.copy {}, {} : {from} to {to}", from.name, to.name));
            }
            5 if element.fills_bytes() && matches!(element, Element::Int(_)) => {
                let kind = self.one_of(&["addi", "andi", "ori", "maxs", "minu", "assign"]);
                let (value, view, at) =
                    (self.value(&element.scalar()), self.view(element, &shape, false), self.indices(&shape));
                let old = self.op(format!(
                    "memref.atomic_rmw {kind} {value}, {}[{at}] : ({element}, {view}) -> {element}",
                    view.name
                ));
                self.show(&old, &element.scalar());
            }
            6 | 7 => {
                let view = self.view(element, &shape, false);
                self.parallel_update(&view);
            }
            8..11 => self.linalg_on_buffers(element, &shape),
            11..15 => self.stream(element),
            _ => return self.write_vector(element),
        }
        Some(())
    }

    /// A loop along the buffers that is long enough to be vectorised, so that any op may end up in lanes.
    fn stream(&mut self, element: Element) {
        let (ty, index, length) = (element.scalar(), self.name(), self.rng.usize(17..70));
        let end = if self.chance(70) { self.constant_index(length) } else { self.index(length) };
        let (zero, one, totals) =
            (self.constant_index(0), self.constant_index(1), vec![ty.clone(); self.rng.usize(..2)]);
        let (carried, iter_args) = self.iter_args(&totals);
        let results =
            self.op_with_results(totals.len(), format!("scf.for {index} = {zero} to {end} step {one} {iter_args} {{"));
        self.elementwise(|g| {
            g.offer_index(&index, length, false);
            let place = |g: &mut Self, element, second| {
                let (buffer, ty) = g.buffer(element, second);
                let subscript =
                    g.one_of(&["i", "i", "i", "i + 1", "i + 9", "i * 2", "i * 3 + 1", "80 - i", "i floordiv 2"]);
                format!("{buffer}[{}] : {ty}", g.op(format!("affine.apply affine_map<(i) -> ({subscript})>({index})")))
            };
            for element in [element, g.element(), g.element()] {
                let second = g.chance(85);
                let place = place(g, element, second);
                let loaded = g.op(format!("memref.load {place}"));
                g.offer(&loaded, &element.scalar());
            }
            (g.scope.depth, g.scope.is_straight) = (g.scope.depth + 1, true);
            let mut value = g.computed(&ty);
            if let Some(total) = carried.first() {
                value = g.combined(total, &value, &ty);
                g.line(format!("scf.yield {value} : {ty}"));
            } else {
                let place = place(g, element, false);
                g.line(format!("memref.store {value}, {place}"));
            }
        });
        self.line("}");
        results.iter().for_each(|total| self.show(total, &ty));
    }
}
