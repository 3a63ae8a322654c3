//! Points all that does not move itself at the successors of what it holds.

use std::cell::{Cell, RefCell};
use std::ptr;

use ophan_types::{Renumbering, Succession, Type, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::carry::{as_number, renumber};
use super::{Fate, Moves, Place};
use crate::class::Shape;
use crate::{Class, Family, Object, Runtime, Trace, Tracer, TypeInfo, Value, WeakObject};

pub(super) struct Sweep<'a> {
    runtime: &'a Runtime,
    succession: &'a Succession,
    moves: &'a Moves,
    /// With this, what cannot follow is set to null, and noted here. Without, it stays as it is.
    losses: Option<RefCell<&'a mut FxHashSet<Place>>>,
    has_left_any: Cell<bool>,
    renumberings: FxHashMap<TypeId, Renumbering>,
    cell_types: FxHashMap<*const Class, Type>,
}

impl<'a> Sweep<'a> {
    pub fn new(
        runtime: &'a Runtime,
        succession: &'a Succession,
        moves: &'a Moves,
        losses: Option<&'a mut FxHashSet<Place>>,
    ) -> Self {
        let registry = runtime.registry();
        let renumberings =
            succession.types.iter().filter_map(|(&old, &new)| Some((old, Renumbering::new(&registry, old, new)?)));
        let (renumberings, losses) = (renumberings.collect(), losses.map(RefCell::new));
        Self {
            runtime,
            succession,
            moves,
            losses,
            has_left_any: Cell::new(false),
            renumberings,
            cell_types: runtime.cell_types(),
        }
    }

    /// Says whether it has left something that could not follow. Whatever it replaces is among the `moves`, which
    /// keep it alive, so no destructor runs meanwhile.
    pub fn run(&self, host: &mut dyn Trace) -> bool {
        // The objects of these types are among the moves, or were made from them.
        let moving: FxHashSet<_> = self.succession.types.iter().flat_map(|(&old, &new)| [old, new]).collect();
        let is_moving = |object: &Object| {
            !matches!(object.class().shape, Shape::Host(_))
                && object.class().type_id().is_some_and(|id| moving.contains(&id))
        };
        let mut holders = Vec::new();
        self.runtime.for_each_object(|object| {
            let is_exempt = self.losses.is_none() && is_moving(&object);
            if !is_exempt && self.may_hold_old(&object) && matches!(self.moves.fate(object.bits()), Fate::Stays) {
                holders.push(object);
            }
        });
        self.runtime.dying.postponed(|| {
            holders.iter().for_each(|holder| self.sweep(holder));
            self.with_tracer(Some(Place::Host), |tracer| host.trace(tracer));
        });
        self.sweep_roots();
        self.moves.twins().for_each(|(object, twin)| WeakObject::redirect(object, twin));
        self.runtime.dying.finish_waiting();
        self.has_left_any.get()
    }

    fn may_hold_old(&self, object: &Object) -> bool {
        let mut holds = matches!(object.class().shape, Shape::Host(_));
        if matches!(object.class().shape, Shape::Fields { .. } | Shape::Array { .. }) {
            object
                .trace(|held| holds |= held.as_ref().is_some_and(|it| self.moves.by_address.contains_key(&it.bits())));
        }
        holds
    }

    fn sweep(&self, holder: &Object) {
        let (runtime, id) = (self.runtime, holder.class().type_id());
        match (&holder.class().shape, id) {
            (Shape::Array { element }, _) => {
                holder.trace(|held| self.redirect(held, Some(element), id.map(Place::Container)));
            }
            (Shape::Fields { offsets, .. }, Some(id)) => {
                for index in 0..offsets.len() {
                    let Some((ty, offset)) = holder.field_offset(index).filter(|(ty, _)| ty.is_counted()) else {
                        continue;
                    };
                    // SAFETY: a counted field is there, and no script runs while it is borrowed.
                    self.redirect(unsafe { &mut *holder.at(offset).cast() }, Some(ty), Some(Place::Field(id, index)));
                }
            }
            (Shape::Fields { .. }, None) => {
                let ty = runtime.type_info(self.cell_types[&ptr::from_ref(holder.class())]);
                holder.trace(|held| self.redirect(held, Some(ty), self.global_of(holder)));
            }
            _ => self.with_tracer(id.map(Place::Container), |tracer| holder.trace_host(tracer)),
        }
    }

    fn global_of(&self, cell: &Object) -> Option<Place> {
        self.losses.as_ref()?;
        self.runtime.global_cells().iter().find(|(_, each)| *each == cell).map(|(&id, _)| Place::Global(id))
    }

    fn sweep_roots(&self) {
        let roots = &mut *self.runtime.roots.borrow_mut();
        for (index, root) in roots.objects.iter_mut().enumerate().filter(|(_, root)| root.is_some()) {
            self.redirect(root, None, Some(Place::Host));
            roots.lost.extend(root.is_none().then_some(index));
        }
    }

    fn with_tracer(&self, place: Option<Place>, trace: impl FnOnce(&mut Tracer<'_>)) {
        let mut handles = |held: &mut _| self.redirect(held, None, place);
        trace(&mut Tracer::new(&mut handles, Some(&mut |value| self.retype(value, place))));
    }

    /// Without `ty`, the place can hold any object.
    fn redirect(&self, held: &mut Option<Object>, ty: Option<&TypeInfo>, place: Option<Place>) {
        match held.as_ref().map_or(Fate::Stays, |object| self.moves.fate(object.bits())) {
            Fate::Stays => {}
            Fate::Moves { to, .. } if ty.is_none_or(|ty| ty.is_type_of(to)) => *held = Some(to.clone()),
            _ if self.gives_up(place) => *held = None,
            _ => {}
        }
    }

    fn retype(&self, value: &mut Value, place: Option<Place>) {
        let (runtime, old, object) = (self.runtime, value.type_info().ty(), value.view().object());
        let has_moved = object.is_some_and(|object| !matches!(self.moves.fate(object.bits()), Fate::Stays));
        let is_ours = ptr::eq(value.type_info().runtime(), runtime);
        if !is_ours || !has_moved && !self.succession.old.types.contains(&old.id) {
            return;
        }
        let to = self.succession.ty(old).map(|ty| runtime.type_info(ty));
        let is_number = matches!(value.type_info().family(), Family::Number(_));
        let new = match object {
            None if is_number => to.and_then(|to| renumber(value.view(), to, self.renumberings.get(&old.id)?)),
            None => to.map(Value::zero),
            // It may have been kept as a base that has gone, or that is no longer its own.
            Some(object) => to.and_then(|to| self.moves.follow(object, to)).or_else(|| {
                let id = self.moves.successor(object)?.class().type_id()?;
                self.moves.follow(object, runtime.type_info(Type { id, ..old }))
            }),
        };
        let is_loss = is_number || object.is_some();
        if let Some(new) = new {
            *value = new;
        } else if self.gives_up(place.filter(|_| is_loss)) {
            let number = as_number(value.view(), runtime.type_info(Type::of(TypeId::INT64)));
            *value = number.unwrap_or_else(|| Value::zero(runtime.type_info(Type::NULL)));
        }
    }

    fn gives_up(&self, place: Option<Place>) -> bool {
        self.has_left_any.set(true);
        self.losses.as_ref().inspect(|losses| losses.borrow_mut().extend(place)).is_some()
    }
}
