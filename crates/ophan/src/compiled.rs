//! What the engine keeps of a module.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ophan_check::CheckedModule;
use ophan_runtime::{Family, Runtime};
use ophan_syntax::{SourceMap, Span};
use ophan_types::{FuncId, GlobalId, ModuleId, Registry, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Position, Report, Sandbox};

pub(crate) struct Compiled {
    pub name: String,
    /// The API groups that it may use, or `None` for all.
    pub groups: Option<Vec<String>>,
    pub sandbox: Option<Sandbox>,
    pub checked: CheckedModule,
    /// Every function with a body, lambdas and generated ones included.
    pub defined: Vec<FuncId>,
    type_spans: FxHashMap<TypeId, Span>,
    function_spans: FxHashMap<FuncId, Span>,
    pub sources: SourceMap,
    pub warnings: Vec<Report>,
    pub is_initialized: Cell<bool>,
    /// Whether initialising it got to the end.
    pub has_values: Cell<bool>,
    /// What its globals started as, unless that is zero; see `value_bytes`.
    pub first_values: RefCell<FxHashMap<GlobalId, Vec<u8>>>,
    pub is_published: Cell<bool>,
    pub is_discarded: Rc<Cell<bool>>,
    /// It was discarded by a reload, which ends its `shared` entities too.
    pub is_retired: Rc<Cell<bool>>,
    /// Whether it is the first to declare some `shared` entity.
    pub shares: bool,
    pub is_snippet: bool,
    /// The earlier modules whose declarations it uses, and how many later ones use its own.
    pub uses: FxHashSet<ModuleId>,
    pub users: Cell<usize>,
    /// The module that its imports from each place were bound to.
    pub exporters: RefCell<FxHashMap<String, ModuleId>>,
    /// Each import that was bound to this module, and its function here.
    pub importers: RefCell<FxHashMap<FuncId, FuncId>>,
}

impl Compiled {
    pub fn new(
        name: String,
        groups: Option<Vec<String>>,
        checked: CheckedModule,
        defined: Vec<FuncId>,
        sources: SourceMap,
        warnings: Vec<Report>,
    ) -> Self {
        Self {
            name,
            groups,
            sandbox: None,
            defined,
            type_spans: checked.type_spans.iter().copied().collect(),
            function_spans: checked.function_spans.iter().copied().collect(),
            checked,
            sources,
            warnings,
            is_initialized: Cell::new(false),
            has_values: Cell::new(false),
            first_values: RefCell::default(),
            is_published: Cell::new(false),
            is_discarded: Rc::default(),
            is_retired: Rc::default(),
            shares: false,
            is_snippet: false,
            uses: FxHashSet::default(),
            users: Cell::new(0),
            exporters: RefCell::default(),
            importers: RefCell::default(),
        }
    }

    pub fn vacant() -> Self {
        let vacant = Self::new(
            String::new(),
            None,
            CheckedModule::new(ModuleId(u32::MAX)),
            Vec::new(),
            SourceMap::new(),
            Vec::new(),
        );
        vacant.is_discarded.set(true);
        vacant.is_retired.set(true);
        vacant
    }

    /// `outer` are the modules that a snippet was compiled within.
    pub fn note_sharing(&mut self, registry: &Registry, outer: &[Rc<Self>]) {
        let CheckedModule { id, types, functions, .. } = &self.checked;
        self.uses = registry.modules_behind(types.iter().copied(), functions.iter().copied());
        self.uses.remove(id);
        self.is_snippet = !outer.is_empty();
        self.uses.extend(outer.iter().map(|outer| outer.checked.id));
        self.shares = types.iter().any(|&ty| registry[ty].flags.is_shared && registry[ty].home() == Some(*id))
            || functions.iter().any(|&it| registry[it].traits.is_shared && registry[it].module == Some(*id));
    }

    pub fn note_first_value(&self, runtime: &Runtime, global: GlobalId) {
        self.first_values.borrow_mut().extend(value_bytes(runtime, global).map(|bytes| (global, bytes)));
    }

    /// Whether a number, a string or a plain value is no longer what its initialiser made it.
    pub fn has_changed(&self, runtime: &Runtime, global: GlobalId) -> bool {
        let first_values = self.first_values.borrow();
        value_bytes(runtime, global).is_some_and(|now| now != first_values.get(&global).map_or(&[][..], Vec::as_slice))
    }

    /// The flag that tells the host's handles when a declaration of this module has ended.
    pub fn end_of(&self, is_shared: bool) -> Rc<Cell<bool>> {
        if is_shared { self.is_retired.clone() } else { self.is_discarded.clone() }
    }

    pub fn type_position(&self, id: TypeId) -> Option<Position> {
        self.type_spans.get(&id).map(|&span| Position::new(&self.sources, span))
    }

    pub fn function_position(&self, id: FuncId) -> Option<Position> {
        self.function_spans.get(&id).map(|&span| Position::new(&self.sources, span))
    }
}

/// The value of a global that is no object or handle. Zero has no bytes.
fn value_bytes(runtime: &Runtime, global: GlobalId) -> Option<Vec<u8>> {
    let value = runtime.global(global).ok()?.get().ok()?;
    let slots = value.view().slots();
    match value.type_info().family() {
        Family::String => value.view().string().map(|text| text.to_vec()),
        Family::Number(_) | Family::Plain if slots.iter().all(|&slot| slot == 0) => Some(Vec::new()),
        Family::Number(_) | Family::Plain => Some(slots.iter().flat_map(|slot| slot.to_le_bytes()).collect()),
        _ => None,
    }
}
