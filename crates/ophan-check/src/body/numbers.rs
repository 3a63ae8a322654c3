//! Conversions between numbers, and the warnings about those that may lose something.

use ophan_syntax::Diagnostic;
use ophan_types::{Primitive, Type, TypeId, numeric};

use super::BodyChecker;
use super::operand::Operand;
use super::ranking::nearest_numbers;
use crate::tree::ExprKind;

impl BodyChecker<'_, '_> {
    /// How the operand is stored, if it is a number or an enum value. A `bool` is neither.
    pub(super) fn number(&self, operand: &Operand) -> Option<Primitive> {
        self.cx.registry.primitive(operand.ty.id).filter(|&primitive| primitive != Primitive::Bool)
    }

    /// A conversion that the script asks for is `silent`.
    #[inline(always)]
    pub(super) fn convert_number(&mut self, operand: Operand, id: TypeId, is_silent: bool) -> Operand {
        if operand.ty.id == id { operand } else { self.change_number(operand, id, is_silent) }
    }

    fn change_number(&mut self, operand: Operand, id: TypeId, is_silent: bool) -> Operand {
        let registry = &self.cx.registry;
        let (Some(from), Some(to)) = (registry.primitive(operand.ty.id), registry.primitive(id)) else {
            return operand;
        };
        let span = operand.span;
        if let Some(bits) = operand.bits() {
            let converted = numeric::convert(from, to, bits);
            if let Some(loss) = loss(from, to, bits, converted).filter(|_| !is_silent) {
                self.cx.warn(span, format!("this value {loss} `{}`", to.name()));
            }
            return Operand::constant(id, converted, span);
        } else if from.is_float() && to.is_integer() && !is_silent {
            let diagnostic =
                Diagnostic::warning(span, format!("this `{}` is truncated to `{}`", from.name(), to.name()));
            self.cx.report(diagnostic.with_hint(format!("write `{}(…)` if that is intended", to.name())));
        }
        let value = self.node(operand);
        self.temporary(ExprKind::Convert(value), Type::of(id), span)
    }

    /// The operand of a built-in operator. An object gives the widest number that it implicitly converts to.
    pub(super) fn as_primitive(&mut self, operand: Operand) -> Operand {
        let operand = self.read(operand);
        if !self.cx.has_members(operand.ty.id) || !self.cx.members(operand.ty.id).converts {
            return operand;
        }
        let methods = self.conversion_methods(&operand, "opConv", "opImplConv", false);
        let signatures =
            || methods.iter().map(|&method| &self.cx.registry[method].signature).filter(|each| each.params.is_empty());
        let results =
            || signatures().map(|signature| signature.result.id).filter(|&id| self.cx.registry.primitive(id).is_some());
        let widest =
            nearest_numbers(Primitive::Double).map(Primitive::id).find(|&id| results().any(|result| result == id));
        match widest.or_else(|| results().next()) {
            Some(id) => self.convert(operand, Type::of(id)),
            None => operand,
        }
    }
}

/// The value of an integer's bits.
pub(super) fn integer_value(ty: Primitive, bits: u64) -> i128 {
    if ty.is_signed() { i128::from(numeric::to_integer(ty, bits)) } else { i128::from(bits) }
}

/// What a constant loses in a conversion, if anything. Rounding a `double` to a `float` is expected.
fn loss(from: Primitive, to: Primitive, before: u64, after: u64) -> Option<&'static str> {
    let is_exact = |real, real_bits, integer, integer_bits| {
        let value = numeric::to_real(real, real_bits);
        value.fract() == 0.0 && value as i128 == integer_value(integer, integer_bits)
    };
    match (from.is_float(), to.is_float()) {
        (true, true) => None,
        (true, false) => (!is_exact(from, before, to, after)).then_some("is not exact as"),
        (false, true) => (!is_exact(to, after, from, before)).then_some("is not exact as"),
        _ if integer_value(from, before) == integer_value(to, after) => None,
        _ if integer_value(from, before) < 0 && to.is_unsigned() || from.size() == to.size() => Some("changes sign as"),
        _ => Some("is too large for"),
    }
}
