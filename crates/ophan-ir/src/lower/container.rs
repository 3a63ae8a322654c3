//! The intrinsics of `array` and `grid`.

use ophan_check::tree::{Call, ExprId};
use ophan_runtime::array;
use ophan_runtime::layout::{Layout, Scalar};
use ophan_types::numeric::{BinaryOp, Comparison};
use ophan_types::{Intrinsic, Primitive, Type, TypeId};

use super::Lowering;
use super::place::{self, Owner, Place};
use crate::ir::Values;
use crate::{Op, Ty, Value};

const UINT: Scalar = Scalar::Number(Primitive::Uint);

impl Lowering<'_> {
    pub(super) fn container_intrinsic(&mut self, id: ExprId, intrinsic: Intrinsic, call: &Call) -> Place {
        let (expr, mark) = (&self.body[id], self.builder.mark());
        let (this, args) = self.receiver_and_arguments(call);
        let this = this[0];
        self.locate(expr.span);
        if intrinsic == Intrinsic::ArrayIndex {
            return self.element(this, args[0], expr.ty);
        }
        self.require(this);
        let value = match intrinsic {
            Intrinsic::GridIndex { width, height, cells } => {
                let [width, height] = [width, height].map(|offset| self.load_uint(this, offset.into()));
                self.builder.emit(Op::Bound, &[args[0], width], &[]);
                self.builder.emit(Op::Bound, &[args[1], height], &[]);
                let row = self.on_uints(BinaryOp::Mul, args[1], width);
                let index = self.on_uints(BinaryOp::Add, row, args[0]);
                let cells = self.builder.value(Op::Load(Scalar::Counted, cells.into()), &[this], Ty::Object);
                return self.element(cells, index, expr.ty);
            }
            Intrinsic::ArrayPush => {
                let ty = self.element_type(call);
                let stride = Layout::of(self.registry, ty).size;
                let base = self.builder.value(Op::Append { stride }, &[this], Ty::Address);
                self.store(&Place::Memory { base, offset: 0, owner: Owner::BufferOf(this) }, &args, ty, mark);
                None
            }
            Intrinsic::ArrayPop => {
                self.pop(this, self.element_type(call));
                None
            }
            Intrinsic::Dimension(offset) => Some(self.load_uint(this, offset.into())),
            Intrinsic::ArrayLength => Some(self.load_uint(this, array::LENGTH_OFFSET)),
            Intrinsic::ArrayIsEmpty => {
                let length = self.load_uint(this, array::LENGTH_OFFSET);
                Some(self.is_zero(length))
            }
            Intrinsic::ArrayBegin => Some(self.builder.constant(0, Ty::I32)),
            Intrinsic::ArrayIsEnd => {
                let length = self.load_uint(this, array::LENGTH_OFFSET);
                Some(self.builder.value(Op::Compare(Comparison::Ge, Primitive::Uint), &[args[0], length], Ty::I32))
            }
            Intrinsic::ArrayNext => Some(self.step(BinaryOp::Add, args[0])),
            Intrinsic::ArrayCursor => Some(args[0]),
            _ => unreachable!("{intrinsic:?} is not a container's"),
        };
        self.builder.release_to(mark);
        Place::Values(Values::from_iter(value))
    }

    fn element_type(&self, call: &Call) -> Type {
        let array = self.body[call.receiver.expect("this intrinsic is a method")].ty;
        self.registry[array.id].instance_of.as_ref().expect("an array is an instance").1[0]
    }

    fn element(&mut self, array: Value, index: Value, ty: Type) -> Place {
        let op = Op::Element { stride: Layout::of(self.registry, ty).size, may_be_null: true };
        let base = self.builder.value(op, &[array, index], Ty::Address);
        Place::Memory { base, offset: 0, owner: Owner::BufferOf(array) }
    }

    /// The array is whole again before the element is released, since a destructor may use it.
    fn pop(&mut self, array: Value, ty: Type) {
        let length = self.load_uint(array, array::LENGTH_OFFSET);
        let last = self.step(BinaryOp::Sub, length);
        let (element, zeros) = (self.element(array, last, ty), self.zeros(&self.types(ty)));
        self.builder.emit(Op::Store(UINT, array::LENGTH_OFFSET), &[array, last], &[]);
        if self.is_counted(&zeros) {
            place::put(&mut self.builder, &element, zeros[0], ty.id == TypeId::STRING);
        } else {
            self.store(&element, &zeros, ty, self.builder.mark());
        }
    }

    fn load_uint(&mut self, object: Value, offset: u32) -> Value {
        self.builder.value(Op::Load(UINT, offset), &[object], Ty::I32)
    }

    fn on_uints(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.builder.value(Op::Binary(op, Primitive::Uint), &[left, right], Ty::I32)
    }

    /// One more, or one less.
    fn step(&mut self, op: BinaryOp, index: Value) -> Value {
        let one = self.builder.constant(1, Ty::I32);
        self.on_uints(op, index, one)
    }

    pub(super) fn is_zero(&mut self, length: Value) -> Value {
        let zero = self.builder.constant(0, Ty::I32);
        self.builder.value(Op::Compare(Comparison::Eq, Primitive::Uint), &[length, zero], Ty::I32)
    }
}
