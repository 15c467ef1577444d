//! Debug information: the source's files, scopes, types and variables, as DWARF describes them.
//!
//! A type that contains itself has a `recId`. Inside it, the same `recId` with `isRecSelf` stands for the whole.

use terrace_ir::decl::Parametric;
use terrace_ir::decl::prelude::*;

use super::dwarf::*;
use super::kinds::{DistinctAttr, ListOf, Unsigned};

attrs! {
    template Node { format: "<%struct()>" }
    template Recursive: Node { params: { recId?: DistinctAttr, isRecSelf: BoolAttr = false } }

    /// A source file.
    DiFile = "llvm.di_file" {
        params: { name: StrAttr, directory: StrAttr },
        format: "<$name in $directory>",
        alias: "di_file",
    }
    /// What one run of a compiler translated.
    DiCompileUnit = "llvm.di_compile_unit": Node {
        params: {
            id: DistinctAttr, sourceLanguage: DwarfLanguage, file: DiFile, producer?: StrAttr, isOptimized: BoolAttr,
            emissionKind: EmissionKind, nameTableKind: NameTableKind = NameTableKind::Default,
            splitDebugFilename?: StrAttr,
        },
        alias: "di_compile_unit",
    }
    /// A function.
    DiSubprogram = "llvm.di_subprogram": Recursive {
        params: {
            id?: DistinctAttr, compileUnit?: DiCompileUnit, scope?: DiNode, name?: StrAttr, linkageName?: StrAttr,
            file?: DiFile, line: Unsigned = 0, scopeLine: Unsigned = 0, subprogramFlags: SubprogramFlags = 0,
            ty as "type"?: DiSubroutineType, retainedNodes?: ListOf<DiNode>, annotations?: ListOf<DiNode>,
        },
        alias: "di_subprogram",
    }
    /// A scope inside a function.
    DiLexicalBlock = "llvm.di_lexical_block": Node {
        params: { scope: DiNode, file?: DiFile, line: Unsigned = 0, column: Unsigned = 0 },
        alias: "di_lexical_block",
    }
    /// The part of a scope that comes from another file.
    DiLexicalBlockFile = "llvm.di_lexical_block_file": Node {
        params: { scope: DiNode, file?: DiFile, discriminator: Unsigned },
        alias: "di_lexical_block_file",
    }
    /// A namespace.
    DiNamespace = "llvm.di_namespace": Node {
        params: { name?: StrAttr, scope?: DiNode, exportSymbols: BoolAttr },
        alias: "di_namespace",
    }
    /// A module of the source language.
    DiModule = "llvm.di_module": Node {
        params: {
            file?: DiFile, scope?: DiNode, name?: StrAttr, configMacros?: StrAttr, includePath?: StrAttr,
            apinotes?: StrAttr, line: Unsigned = 0, isDecl: BoolAttr = false,
        },
        alias: "di_module",
    }
    /// One of Fortran's common blocks.
    DiCommonBlock = "llvm.di_common_block": Node {
        params: { scope: DiNode, decl?: DiGlobalVariable, name: StrAttr, file?: DiFile, line: Unsigned = 0 },
        alias: "di_common_block",
    }
    /// A name that a scope takes from elsewhere.
    DiImportedEntity = "llvm.di_imported_entity": Node {
        params: {
            tag: DwarfTag, scope: DiNode, entity: DiNode, file?: DiFile, line: Unsigned = 0, name?: StrAttr,
            elements?: ListOf<DiNode>,
        },
        alias: "di_imported_entity",
    }

    /// No type, such as the result of a function that returns nothing.
    DiNullType = "llvm.di_null_type" { alias: "di_null_type" }
    /// A number, a character or a truth value.
    DiBasicType = "llvm.di_basic_type": Node {
        params: { tag?: DwarfTag, name?: StrAttr, sizeInBits: Unsigned = 0, encoding?: DwarfEncoding },
        alias: "di_basic_type",
    }
    /// A pointer, a member, a qualified type or another name for a type.
    DiDerivedType = "llvm.di_derived_type": Node {
        params: {
            tag?: DwarfTag, name?: StrAttr, baseType?: DiNode, sizeInBits: Unsigned = 0, alignInBits: Unsigned = 0,
            offsetInBits: Unsigned = 0, dwarfAddressSpace?: Unsigned, extraData?: DiNode,
        },
        alias: "di_derived_type",
    }
    /// A struct, a union, an array or an enumeration.
    DiCompositeType = "llvm.di_composite_type": Recursive {
        params: {
            tag?: DwarfTag, name?: StrAttr, file?: DiFile, line: Unsigned = 0, scope?: DiNode, baseType?: DiNode,
            flags: DiFlags = 0, sizeInBits: Unsigned = 0, alignInBits: Unsigned = 0, dataLocation?: DiExpression,
            rank?: DiExpression, allocated?: DiExpression, associated?: DiExpression, elements?: ListOf<DiNode>,
        },
        alias: "di_composite_type",
    }
    /// One of Fortran's strings.
    DiStringType = "llvm.di_string_type": Node {
        params: {
            tag?: DwarfTag, name?: StrAttr, sizeInBits: Unsigned = 0, alignInBits: Unsigned = 0, stringLength?: DiNode,
            stringLengthExp?: DiExpression, stringLocationExp?: DiExpression, encoding?: DwarfEncoding,
        },
        alias: "di_string_type",
    }
    /// A function's result and then its parameters.
    DiSubroutineType = "llvm.di_subroutine_type": Node {
        params: { callingConvention?: DwarfConvention, types?: ListOf<DiNode> },
        alias: "di_subroutine_type",
    }
    /// The bounds of one dimension of an array.
    DiSubrange = "llvm.di_subrange": Node {
        params: { count?: AnyAttr, lowerBound?: AnyAttr, upperBound?: AnyAttr, stride?: AnyAttr },
    }
    /// The bounds of every dimension of an array whose rank is not known.
    DiGenericSubrange = "llvm.di_generic_subrange": Node {
        params: { count?: AnyAttr, lowerBound: AnyAttr, upperBound?: AnyAttr, stride: AnyAttr },
    }

    /// A function's variable or, if `arg` gives its position, parameter.
    DiLocalVariable = "llvm.di_local_variable": Node {
        params: {
            scope: DiNode, name?: StrAttr, file?: DiFile, line: Unsigned = 0, arg: Unsigned = 0,
            alignInBits: Unsigned = 0, ty as "type"?: DiNode, flags: DiFlags = 0,
        },
        alias: "di_local_variable",
    }
    /// A variable outside any function.
    DiGlobalVariable = "llvm.di_global_variable": Node {
        params: {
            scope?: DiNode, name?: StrAttr, linkageName?: StrAttr, file: DiFile, line: Unsigned, ty as "type": DiNode,
            isLocalToUnit: BoolAttr = false, isDefined: BoolAttr = false, alignInBits: Unsigned = 0,
        },
        alias: "di_global_variable",
    }
    /// A variable, and how to find it from a global's address.
    DiGlobalVariableExpression = "llvm.di_global_variable_expression": Node {
        params: { var: DiGlobalVariable, expr?: DiExpression },
        alias: "di_global_variable_expression",
    }
    /// A label in the source.
    DiLabel = "llvm.di_label": Node {
        params: { scope: DiNode, name?: StrAttr, file?: DiFile, line: Unsigned = 0 },
        alias: "di_label",
    }
    /// A note on a function.
    DiAnnotation = "llvm.di_annotation": Node { params: { name: StrAttr, value: StrAttr }, alias: "di_annotation" }

    /// The steps that a debugger takes to compute a value.
    DiExpression = "llvm.di_expression" { params: { steps?: ListOf<Step> }, format: "<{[$steps]}>" }
    /// One DWARF operation and its arguments.
    DiStep = "llvm.di_expression_elem" {
        params: { opcode: DwarfOperation, arguments?: ArrayAttr },
        parse: parse_step,
        print: print_step,
    }
}

attr_value!(pub DiNode: Attr = "debug information, such as a #llvm.di_file attribute",
    |ctx, attr| attr.as_dialect(ctx).filter(|node| node.def.name.starts_with("llvm.di_")).map(|_| attr), |value| value,

    fn starts(p: &Parser<'_>) -> bool {
        p.at("#")
    }
);

attr_value!(pub Step: DiStep = "a DWARF operation", |ctx, attr| DiStep::cast(ctx, attr), |value| value.0,
    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        DiStep::parse(p)
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        DiStep::print(p, attr);
    }

    fn starts(p: &Parser<'_>) -> bool {
        DwarfOperation::starts(p)
    }
);

fn parse_step(p: &mut Parser<'_>, params: &mut [Option<Attr>]) -> Result<()> {
    params[0] = Some(DwarfOperation::parse(p)?);
    if p.at("(") {
        let argument = |p: &mut Parser<'_>| if p.at_integer() { Unsigned::parse(p) } else { DwarfEncoding::parse(p) };
        params[1] = Some(p.list("(", ")", argument).map(|arguments| p.ctx.array(&arguments))?);
    }
    Ok(())
}

fn print_step(p: &mut Printer<'_>, step: &Parametric) {
    let ctx = p.ctx;
    p.write(decode_verified::<StrAttr>(ctx, step.params[0]).as_str(ctx));
    if let Some(arguments) = step.params[1].and_then(|arguments| arguments.as_array(ctx)) {
        p.list("(", arguments, ")", |p, &argument| match argument.as_str(ctx) {
            Some(encoding) => p.write(encoding),
            None => Unsigned::print(p, argument),
        });
    }
}
