//! `--bufferization-lower-deallocations`: `bufferization.dealloc` as comparisons of pointers and `memref.dealloc`.

use terrace_dialects::arith::{self, CmpIPredicate, Constant};
use terrace_dialects::bufferization::Dealloc;
use terrace_dialects::func::{self, Func};
use terrace_dialects::{memref, scf};
use terrace_ir::decl::Traits;
use terrace_ir::{Body, Builder, Context, DYNAMIC, Name, Result, Type, Value};

use crate::{PassContext, PassDef, Values, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "bufferization-lower-deallocations",
    doc: "Lowers bufferization.dealloc to memref.dealloc, with checks for aliases where it has several memrefs",
    options: &[],
    create: |_, _| pass(lower_deallocations),
};

const HELPER: &str = "dealloc_helper";

pub(crate) fn lower_deallocations(cx: &mut PassContext<'_>, body: &mut Body) -> Result<()> {
    let (ctx, mut ops) = (cx.ctx, Vec::new());
    body.walk(body.root(), &mut |op| ops.extend(body.cast::<Dealloc>(op)));
    let (has_module, mut helper) = (cx.symbols().is_some() || body.has_trait(body.root(), Traits::SYMBOL_TABLE), None);
    let b = &mut Builder::new(ctx, body);
    for op in ops {
        b.move_before(op);
        let [memrefs, conditions, retained] = [0, 1, 2].map(|group| Values::from(b.operand_group(op.0, group)));
        let results = match memrefs[..] {
            [] => retained.iter().map(|_| Constant::bool(b, false)).collect(),
            [memref] => lower_one(b, memref, conditions[0], &retained),
            _ if !has_module => return Err(b.error(op, "frees several memrefs, which needs a module around it")),
            _ => {
                let helper = *helper.get_or_insert_with(|| cx.define_unique(HELPER, define_helper));
                lower_many(b, helper, [&memrefs, &conditions, &retained])
            }
        };
        b.replace(op, &results);
    }
    Ok(())
}

fn free_if(b: &mut Builder<'_>, condition: Value, buffer: Value) {
    match b.constant(b.ctx, condition).and_then(|condition| condition.as_bool()) {
        Some(true) => _ = memref::Dealloc::build(b, buffer),
        Some(false) => {}
        None => _ = scf::If::when(b, condition, |b| _ = memref::Dealloc::build(b, buffer)),
    }
}

fn address(b: &mut Builder<'_>, buffer: Value) -> Value {
    memref::ExtractAlignedPointerAsIndex::emit(b, buffer)
}

fn lower_one(b: &mut Builder<'_>, buffer: Value, condition: Value, retained: &[Value]) -> Values {
    let (mut own_address, mut is_freed, mut results) = (None, condition, Values::new());
    for &other in retained {
        let (own, other) = (*own_address.get_or_insert_with(|| address(b, buffer)), address(b, other));
        let [same, differs] = [CmpIPredicate::Eq, CmpIPredicate::Ne].map(|test| arith::CmpI::emit(b, own, other, test));
        results.push(arith::AndI::emit(b, same, condition));
        is_freed = arith::AndI::emit(b, is_freed, differs);
    }
    free_if(b, is_freed, buffer);
    results
}

fn list_type(ctx: &Context, length: i64, element: Type) -> Type {
    ctx.memref_type(&[length], element, None, None)
}

/// The helper takes the addresses of the memrefs and of the retained ones, and the conditions. It fills in which
/// memrefs to free, and the op's results.
const HELPER_ELEMENTS: [Type; 5] = [Type::INDEX, Type::INDEX, Type::I1, Type::I1, Type::I1];

/// Comparing each pair here would make the code quadratic, so a function does it in loops.
fn lower_many(b: &mut Builder<'_>, helper: Name, [memrefs, conditions, retained]: [&[Value]; 3]) -> Values {
    let (ctx, lengths) = (b.ctx, [memrefs, retained, conditions, memrefs, retained].map(<[Value]>::len));
    let lists: [Value; 5] = std::array::from_fn(|at| {
        memref::Alloc::emit(b, list_type(ctx, lengths[at] as i64, HELPER_ELEMENTS[at]), &[], &[])
    });
    for (values, list) in [memrefs, retained, conditions].into_iter().zip(lists) {
        for (&value, index) in values.iter().zip(0..) {
            let element = if b.type_of(value) == Type::I1 { value } else { address(b, value) };
            let index = Constant::index(b, index);
            memref::Store::build(b, element, list, &[index]);
        }
    }
    let cast = |(list, element)| memref::Cast::emit(b, list_type(ctx, DYNAMIC, element), list);
    let arguments: Values = lists.into_iter().zip(HELPER_ELEMENTS).map(cast).collect();
    func::Call::build(b, &[], &arguments, helper);
    let load = |b: &mut Builder<'_>, list, index: usize| {
        let index = Constant::index(b, index as i64);
        memref::Load::emit(b, list, &[index])
    };
    for (index, &buffer) in memrefs.iter().enumerate() {
        let is_freed = load(b, lists[3], index);
        free_if(b, is_freed, buffer);
    }
    let results = (0..retained.len()).map(|index| load(b, lists[4], index)).collect();
    lists.into_iter().for_each(|list| _ = memref::Dealloc::build(b, list));
    results
}

fn define_helper(b: &mut Builder<'_>, name: Name) {
    let ctx = b.ctx;
    let ty = ctx.function_type(&HELPER_ELEMENTS.map(|element| list_type(ctx, DYNAMIC, element)), &[]);
    let helper = Func::define(b, name.as_str(ctx), ty, |b, lists| {
        let [addresses, retained, conditions, frees, results] = std::array::from_fn(|at| lists[at]);
        let ([zero, one], no) = ([0, 1].map(|value| Constant::index(b, value)), Constant::bool(b, false));
        let [count, retained_count] = [addresses, retained].map(|list| memref::Dim::emit(b, list, zero));
        // Whether one of the first elements of a list is this address, and has its condition if there are any.
        let find = |b: &mut Builder<'_>, wanted, list, length, conditions: Option<Value>| {
            let search = scf::For::define(b, [zero, length, one], &[no], |b, index, found| {
                let other = memref::Load::emit(b, list, &[index]);
                let mut is_it = arith::CmpI::emit(b, other, wanted, CmpIPredicate::Eq);
                if let Some(conditions) = conditions {
                    let condition = memref::Load::emit(b, conditions, &[index]);
                    is_it = arith::AndI::emit(b, is_it, condition);
                }
                [arith::OrI::emit(b, found[0], is_it)]
            });
            b.result(search.0, 0)
        };
        scf::For::define(b, [zero, count, one], &[], |b, index, _| {
            let [own, condition] = [addresses, conditions].map(|list| memref::Load::emit(b, list, &[index]));
            let is_retained = find(b, own, retained, retained_count, None);
            let is_repeated = find(b, own, addresses, index, Some(conditions));
            let is_spared = arith::OrI::emit(b, is_retained, is_repeated);
            let is_freed = arith::Select::emit(b, is_spared, no, condition);
            memref::Store::build(b, is_freed, frees, &[index]);
            []
        });
        scf::For::define(b, [zero, retained_count, one], &[], |b, index, _| {
            let own = memref::Load::emit(b, retained, &[index]);
            let is_owner = find(b, own, addresses, count, Some(conditions));
            memref::Store::build(b, is_owner, results, &[index]);
            []
        });
        func::Return::build(b, &[]);
    });
    helper.set_sym_visibility(ctx, b, Some(ctx.name("private")));
}
