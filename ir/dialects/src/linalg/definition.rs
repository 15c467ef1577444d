//! How a named op's one-line definition gives its indexing maps, loops, block, syntax and checks.

use smallvec::SmallVec;
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{IteratorKind, Structured};

use super::nest::{self, Iterators, Maps};
use super::scalar::Formula;
use super::syntax::{parse_operands, print_operands};
use super::{Cast, CastAttr, Function, FunctionAttr, Yield};

/// Where MLIR shows a named op's maps in the generic form. They are written there, but never read.
const SHOWN_MAPS: &str = "linalg.memoized_indexing_maps";

/// What a named op is.
pub(super) struct Definition {
    /// A letter for each loop, a colon, and the indices of each operand: `"mnk: mk, kn, mn"`. A loop is parallel if it
    /// indexes the last operand. The n-th sum in an operand, `h+y`, is `h * strides[n] + y * dilations[n]`. Empty for
    /// a parallel loop over each dimension of the init. An `indexing_maps` attribute takes the place of the indices.
    indices: &'static str,
    formula: Formula,
}

pub(super) const fn define(indices: &'static str, formula: Formula) -> Definition {
    Definition { indices, formula }
}

pub(super) const fn each(function: Function) -> Definition {
    define("", Formula::Apply(function))
}

/// Finds an attribute of an op, or of one that is being made.
type Lookup<'a> = &'a dyn Fn(&str) -> Option<Attr>;

impl Definition {
    fn of(def: &OpDef) -> &'static Self {
        def.interface().expect("only named ops use their definition")
    }

    /// The number of dimensions along which a window slides.
    fn window_rank(&self) -> usize {
        self.indices.matches('+').count()
    }

    /// The maps that the op has without an `indexing_maps` attribute, given the types of its operands.
    fn maps(&self, ctx: &Context, types: &[Type], attr: Lookup<'_>) -> Maps {
        let Some((loops, operands)) = self.indices.split_once(':') else {
            let rank = |ty: &Type| nest::shape_of(ctx, *ty).len();
            let loops = types.last().map_or(0, rank);
            let takes_scalars = !matches!(self.formula, Formula::ApplyKind);
            let dims = |ty| if takes_scalars && rank(ty) == 0 { 0 } else { loops };
            return types.iter().map(|ty| nest::projection(ctx, loops, 0..dims(ty))).collect();
        };
        let factor = |name, index: usize| {
            let factors = attr(name).and_then(|factors| window_factors(ctx, factors, self.window_rank()));
            factors.map_or(1, |factors| factors[index])
        };
        let map = |indices: &str| {
            let (mut results, mut sums, mut is_summand) = (Vec::<AffineExpr>::new(), 0, false);
            for letter in indices.chars() {
                is_summand |= letter == '+';
                let Some(dim) = loops.find(letter).map(|dim| AffineExpr::Dim(dim as u32)) else { continue };
                match results.last_mut().filter(|_| std::mem::take(&mut is_summand)) {
                    Some(last) => {
                        *last = last.clone() * factor("strides", sums) + dim * factor("dilations", sums);
                        sums += 1;
                    }
                    None => results.push(dim),
                }
            }
            ctx.affine_map(AffineMap::new(loops.len() as u32, 0, results))
        };
        operands.split(',').map(map).collect()
    }

    fn kind(ctx: &Context, attr: Lookup<'_>) -> Option<Function> {
        FunctionAttr::decode(ctx, attr("kind")?)
    }

    /// Says what is wrong with these numbers of inputs and inits.
    fn check_counts(&self, ctx: &Context, attr: Lookup<'_>, inputs: usize, inits: usize) -> Result<(), String> {
        let wanted = self.formula.input_count(Self::kind(ctx, attr));
        if (inputs, inits) == (wanted, 1) {
            return Ok(());
        }
        Err(format!("needs {wanted} 'ins' and 1 'outs', not {inputs} and {inits}"))
    }

    /// Gives an op that has the right number of operands its block and its maps.
    fn complete(&self, b: &mut Builder<'_>, state: &mut OpState) -> Result<(), String> {
        let (ctx, region) = (b.ctx, b.new_region());
        let attr = |name: &str| state.properties[state.def.attr_index(name)?];
        let cast = attr("cast").and_then(|cast| CastAttr::decode(ctx, cast)).unwrap_or(Cast::Signed);
        let types = nest::argument_types(ctx, b, &state.operands);
        b.with_new_block(region, &types, |b, elements| {
            let (inputs, out) = elements.split_at(elements.len() - 1);
            let element = self.formula.build(b, inputs, out[0], cast, Self::kind(ctx, &attr));
            element.map(|element| Yield::build(b, &[element]))
        })?;
        let name = match state.def.attr_index("indexing_maps") {
            Some(index) => state.properties[index].is_none().then_some("indexing_maps"),
            None => (!self.indices.is_empty()).then_some(SHOWN_MAPS),
        };
        if let Some(name) = name {
            let maps = self.maps(ctx, &b.types_of(&state.operands), &attr);
            state.set_attr(ctx, name, ctx.array(&maps));
        }
        state.regions.push(region);
        Ok(())
    }
}

/// Builds a named op, such as [`Fill`](super::Fill) or [`Matmul`](super::Matmul), with its block. It fails if the op
/// is not defined for such operands.
pub fn build_named<T: OpType>(b: &mut Builder<'_>, inputs: &[Value], init: Value, attrs: &[(&str, Attr)]) -> Result<T> {
    let (ctx, mut state) = (b.ctx, OpState::new(T::def(), b.loc));
    state.add_operands(inputs);
    state.add_operands(&[init]);
    state.result_types = nest::result_types(ctx, b, &[init]);
    attrs.iter().for_each(|&(name, value)| state.set_attr(ctx, name, value));
    let definition = T::def().interface::<Definition>().ok_or_else(|| "is not a named op".to_owned());
    let done = definition.and_then(|definition| {
        definition.check_counts(ctx, &|name| state.attr(ctx, name), inputs.len(), 1)?;
        definition.complete(b, &mut state)
    });
    done.map_err(|fault| Diagnostic::error(b.loc, format!("'{}' {fault}", T::def().name)))?;
    Ok(T::from_op(b.create(state)))
}

/// The strides or dilations in an attribute, if it is `count` of them.
fn window_factors(ctx: &Context, attr: Attr, count: usize) -> Option<SmallVec<[i64; 3]>> {
    let dense = attr.as_dense(ctx)?;
    let fits = dense.ty().shape(ctx)? == [count as i64] && dense.ty().element(ctx)? == Type::I64;
    fits.then(|| (0..count).map(|index| dense.get(ctx, index).as_i64(ctx)).collect())?
}

fn declared_attr<'a>(body: &'a Body, op: Op) -> impl Fn(&str) -> Option<Attr> + 'a {
    move |name| body.property(op, body.def(op).attr_index(name)?)
}

/// The maps that the op would have without an `indexing_maps` attribute.
pub(super) fn default_maps(ctx: &Context, body: &Body, op: Op) -> Maps {
    Definition::of(body.def(op)).maps(ctx, &body.types_of(body.operands(op)), &declared_attr(body, op))
}

/// Whether this is a named op whose name alone gives its indexing maps, up to strides and dilations.
pub fn has_default_maps(ctx: &Context, body: &Body, op: Op) -> bool {
    let is_defined = body.def(op).interface::<Definition>().is_some() && !needs_maps(body.def(op));
    is_defined && indexing_maps(ctx, body, op) == default_maps(ctx, body, op)
}

pub(super) fn indexing_maps(ctx: &Context, body: &Body, op: Op) -> Maps {
    let given = declared_attr(body, op)("indexing_maps").and_then(|maps| maps.as_array(ctx));
    given.map_or_else(|| default_maps(ctx, body, op), Into::into)
}

fn iterators(ctx: &Context, body: &Body, op: Op) -> Iterators {
    let indices = Definition::of(body.def(op)).indices;
    let (Some((loops, _)), Some((_, init))) = (indices.split_once(':'), indices.rsplit_once(',')) else {
        return nest::all_parallel(ctx, body, op);
    };
    loops
        .chars()
        .map(|letter| if init.contains(letter) { IteratorKind::Parallel } else { IteratorKind::Reduction })
        .collect()
}

pub(super) const DEFINED: Structured = Structured { indexing_maps, iterators };

/// Whether the op has no definition for its maps to fall back on.
fn needs_maps(def: &OpDef) -> bool {
    def.attr_index("indexing_maps").is_some_and(|index| !def.attrs[index].optional)
}

pub(super) fn parse_named(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if let Some(namesake) = crate::views::namesake(p, state.def) {
        return p.parse_as(namesake, state);
    }
    let (ctx, def, loc) = (p.ctx, state.def, state.loc);
    for name in ["kind", "indexing_maps"].into_iter().filter(|name| def.attr_index(name).is_some()) {
        if p.eat(name) {
            p.expect("=")?;
            let start = p.position();
            let value = p.attr().map_err(|error| p.error_at(start, error.message()))?;
            state.set_attr(ctx, name, value);
        } else if name == "kind" || needs_maps(def) {
            return Err(p.error(format!("'{}' needs '{name} = ...' here", def.name)));
        }
    }
    let (inputs, inits) = parse_operands(p, state)?;
    p.attr_dict(state)?;
    state.result_types.extend(p.optional_arrow_types()?);
    let (definition, about) = (Definition::of(def), |fault: String| format!("'{}' {fault}", def.name));
    if def.attr_index("kind").is_some() && Definition::kind(ctx, &|name| state.attr(ctx, name)).is_none() {
        return Err(Diagnostic::error(loc, about("needs a kind such as #linalg.elementwise_kind<add>".into())));
    }
    let counted = definition.check_counts(ctx, &|name| state.attr(ctx, name), inputs.len(), inits.len());
    counted.map_err(|fault| p.error(about(fault)).with_note(loc, "the op starts here"))?;
    let mut b = Builder::new(ctx, &mut p.body);
    b.loc = loc;
    definition.complete(&mut b, state).map_err(|fault| Diagnostic::error(loc, about(fault)))
}

pub(super) fn print_named(p: &mut Printer<'_>, body: &Body, op: Op) {
    let (ctx, def, attr) = (p.ctx, body.def(op), declared_attr(body, op));
    if let Some(kind) = attr("kind") {
        p.write(" kind=");
        p.attr(kind);
    }
    let is_shown = |maps: &Attr| needs_maps(def) || maps.as_array(ctx) != Some(&default_maps(ctx, body, op));
    if let Some(maps) = attr("indexing_maps").filter(is_shown) {
        p.write(" indexing_maps = ");
        p.attr(maps);
    }
    let shown = ["kind", "indexing_maps"].map(|name| if def.attr_index(name).is_some() { name } else { SHOWN_MAPS });
    p.attr_dict(body, op, &[SHOWN_MAPS, shown[0], shown[1]]);
    print_operands(p, body, op);
    p.optional_arrow_types(&body.result_types(op));
}

pub(super) fn verify_named(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (definition, attr) = (Definition::of(body.def(op)), declared_attr(body, op));
    let [inputs, inits] = [0, 1].map(|group| body.operand_group(op, group).len());
    definition.check_counts(ctx, &attr, inputs, inits).map_err(|fault| body.error(op, fault))?;
    let count = definition.window_rank();
    for name in ["strides", "dilations"] {
        if let Some(value) = attr(name).filter(|&value| window_factors(ctx, value, count).is_none()) {
            return Err(body.error(
                op,
                format!("needs '{name}' to be a tensor<{count}xi64> or such a vector, not '{}'", value.display(ctx)),
            ));
        }
    }
    Ok(())
}
