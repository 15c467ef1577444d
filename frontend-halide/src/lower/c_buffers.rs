//! What a pipeline asks of its buffers, answered from the `halide_buffer_t` structs of a C caller.

use terrace_dialect_llvm::{self as llvm, GepFlags, PointerType, StructType, build};
use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::{self as ir, Builder, Context, DYNAMIC, Value};

use super::buffers::span;
use super::memory::Storage;
use super::{Buffer, Dimension, Linear, Meaning, Number};
use crate::Type;
use crate::tree::BinaryOp;

/// The members of `halide_buffer_t`, without the padding that ends it.
#[derive(Clone, Copy)]
enum Member {
    Device,
    DeviceInterface,
    Host,
    Flags,
    Type,
    Dimensions,
    Shape,
}

const DEVICE_DIRTY: i128 = 2;

fn identified(ctx: &Context, name: &str, members: &[ir::Type]) -> ir::Type {
    let ty = StructType::identified(ctx, ctx.name(name));
    ty.set_body(ctx, members, false);
    ty.0
}

/// The address of a member, and its type. The four bytes of a `halide_type_t` count as one integer.
fn place(buffer: Value, member: Member, b: &mut Builder<'_>) -> (Value, ir::Type) {
    let (pointer, int, long) = (PointerType::opaque(b.ctx), ir::Type::I32, ir::Type::I64);
    let members = [long, pointer, pointer, long, int, int, pointer, pointer];
    let ty = identified(b.ctx, "halide_buffer_t", &members);
    (build::gep(b, ty, buffer, &[0.into(), (member as i32).into()], GepFlags::NONE), members[member as usize])
}

fn read(buffer: Value, member: Member, b: &mut Builder<'_>) -> Value {
    let (address, ty) = place(buffer, member, b);
    llvm::Load::emit(b, ty, address)
}

/// The addresses of a dimension's min, extent, stride and flags.
fn dimension_places(buffer: Value, dim: usize, b: &mut Builder<'_>) -> [Value; 4] {
    let (ty, shape) = (identified(b.ctx, "halide_dimension_t", &[ir::Type::I32; 4]), read(buffer, Member::Shape, b));
    [0, 1, 2, 3].map(|member| build::gep(b, ty, shape, &[(dim as i32).into(), member.into()], GepFlags::NONE))
}

pub(super) fn dimension(buffer: Value, dim: usize, b: &mut Builder<'_>) -> Dimension {
    let [min, extent, stride, _] = dimension_places(buffer, dim, b);
    let [min, extent, stride] = [min, extent, stride]
        .map(|address| Linear::of(Number { value: llvm::Load::emit(b, ir::Type::I32, address), ty: Type::I32 }, b));
    Dimension { min, extent, stride }
}

pub(super) fn address(pointer: Value, b: &mut Builder<'_>) -> Number {
    Number { value: llvm::PtrToInt::emit(b, ir::Type::I64, pointer), ty: Type::HANDLE }
}

impl Buffer {
    /// For the accessors that take no dimension.
    pub(super) fn read_field(&self, accessor: &str, b: &mut Builder<'_>) -> Option<Meaning> {
        let buffer = self.pointer()?;
        let number = |member, ty, b: &mut Builder<'_>| Number { value: read(buffer, member, b), ty };
        Some(Meaning::Number(match accessor {
            "get_host" => return Some(Meaning::Storage(self.host(buffer, b))),
            "get_type" => number(Member::Type, Type::U32, b),
            "get_dimensions" => number(Member::Dimensions, Type::I32, b),
            "get_device_dirty" => {
                let flags = number(Member::Flags, Type::U64, b);
                flags.and(flags.like(DEVICE_DIRTY, b), b).is(BinaryOp::Ne, 0, b)
            }
            "is_bounds_query" => {
                let host = address(read(buffer, Member::Host, b), b);
                number(Member::Device, Type::U64, b).or(host, b).is(BinaryOp::Eq, 0, b)
            }
            _ => return None,
        }))
    }

    /// The data as a memref, which is made from its descriptor in the LLVM dialect.
    fn host(&self, buffer: Value, b: &mut Builder<'_>) -> Storage {
        let (ctx, host, long) = (b.ctx, read(buffer, Member::Host, b), ir::Type::I64);
        let (origin, count) = span(&Vec::from_iter((0..self.rank).map(|dim| dimension(buffer, dim, b))), b);
        let back = origin.times(-(self.element.bytes() as i64)).number(Type::I64, b).value;
        let lowest = build::gep(b, ir::Type::I8, host, &[back.into()], GepFlags::NONE);
        let (zero, one, count) = (build::int(b, long, 0), build::int(b, long, 1), count.number(Type::I64, b).value);
        let [sizes, strides] = [count, one].map(|value| {
            let empty = llvm::Poison::emit(b, llvm::ArrayType::get(ctx, 1, long));
            llvm::InsertValue::emit(b, empty, value, &[0])
        });
        let descriptor = build::pack(b, &[lowest, lowest, zero, sizes, strides]);
        let ty = ctx.memref_type(&[DYNAMIC], self.element.in_ir(ctx), None, None);
        let cast = UnrealizedCast::build(b, &[ty], &[descriptor]);
        Storage { memref: b.result(cast.0, 0), element: self.element, origin, pointer: Some(host), tasks: 1 }
    }

    /// Tells the caller the type and the shape that the pipeline needs.
    pub(super) fn answer_query(&self, needed: &[Dimension], b: &mut Builder<'_>) {
        let Some(buffer) = self.pointer() else { return };
        for (member, value) in
            [(Member::Flags, 0), (Member::Type, self.element.code()), (Member::Dimensions, self.rank as u32)]
        {
            let (address, ty) = place(buffer, member, b);
            let value = build::int(b, ty, value.into());
            llvm::Store::build(b, value, address);
        }
        let (address, pointer) = place(buffer, Member::DeviceInterface, b);
        let null = llvm::Zero::emit(b, pointer);
        llvm::Store::build(b, null, address);
        for (dim, Dimension { min, extent, stride }) in needed.iter().enumerate() {
            for (value, address) in [min, extent, stride, &0.into()].into_iter().zip(dimension_places(buffer, dim, b)) {
                let value = value.number(Type::I32, b).value;
                llvm::Store::build(b, value, address);
            }
        }
    }
}
