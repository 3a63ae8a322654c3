//! Works out instructions whose operands are constants.

use ophan_types::Primitive;
use ophan_types::numeric::{self, BinaryOp};

use crate::{Inst, Op, Ty, Value};

/// Rewrites `inst` to a simpler one, or gives the value that its result is equal to.
pub(super) fn fold(inst: &mut Inst, constant: impl Fn(Value) -> Option<u64>) -> Option<Value> {
    let operand = |inst: &Inst, index: usize| inst.args.get(index).and_then(|&value| constant(value));
    if let (Op::Divide(op, ty), Some(divisor)) = (&inst.op, operand(inst, 1))
        && is_safe_divisor(*ty, divisor)
    {
        inst.op = Op::Binary(*op, *ty);
    }
    // The back ends look for constants on the right.
    if operand(inst, 0).is_some() && operand(inst, 1).is_none() {
        match &mut inst.op {
            Op::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _) => {
                inst.args.swap(0, 1);
            }
            Op::Compare(comparison, _) => {
                *comparison = comparison.swapped();
                inst.args.swap(0, 1);
            }
            _ => {}
        }
    }
    let bits = match (&inst.op, operand(inst, 0), operand(inst, 1)) {
        (&Op::Unary(op, ty), Some(a), _) => numeric::unary(op, ty, a),
        (&Op::Binary(op, ty), Some(a), Some(b)) => numeric::total(op, ty, a, b),
        (&Op::Compare(comparison, ty), Some(a), Some(b)) => numeric::compare(comparison, ty, a, b).into(),
        (&Op::Convert(from, to), Some(a), _) => numeric::convert(from, to, a),
        (&Op::Convert(from, to), ..) if keeps_bits(from, to) => return Some(inst.args[0]),
        (&Op::Binary(BinaryOp::Add | BinaryOp::Sub, ty), _, Some(0)) if ty.is_integer() => return Some(inst.args[0]),
        (Op::Retain | Op::Downcast | Op::ExactCast, Some(0), _) => return Some(inst.args[0]),
        (Op::StringLength, Some(0), _) => 0,
        _ => return None,
    };
    inst.op = Op::Const(bits);
    inst.args.clear();
    None
}

fn is_safe_divisor(ty: Primitive, bits: u64) -> bool {
    if ty.is_float() { numeric::to_real(ty, bits) != 0.0 } else { bits != 0 && bits != numeric::from_integer(ty, -1) }
}

fn keeps_bits(from: Primitive, to: Primitive) -> bool {
    from == to || (Ty::from(from) == Ty::from(to) && to.is_integer() && to.size() >= 4)
}
