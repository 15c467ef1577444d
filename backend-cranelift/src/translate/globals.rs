//! Globals and aliases. Their regions are evaluated here, to bytes and addresses.

use rustc_hash::FxHashMap;
use terrace_dialect_llvm::{self as llvm, GepIndex};
use terrace_ir::{ApInt, Body, Op, Result, Type, Value};

use super::Module;
use super::constants::{lane_words, pack_bits};
use super::types::{Refusal, UNSUPPORTED};
use crate::data::{Address, Data};

/// The size of what the runtime keeps before a thread-local global's first value.
const THREAD_LOCAL_HEADER: u64 = 32;

impl<'a> Module<'a> {
    /// Where a symbol is, with aliases followed.
    pub(super) fn address_of(&self, name: &str) -> Address {
        self.aliases.get(name).cloned().unwrap_or_else(|| Address::of(name))
    }

    pub(super) fn resolve_aliases(&self) -> Result<FxHashMap<&'a str, Address>> {
        let mut targets = FxHashMap::default();
        let aliases: Vec<_> = self.symbols.iter().filter(|&&(_, op)| self.body.is::<llvm::Alias>(op)).collect();
        for &&(name, op) in &aliases {
            let value = self.evaluate_region(self.body.open(op))?;
            let target = value.and_then(|mut value| value.pointers.remove(&0)).filter(Address::is_plain);
            targets.insert(name, target.ok_or_else(|| self.body.error(op, "must return the address of a symbol"))?);
        }
        // Each round halves every chain of aliases, so one that is left after these is a cycle.
        for _ in 0..=aliases.len().max(1).ilog2() {
            for (name, _) in &aliases {
                let Address { symbol, offset, .. } = &targets[name];
                if let Some(next) = targets.get(&symbol[..]) {
                    targets.insert(name, Address { offset: next.offset.wrapping_add(*offset), ..next.clone() });
                }
            }
        }
        match aliases.iter().find(|(name, _)| targets.contains_key(&targets[name].symbol[..])) {
            Some(&&(_, op)) => Err(self.body.error(op, "leads to a cycle of aliases")),
            None => Ok(targets),
        }
    }

    /// The names of the functions that run first and last, each in their order.
    pub fn constructors_and_destructors(&self) -> (Vec<String>, Vec<String>) {
        let (ctx, body) = (self.ctx, self.body);
        let listed = |list: &str| {
            let mut entries = Vec::new();
            for op in super::top_level(body)
                .filter(|&op| body.is::<llvm::GlobalCtors>(op) || body.is::<llvm::GlobalDtors>(op))
            {
                let [names, priorities] =
                    [list, "priorities"].map(|name| body.attr(ctx, op, name).and_then(|all| all.as_array(ctx)));
                let pairs = names.unwrap_or_default().iter().zip(priorities.unwrap_or_default());
                entries
                    .extend(pairs.filter_map(|(name, priority)| Some((priority.as_i64(ctx)?, name.as_symbol(ctx)?))));
            }
            entries.sort_by_key(|&(priority, _)| priority);
            entries.into_iter().map(|(_, name)| self.address_of(name.as_str(ctx)).symbol)
        };
        (listed("ctors").collect(), listed("dtors").rev().collect())
    }

    pub(super) fn global(&self, body: &Body, global: llvm::Global) -> Result<Data> {
        let (ctx, ty) = (self.ctx, global.global_type(self.ctx, body));
        let data = match (global.value(ctx, body), self.evaluate_region((body, global.into()))?) {
            (Some(value), _) => self.constant(value, ty),
            (None, Some(data)) => Ok(data),
            (None, None) => self.room_for(ty),
        };
        let data = data.map_err(|why| body.error(global, why))?;
        let alignment =
            self.alignment(global.alignment(ctx, body), ty).map_err(|why| body.error(global, why))?.max(16).into();
        if !global.thread_local(ctx, body) {
            return Ok(Data { alignment, writable: !global.constant(ctx, body), ..data });
        }
        let header = [0, data.size as u64, alignment, THREAD_LOCAL_HEADER];
        let mut variable =
            Data { alignment: 8, writable: true, ..Data::zeros(THREAD_LOCAL_HEADER as usize + data.size) };
        variable.write(0, header.map(u64::to_le_bytes).as_flattened());
        variable.insert(THREAD_LOCAL_HEADER as usize, data);
        Ok(variable)
    }

    /// The alignment of a global or an `alloca`.
    pub(super) fn alignment(&self, stated: Option<i64>, ty: Type) -> Result<u32, Refusal> {
        let alignment = stated.map_or(1, |stated| stated as u64).max(self.types.alignment(ty).min(64));
        let usable =
            u32::try_from(alignment).ok().filter(|alignment| alignment.is_power_of_two() && *alignment <= 4096);
        usable.ok_or_else(|| {
            format!("is aligned to {alignment} bytes, and the Cranelift back end needs a power of two up to 4096")
        })
    }

    /// What an op's region returns, unless it is empty.
    fn evaluate_region(&self, (body, root): (&Body, Op)) -> Result<Option<Data>> {
        let Some(block) = body.regions(root).first().and_then(|&region| body.entry_block(region)) else {
            return Ok(None);
        };
        let mut values = FxHashMap::<Value, Data>::default();
        for op in body.ops(block) {
            // Moving a value to its only user keeps a long chain of insertions linear.
            let mut fetch =
                |value| if body.has_one_use(value) { values.remove(&value) } else { values.get(&value).cloned() };
            let operands: Vec<Data> = body.operands(op).iter().map(|&value| fetch(value).unwrap_or_default()).collect();
            if body.is::<llvm::Return>(op) {
                return Ok(operands.into_iter().next());
            }
            let result = body.results(op).next().ok_or_else(|| body.error(op, UNSUPPORTED))?;
            values.insert(result, self.evaluate(body, op, operands).map_err(|why| body.error(op, why))?);
        }
        Ok(None)
    }

    fn evaluate(&self, body: &Body, op: Op, mut operands: Vec<Data>) -> Result<Data, Refusal> {
        let (ctx, ty) = (self.ctx, body.type_of(body.result(op, 0)));
        let operand_type = |index| body.type_of(body.operand(op, index));
        let number = |operands: &[Data], index: usize| -> Result<Number, Refusal> {
            let (data, shape) = (&operands[index], self.types.shape(operand_type(index))?);
            if shape.lanes > 1 {
                return Err(NOT_CONSTANT.into());
            }
            Ok(data
                .pointers
                .get(&0)
                .cloned()
                .map_or(Number::Plain(ApInt::from_le_bytes(shape.bits(), &data.bytes)), Number::Linked))
        };
        let plain = |operands: &[Data], index| match number(operands, index)? {
            Number::Plain(number) => number.to_i64().ok_or(Refusal::from(NOT_CONSTANT)),
            Number::Linked(_) => Err(NOT_CONSTANT.into()),
        };
        let position = || {
            body.attr(ctx, op, "position")
                .and_then(|position| position.as_dense_array(ctx, Type::I64))
                .unwrap_or_default()
        };
        let name = body.name(ctx, op).strip_prefix("llvm.").unwrap_or_default();
        let result = match name {
            "mlir.zero" | "mlir.null" | "mlir.undef" | "mlir.poison" => return self.room_for(ty),
            "mlir.constant" | "mlir.addressof" | "dso_local_equivalent" => {
                return self.constant(body.property(op, 0).ok_or(NOT_CONSTANT)?, ty);
            }
            "bitcast" | "addrspacecast" | "freeze" => {
                return Ok(Data { size: self.types.size(ty) as usize, ..operands.swap_remove(0) });
            }
            "extractvalue" => {
                let (offset, _) = self.types.nested_member(operand_type(0), position())?;
                return Ok(operands[0].extract(offset as usize, self.types.size(ty) as usize));
            }
            "insertvalue" => {
                let part = operands.swap_remove(1);
                operands[0].insert(self.types.nested_member(ty, position())?.0 as usize, part);
                return Ok(operands.swap_remove(0));
            }
            "insertelement" => {
                let (index, shape) = (plain(&operands, 2)? as usize, self.types.shape(ty)?);
                let part = operands.swap_remove(1);
                return Ok(insert_lane(operands.swap_remove(0), shape, index, part));
            }
            "blockaddress" => {
                Number::Plain(ApInt::from_u64(64, super::control::block_address(ctx, body, llvm::BlockAddress(op))))
            }
            "getelementptr" => {
                let mut dynamic = 0;
                let indices = llvm::Gep(op).indices(ctx, body).map(|index| match index {
                    GepIndex::Constant(index) => Ok(index.into()),
                    GepIndex::Value(_) => {
                        dynamic += 1;
                        plain(&operands, dynamic)
                    }
                });
                let (indices, element) =
                    (indices.collect::<Result<Vec<i64>, _>>()?, llvm::Gep(op).element_type(ctx, body));
                let (&first, inner) = indices.split_first().unwrap_or((&0, &[]));
                let offset = first
                    .wrapping_mul(self.types.size(element) as i64)
                    .wrapping_add(self.types.nested_member(element, inner)?.0);
                Number::combine("add", number(&operands, 0)?, Number::Plain(ApInt::from_i64(64, offset)))
                    .ok_or(NOT_CONSTANT)?
            }
            "ptrtoint" | "inttoptr" | "trunc" | "zext" | "sext" => {
                match (number(&operands, 0)?, self.types.shape(ty)?.bits()) {
                    (Number::Plain(number), bits) => Number::Plain(number.resize(bits, name == "sext")),
                    (Number::Linked(address), bits) if bits % 8 == 0 && bits as usize <= 8 * address.bytes => {
                        Number::Linked(Address { bytes: bits as usize / 8, ..address })
                    }
                    _ => return Err(NOT_CONSTANT.into()),
                }
            }
            _ if operands.len() == 2 => {
                Number::combine(name, number(&operands, 0)?, number(&operands, 1)?).ok_or(NOT_CONSTANT)?
            }
            _ => return Err(NOT_CONSTANT.into()),
        };
        let mut data = self.room_for(ty)?;
        match result {
            Number::Plain(number) => number.write_le_bytes(data.size, &mut data.bytes),
            Number::Linked(address) => _ = data.pointers.insert(0, address),
        }
        Ok(data)
    }
}

const NOT_CONSTANT: &str = "does not give a value that the Cranelift back end can work out before the program runs";

fn insert_lane(mut vector: Data, shape: crate::legalize::Shape, index: usize, part: Data) -> Data {
    let bits = shape.bits() as usize;
    if index >= shape.lanes as usize {
        return vector;
    }
    if bits.is_multiple_of(8) {
        vector.insert(index * bits / 8, Data { size: bits / 8, ..part.extract(0, bits / 8) });
        return vector;
    }
    let old: Vec<u8> = lane_words(&vector.bytes, 0, shape).into_iter().flat_map(u64::to_le_bytes).collect();
    vector.bytes = vec![0; vector.size];
    for (lane, number) in old.chunks(old.len() / shape.lanes as usize).enumerate() {
        pack_bits(&mut vector.bytes, lane * bits, bits, if lane == index { &part.bytes } else { number });
    }
    vector
}

/// A scalar in an initialiser.
enum Number {
    Plain(ApInt),
    Linked(Address),
}

impl Number {
    /// Applies the integer op with this name.
    fn combine(name: &str, a: Self, b: Self) -> Option<Self> {
        let moved =
            |address: Address, by: i64| Self::Linked(Address { offset: address.offset.wrapping_add(by), ..address });
        Some(match (name, a, b) {
            ("add", Self::Linked(address), Self::Plain(by)) | ("add", Self::Plain(by), Self::Linked(address)) => {
                moved(address, by.to_i64()?)
            }
            ("sub", Self::Linked(address), Self::Plain(by)) => moved(address, by.to_i64()?.wrapping_neg()),
            ("sub", Self::Linked(a), Self::Linked(b)) if a.origin.is_none() && b.origin.is_none() => {
                moved(Address { origin: Some(b.symbol), ..a }, b.offset.wrapping_neg())
            }
            (_, Self::Plain(a), Self::Plain(b)) => Self::Plain(match name {
                "add" => a.add(&b),
                "sub" => a.sub(&b),
                "mul" => a.mul(&b),
                "and" => a.and(&b),
                "or" => a.or(&b),
                "xor" => a.xor(&b),
                "sdiv" | "udiv" => a.div(&b, name == "sdiv")?,
                "srem" | "urem" => a.rem(&b, name == "srem")?,
                "shl" => a.shl(b.to_u64()?.try_into().ok()?),
                "lshr" | "ashr" => a.shr(b.to_u64()?.try_into().ok()?, name == "ashr"),
                _ => return None,
            }),
            _ => return None,
        })
    }
}
