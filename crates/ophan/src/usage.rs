//! What a host can learn about a type as a script uses it.

use std::any::Any;
use std::rc::{Rc, Weak};

use ophan_runtime::{InRuntime, TypeInfo};
use ophan_types::{Param, Passing, Signature, Type, TypeId};

use crate::bind::parse_type;
use crate::engine::Core;
use crate::{Error, Result};

/// How a parameter or a result is passed by reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    /// `&in`
    In,
    /// `&out`
    Out,
    /// `&inout` or `&`, and a returned reference.
    InOut,
}

/// A type with its qualifiers and template arguments, such as `const array<Door@>@`.
#[derive(Clone, Debug)]
pub struct TypeUsage {
    core: Weak<Core>,
    ty: Type,
    reference: Option<ReferenceKind>,
    name: String,
    arguments: Vec<TypeUsage>,
}

impl TypeUsage {
    pub(crate) fn new(core: &Rc<Core>, ty: Type) -> Self {
        let registry = core.runtime.registry();
        let arguments = registry[ty.id].instance_of.iter().flat_map(|(_, arguments)| arguments);
        let arguments = arguments.map(|&argument| Self::new(core, argument)).collect();
        Self { core: Rc::downgrade(core), ty, reference: None, name: registry.type_name(ty), arguments }
    }

    pub(crate) fn of_param(core: &Rc<Core>, param: &Param) -> Self {
        let reference = match param.passing {
            Passing::Value => None,
            Passing::In => Some(ReferenceKind::In),
            Passing::Out => Some(ReferenceKind::Out),
            Passing::InOut => Some(ReferenceKind::InOut),
        };
        Self { reference, name: core.runtime.registry().parameter_type(param), ..Self::new(core, param.ty) }
    }

    pub(crate) fn of_result(core: &Rc<Core>, signature: &Signature) -> Self {
        let mut usage = Self::new(core, signature.result);
        if signature.returns_reference {
            usage.reference = Some(ReferenceKind::InOut);
            usage.name.push('&');
        }
        usage
    }

    /// The type of an erased value.
    pub fn of(ty: &TypeInfo) -> Result<Self> {
        Ok(Self::new(&Core::of(ty.runtime())?, ty.ty()))
    }

    /// `own` are the script types that can be named besides those that all modules see.
    pub(crate) fn named(core: &Rc<Core>, text: &str, own: &[TypeId]) -> Result<Self> {
        let is_visible = |id| own.contains(&id) || core.bound.borrow().declared.contains(&id);
        let ty = parse_type(&mut core.runtime.registry_mut(), text, &is_visible).map_err(Error::lookup)?;
        Ok(Self::new(core, ty))
    }

    pub(crate) fn with_id(core: &Rc<Core>, id: u32) -> Option<Self> {
        core.runtime.registry().has_type(TypeId(id)).then(|| Self::new(core, Type::of(TypeId(id))))
    }

    /// A number that stands for the type in its engine, whatever its qualifiers.
    pub fn id(&self) -> u32 {
        self.ty.id.0
    }

    /// As a script writes it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the value, or the object behind the handle, cannot be changed.
    pub fn is_const(&self) -> bool {
        self.ty.is_const
    }

    /// Whether it is written with `@`.
    pub fn is_handle(&self) -> bool {
        self.ty.is_handle
    }

    /// Whether it is a funcdef.
    pub fn is_function(&self) -> bool {
        let is_funcdef =
            |core: Rc<Core>| matches!(core.runtime.registry()[self.ty.id].kind, ophan_types::TypeKind::Funcdef(_));
        self.core.upgrade().is_some_and(is_funcdef)
    }

    /// For a parameter or a result that is written with `&`.
    pub fn reference(&self) -> Option<ReferenceKind> {
        self.reference
    }

    /// The arguments of a template's instance.
    pub fn arguments(&self) -> &[TypeUsage] {
        &self.arguments
    }

    /// Whether it is that type, derives from it or implements it.
    pub fn is_subtype_of(&self, other: &Self) -> bool {
        let core = self.core.upgrade().filter(|_| self.core.ptr_eq(&other.core));
        core.is_some_and(|core| core.runtime.registry().is_subtype(self.ty.id, other.ty.id))
    }

    /// The `T` that the host has attached to the type, or else to its template.
    pub fn user_data<T: 'static>(&self) -> Option<Rc<T>> {
        let core = self.core.upgrade()?;
        let template = core.runtime.registry()[self.ty.id].instance_of.as_ref().map(|(template, _)| *template);
        let find = |id| core.bound.borrow().user_data.get(&(id, std::any::TypeId::of::<T>())).cloned();
        find(self.ty.id).or_else(|| template.and_then(find))?.downcast().ok()
    }

    /// Attaches a `T` to the type, which may be a script's, in the place of any other `T`.
    pub fn set_user_data<T: 'static>(&self, data: T) -> Result<()> {
        let (core, data): (_, Rc<dyn Any>) = (Core::upgrade(&self.core)?, Rc::new(data));
        let _old = core.bound.borrow_mut().user_data.insert((self.ty.id, std::any::TypeId::of::<T>()), data);
        Ok(())
    }
}

impl PartialEq for TypeUsage {
    fn eq(&self, other: &Self) -> bool {
        (self.ty, self.reference) == (other.ty, other.reference) && self.core.ptr_eq(&other.core)
    }
}
