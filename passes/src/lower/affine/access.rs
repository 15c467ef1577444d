//! Accesses at affine subscripts become those of `memref` and `vector`.

use terrace_dialects::affine::{
    Application, DmaStart, DmaWait, Element, Load, Prefetch, Store, VectorLoad, VectorStore,
};
use terrace_dialects::{memref, vector};
use terrace_ir::decl::{OpDef, OpType};
use terrace_ir::{Op, OpState, Result, Value};

use super::expression::expand_all;
use super::{Lower, Lowerings};
use crate::{Converted, Failure, Values};

pub(super) fn add(conversions: &mut Lowerings) {
    for (old, new) in [
        (Load::def(), memref::Load::def()),
        (Store::def(), memref::Store::def()),
        (VectorLoad::def(), vector::Load::def()),
        (VectorStore::def(), vector::Store::def()),
        (Prefetch::def(), memref::Prefetch::def()),
    ] {
        conversions.add_for(old, move |cv, op| access(cv, op, new));
    }
    conversions.add(|cv, op: DmaStart| {
        let (elements, sizes) = op.parts(cv.ctx, cv)?;
        let (elements, sizes): (Vec<_>, _) = (elements.into_iter().map(owned).collect(), Values::from_slice(sizes));
        let [source, target, tag] = [0, 1, 2].map(|index| position(cv, &elements[index]));
        let operands = [&source?, &target?, &sizes[..1], &tag?, &sizes[1..]].concat();
        replace(cv, op.0, memref::DmaStart::def(), &operands)
    });
    conversions.add(|cv, op: DmaWait| {
        let (tag, count) = op.parts(cv.ctx, cv).map(|(elements, sizes)| (owned(elements[0]), sizes[0]))?;
        let mut operands = position(cv, &tag)?;
        operands.push(count);
        replace(cv, op.0, memref::DmaWait::def(), &operands)
    });
}

fn owned(element: Element<'_>) -> (Value, Application) {
    (element.memref, Application::new(element.map, element.operands))
}

/// A memref, followed by the values of its subscripts.
fn position(cv: &mut Lower<'_, '_>, (memref, subscripts): &(Value, Application)) -> Result<Values> {
    let mut values = expand_all(cv, subscripts)?;
    values.insert(0, *memref);
    Ok(values)
}

/// For an op whose last declared operand is that of its map.
fn access(cv: &mut Lower<'_, '_>, op: Op, new: &'static OpDef) -> Converted {
    let map = cv.attr(cv.ctx, op, "map").and_then(|map| map.as_affine_map(cv.ctx)).ok_or(Failure::NoMatch)?;
    let (leading, inputs) = cv.operands(op).split_at(cv.def(op).operands.len() - 1);
    let (mut operands, subscripts) = (Values::from_slice(leading), Application::new(map, inputs));
    operands.extend(expand_all(cv, &subscripts)?);
    replace(cv, op, new, &operands)
}

/// The new op keeps the old one's results, and the attributes that it declares too.
fn replace(cv: &mut Lower<'_, '_>, op: Op, new: &'static OpDef, operands: &[Value]) -> Converted {
    let mut state = OpState::new(new, cv.loc);
    (state.operands, state.result_types) = (operands.into(), cv.result_types(op));
    for (slot, attr) in state.properties.iter_mut().zip(new.attrs) {
        *slot = cv.def(op).attr_index(attr.name).and_then(|index| cv.property(op, index));
    }
    cv.replace_with(op, state);
    Ok(())
}
