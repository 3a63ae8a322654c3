//! Applies a reload: moves the state, runs the new initialisers, and then commits, or else goes back.

#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::rc::Rc;

use ophan_check::Initializer;
use ophan_runtime::{Delegate, Exception, Family, Migration, Object, Trace, Tracer};
use ophan_types::{FuncId, ModuleId, Registry, Type, TypeId, TypeKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::imports::{self, Rebinding};
use super::pairing::Pairing;
use super::variables::{ClassPlan, Origin, Plan};
use super::{Loss, Reload, ReloadHost, Reloaded, initializers, tasks};
use crate::engine::Core;
use crate::{Error, Module, Result, ScriptObject, Uncaught};

const HOOK: &str = "OnReload";

struct Host<'a>(&'a mut dyn ReloadHost);

impl Trace for Host<'_> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.0.trace(tracer);
    }
}

impl Host<'_> {
    fn run<E>(
        &mut self,
        module: &Module,
        adopted: Option<usize>,
        mut script: impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        let mut outcome = Ok(());
        self.0.run(module, adopted, &mut || outcome = script());
        outcome
    }
}

struct Swap<'a> {
    core: &'a Rc<Core>,
    pairing: &'a Pairing,
    plan: &'a Plan,
    adopted: &'a [(ScriptObject, Vec<String>)],
    /// The number of each of those by its address, once they have moved.
    numbers: OnceCell<FxHashMap<u64, usize>>,
    host: Host<'a>,
}

/// Leaves `reload` with nothing to abandon if it succeeds.
pub(super) fn run(reload: &mut Reload, host: &mut dyn ReloadHost) -> Result<Reloaded> {
    let core = &reload.core;
    imports::bind_as_before(core, &reload.modules)?;
    let rebindings = Rebinding::all(core, &reload.modules)?;
    let paired = if reload.keeps_state { &reload.modules[..] } else { &[] };
    let pairing = Pairing::new(core, std::mem::take(&mut reload.old), paired);
    let plan = Plan::new(core, &pairing, &reload.modules);
    let mut swap = Swap {
        core,
        pairing: &pairing,
        plan: &plan,
        adopted: &reload.adopted,
        numbers: OnceCell::new(),
        host: Host(host),
    };
    let mut migration = Migration::new(&core.runtime, &pairing.succession);

    rebindings.iter().for_each(|rebinding| rebinding.bind(core, true));
    reload.modules.iter().for_each(|(_, new)| new.compiled.is_initialized.set(true));
    if let Err(error) = core.runtime.with_room_for_copies(|| swap.try_new_builds(&mut migration)) {
        rebindings.iter().for_each(|rebinding| rebinding.bind(core, false));
        migration.roll_back(&mut swap.host);
        return Err(error);
    }
    swap.host.0.before_commit();
    reload.withdrawn = Default::default();
    Ok(swap.commit(migration, std::mem::take(&mut reload.modules)))
}

impl Swap<'_> {
    fn try_new_builds(&mut self, migration: &mut Migration<'_>) -> Result<()> {
        let uncaught = |exception| self.core.uncaught(exception);
        migration.begin(&self.plan.transits, &mut self.host).map_err(uncaught)?;
        let mut fresh = Vec::new();
        for global in &self.plan.globals {
            let carried = global.kept.as_ref().map(|(old, carrier)| migration.carry_global(*old, global.id, carrier));
            if carried.transpose().map_err(uncaught)? != Some(true) {
                fresh.push(global);
            }
        }
        fresh.sort_by_key(|global| matches!(global.initializer, Initializer::Function(_)));
        for global in fresh {
            let module = self.module(self.core.runtime.registry()[global.id].module);
            self.host.run(&module, None, || module.initialize_global(self.core, global.id, global.initializer))?;
        }
        self.initialize_fields(migration).map_err(|exception| self.core.uncaught(exception))
    }

    fn module(&self, id: Option<ModuleId>) -> Module {
        let id = id.expect("what a reload runs is declared by a module");
        Module::new(self.core, self.core.modules.borrow()[id.index()].clone())
    }

    /// The adopted objects as they are now.
    fn adopted_objects(&self) -> impl Iterator<Item = (usize, Object)> {
        let objects = self.adopted.iter().map(|(object, _)| object.0.object_in(&self.core.runtime));
        objects.enumerate().filter_map(|(number, object)| Some((number, object.ok()?)))
    }

    /// The twins of these classes, as [`Migration::twins_of`] lists them, starting from the adopted ones.
    fn twins_of(&self, migration: &Migration<'_>, classes: FxHashSet<TypeId>) -> [Vec<Object>; 2] {
        migration.twins_of(&classes, self.adopted_objects().map(|(_, object)| object))
    }

    fn number_of(&self, twin: &Object) -> Option<usize> {
        let numbers = self.numbers.get_or_init(|| {
            let mut numbers = FxHashMap::with_capacity_and_hasher(self.adopted.len(), FxBuildHasher);
            numbers.extend(self.adopted_objects().map(|(number, object)| (object.bits(), number)));
            numbers
        });
        numbers.get(&twin.bits()).copied()
    }

    fn initialize_fields(&mut self, migration: &Migration<'_>) -> Result<(), Exception> {
        let (core, unfilled) = (self.core, &migration.unfilled);
        let doubtful_fields = |class: &ClassPlan| {
            let fields =
                class.origins.iter().enumerate().filter(|&(_, &it)| it != Origin::Kept || !unfilled.is_empty());
            let fields: Vec<_> = fields.map(|(index, &origin)| (index, origin, OnceCell::new())).collect();
            let module = || self.module(core.runtime.registry()[class.new].module);
            (!fields.is_empty()).then(|| (class.new, (module(), fields)))
        };
        let classes: FxHashMap<_, _> = self.plan.classes.values().filter_map(doubtful_fields).collect();
        for twin in self.twins_of(migration, classes.keys().copied().collect()).into_iter().flatten() {
            let (Some(class), number) = (twin.class().type_id(), self.number_of(&twin)) else { continue };
            let is_pinned = |index: usize| {
                number.is_some_and(|at| self.adopted[at].1.contains(&core.runtime.registry()[class].fields[index].name))
            };
            let initialize = |&(index, origin, ref lifted): &(usize, Origin, OnceCell<_>)| {
                let is_empty =
                    origin == Origin::New || !unfilled.is_empty() && unfilled.contains(&(twin.bits(), index));
                if !is_empty && (origin == Origin::Kept || is_pinned(index)) {
                    return Ok(());
                }
                match lifted.get_or_init(|| initializers::lift(core, class, index).map(|id| core.runtime.function(id)))
                {
                    // SAFETY: it takes only an object of this class.
                    Some(function) => unsafe { function.call(&mut [twin.bits()]) },
                    None if is_empty => construct_field(&twin, index),
                    None => Ok(()),
                }
            };
            let (module, fields) = &classes[&class];
            self.host
                .run(module, number, || core.runtime.at_expense_of(&twin, || fields.iter().try_for_each(initialize)))?;
        }
        Ok(())
    }

    fn commit(mut self, mut migration: Migration<'_>, modules: Vec<(Module, Module)>) -> Reloaded {
        let core = self.core;
        let (stopped, mut losses): (Vec<_>, Vec<_>) =
            tasks::move_all(core, self.pairing, &mut migration).into_iter().unzip();
        losses.extend(self.foreseen_losses(&migration));
        migration.hand_over();
        stopped.into_iter().for_each(|job| job.stop(&core.runtime));
        self.move_user_data();
        for (old, new) in &modules {
            old.retire(core);
            new.compiled.has_values.set(true);
        }

        let hooks = self.hooks();
        let [mut hooked, unreached] = self.twins_of(&migration, hooks.keys().copied().collect());
        // The host calls those that it has adopted.
        hooked.retain(|twin| self.number_of(twin).is_none());
        let unreached: Vec<_> = unreached.into_iter().map(|twin| twin.downgrade()).collect();
        let places = migration.commit(&mut self.host);
        losses.extend(places.into_iter().filter_map(|place| Loss::at(&core.runtime.registry(), place)));
        losses.sort_unstable();
        losses.dedup();
        // Those that only tasks hold are left after this.
        if !unreached.is_empty() {
            core.runtime.collect_garbage();
        }
        hooked.extend(unreached.iter().filter_map(|twin| twin.upgrade()));

        let modules: Vec<_> = modules.into_iter().map(|(_, new)| new).collect();
        Reloaded { exceptions: self.call_hooks(&modules, &hooks, hooked), modules, losses }
    }

    /// What the plan loses of the objects that there are, and those that have no successor.
    fn foreseen_losses(&self, migration: &Migration<'_>) -> Vec<Loss> {
        let registry = self.core.runtime.registry();
        let classes = migration.moved_classes().into_iter().filter_map(|id| self.plan.classes.get(&id));
        let mut losses: Vec<_> = classes.flat_map(|class| &class.losses).chain(&self.plan.losses).cloned().collect();
        let lost: FxHashSet<_> = migration.lost().filter_map(|object| object.class().type_id()).collect();
        let lost = lost.into_iter().filter(|&id| matches!(registry[id].kind, TypeKind::Class));
        let cause = "the class was removed or made abstract, so its objects have gone";
        losses.extend(lost.map(|id| Loss::new(registry.type_name(Type::of(id)), cause)));
        let functions: FxHashSet<_> = migration.lost_functions().map(Delegate::function).map(|it| it.id()).collect();
        let cause = "it was removed or its signature changed, so the handles to it are null";
        losses.extend(functions.into_iter().map(|id| Loss::new(registry.function_name(id), cause)));
        losses
    }

    fn move_user_data(&self) {
        let user_data = &mut self.core.bound.borrow_mut().user_data;
        let successor = |&(id, key)| Some((*self.pairing.succession.types.get(&id)?, key));
        let moved: Vec<_> = user_data.iter().filter_map(|(key, data)| Some((successor(key)?, data.clone()))).collect();
        moved.into_iter().for_each(|(key, data)| _ = user_data.entry(key).or_insert(data));
    }

    /// The `OnReload` of each new class that has one.
    fn hooks(&self) -> FxHashMap<TypeId, FuncId> {
        let registry = self.core.runtime.registry();
        let hook = |class: TypeId| Some((class, find_hook(&registry, &registry[class].vtable)?));
        self.plan.classes.values().filter_map(|class| hook(class.new)).collect()
    }

    fn call_hooks(
        &mut self,
        modules: &[Module],
        hooks: &FxHashMap<TypeId, FuncId>,
        objects: Vec<Object>,
    ) -> Vec<Uncaught> {
        let core = self.core;
        let of_module =
            |module: &Module| Some((find_hook(&core.runtime.registry(), &module.compiled.checked.functions)?, None));
        let of_object = |object: Object| Some((*hooks.get(&object.class().type_id()?)?, Some(object)));
        let calls = modules.iter().filter_map(of_module).chain(objects.into_iter().filter_map(of_object));
        let raised = calls.filter_map(|(hook, this)| {
            let (module, function) = (self.module(core.runtime.registry()[hook].module), core.runtime.function(hook));
            // SAFETY: it takes nothing but the object of its class, if it is a method, and returns nothing.
            let call = || unsafe { function.call(&mut [this.as_ref().map_or(0, Object::bits)]) };
            let outcome = self.host.run(&module, None, call);
            let Error::Exception(uncaught) = core.uncaught(outcome.err()?) else { return None };
            self.host.0.on_exception(&module, &uncaught);
            Some(*uncaught)
        });
        raised.collect()
    }
}

fn find_hook(registry: &Registry, functions: &[FuncId]) -> Option<FuncId> {
    functions.iter().copied().find(|&id| {
        let def = &registry[id];
        def.name == HOOK && def.signature.params.is_empty() && def.signature.result.is_void()
    })
}

/// For a field that no constructor gives a value without its arguments.
fn construct_field(object: &Object, index: usize) -> Result<(), Exception> {
    let Some(field) = object.field(index) else { return Ok(()) };
    let ty = field.type_info();
    match ty.family() {
        Family::Object | Family::Plain => object.set_field(index, ty.construct()?.view()),
        _ => Ok(()),
    }
}
