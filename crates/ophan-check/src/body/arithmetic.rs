//! The built-in operators on numbers: which type each works in, and folding where the operands are constants.

use ophan_syntax::{Span, ast};
use ophan_types::numeric::{self, BinaryOp, Comparison, NumericError, UnaryOp};
use ophan_types::{Primitive, Type, TypeId};

use super::BodyChecker;
use super::numbers::integer_value;
use super::operand::{Form, Operand};
use super::operators::{comparison, methods};
use super::ranking::Target;
use crate::tree::ExprKind;

/// What decides the type of an operation about one of its operands.
#[derive(Clone, Copy)]
struct Number {
    ty: Primitive,
    bits: Option<u64>,
}

impl BodyChecker<'_, '_> {
    /// `-` and `+` make an unsigned number signed, and `~` does the reverse. None changes its size.
    pub(super) fn unary_number(&mut self, op: ast::UnaryOp, operand: Operand, span: Span) -> Operand {
        let operand = self.read(operand);
        let is_complement = op == ast::UnaryOp::BitNot;
        let Some(from) = self.number(&operand).filter(|ty| ty.is_integer() || !is_complement) else {
            let message = format!("`{}` cannot be used on {}", op.as_str(), self.describe(&operand));
            return if operand.is_error() { operand } else { self.fail(span, message) };
        };
        let ty = if from.is_float() { from } else { integer(from.size(), !is_complement) };
        let result = if ty == from { operand.ty.id } else { ty.id() };
        let operand = self.convert_number(operand, ty.id(), true);
        let operation = if is_complement { UnaryOp::Complement } else { UnaryOp::Neg };
        let value = match operand.bits() {
            _ if op == ast::UnaryOp::Plus => self.rvalue(operand),
            Some(bits) => Operand::constant(ty.id(), numeric::unary(operation, ty, bits), span),
            None => {
                let operand = self.node(operand);
                self.temporary(ExprKind::Unary(operation, operand), Type::of(ty.id()), span)
            }
        };
        self.convert_number(value, result, true)
    }

    pub(super) fn binary_numbers(&mut self, op: ast::BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        let is_function = |operand: &Operand| matches!(operand.form, Form::Functions(_));
        if is_function(&left) || is_function(&right) {
            return self.no_operator(op.as_str(), "", &left, &right, span);
        }
        let (left, right) = (self.choose_enum_value(left, right.ty), right);
        let right = self.choose_enum_value(right, left.ty);
        let (mut left, mut right) = (self.as_primitive(left), self.as_primitive(right));
        // An object that converts to anything, as `opImplConv(?&out)` does, takes the type of the other operand.
        left = self.convert_if_object(left, right.ty);
        right = self.convert_if_object(right, left.ty);
        if left.is_error() || right.is_error() {
            return Operand::error(span);
        }
        self.binary_primitives(op, left, right, span)
    }

    /// The operands are values, and need no more than to be brought to one type.
    pub(super) fn binary_primitives(
        &mut self,
        op: ast::BinaryOp,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        let number = |operand: &Operand| Some(Number { ty: self.number(operand)?, bits: operand.bits() });
        let are_bools = left.ty.id == TypeId::BOOL && right.ty.id == TypeId::BOOL;
        match (number(&left).zip(number(&right)), comparison(op), operation(op)) {
            (None, Some(test @ (Comparison::Eq | Comparison::Ne)), _) if are_bools => {
                self.compare(test, Primitive::Bool, left, right, span)
            }
            (Some((a, b)), Some(test), _) => {
                let ty = common_type(a, b);
                if ty.is_integer() && [a, b].iter().any(|&operand| may_change_sign(operand, ty)) {
                    self.cx.warn(span, "this compares a signed number with an unsigned one");
                }
                self.compare(test, ty, left, right, span)
            }
            (Some((a, b)), _, Some(operation)) if let Some(ty) = self.operation_type(operation, a, b) => {
                self.operate(operation, ty, left, right, span)
            }
            _ => self.no_operator(op.as_str(), methods(op).plain, &left, &right, span),
        }
    }

    /// Beside a value of an enum, a name that several enums have means that enum's.
    fn choose_enum_value(&mut self, operand: Operand, other: Type) -> Operand {
        let plan = matches!(operand.form, Form::EnumValues(_)).then(|| self.plan(&operand, Target::value(other)));
        match plan.flatten() {
            Some(plan) => self.apply(operand, plan, Target::value(other)),
            None => operand,
        }
    }

    fn convert_if_object(&mut self, operand: Operand, other: Type) -> Operand {
        let is_wanted = self.cx.has_members(operand.ty.id) && self.cx.registry.primitive(other.id).is_some();
        if is_wanted && self.plan(&operand, Target::value(other)).is_some() {
            self.convert(operand, other)
        } else {
            operand
        }
    }

    /// Operations on bits take integers, and keep the sign of the left one.
    fn operation_type(&self, op: BinaryOp, a: Number, b: Number) -> Option<Primitive> {
        match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => (a.ty.is_integer() && b.ty.is_integer())
                .then(|| integer(a.ty.size().max(b.ty.size()).max(4), a.ty.is_signed())),
            BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Sar => {
                a.ty.is_integer().then(|| integer(a.ty.size().max(4), a.ty.is_signed()))
            }
            BinaryOp::Div if self.cx.options.disable_integer_division && common_type(a, b).is_integer() => {
                Some(Primitive::Double)
            }
            _ => Some(common_type(a, b)),
        }
    }

    fn operate(&mut self, op: BinaryOp, ty: Primitive, left: Operand, right: Operand, span: Span) -> Operand {
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Sar);
        let is_mask = matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
        let left = self.convert_number(left, ty.id(), false);
        let right = self.convert_number(right, if is_shift { TypeId::UINT } else { ty.id() }, is_mask);
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && right.bits() == Some(0) {
            return self.fail(span, "this divides by zero");
        }
        if let (Some(a), Some(b)) = (left.bits(), right.bits()) {
            // A difference of unsigned constants that is below zero is signed.
            let result = if op == BinaryOp::Sub && ty.is_unsigned() && a < b { integer(ty.size(), true) } else { ty };
            return match numeric::binary(op, ty, a, b) {
                Ok(bits) => Operand::constant(result.id(), bits, span),
                Err(NumericError::PowerOverflow) => self.fail(span, format!("this power overflows `{}`", ty.name())),
                Err(NumericError::DivideByZero | NumericError::DivideOverflow) => Operand::constant(ty.id(), 0, span),
            };
        }
        let (left, right) = (self.node(left), self.node(right));
        self.temporary(ExprKind::Binary(op, left, right), Type::of(ty.id()), span)
    }

    fn compare(&mut self, test: Comparison, ty: Primitive, left: Operand, right: Operand, span: Span) -> Operand {
        let left = self.convert_number(left, ty.id(), ty.is_integer());
        let right = self.convert_number(right, ty.id(), ty.is_integer());
        if let (Some(a), Some(b)) = (left.bits(), right.bits()) {
            return Operand::constant(TypeId::BOOL, u64::from(numeric::compare(test, ty, a, b)), span);
        }
        let (left, right) = (self.node(left), self.node(right));
        self.temporary(ExprKind::Compare(test, left, right), Type::BOOL, span)
    }
}

/// Constants give way to variables: `x * 0.5` stays a `float`, and `count - 1` a `uint`. Between a signed and an
/// unsigned variable, the signed one wins.
fn common_type(a: Number, b: Number) -> Primitive {
    if a.ty == b.ty && a.ty.size() >= 4 {
        return a.ty;
    }
    let any = |test: fn(Number) -> bool| test(a) || test(b);
    let has_float_variable = any(|n| n.ty == Primitive::Float && n.bits.is_none());
    if any(|n| n.ty == Primitive::Double && n.bits.is_none())
        || any(|n| n.ty == Primitive::Double) && !has_float_variable
    {
        Primitive::Double
    } else if any(|n| n.ty == Primitive::Float) {
        Primitive::Float
    } else {
        let is_signed = any(|n| n.ty.is_signed() && n.bits.is_none()) || !any(|n| n.ty.is_unsigned());
        integer(a.ty.size().max(b.ty.size()).max(4), is_signed)
    }
}

fn may_change_sign(Number { ty, bits }: Number, to: Primitive) -> bool {
    let has_top_bit = |bits| !(0..1 << (ty.size() * 8 - 1)).contains(&integer_value(ty, bits));
    ty.is_signed() != to.is_signed() && bits.is_none_or(has_top_bit)
}

pub(super) fn integer(size: u32, is_signed: bool) -> Primitive {
    let [unsigned, signed] = match size {
        1 => [Primitive::Uint8, Primitive::Int8],
        2 => [Primitive::Uint16, Primitive::Int16],
        4 => [Primitive::Uint, Primitive::Int],
        _ => [Primitive::Uint64, Primitive::Int64],
    };
    if is_signed { signed } else { unsigned }
}

fn operation(op: ast::BinaryOp) -> Option<BinaryOp> {
    Some(match op {
        ast::BinaryOp::Add => BinaryOp::Add,
        ast::BinaryOp::Sub => BinaryOp::Sub,
        ast::BinaryOp::Mul => BinaryOp::Mul,
        ast::BinaryOp::Div => BinaryOp::Div,
        ast::BinaryOp::Rem => BinaryOp::Rem,
        ast::BinaryOp::Pow => BinaryOp::Pow,
        ast::BinaryOp::BitAnd => BinaryOp::And,
        ast::BinaryOp::BitOr => BinaryOp::Or,
        ast::BinaryOp::BitXor => BinaryOp::Xor,
        ast::BinaryOp::Shl => BinaryOp::Shl,
        ast::BinaryOp::Shr => BinaryOp::Shr,
        ast::BinaryOp::Sar => BinaryOp::Sar,
        _ => return None,
    })
}
