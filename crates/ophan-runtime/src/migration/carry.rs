//! Carries values from old places to new ones, whose types may differ a little.

use ophan_types::{GlobalId, Renumbering, Succession, Type, TypeId};
use rustc_hash::FxHashMap;

use super::{Migration, Place, Transit};
use crate::class::Shape;
use crate::{Array, Class, Exception, Family, Object, Runtime, TypeInfo, Value, ValueRef};

/// How the values of an old type become those of a new one.
pub enum Carrier {
    Same,
    Widen,
    Renumber(Renumbering),
    /// To the object's successor, if the new type can hold that.
    Follow,
    /// To a copy of an array, with elements of another type.
    Elements(Box<Carrier>),
}

impl Carrier {
    /// `None` if the type has changed too much for a value to be kept.
    pub fn new(runtime: &Runtime, succession: &Succession, old: Type, new: Type) -> Option<Self> {
        let (registry, from, to) = (runtime.registry(), runtime.type_info(old), runtime.type_info(new));
        let successor = succession.id(old.id);
        let is_same = successor == Some(new.id);
        match (from.family(), to.family()) {
            (Family::Number(_) | Family::Plain | Family::String, _) if old.id == new.id => Some(Self::Same),
            (Family::Number(_), _) if is_same => Renumbering::new(&registry, old.id, new.id).map(Self::Renumber),
            (Family::Number(narrow), Family::Number(wide)) => {
                (narrow.id() == old.id && wide.id() == new.id && narrow.widens_to(wide)).then_some(Self::Widen)
            }
            (Family::Object, Family::Object) if is_same => Some(Self::Follow),
            (Family::Object | Family::Handle, Family::Handle) | (Family::Object, Family::Object) => {
                if let Some((from, to)) = element_of(from.class()).zip(element_of(to.class())).filter(|_| !is_same) {
                    return Some(Self::Elements(Box::new(Self::new(runtime, succession, from.ty(), to.ty())?)));
                }
                // Where the old type has gone, as a renamed base has, its objects may well be of the new one.
                let is_related = |id| registry.is_subtype(id, new.id) || registry.is_subtype(new.id, id);
                let are_funcdefs = from.signature().is_some() && to.signature().is_some();
                (to.family() == Family::Handle && (are_funcdefs || successor.is_none_or(is_related)))
                    .then_some(Self::Follow)
            }
            _ => None,
        }
    }
}

fn element_of(class: Option<&Class>) -> Option<&TypeInfo> {
    if let Shape::Array { element } = &class?.shape { Some(element) } else { None }
}

impl Migration<'_> {
    pub(super) fn fill_twins(&mut self, transits: &FxHashMap<TypeId, Vec<Transit>>) -> Result<(), Exception> {
        let (runtime, succession) = (self.runtime, self.succession);
        let mut classes = FxHashMap::<_, Vec<_>>::default();
        for (object, twin) in self.moves.twins() {
            if let Some(id) = object.class().type_id() {
                classes.entry(id).or_default().push((object.clone(), twin.clone()));
            }
        }
        for (id, pairs) in classes {
            let (object, twin) = &pairs[0];
            let Some((from, to)) = element_of(Some(object.class())).zip(element_of(Some(twin.class()))) else {
                transits.get(&id).into_iter().flatten().try_for_each(|transit| self.fill_field(id, &pairs, transit))?;
                continue;
            };
            let carrier = Carrier::new(runtime, succession, from.ty(), to.ty()).unwrap_or(Carrier::Follow);
            pairs.iter().try_for_each(|(object, twin)| self.fill_array(object, twin, &carrier))?;
        }
        Ok(())
    }

    /// Fills one field in all the twins of one class.
    fn fill_field(&mut self, class: TypeId, pairs: &[(Object, Object)], transit: &Transit) -> Result<(), Exception> {
        let (object, twin) = &pairs[0];
        let places = object.field_offset(transit.from).zip(twin.field_offset(transit.to));
        let ((from, from_offset), (to, to_offset)) = places.expect("a transit is between fields of its classes");
        for (object, twin) in pairs {
            // SAFETY: the object is of the class that has this field there.
            let old = unsafe { from.load(object.at(from_offset)) };
            let Some(new) = self.carry(old, to, &transit.carrier)? else {
                self.unfilled.insert((twin.bits(), transit.to));
                self.losses.insert(Place::Field(class, transit.from));
                continue;
            };
            to.check_accepts(new.view())?;
            // SAFETY: likewise, and the field accepts the value.
            unsafe { to.store(twin.at(to_offset), new.view()) };
        }
        Ok(())
    }

    fn fill_array(&mut self, object: &Object, twin: &Object, carrier: &Carrier) -> Result<(), Exception> {
        let Some((from, to)) = Array::of(object).zip(Array::of(twin)) else { return Ok(()) };
        self.runtime.at_expense_of(object, || to.insert_zeroed(0, from.len()))?;
        for index in 0..from.len() {
            match self.carry(from.get(index)?, to.element_type(), carrier)? {
                Some(element) => to.set(index, element.view())?,
                None => self.losses.extend(object.class().type_id().map(Place::Container)),
            }
        }
        Ok(())
    }

    /// Gives a new global the value of an old one, and says whether it could. It follows `begin`.
    pub fn carry_global(&mut self, old: GlobalId, new: GlobalId, carrier: &Carrier) -> Result<bool, Exception> {
        let (runtime, cell) = (self.runtime, self.runtime.global(new)?);
        let value =
            runtime.without_collecting(|| self.carry(runtime.global(old)?.get()?, cell.type_info(), carrier))?;
        self.losses.extend(value.is_none().then_some(Place::Global(old)));
        value.map_or(Ok(false), |value| cell.set(value.view()).map(|()| true))
    }

    #[inline]
    fn carry(&mut self, old: Value, to: &TypeInfo, carrier: &Carrier) -> Result<Option<Value>, Exception> {
        Ok(match (carrier, old.view().object()) {
            (Carrier::Same, _) => Some(old),
            (Carrier::Widen, _) => as_number(old.view(), to),
            (Carrier::Renumber(renumbering), _) => renumber(old.view(), to, renumbering),
            (Carrier::Follow | Carrier::Elements(_), None) => Some(Value::zero(to)),
            (Carrier::Follow, Some(object)) => self.moves.follow(object, to),
            (Carrier::Elements(carrier), Some(array)) => Some(self.widened_copy(array, to, carrier)?),
        })
    }

    /// All the places of one type that held the array hold one copy.
    fn widened_copy(&mut self, array: &Object, to: &TypeInfo, carrier: &Carrier) -> Result<Value, Exception> {
        let key = (array.bits(), to.ty().id);
        if !self.widened.contains_key(&key) {
            let class = to.class().expect("only arrays have elements to carry");
            let copy = self.runtime.at_expense_of(array, || Array::new(class))?.into_object();
            self.fill_array(array, &copy, carrier)?;
            self.widened.insert(key, copy);
        }
        Value::from_object(to, self.widened.get(&key).cloned())
    }
}

pub(super) fn as_number(old: ValueRef<'_>, to: &TypeInfo) -> Option<Value> {
    let Family::Number(from) = old.type_info().family() else { return None };
    Value::from_number(to, from, old.slots()[0])
}

pub(super) fn renumber(old: ValueRef<'_>, to: &TypeInfo, renumbering: &Renumbering) -> Option<Value> {
    let Family::Number(underlying) = to.family() else { return None };
    Value::from_number(to, underlying, renumbering.apply(old.slots()[0])?)
}
