//! What can be said about a bound function beyond its Rust type.

use std::panic::Location;

use ophan_types::{FuncDef, FuncKind, FuncRole, Intrinsic, Signature, Type};

use super::Scope;
use super::spec::SignatureSpec;
use crate::glue::shim::Shim;

/// A function, method or constructor that is being bound.
pub struct FunctionBinding {
    /// Complete but for its kind, owner and signature.
    pub(super) def: FuncDef,
    /// An index into the binder's types.
    pub(super) owner: Option<usize>,
    pub(super) signature: SignatureSpec,
    pub(super) shim: Shim,
    pub(super) params: Vec<String>,
    pub(super) type_parameters: Vec<String>,
    pub(super) is_mutating: bool,
    pub(super) builds_lists: bool,
    pub(super) location: &'static Location<'static>,
}

impl FunctionBinding {
    #[track_caller]
    pub(super) fn new(
        name: &str,
        scope: &Scope,
        role: FuncRole,
        owner: Option<usize>,
        signature: SignatureSpec,
        shim: Shim,
    ) -> Self {
        let mut def = FuncDef::new(name, FuncKind::Abstract, Signature::new(Type::VOID, Vec::new()));
        (def.role, def.namespace, def.group) = (role, scope.namespace.clone(), scope.group.clone());
        Self {
            def,
            owner,
            signature,
            shim,
            params: Vec::new(),
            type_parameters: Vec::new(),
            is_mutating: false,
            builds_lists: false,
            location: Location::caller(),
        }
    }

    /// Names every parameter but `this`, each with an optional default in script source: `["from", "speed = 1.5f"]`.
    pub fn params<'a>(&mut self, params: impl IntoIterator<Item = &'a str>) -> &mut Self {
        self.params = params.into_iter().map(String::from).collect();
        self
    }

    /// Describes it in the generated reference.
    pub fn doc(&mut self, text: &str) -> &mut Self {
        self.def.doc = text.into();
        self
    }

    /// Puts it in an API group; see [`Source::groups`](crate::Source::groups).
    pub fn group(&mut self, name: &str) -> &mut Self {
        self.def.group = name.into();
        self
    }

    /// Keeps this constructor from being used for implicit conversions.
    pub fn explicit(&mut self) -> &mut Self {
        self.def.traits.is_explicit = true;
        self
    }

    /// Makes this `get_x` or `set_x` an accessor of the property `x`.
    pub fn property(&mut self) -> &mut Self {
        self.def.traits.is_property = true;
        self
    }

    /// Says that this method changes its object although it does not take `&mut self`, so it is not `const`.
    pub fn mutating(&mut self) -> &mut Self {
        self.is_mutating = true;
        self
    }

    /// Lets it call [`Call::suspend`](crate::Call::suspend).
    pub fn suspends(&mut self) -> &mut Self {
        self.def.traits.suspends = true;
        self
    }

    /// Makes it a template function with these type parameters, called as `find<Door>()`.
    pub fn template<'a>(&mut self, parameters: impl IntoIterator<Item = &'a str>) -> &mut Self {
        self.type_parameters = parameters.into_iter().map(String::from).collect();
        self
    }

    /// Makes it the constructor, or a method, of its type's [`ListForm`](crate::ListForm). Scripts cannot call it.
    pub fn builds_lists(&mut self) -> &mut Self {
        self.builds_lists = true;
        self
    }

    /// Lets machine code do the common case itself.
    #[doc(hidden)]
    pub fn shortcut(&mut self, shortcut: ophan_runtime::shortcut::Shortcut) -> &mut Self {
        self.shim.set_shortcut(shortcut);
        self
    }

    /// Lets the compiler replace a call by instructions that give the same result.
    pub(crate) fn intrinsic(&mut self, intrinsic: Intrinsic) -> &mut Self {
        self.def.intrinsic = Some(intrinsic);
        self
    }
}
