//! The objects that a host holds. It reaches them only through the runtime's root table.

use std::fmt;
use std::marker::PhantomData;
use std::rc::{Rc, Weak};

use ophan_runtime::{Exception, Fault, InRuntime, Object, RootId, Runtime, Value};

use crate::bind::spec::{Base, ScriptType, Spec};
use crate::engine::Core;
use crate::erased::{Host, HostRef};
use crate::glue::data::Rooted;
use crate::{Class, Data, Error, HostType, Result};

/// One entry of the root table.
pub struct Root {
    pub(crate) core: Weak<Core>,
    id: RootId,
}

impl Root {
    pub(crate) fn new(object: Object) -> Result<Self, Exception> {
        Ok(Self::within(&Core::of(object.runtime())?, object))
    }

    /// `object` is of that engine.
    pub(crate) fn within(core: &Rc<Core>, object: Object) -> Self {
        Self { core: Rc::downgrade(core), id: core.runtime.add_root(object) }
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Result<(Rc<Core>, Object)> {
        let core = Core::upgrade(&self.core)?;
        let Some(object) = core.runtime.root(self.id) else { return Err(self.why_empty(&core.runtime)) };
        Ok((core, object))
    }

    #[inline(always)]
    pub(crate) fn object_in(&self, runtime: &Runtime) -> Result<Object> {
        // Our `Weak` keeps the address of its core from being used again.
        let is_ours = runtime.embedder.get().is_some_and(|core| std::ptr::addr_eq(core.as_ptr(), self.core.as_ptr()));
        match if is_ours { runtime.root(self.id) } else { None } {
            Some(object) => Ok(object),
            None if is_ours => Err(self.why_empty(runtime)),
            None if self.core.strong_count() == 0 => Err(Error::EngineGone),
            None => Err(Error::WrongEngine),
        }
    }

    #[cold]
    fn why_empty(&self, runtime: &Runtime) -> Error {
        if runtime.is_root_lost(self.id) { Error::ModuleGone } else { Error::EngineGone }
    }
}

impl Clone for Root {
    fn clone(&self) -> Self {
        match self.get() {
            Ok((core, object)) => Self::within(&core, object),
            Err(_) => Self { core: Weak::new(), id: self.id },
        }
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        if let Some(core) = self.core.upgrade() {
            core.runtime.remove_root(self.id);
        }
    }
}

/// Whether both hold the same object.
impl PartialEq for Root {
    fn eq(&self, other: &Self) -> bool {
        self.get().ok().map(|(_, object)| object) == other.get().ok().map(|(_, object)| object)
    }
}

impl fmt::Debug for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}

/// A handle to an object of a script class. It keeps the object alive, and a clone is the same object.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptObject(pub(crate) Root);

impl ScriptObject {
    /// The object's own class.
    pub fn class(&self) -> Result<Class> {
        let (core, object) = self.0.get()?;
        let id = object.class().type_id().ok_or_else(|| Error::lookup("a function has no class".into()))?;
        Ok(Class::new(&core, id))
    }

    /// Reads a field, whatever its access.
    pub fn get<T: Data>(&self, field: &str) -> Result<T> {
        let (core, object) = self.0.get()?;
        core.read(find_field(&object, field)?.1.view())
    }

    /// Assigns to a field, whatever its access.
    pub fn set<T: Data>(&self, field: &str, value: T) -> Result<()> {
        let (core, object) = self.0.get()?;
        let (index, current) = find_field(&object, field)?;
        core.write(&current, value, |value| object.set_field(index, value))
    }

    /// Sets a field of any number or enum type, converting as a script's cast does.
    pub fn set_number(&self, field: &str, value: i64) -> Result<()> {
        let (core, object) = self.0.get()?;
        let (index, current) = find_field(&object, field)?;
        let ty = current.type_info();
        let number = Value::from_number(ty, ophan_types::Primitive::Int64, value as u64).filter(|_| !ty.ty().is_const);
        let number = number.ok_or_else(|| Error::lookup(format!("`{field}` is a `{}`, not a number", ty.name())))?;
        object.set_field(index, number.view()).map_err(|exception| core.uncaught(exception))
    }

    /// The object as an erased value, for [`cast`](crate::erased::cast) and for its [`address`](Object::address).
    pub fn erased(&self) -> Result<Object> {
        self.0.get().map(|(_, object)| object)
    }
}

fn find_field(object: &Object, name: &str) -> Result<(usize, Value)> {
    let registry = object.runtime().registry();
    let class = object.class().type_id().map(|id| &registry[id]);
    crate::erased::field_index(object, name).and_then(|index| Some((index, object.field(index)?))).ok_or_else(|| {
        Error::lookup(format!("`{}` has no field `{name}`", class.map_or("a function", |class| &class.name)))
    })
}

impl ScriptType for ScriptObject {
    fn spec() -> Spec {
        Spec::of(Base::AnyObject).handle()
    }
}

impl Rooted for ScriptObject {
    fn from_root(root: Root) -> Self {
        Self(root)
    }

    fn root(&self) -> &Root {
        &self.0
    }
}

/// A handle to an object of a bound reference type: `T@`. It keeps the object alive, and a clone is the same object.
pub struct Handle<T>(Root, PhantomData<T>);

impl<T: HostType> Handle<T> {
    pub(crate) fn create(core: &Rc<Core>, value: T) -> Result<Self> {
        let id = core.bound.borrow().ids.get(&std::any::TypeId::of::<Host<T>>()).copied();
        let class =
            id.filter(|&id| core.runtime.registry()[id].template.is_none()).and_then(|id| core.runtime.class(id));
        let unbound = || Error::lookup(format!("`{}` is not bound, or is a template", std::any::type_name::<T>()));
        let object = class.ok_or_else(unbound)?.wrap(value).map_err(|exception| core.uncaught(exception))?;
        Ok(Self::from_root(Root::within(core, object)))
    }

    /// Borrows the value. Fails while a call is changing it.
    pub fn with<R>(&self, read: impl FnOnce(&T) -> R) -> Result<R> {
        self.access(|host| Ok(read(&*host.borrow()?)))
    }

    /// Borrows the value mutably. Fails while a call is using it.
    pub fn with_mut<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.access(|host| Ok(change(&mut *host.borrow_mut()?)))
    }

    fn access<R>(&self, access: impl FnOnce(HostRef<'_, T>) -> Result<R, Exception>) -> Result<R> {
        let (core, object) = self.0.get()?;
        let host = HostRef::of(&object).ok_or_else(|| Fault::NullPointer.into());
        host.and_then(access).map_err(|exception| core.uncaught(exception))
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.0).finish()
    }
}

impl<T: HostType> ScriptType for Handle<T> {
    fn spec() -> Spec {
        Host::<T>::spec().handle()
    }
}

impl<T: HostType> Rooted for Handle<T> {
    fn from_root(root: Root) -> Self {
        Self(root, PhantomData)
    }

    fn root(&self) -> &Root {
        &self.0
    }
}

/// Names a class or an interface that the host has [declared](crate::Engine::declare), for use in signatures.
pub trait ScriptClass: 'static {
    /// Its name with its namespace.
    const NAME: &str;
}

/// A handle to an object of the class or interface that `T` names, or of one that derives from it.
pub struct Instance<T>(ScriptObject, PhantomData<T>);

impl<T> std::ops::Deref for Instance<T> {
    type Target = ScriptObject;

    fn deref(&self) -> &ScriptObject {
        &self.0
    }
}

impl<T> Clone for Instance<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> fmt::Debug for Instance<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Instance").field(&self.0.0).finish()
    }
}

impl<T: ScriptClass> ScriptType for Instance<T> {
    fn spec() -> Spec {
        Spec::of(Base::Declared(T::NAME)).handle()
    }
}

impl<T: ScriptClass> Rooted for Instance<T> {
    fn from_root(root: Root) -> Self {
        Self(ScriptObject(root), PhantomData)
    }

    fn root(&self) -> &Root {
        &self.0.0
    }
}
