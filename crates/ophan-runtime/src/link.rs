//! Turns declarations into the records that running code points to, each when it is first asked for.

use std::cell::{Ref, RefCell};
use std::hash::Hash;
use std::ops::Deref;
use std::ptr::{self, NonNull};

use ophan_types::{BindingId, Declarations, FuncId, FuncKind, GlobalId, Type, TypeId, TypeKind};
use rustc_hash::FxHashMap;

use crate::class::{Methods, Shape};
use crate::heap::Pool;
use crate::layout::{FieldLayout, HEADER_SIZE, Layout, Part, Scalar};
use crate::string::Letters;
use crate::{
    Binding, Class, Exception, Family, Function, HostClass, Object, Runtime, ScriptString, TypeInfo, ValueCell, array,
    cyclic, delegate,
};

/// A pointer from one of a runtime's records to another. A record outlives all that point to it.
#[repr(transparent)]
pub(crate) struct Link<T>(NonNull<T>);

impl<T> Link<T> {
    #[inline]
    pub fn new(record: &T) -> Self {
        Self(record.into())
    }
}

impl<T> Clone for Link<T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<T> Deref for Link<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: links are held only by records, and by values that pin the runtime.
        unsafe { self.0.as_ref() }
    }
}

/// Records at fixed addresses.
struct Table<K, T>(RefCell<FxHashMap<K, NonNull<T>>>);

impl<K, T> Default for Table<K, T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, T> Table<K, T> {
    #[inline]
    fn get(&self, key: K, make: impl FnOnce() -> T) -> &T {
        let known = self.0.borrow().get(&key).copied();
        let record = known.unwrap_or_else(|| {
            let record = make();
            *self.0.borrow_mut().entry(key).or_insert_with(|| NonNull::from(Box::leak(Box::new(record))))
        });
        // SAFETY: it is freed only with the table, or once nothing can use it.
        unsafe { record.as_ref() }
    }

    fn for_each(&self, mut visit: impl FnMut(&K, &T)) {
        // SAFETY: as in `get`.
        self.0.borrow().iter().for_each(|(key, record)| visit(key, unsafe { record.as_ref() }));
    }

    /// # Safety
    /// Nothing may use these records again.
    unsafe fn remove(&self, is_gone: impl Fn(&K) -> bool) {
        let mut records = self.0.borrow_mut();
        // SAFETY: each came from a box.
        records
            .extract_if(|key, _| is_gone(key))
            .for_each(|(_, record)| drop(unsafe { Box::from_raw(record.as_ptr()) }));
    }
}

impl<K, T> Drop for Table<K, T> {
    fn drop(&mut self) {
        // SAFETY: each came from a box.
        self.0.get_mut().values().for_each(|record| drop(unsafe { Box::from_raw(record.as_ptr()) }));
    }
}

/// What IR refers to. A back end puts its address in the code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Class(TypeId),
    /// The class of a cell that holds this type.
    Cell(Type),
    Type(Type),
    Function(FuncId),
    /// The delegate object of a global function.
    Handle(FuncId),
    /// The cell of a global.
    Global(GlobalId),
    String(Box<[u8]>),
    /// Where the runtime keeps the bits of the [`Tenancy`](crate::sandbox::Tenancy) that was entered last.
    InnermostSandbox,
}

pub(crate) struct Builtin {
    pub string: Class,
    /// For plain elements, and for counted ones.
    pub buffers: [Class; 2],
    pub function: Class,
    pub delegate: Class,
    pub byte_reference: Class,
    pub string_type: Link<TypeInfo>,
}

impl Builtin {
    pub fn new(runtime: &Runtime) -> Self {
        let class = |shape, is_tracked| Class::new(runtime, shape, Pool::new(delegate::SIZE, is_tracked));
        Self {
            string: class(Shape::String, false),
            buffers: [false, true].map(|is_counted| class(Shape::Buffer { is_counted }, false)),
            function: class(Shape::Delegate, false),
            delegate: class(Shape::Delegate, true),
            byte_reference: crate::byte_reference::class(runtime),
            string_type: Link::new(runtime.type_info(Type::STRING)),
        }
    }
}

#[derive(Default)]
pub(crate) struct Links {
    functions: Table<FuncId, Function>,
    classes: Table<TypeId, Option<Class>>,
    cells: Table<(Type, bool), Class>,
    types: Table<Type, TypeInfo>,
    interfaces: RefCell<FxHashMap<TypeId, u32>>,
    /// The numbers of interfaces that have gone. Using them again keeps each class's table short.
    spare_interfaces: RefCell<Vec<u32>>,
    globals: RefCell<FxHashMap<GlobalId, Object>>,
    literals: RefCell<FxHashMap<Box<[u8]>, ScriptString>>,
    pub letters: Letters,
    bindings: RefCell<Vec<Binding>>,
    /// `None` stands for an array.
    host_classes: RefCell<FxHashMap<TypeId, Option<HostClass>>>,
}

impl Runtime {
    /// # Safety
    /// The shim must follow the calling convention for the signature of each function that is declared with the id.
    pub unsafe fn add_binding(&self, binding: Binding) -> BindingId {
        let mut bindings = self.links.bindings.borrow_mut();
        bindings.push(binding);
        BindingId::new(bindings.len() - 1)
    }

    /// What a back end may do in place of calling a host function, and the shim that this stands for.
    pub fn shortcut(&self, id: FuncId) -> Option<(crate::shortcut::Route, crate::Entry)> {
        let FuncKind::Host(binding) = self.registry()[id].kind else { return None };
        let binding = &self.links.bindings.borrow()[binding.index()];
        Some((binding.shortcut.as_ref()?.route, binding.shim))
    }

    /// Says what the objects of a host type, or of all instances of a host template, hold.
    pub fn set_host_class(&self, id: TypeId, class: HostClass) {
        self.links.host_classes.borrow_mut().insert(id, Some(class));
    }

    /// Says that the instances of a template are [`Array`](crate::Array)s.
    pub fn set_array_template(&self, id: TypeId) {
        self.links.host_classes.borrow_mut().insert(id, None);
    }

    pub fn function(&self, id: FuncId) -> &Function {
        self.links.functions.get(id, || {
            let (def, bindings) = (&self.registry()[id], self.links.bindings.borrow());
            let binding = if let FuncKind::Host(binding) = def.kind { Some(&bindings[binding.index()]) } else { None };
            Function::new(self, id, def, binding)
        })
    }

    /// The implementation that a call of `method` on `object` reaches.
    ///
    /// # Panics
    /// If the object is not of the method's type.
    pub fn dispatch(&self, object: &Object, method: FuncId) -> &Function {
        let registry = self.registry();
        let (Some(owner), Some(slot)) = (registry[method].owner, registry[method].slot) else {
            return self.function(method);
        };
        assert!(ptr::eq(object.runtime(), self) && object.class().is_subtype_of(owner), "not a method of this object");
        let class = &registry[object.class().supertypes[0]];
        let interface = class.interfaces.iter().find(|each| each.interface == owner);
        self.function(interface.map_or(&class.vtable, |interface| &interface.methods)[slot as usize])
    }

    pub fn type_info(&self, ty: Type) -> &TypeInfo {
        self.links.types.get(ty, || TypeInfo::new(self, ty))
    }

    #[inline]
    pub fn string_type(&self) -> &TypeInfo {
        &self.builtin().string_type
    }

    /// The index of an interface's table in each class that implements it.
    pub fn interface_number(&self, id: TypeId) -> u32 {
        let mut numbers = self.links.interfaces.borrow_mut();
        let next = numbers.len() as u32;
        *numbers.entry(id).or_insert_with(|| self.links.spare_interfaces.borrow_mut().pop().unwrap_or(next))
    }

    /// `None` unless the type is a script class or a host type.
    pub fn class(&self, id: TypeId) -> Option<&Class> {
        self.links.classes.get(id, || self.link_class(id)).as_ref()
    }

    fn link_class(&self, id: TypeId) -> Option<Class> {
        let registry = self.registry();
        let def = &registry[id];
        let methods = |ids: &[FuncId]| ids.iter().map(|&id| Link::new(self.function(id))).collect::<Methods>();
        let (shape, size) = match def.kind {
            TypeKind::Class => {
                let FieldLayout { offsets, whole } = FieldLayout::of(&registry, id);
                let own: Vec<_> = registry.lineage(id).filter_map(|id| registry[id].behaviours.destructor).collect();
                let counted = counted_offsets(&whole.parts, 0);
                (Shape::Fields { offsets: offsets.into(), counted, destructors: methods(&own) }, whole.size as usize)
            }
            TypeKind::Host => {
                let declared = def.instance_of.as_ref().map_or(id, |(template, _)| *template);
                match *self.links.host_classes.borrow().get(&declared)? {
                    Some(host) => (Shape::Host(host), host.size),
                    None => {
                        let element = self.type_info(*def.instance_of.as_ref()?.1.first()?);
                        (Shape::Array { element: Link::new(element) }, array::SIZE)
                    }
                }
            }
            _ => return None,
        };
        // A reload gives a bound container another class where it lies, so no edit may change its pool.
        let may_be_reclassed =
            matches!(shape, Shape::Host(_)) && def.flags.holds_handles && !registry.modules_behind([id], []).is_empty();
        let is_tracked = may_be_reclassed || cyclic::can_form_cycle(&registry, id);
        let mut class = Class::new(self, shape, Pool::new(size, is_tracked));
        class.supertypes = registry.lineage(id).chain(def.interfaces.iter().map(|each| each.interface)).collect();
        let interfaces = def.interfaces.iter().map(|i| (self.interface_number(i.interface), methods(&i.methods)));
        class.set_methods(methods(&def.vtable), interfaces.collect());
        Some(class)
    }

    pub(crate) fn cell_class(&self, ty: Type, may_be_garbage: bool) -> &Class {
        self.links.cells.get((ty, may_be_garbage), || {
            let layout = Layout::of(&self.registry(), ty);
            let counted = counted_offsets(&layout.parts, HEADER_SIZE);
            let is_tracked = may_be_garbage && layout.is_counted() && ty.id != TypeId::STRING;
            let shape = Shape::Fields { offsets: Box::default(), counted, destructors: Box::default() };
            Class::new(self, shape, Pool::new((HEADER_SIZE + layout.size) as usize, is_tracked))
        })
    }

    /// The cell of a global, which starts zeroed.
    pub fn global(&self, id: GlobalId) -> Result<ValueCell, Exception> {
        let ty = self.registry()[id].ty;
        let known = self.links.globals.borrow().get(&id).cloned();
        let cell = match known {
            Some(cell) => cell,
            None => {
                let class = self.cell_class(ty, false);
                let header = self.heap.for_engine(|| self.heap.allocate(class, class.pool))?;
                // SAFETY: the block is new, and has the pool's size.
                let cell = unsafe {
                    header.add(1).cast::<u8>().write_bytes(0, class.pool.size() - HEADER_SIZE as usize);
                    Object::from_header(header)
                };
                self.links.globals.borrow_mut().insert(id, cell.clone());
                cell
            }
        };
        Ok(ValueCell::wrap(self.type_info(ty), cell))
    }

    /// Sets a global to zero, which releases what it held.
    pub fn clear_global(&self, id: GlobalId) {
        if let Ok(cell) = self.global(id) {
            cell.set(crate::Value::zero(cell.type_info()).view()).expect("zero fits any type");
        }
    }

    /// An address that stays valid, and an object that stays alive, until `unlink` or `retain_literals` ends it.
    pub fn resolve(&self, symbol: &Symbol) -> Result<u64, Exception> {
        Ok(match symbol {
            Symbol::Class(id) => ptr::from_ref(self.class(*id).expect("only classes are instantiated")) as u64,
            Symbol::Cell(ty) => ptr::from_ref(self.cell_class(*ty, true)) as u64,
            Symbol::Type(ty) => ptr::from_ref(self.type_info(*ty)) as u64,
            Symbol::Function(id) => ptr::from_ref(self.function(*id)) as u64,
            Symbol::Handle(id) => self.function(*id).handle()?.bits(),
            Symbol::Global(id) => self.global(*id)?.object.as_ref().map_or(0, Object::bits),
            Symbol::InnermostSandbox => self.sandboxes.innermost.as_ptr() as u64,
            Symbol::String(bytes) => {
                let mut literals = self.links.literals.borrow_mut();
                if !literals.contains_key(bytes) {
                    literals.insert(bytes.clone(), self.heap.for_engine(|| ScriptString::new(self, bytes))?);
                }
                literals[bytes].bits()
            }
        })
    }

    /// Releases the objects that these globals hold, in the order of their declarations, and the host's last. The
    /// other globals keep their values, which destructors may read.
    pub fn release_objects_of(&self, mut globals: Vec<GlobalId>) {
        globals
            .retain(|&id| matches!(self.type_info(self.registry()[id].ty).family(), Family::Handle | Family::Object));
        globals.sort_unstable_by_key(|&id| (self.registry()[id].module.is_none(), id));
        globals.into_iter().for_each(|id| self.clear_global(id));
    }

    pub(crate) fn linked_globals(&self) -> Vec<GlobalId> {
        self.links.globals.borrow().keys().copied().collect()
    }

    /// Frees the objects that compiled code points to, after which none may run.
    pub(crate) fn release_constants(&self) {
        self.links.globals.take();
        self.links.literals.take();
        self.links.letters.clear();
        self.links.functions.for_each(|_, function| function.handle.set(None));
    }

    /// The types that a [`Value`](crate::Value) has now.
    pub(crate) fn pinned_types(&self) -> Vec<TypeId> {
        let mut pinned = Vec::new();
        self.links.types.for_each(|ty, info| pinned.extend(info.is_pinned().then_some(ty.id)));
        pinned
    }

    /// What the cells of each class hold.
    pub(crate) fn cell_types(&self) -> FxHashMap<*const Class, Type> {
        let mut types = FxHashMap::default();
        self.links.cells.for_each(|&(ty, _), class| _ = types.insert(ptr::from_ref(class), ty));
        types
    }

    pub(crate) fn global_cells(&self) -> Ref<'_, FxHashMap<GlobalId, Object>> {
        self.links.globals.borrow()
    }

    /// Frees declarations, with their records and the cells of their globals.
    ///
    /// # Safety
    /// No script may be running, none of their modules may be [in use](Self::modules_in_use), and no code or pointer
    /// that leads to their records may be used again.
    pub unsafe fn unlink(&self, gone: &Declarations) {
        let links = &self.links;
        // SAFETY: the caller's promise. The cells go before their classes.
        self.heap.for_engine(|| unsafe {
            gone.globals.iter().for_each(|id| drop(links.globals.borrow_mut().remove(id)));
            links.functions.remove(|id| gone.functions.contains(id));
            links.classes.remove(|id| gone.types.contains(id));
            links.cells.remove(|(ty, _)| gone.types.contains(&ty.id));
            links.types.remove(|ty| gone.types.contains(&ty.id));
        });
        let mut spare = links.spare_interfaces.borrow_mut();
        spare.extend(
            links.interfaces.borrow_mut().extract_if(|id, _| gone.types.contains(id)).map(|(_, number)| number),
        );
        self.registry_mut().remove(gone);
    }

    /// Frees the other string literals, unless a value still shares them.
    ///
    /// # Safety
    /// No code that mentions one of the others may run again.
    pub unsafe fn retain_literals(&self, is_mentioned: impl Fn(&[u8]) -> bool) {
        // SAFETY: the table holds a count of each.
        let is_shared =
            |text: &ScriptString| unsafe { Object::in_slot(&text.bits()).is_some_and(|it| !it.is_unique()) };
        let mut literals = self.links.literals.borrow_mut();
        self.heap.for_engine(|| literals.retain(|bytes, text| is_shared(text) || is_mentioned(bytes)));
    }
}

fn counted_offsets(parts: &[Part], start: u32) -> Box<[u32]> {
    parts.iter().filter(|part| part.scalar == Scalar::Counted).map(|part| start + part.offset).collect()
}
