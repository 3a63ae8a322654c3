//! Bindings that become a few instructions instead of a call.

use ophan_check::tree::{Argument, Call, ExprId, ExprKind};
use ophan_types::numeric::{BinaryOp, UnaryOp};
use ophan_types::{Intrinsic, Primitive};

use super::place::{Intent, Place};
use super::{Lowering, usage};
use crate::ir::Values;
use crate::{Op, Ty, Value};

impl Lowering<'_> {
    pub(super) fn intrinsic(&mut self, id: ExprId, intrinsic: Intrinsic, call: &Call, intent: Intent) -> Place {
        let expr = &self.body[id];
        let receiver = || call.receiver.expect("this intrinsic is a method");
        let values = match intrinsic {
            Intrinsic::ArrayIndex
            | Intrinsic::ArrayLength
            | Intrinsic::ArrayIsEmpty
            | Intrinsic::ArrayPush
            | Intrinsic::ArrayPop
            | Intrinsic::ArrayBegin
            | Intrinsic::ArrayIsEnd
            | Intrinsic::ArrayNext
            | Intrinsic::ArrayCursor
            | Intrinsic::GridIndex { .. }
            | Intrinsic::Dimension(_) => return self.container_intrinsic(id, intrinsic, call),
            Intrinsic::StringIndex => {
                let index = self.intrinsic_arguments(call)[0];
                let intent = if usage::changes_receiver(self.registry, call) { intent } else { Intent::Read };
                return Place::Byte { string: Box::new(self.place(receiver(), intent)), index };
            }
            Intrinsic::BinaryAssign(op) => {
                let operand = self.intrinsic_arguments(call);
                let (place, ty) = (self.place(receiver(), Intent::Write), self.body[receiver()].ty);
                let lanes = self.load(&place, ty);
                let lanes = self.lanewise(op, &lanes, &operand);
                self.store(&place, &lanes, ty, self.builder.mark());
                return place;
            }
            Intrinsic::FromLanes if call.args.is_empty() => self.zeros(&self.types(expr.ty)),
            _ => {
                let mark = self.builder.mark();
                let (this, args) = self.receiver_and_arguments(call);
                self.locate(expr.span);
                let is_with_empty = || matches!(call.args[0], Argument::In(other) if matches!(&self.body[other].kind, ExprKind::String(text) if text.is_empty()));
                let asks_if_empty = intrinsic == Intrinsic::StringEquals && is_with_empty();
                let values =
                    self.compute(if asks_if_empty { Intrinsic::StringIsEmpty } else { intrinsic }, &this, &args);
                self.builder.release_to(mark);
                values
            }
        };
        Place::Values(values)
    }

    fn compute(&mut self, intrinsic: Intrinsic, this: &[Value], args: &[Value]) -> Values {
        let value = match intrinsic {
            Intrinsic::FromLanes => return args.into(),
            Intrinsic::Unary(op) => return this.iter().chain(args).map(|&lane| self.unary_lane(op, lane)).collect(),
            Intrinsic::Binary(op) => return self.lanewise(op, this, args),
            Intrinsic::Cross => {
                let turned = |lanes: &[Value], by: usize| [0, 1, 2].map(|index| lanes[(index + by) % 3]);
                let first = self.lanewise(BinaryOp::Mul, &turned(this, 1), &turned(args, 2));
                let second = self.lanewise(BinaryOp::Mul, &turned(this, 2), &turned(args, 1));
                return self.lanewise(BinaryOp::Sub, &first, &second);
            }
            Intrinsic::Dot => self.dot(this, args),
            Intrinsic::Length => {
                let square = self.dot(this, this);
                self.unary_lane(UnaryOp::Sqrt, square)
            }
            Intrinsic::StringLength => self.builder.value(Op::StringLength, this, Ty::I32),
            Intrinsic::StringIsEmpty => {
                let length = self.builder.value(Op::StringLength, this, Ty::I32);
                self.is_zero(length)
            }
            Intrinsic::StringEquals => self.builder.value(Op::StringEquals, &[this[0], args[0]], Ty::I32),
            _ => unreachable!("{intrinsic:?} is lowered apart"),
        };
        [value][..].into()
    }

    /// A receiver that comes last needs no count, as nothing runs between its evaluation and its use.
    pub(super) fn receiver_and_arguments(&mut self, call: &Call) -> (Values, Values) {
        match call.receiver {
            Some(receiver) if self.comes_first(call) => (self.value(receiver), self.intrinsic_arguments(call)),
            receiver => {
                let args = self.intrinsic_arguments(call);
                (receiver.map(|receiver| self.peek(receiver)).unwrap_or_default(), args)
            }
        }
    }

    fn intrinsic_arguments(&mut self, call: &Call) -> Values {
        let mut values = Values::new();
        for argument in call.args.iter().rev() {
            let Argument::In(expr) = *argument else { unreachable!("intrinsics take only inputs") };
            values.insert_from_slice(0, &self.value(expr));
        }
        values
    }

    fn lane_type(&self, lane: Value) -> Primitive {
        if self.builder.function.ty(lane) == Ty::F32 { Primitive::Float } else { Primitive::Double }
    }

    fn unary_lane(&mut self, op: UnaryOp, lane: Value) -> Value {
        let ty = self.lane_type(lane);
        self.builder.value(Op::Unary(op, ty), &[lane], ty.into())
    }

    /// `right` may be one number, for all lanes.
    fn lanewise(&mut self, op: BinaryOp, left: &[Value], right: &[Value]) -> Values {
        let ty = self.lane_type(left[0]);
        let pairs = left.iter().zip(right.iter().cycle());
        pairs.map(|(&a, &b)| self.builder.value(Op::Binary(op, ty), &[a, b], ty.into())).collect()
    }

    fn dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        let products = self.lanewise(BinaryOp::Mul, a, b);
        products[1..].iter().fold(products[0], |sum, &product| self.lanewise(BinaryOp::Add, &[sum], &[product])[0])
    }
}
