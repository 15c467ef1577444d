//! Named metadata: the flags of a module, and what it tells the linker.

use terrace_dialect_llvm::{self as llvm, FlagBehavior, ProfileFormat};
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::super::function::Operand;
use super::Field;

impl<'c> Importer<'c> {
    pub(in super::super) fn emit_named_metadata(&mut self, b: &mut Builder<'_>) -> Result<()> {
        let (ctx, root, mut flags) = (self.ctx, b.root(), Vec::new());
        for item in std::mem::take(&mut self.outline.named_metadata) {
            let nodes =
                self.read_item(item, |this| this.expect("!").and_then(|()| this.list("{", "}", Self::field)))?;
            let strings = |&node| self.tuple(node)?.fields.iter().map(|text| text.name().map(Attr::from)).collect();
            let lists: Vec<Vec<Attr>> = nodes.iter().filter_map(strings).collect();
            match (item.name.bare(), &lists.concat()[..]) {
                ("llvm.module.flags", _) => flags.extend(nodes.iter().filter_map(|&flag| self.module_flag(flag))),
                ("llvm.linker.options", _) => {
                    lists.iter().for_each(|options| _ = llvm::LinkerOptions::build(b, options))
                }
                ("llvm.dependent-libraries", libraries @ [_, ..]) => {
                    b.set_attr(ctx, root, "llvm.dependent_libraries", Some(ctx.array(libraries)));
                }
                (name @ ("llvm.ident" | "llvm.commandline"), &[text]) => b.set_attr(ctx, root, name, Some(text)),
                _ => {}
            }
        }
        if !flags.is_empty() {
            llvm::ModuleFlags::build(b, &flags);
        }
        Ok(())
    }

    fn module_flag(&self, flag: Field<'c>) -> Option<Attr> {
        let (ctx, &[behavior, key, value]) = (self.ctx, &self.tuple(flag)?.fields[..]) else { return None };
        let value = match (self.text_of(key)?, value) {
            ("CG Profile", _) => ctx.array(&self.each(value, Self::call_count)?),
            ("ProfileSummary", _) => self.profile_summary(value)?,
            (_, Field::Text(text)) => text.into(),
            _ => ctx.int(Type::I32, self.unsigned(value)? as i64),
        };
        Some(llvm::ModuleFlag::get(ctx, FlagBehavior::from_number(self.signed(behavior)?)?, key.name()?, value))
    }

    /// Converts each of the triples that a tuple lists.
    fn each(&self, list: Field<'c>, convert: impl Fn(&Self, [Field<'c>; 3]) -> Option<Attr>) -> Option<Vec<Attr>> {
        let entry = |&entry| convert(self, self.tuple(entry)?.fields[..].try_into().ok()?);
        self.tuple(list)?.fields.iter().map(entry).collect()
    }

    fn call_count(&self, [from, to, count]: [Field<'c>; 3]) -> Option<Attr> {
        let function = |field| if let Field::Value(Operand::Constant(id)) = field { self.symbol_of(id) } else { None };
        Some(llvm::CallCount::get(self.ctx, function(from), function(to), self.unsigned(count)?))
    }

    fn profile_summary(&self, summary: Field<'c>) -> Option<Attr> {
        let (ctx, summary) = (self.ctx, self.tuple(summary)?);
        let entry = |key: &str| {
            let mut pairs = summary.fields.iter().filter_map(|&pair| self.tuple(pair)?.fields[..].try_into().ok());
            pairs.find(|&[name, _]: &[Field<'c>; 2]| self.text_of(name) == Some(key)).map(|[_, value]| value)
        };
        let count = |key| self.unsigned(entry(key)?);
        let ratio = entry("PartialProfileRatio").and_then(|ratio| match ratio {
            Field::Value(Operand::Constant(id)) => {
                self.constants[id].to_attr(ctx).filter(|a| a.as_float(ctx).is_some())
            }
            _ => None,
        });
        let cutoffs = self.each(entry("DetailedSummary")?, |this, fields| {
            let [cutoff, least, counters] = fields.map(|field| this.unsigned(field));
            Some(llvm::ProfileCutoff::get(ctx, cutoff?, least?, counters?))
        })?;
        Some(llvm::ProfileSummary::get(
            ctx,
            ProfileFormat::from_keyword(self.text_of(entry("ProfileFormat")?)?)?,
            count("TotalCount")?,
            count("MaxCount")?,
            count("MaxInternalCount")?,
            count("MaxFunctionCount")?,
            count("NumCounts")?,
            count("NumFunctions")?,
            count("IsPartialProfile"),
            ratio,
            &cutoffs,
        ))
    }
}
