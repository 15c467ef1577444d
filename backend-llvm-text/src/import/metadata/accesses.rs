//! What memory accesses say about themselves: their types, alias scopes and groups.

use terrace_dialect_llvm as llvm;
use terrace_ir::Attr;

use super::super::Importer;
use super::{Field, Role};

impl<'c> Importer<'c> {
    pub(super) fn tbaa_tag(&mut self, tag: Field<'c>) -> Option<Attr> {
        self.convert(tag, Role::TbaaTag, |this, node| {
            let (ctx, &[base, access, offset, ref rest @ ..]) = (this.ctx, &node.fields[..]) else { return None };
            let [base, access] = [base, access].map(|ty| llvm::TbaaType::cast(ctx, this.tbaa_type(ty)?));
            let is_constant = rest.first().and_then(|&flag| this.unsigned(flag)) == Some(1);
            Some(llvm::TbaaTag::get(ctx, base?, access?, this.signed(offset)?, is_constant))
        })
    }

    fn tbaa_type(&mut self, ty: Field<'c>) -> Option<Attr> {
        self.convert(ty, Role::TbaaType, |this, node| {
            let (ctx, name) = (this.ctx, node.fields.first().and_then(|name| name.name()));
            if node.fields.len() <= 1 {
                return Some(llvm::TbaaRoot::get(ctx, name));
            }
            let member = |pair: &[Field<'c>]| {
                let offset = pair.get(1).map_or(Some(0), |&offset| this.signed(offset))?;
                Some(llvm::TbaaMember::get(ctx, this.tbaa_type(pair[0])?, offset))
            };
            let members = node.fields[1..].chunks(2).map(member).collect::<Option<Vec<_>>>()?;
            Some(llvm::TbaaType::get(ctx, name?, Some(&members)))
        })
    }

    pub(in super::super) fn alias_scopes(&mut self, list: Field<'c>) -> Option<Attr> {
        let scopes: Option<Vec<_>> = self.tuple(list)?.fields.iter().map(|&scope| self.alias_scope(scope)).collect();
        Some(self.ctx.array(&scopes?))
    }

    /// What tells a scope or a domain from others: a string, or the node itself.
    fn identity(&self, field: Field<'c>) -> Attr {
        field.name().map_or_else(|| self.ctx.distinct(Attr::UNIT), Attr::from)
    }

    fn alias_scope(&mut self, scope: Field<'c>) -> Option<Attr> {
        self.convert(scope, Role::AliasScope, |this, node| {
            let (ctx, &[id, domain, ref rest @ ..]) = (this.ctx, &node.fields[..]) else { return None };
            let description = |rest: &[Field<'c>]| rest.first().and_then(|text| text.name());
            let domain = this.convert(domain, Role::AliasDomain, |this, node| {
                let (&id, rest) = node.fields.split_first()?;
                Some(llvm::AliasDomain::get(ctx, this.identity(id), description(rest)))
            })?;
            Some(llvm::AliasScope::get(ctx, this.identity(id), llvm::AliasDomain(domain), description(rest)))
        })
    }

    /// The tags that relax the memory model: one, or a list of them.
    pub(super) fn relaxations(&self, tags: Field<'c>) -> Option<Attr> {
        let tag = |&tag| {
            let [prefix, suffix] = self.tuple(tag)?.fields[..] else { return None };
            Some(llvm::MmraTag::get(self.ctx, prefix.name()?, suffix.name()?))
        };
        let list = self.tuple(tags)?;
        let all: Option<Vec<_>> = list.fields.iter().map(tag).collect();
        tag(&tags).or_else(|| Some(self.ctx.array(&all?)))
    }

    /// From one group, or from a list of them.
    pub(super) fn access_groups(&mut self, groups: Field<'c>) -> Option<Attr> {
        let list = self.tuple(groups)?;
        let members = if list.fields.is_empty() { &[groups][..] } else { &list.fields };
        let group = |&group| {
            self.convert(group, Role::AccessGroup, |this, node| {
                let is_group = node.is_distinct && node.fields.is_empty();
                is_group.then(|| llvm::AccessGroup::get(this.ctx, this.ctx.distinct(Attr::UNIT)))
            })
        };
        let groups: Option<Vec<_>> = members.iter().map(group).collect();
        Some(self.ctx.array(&groups?))
    }
}
