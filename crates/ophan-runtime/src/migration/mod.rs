//! Moves the heap from the old build of some modules to a new one.
//!
//! Each object of an old type gets a *twin* of the new type, and whatever can hold the twin is pointed at it. The old
//! objects are not changed before the [commit](Migration::commit), so going back is the same sweep the other way.
//!
//! None of this has to be complete to be safe. Every store is checked against the type of its place, and an old
//! object that something still holds stays valid, and keeps its module in use.

mod carry;
mod sweep;
mod variables;

use std::ptr::{self, NonNull};

use ophan_types::{FuncId, GlobalId, Succession, TypeId};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::carry::Carrier;
use self::sweep::Sweep;
use crate::class::Shape;
use crate::object::Flag;
use crate::{Array, Class, Delegate, Exception, Object, Runtime, Trace, TypeInfo, Value, WeakObject};

/// How one field of a new class gets its value from an old object.
pub struct Transit {
    pub from: usize,
    pub to: usize,
    pub carrier: Carrier,
}

/// Where a value was that could not be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Field(TypeId, usize),
    Global(GlobalId),
    /// In an array or a bound object of this type.
    Container(TypeId),
    Host,
}

pub enum Fate<'a> {
    Stays,
    Moves {
        from: &'a Object,
        to: &'a Object,
    },
    /// It is of the old build, and nothing in the new one stands for it.
    Lost,
}

/// Objects, each with its twin if it has one.
#[derive(Default)]
struct Moves {
    pairs: Vec<(Object, Option<Object>)>,
    by_address: FxHashMap<u64, usize>,
}

impl Moves {
    fn add(&mut self, from: Object, to: Option<Object>) {
        self.by_address.insert(from.bits(), self.pairs.len());
        self.pairs.push((from, to));
    }

    fn fate(&self, address: u64) -> Fate<'_> {
        match self.by_address.get(&address).map(|&at| &self.pairs[at]) {
            None => Fate::Stays,
            Some((from, Some(to))) => Fate::Moves { from, to },
            Some((_, None)) => Fate::Lost,
        }
    }

    /// What stands for the object from now on.
    fn successor<'a>(&'a self, object: &'a Object) -> Option<&'a Object> {
        match self.fate(object.bits()) {
            Fate::Stays => Some(object),
            Fate::Moves { to, .. } => Some(to),
            Fate::Lost => None,
        }
    }

    /// The object's successor as a value of type `ty`, if it is one.
    fn follow(&self, object: &Object, ty: &TypeInfo) -> Option<Value> {
        Value::from_object(ty, Some(self.successor(object).filter(|it| ty.is_type_of(it))?.clone())).ok()
    }

    fn twins(&self) -> impl Iterator<Item = (&Object, &Object)> {
        self.pairs.iter().filter_map(|(from, to)| Some((from, to.as_ref()?)))
    }
}

/// Remembers an answer for the class that was asked about last. Objects lie class by class, for the most part.
struct ByClass<T>(Option<(*const Class, T)>);

impl<T> Default for ByClass<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Copy> ByClass<T> {
    fn get(&mut self, object: &Object, answer: impl FnOnce(Option<TypeId>) -> T) -> T {
        let class = ptr::from_ref(object.class());
        match self.0 {
            Some((last, known)) if last == class => known,
            _ => self.0.insert((class, answer(object.class().type_id()))).1,
        }
    }
}

pub struct Migration<'a> {
    runtime: &'a Runtime,
    succession: &'a Succession,
    moves: Moves,
    /// Bound containers of old types, which are given their new class where they lie, and the type that each had.
    reclassed: Vec<(Object, TypeId)>,
    /// The copies of arrays whose elements were widened, by the original and the new type.
    widened: FxHashMap<(u64, TypeId), Object>,
    /// Whether something may hold an old object that it cannot exchange for a twin.
    has_stragglers: bool,
    /// Each twin, by its address, and a field of it that could not take the old value.
    pub unfilled: FxHashSet<(u64, usize)>,
    pub losses: FxHashSet<Place>,
}

impl<'a> Migration<'a> {
    pub fn new(runtime: &'a Runtime, succession: &'a Succession) -> Self {
        runtime.collect_for_migration();
        let (moves, reclassed, widened, unfilled, losses) = Default::default();
        Self { runtime, succession, moves, reclassed, widened, has_stragglers: false, unfilled, losses }
    }

    /// Makes and fills the twins, with the `transits` of each old class, and points the heap and `host` at them. No
    /// script runs. Even after an error, either `commit` or `roll_back` must follow.
    pub fn begin(&mut self, transits: &FxHashMap<TypeId, Vec<Transit>>, host: &mut dyn Trace) -> Result<(), Exception> {
        self.runtime.without_collecting(|| {
            let mut objects = self.old_objects();
            self.moves.pairs.reserve(objects.len());
            self.moves.by_address.reserve(objects.len());
            let variables = objects.extract_if(.., |it| variables::is_variable(it)).collect();
            let delegates: Vec<_> = objects.extract_if(.., |it| Delegate::of(it).is_some()).collect();
            let mut successors = ByClass::default();
            for object in objects.into_iter().chain(delegates) {
                let successor = successors.get(&object, |id| {
                    let new = self.succession.id(id?)?;
                    self.runtime.class(new).filter(|_| !self.runtime.registry()[new].flags.is_abstract)
                });
                self.add_twin(object, successor)?;
            }
            self.add_variable_twins(variables)?;
            self.fill_twins(transits)
        })?;
        self.has_stragglers = Sweep::new(self.runtime, self.succession, &self.moves, None).run(host);
        Ok(())
    }

    /// The objects of the old build that are not listed yet.
    fn old_objects(&self) -> Vec<Object> {
        let (old, cell_types) = (&self.succession.old, self.runtime.cell_types());
        let globals = self.runtime.global_cells();
        let old_cells: FxHashSet<_> = old.globals.iter().filter_map(|id| globals.get(id)).map(Object::bits).collect();
        let is_of_old_type = |object: &Object| object.class().type_id().is_some_and(|id| old.types.contains(&id));
        let is_old = |object: &Object| match Delegate::of(object) {
            Some(it) => {
                old.functions.contains(&it.function().id()) || it.target().is_some_and(|it| is_of_old_type(&it))
            }
            None if object.class().type_id().is_some() => is_of_old_type(object),
            None => cell_types
                .get(&ptr::from_ref(object.class()))
                .is_some_and(|ty| old.types.contains(&ty.id) || old_cells.contains(&object.bits())),
        };
        let mut found = Vec::new();
        self.runtime.for_each_object(|object| {
            if is_old(&object) && !self.moves.by_address.contains_key(&object.bits()) {
                found.push(object);
            }
        });
        found
    }

    /// `class` stands for the object's own, and is not abstract.
    fn add_twin(&mut self, object: Object, class: Option<&Class>) -> Result<(), Exception> {
        let (runtime, id) = (self.runtime, object.class().type_id());
        if let Some(id) = id.filter(|_| class.is_some_and(|class| reclass(&object, class))) {
            self.reclassed.push((object, id));
            return Ok(());
        }
        let make = || match (class, Delegate::of(&object)) {
            (_, Some(delegate)) => self.twin_delegate(delegate),
            (Some(class), _) => match class.shape {
                Shape::Array { .. } => Array::new(class).map(|array| Some(array.into_object())),
                Shape::Fields { .. } => class.instantiate().map(Some),
                _ => Ok(None),
            },
            (None, None) => Ok(None),
        };
        let twin = runtime.at_expense_of(&object, make)?;
        // Until the commit, a twin is not the object, and must not end as if it were.
        twin.iter().filter(|twin| Delegate::of(twin).is_none()).for_each(|it| it.header().set(Flag::Destructed, true));
        self.moves.add(object, twin);
        Ok(())
    }

    fn twin_delegate(&self, delegate: &Delegate) -> Result<Option<Object>, Exception> {
        let (runtime, old) = (self.runtime, delegate.function().id());
        let Some(target) = delegate.target() else {
            let is_global = runtime.registry()[old].receiver().is_none();
            return self
                .succession
                .function(old)
                .filter(|_| is_global)
                .map(|new| runtime.function(new).handle())
                .transpose();
        };
        let Some(target) = self.moves.successor(&target) else { return Ok(None) };
        let method = target.class().type_id().and_then(|id| self.succession.method(&runtime.registry(), id, old));
        // SAFETY: the method is one of the target's class.
        let create = |method: FuncId| unsafe {
            Delegate::create(&runtime.builtin().delegate, runtime.function(method), Some(target.clone()))
        };
        method.map(create).transpose()
    }

    /// What becomes of the object at this address, which is only compared.
    pub fn fate(&self, address: u64) -> Fate<'_> {
        self.moves.fate(address)
    }

    /// Lists as lost the old objects that scripts have made since `begin`, so that `fate` knows them all.
    pub fn add_latecomers(&mut self) {
        for object in self.old_objects() {
            self.moves.add(object, None);
            self.has_stragglers = true;
        }
    }

    /// Whether `twin` fits every place that held `object`, once that place has its new type.
    pub fn fits_all_places(&self, object: &Object, twin: &Object) -> bool {
        let mut supertypes = object.class().supertypes.iter().filter_map(|&id| self.succession.id(id));
        supertypes.all(|id| twin.class().is_subtype_of(id))
    }

    /// The old objects that have no twin.
    pub fn lost(&self) -> impl Iterator<Item = &Object> {
        self.moves.pairs.iter().filter(|(_, twin)| twin.is_none()).map(|(object, _)| object)
    }

    /// The handles to functions that have gone, leaving out those that only their own function holds.
    pub fn lost_functions(&self) -> impl Iterator<Item = &Delegate> {
        let has_gone = |delegate: &&Delegate| match delegate.target() {
            Some(target) => self.moves.successor(&target).is_some(),
            None => delegate.object().header().count.get() > 2,
        };
        self.lost().filter_map(Delegate::of).filter(has_gone)
    }

    /// The old types that have an object with a twin.
    pub fn moved_classes(&self) -> FxHashSet<TypeId> {
        let (mut classes, mut latest) = (FxHashSet::default(), ByClass::default());
        self.moves.twins().for_each(|(object, _)| latest.get(object, |id| classes.extend(id)));
        classes
    }

    /// The twins of the classes that are wanted, in an order that does not depend on where they lie: as they are
    /// reached from `first`, the roots and the globals. The second list has those that are not reached.
    pub fn twins_of(&self, classes: &FxHashSet<TypeId>, first: impl Iterator<Item = Object>) -> [Vec<Object>; 2] {
        let is_wanted = |object: &Object| object.class().type_id().is_some_and(|id| classes.contains(&id));
        if classes.is_empty() {
            return Default::default();
        }
        let wanted: Vec<_> = self.moves.twins().map(|(_, twin)| twin).filter(|twin| is_wanted(twin)).collect();
        let mut missing: FxHashSet<_> = wanted.iter().map(|twin| twin.bits()).collect();
        let (mut reached, mut starts) = (Vec::with_capacity(wanted.len()), Vec::new());
        for object in first {
            reached.extend(missing.remove(&object.bits()).then(|| object.clone()));
            starts.push(object);
        }
        if missing.is_empty() {
            return [reached, Vec::new()];
        }
        let mut cells: Vec<_> = self.runtime.global_cells().iter().map(|(&id, cell)| (id, cell.clone())).collect();
        cells.sort_unstable_by_key(|&(id, _)| id);
        let mut queue = std::collections::VecDeque::from(starts);
        queue.extend(self.runtime.roots.borrow().objects.iter().flatten().cloned());
        queue.extend(cells.into_iter().map(|(_, cell)| cell));
        let mut seen = FxHashSet::with_capacity_and_hasher(queue.len(), FxBuildHasher);
        while let Some(object) = queue.pop_front().filter(|_| !missing.is_empty()) {
            if seen.insert(object.bits()) {
                object.trace(|held| queue.extend(held.clone()));
                reached.extend(missing.remove(&object.bits()).then_some(object));
            }
        }
        [reached, wanted.into_iter().filter(|twin| missing.contains(&twin.bits())).cloned().collect()]
    }

    /// Points everything back at the old objects.
    pub fn roll_back(self, host: &mut dyn Trace) {
        self.reclassed.iter().for_each(|(object, old)| _ = self.runtime.class(*old).map(|old| reclass(object, old)));
        let mut back = Moves::default();
        self.moves.twins().for_each(|(object, twin)| back.add(twin.clone(), Some(object.clone())));
        Sweep::new(self.runtime, &self.succession.reversed(), &back, None).run(host);
        empty(back.pairs.iter().map(|(twin, _)| twin));
    }

    /// From here on the twins are the objects. Those without a twin end now, while their module is whole.
    pub fn hand_over(&self) {
        for (object, twin) in self.moves.twins() {
            twin.header().set(Flag::Destructed, object.header().has(Flag::Destructed));
            object.header().set(Flag::Destructed, true);
        }
        self.lost().for_each(|object| _ = self.runtime.run_destructors(object));
    }

    /// Follows `hand_over`: lets go of the old objects, and gives the places that lost a value.
    pub fn commit(mut self, host: &mut dyn Trace) -> FxHashSet<Place> {
        empty(self.moves.pairs.iter().map(|(object, _)| object));
        if self.has_stragglers {
            Sweep::new(self.runtime, self.succession, &self.moves, Some(&mut self.losses)).run(host);
        }
        self.lost().for_each(|object| WeakObject::expire(object.header()));
        self.losses
    }
}

/// Gives a bound object the class of another instance of its template, and says whether it did.
fn reclass(object: &Object, class: &Class) -> bool {
    let fits = match (&object.class().shape, &class.shape) {
        (Shape::Host(old), Shape::Host(new)) => old.holds_same_as(new) && object.class().pool == class.pool,
        _ => false,
    };
    if fits {
        // SAFETY: both classes say the same about the object's memory, and no reference to its header is live.
        unsafe { (*object.pointer().as_ptr()).class = NonNull::from(class) };
    }
    fits
}

/// Breaks the cycles among objects that nothing should hold any more. A delegate stays callable.
fn empty<'o>(objects: impl Iterator<Item = &'o Object>) {
    let mut taken = Vec::with_capacity(objects.size_hint().0);
    for object in objects.filter(|object| Delegate::of(object).is_none()) {
        object.trace(|handle| taken.extend(handle.take()));
    }
}
