//! Places: where a value is, as opposed to what it is.
//!
//! Finding a place takes no count of the objects on the way, so it is good only until script code runs. A place
//! that must last longer is *pinned*: the function then holds a count of its owner.

use ophan_check::tree::{ExprId, ExprKind, LocalId};
use ophan_runtime::helpers::Helper;
use ophan_runtime::layout::{FieldLayout, HEADER_SIZE, Layout, Scalar};
use ophan_runtime::{Symbol, array, byte_reference};
use ophan_types::numeric::Comparison;
use ophan_types::{Primitive, Type, TypeId};

use super::builder::{Builder, Var};
use super::{Lowering, usage};
use crate::ir::Values;
use crate::{Op, Target, Ty, Value};

#[derive(Clone)]
pub(super) enum Place {
    /// Cannot be changed. A counted value is kept alive by something that outlives the place.
    Values(Values),
    /// The first of consecutive variables.
    Variables(Var),
    Memory {
        base: Value,
        offset: u32,
        owner: Owner,
    },
    /// A byte of a string. It gets an address only when it is written, as the string may be shared.
    Byte {
        string: Box<Place>,
        index: Value,
    },
}

/// What keeps a place in memory allocated.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Object(Value),
    /// The buffer that this array has now.
    BufferOf(Value),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    Write,
}

impl Lowering<'_> {
    /// May leave counts held, which the caller releases once it is done with the place.
    pub(super) fn place(&mut self, id: ExprId, intent: Intent) -> Place {
        let (expr, mark) = (&self.body[id], self.builder.mark());
        let place = match &expr.kind {
            ExprKind::Local(local) => match self.locals[local.index()].clone() {
                Some(place) => place,
                // It is used in its own initialiser.
                None => Place::Values(self.zeros(&self.types(expr.ty))),
            },
            ExprKind::Global(global) => {
                let cell = self.symbol(Symbol::Global(*global));
                Place::Memory { base: cell, offset: HEADER_SIZE, owner: Owner::Object(cell) }
            }
            ExprKind::Field { object, index } => self.field(id, *object, *index as usize, intent),
            ExprKind::Retype(inner) if intent == Intent::Read => self.place(*inner, intent),
            ExprKind::Dereference(handle) if intent == Intent::Read => {
                let place = self.place(*handle, Intent::Read);
                let object = self.load(&place, self.body[*handle].ty)[0];
                self.locate(expr.span);
                self.require(object);
                place
            }
            ExprKind::Assign { place, value } => {
                let values = self.value(*value);
                let target = self.place(*place, Intent::Write);
                self.locate(expr.span);
                self.assign(target, &values, expr.ty, mark)
            }
            ExprKind::Modify { place, current, value, gives_old_value } => {
                self.modify(*place, *current, *value, *gives_old_value)
            }
            ExprKind::Call(call) => self.call(id, call, intent),
            ExprKind::Let { local, value, body } => {
                let values = self.value(*value);
                let changing = self.changing.len();
                self.bind(*local, &values, mark);
                // Expressions have no loops.
                self.changing.truncate(changing);
                self.place(*body, intent)
            }
            ExprKind::Sequence { effects, result } => {
                effects.iter().for_each(|&effect| self.effect(effect));
                self.place(*result, intent)
            }
            ExprKind::Conditional { condition, then, otherwise } if intent == Intent::Write => {
                let reference =
                    self.either(*condition, [*then, *otherwise], &[Ty::Object, Ty::Address], Self::reference);
                self.builder.hold(reference[0], false);
                Place::Memory { base: reference[1], offset: 0, owner: Owner::Object(reference[0]) }
            }
            _ => Place::Values(self.value(id)),
        };
        match place {
            Place::Values(values) if intent == Intent::Write => {
                Place::Variables(self.variables(&values, expr.ty, mark))
            }
            place => place,
        }
    }

    fn field(&mut self, id: ExprId, object: ExprId, index: usize, intent: Intent) -> Place {
        let (registry, owner) = (self.registry, self.body[object].ty);
        let offset = self.fields.entry(owner.id).or_insert_with(|| FieldLayout::of(registry, owner.id)).offsets[index];
        if !usage::is_plain(registry, owner) {
            let base = self.peek(object)[0];
            self.locate(self.body[id].span);
            self.require(base);
            return Place::Memory { base, offset, owner: Owner::Object(base) };
        }
        let first = Layout::of(registry, owner).parts.partition_point(|part| part.offset < offset);
        match self.place(object, intent) {
            Place::Values(values) => Place::Values(values[first..][..self.types(self.body[id].ty).len()].into()),
            Place::Variables(var) => Place::Variables(Var(var.0 + first as u32)),
            Place::Memory { base, offset: start, owner } => Place::Memory { base, offset: start + offset, owner },
            Place::Byte { .. } => unreachable!("a byte has no fields"),
        }
    }

    /// The value, good only until script code runs. May leave counts held, as `place` does.
    pub(super) fn peek(&mut self, id: ExprId) -> Values {
        let place = self.place(id, Intent::Read);
        self.load(&place, self.body[id].ty)
    }

    /// Stores, and gives the place of the assignment's result.
    fn assign(&mut self, target: Place, values: &[Value], ty: Type, mark: usize) -> Place {
        // Releasing the old handle may run a destructor, and the result may be used after that.
        let is_fragile = self.is_counted(values) && ty.id != TypeId::STRING && matches!(target, Place::Memory { .. });
        if is_fragile {
            self.store(&target, values, ty, self.builder.mark());
            return Place::Values(values.into());
        }
        self.store(&target, values, ty, mark);
        target
    }

    fn modify(&mut self, place: ExprId, current: LocalId, value: ExprId, gives_old_value: bool) -> Place {
        let ty = self.body[place].ty;
        let mut target = self.place(place, Intent::Write);
        if !self.is_arithmetic(value) {
            target = self.pin(target);
        }
        let mark = self.builder.mark();
        let old = self.load_lasting(&target, ty);
        self.bind(current, &old, self.builder.mark());
        let new = self.value(value);
        if gives_old_value {
            self.store(&target, &new, ty, self.builder.mark());
            return Place::Values(old);
        }
        self.assign(target, &new, ty, if self.is_counted(&new) { self.builder.mark() } else { mark })
    }

    /// Whether evaluating it cannot run any code.
    fn is_arithmetic(&self, id: ExprId) -> bool {
        match self.body[id].kind {
            ExprKind::Number(_) | ExprKind::Local(_) => true,
            ExprKind::Convert(operand) | ExprKind::Retype(operand) => self.is_arithmetic(operand),
            ExprKind::Binary(_, left, right) => self.is_arithmetic(left) && self.is_arithmetic(right),
            _ => false,
        }
    }

    /// A counted value gets no count of its own.
    pub(super) fn load(&mut self, place: &Place, ty: Type) -> Values {
        let parts = Layout::of(self.registry, ty).parts;
        match place {
            Place::Values(values) => values.clone(),
            Place::Variables(first) => (first.0..).take(parts.len()).map(|var| self.builder.get(Var(var))).collect(),
            Place::Memory { base, offset, .. } => parts
                .iter()
                .map(|part| {
                    self.builder.value(Op::Load(part.scalar, offset + part.offset), &[*base], part.scalar.into())
                })
                .collect(),
            Place::Byte { string, index } => {
                let string = self.load(string, Type::STRING)[0];
                self.builder.emit(Op::StringByte, &[string, *index], &[Ty::I32])
            }
        }
    }

    /// Loads a value that stays valid whatever then happens to the place.
    fn load_lasting(&mut self, place: &Place, ty: Type) -> Values {
        let mut values = self.load(place, ty);
        if self.is_counted(&values) && !matches!(place, Place::Values(_)) {
            values[0] = self.builder.value(Op::Retain, &values, Ty::Object);
            self.builder.hold(values[0], ty.id == TypeId::STRING);
        }
        values
    }

    /// A counted value brings the count that was taken of it since `mark`, or else gets a new one.
    pub(super) fn store(&mut self, place: &Place, values: &[Value], ty: Type, mark: usize) {
        if self.is_counted(values) {
            let held_by_place = matches!(place, Place::Variables(var) if self.builder.get(*var) == values[0]);
            let value = self.own(values[0], if held_by_place { self.builder.mark() } else { mark });
            return put(&mut self.builder, place, value, ty.id == TypeId::STRING);
        }
        match place {
            Place::Values(_) => unreachable!("a place that is written was asked for as one"),
            Place::Variables(first) => {
                (first.0..).zip(values).for_each(|(var, &value)| self.builder.set(Var(var), value));
            }
            Place::Memory { base, offset, owner } => {
                for (part, &value) in Layout::of(self.registry, ty).parts.iter().zip(values) {
                    self.builder.emit(Op::Store(part.scalar, offset + part.offset), &[*base, value], &[]);
                }
                if let (TypeId::UINT8, 0, Owner::Object(owner)) = (ty.id, offset, owner) {
                    self.pass_byte_on(*owner, *base);
                }
            }
            Place::Byte { string, index } => {
                let args = [take(&mut self.builder, string), *index];
                let byte = self.emit_on_string(Target::Helper(Helper::ByteAddress), &args, &[(2, Ty::Address)], string);
                self.builder.emit(Op::Store(Scalar::Number(Primitive::Uint8), 0), &[byte[0], values[0]], &[]);
            }
        }
    }

    /// Follows a write through a reference that may be to a byte of a string. The address rules out nearly all others.
    fn pass_byte_on(&mut self, owner: Value, address: Value) {
        let start = self.builder.value(Op::Offset(-(byte_reference::OFFSET as i32)), &[address], Ty::Object);
        let may_be = self.builder.value(Op::Compare(Comparison::Eq, Primitive::Uint64), &[start, owner], Ty::I32);
        let decide = |this: &mut Self, [then, otherwise]: [_; 2]| this.builder.branch(may_be, then, otherwise);
        self.choose(decide, [true, false], &[], |this, may_be| {
            if may_be { this.call_helper(Helper::PassByteOn, &[owner], &[]) } else { Values::new() }
        });
    }

    /// Makes a place last until the counts that are held now are released.
    pub(super) fn pin(&mut self, place: Place) -> Place {
        match place {
            Place::Memory { base, offset, owner } => {
                let owner = self.retain_owner(owner);
                self.builder.hold(owner, false);
                Place::Memory { base, offset, owner: Owner::Object(owner) }
            }
            Place::Byte { string, index } => Place::Byte { string: Box::new(self.pin(*string)), index },
            Place::Values(_) | Place::Variables(_) => place,
        }
    }

    fn retain_owner(&mut self, owner: Owner) -> Value {
        let object = match owner {
            Owner::Object(object) => object,
            Owner::BufferOf(array) => {
                let data = self.builder.value(Op::Load(Scalar::Address, array::DATA_OFFSET), &[array], Ty::Address);
                self.builder.value(Op::Offset(-(array::BUFFER_PREFIX as i32)), &[data], Ty::Object)
            }
        };
        self.builder.value(Op::Retain, &[object], Ty::Object)
    }

    /// An owner, of which the function now holds a count, and an address.
    pub(super) fn reference(&mut self, id: ExprId) -> Values {
        let (ty, mark) = (self.body[id].ty, self.builder.mark());
        let place = self.place(id, Intent::Write);
        let [owner, address] = self.reference_to(place, ty);
        self.builder.release_to(mark);
        self.builder.hold(owner, false);
        [owner, address][..].into()
    }

    /// The owner comes with a count that is not held yet.
    fn reference_to(&mut self, mut place: Place, ty: Type) -> [Value; 2] {
        if let Place::Byte { string, index } = place {
            let [owner, string] = self.reference_to(*string, Type::STRING);
            self.builder.hold(owner, false);
            let owner = self.call_helper(Helper::NewByteReference, &[owner, string, index], &[Ty::Object])[0];
            return [owner, self.builder.value(Op::Offset(byte_reference::OFFSET as i32), &[owner], Ty::Address)];
        }
        if !matches!(place, Place::Memory { .. }) {
            let values = self.load_lasting(&place, ty);
            place = self.new_cell(&values, ty, self.builder.mark());
        }
        let Place::Memory { base, offset, owner } = place else { unreachable!("a cell is in memory") };
        let owner = self.retain_owner(owner);
        [owner, self.builder.value(Op::Offset(offset as i32), &[base], Ty::Address)]
    }
}

/// Exchanges a counted value with the one in a place. Their counts go with them.
fn exchange(builder: &mut Builder, place: &Place, new: Value) -> Value {
    match *place {
        Place::Variables(var) => {
            let old = builder.get(var);
            builder.set(var, new);
            old
        }
        Place::Memory { base, offset, .. } => {
            let old = builder.value(Op::Load(Scalar::Counted, offset), &[base], Ty::Object);
            builder.emit(Op::Store(Scalar::Counted, offset), &[base, new], &[]);
            old
        }
        Place::Values(_) | Place::Byte { .. } => unreachable!("a place that is written was asked for as one"),
    }
}

/// Moves a counted value out, and leaves null.
pub(super) fn take(builder: &mut Builder, place: &Place) -> Value {
    let null = builder.constant(0, Ty::Object);
    exchange(builder, place, null)
}

/// Moves a counted value in, and then releases the old one.
pub(super) fn put(builder: &mut Builder, place: &Place, value: Value, is_string: bool) {
    let old = exchange(builder, place, value);
    builder.emit(Op::Release { is_string }, &[old], &[]);
}
