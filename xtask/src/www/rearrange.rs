//! Makes a WebAssembly module smaller by numbering things anew: equal functions become one, the functions and locals
//! that are used most get the lowest indices, and the other functions lie beside their likes, where gzip finds repeats.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder as out;
use wasm_encoder::Encode;
use wasmparser::{ElementItems, ElementKind, ExternalKind, FunctionBody, Operator, Parser, Payload, TypeRef};

use super::likeness::order_by_likeness;

/// The indices that LEB128 writes in one byte.
const SHORT_INDICES: usize = 128;

/// A function's body, cut at the indices of functions.
struct Function {
    ty: u32,
    /// One more than there are targets.
    pieces: Vec<Vec<u8>>,
    targets: Vec<u32>,
}

/// The new index of each local. They change places only within a declaration, so that each keeps its type.
fn renumber_locals(parameters: usize, body: &FunctionBody<'_>) -> Result<Vec<u32>> {
    let mut uses = HashMap::<u32, usize>::new();
    for operator in body.get_operators_reader()? {
        if let Some(local) = local_of(&operator?) {
            *uses.entry(local).or_default() += 1;
        }
    }
    let mut index_of = Vec::from_iter(0..parameters as u32);
    for declaration in body.get_locals_reader()? {
        let (first, count) = (index_of.len() as u32, declaration?.0);
        let mut locals = Vec::from_iter(first..first + count);
        locals.sort_by_key(|local| Reverse(uses.get(local)));
        index_of.resize((first + count) as usize, 0);
        locals.into_iter().zip(first..).for_each(|(old, new)| index_of[old as usize] = new);
    }
    Ok(index_of)
}

fn local_of(operator: &Operator<'_>) -> Option<u32> {
    use Operator::{LocalGet, LocalSet, LocalTee};
    match *operator {
        LocalGet { local_index } | LocalSet { local_index } | LocalTee { local_index } => Some(local_index),
        _ => None,
    }
}

impl Function {
    fn read(module: &[u8], ty: u32, parameters: usize, body: &FunctionBody<'_>) -> Result<Self> {
        let (locals, mut operators) = (renumber_locals(parameters, body)?, body.get_operators_reader()?);
        let mut piece = module[body.range().start..operators.original_position()].to_vec();
        let (mut pieces, mut targets) = (Vec::new(), Vec::new());
        while !operators.eof() {
            let (operator, offset) = operators.read_with_offset()?;
            piece.push(module[offset]);
            if let Operator::Call { function_index }
            | Operator::ReturnCall { function_index }
            | Operator::RefFunc { function_index } = operator
            {
                pieces.push(std::mem::take(&mut piece));
                targets.push(function_index);
            } else if let Some(local) = local_of(&operator) {
                locals[local as usize].encode(&mut piece);
            } else {
                piece.extend_from_slice(&module[offset + 1..operators.original_position()]);
            }
        }
        pieces.push(piece);
        Ok(Self { ty, pieces, targets })
    }

    fn write(&self, index_of: &[u32]) -> Vec<u8> {
        let mut bytes = self.pieces[0].clone();
        for (&target, piece) in self.targets.iter().zip(&self.pieces[1..]) {
            index_of[target as usize].encode(&mut bytes);
            bytes.extend_from_slice(piece);
        }
        bytes
    }
}

/// For each function's index, that of the first with the same key. An import stands for itself.
fn first_with_key<K: Hash + Eq>(imports: u32, keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut firsts = HashMap::new();
    (0..imports).chain(keys.zip(imports..).map(|(key, index)| *firsts.entry(key).or_insert(index))).collect()
}

/// For each function's index, that of the first which has the same code and calls equal functions.
fn first_equal(imports: u32, functions: &[Function]) -> Vec<u32> {
    let mut first = first_with_key(imports, functions.iter().map(|function| (function.ty, &function.pieces)));
    loop {
        let keys = functions.iter().zip(imports..).map(|(function, index)| {
            Vec::from_iter(function.targets.iter().chain([&index]).map(|&target| first[target as usize]))
        });
        let finer = first_with_key(imports, keys);
        if finer == first {
            return first;
        }
        first = finer;
    }
}

/// The functions to keep, in their new order, and the new index for each old one.
fn arrange(imports: u32, functions: &[Function]) -> (Vec<&Function>, Vec<u32>) {
    let (first, at) = (first_equal(imports, functions), |index: u32| &functions[(index - imports) as usize]);
    let mut kept = Vec::from_iter((imports..first.len() as u32).filter(|&index| first[index as usize] == index));
    let mut calls = vec![0; first.len()];
    kept.iter().flat_map(|&index| &at(index).targets).for_each(|&target| calls[first[target as usize] as usize] += 1);
    kept.sort_by_key(|&index| Reverse(calls[index as usize]));

    let rest = kept.split_off(SHORT_INDICES.saturating_sub(imports as usize).min(kept.len()));
    let bodies = Vec::from_iter(rest.iter().map(|&index| at(index).write(&first)));
    kept.extend(order_by_likeness(&bodies).into_iter().map(|position| rest[position]));

    let mut moved = Vec::from_iter(0..first.len() as u32);
    kept.iter().zip(imports..).for_each(|(&old, new)| moved[old as usize] = new);
    (kept.into_iter().map(at).collect(), first.iter().map(|&index| moved[index as usize]).collect())
}

/// The number of imported functions, and the others.
fn read_functions(module: &[u8], payloads: &[Payload<'_>]) -> Result<(u32, Vec<Function>)> {
    let (mut imports, mut signatures, mut types, mut functions) = (0, Vec::new(), Vec::<u32>::new(), Vec::new());
    for payload in payloads {
        match payload {
            Payload::TypeSection(section) => {
                signatures = section.clone().into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
            }
            Payload::ImportSection(section) => {
                for import in section.clone().into_imports() {
                    imports += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(section) => types = section.clone().into_iter().collect::<Result<_, _>>()?,
            Payload::GlobalSection(section) => {
                for global in section.clone() {
                    let first = global?.init_expr.get_operators_reader().read()?;
                    ensure!(!matches!(first, Operator::RefFunc { .. }), "a global refers to a function");
                }
            }
            Payload::CodeSectionEntry(body) => {
                let ty = types[functions.len()];
                functions.push(Function::read(module, ty, signatures[ty as usize].params().len(), body)?);
            }
            _ => {}
        }
    }
    Ok((imports, functions))
}

fn exports(section: wasmparser::ExportSectionReader<'_>, index_of: &[u32]) -> Result<out::ExportSection> {
    let mut exports = out::ExportSection::new();
    for export in section {
        let wasmparser::Export { name, kind, index } = export?;
        match kind {
            ExternalKind::Func => exports.export(name, out::ExportKind::Func, index_of[index as usize]),
            ExternalKind::Table => exports.export(name, out::ExportKind::Table, index),
            ExternalKind::Memory => exports.export(name, out::ExportKind::Memory, index),
            ExternalKind::Global => exports.export(name, out::ExportKind::Global, index),
            _ => bail!("the export '{name}' is a {kind:?}"),
        };
    }
    Ok(exports)
}

fn elements(section: wasmparser::ElementSectionReader<'_>, index_of: &[u32]) -> Result<out::ElementSection> {
    let mut elements = out::ElementSection::new();
    for element in section {
        let element = element?;
        let (ElementKind::Active { table_index, offset_expr }, ElementItems::Functions(items)) =
            (element.kind, element.items)
        else {
            bail!("an element segment is not a part of a table of functions")
        };
        let Operator::I32Const { value } = offset_expr.get_operators_reader().read()? else {
            bail!("an element segment has no constant place")
        };
        let items = items.into_iter().map(|item| Ok(index_of[item? as usize])).collect::<Result<Vec<_>>>()?;
        elements.active(table_index, &out::ConstExpr::i32_const(value), out::Elements::Functions(items.into()));
    }
    Ok(elements)
}

/// Custom sections are left out, since they may name functions by their indices.
pub fn rearrange(module: &[u8]) -> Result<Vec<u8>> {
    let payloads = Parser::new(0).parse_all(module).collect::<Result<Vec<_>, _>>()?;
    let (imports, functions) = read_functions(module, &payloads)?;
    let (kept, index_of) = arrange(imports, &functions);
    let (mut types, mut code) = (out::FunctionSection::new(), out::CodeSection::new());
    for function in kept {
        types.function(function.ty);
        code.raw(&function.write(&index_of));
    }
    let mut written = out::Module::new();
    for payload in payloads {
        let Some((id, range)) = payload.as_section() else { continue };
        match payload {
            Payload::CustomSection(_) => continue,
            Payload::FunctionSection(_) => written.section(&types),
            Payload::CodeSectionStart { .. } => written.section(&code),
            Payload::ExportSection(section) => written.section(&exports(section, &index_of)?),
            Payload::ElementSection(section) => written.section(&elements(section, &index_of)?),
            Payload::StartSection { func, .. } => {
                written.section(&out::StartSection { function_index: index_of[func as usize] })
            }
            _ => written.section(&out::RawSection { id, data: &module[range] }),
        };
    }
    let written = written.finish();
    wasmparser::validate(&written).context("the rearranged module is not valid")?;
    Ok(written)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_busiest_local_comes_first_among_those_of_its_type() {
        // One parameter, two i32s and two i64s; then reads of the locals 2, 4, 4, 0 and 3.
        let bytes = [2, 2, 0x7f, 2, 0x7e, 0x20, 2, 0x20, 4, 0x20, 4, 0x20, 0, 0x20, 3, 0x0b];
        let function = Function::read(&bytes, 0, 1, &FunctionBody::new(wasmparser::BinaryReader::new(&bytes, 0)));
        assert_eq!(
            function.unwrap().write(&[]),
            [2, 2, 0x7f, 2, 0x7e, 0x20, 1, 0x20, 3, 0x20, 3, 0x20, 0, 0x20, 4, 0x0b]
        );
    }

    #[test]
    fn functions_are_equal_only_if_all_that_they_call_is() {
        let calling = |ty, target| Function { ty, pieces: vec![vec![0x10], vec![0x0b]], targets: vec![target] };
        // 0 and 1 are imports, 6 and 7 call each other, and 8 has another type.
        let functions = [(0, 0), (0, 1), (0, 0), (0, 4), (0, 7), (0, 6), (1, 0), (0, 2), (0, 3)];
        let functions = functions.map(|(ty, target)| calling(ty, target));
        assert_eq!(first_equal(2, &functions), [0, 1, 2, 3, 2, 5, 6, 6, 8, 5, 10]);

        let (kept, index_of) = arrange(2, &functions);
        assert_eq!(kept.len(), 6);
        for (function, old) in functions.iter().zip(2..) {
            assert_eq!(kept[index_of[old] as usize - 2].write(&index_of), function.write(&index_of));
        }
    }
}
