//! Script types and signatures as Rust types describe them, before any name is resolved.

use std::any::{Any, TypeId as RustId};
use std::rc::Rc;

use ophan_runtime::Array;
use ophan_types::{Param, Passing, Registry, Signature, Type, TypeId, TypeKind};
use rustc_hash::FxHashMap;

/// A Rust type that names a script type: any [`Data`](crate::Data), or a marker from [`erased`](crate::erased).
pub trait ScriptType {
    #[doc(hidden)]
    fn spec() -> Spec;
}

#[derive(Clone, Debug)]
pub enum Base {
    Builtin(TypeId),
    /// What was bound for this key, and the Rust name to blame.
    Rust(RustId, &'static str),
    Parameter(usize),
    Array(Box<Spec>),
    /// The type whose member is being bound.
    Owner,
    /// The same, as the result of a method that returns its own `this`.
    Receiver,
    /// A whole type, with its qualifiers, as a script writes it.
    Named(String),
    /// A class or an interface that the host has declared.
    Declared(&'static str),
    /// Any class, which only a look-up can accept.
    AnyObject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indirection {
    Direct,
    Handle,
    HandleUnlessValue,
}

#[derive(Clone, Debug)]
pub struct Spec {
    pub base: Base,
    pub indirection: Indirection,
    pub is_const: bool,
    pub const_if_handle: bool,
}

impl Spec {
    pub fn of(base: Base) -> Self {
        Self { base, indirection: Indirection::Direct, is_const: false, const_if_handle: false }
    }

    pub fn builtin(id: TypeId) -> Self {
        Self::of(Base::Builtin(id))
    }

    pub fn rust<Key: 'static, Named>() -> Self {
        Self::of(Base::Rust(RustId::of::<Key>(), std::any::type_name::<Named>()))
    }

    pub fn named(text: &str) -> Self {
        Self::of(Base::Named(text.into()))
    }

    pub fn handle(self) -> Self {
        Self { indirection: Indirection::Handle, ..self }
    }

    pub fn handle_unless_value(self) -> Self {
        Self { indirection: Indirection::HandleUnlessValue, ..self }
    }

    pub fn constant(self) -> Self {
        Self { is_const: true, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct ParamSpec {
    pub ty: Spec,
    pub passing: Passing,
    pub is_variadic: bool,
    /// It gets the `this` of the method that makes the call.
    pub is_this: bool,
}

impl ParamSpec {
    pub fn new(ty: Spec, passing: Passing) -> Self {
        Self { ty, passing, is_variadic: false, is_this: false }
    }

    pub fn value(ty: Spec) -> Self {
        Self::new(ty, Passing::Value)
    }

    /// `const T &in`. For a handle type, that is a reference to its object, which takes the same slot.
    pub fn input(ty: Spec) -> Self {
        Self::new(Spec { indirection: Indirection::Direct, ..ty }.constant(), Passing::In)
    }

    pub fn value_or_input(ty: Spec) -> Self {
        if ty.indirection == Indirection::Handle { Self::value(ty) } else { Self::input(ty) }
    }
}

#[derive(Clone, Debug)]
pub struct ResultSpec {
    pub ty: Spec,
    pub is_reference: bool,
}

impl ResultSpec {
    pub fn value(ty: Spec) -> Self {
        Self { ty, is_reference: false }
    }

    pub fn reference(ty: Spec) -> Self {
        Self { ty, is_reference: true }
    }
}

#[derive(Clone, Debug)]
pub struct SignatureSpec {
    pub params: Vec<ParamSpec>,
    pub result: ResultSpec,
}

/// What the engine knows of types beyond the registry.
#[derive(Clone, Default)]
pub struct BoundTypes {
    /// The script type that each bound Rust type stands for.
    pub ids: FxHashMap<RustId, TypeId>,
    /// The script types that every module sees.
    pub declared: Vec<TypeId>,
    /// For each host type that has a base, its `Upcast`.
    pub upcasts: FxHashMap<TypeId, Rc<dyn Any>>,
    pub user_data: FxHashMap<(TypeId, RustId), Rc<dyn Any>>,
}

impl BoundTypes {
    pub fn array(&self) -> Option<TypeId> {
        self.ids.get(&RustId::of::<Array>()).copied()
    }

    pub fn declared_class(&self, registry: &Registry, name: &str) -> Option<TypeId> {
        let is_class = |&id: &TypeId| matches!(registry[id].kind, TypeKind::Class | TypeKind::Interface);
        self.declared.iter().copied().filter(is_class).find(|&id| registry.type_name(Type::of(id)) == name)
    }

    /// Whether the Rust type behind `spec` can read and write values of a script's type.
    pub fn fits(&self, registry: &Registry, spec: &Spec, ty: Type) -> bool {
        let def = &registry[ty.id];
        match &spec.base {
            Base::Builtin(id) => ty.id == *id && !ty.is_handle,
            Base::Rust(key, _) => self.ids.get(key).is_some_and(|&id| match (registry.funcdef(id), &def.kind) {
                (Some(bound), TypeKind::Funcdef(own)) => bound.matches(own),
                _ => {
                    ty.id == id
                        || registry.is_subtype(ty.id, id)
                        || registry.is_subtype(id, ty.id)
                        || def.instance_of.as_ref().is_some_and(|(template, _)| *template == id)
                }
            }),
            Base::Array(element) => def.instance_of.as_ref().is_some_and(|(template, arguments)| {
                Some(*template) == self.array() && self.fits(registry, element, arguments[0])
            }),
            Base::AnyObject => matches!(def.kind, TypeKind::Class | TypeKind::Interface | TypeKind::Host),
            Base::Declared(name) => {
                self.declared_class(registry, name).is_some_and(|id| registry.is_subtype(ty.id, id))
            }
            Base::Parameter(_) | Base::Owner | Base::Receiver | Base::Named(_) => false,
        }
    }

    /// Whether Rust can call a function of that signature with these arguments, and read its result.
    pub fn can_call(&self, registry: &Registry, signature: &Signature, args: &[ParamSpec], result: &Spec) -> bool {
        let accepts = |(param, arg): (&Param, &ParamSpec)| {
            let is_lent = match param.passing {
                Passing::Value | Passing::In => true,
                Passing::Out | Passing::InOut => registry.is_object(param.ty),
            };
            is_lent && self.fits(registry, &arg.ty, param.ty)
        };
        signature.params.len() == args.len()
            && !signature.is_variadic
            && signature.params.iter().zip(args).all(accepts)
            && (!signature.returns_reference || registry.is_object(signature.result))
            && self.fits(registry, result, signature.result)
    }
}
