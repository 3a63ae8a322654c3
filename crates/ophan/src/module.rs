//! A compiled module: its imports, globals, functions and classes.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::{Rc, Weak};

use ophan_check::tree::Body;
use ophan_check::{CheckedModule, Initializer};
use ophan_runtime::{Exception, Family, Runtime, Value, ValueCell};
use ophan_syntax::{SourceMap, Span};
use ophan_types::{Access, FuncId, FuncKind, GlobalId, TypeId, TypeKind};
use rustc_hash::FxHashMap;

use crate::engine::Core;
use crate::function::Checked;
use crate::{
    Args, Class, Data, Error, FieldInfo, Function, FunctionInfo, Position, Report, Result, Stage, TypeUsage, Uncaught,
};

/// What the engine keeps of a module.
pub(crate) struct Compiled {
    name: String,
    /// The API groups that it may use, or `None` for all.
    pub groups: Option<Vec<String>>,
    pub checked: CheckedModule,
    /// Every function with a body, lambdas and generated ones included.
    defined: Vec<FuncId>,
    type_spans: FxHashMap<TypeId, Span>,
    function_spans: FxHashMap<FuncId, Span>,
    pub sources: SourceMap,
    warnings: Vec<Report>,
    is_initialized: Cell<bool>,
    pub is_discarded: Rc<Cell<bool>>,
    /// Each import that was bound to this module, and its function here.
    importers: RefCell<Vec<(FuncId, FuncId)>>,
}

impl Compiled {
    pub fn new(
        name: String,
        groups: Option<Vec<String>>,
        checked: CheckedModule,
        bodies: &[(FuncId, Body)],
        sources: SourceMap,
        warnings: Vec<Report>,
    ) -> Self {
        Self {
            name,
            groups,
            defined: bodies.iter().map(|(id, _)| *id).collect(),
            type_spans: checked.type_spans.iter().copied().collect(),
            function_spans: checked.function_spans.iter().copied().collect(),
            checked,
            sources,
            warnings,
            is_initialized: Cell::new(false),
            is_discarded: Rc::default(),
            importers: RefCell::default(),
        }
    }

    pub fn type_position(&self, id: TypeId) -> Option<Position> {
        self.type_spans.get(&id).map(|&span| Position::new(&self.sources, span))
    }

    pub fn function_position(&self, id: FuncId) -> Option<Position> {
        self.function_spans.get(&id).map(|&span| Position::new(&self.sources, span))
    }
}

/// A compiled module. Names in it are given with their namespace, as in `World::gravity`.
#[derive(Clone)]
pub struct Module {
    core: Weak<Core>,
    compiled: Rc<Compiled>,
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
    pub fn from(&self) -> &str {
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
        let registry = core.runtime.registry();
        let wanted = &registry[self.id];
        let overloads = module.overloads(&core, &registry.function_name(self.id));
        let Some(target) = overloads.into_iter().find(|&id| registry[id].signature.matches(&wanted.signature)) else {
            return Err(Error::lookup(format!("`{}` has no function `{}`", module.name(), self.function.declaration)));
        };
        module.compiled.importers.borrow_mut().push((self.id, target));
        core.runtime.function(self.id).import.set(core.runtime.function(target));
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

    fn core(&self) -> Result<Rc<Core>> {
        if self.compiled.is_discarded.get() { Err(Error::ModuleGone) } else { Core::upgrade(&self.core) }
    }

    pub(crate) fn publish(&self, core: &Core) {
        let (registry, checked) = (core.runtime.registry(), &self.compiled.checked);
        let mut bound = core.bound.borrow_mut();
        let is_new = |id: &TypeId| registry[*id].flags.is_shared && !bound.declared.contains(id);
        let types: Vec<_> = checked.types.iter().copied().filter(is_new).collect();
        let is_own = |id: &FuncId| registry[*id].traits.is_shared && registry[*id].module == Some(checked.id);
        let functions: Vec<_> = checked.functions.iter().copied().filter(is_own).collect();
        core.checker.borrow_mut().publish(&registry, &types, &functions);
        bound.declared.extend(types);
    }

    /// The name of its source.
    pub fn name(&self) -> &str {
        &self.compiled.name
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
        for &(id, initializer) in &self.compiled.checked.globals {
            match initializer {
                Initializer::Zero => {}
                Initializer::Number(bits) => set_number(&core.runtime, id, bits).map_err(|it| core.uncaught(it))?,
                Initializer::Function(id) => Function::<()>(Checked::choose(&core, "", &[id])?).call(())?,
            }
        }
        Ok(())
    }

    /// Releases what the globals hold, and gives them their first values again.
    pub fn reset(&self) -> Result<()> {
        let core = self.core()?;
        self.clear_globals(&core);
        self.compiled.is_initialized.set(false);
        self.initialize()
    }

    /// Releases its globals and unbinds the imports that lead to it. Its handles give errors from now on, and its
    /// code is freed once no object or callback needs it.
    pub fn discard(&self) -> Result<()> {
        let core = self.core()?;
        self.compiled.is_discarded.set(true);
        self.clear_globals(&core);
        for (import, target) in self.compiled.importers.take() {
            let import = &core.runtime.function(import).import;
            if std::ptr::eq(import.get(), core.runtime.function(target)) {
                import.set(std::ptr::null());
            }
        }
        core.checker.borrow_mut().forget_shared(&core.runtime.registry(), self.compiled.checked.id);
        core.tiers.discard(&core.runtime, self.compiled.checked.id);
        Ok(())
    }

    fn clear_globals(&self, core: &Core) {
        let globals = || self.compiled.checked.globals.iter().map(|&(id, _)| id);
        core.runtime.release_objects_of(globals().collect());
        globals().for_each(|id| core.runtime.clear_global(id));
    }

    /// Finds a type from its name as this module would write it: `array<Door@>`.
    pub fn type_named(&self, name: &str) -> Result<TypeUsage> {
        TypeUsage::named(&self.core()?, name, &self.compiled.checked.types)
    }

    /// Looks up the global function of this name that takes the tuple `A` and returns `R`.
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
            let name =
                if def.namespace.is_empty() { def.name.clone() } else { format!("{}::{}", def.namespace, def.name) };
            FieldInfo::new(&registry, name, def.ty, Access::Public, &def.metadata)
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

    /// Runs the module as a program: initialises it, calls `entry`, and runs all coroutines to their end.
    ///
    /// The entry takes nothing. The result is its `int`, or 0 if it returns something else. An exception ends only
    /// its own coroutine, and one in any but the entry goes to `report`. Running out of fuel or memory, and an
    /// interruption, end them all.
    pub fn run(&self, entry: &str, report: impl FnMut(&Uncaught)) -> Result<i32> {
        let core = self.core()?;
        let registry = core.runtime.registry();
        let id = self.overloads(&core, entry).into_iter().find(|&id| registry[id].signature.params.is_empty());
        let id = id.ok_or_else(|| Error::lookup(format!("no function `{entry}()`")))?;
        drop(registry);
        self.initialize()?;
        core.library.coroutines.run(&core, id, report)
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
