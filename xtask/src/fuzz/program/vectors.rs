//! The `vector` dialect. Floats are summed only where the order is fixed.

use super::Generator;
use super::types::{BOOL, Element, Type, inverse, list, permuted, projection};

pub const MAX_LANES: usize = 32;

impl Generator<'_> {
    pub(super) fn vector_shape(&mut self) -> Vec<usize> {
        if self.chance(10) { vec![16] } else { self.shape(16) }
    }

    /// An operand, unless its type has grown too large.
    fn operand(&mut self, ty: &Type) -> Option<String> {
        (ty.count() <= MAX_LANES && ty.rank() <= 3).then(|| self.value(ty))
    }

    fn combining_kind(&mut self, element: Element) -> &'static str {
        let on_integers = ["add", "add", "mul", "and", "or", "xor", "minsi", "maxsi", "minui", "maxui"];
        self.one_of(if element.is_float() { &["minimumf", "maximumf"][..] } else { &on_integers })
    }

    pub(super) fn scalar_from_vector(&mut self, element: Element) -> Option<String> {
        let ty = element.vector(&self.vector_shape());
        let vector = self.value(&ty);
        if ty.rank() > 1 || self.chance(30) {
            let mut at: Vec<_> = ty.shape.iter().map(|&size| self.rng.usize(..size).to_string()).collect();
            at[ty.rank() - 1] = self.offset(ty.shape[ty.rank() - 1]);
            return Some(self.op(format!("vector.extract {vector}[{}] : {element} from {ty}", list(at))));
        }
        let is_sum = element.is_float() && self.chance(50);
        let kind = if is_sum { self.one_of(&["add", "mul"]) } else { self.combining_kind(element) };
        let first = if self.chance(50) { format!(", {}", self.value(&element.scalar())) } else { String::new() };
        let mut op = format!("vector.reduction <{kind}>, {vector}{first} : {ty} into {element}");
        if matches!(element, Element::Int(_)) && self.chance(30) {
            let (mask, flags) = self.any_mask(&ty.shape);
            op = format!("vector.mask {mask} {{ {op} }} : {flags} -> {element}");
        }
        let result = self.op(op);
        Some(if is_sum { self.without_negative_zero(&result, &element.scalar()) } else { result })
    }

    pub(super) fn vector_op(&mut self, ty: &Type) -> Option<String> {
        let op = match self.rng.u32(..11) {
            10 => return self.result_of_pair(ty),
            0..5 => self.rearrangement(ty),
            5 | 6 => self.vector_reduction(ty),
            7 if ty.element == BOOL => Some(self.mask(ty)),
            _ => self.read_vector(ty),
        }?;
        Some(self.op(op))
    }

    fn rearrangement(&mut self, ty: &Type) -> Option<String> {
        let (rank, element, last) = (ty.rank(), ty.element, ty.shape[ty.rank() - 1]);
        let with_last = |size| ty.shaped(&[&ty.shape[..rank - 1], &[size]].concat());
        let inner = if rank == 1 { element.scalar() } else { ty.shaped(&ty.shape[1..]) };
        Some(match self.rng.u32(..13) {
            0 => {
                let stretched = ty.shape.iter().map(|&size| self.one_of(&[size, 1])).collect::<Vec<_>>();
                let from = self.one_of(&[element.scalar(), inner, ty.shaped(&stretched)]);
                format!("vector.broadcast {} : {from} to {ty}", self.value(&from))
            }
            1 => {
                let at = if rank == 1 { self.offset(last) } else { self.rng.usize(..ty.shape[0]).to_string() };
                format!("vector.insert {}, {}[{at}] : {inner} into {ty}", self.value(&inner), self.value(ty))
            }
            2 => {
                let from = ty.shaped(&[&[self.size()], &ty.shape[..]].concat());
                format!(
                    "vector.extract {}[{}] : {ty} from {from}",
                    self.operand(&from)?,
                    self.rng.usize(..from.shape[0])
                )
            }
            3 | 4 => {
                let [a, b] = [(); 2]
                    .map(|()| ty.shaped(&[&[self.one_of(&[ty.shape[0], self.sizes[1]])], &ty.shape[1..]].concat()));
                let lanes = list((0..ty.shape[0]).map(|_| self.rng.usize(..a.shape[0] + b.shape[0])));
                format!("vector.shuffle {}, {} [{lanes}] : {a}, {b}", self.operand(&a)?, self.operand(&b)?)
            }
            5 if rank > 1 => {
                let order = self.permutation(rank);
                let from = ty.shaped(&permuted(&ty.shape, &inverse(&order)));
                format!("vector.transpose {}, [{}] : {from} to {ty}", self.value(&from), list(order))
            }
            6 => {
                let divisors: Vec<_> = (1..=ty.count()).filter(|&size| ty.count().is_multiple_of(size)).collect();
                let rows = self.one_of(&divisors);
                let from = self.one_of(&[ty.shaped(&[ty.count()]), ty.shaped(&[rows, ty.count() / rows])]);
                format!("vector.shape_cast {} : {from} to {ty}", self.value(&from))
            }
            7 => {
                let from = ty.shaped(&ty.shape.iter().map(|size| size + self.rng.usize(..3)).collect::<Vec<_>>());
                let slice = format!("{}, sizes = [{}]", self.slice_within(ty, &from), list(&ty.shape));
                format!("vector.extract_strided_slice {} {{{slice}}} : {from} to {ty}", self.operand(&from)?)
            }
            8 => {
                let part = ty.shaped(&ty.shape.iter().map(|&size| self.rng.usize(1..=size)).collect::<Vec<_>>());
                let slice = self.slice_within(&part, ty);
                format!(
                    "vector.insert_strided_slice {}, {} {{{slice}}} : {part} into {ty}",
                    self.value(&part),
                    self.value(ty)
                )
            }
            9 if last.is_multiple_of(2) => {
                let half = with_last(last / 2);
                format!("vector.interleave {}, {} : {half} -> {ty}", self.value(&half), self.value(&half))
            }
            10 if ty.count() <= 6 => {
                format!("vector.from_elements {} : {ty}", list(self.values(&vec![element.scalar(); ty.count()])))
            }
            // Under MLIR, LLVM gets some casts of constants to odd widths wrong.
            11 if matches!(element, Element::Int(bits) if bits.is_power_of_two() || !self.program.suits_mlir()) => {
                let widths =
                    if self.program.suits_mlir() { &[1, 8, 16, 32, 64][..] } else { &[1, 2, 3, 8, 16, 24, 32, 64] };
                let (total, bits) = (last * element.bits() as usize, self.one_of(widths));
                let from = total.is_multiple_of(bits).then(|| with_last(total / bits).of(Element::Int(bits as u32)))?;
                format!("vector.bitcast {} : {from} to {ty}", self.operand(&from)?)
            }
            12 if rank == 1 && element == Element::Index => format!("vector.step : {ty}"),
            _ => return None,
        })
    }

    fn result_of_pair(&mut self, ty: &Type) -> Option<String> {
        let (axis, mut other) = (self.rng.usize(..ty.rank()), ty.clone());
        // MLIR lowers a scan only through a test pass.
        if ty.rank() > 1 && !self.program.suits_mlir() && self.chance(60) {
            other.shape.remove(axis);
            let (kind, operands) = (self.combining_kind(ty.element), list(self.values(&[ty.clone(), other.clone()])));
            let attributes = format!("inclusive = {}, reduction_dim = {axis} : i64", self.chance(50));
            let op = format!("vector.scan <{kind}>, {operands} {{{attributes}}} : {ty}, {other}");
            return Some(self.op_with_results(2, op).remove(0));
        }
        (ty.element != Element::Index || !self.program.suits_mlir()).then_some(())?;
        other.shape[ty.rank() - 1] *= 2;
        let op = format!("vector.deinterleave {} : {other} -> {ty}", self.operand(&other)?);
        let halves = self.op_with_results(2, op);
        Some(self.one_of(&halves))
    }

    fn slice_within(&mut self, part: &Type, whole: &Type) -> String {
        let offsets = list(part.shape.iter().zip(&whole.shape).map(|(part, whole)| self.rng.usize(..=whole - part)));
        format!("offsets = [{offsets}], strides = [{}]", list(vec![1; part.rank()]))
    }

    fn vector_reduction(&mut self, ty: &Type) -> Option<String> {
        let (kind, depth, rank) = (self.combining_kind(ty.element), self.rng.usize(2..5), ty.rank());
        let has_sums = matches!(ty.element, Element::Int(_));
        Some(match self.rng.u32(..3) {
            0 if rank == 2 && has_sums => {
                let [a, b] = [0, 1].map(|axis| ty.shaped(&[ty.shape[axis]]));
                let (operands, kind) =
                    (list(self.values(&[a.clone(), b.clone(), ty.clone()])), format!("#vector.kind<{kind}>"));
                format!("vector.outerproduct {operands} {{kind = {kind}}} : {a}, {b}")
            }
            1 if rank <= 2 && has_sums => {
                let sizes = [&ty.shape[..], &[depth]].concat();
                let mut maps = [vec![0, rank], (1..=rank).collect(), (0..rank).collect()];
                maps[..2].iter_mut().for_each(|map| self.rng.shuffle(map));
                let [a, b] = [0, 1].map(|operand| ty.shaped(&permuted(&sizes, &maps[operand])));
                let operands = list([self.operand(&a)?, self.operand(&b)?, self.value(ty)]);
                let maps = list(maps.iter().map(|map| format!("affine_map<{}>", projection(rank + 1, map))));
                let kinds = "\"parallel\", ".repeat(rank) + "\"reduction\"";
                format!(
                    "vector.contract {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {operands} : {a}, {b} into {ty}"
                )
            }
            _ => {
                let (axis, mut from) = (self.rng.usize(..=rank), ty.clone());
                from.shape.insert(axis, depth);
                format!(
                    "vector.multi_reduction <{kind}>, {}, {} [{axis}] : {from} to {ty}",
                    self.operand(&from)?,
                    self.value(ty)
                )
            }
        })
    }

    fn mask(&mut self, ty: &Type) -> String {
        if self.chance(30) {
            return format!(
                "vector.constant_mask [{}] : {ty}",
                list(ty.shape.iter().map(|&size| self.rng.usize(1..=size)))
            );
        }
        format!("vector.create_mask {} : {ty}", list(ty.shape.iter().map(|size| self.index(size + 2))))
    }

    fn any_mask(&mut self, shape: &[usize]) -> (String, Type) {
        let ty = BOOL.vector(shape);
        let mask = self.chance(50).then(|| self.mask(&ty));
        (if let Some(op) = mask { self.op(op) } else { self.value(&ty) }, ty)
    }

    /// MLIR packs the elements of other vectors, where a memref does not.
    fn can_transfer(&self, element: Element) -> bool {
        element.fills_bytes() || !self.program.suits_mlir()
    }

    /// For a transfer of `ty`: the shape of its memory, its indices, and its mask and attributes.
    pub(super) fn transfer(&mut self, ty: &Type, memory: Option<&[usize]>) -> Option<(Vec<usize>, String, String)> {
        self.can_transfer(ty.element).then_some(())?;
        let rank = ty.rank();
        let order = if self.chance(60) { (0..rank).collect() } else { self.permutation(rank) };
        let sizes = permuted(&ty.shape, &inverse(&order));
        let around: Vec<_> = sizes.iter().map(|size| (size + self.rng.usize(..3)).max(2) - 1).collect();
        let shape = memory.map_or(around, <[usize]>::to_vec);
        let fits: Vec<_> = (0..rank).map(|axis| self.chance(50) && sizes[axis] <= shape[axis]).collect();
        let at = list(
            (0..rank).map(|axis| self.index(if fits[axis] { shape[axis] - sizes[axis] + 1 } else { shape[axis] })),
        );
        // MLIR takes a write that spans a tensor to replace all of it, whatever its mask.
        let may_mask = memory.is_none() || !self.program.suits_mlir() || sizes.iter().zip(&shape).any(|(a, b)| a < b);
        let mask = if self.chance(25) && may_mask { format!(", {}", self.any_mask(&sizes).0) } else { String::new() };
        let (fits, map) = (list(permuted(&fits, &order)), projection(rank, &order));
        Some((shape, at, format!("{mask} {{in_bounds = [{fits}], permutation_map = affine_map<{map}>}}")))
    }

    fn read_vector(&mut self, ty: &Type) -> Option<String> {
        let element = ty.element;
        let from_tensor = self.scope.has_tensors && self.chance(60);
        (self.can_transfer(element) && (from_tensor || self.scope.has_effects)).then_some(())?;
        if from_tensor || ty.rank() > 1 || self.chance(40) {
            let ((shape, at, rest), padding) = (self.transfer(ty, None)?, self.value(&element.scalar()));
            let (source, source_type) = if from_tensor {
                (self.value(&element.tensor(&shape)), element.tensor(&shape).to_string())
            } else {
                let view = self.view(element, &shape, self.program.suits_mlir());
                (view.name.clone(), view.to_string())
            };
            return Some(format!("vector.transfer_read {source}[{at}], {padding}{rest} : {source_type}, {ty}"));
        }
        let (view, at) = (self.view(element, &[ty.count() + 3], true), self.index(4));
        let place = format!("{}[{at}]", view.name);
        if self.chance(30) {
            return Some(format!("vector.load {place} : {view}, {ty}"));
        }
        let ((mask, flags), other) = (self.any_mask(&ty.shape), self.value(ty));
        Some(match self.one_of(&["gather", "maskedload", "expandload"]) {
            "gather" => {
                let (lanes, lanes_type) = self.lane_indices(ty);
                format!(
                    "vector.gather {place} [{lanes}], {mask}, {other} : {view}, {lanes_type}, {flags}, {ty} into {ty}"
                )
            }
            name => format!("vector.{name} {place}, {mask}, {other} : {view}, {flags}, {ty} into {ty}"),
        })
    }

    /// Each lane's place, once each.
    fn lane_indices(&mut self, ty: &Type) -> (String, Type) {
        let (lanes, ty) = (self.permutation(ty.count()), ty.of(self.one_of(&[Element::Int(32), Element::Index])));
        (self.constant(format!("[{}]", list(lanes)), &ty), ty)
    }

    pub(super) fn write_vector(&mut self, element: Element) -> Option<()> {
        self.can_transfer(element).then_some(())?;
        let ty = element.vector(&self.vector_shape());
        let value = self.value(&ty);
        let op = if ty.rank() > 1 || self.chance(40) {
            let (shape, at, rest) = self.transfer(&ty, None)?;
            let view = self.view(element, &shape, self.program.suits_mlir());
            format!("vector.transfer_write {value}, {}[{at}]{rest} : {ty}, {view}", view.name)
        } else {
            let (view, at) = (self.view(element, &[ty.count() + 3], true), self.index(4));
            let place = format!("{}[{at}]", view.name);
            match self.one_of(&["store", "scatter", "maskedstore", "compressstore"]) {
                "store" => format!("vector.store {value}, {place} : {view}, {ty}"),
                "scatter" => {
                    let ((mask, flags), (lanes, lanes_type)) = (self.any_mask(&ty.shape), self.lane_indices(&ty));
                    format!("vector.scatter {place} [{lanes}], {mask}, {value} : {view}, {lanes_type}, {flags}, {ty}")
                }
                name => {
                    let (mask, flags) = self.any_mask(&ty.shape);
                    format!("vector.{name} {place}, {mask}, {value} : {view}, {flags}, {ty}")
                }
            }
        };
        self.line(op);
        Some(())
    }
}
