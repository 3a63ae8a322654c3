//! Functions and their signatures.

use crate::{Intrinsic, ModuleId, Type, TypeId};

crate::index_type! {
    /// A function in the [`Registry`](crate::Registry).
    FuncId
}

crate::index_type! {
    /// The Rust code behind a host function. All instances of a template's method share one.
    BindingId
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Passing {
    #[default]
    Value,
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub struct Param {
    /// Empty where the declaration gives none.
    pub name: String,
    pub ty: Type,
    pub passing: Passing,
    /// The source text of the default argument.
    pub default: Option<String>,
    /// In a template: where `T` is a handle, this parameter is a handle to a const object.
    pub const_if_handle: bool,
}

impl Param {
    pub fn new(ty: Type, passing: Passing) -> Self {
        Self { name: String::new(), ty, passing, default: None, const_if_handle: false }
    }

    /// Whether the callee just gets an object or a handle: not an output, and not a reference to a handle.
    pub fn is_input(&self) -> bool {
        match self.passing {
            Passing::Value | Passing::In => true,
            Passing::InOut => !self.ty.is_handle,
            Passing::Out => false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub result: Type,
    pub returns_reference: bool,
    pub params: Vec<Param>,
    /// The last parameter stands for any number of arguments.
    pub is_variadic: bool,
}

impl Signature {
    pub fn new(result: Type, params: Vec<Param>) -> Self {
        Self { result, returns_reference: false, params, is_variadic: false }
    }

    /// Whether a function with one signature can be called through a funcdef with the other.
    pub fn matches(&self, other: &Self) -> bool {
        self.result == other.result && self.returns_reference == other.returns_reference && self.has_params_of(other)
    }

    pub fn has_params_of(&self, other: &Self) -> bool {
        self.is_variadic == other.is_variadic
            && self.params.iter().map(Self::identity).eq(other.params.iter().map(Self::identity))
    }

    /// Whether the callee may change its own copy of an argument is no business of the caller's.
    fn identity(param: &Param) -> (Type, Passing) {
        let mut ty = param.ty;
        if param.passing == Passing::Value {
            ty.is_const &= ty.is_handle;
            ty.is_const_handle = false;
        }
        (ty, param.passing)
    }
}

#[derive(Clone, Debug)]
pub enum FuncKind {
    /// Has a checked body, written by the script or generated for it.
    Script,
    Host(BindingId),
    /// An interface's method.
    Abstract,
    /// `import … from "module"`, which the host binds later.
    Import {
        from: String,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FuncRole {
    /// A global function, a lambda, or the initialiser of a global.
    #[default]
    Free,
    Method,
    /// A script's constructor takes a zeroed `this` and returns `void`. The host's takes no `this`, and its
    /// signature returns the new value or object.
    Constructor,
    Destructor,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    Public,
    Protected,
    Private,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FuncTraits {
    pub is_const: bool,
    pub is_final: bool,
    pub is_explicit: bool,
    pub is_property: bool,
    /// A host's setter that stands for a field, so that `++` and `+=` work on it as they do on one.
    pub is_field: bool,
    pub is_shared: bool,
    /// The compiler wrote it.
    pub is_generated: bool,
    /// A binding that may suspend its caller, as `yield` does.
    pub suspends: bool,
}

#[derive(Clone, Debug)]
pub struct FuncDef {
    pub name: String,
    pub namespace: String,
    /// `None` for what the host binds.
    pub module: Option<ModuleId>,
    /// The type of a method, constructor or destructor. For a template's member, the instance.
    pub owner: Option<TypeId>,
    pub role: FuncRole,
    pub kind: FuncKind,
    pub signature: Signature,
    pub access: Access,
    pub traits: FuncTraits,
    /// A script method's index in its class's `vtable`, or in its interface's `methods`.
    pub slot: Option<u32>,
    /// Set on a template function itself: types of kind `Parameter`.
    pub type_parameters: Vec<TypeId>,
    /// Set on an instance of a template function.
    pub type_arguments: Vec<Type>,
    pub intrinsic: Option<Intrinsic>,
    /// The binding that a script's method calls instead of this one, with `this` before the arguments.
    pub in_methods: Option<FuncId>,
    /// The API group of a binding, such as `entity`; empty for what every module may use.
    pub group: String,
    /// For a `shared` function with default arguments: the API groups of its module, if that may use only some.
    pub author_groups: Option<Box<[String]>>,
    pub metadata: Vec<String>,
    pub doc: String,
}

impl FuncDef {
    pub fn new(name: impl Into<String>, kind: FuncKind, signature: Signature) -> Self {
        Self {
            name: name.into(),
            namespace: String::new(),
            module: None,
            owner: None,
            role: FuncRole::Free,
            kind,
            signature,
            access: Access::Public,
            traits: FuncTraits::default(),
            slot: None,
            type_parameters: Vec::new(),
            type_arguments: Vec::new(),
            intrinsic: None,
            in_methods: None,
            group: String::new(),
            author_groups: None,
            metadata: Vec::new(),
            doc: String::new(),
        }
    }

    pub fn is_host(&self) -> bool {
        matches!(self.kind, FuncKind::Host(_))
    }

    /// The type of `this`, for a function that takes one.
    pub fn receiver(&self) -> Option<TypeId> {
        match self.role {
            FuncRole::Free => None,
            FuncRole::Constructor if self.is_host() => None,
            FuncRole::Method | FuncRole::Constructor | FuncRole::Destructor => self.owner,
        }
    }
}
