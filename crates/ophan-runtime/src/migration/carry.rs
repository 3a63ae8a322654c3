//! Carries values from old places to new ones, whose types may differ a little.

use ophan_types::{GlobalId, Renumbering, Succession, Type, TypeId};
use rustc_hash::FxHashMap;

use super::{Migration, Place, Transit};
use crate::class::Shape;
use crate::link::Link;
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

/// How the twins of one class are filled.
enum Recipe<'t> {
    Fields(Vec<Step<'t>>),
    Elements(Carrier),
}

/// A transit, with the type and the offset of each of its fields.
struct Step<'t> {
    transit: &'t Transit,
    from: (Link<TypeInfo>, usize),
    to: (Link<TypeInfo>, usize),
}

fn element_of(class: Option<&Class>) -> Option<&TypeInfo> {
    if let Shape::Array { element } = &class?.shape { Some(element) } else { None }
}

impl Migration<'_> {
    /// Goes through the objects as they lie, which is class by class for the most part.
    pub(super) fn fill_twins(&mut self, transits: &FxHashMap<TypeId, Vec<Transit>>) -> Result<(), Exception> {
        let mut recipes = FxHashMap::default();
        for at in 0..self.moves.pairs.len() {
            let (object, Some(twin)) = self.moves.pairs[at].clone() else { continue };
            let Some(id) = object.class().type_id() else { continue };
            match recipes.entry(id).or_insert_with(|| self.recipe(&object, &twin, transits.get(&id))) {
                Recipe::Fields(steps) => steps.iter().try_for_each(|step| self.fill_field(&object, &twin, step))?,
                Recipe::Elements(carrier) => self.fill_array(&object, &twin, carrier)?,
            }
        }
        Ok(())
    }

    fn recipe<'t>(&self, object: &Object, twin: &Object, transits: Option<&'t Vec<Transit>>) -> Recipe<'t> {
        if let Some((from, to)) = element_of(Some(object.class())).zip(element_of(Some(twin.class()))) {
            let carrier = Carrier::new(self.runtime, self.succession, from.ty(), to.ty());
            return Recipe::Elements(carrier.unwrap_or(Carrier::Follow));
        }
        let place = |object: &Object, index| object.field_offset(index).map(|(ty, offset)| (Link::new(ty), offset));
        let step = |transit: &'t Transit| {
            Some(Step { transit, from: place(object, transit.from)?, to: place(twin, transit.to)? })
        };
        Recipe::Fields(transits.into_iter().flatten().filter_map(step).collect())
    }

    /// The step must be of a recipe for the classes of these objects.
    #[inline]
    fn fill_field(&mut self, object: &Object, twin: &Object, step: &Step<'_>) -> Result<(), Exception> {
        let Step { transit, from: (from, from_offset), to: (to, to_offset) } = step;
        let (source, target) = (object.at(*from_offset), twin.at(*to_offset));
        if matches!(transit.carrier, Carrier::Same) && !from.is_counted() && from.ty() == to.ty() {
            // SAFETY: both fields are there, and are numbers or plain values of one type.
            unsafe { target.copy_from_nonoverlapping(source, from.layout().size as usize) };
            return Ok(());
        }
        if from.is_counted() && to.is_counted() {
            // SAFETY: a counted field is there, and no script runs while it is borrowed.
            let Some(held) = (unsafe { &*source.cast::<Option<Object>>() }) else { return Ok(()) };
            let kept = match transit.carrier {
                Carrier::Same => Some(held).filter(|_| from.ty() == to.ty()),
                Carrier::Follow => self.moves.successor(held).filter(|it| to.is_type_of(it)),
                _ => None,
            };
            if kept.is_some() {
                // SAFETY: the twin's field is counted, and of a type that can hold this.
                unsafe { *target.cast::<Option<Object>>() = kept.cloned() };
                return Ok(());
            }
        }
        // SAFETY: the object has this field there.
        let Some(new) = self.carry(unsafe { from.load(source) }, to, &transit.carrier)? else {
            self.unfilled.insert((twin.bits(), transit.to));
            self.losses.extend(object.class().type_id().map(|class| Place::Field(class, transit.from)));
            return Ok(());
        };
        to.check_accepts(new.view())?;
        // SAFETY: likewise, and the field accepts the value.
        unsafe { to.store(target, new.view()) };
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
