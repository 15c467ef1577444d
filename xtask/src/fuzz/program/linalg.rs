//! Linalg ops, on tensors and on views.

use super::Generator;
use super::control::parameters;
use super::tensors::MAX_ELEMENTS;
use super::types::{BOOL, Element, Type, inverse, list, permuted, projection};

/// A value, and the text of its type.
type Operand = (String, String);

/// An op, apart from where its operands are.
struct Plan {
    name: String,
    inputs: Vec<Type>,
    form: Form,
    reads_output: bool,
}

enum Form {
    /// An op that takes `-> type` for its result.
    Named,
    /// One that ends in this text instead.
    Suffixed(String),
    Generic {
        sizes: Vec<usize>,
    },
}

impl Generator<'_> {
    pub(super) fn linalg_on_tensors(&mut self, ty: &Type) -> Option<String> {
        let plan = self.plan(ty)?;
        let is_dynamic = self.chance(20);
        let operand = |g: &mut Self, value: String, ty: &Type| -> Operand {
            if is_dynamic && ty.rank() > 0 {
                (g.op(format!("tensor.cast {value} : {ty} to {}", ty.dynamic())), ty.dynamic())
            } else {
                (value, ty.to_string())
            }
        };
        let values = self.values(&plan.inputs);
        let inputs: Vec<_> = values.into_iter().zip(&plan.inputs).map(|(value, ty)| operand(self, value, ty)).collect();
        let is_empty = !plan.reads_output && self.chance(60);
        let output = if is_empty { self.op(format!("tensor.empty() : {ty}")) } else { self.value(ty) };
        let output = operand(self, output, ty);
        let result = self.structured(&plan, &inputs, &output, ty.element, true).pop()?;
        Some(if is_dynamic { self.op(format!("tensor.cast {result} : {} to {ty}", ty.dynamic())) } else { result })
    }

    /// The inputs are in the other buffer than the output, as linalg requires.
    pub(super) fn linalg_on_buffers(&mut self, element: Element, shape: &[usize]) {
        let Some(plan) = (0..8).find_map(|_| self.plan(&element.tensor(shape))) else { return };
        let second = self.chance(40);
        let mut operand = |second, ty: &Type| -> Operand {
            if ty.rank() == 0 {
                return (self.value(ty), ty.to_string());
            }
            let mut view = self.view_of(second, ty.element, &ty.shape, false);
            // These ops need the same sizes to be static in both operands.
            if matches!(plan.form, Form::Suffixed(_)) {
                view = self.forgotten(&view, false);
            }
            (view.name.clone(), view.to_string())
        };
        let inputs: Vec<_> = plan.inputs.iter().map(|ty| operand(!second, ty)).collect();
        let output = operand(second, &element.tensor(shape));
        self.structured(&plan, &inputs, &output, element, false);
    }

    fn plan(&mut self, ty: &Type) -> Option<Plan> {
        let (rank, depth) = (ty.rank(), self.size());
        let has_products = ty.element != Element::Index && ty.element != BOOL;
        let named = |name: &str, shapes: &[&[usize]], reads_output| Plan {
            name: name.into(),
            inputs: shapes.iter().map(|shape| ty.shaped(shape)).collect(),
            form: Form::Named,
            reads_output,
        };
        let plan = match (self.rng.u32(..14), &ty.shape[..]) {
            (0, _) => Plan { inputs: vec![ty.element.scalar()], ..named("fill", &[], false) },
            (1, shape) => named("copy", &[shape], false),
            (2, shape) if has_products => {
                named(self.one_of(&["add", "sub", "mul", "max", "min"]), &[shape, shape], false)
            }
            (3 | 4, &[m]) if has_products => named("matvec", &[&[m, depth], &[depth]], true),
            (3 | 4, &[m, n]) if has_products => named("matmul", &[&[m, depth], &[depth, n]], true),
            (3 | 4, &[b, m, n]) if has_products => named("batch_matmul", &[&[b, m, depth], &[b, depth, n]], true),
            (5, &[m]) if has_products => named("conv_1d", &[&[m + depth - 1], &[depth]], true),
            (5, &[m, n]) if has_products => named("conv_2d", &[&[m + 1, n + 2], &[2, 3]], true),
            (6, shape) => {
                let order = self.permutation(rank);
                let form = Form::Suffixed(format!("permutation = [{}]", list(&order)));
                Plan { form, ..named("transpose", &[&permuted(shape, &inverse(&order))], false) }
            }
            (7, shape) if rank > 1 => {
                let (axis, mut from) = (self.rng.usize(..rank), shape.to_vec());
                from.remove(axis);
                Plan { form: Form::Suffixed(format!("dimensions = [{axis}]")), ..named("broadcast", &[&from], false) }
            }
            _ => self.generic_plan(ty, depth),
        };
        plan.inputs.iter().all(|input| input.count() <= MAX_ELEMENTS && input.rank() <= 3).then_some(plan)
    }

    fn generic_plan(&mut self, ty: &Type, depth: usize) -> Plan {
        let (reduces, mut sizes) = (self.chance(35), ty.shape.clone());
        let reduced = reduces.then(|| self.rng.usize(..=ty.rank()));
        reduced.inspect(|&axis| sizes.insert(axis, depth));
        let count = sizes.len();
        let (mut maps, mut inputs) = (Vec::new(), Vec::new());
        for place in 0..self.rng.u32(1..4) {
            let mut axes = if self.chance(60) { (0..count).collect() } else { self.permutation(count) };
            // The first input has every loop, so that each has a size.
            if place > 0 && self.chance(40) {
                axes.truncate(self.rng.usize(1..=count));
            }
            let element = if self.chance(70) { ty.element } else { self.element() };
            inputs.push(element.tensor(&permuted(&sizes, &axes)));
            maps.push(axes);
        }
        maps.push((0..count).filter(|&axis| Some(axis) != reduced).collect());
        let maps = list(maps.iter().map(|axes| format!("affine_map<{}>", projection(count, axes))));
        let kinds = list((0..count).map(|axis| if Some(axis) == reduced { "\"reduction\"" } else { "\"parallel\"" }));
        let name = format!("generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}");
        Plan { name, inputs, form: Form::Generic { sizes }, reads_output: reduces || self.chance(25) }
    }

    fn structured(
        &mut self,
        plan: &Plan,
        inputs: &[Operand],
        output: &Operand,
        element: Element,
        has_result: bool,
    ) -> Vec<String> {
        let (values, types): (Vec<_>, Vec<_>) = inputs.iter().cloned().unzip();
        let head =
            format!("linalg.{} ins({} : {}) outs({} : {})", plan.name, list(values), list(types), output.0, output.1);
        let arrow = if has_result { format!("-> {}", output.1) } else { String::new() };
        let tail = match &plan.form {
            Form::Named => &arrow,
            Form::Suffixed(suffix) => suffix,
            Form::Generic { .. } => "{",
        };
        let results = self.op_with_results(has_result.into(), format!("{head} {tail}"));
        if let Form::Generic { sizes } = &plan.form {
            self.elementwise(|g| g.generic_body(plan, sizes, element));
            self.line(format!("}} {arrow}"));
        }
        results
    }

    fn generic_body(&mut self, plan: &Plan, sizes: &[usize], element: Element) {
        let ty = element.scalar();
        let types: Vec<_> = plan.inputs.iter().map(|input| input.element.scalar()).chain([ty.clone()]).collect();
        let names = self.names(types.len());
        self.line(format!("^element({}):", parameters(&names, &types)));
        if self.chance(35) {
            let axis = self.rng.usize(..sizes.len());
            let index = self.op(format!("linalg.index {axis} : index"));
            self.offer_index(&index, sizes[axis], false);
        }
        let used = names.iter().zip(&types).take(plan.inputs.len() + usize::from(plan.reads_output));
        used.clone().for_each(|(name, ty)| self.offer(name, ty));
        let mut value = self.value(&ty);
        for (name, _) in used.filter(|(_, other)| **other == ty) {
            value = self.combined(name, &value, &ty);
        }
        self.line(format!("linalg.yield {value} : {ty}"));
    }
}
