//! The `tensor` dialect. Old tensors are used again after new ones are made from them, which bufferization must see.

use super::Generator;
use super::control::parameters;
use super::types::{Element, Type, list, sizes};

pub const MAX_ELEMENTS: usize = 200;

impl Generator<'_> {
    pub(super) fn scalar_from_tensor(&mut self, element: Element) -> Option<String> {
        self.scope.has_tensors.then_some(())?;
        let ty = element.tensor(&self.shape(100));
        let (tensor, at) = (self.value(&ty), self.indices(&ty.shape));
        Some(self.op(format!("tensor.extract {tensor}[{at}] : {ty}")))
    }

    pub(super) fn tensor_op(&mut self, ty: &Type) -> Option<String> {
        let (rank, scalar) = (ty.rank(), ty.element.scalar());
        // MLIR's passes disagree about which of two unit dimensions a slice drops.
        let may_reduce = |part: &Type| !self.program.suits_mlir() || !part.shape.contains(&1);
        let op = match self.rng.u32(..18) {
            0 | 1 => format!(
                "tensor.insert {} into {}[{}] : {ty}",
                self.value(&scalar),
                self.value(ty),
                self.indices(&ty.shape)
            ),
            2 | 3 => {
                let whole = ty.shaped(&ty.shape.iter().map(|size| size + self.rng.usize(..4)).collect::<Vec<_>>());
                (whole.count() <= MAX_ELEMENTS).then_some(())?;
                format!("tensor.extract_slice {}{} : {whole} to {ty}", self.value(&whole), self.slice(ty, &whole))
            }
            4..7 => self.changed_slice(ty),
            7 => return Some(self.padded(ty)),
            8 => {
                let axis = self.rng.usize(..rank);
                let (mut a, mut b) = (ty.clone(), ty.clone());
                a.shape[axis] = (ty.shape[axis] > 1).then(|| self.rng.usize(1..ty.shape[axis]))?;
                b.shape[axis] -= a.shape[axis];
                format!("tensor.concat dim({axis}) {}, {} : ({a}, {b}) -> {ty}", self.value(&a), self.value(&b))
            }
            9 if rank > 1 => {
                let (row, sizes) = (ty.shaped(&[ty.count()]), list(&ty.shape));
                format!(
                    "tensor.expand_shape {} [[{}]] output_shape [{sizes}] : {row} into {ty}",
                    self.value(&row),
                    list(0..rank)
                )
            }
            9 => {
                let rows = (2..5).rfind(|&rows| ty.count().is_multiple_of(rows)).unwrap_or(1);
                let from = ty.shaped(&[rows, ty.count() / rows]);
                format!("tensor.collapse_shape {} [[0, 1]] : {from} into {ty}", self.value(&from))
            }
            10 if ty.count() <= 6 => {
                format!("tensor.from_elements {} : {ty}", list(self.values(&vec![scalar; ty.count()])))
            }
            11 => format!("tensor.splat {} : {ty}", self.value(&scalar)),
            12 => {
                let result = self.op("tensor.generate {".into());
                self.element_region(ty);
                self.line(format!("}} : {ty}"));
                return Some(result);
            }
            13 => {
                let vector = ty.element.vector(&(0..rank).map(|_| self.rng.usize(1..4)).collect::<Vec<_>>());
                let (_, at, rest) = self.transfer(&vector, Some(&ty.shape))?;
                format!(
                    "vector.transfer_write {}, {}[{at}]{rest} : {vector}, {ty}",
                    self.value(&vector),
                    self.value(ty)
                )
            }
            14 => return Some(self.rows_in_parallel(ty)),
            15 if rank < 3 && may_reduce(ty) => {
                let (axis, mut kept, mut whole) = (self.rng.usize(..=rank), ty.clone(), ty.clone());
                kept.shape.insert(axis, 1);
                whole.shape.insert(axis, self.size());
                (whole.count() <= MAX_ELEMENTS).then_some(())?;
                format!("tensor.extract_slice {}{} : {whole} to {ty}", self.value(&whole), self.slice(&kept, &whole))
            }
            16 if rank > 1 => {
                let (axis, mut kept, mut part) = (self.rng.usize(..rank), ty.clone(), ty.clone());
                kept.shape[axis] = 1;
                part.shape.remove(axis);
                may_reduce(&part).then_some(())?;
                let (new, old, place) = (self.value(&part), self.value(ty), self.slice(&kept, ty));
                format!("tensor.insert_slice {new} into {old}{place} : {part} into {ty}")
            }
            17 => self.first_rows_replaced(ty),
            _ => return None,
        };
        Some(self.op(op))
    }

    /// The offsets, sizes and strides of some place for `part` in `whole`.
    fn slice(&mut self, part: &Type, whole: &Type) -> String {
        let (mut offsets, mut steps) = (Vec::new(), Vec::new());
        for (&size, &room) in part.shape.iter().zip(&whole.shape) {
            let step = if 2 * size - 1 <= room { self.one_of(&[1, 1, 2]) } else { 1 };
            offsets.push(self.offset(room - (size - 1) * step));
            steps.push(step);
        }
        format!("[{}] [{}] [{}]", list(offsets), list(&part.shape), list(steps))
    }

    /// Inserts a part, which often comes from the same tensor, and from the same place or one that overlaps it.
    fn changed_slice(&mut self, ty: &Type) -> String {
        let part = ty.shaped(&ty.shape.iter().map(|&size| self.rng.usize(1..=size)).collect::<Vec<_>>());
        let (whole, mut place) = (self.value(ty), self.slice(&part, ty));
        if self.chance(70) {
            let old = self.op(format!("tensor.extract_slice {whole}{place} : {ty} to {part}"));
            self.offer(&old, &part);
            if self.chance(50) {
                place = self.slice(&part, ty);
            }
        }
        format!("tensor.insert_slice {} into {whole}{place} : {part} into {ty}", self.value(&part))
    }

    /// The number of rows is known only as the program runs, and may be zero.
    fn first_rows_replaced(&mut self, ty: &Type) -> String {
        let (from, to, rows) = (self.value(ty), self.value(ty), self.index(ty.shape[0] + 1));
        let sizes_of_part = list([rows].into_iter().chain(ty.shape[1..].iter().map(usize::to_string)));
        let place = format!("[{}] [{sizes_of_part}] [{}]", list(vec![0; ty.rank()]), list(vec![1; ty.rank()]));
        let part_type = format!("tensor<?x{}{}>", sizes(&ty.shape[1..]), ty.element);
        let part = self.op(format!("tensor.extract_slice {from}{place} : {ty} to {part_type}"));
        format!("tensor.insert_slice {part} into {to}{place} : {part_type} into {ty}")
    }

    fn padded(&mut self, ty: &Type) -> String {
        let inner = ty.shaped(&ty.shape.iter().map(|&size| self.rng.usize(1..=size)).collect::<Vec<_>>());
        let margins = ty.shape.iter().zip(&inner.shape).map(|(whole, part)| whole - part);
        let (low, high): (Vec<_>, Vec<_>) =
            margins.map(|margin| (margin, self.rng.usize(..=margin))).map(|(margin, low)| (low, margin - low)).unzip();
        let source = self.value(&inner);
        let result = self.op(format!("tensor.pad {source} low[{}] high[{}] {{", list(low), list(high)));
        self.element_region(ty);
        self.line(format!("}} : {inner} to {ty}"));
        result
    }

    fn element_region(&mut self, ty: &Type) {
        let indices = self.names(ty.rank());
        self.line(format!("^element({}):", parameters(&indices, &vec![Element::Index.scalar(); ty.rank()])));
        self.elementwise(|g| {
            indices.iter().zip(&ty.shape).for_each(|(index, &size)| g.offer_index(index, size, false));
            let value = g.value(&ty.element.scalar());
            g.line(format!("tensor.yield {value} : {}", ty.element));
        });
    }

    fn rows_in_parallel(&mut self, ty: &Type) -> String {
        let (first, index, shared) = (self.value(ty), self.name(), self.name());
        let row = ty.shaped(&[&[1], &ty.shape[1..]].concat());
        let place =
            format!("[{index}{}] [{}] [{}]", ", 0".repeat(ty.rank() - 1), list(&row.shape), list(vec![1; ty.rank()]));
        let result =
            self.op(format!("scf.forall ({index}) in ({}) shared_outs({shared} = {first}) -> ({ty}) {{", ty.shape[0]));
        self.elementwise(|g| {
            g.scope.has_tensors = true;
            g.offer_index(&index, ty.shape[0], false);
            let old = g.op(format!("tensor.extract_slice {shared}{place} : {ty} to {row}"));
            g.offer(&old, &row);
            let new = g.value(&row);
            g.line(format!("scf.forall.in_parallel {{\ntensor.parallel_insert_slice {new} into {shared}{place} : {row} into {ty}\n}}\n}}"));
        });
        result
    }
}
