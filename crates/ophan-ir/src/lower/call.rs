//! Calls: their arguments, their dispatch, and what comes back. The convention is in [`ophan_runtime::function`].

use ophan_check::tree::{self, Argument, Callee, ExprId, LocalId};
use ophan_runtime::helpers::Helper;
use ophan_runtime::layout::Scalar;
use ophan_runtime::{Fault, Symbol, delegate};
use ophan_types::numeric::Comparison;
use ophan_types::{FuncId, FuncRole, Intrinsic, Passing, Primitive, Registry, Signature, Type, TypeId, TypeKind};

use super::builder::Builder;
use super::place::{self, Intent, Owner, Place};
use super::{Lowering, Types, passed_types, usage};
use crate::ir::Values;
use crate::{Call, Op, Target, Ty, Value};

/// A class with more subclasses than this is not searched for overrides.
const SUBCLASS_LIMIT: usize = 64;

/// The slots that a call fills after those of `this`, and those that it reads afterwards, counted likewise.
#[derive(Default)]
pub(super) struct Slots {
    pub args: Vec<Value>,
    pub results: Vec<(u32, Ty)>,
    /// The temporaries of the `&out` values, in the order of their results.
    outputs: Vec<LocalId>,
}

impl Slots {
    /// All the arguments, and all the results, of a call on `this`, which may be empty.
    pub fn after(&self, this: &[Value]) -> (Vec<Value>, Vec<(u32, Ty)>) {
        let results = self.results.iter().map(|&(slot, ty)| (slot + this.len() as u32, ty)).collect();
        ([this, &self.args].concat(), results)
    }
}

enum Receiver {
    Values(Values),
    /// A value that the callee changes.
    Place(Place, Type),
}

pub(super) fn call_op(registry: &Registry, target: Target, results: &[(u32, Ty)], takes_string: bool) -> (Op, Types) {
    let is_contained = match target {
        Target::Host(id) => registry[id].intrinsic.is_some_and(Intrinsic::is_contained),
        Target::Helper(helper) => !helper.runs_scripts(),
        Target::Script(_) | Target::Indirect => false,
    };
    let result_slots = results.iter().map(|result| result.0).collect();
    let call = Call { target, result_slots, depth: 1, takes_string, is_contained };
    (Op::Call(Box::new(call)), results.iter().map(|result| result.1).collect())
}

impl<'a> Lowering<'a> {
    pub(super) fn call(&mut self, id: ExprId, call: &tree::Call, intent: Intent) -> Place {
        if let Some(intrinsic) = usage::intrinsic(self.registry, call) {
            return self.intrinsic(id, intrinsic, call, intent);
        }
        if let Some(values) = self.fused_call(id) {
            return Place::Values(values);
        }
        let (signature, mark) = (self.signature_of(call), self.builder.mark());
        let early = self.comes_first(call).then(|| self.receiver(call));
        let mut slots = self.arguments(call, signature);
        let receiver = early.unwrap_or_else(|| self.receiver(call));
        let gives_receiver =
            matches!(receiver, Receiver::Place(_, ty) if signature.returns_reference && signature.result.id == ty.id);
        let result_types = if gives_receiver {
            Default::default()
        } else {
            passed_types(self.registry, signature.result, signature.returns_reference)
        };
        slots.results.extend((slots.args.len() as u32..).zip(result_types.iter().copied()));

        self.locate(self.body[id].span);
        let mut results = match (&receiver, call.callee) {
            (Receiver::Values(handle), Callee::Handle(_)) => self.call_handle(handle[0], &slots),
            (Receiver::Values(this), Callee::Direct(_) | Callee::Virtual(_)) => self.call_function(call, this, &slots),
            (Receiver::Place(place, ty), _) => self.call_in_place(call, place, *ty, &slots),
        };
        let result: Values = results.drain(results.len() - result_types.len()..).collect();
        let is_counted = result_types.first() == Some(&Ty::Object);
        let is_place = signature.returns_reference && !self.registry.is_object(signature.result);
        let held_type = if is_place { Type::VOID } else { signature.result };
        if is_counted {
            self.builder.hold(result[0], held_type.id == TypeId::STRING);
        }
        self.write_back(call, &slots, &results);

        match receiver {
            Receiver::Place(place, _) if gives_receiver => return place,
            _ if is_counted => self.release_all_but(result[0], held_type, mark),
            _ => self.builder.release_to(mark),
        }
        if is_place {
            return Place::Memory { base: result[1], offset: 0, owner: Owner::Object(result[0]) };
        }
        Place::Values(result)
    }

    pub(super) fn new_object(&mut self, id: ExprId, call: &tree::Call) -> Value {
        let (expr, mark) = (&self.body[id], self.builder.mark());
        let slots = self.arguments(call, self.signature_of(call));
        self.locate(expr.span);
        let class = self.symbol(Symbol::Class(expr.ty.id));
        let object = self.builder.value(Op::New, &[class], Ty::Object);
        self.builder.hold(object, false);
        let results = self.call_function(call, &[object], &slots);
        self.write_back(call, &slots, &results);
        self.release_all_but(object, expr.ty, mark);
        object
    }

    pub(super) fn signature_of(&self, call: &tree::Call) -> &'a Signature {
        match call.callee {
            Callee::Direct(id) | Callee::Virtual(id) => &self.registry[id].signature,
            Callee::Handle(handle) => match &self.registry[self.body[handle].ty.id].kind {
                TypeKind::Funcdef(signature) => signature,
                _ => unreachable!("the checker calls only through funcdefs"),
            },
        }
    }

    pub(super) fn comes_first(&self, call: &tree::Call) -> bool {
        call.receiver_first && !call.receiver.is_some_and(|receiver| self.is_read_late(receiver))
    }

    fn receiver(&mut self, call: &tree::Call) -> Receiver {
        let handle = if let Callee::Handle(handle) = call.callee { Some(handle) } else { None };
        match handle.or(call.receiver) {
            None => Receiver::Values(Values::new()),
            Some(receiver) if usage::changes_receiver(self.registry, call) => {
                let place = self.place(receiver, Intent::Write);
                Receiver::Place(self.pin(place), self.body[receiver].ty)
            }
            Some(receiver) => Receiver::Values(self.value(receiver)),
        }
    }

    pub(super) fn arguments(&mut self, call: &tree::Call, signature: &Signature) -> Slots {
        let is_late = |index: usize| {
            let param = &signature.params[index.min(signature.params.len() - 1)];
            matches!(call.args[index], Argument::In(expr) if self.is_read_late(expr))
                && param.passing == Passing::In
                && param.ty.is_const
        };
        let (late, in_turn): (Vec<_>, Vec<_>) = (0..call.args.len()).rev().partition(|&index| is_late(index));
        let mut evaluated = vec![(Type::VOID, Values::new()); call.args.len()];
        in_turn.into_iter().chain(late).for_each(|index| evaluated[index] = self.argument(call.args[index]));
        let mut slots = Slots::default();
        let fixed = signature.params.len() - usize::from(signature.is_variadic);
        for index in 0..=call.args.len() {
            if signature.is_variadic && index == fixed {
                slots.args.push(self.builder.constant((call.args.len() - fixed) as u64, Ty::I32));
            }
            let Some((ty, values)) = evaluated.get(index) else { break };
            if signature.params[index.min(signature.params.len() - 1)].ty.id == TypeId::ANY {
                slots.args.push(self.symbol(Symbol::Type(*ty)));
            }
            if let Argument::Out { temporary, .. } = call.args[index]
                && !self.registry.is_object(*ty)
            {
                slots.outputs.push(temporary);
                slots.results.extend((slots.args.len() as u32..).zip(self.types(*ty)));
            }
            slots.args.extend(values);
        }
        slots
    }

    fn argument(&mut self, argument: Argument) -> (Type, Values) {
        match argument {
            Argument::In(expr) => (self.body[expr].ty, self.value(expr)),
            Argument::Reference(place) => (self.body[place].ty, self.reference(place)),
            Argument::Out { temporary, initial, .. } => {
                let ty = self.body[temporary].ty;
                let values = match initial.filter(|_| self.registry.is_object(ty)) {
                    Some(object) => self.value(object),
                    None => self.zeros(&self.types(ty)),
                };
                self.locals[temporary.index()] = Some(Place::Values(values.clone()));
                (ty, values)
            }
        }
    }

    /// `outputs` are the values of all `&out` parameters, and owned.
    pub(super) fn write_back(&mut self, call: &tree::Call, slots: &Slots, mut outputs: &[Value]) {
        for &temporary in &slots.outputs {
            let ty = self.body[temporary].ty;
            let values;
            (values, outputs) = outputs.split_at(self.types(ty).len());
            if self.is_counted(values) {
                self.builder.hold(values[0], ty.id == TypeId::STRING);
            }
            self.locals[temporary.index()] = Some(Place::Values(values.into()));
        }
        for argument in call.args.iter().rev() {
            if let Argument::Out { write_back: Some(write_back), .. } = *argument {
                self.effect(write_back);
            }
        }
    }

    pub(super) fn emit_call(&mut self, target: Target, args: &[Value], results: &[(u32, Ty)]) -> Values {
        let (op, types) = call_op(self.registry, target, results, false);
        self.builder.emit(op, args, &types)
    }

    pub(super) fn call_helper(&mut self, helper: Helper, args: &[Value], results: &[Ty]) -> Values {
        let results: Vec<_> = (args.len() as u32..).zip(results.iter().copied()).collect();
        self.emit_call(Target::Helper(helper), args, &results)
    }

    fn call_function(&mut self, call: &tree::Call, this: &[Value], slots: &Slots) -> Values {
        let (Callee::Direct(id) | Callee::Virtual(id)) = call.callee else { unreachable!("handles are called apart") };
        let def = &self.registry[id];
        if def.receiver().is_some_and(|owner| self.registry.is_object(Type::of(owner))) {
            self.require(this[0]);
        }
        let known = match (call.callee, call.receiver) {
            (Callee::Virtual(_), Some(receiver)) => self.only_implementation(id, self.body[receiver].ty.id),
            _ => Some(id),
        };
        let (mut args, results) = slots.after(this);
        let target = match known {
            Some(id) if self.registry[id].is_host() => Target::Host(id),
            Some(id) => Target::Script(id),
            None => {
                args.push(self.look_up_method(id, this[0]));
                Target::Indirect
            }
        };
        let results = self.emit_call(target, &args, &results);
        if def.is_host()
            && def.role == FuncRole::Constructor
            && self.registry.is_object(Type::of(def.signature.result.id))
        {
            self.builder.function.never_null.extend(results.last());
        }
        results
    }

    /// Calls a host's method that changes a string or a plain value.
    fn call_in_place(&mut self, call: &tree::Call, place: &Place, ty: Type, slots: &Slots) -> Values {
        let (Callee::Direct(id) | Callee::Virtual(id)) = call.callee else { unreachable!("a handle has no receiver") };
        if ty.id == TypeId::STRING {
            let (args, results) = slots.after(&[place::take(&mut self.builder, place)]);
            return self.emit_on_string(Target::Host(id), &args, &results, place);
        }
        let this = self.load(place, ty);
        let (args, mut results) = slots.after(&this);
        results.splice(..0, (0..).zip(self.types(ty)));
        let mut results = self.emit_call(Target::Host(id), &args, &results);
        self.store(place, &results[..this.len()], ty, self.builder.mark());
        results.drain(..this.len());
        results
    }

    /// Calls with a string that was taken out of `place` as the first argument, and puts it back whatever happens.
    /// Moving it, rather than sharing it, lets the callee change it without a copy.
    pub(super) fn emit_on_string(
        &mut self,
        target: Target,
        args: &[Value],
        results: &[(u32, Ty)],
        place: &Place,
    ) -> Values {
        let (op, types) = call_op(self.registry, target, &[&[(0, Ty::Object)], results].concat(), true);
        let put_back = |builder: &mut Builder, results: &[Value]| place::put(builder, place, results[0], true);
        let mut results = self.builder.emit_and_repair(op, args, &types, Some(put_back));
        put_back(&mut self.builder, &results);
        results.remove(0);
        results
    }

    fn call_handle(&mut self, handle: Value, slots: &Slots) -> Values {
        self.builder.emit(Op::Require(Fault::UnboundFunction), &[handle], &[]);
        let function = self.builder.value(Op::Load(Scalar::Address, delegate::FUNCTION_OFFSET), &[handle], Ty::Address);
        let target = self.builder.value(Op::Load(Scalar::Counted, delegate::TARGET_OFFSET), &[handle], Ty::Object);
        let null = self.builder.constant(0, Ty::Object);
        let is_method = self.builder.value(Op::Compare(Comparison::Ne, Primitive::Uint64), &[target, null], Ty::I32);
        let types: Vec<_> = slots.results.iter().map(|result| result.1).collect();
        let decide = |this: &mut Self, [then, otherwise]: [_; 2]| this.builder.branch(is_method, then, otherwise);
        self.choose(decide, [&[target][..], &[]], &types, |this, receiver| {
            let (mut args, results) = slots.after(receiver);
            args.push(function);
            this.emit_call(Target::Indirect, &args, &results)
        })
    }

    /// The address of the function that a call of `method` on `object`, which is at least a `class`, reaches.
    pub(super) fn method_address(&mut self, method: FuncId, class: TypeId, object: Value) -> Value {
        match self.only_implementation(method, class) {
            Some(id) => self.symbol(Symbol::Function(id)),
            None => self.look_up_method(method, object),
        }
    }

    fn look_up_method(&mut self, method: FuncId, object: Value) -> Value {
        let def = &self.registry[method];
        let interface = def.owner.filter(|&owner| matches!(self.registry[owner].kind, TypeKind::Interface));
        let slot = def.slot.expect("a method without a slot has one implementation");
        self.builder.value(Op::Method { interface, slot }, &[object], Ty::Address)
    }

    /// The one function that a method can be for a `class` or anything derived from it, now or in a later module.
    fn only_implementation(&self, method: FuncId, class: TypeId) -> Option<FuncId> {
        let (registry, def) = (self.registry, &self.registry[method]);
        let Some(slot) = def.slot.filter(|_| !def.is_host()) else { return Some(method) };
        if !def.owner.is_some_and(|owner| matches!(registry[owner].kind, TypeKind::Class)) {
            return None;
        }
        let implementation = *registry[class].vtable.get(slot as usize)?;
        if registry[implementation].traits.is_final {
            return Some(implementation);
        }
        let mut family = vec![class];
        for index in 0..SUBCLASS_LIMIT {
            let Some(class) = family.get(index).map(|&class| &registry[class]) else { return Some(implementation) };
            if class.vtable[slot as usize] != implementation || (class.flags.is_shared && !class.flags.is_final) {
                break;
            }
            family.extend(class.derived.iter().take(SUBCLASS_LIMIT));
        }
        None
    }
}
