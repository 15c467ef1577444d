//! Layouts of types, and replacing what is inside them.

use terrace_dialect_llvm::{self as llvm, DataLayout, StructType};
use terrace_ir::{Body, Context, ParseOptions, Replacer, SubElement, Type, parse_attr, parse_type};

fn context() -> Context {
    let mut ctx = Context::new();
    llvm::register(&mut ctx);
    ctx
}

fn module(ctx: &Context, text: &str) -> Body {
    let module = terrace_ir::parse(ctx, ctx.add_source("test", text), ParseOptions::default()).unwrap();
    terrace_ir::verify(ctx, &module).unwrap();
    module
}

/// The size, the ABI alignment and the preferred alignment.
fn measure(ctx: &Context, layout: &DataLayout, text: &str) -> [u64; 3] {
    let ty = parse_type(ctx, text).unwrap();
    [layout.size(ctx, ty), layout.abi_alignment(ctx, ty), layout.preferred_alignment(ctx, ty)]
}

#[test]
fn the_default_layout_is_that_of_x86_64() {
    let (ctx, layout) = (context(), DataLayout::default());
    for (text, expected) in [
        ("i1", [1, 1, 1]),
        ("i24", [4, 4, 4]),
        ("i129", [32, 16, 16]),
        ("f80", [16, 16, 16]),
        ("index", [8, 8, 8]),
        ("complex<f32>", [8, 4, 4]),
        ("vector<3xf32>", [16, 16, 16]),
        ("vector<9xi1>", [2, 2, 2]),
        ("!llvm.ptr<f32, 3>", [8, 8, 8]),
        ("!llvm.array<3 x struct<(i32, i8)>>", [24, 4, 4]),
        ("!llvm.struct<packed (i8, f64)>", [9, 1, 1]),
        ("!llvm.struct<()>", [0, 1, 1]),
    ] {
        assert_eq!(measure(&ctx, &layout, text), expected, "{text}");
    }
    let record = StructType(parse_type(&ctx, "!llvm.struct<\"s\", (i8, f64, i16, array<3 x i32>)>").unwrap());
    assert_eq!(layout.field_offsets(&ctx, record)[..], [0, 8, 16, 20]);
}

#[test]
fn an_inner_module_adds_to_the_layout_around_it() {
    let ctx = context();
    let outer = module(
        &ctx,
        "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32, i64 = dense<[32, 128]> : vector<2xi64>>} {
           module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16, !llvm.ptr<1> = dense<32> : vector<3xi64>>} {}
         }",
    );
    let outside = DataLayout::of(&ctx, &outer);
    let inside = outside.inside(&ctx, outer.inner(outer.isolated_ops()[0]).unwrap());
    assert_eq!([outside.index_width(), inside.index_width()], [32, 16]);
    assert_eq!(measure(&ctx, &inside, "i64"), [8, 4, 16]);
    assert_eq!(measure(&ctx, &inside, "!llvm.ptr<1>"), [4, 4, 4]);
    assert_eq!(measure(&ctx, &inside, "!llvm.ptr<2>"), [8, 8, 8]);
    assert_eq!(measure(&ctx, &outside, "!llvm.ptr<1>"), [8, 8, 8]);
}

#[test]
fn a_layout_string_starts_from_llvms_defaults() {
    let ctx = context();
    let layout =
        DataLayout::of(&ctx, &module(&ctx, "module attributes {llvm.data_layout = \"E-m:e-p:32:32-n8:32\"} {}"));
    assert!(layout.is_big_endian());
    assert_eq!(measure(&ctx, &layout, "!llvm.struct<(ptr, i64)>"), [12, 4, 8]);
}

fn replacing(ctx: &Context, old: Type, new: Type) -> Replacer<'_, impl Fn(SubElement) -> Option<SubElement>> {
    Replacer::new(ctx, move |element| (element == old.into()).then_some(new.into()))
}

#[test]
fn replaces_inside_attributes_and_literal_types() {
    let ctx = context();
    let text = |scalar| {
        format!("{{a = [(memref<2x{scalar}>) -> !llvm.func<ptr<{scalar}, 3> (array<2 x {scalar}>)>, 1.0 : f32]}}")
    };
    let [before, after] = ["f32", "f64"].map(|scalar| parse_attr(&ctx, &text(scalar)).unwrap());
    assert_eq!(replacing(&ctx, Type::F32, Type::F64).attr(before), after);
}

#[test]
fn recursive_structs_are_walked_once_and_renamed_when_they_change() {
    let ctx = context();
    let text = |suffix, scalar| {
        format!("!llvm.struct<\"a{suffix}\", (ptr<struct<\"b{suffix}\", (ptr<struct<\"a{suffix}\">>, {scalar})>>)>")
    };
    let ty = parse_type(&ctx, &text("", "f32")).unwrap();
    let mut floats = 0;
    SubElement::from(ty).walk(&ctx, &mut |element| floats += usize::from(element == Type::F32.into()));
    assert_eq!(floats, 1);
    assert_eq!(replacing(&ctx, Type::I8, Type::I16).ty(ty), ty);
    assert_eq!(replacing(&ctx, Type::F32, Type::F64).ty(ty).display(&ctx), text(".1", "f64"));
    assert_eq!(replacing(&ctx, Type::F32, Type::F64).ty(ty).display(&ctx), text(".1", "f64"));
    let other = replacing(&ctx, Type::F32, Type::I8).ty(ty).display(&ctx);
    // The attempt to reuse "a.1" has taken "b.2".
    assert_eq!(other, text(".2", "i8").replace("b.2", "b.3"));
}
