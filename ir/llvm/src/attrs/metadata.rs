//! What memory accesses say about themselves: which may alias, which are independent, and what they may read.

use terrace_ir::decl::prelude::*;

use super::kinds::{DistinctAttr, Full, ListOf, Unsigned};

attrs! {
    /// A set of alias scopes. Only scopes of one domain say anything about each other.
    AliasDomain = "llvm.alias_scope_domain" {
        params: { id: AnyAttr, description?: StrAttr },
        format: "<%struct()>",
        alias: "alias_scope_domain",
    }

    /// A group of accesses that others can declare themselves apart from.
    AliasScope = "llvm.alias_scope" {
        params: { id: Identity, domain: AliasDomain, description?: StrAttr },
        format: "<%struct()>",
        alias: "alias_scope",
    }

    /// A group of accesses that a loop can declare free of dependences.
    AccessGroup = "llvm.access_group" { params: { id: DistinctAttr }, format: "<%struct()>", alias: "access_group" }

    /// The top of a tree of types for type-based alias analysis.
    TbaaRoot = "llvm.tbaa_root" { params: { id?: StrAttr }, format: "{<{id = $id}>}", alias: "tbaa_root" }

    /// A type at an offset inside another.
    TbaaMember = "llvm.tbaa_member" { params: { ty: TbaaNode, offset: I64Attr }, format: "<$ty, $offset>" }

    /// A type for type-based alias analysis. The only member of a scalar is its parent.
    TbaaType = "llvm.tbaa_type_desc" {
        params: { id: StrAttr, members?: ListOf<TbaaMember> },
        format: "<id = $id, members = \\{{$members}\\}>",
        alias: "tbaa_type_desc",
    }

    /// The type that an access reads or writes, and where it is in which larger type.
    TbaaTag = "llvm.tbaa_tag" {
        params: { base_type: Full<TbaaType>, access_type: Full<TbaaType>, offset: I64Attr, constant: BoolAttr = false },
        format: "<%struct()>",
        alias: "tbaa_tag",
    }

    /// How many bytes can be read through a pointer.
    Dereferenceable = "llvm.dereferenceable" {
        params: { bytes: Unsigned, mayBeNull: BoolAttr = false },
        format: "<%struct()>",
    }

    /// A tag that relaxes the memory model for an access or a fence.
    MmraTag = "llvm.mmra_tag" {
        params: { prefix: StrAttr, suffix: StrAttr },
        format: "<$prefix:$suffix>",
        alias: "mmra_tag",
    }
}

attr_value!(pub TbaaNode: Attr = "a #llvm.tbaa_root or #llvm.tbaa_type_desc attribute",
    |ctx, attr| (TbaaRoot::cast(ctx, attr).is_some() || TbaaType::cast(ctx, attr).is_some()).then_some(attr),
    |value| value);

attr_value!(pub Identity: Attr = "a distinct attribute or a string",
    |ctx, attr| matches!(attr.kind(ctx), AttrKind::Distinct { .. } | AttrKind::String(_)).then_some(attr),
    |value| value);
