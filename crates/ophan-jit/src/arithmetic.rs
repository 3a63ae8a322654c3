//! Operations on numbers, with the results that [`ophan_types::numeric`] defines.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use ophan_types::Primitive;
use ophan_types::numeric::{BinaryOp, Comparison, UnaryOp};

use crate::emit::{Emitter, clif_type};

impl Emitter<'_> {
    pub fn unary(&mut self, op: UnaryOp, ty: Primitive, x: Value) -> Value {
        let result = match op {
            UnaryOp::Neg if ty.is_float() => self.ins().fneg(x),
            UnaryOp::Neg => self.ins().ineg(x),
            UnaryOp::Not => self.ins().bxor_imm_u(x, 1),
            UnaryOp::Complement => self.ins().bnot(x),
            UnaryOp::Sqrt => self.ins().sqrt(x),
            UnaryOp::Abs => self.ins().fabs(x),
            UnaryOp::Floor => self.ins().floor(x),
            UnaryOp::Ceil => self.ins().ceil(x),
        };
        if matches!(op, UnaryOp::Neg | UnaryOp::Complement) && ty.is_integer() { self.wrap(result, ty) } else { result }
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Primitive, x: Value, y: Value) -> Value {
        let ins = self.ins();
        match op {
            BinaryOp::Add if ty.is_float() => ins.fadd(x, y),
            BinaryOp::Sub if ty.is_float() => ins.fsub(x, y),
            BinaryOp::Mul if ty.is_float() => ins.fmul(x, y),
            BinaryOp::Div if ty.is_float() => ins.fdiv(x, y),
            BinaryOp::Add => ins.iadd(x, y),
            BinaryOp::Sub => ins.isub(x, y),
            BinaryOp::Mul => ins.imul(x, y),
            BinaryOp::Div if ty.is_signed() => ins.sdiv(x, y),
            BinaryOp::Div => ins.udiv(x, y),
            BinaryOp::Rem if ty.is_signed() => ins.srem(x, y),
            BinaryOp::Rem => ins.urem(x, y),
            BinaryOp::And => ins.band(x, y),
            BinaryOp::Or => ins.bor(x, y),
            BinaryOp::Xor => ins.bxor(x, y),
            BinaryOp::Shl => ins.ishl(x, y),
            BinaryOp::Shr => ins.ushr(x, y),
            BinaryOp::Sar => ins.sshr(x, y),
            BinaryOp::Pow => unreachable!("a power is a call of a helper"),
        }
    }

    /// Gives an `i8`.
    pub fn compare(&mut self, comparison: Comparison, ty: Primitive, x: Value, y: Value) -> Value {
        let (real, signed) = match comparison {
            Comparison::Eq => (FloatCC::Equal, IntCC::Equal),
            Comparison::Ne => (FloatCC::NotEqual, IntCC::NotEqual),
            Comparison::Lt => (FloatCC::LessThan, IntCC::SignedLessThan),
            Comparison::Le => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
            Comparison::Gt => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
            Comparison::Ge => (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
        };
        if ty.is_float() {
            return self.ins().fcmp(real, x, y);
        }
        self.ins().icmp(if ty.is_signed() { signed } else { signed.unsigned() }, x, y)
    }

    pub fn convert(&mut self, from: Primitive, to: Primitive, x: Value) -> Value {
        let target = clif_type(to.into());
        match (from, to) {
            _ if from == to => x,
            (Primitive::Float, Primitive::Double) => self.ins().fpromote(target, x),
            (Primitive::Double, Primitive::Float) => self.ins().fdemote(target, x),
            (Primitive::Uint64, _) if to.is_float() => self.ins().fcvt_from_uint(target, x),
            _ if to.is_float() => {
                let whole = if from == Primitive::Uint { self.resize(x, I64, false) } else { x };
                self.ins().fcvt_from_sint(target, whole)
            }
            _ if from.is_float() => {
                let through = if to == Primitive::Uint { I64 } else { target };
                let mut whole = self.ins().fcvt_to_sint_sat(through, x);
                if to == Primitive::Uint64 {
                    let zero = self.constant(0, from.into());
                    let is_positive = self.compare(Comparison::Gt, from, x, zero);
                    let unsigned = self.ins().fcvt_to_uint_sat(I64, x);
                    whole = self.ins().select(is_positive, unsigned, whole);
                }
                self.wrap(whole, to)
            }
            _ => {
                let wide = if to.size() == 8 { self.resize(x, I64, from.is_signed()) } else { x };
                self.wrap(wide, to)
            }
        }
    }

    /// Cuts an integer that is at least as wide down to `ty`.
    fn wrap(&mut self, x: Value, ty: Primitive) -> Value {
        if ty == Primitive::Bool {
            let is_true = self.ins().icmp_imm_u(IntCC::NotEqual, x, 0);
            return self.resize(is_true, I32, false);
        }
        let cut = self.resize(x, [I8, I16, I32, I64][ty.size().ilog2() as usize], false);
        self.resize(cut, clif_type(ty.into()), ty.is_signed())
    }

    pub fn resize(&mut self, x: Value, to: Type, is_signed: bool) -> Value {
        match self.type_of(x).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => x,
            std::cmp::Ordering::Greater => self.ins().ireduce(to, x),
            std::cmp::Ordering::Less if is_signed => self.ins().sextend(to, x),
            std::cmp::Ordering::Less => self.ins().uextend(to, x),
        }
    }
}
