//! A compiled module: its imports, globals, functions and classes.

use std::fmt;
use std::rc::{Rc, Weak};

use ophan_check::Initializer;
use ophan_runtime::{Exception, Family, Runtime, Value, ValueCell};
use ophan_types::{Access, FuncId, FuncKind, GlobalId, ModuleId, TypeId, TypeKind};

pub(crate) use crate::compiled::Compiled;
use crate::engine::Core;
use crate::function::Checked;
use crate::{Args, Class, Data, Error, FieldInfo, Function, FunctionInfo, Report, Result, Stage, TypeUsage, Uncaught};

/// A compiled module. Names in it are given with their namespace, as in `World::gravity`.
#[derive(Clone)]
pub struct Module {
    core: Weak<Core>,
    pub(crate) compiled: Rc<Compiled>,
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.name()).finish()
    }
}

/// An `import … from "module"` declaration.
#[derive(Clone, Debug)]
pub struct Import {
    core: Weak<Core>,
    id: FuncId,
    from: String,
    function: FunctionInfo,
}

impl Import {
    /// The text after `from`.
    pub fn module_name(&self) -> &str {
        &self.from
    }

    /// What it declares.
    pub fn function(&self) -> &FunctionInfo {
        &self.function
    }

    /// Binds it to the function of `module` that has the same name and signature. Calling an import that is not
    /// bound raises a script exception.
    pub fn bind(&self, module: &Module) -> Result<()> {
        let core = module.core()?;
        if !self.core.ptr_eq(&module.core) {
            return Err(Error::WrongEngine);
        }
        module.bind_import(&core, self.id, module.export_for(&core, self.id)?);
        Ok(())
    }
}

fn is_named(qualified: &str, namespace: &str, name: &str) -> bool {
    qualified.rsplit_once("::").unwrap_or(("", qualified)) == (namespace, name)
}

impl Module {
    pub(crate) fn new(core: &Rc<Core>, compiled: Rc<Compiled>) -> Self {
        Self { core: Rc::downgrade(core), compiled }
    }

    pub(crate) fn id(&self) -> ModuleId {
        self.compiled.checked.id
    }

    pub(crate) fn core(&self) -> Result<Rc<Core>> {
        if self.compiled.is_discarded.get() { Err(Error::ModuleGone) } else { Core::upgrade(&self.core) }
    }

    pub(crate) fn publish(&self, core: &Core) {
        let (registry, checked) = (core.runtime.registry(), &self.compiled.checked);
        let mut bound = core.bound.borrow_mut();
        let is_new = |id: &TypeId| registry[*id].flags.is_shared && !bound.declared.contains(id);
        let types: Vec<_> = checked.types.iter().copied().filter(is_new).collect();
        let is_own = |id: &FuncId| registry[*id].traits.is_shared && registry[*id].module == Some(checked.id);
        let functions: Vec<_> = checked.functions.iter().copied().filter(is_own).collect();
        core.note_new_bindings();
        core.checker.borrow_mut().publish(&registry, &types, &functions);
        bound.declared.extend(types);
        self.compiled.is_published.set(true);
    }

    /// The name of its source.
    pub fn name(&self) -> &str {
        &self.compiled.name
    }

    /// The names of the files that it was compiled from, the included ones too.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.compiled.sources.files().map(|(_, file)| &**file.name())
    }

    /// What the compiler warned about.
    pub fn warnings(&self) -> &[Report] {
        &self.compiled.warnings
    }

    /// Its `import` declarations, each of which the host binds.
    pub fn imports(&self) -> Result<Vec<Import>> {
        let core = self.core()?;
        let import = |&id: &FuncId| {
            let FuncKind::Import { from } = core.runtime.registry()[id].kind.clone() else { return None };
            Some(Import { core: self.core.clone(), id, from, function: FunctionInfo::new(&core, id) })
        };
        Ok(self.compiled.checked.imports.iter().filter_map(import).collect())
    }

    /// Gives the globals their values, unless that was done or tried before.
    pub fn initialize(&self) -> Result<()> {
        let core = self.core()?;
        if self.compiled.is_initialized.replace(true) {
            return Ok(());
        }
        self.compiled
            .checked
            .globals
            .iter()
            .try_for_each(|&(id, initializer)| self.initialize_global(&core, id, initializer))?;
        self.compiled.has_values.set(true);
        Ok(())
    }

    pub(crate) fn initialize_global(&self, core: &Rc<Core>, id: GlobalId, initializer: Initializer) -> Result<()> {
        match initializer {
            Initializer::Zero => return Ok(()),
            Initializer::Number(bits) => set_number(&core.runtime, id, bits).map_err(|it| core.uncaught(it))?,
            Initializer::Function(id) => Function::<()>(Checked::choose(core, "", &[id])?).call(())?,
        }
        self.compiled.note_first_value(&core.runtime, id);
        Ok(())
    }

    /// Releases what the globals hold, and gives them their first values again.
    pub fn reset(&self) -> Result<()> {
        let core = self.core()?;
        self.clear_globals(&core);
        self.compiled.is_initialized.set(false);
        self.compiled.has_values.set(false);
        self.initialize()
    }

    /// Releases its globals and unbinds the imports that lead to it. Its handles give errors from now on, and its
    /// code and declarations are freed once no object or callback needs them.
    pub fn discard(&self) -> Result<()> {
        let core = self.core()?;
        self.end(&core);
        core.checker.borrow_mut().forget_shared(&core.runtime.registry(), self.id());
        core.reclaim();
        Ok(())
    }

    /// Discards it with its `shared` entities.
    pub(crate) fn retire(&self, core: &Core) {
        self.compiled.is_retired.set(true);
        self.end(core);
    }

    fn end(&self, core: &Core) {
        if self.compiled.is_discarded.replace(true) {
            return;
        }
        self.clear_globals(core);
        self.importers(core)
            .into_iter()
            .for_each(|(import, _)| core.runtime.function(import).import.set(std::ptr::null()));
        core.discarded.borrow_mut().push(self.id());
    }

    /// The imports that are bound to this module, each with its function here.
    pub(crate) fn importers(&self, core: &Core) -> Vec<(FuncId, FuncId)> {
        let (runtime, mut importers) = (&core.runtime, self.compiled.importers.borrow_mut());
        importers.retain(|&import, &mut target| {
            let exists = [import, target].into_iter().all(|id| runtime.registry().has_function(id));
            exists && std::ptr::eq(runtime.function(import).import.get(), runtime.function(target))
        });
        let mut bound: Vec<_> = importers.iter().map(|(&import, &target)| (import, target)).collect();
        bound.sort_unstable();
        bound
    }

    /// Its function with the name and the signature of an import.
    pub(crate) fn export_for(&self, core: &Core, import: FuncId) -> Result<FuncId> {
        let registry = core.runtime.registry();
        let mut overloads = self.overloads(core, &registry.function_name(import)).into_iter();
        let target = overloads.find(|&id| registry[id].signature.matches(&registry[import].signature));
        target.ok_or_else(|| {
            Error::lookup(format!("`{}` has no function `{}`", self.name(), registry.declaration(import)))
        })
    }

    pub(crate) fn bind_import(&self, core: &Core, import: FuncId, target: FuncId) {
        let registry = core.runtime.registry();
        let mut importers = self.compiled.importers.borrow_mut();
        if importers.len() == importers.capacity() {
            importers.retain(|&import, _| registry.has_function(import));
        }
        importers.insert(import, target);
        core.runtime.function(import).import.set(core.runtime.function(target));
        if let (FuncKind::Import { from }, Some(importer)) = (&registry[import].kind, registry[import].module) {
            core.modules.borrow()[importer.index()].exporters.borrow_mut().insert(from.clone(), self.id());
        }
    }

    fn clear_globals(&self, core: &Core) {
        let globals = || self.compiled.checked.globals.iter().map(|&(id, _)| id);
        core.runtime.tidying(|| core.runtime.release_objects_of(globals().collect()));
        globals().for_each(|id| core.runtime.clear_global(id));
    }

    /// Finds a type from its name as this module would write it: `array<Door@>`.
    pub fn type_named(&self, name: &str) -> Result<TypeUsage> {
        TypeUsage::named(&self.core()?, name, &self.compiled.checked.types)
    }

    /// Looks up the global function of this name that takes the tuple `A` and returns `R`.
    ///
    /// # Errors
    /// [`Error::Lookup`] if there is none, and [`Error::ModuleGone`] once the module is discarded or reloaded.
    pub fn function<A: Args, R: Data>(&self, name: &str) -> Result<Function<A, R>> {
        let core = self.core()?;
        Checked::choose(&core, name, &self.overloads(&core, name)).map(Function)
    }

    fn overloads(&self, core: &Core, name: &str) -> Vec<FuncId> {
        let registry = core.runtime.registry();
        let functions = self.compiled.checked.functions.iter().copied();
        functions.filter(|&id| is_named(name, &registry[id].namespace, &registry[id].name)).collect()
    }

    /// Describes its global functions.
    pub fn functions(&self) -> Result<Vec<FunctionInfo>> {
        let core = self.core()?;
        Ok(self.compiled.checked.functions.iter().map(|&id| FunctionInfo::new(&core, id)).collect())
    }

    /// Looks up a class or an interface.
    pub fn class(&self, name: &str) -> Result<Class> {
        let found = self.classes_where(|namespace, own| is_named(name, namespace, own))?.pop();
        found.ok_or_else(|| Error::lookup(format!("`{}` has no class `{name}`", self.name())))
    }

    /// All its classes and interfaces.
    pub fn classes(&self) -> Result<Vec<Class>> {
        self.classes_where(|_, _| true)
    }

    fn classes_where(&self, is_wanted: impl Fn(&str, &str) -> bool) -> Result<Vec<Class>> {
        let core = self.core()?;
        let registry = core.runtime.registry();
        let ids = self.compiled.checked.types.iter().filter(|&&id| {
            let def = &registry[id];
            matches!(def.kind, TypeKind::Class | TypeKind::Interface) && is_wanted(&def.namespace, &def.name)
        });
        Ok(ids.map(|&id| Class::new(&core, id)).collect())
    }

    /// Describes its global variables, in the order in which they get their values.
    pub fn globals(&self) -> Result<Vec<FieldInfo>> {
        let core = self.core()?;
        let registry = core.runtime.registry();
        let describe = |&(id, _): &(GlobalId, _)| {
            let def = &registry[id];
            FieldInfo::new(&registry, registry.global_name(id), def.ty, Access::Public, &def.metadata)
        };
        Ok(self.compiled.checked.globals.iter().map(describe).collect())
    }

    /// Reads a global variable.
    pub fn get<T: Data>(&self, global: &str) -> Result<T> {
        let core = self.core()?;
        core.read(self.global(&core, global)?.1.view())
    }

    /// Assigns to a global variable.
    pub fn set<T: Data>(&self, global: &str, value: T) -> Result<()> {
        let core = self.core()?;
        let (cell, current) = self.global(&core, global)?;
        core.write(&current, value, |value| cell.set(value))
    }

    fn global(&self, core: &Core, name: &str) -> Result<(ValueCell, Value)> {
        let registry = core.runtime.registry();
        let mut ids = self.compiled.checked.globals.iter().map(|&(id, _)| id);
        let id = ids.find(|&id| is_named(name, &registry[id].namespace, &registry[id].name));
        let id = id.ok_or_else(|| Error::lookup(format!("`{}` has no global `{name}`", self.name())))?;
        let found = core.runtime.global(id).and_then(|cell| cell.get().map(|value| (cell, value)));
        found.map_err(|exception| core.uncaught(exception))
    }

    /// Evaluates an expression of type `R`, or runs statements if that is `()`, as a function of this module would:
    /// with its globals, functions, types and `using namespace`s, and only its API groups.
    pub fn eval<R: Data>(&self, snippet: &str) -> Result<R> {
        self.core()?.eval(snippet, Some(&self.compiled))
    }

    /// As [`Engine::show`](crate::Engine::show), with all that [`eval`](Self::eval) sees.
    pub fn show(&self, snippet: &str) -> Result<Option<String>> {
        self.core()?.show(snippet, std::slice::from_ref(&self.compiled))
    }

    /// Runs the module as a program: initialises it, calls `entry`, and runs all coroutines to their end.
    ///
    /// The entry takes nothing. The result is its `int`, or 0 if it returns something else. An exception ends only
    /// its own coroutine, and one in any but the entry goes to `report`. Running out of fuel or memory, and an
    /// interruption, end them all. Unlike a call, it may pause for what is hot to be compiled, which costs less in all.
    pub fn run(&self, entry: &str, report: impl FnMut(&Uncaught)) -> Result<i32> {
        let core = self.core()?;
        let registry = core.runtime.registry();
        let id = self.overloads(&core, entry).into_iter().find(|&id| registry[id].signature.params.is_empty());
        let id = id.ok_or_else(|| Error::lookup(format!("no function `{entry}()`")))?;
        drop(registry);
        core.tiers.without_frames(|| {
            self.initialize()?;
            core.library.coroutines.run(&core, id, report)
        })
    }

    /// Shows every function of the module at one stage of compilation.
    pub fn dump(&self, stage: Stage) -> Result<String> {
        let core = self.core()?;
        let dump = |&id: &FuncId| core.tiers.dump(core.runtime.function(id), stage).map_err(|it| core.uncaught(it));
        Ok(self.compiled.defined.iter().map(dump).collect::<Result<Vec<_>>>()?.join("\n"))
    }
}

fn set_number(runtime: &Runtime, id: GlobalId, bits: u64) -> Result<(), Exception> {
    let cell = runtime.global(id)?;
    let Family::Number(primitive) = cell.type_info().family() else { unreachable!("only a number starts as one") };
    Value::from_number(cell.type_info(), primitive, bits).map_or(Ok(()), |number| cell.set(number.view()))
}
