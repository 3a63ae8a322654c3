//! Expressions, for their value, their effect, or as conditions.

use ophan_check::tree::{ExprId, ExprKind};
use ophan_runtime::Symbol;
use ophan_runtime::helpers::Helper;
use ophan_types::numeric::{BinaryOp, UnaryOp};
use ophan_types::{Primitive, Type, TypeId, TypeKind};

use super::Lowering;
use super::builder::{Label, Var};
use super::place::{Intent, Place};
use crate::ir::Values;
use crate::{Op, Ty, Value};

impl Lowering<'_> {
    /// Leaves at most one more count held: that of the result, unless something that outlives it has one.
    pub(super) fn value(&mut self, id: ExprId) -> Values {
        let (expr, mark) = (&self.body[id], self.builder.mark());
        let value = match &expr.kind {
            ExprKind::Number(bits) => self.builder.constant(*bits, self.types(expr.ty)[0]),
            ExprKind::String(bytes) if bytes.is_empty() => self.builder.constant(0, Ty::Object),
            ExprKind::String(bytes) => self.symbol(Symbol::String(bytes.clone())),
            ExprKind::Zero => return self.zeros(&self.types(expr.ty)),
            ExprKind::Function(function) => self.symbol(Symbol::Handle(*function)),
            ExprKind::Unary(op, operand) => {
                let (operand, ty) = (self.value(*operand), self.primitive(expr.ty));
                self.builder.value(Op::Unary(*op, ty), &operand, ty.into())
            }
            ExprKind::Binary(op, left, right) => {
                let operands = self.operands(*left, *right);
                self.locate(expr.span);
                self.binary(*op, self.primitive(expr.ty), operands)
            }
            ExprKind::Compare(comparison, left, right) => {
                let ty = self.registry.primitive(self.body[*left].ty.id).unwrap_or(Primitive::Uint64);
                let operands = self.operands(*left, *right);
                let result = self.builder.value(Op::Compare(*comparison, ty), &operands, Ty::I32);
                self.builder.release_to(mark);
                result
            }
            ExprKind::And(..) | ExprKind::Or(..) => {
                let truth = |this: &mut Self, bits| Values::from_slice(&[this.builder.constant(bits, Ty::I32)]);
                self.either(id, [1, 0], &[Ty::I32], truth)[0]
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let values = self.either(*condition, [*then, *otherwise], &self.types(expr.ty), Self::value);
                if self.is_counted(&values) {
                    self.builder.hold(values[0], expr.ty.id == TypeId::STRING);
                }
                return values;
            }
            ExprKind::Convert(operand) => {
                let (from, to) = (self.primitive(self.body[*operand].ty), self.primitive(expr.ty));
                let operand = self.value(*operand);
                self.builder.value(Op::Convert(from, to), &operand, to.into())
            }
            ExprKind::Downcast(handle) => {
                let (op, target) = match self.is_last_of_its_line(expr.ty.id) {
                    true => (Op::ExactCast, Symbol::Class(expr.ty.id)),
                    false => (Op::Downcast, Symbol::Type(Type::handle(expr.ty.id))),
                };
                let args = [self.peek(*handle)[0], self.symbol(target)];
                let cast = self.builder.value(op, &args, Ty::Object);
                self.keep(cast, expr.ty, mark)
            }
            ExprKind::New(call) => self.new_object(id, call),
            ExprKind::Delegate { object, method } => {
                let target = self.value(*object)[0];
                self.locate(expr.span);
                self.require(target);
                let function = self.method_address(*method, self.body[*object].ty.id, target);
                let delegate = self.call_helper(Helper::NewDelegate, &[function, target], &[Ty::Object])[0];
                self.builder.function.never_null.push(delegate);
                self.builder.release_to(mark);
                self.builder.hold(delegate, false);
                delegate
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field { .. }
            | ExprKind::Retype(_)
            | ExprKind::Dereference(_)
            | ExprKind::Assign { .. }
            | ExprKind::Modify { .. }
            | ExprKind::Call(_)
            | ExprKind::Let { .. }
            | ExprKind::Sequence { .. } => return self.read(id),
        };
        [value][..].into()
    }

    /// Whether it is a class from which nothing derives, now or in a later module.
    fn is_last_of_its_line(&self, id: TypeId) -> bool {
        let def = &self.registry[id];
        matches!(def.kind, TypeKind::Class) && def.derived.is_empty() && (def.flags.is_final || !def.flags.is_shared)
    }

    fn read(&mut self, id: ExprId) -> Values {
        let (expr, mark) = (&self.body[id], self.builder.mark());
        let place = self.place(id, Intent::Read);
        self.locate(expr.span);
        let mut values = self.load(&place, expr.ty);
        if !self.is_counted(&values) {
            self.builder.release_to(mark);
            return values;
        }
        // A member or a global that is not built yet is null.
        if self.registry.is_object(expr.ty) {
            self.require(values[0]);
        }
        if matches!(place, Place::Values(_)) {
            self.release_all_but(values[0], expr.ty, mark);
        } else {
            values[0] = self.keep(values[0], expr.ty, mark);
        }
        values
    }

    /// Releases what was held since `mark`, and holds a count of `value` instead.
    fn keep(&mut self, value: Value, ty: Type, mark: usize) -> Value {
        let value = self.own(value, mark);
        self.builder.release_to(mark);
        self.builder.hold(value, ty.id == TypeId::STRING);
        value
    }

    /// Releases what was held since `mark`, but goes on holding `value` if it is among that.
    pub(super) fn release_all_but(&mut self, value: Value, ty: Type, mark: usize) {
        let is_held = self.builder.take_over(mark, value);
        self.builder.release_to(mark);
        if is_held {
            self.builder.hold(value, ty.id == TypeId::STRING);
        }
    }

    pub(super) fn effect(&mut self, id: ExprId) {
        let mark = self.builder.mark();
        if let ExprKind::Assign { place, value } = self.body[id].kind {
            // With no result to keep, the value's count can move into the place.
            let values = self.value(value);
            let target = self.place(place, Intent::Write);
            self.locate(self.body[id].span);
            self.store(&target, &values, self.body[place].ty, mark);
        } else if let Some(fusion) = self.entry_fusion(id) {
            self.call_on_entry(fusion);
        } else if let place @ Place::Byte { .. } = self.place(id, Intent::Read) {
            // Even unused, a byte that is not there raises.
            self.load(&place, self.body[id].ty);
        }
        self.builder.release_to(mark);
    }

    /// A variable on the left is read last, so it shows what the right operand did to it.
    fn operands(&mut self, left: ExprId, right: ExprId) -> [Value; 2] {
        let is_constant = matches!(self.body[right].kind, ExprKind::Zero);
        if is_constant || (self.is_read_late(left) && self.body[left].ty.id != TypeId::BOOL) {
            let right = self.value(right)[0];
            return [self.peek_operand(left), right];
        }
        [self.value(left)[0], self.value(right)[0]]
    }

    /// Whether it is a variable that holds a number, a string or a plain value. C++ hands such an operand on by its
    /// address, and scripts can tell.
    pub(super) fn is_read_late(&self, id: ExprId) -> bool {
        let ty = self.body[id].ty;
        matches!(self.body[id].kind, ExprKind::Local(_)) && !ty.is_handle && !self.registry.is_object(ty)
    }

    fn peek_operand(&mut self, id: ExprId) -> Value {
        if self.body[id].ty.is_handle { self.peek(id)[0] } else { self.value(id)[0] }
    }

    fn binary(&mut self, op: BinaryOp, ty: Primitive, [left, right]: [Value; 2]) -> Value {
        let helper = match op {
            BinaryOp::Pow => Helper::Power,
            BinaryOp::Rem if ty.is_float() => Helper::Remainder,
            BinaryOp::Div | BinaryOp::Rem => return self.builder.value(Op::Divide(op, ty), &[left, right], ty.into()),
            _ => return self.builder.value(Op::Binary(op, ty), &[left, right], ty.into()),
        };
        let index = self.builder.constant(ty as u64, Ty::I32);
        self.call_helper(helper, &[index, left, right], &[ty.into()])[0]
    }

    pub(super) fn primitive(&self, ty: Type) -> Primitive {
        self.registry.primitive(ty.id).expect("the checker gives arithmetic only numbers")
    }

    /// Jumps to one of the labels.
    pub(super) fn condition(&mut self, id: ExprId, then: Label, otherwise: Label) {
        match self.body[id].kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.condition(operand, otherwise, then),
            ExprKind::And(left, right) => {
                let next = self.builder.label();
                self.condition(left, next, otherwise);
                self.builder.place(next);
                self.condition(right, then, otherwise);
            }
            ExprKind::Or(left, right) => {
                let next = self.builder.label();
                self.condition(left, then, next);
                self.builder.place(next);
                self.condition(right, then, otherwise);
            }
            _ => {
                let value = self.value(id)[0];
                self.builder.branch(value, then, otherwise);
            }
        }
    }

    /// Lowers one of two arms, by a condition. If the first result is counted, the caller must hold it.
    pub(super) fn either<Arm>(
        &mut self,
        condition: ExprId,
        arms: [Arm; 2],
        types: &[Ty],
        lower: impl Fn(&mut Self, Arm) -> Values,
    ) -> Values {
        let mark = self.builder.mark();
        let decide = |this: &mut Self, [then, otherwise]: [Label; 2]| this.condition(condition, then, otherwise);
        self.choose(decide, arms, types, |this, arm| {
            let mut values = lower(this, arm);
            if types.first() == Some(&Ty::Object) {
                values[0] = this.own(values[0], mark);
            }
            values
        })
    }

    /// Lowers both arms after the code that `decide`s between them, and merges their values.
    pub(super) fn choose<Arm>(
        &mut self,
        decide: impl FnOnce(&mut Self, [Label; 2]),
        arms: [Arm; 2],
        types: &[Ty],
        lower: impl Fn(&mut Self, Arm) -> Values,
    ) -> Values {
        let placeholders = self.zeros(types);
        let first = self.builder.declare(&placeholders);
        let vars = || (first.0..).take(types.len()).map(Var);
        let (labels, end) = ([self.builder.label(), self.builder.label()], self.builder.label());
        decide(self, labels);
        for (label, arm) in labels.into_iter().zip(arms) {
            self.builder.place(label);
            let values = lower(self, arm);
            vars().zip(values).for_each(|(var, value)| self.builder.set(var, value));
            self.builder.jump(end);
        }
        self.builder.place(end);
        vars().map(|var| self.builder.get(var)).collect()
    }
}
