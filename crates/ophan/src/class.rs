//! What a host can learn about a script's classes, and do with them.

use std::cell::{Cell, OnceCell};
use std::rc::{Rc, Weak};

use ophan_types::{Access, FuncId, Registry, Type, TypeId, TypeKind};

use crate::engine::Core;
use crate::function::Checked;
use crate::{Args, Data, Error, Method, Position, Result, ScriptObject, TypeUsage};

/// A script's class or interface.
#[derive(Clone, Debug)]
pub struct Class {
    core: Weak<Core>,
    id: TypeId,
    is_gone: Rc<Cell<bool>>,
    name: String,
    position: Option<Position>,
    is_abstract: bool,
    supertypes: Vec<String>,
    metadata: Vec<String>,
    fields: Vec<FieldInfo>,
    methods: Vec<FunctionInfo>,
    default_constructor: OnceCell<Checked<(), ()>>,
}

/// A field of a script class, or a global variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldInfo {
    /// As declared.
    pub name: String,
    /// Its type as a script writes it, such as `float` or `array<Door@>`.
    pub type_name: String,
    /// Whether that type is an enum.
    pub is_enum: bool,
    /// Neither `private` nor `protected`.
    pub is_public: bool,
    /// The text of each `[…]` before it.
    pub metadata: Vec<String>,
}

impl FieldInfo {
    pub(crate) fn new(registry: &Registry, name: String, ty: Type, access: Access, metadata: &[String]) -> Self {
        Self {
            name,
            type_name: registry.type_name(ty),
            is_enum: matches!(registry[ty.id].kind, TypeKind::Enum { .. }),
            is_public: access == Access::Public,
            metadata: metadata.to_vec(),
        }
    }
}

/// A script's function or method.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionInfo {
    /// As declared, without its class or namespace.
    pub name: String,
    /// The whole of it, such as `bool Door::open(float speed = 1) const`.
    pub declaration: String,
    /// The type of each parameter, such as `float` or `const string&in`.
    pub params: Vec<TypeUsage>,
    /// The type that it returns.
    pub result: TypeUsage,
    /// Neither `private` nor `protected`.
    pub is_public: bool,
    /// The text of each `[…]` before it.
    pub metadata: Vec<String>,
    /// Where its name is declared.
    pub position: Option<Position>,
}

impl FunctionInfo {
    pub(crate) fn new(core: &Rc<Core>, id: FuncId) -> Self {
        let registry = core.runtime.registry();
        let def = &registry[id];
        Self {
            name: def.name.clone(),
            declaration: registry.declaration(id),
            params: def.signature.params.iter().map(|param| TypeUsage::of_param(core, param)).collect(),
            result: TypeUsage::of_result(core, &def.signature),
            is_public: def.access == Access::Public,
            metadata: def.metadata.clone(),
            position: def.module.and_then(|module| core.modules.borrow()[module.index()].function_position(id)),
        }
    }
}

/// The methods of a class as its own objects have them, or all those of an interface.
fn methods(registry: &Registry, id: TypeId) -> Vec<FuncId> {
    let def = &registry[id];
    match def.kind {
        TypeKind::Class => def.vtable.clone(),
        TypeKind::Interface => {
            let inherited = def.interfaces.iter().flat_map(|each| &registry[each.interface].methods);
            def.methods.iter().chain(inherited).copied().collect()
        }
        _ => Vec::new(),
    }
}

impl Core {
    /// The flag that is set once the type has ended.
    pub(crate) fn end_of_type(&self, id: TypeId) -> Rc<Cell<bool>> {
        let def = &self.runtime.registry()[id];
        def.module.map(|module| self.modules.borrow()[module.index()].end_of(def.flags.is_shared)).unwrap_or_default()
    }
}

impl Class {
    pub(crate) fn new(core: &Rc<Core>, id: TypeId) -> Self {
        let registry = core.runtime.registry();
        let def = &registry[id];
        let supertypes = registry.lineage(id).skip(1).chain(def.interfaces.iter().map(|each| each.interface));
        let fields =
            def.fields.iter().map(|it| FieldInfo::new(&registry, it.name.clone(), it.ty, it.access, &it.metadata));
        let written = methods(&registry, id).into_iter().filter(|&method| !registry[method].traits.is_generated);
        Self {
            core: Rc::downgrade(core),
            id,
            is_gone: core.end_of_type(id),
            name: registry.type_name(Type::of(id)),
            position: def.module.and_then(|module| core.modules.borrow()[module.index()].type_position(id)),
            is_abstract: def.flags.is_abstract || !matches!(def.kind, TypeKind::Class),
            supertypes: supertypes.map(|id| registry.type_name(Type::of(id))).collect(),
            metadata: def.metadata.clone(),
            fields: fields.collect(),
            methods: written.map(|method| FunctionInfo::new(core, method)).collect(),
            default_constructor: OnceCell::new(),
        }
    }

    fn core(&self) -> Result<Rc<Core>> {
        if self.is_gone.get() { Err(Error::ModuleGone) } else { Core::upgrade(&self.core) }
    }

    /// Its name with its namespace, such as `World::Door`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its name is declared.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    /// The class that it derives from directly.
    pub fn base(&self) -> Result<Option<Self>> {
        let core = self.core()?;
        let base = core.runtime.registry().lineage(self.id).nth(1);
        Ok(base.map(|id| Self::new(&core, id)))
    }

    /// Whether it is an `abstract` class or an interface, and so cannot be created.
    pub fn is_abstract(&self) -> bool {
        self.is_abstract
    }

    /// The names of its bases, nearest first, and then of its interfaces.
    pub fn supertypes(&self) -> &[String] {
        &self.supertypes
    }

    /// The text of each `[…]` before it.
    pub fn metadata(&self) -> &[String] {
        &self.metadata
    }

    /// Its fields, the inherited ones first.
    pub fn fields(&self) -> &[FieldInfo] {
        &self.fields
    }

    /// Its methods, with the inherited ones that it does not override.
    pub fn methods(&self) -> &[FunctionInfo] {
        &self.methods
    }

    /// Looks up the method of this name that takes the tuple `A` and returns `R`.
    pub fn method<A: Args, R: Data>(&self, name: &str) -> Result<Method<A, R>> {
        let core = self.core()?;
        let registry = core.runtime.registry();
        let mut overloads = methods(&registry, self.id);
        overloads.retain(|&method| registry[method].name == name);
        Method::choose(&core, self.id, &format!("{}::{name}", self.name), &overloads)
    }

    /// Whether it has a constructor without parameters.
    pub fn has_default_constructor(&self) -> bool {
        Core::upgrade(&self.core).is_ok_and(|core| {
            let constructors = core.runtime.registry()[self.id].constructors.clone();
            Checked::<(), ()>::choose(&core, &self.name, &constructors).is_ok()
        })
    }

    /// Whether `object` is of this very class.
    pub fn is_class_of(&self, object: &ScriptObject) -> bool {
        object.0.core.ptr_eq(&self.core) && object.erased().is_ok_and(|it| it.class().type_id() == Some(self.id))
    }

    /// Makes an object with the default constructor.
    pub fn create(&self) -> Result<ScriptObject> {
        self.core()?;
        if let Some(constructor) = self.default_constructor.get() {
            return constructor.construct(());
        }
        let constructor = self.constructor()?;
        self.default_constructor.get_or_init(|| constructor).construct(())
    }

    /// Makes an object with the constructor that takes the tuple `A`.
    pub fn create_with<A: Args>(&self, args: A::Items<'_>) -> Result<ScriptObject> {
        self.constructor::<A>()?.construct(args)
    }

    fn constructor<A: Args>(&self) -> Result<Checked<A, ()>> {
        let core = self.core()?;
        if self.is_abstract {
            return Err(Error::lookup(format!("`{}` is abstract, so it cannot be created", self.name)));
        }
        let constructors = core.runtime.registry()[self.id].constructors.clone();
        Checked::choose(&core, &self.name, &constructors)
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.core.ptr_eq(&other.core)
    }
}
