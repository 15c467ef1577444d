//! Stack slots, addresses, loads, stores and atomics.
//!
//! With a typed pointer these ops are written as in MLIR 16, where the pointer's type gives that of the value.

use smallvec::SmallVec;

use super::prelude::*;

ops! {
    template Access {
        attrs: {
            alignment?: I64Attr, volatile as "volatile_": Flag, syncscope?: StrAttr,
            access_groups?: ArrayOf<AccessGroup>, alias_scopes?: ArrayOf<AliasScope>,
            noalias_scopes?: ArrayOf<AliasScope>, tbaa?: ArrayOf<TbaaTag>,
        },
    }
    template Plain: Access {
        attrs: { nontemporal: Flag, invariantGroup: Flag, ordering: AtomicOrdering = AtomicOrdering::NotAtomic },
        interfaces: [interfaces::ConditionalEffects { applies: is_unordered }],
    }

    /// Stack space for a number of elements, until the function returns.
    Alloca = "llvm.alloca" {
        operands: { arraySize: SIGNLESS_INT },
        results: { res: POINTER },
        attrs: { elem_type?: TypeAttr, alignment?: I64Attr, inalloca: Flag },
        effects: [Allocate(res)],
        interfaces: [optimize::slots::ALLOCA, interfaces::StackUse::ALWAYS],
        format: "{ inalloca$inalloca} $arraySize x %ALLOCATED(elem_type, arraySize, res, attrs)",
        verify: verify::memory::alloca,
    }

    /// The address of an element or a field. The first index steps over whole elements, and the others into them.
    Gep = "llvm.getelementptr" {
        operands: { base: POINTERS, dynamicIndices*: INTS },
        results: { res: POINTERS },
        attrs: { rawConstantIndices: I32Array, elem_type?: TypeAttr, noWrapFlags: GepFlags = GepFlags::NONE },
        traits: [PURE],
        interfaces: [optimize::slots::GEP],
        format: "{ $noWrapFlags} $base[%INDICES(dynamicIndices, rawConstantIndices)]%attrs : \
                 %fn_type(base, dynamicIndices -> res){, $elem_type}",
        verify: verify::memory::gep,
    }

    /// Reads memory.
    Load = "llvm.load": Plain {
        operands: { addr: POINTER },
        results: { res: SIZED },
        attrs: { invariant: Flag, dereferenceable?: Dereferenceable },
        effects: [Read(addr)],
        interfaces: [optimize::slots::LOAD],
        format: "{ volatile$volatile} $addr{ atomic{ syncscope($syncscope)} $ordering^}{ invariant$invariant}\
                 { invariant_group$invariantGroup}{ dereferenceable$dereferenceable}%attrs : %LOADED(addr, res)",
        verify: verify::memory::load,
    }

    /// Writes memory.
    Store = "llvm.store": Plain {
        operands: { value: SIZED, addr: POINTER },
        effects: [Write(addr)],
        interfaces: [optimize::slots::STORE],
        format: "{ volatile$volatile} $value, $addr{ atomic{ syncscope($syncscope)} $ordering^}\
                 { invariant_group$invariantGroup}%attrs : %STORED(value, addr)",
        verify: verify::memory::store,
    }

    /// Combines a value with what is in memory in one step, and returns what was there.
    AtomicRmw = "llvm.atomicrmw": Access {
        operands: { ptr: POINTER, val: LLVM },
        results: { res = same(val) },
        attrs: { bin_op: AtomicBinOp, ordering: AtomicOrdering },
        format: "{ volatile$volatile} $bin_op $ptr, $val{ syncscope($syncscope)} $ordering%attrs : \
                 %EXCHANGED(ptr, val)",
        verify: verify::memory::atomic_rmw,
    }

    /// Stores `val` if memory holds `cmp`, in one step. Returns what was there, and whether it stored.
    CmpXchg = "llvm.cmpxchg": Access {
        operands: { ptr: POINTER, cmp: COMPARABLE, val = same(cmp) },
        results: { res = with_flag(cmp) },
        attrs: { success_ordering: AtomicOrdering, failure_ordering: AtomicOrdering, weak: Flag },
        format: "{ weak$weak}{ volatile$volatile} $ptr, $cmp, $val{ syncscope($syncscope)} $success_ordering \
                 $failure_ordering%attrs : %EXCHANGED(ptr, cmp)",
        verify: verify::memory::cmpxchg,
    }

    /// Orders the accesses around it.
    Fence = "llvm.fence" {
        attrs: { ordering: AtomicOrdering, syncscope?: StrAttr },
        format: "{ syncscope($syncscope)} $ordering%attrs",
        verify: verify::memory::fence,
    }
}

/// Whether a load or a store has no effect beyond its own access.
fn is_unordered(ctx: &Context, body: &Body, op: Op) -> bool {
    let (volatile, ordering) = match body.cast::<Load>(op) {
        Some(load) => (load.volatile(ctx, body), load.ordering(ctx, body)),
        None => (Store(op).volatile(ctx, body), Store(op).ordering(ctx, body)),
    };
    !volatile && matches!(ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered)
}

impl Alloca {
    /// The type of each element, for an opaque pointer or a typed one.
    pub fn element_type(self, ctx: &Context, body: &Body) -> Type {
        self.elem_type(ctx, body).or_else(|| pointee(ctx, body.type_of(self.res(body)))).unwrap_or(Type::NONE)
    }
}

/// An index of [`Gep`]. One into a struct must be a constant.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum GepIndex {
    /// A number that the op holds in an attribute.
    Constant(i32),
    /// An operand.
    Value(Value),
}

impl From<i32> for GepIndex {
    fn from(index: i32) -> Self {
        Self::Constant(index)
    }
}

impl From<Value> for GepIndex {
    fn from(index: Value) -> Self {
        Self::Value(index)
    }
}

impl Gep {
    /// Stands among the constant indices for one that is an operand.
    pub const DYNAMIC: i64 = i32::MIN as i64;

    /// The type that the first index steps over, for an opaque pointer or a typed one.
    pub fn element_type(self, ctx: &Context, body: &Body) -> Type {
        self.elem_type(ctx, body).or_else(|| pointee(ctx, body.type_of(self.base(body)))).unwrap_or(Type::NONE)
    }

    /// Its indices in order, constant or not.
    pub fn indices<'a>(self, ctx: &'a Context, body: &'a Body) -> impl Iterator<Item = GepIndex> + 'a {
        let mut dynamic = self.dynamic_indices(body).iter().copied();
        self.raw_constant_indices(ctx, body).iter().filter_map(move |&index| match index {
            Self::DYNAMIC => dynamic.next().map(GepIndex::Value),
            _ => Some(GepIndex::Constant(index as i32)),
        })
    }
}

const INDICES: Directive = Directive {
    parse: |p, fields, members| {
        let index = |p: &mut Parser<'_>| {
            if !p.at_operand() {
                return p.integer_as::<i32>("a 32-bit index").map(i64::from);
            }
            fields.add_operand(members[0], p.operand()?);
            Ok(Gep::DYNAMIC)
        };
        let indices = if p.at("]") { SmallVec::new() } else { p.comma_separated(index)? };
        fields.state.set_property(p.ctx, members[1].index(), I32Array::encode(p.ctx, &indices));
        Ok(())
    },
    print: |p, body, op, _| {
        p.comma_separated(Gep(op).indices(p.ctx, body), |p, index| match index {
            GepIndex::Constant(index) => p.integer(index),
            GepIndex::Value(index) => p.value(index),
        });
    },
};

/// The element type, the attributes and the signature. A typed pointer holds the element type itself.
const ALLOCATED: Directive = Directive {
    parse: |p, fields, members| {
        let (ctx, element) = (p.ctx, p.ty()?);
        p.attr_dict(fields.state)?;
        fields.state.properties[1].take_if(|alignment| alignment.as_i64(ctx) == Some(0));
        p.expect(":")?;
        let (start, (inputs, results)) = (p.position(), p.signature_or_alias()?);
        let (&[count], &[pointer]) = (&inputs[..], &results[..]) else {
            return Err(p.error_at(start, "'llvm.alloca' needs the type '(count) -> pointer'"));
        };
        if pointee(ctx, pointer) != Some(element) {
            fields.state.set_property(ctx, members[0].index(), ctx.type_attr(element));
        }
        fields.add_type(members[1], count);
        fields.add_type(members[2], pointer);
        Ok(())
    },
    print: |p, body, op, _| {
        let is_unaligned = Alloca(op).alignment(p.ctx, body) == Some(0);
        p.ty(Alloca(op).element_type(p.ctx, body));
        p.attr_dict(body, op, &["elem_type", "inalloca", if is_unaligned { "alignment" } else { "" }]);
        p.write(" : ");
        p.signature(&body.types_of(body.operands(op)), &body.result_types(op));
    },
};

/// Reads two types with `separator` between them, or one from which `other` gives the second.
fn parse_pair(
    p: &mut Parser<'_>,
    fields: &mut ParsedFields<'_>,
    members: &[Field],
    separator: &str,
    implied: fn(&Context, Type) -> Option<[Type; 2]>,
) -> Result<()> {
    let first = p.ty()?;
    let types = match p.after(separator, Parser::ty)? {
        Some(second) => [first, second],
        None => implied(p.ctx, first).ok_or_else(|| p.expected(&format!("'{separator}' and a second type")))?,
    };
    members.iter().zip(types).for_each(|(&member, ty)| fields.add_type(member, ty));
    Ok(())
}

const LOADED: Directive = Directive {
    parse: |p, fields, members| {
        parse_pair(p, fields, members, "->", |ctx, pointer| Some([pointer, pointee(ctx, pointer)?]))
    },
    print: |p, body, op, _| {
        let pointer = body.type_of(Load(op).addr(body));
        p.ty(pointer);
        if pointee(p.ctx, pointer).is_none() {
            p.write(" -> ");
            p.ty(body.type_of(Load(op).res(body)));
        }
    },
};

const STORED: Directive = Directive {
    parse: |p, fields, members| {
        parse_pair(p, fields, members, ",", |ctx, pointer| Some([pointee(ctx, pointer)?, pointer]))
    },
    print: |p, body, op, _| {
        let is_typed = pointee(p.ctx, body.type_of(Store(op).addr(body))).is_some();
        p.types_of(body, &body.operands(op)[usize::from(is_typed)..]);
    },
};

const EXCHANGED: Directive = Directive {
    parse: |p, fields, members| {
        parse_pair(p, fields, members, ",", |ctx, value| Some([PointerType::get(ctx, Some(value), 0), value]))
    },
    print: |p, body, op, _| {
        let (ctx, pointer) = (p.ctx, PointerType(body.type_of(body.operand(op, 0))));
        let is_implied = pointer.element(ctx).is_some() && pointer.address_space(ctx) == 0;
        p.types_of(body, &body.operands(op)[usize::from(is_implied)..2]);
    },
};
