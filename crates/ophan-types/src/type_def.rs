//! What the registry knows about one type.

use std::sync::Arc;

use crate::{Access, FuncId, ModuleId, Primitive, Registry, Signature, Type, TypeId};

#[derive(Clone, Debug)]
pub struct TypeDef {
    pub name: String,
    /// Such as `World::Doors`; empty for the global namespace.
    pub namespace: String,
    /// `None` for what the host binds, and for instances of its templates.
    pub module: Option<ModuleId>,
    /// The type that a child funcdef, such as `array<T>::less`, is declared in.
    pub parent: Option<TypeId>,
    /// The types whose `parent` this is.
    pub children: Vec<TypeId>,
    pub kind: TypeKind,
    pub flags: TypeFlags,
    pub base: Option<TypeId>,
    /// Inherited fields first, so a field has the same index in every derived class.
    pub fields: Vec<Field>,
    pub constructors: Vec<FuncId>,
    /// The methods declared here. An interface method's slot is its index in this list.
    pub methods: Vec<FuncId>,
    /// A script class's implementation of each virtual slot, inherited slots first.
    pub vtable: Vec<FuncId>,
    /// Every interface that the type implements or extends, however indirectly.
    pub interfaces: Vec<Implementation>,
    /// Classes derived directly from this one. Complete once the module is built, unless the class is shared.
    pub derived: Vec<TypeId>,
    pub behaviours: Behaviours,
    /// How an initialiser list builds one.
    pub list: Option<ListForm>,
    /// Set on a template itself, such as `array<T>`, whose members mention its parameters.
    pub template: Option<Template>,
    /// Set on an instance, such as `array<int>`: the template, and its arguments.
    pub instance_of: Option<(TypeId, Vec<Type>)>,
    pub metadata: Vec<String>,
    pub doc: String,
}

impl TypeDef {
    pub fn new(name: impl Into<String>, kind: TypeKind) -> Self {
        Self {
            name: name.into(),
            namespace: String::new(),
            module: None,
            parent: None,
            children: Vec::new(),
            kind,
            flags: TypeFlags::default(),
            base: None,
            fields: Vec::new(),
            constructors: Vec::new(),
            methods: Vec::new(),
            vtable: Vec::new(),
            interfaces: Vec::new(),
            derived: Vec::new(),
            behaviours: Behaviours::default(),
            list: None,
            template: None,
            instance_of: None,
            metadata: Vec::new(),
            doc: String::new(),
        }
    }
}

/// Types fall in two families. *Values* (numbers, enums, plain types, strings, and all handles) are copied by
/// assignment, and no script code runs for that. *Objects* (`Class` and `Host` types that are not handles) have an
/// identity, live on the heap, and are built and copied only by their constructors and `opAssign`.
#[derive(Clone, Debug)]
pub enum TypeKind {
    Primitive(Primitive),
    Void,
    Null,
    Any,
    Error,
    /// Bytes with value semantics. Its methods are ordinary bindings.
    String,
    Enum {
        underlying: Primitive,
        values: Vec<(String, i64)>,
    },
    /// A host value made only of its `fields`, which are numbers or other plain types. It starts as zeros.
    Plain,
    /// A Rust value on the script heap.
    Host,
    Class,
    Interface,
    Funcdef(Signature),
    /// The `T` of a template type or function, by position.
    Parameter(u32),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TypeFlags {
    pub is_shared: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    /// A host type that scripts see as a value type: no handles to it, and no `&inout`.
    pub is_value: bool,
    /// A value type that stands for a handle, as `ref` does: `@`, `is` and `cast` go to its operators.
    pub acts_as_handle: bool,
    /// Written without `@`, it is a handle all the same.
    pub is_implicit_handle: bool,
    /// A host type that may hold script handles, and so be part of a cycle.
    pub holds_handles: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub access: Access,
    /// The class that declares it.
    pub owner: TypeId,
    pub metadata: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Implementation {
    pub interface: TypeId,
    /// The class's method for each of the interface's own `methods`. Empty where an interface extends another.
    pub methods: Vec<FuncId>,
}

/// The functions through which containers handle a type that they do not know.
#[derive(Clone, Copy, Debug, Default)]
pub struct Behaviours {
    /// Has no parameters.
    pub default_constructor: Option<FuncId>,
    /// Its one parameter is the type, by reference or as a handle.
    pub copy_constructor: Option<FuncId>,
    /// The class's own; the runtime goes on to those of its bases.
    pub destructor: Option<FuncId>,
    /// `opAssign`, `bool opEquals` and `int opCmp`, each with one parameter: the type, or a handle to it.
    pub assign: Option<FuncId>,
    pub equals: Option<FuncId>,
    pub compare: Option<FuncId>,
}

/// The checker turns an initialiser list into calls of ordinary bindings.
#[derive(Clone, Copy, Debug)]
pub enum ListForm {
    /// `{a, b}` is `constructor(2)`, then an assignment to `index(i)` for each item that is not left empty. An element
    /// that is an object is built by the list, gap or not, and `adopt(i, object)` makes that very object the element.
    Sequence { constructor: FuncId, index: FuncId, adopt: FuncId },
    /// `{{a, b}, {c, d}}` is `constructor(width, height)`, then likewise `index(x, y)` or `adopt(x, y, object)`.
    Grid { constructor: FuncId, index: FuncId, adopt: FuncId },
    /// `{{key, value}}` is `constructor()`, then `insert(key, value)` for each entry.
    Entries { constructor: FuncId, insert: FuncId },
    /// `{a, b}` is `constructor(a, b)`.
    Arguments { constructor: FuncId },
}

/// Says why a template cannot be instantiated with these arguments.
pub type ArgumentCheck = dyn Fn(&Registry, &[Type]) -> Result<(), String> + Send + Sync;

#[derive(Clone)]
pub struct Template {
    /// Types of kind [`TypeKind::Parameter`].
    pub parameters: Vec<TypeId>,
    /// Runs once the arguments' own declarations are complete.
    pub check: Option<Arc<ArgumentCheck>>,
}

impl std::fmt::Debug for Template {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Template").field("parameters", &self.parameters).finish_non_exhaustive()
    }
}
