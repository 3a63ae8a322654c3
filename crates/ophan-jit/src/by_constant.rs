//! Multiplying and dividing by constants, with cheaper instructions that give the same bits.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ophan_types::Primitive;
use ophan_types::numeric::{self, BinaryOp};

use crate::emit::Emitter;

impl Emitter<'_> {
    /// `None` if the usual instruction is as good. An integer divisor is neither 0 nor -1.
    pub fn by_constant(&mut self, op: BinaryOp, ty: Primitive, x: Value, bits: u64) -> Option<Value> {
        match op {
            BinaryOp::Div if ty.is_float() => {
                let divisor = numeric::to_real(ty, bits);
                let is_power_of_two = divisor.to_bits() << 12 == 0 && (1e-30..1e30).contains(&divisor.abs());
                let factor =
                    is_power_of_two.then(|| self.constant(numeric::from_real(ty, 1.0 / divisor), ty.into()))?;
                Some(self.ins().fmul(x, factor))
            }
            _ if ty.is_float() => None,
            BinaryOp::Mul => Some(self.times(x, bits)),
            BinaryOp::Rem if !ty.is_signed() && bits.is_power_of_two() => {
                Some(self.ins().band_imm_u(x, (bits - 1) as i64))
            }
            BinaryOp::Div | BinaryOp::Rem => {
                let quotient = match ty.is_signed() {
                    _ if bits == 1 => x,
                    true => self.signed_quotient(x, numeric::to_integer(ty, bits)),
                    false => self.unsigned_quotient(x, bits),
                };
                if op == BinaryOp::Div {
                    return Some(quotient);
                }
                let whole = self.times(quotient, bits);
                Some(self.ins().isub(x, whole))
            }
            _ => None,
        }
    }

    pub fn times(&mut self, x: Value, factor: u64) -> Value {
        match factor {
            1 => x,
            _ if factor.is_power_of_two() => self.ins().ishl_imm_u(x, i64::from(factor.ilog2())),
            _ => self.ins().imul_imm_u(x, factor as i64),
        }
    }

    /// By the method of Granlund and Montgomery, as is the next.
    fn signed_quotient(&mut self, x: Value, divisor: i64) -> Value {
        let (width, size) = (self.type_of(x).bits(), divisor.unsigned_abs());
        let log = (size - 1).ilog2() + 1;
        let reciprocal = ((1u128 << (width + log - 1)) / u128::from(size) + 1) as i64;
        let rounded_down = if width == 32 {
            let wide = self.resize(x, I64, true);
            let product = self.ins().imul_imm_u(wide, reciprocal);
            let shifted = self.ins().sshr_imm_u(product, i64::from(31 + log));
            self.resize(shifted, I32, true)
        } else {
            let reciprocal = self.ins().iconst(I64, reciprocal);
            let high = self.ins().smulhi(x, reciprocal);
            let sum = self.ins().iadd(high, x);
            self.ins().sshr_imm_u(sum, i64::from(log - 1))
        };
        let sign = self.ins().sshr_imm_u(x, i64::from(width - 1));
        if divisor < 0 { self.ins().isub(sign, rounded_down) } else { self.ins().isub(rounded_down, sign) }
    }

    fn unsigned_quotient(&mut self, x: Value, divisor: u64) -> Value {
        if divisor.is_power_of_two() {
            return self.ins().ushr_imm_u(x, i64::from(divisor.ilog2()));
        }
        if self.type_of(x) == I32 {
            let (wide, reciprocal) =
                (self.resize(x, I64, false), self.ins().iconst(I64, (u64::MAX / divisor + 1) as i64));
            let high = self.ins().umulhi(wide, reciprocal);
            return self.resize(high, I32, false);
        }
        let (log, divisor) = (divisor.ilog2() + 1, u128::from(divisor));
        let reciprocal = self.ins().iconst(I64, ((((1 << log) - divisor) << 64) / divisor + 1) as i64);
        let high = self.ins().umulhi(x, reciprocal);
        let rest = self.ins().isub(x, high);
        let half = self.ins().ushr_imm_u(rest, 1);
        let sum = self.ins().iadd(half, high);
        self.ins().ushr_imm_u(sum, i64::from(log - 1))
    }
}
