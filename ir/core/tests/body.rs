//! Storage: use lists, branches and dominance under random edits, stale handles, and bodies inside bodies.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace_ir::builtin::Module;
use terrace_ir::{
    Block, Body, Builder, Context, DominatorTree, InsertPoint, Loc, Op, OpState, ParseOptions, PrintOptions, Type, Use,
    Value, ValueMap,
};

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn add(b: &mut Builder<'_>, operands: &[Value], successors: &[Block]) -> Op {
    let mut state = OpState::unregistered(b.ctx, "my.op", None, b.loc);
    state.add_operands(operands);
    state.successors.extend_from_slice(successors);
    state.result_types.push(Type::I32);
    b.create(state)
}

fn parse(ctx: &Context, text: &str) -> Body {
    terrace_ir::parse(ctx, ctx.add_source("test", text), ParseOptions::default().allow_unregistered(true)).unwrap()
}

/// The blocks that can be reached from the first without passing through `avoided`.
fn reachable(edges: &[Vec<usize>], avoided: usize) -> Vec<bool> {
    let (mut seen, mut stack) = (vec![false; edges.len()], vec![0]);
    while let Some(block) = stack.pop() {
        if block != avoided && !std::mem::replace(&mut seen[block], true) {
            stack.extend(edges[block].iter().map(|to| to % edges.len()));
        }
    }
    seen
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn use_lists_follow_edits(edits in proptest::collection::vec((0..5, any::<[u16; 3]>()), 0..80)) {
        let (ctx, mut module) = (Context::new(), Module::new_body(Loc::UNKNOWN));
        let mut b = Builder::at_root(&ctx, &mut module);
        let mut ops = vec![add(&mut b, &[], &[])];
        for (edit, picks) in edits {
            let [x, y, z] = picks.map(|pick| ops[usize::from(pick) % ops.len()]);
            let values = [x, y, z].map(|op| b.result(op, 0));
            match edit {
                0 => b.replace_all_uses(values[0], values[1]),
                1 => b.set_operands(x, &values[..usize::from(picks[2]) % 4]),
                2 => b.insert(x, InsertPoint::Before(y)),
                3 if x != y => {
                    b.replace(x, &[values[1]]);
                    ops.retain(|&op| op != x);
                }
                _ => ops.push(add(&mut b, &values[..2], &[])),
            }
        }
        let mut in_block = b.nested_ops(b.root());
        in_block.sort();
        prop_assert_eq!(&in_block, &ops);
        for value in ops.iter().map(|&op| b.result(op, 0)) {
            let operands = ops.iter().flat_map(|&op| (0..b.operands(op).len()).map(move |index| Use { op, index }));
            let expected: Vec<_> = operands.filter(|operand| b.operand(operand.op, operand.index) == value).collect();
            let mut listed: Vec<_> = b.uses(value).collect();
            listed.sort_by_key(|operand| (operand.op, operand.index));
            prop_assert_eq!(listed, expected);
        }
    }

    #[test]
    fn dominators_are_the_blocks_that_cannot_be_avoided(edges in proptest::collection::vec(proptest::collection::vec(0..64usize, 0..4), 1..14)) {
        let (ctx, mut module) = (Context::new(), Module::new_body(Loc::UNKNOWN));
        let mut b = Builder::new(&ctx, &mut module);
        let region = b.new_region();
        let blocks: Vec<_> = edges.iter().map(|_| b.append_block(region, &[], Loc::UNKNOWN)).collect();
        for (&block, targets) in blocks.iter().zip(&edges) {
            b.move_to_end(block);
            // Retargeting every branch also exercises the lists of predecessors.
            let branch = add(&mut b, &[], &vec![blocks[blocks.len() - 1]; targets.len()]);
            targets.iter().enumerate().for_each(|(index, to)| b.set_successor(branch, index, blocks[to % blocks.len()]));
        }
        let tree = DominatorTree::new(&b, region);
        for (avoided, &dominator) in blocks.iter().enumerate() {
            for (&block, is_reached) in blocks.iter().zip(reachable(&edges, avoided)) {
                prop_assert_eq!(tree.dominates(dominator, block), !is_reached);
            }
        }
    }
}

#[test]
#[should_panic(expected = "this op has been erased")]
fn a_stale_handle_panics() {
    let (ctx, mut module) = (Context::new(), Module::new_body(Loc::UNKNOWN));
    let mut b = Builder::at_root(&ctx, &mut module);
    let op = add(&mut b, &[], &[]);
    b.erase(op);
    add(&mut b, &[], &[]);
    b.operands(op);
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "this op belongs to another body")]
fn a_handle_of_another_body_panics() {
    Module::new_body(Loc::UNKNOWN).operands(Module::new_body(Loc::UNKNOWN).root());
}

#[test]
fn an_isolated_op_and_its_root_stay_alike() {
    let ctx = Context::new();
    let mut outer = parse(&ctx, "module { module @a {} }");
    let op = outer.isolated_ops()[0];
    outer.set_attr(&ctx, op, "sym_name", Some(ctx.string("from_outside")));
    outer.edit_inner(op, |inner| {
        assert_eq!(inner.attr(&ctx, inner.root(), "sym_name"), Some(ctx.string("from_outside")));
        inner.set_attr(&ctx, inner.root(), "sym_name", Some(ctx.string("from_inside")));
    });
    assert_eq!(outer.attr(&ctx, op, "sym_name"), Some(ctx.string("from_inside")));
}

#[test]
fn cloning_maps_values_between_bodies() {
    let ctx = Context::new();
    let source = parse(
        &ctx,
        r#"%x = "my.x"() : () -> i32
        "my.loop"() ({ "my.br"()[^b] : () -> () ^a: "my.use"(%x, %y) : (i32, i8) -> () ^b: %y = "my.y"()[^a] : () -> i8 }) : () -> ()"#,
    );
    let print = |body: &Body| terrace_ir::print(&ctx, body, PrintOptions::default());
    assert_eq!(print(&source.clone()), print(&source));

    let (ops, mut target, mut map) =
        (source.nested_ops(source.root()), Module::new_body(Loc::UNKNOWN), ValueMap::default());
    let mut b = Builder::at_root(&ctx, &mut target);
    let stand_in = add(&mut b, &[], &[]);
    map.insert(source.result(ops[0], 0), b.result(stand_in, 0));
    let (copy, point) = (b.clone_op(Some(&source), ops[1], &mut map), b.point);
    b.insert(copy, point);
    assert_eq!(print(&target), print(&source).replace("my.x", "my.op"));
}
