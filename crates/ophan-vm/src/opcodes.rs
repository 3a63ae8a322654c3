//! Which instruction does an operation on each type.

use ophan_runtime::layout::Scalar;
use ophan_types::Primitive;
use ophan_types::numeric::{BinaryOp, UnaryOp};

use crate::instructions::Opcode;

pub(crate) fn unary(op: UnaryOp, ty: Primitive) -> Opcode {
    match op {
        UnaryOp::Neg if ty == Primitive::Int => Opcode::NegateInt,
        UnaryOp::Neg if ty == Primitive::Float => Opcode::NegateFloat,
        UnaryOp::Neg if ty == Primitive::Double => Opcode::NegateDouble,
        UnaryOp::Neg => Opcode::Negate,
        UnaryOp::Not => Opcode::Not,
        UnaryOp::Complement => Opcode::Complement,
        UnaryOp::Sqrt if ty == Primitive::Float => Opcode::SqrtFloat,
        UnaryOp::Sqrt => Opcode::SqrtDouble,
        UnaryOp::Abs if ty == Primitive::Float => Opcode::AbsFloat,
        UnaryOp::Abs => Opcode::AbsDouble,
        UnaryOp::Floor => Opcode::Floor,
        UnaryOp::Ceil => Opcode::Ceil,
    }
}

pub(crate) fn binary(op: BinaryOp, ty: Primitive, is_checked: bool) -> Opcode {
    use Opcode::*;
    let by_width = |opcodes: [Opcode; 4]| opcodes[2 * usize::from(ty.is_float()) + usize::from(ty.size() == 8)];
    let by_sign = |opcodes: [Opcode; 4]| opcodes[2 * usize::from(ty.is_unsigned()) + usize::from(ty.size() == 8)];
    let by_size = |narrow, wide| if ty.size() == 8 { wide } else { narrow };
    match op {
        BinaryOp::Add => by_width([Add32, Add64, AddFloat, AddDouble]),
        BinaryOp::Sub => by_width([Sub32, Sub64, SubFloat, SubDouble]),
        BinaryOp::Mul => by_width([Mul32, Mul64, MulFloat, MulDouble]),
        BinaryOp::Div if ty.is_float() && is_checked => by_size(DivFloat, DivDouble),
        BinaryOp::Div if ty.is_float() => by_size(DivFloatUnchecked, DivDoubleUnchecked),
        BinaryOp::Div => by_sign([DivInt, DivInt64, DivUint, DivUint64]),
        BinaryOp::Rem => by_sign([RemInt, RemInt64, RemUint, RemUint64]),
        BinaryOp::And => And,
        BinaryOp::Or => Or,
        BinaryOp::Xor => Xor,
        BinaryOp::Shl => by_size(Shl32, Shl64),
        BinaryOp::Shr => by_size(Shr32, Shr64),
        BinaryOp::Sar => by_size(Sar32, Sar64),
        BinaryOp::Pow => unreachable!("a power is a call of a helper"),
    }
}

pub(crate) fn convert(from: Primitive, to: Primitive) -> Opcode {
    use Primitive::*;
    match (from, to) {
        (Int8 | Int16 | Int, Int64 | Uint64) => Opcode::IntToInt64,
        (Uint8 | Uint16 | Uint | Int64 | Uint64, Int64 | Uint64) => Opcode::Move,
        (Int64 | Uint64, Int | Uint) => Opcode::Truncate,
        (Int, Float) => Opcode::IntToFloat,
        (Int, Double) => Opcode::IntToDouble,
        (Uint, Float) => Opcode::UintToFloat,
        (Uint, Double) => Opcode::UintToDouble,
        (Float, Int) => Opcode::FloatToInt,
        (Double, Int) => Opcode::DoubleToInt,
        (Float, Double) => Opcode::FloatToDouble,
        (Double, Float) => Opcode::DoubleToFloat,
        _ => Opcode::Convert,
    }
}

pub(crate) fn load(scalar: Scalar) -> Opcode {
    match (scalar, scalar.size()) {
        (Scalar::Number(Primitive::Int8), _) => Opcode::LoadInt8,
        (Scalar::Number(Primitive::Int16), _) => Opcode::LoadInt16,
        (_, 1) => Opcode::LoadUint8,
        (_, 2) => Opcode::LoadUint16,
        (_, 4) => Opcode::Load32,
        _ => Opcode::Load64,
    }
}
