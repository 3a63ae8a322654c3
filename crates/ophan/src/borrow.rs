//! Borrows the Rust value inside a script object, which may be of a derived type.

use std::any::{Any, TypeId as RustId};
use std::cell::{Ref, RefCell, RefMut};
use std::ops::Deref;
use std::rc::Rc;

use ophan_runtime::{Exception, Fault, InRuntime, Object};
use ophan_types::TypeId;

use crate::engine::Core;
use crate::{HostType, Itself};

/// A `const T &in` parameter or a `this` that is not borrowed yet.
///
/// Copying or releasing a value can run script code, which may use the same object. A function that does either
/// takes this instead of `&mut T`, and borrows only in between.
pub struct HostRef<'a, T> {
    object: &'a Object,
    /// `None` if the object is of a derived type.
    cell: Option<&'a RefCell<T>>,
}

impl<'a, T: HostType> HostRef<'a, T> {
    /// `None` unless the object holds a `T`, or a type that is bound with that base.
    #[inline(always)]
    pub fn of(object: &'a Object) -> Option<Self> {
        let cell = object.host();
        (cell.is_some() || Upcast::<T>::exists(object)).then_some(Self { object, cell })
    }

    /// Fails while the value is borrowed mutably.
    #[inline(always)]
    pub fn borrow(self) -> Result<Ref<'a, T>, Exception> {
        match self.cell {
            Some(cell) => cell.try_borrow().map_err(|_| in_use(self.object)),
            None => Upcast::borrow(self.object),
        }
    }

    /// Fails while the value is borrowed.
    #[inline(always)]
    pub fn borrow_mut(self) -> Result<RefMut<'a, T>, Exception> {
        match self.cell {
            Some(cell) => cell.try_borrow_mut().map_err(|_| in_use(self.object)),
            None => Upcast::borrow_mut(self.object),
        }
    }

    /// Sets the value, and drops the old one once the borrow has ended.
    #[inline]
    pub fn replace(self, value: T) -> Result<(), Exception> {
        let _old = std::mem::replace(&mut *self.borrow_mut()?, value);
        Ok(())
    }

    /// An `opAssign` by `Clone`. Unlike a function that takes `&mut T` and `&T`, it allows `a = a`.
    pub fn assign(this: HostRef<'_, T>, other: HostRef<'_, T>) -> Result<Itself, Exception>
    where
        T: Clone,
    {
        let copy = other.borrow()?.clone();
        this.replace(copy).map(|()| Itself)
    }
}

#[cold]
fn in_use(object: &Object) -> Exception {
    let name = object.class().type_id().map(|id| object.runtime().registry()[id].name.clone()).unwrap_or_default();
    Exception::new(format!("The '{name}' is already in use"))
}

impl<T> Deref for HostRef<'_, T> {
    type Target = Object;

    #[inline]
    fn deref(&self) -> &Object {
        self.object
    }
}

impl<T> Clone for HostRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for HostRef<'_, T> {}

/// The way to the `Base` inside the objects of one type that derives from it directly.
pub(crate) struct Upcast<Base> {
    borrow: fn(&Object) -> Result<Ref<'_, Base>, Exception>,
    borrow_mut: fn(&Object) -> Result<RefMut<'_, Base>, Exception>,
}

impl<Base: HostType> Upcast<Base> {
    pub fn from<Derived: HostType + AsRef<Base> + AsMut<Base>>() -> Rc<dyn Any> {
        fn derived<T: HostType>(object: &Object) -> Result<HostRef<'_, T>, Exception> {
            Ok(HostRef::of(object).ok_or(Fault::NullPointer)?)
        }
        Rc::new(Self {
            borrow: |object| Ok(Ref::map(derived::<Derived>(object)?.borrow()?, Derived::as_ref)),
            borrow_mut: |object| Ok(RefMut::map(derived::<Derived>(object)?.borrow_mut()?, Derived::as_mut)),
        })
    }

    #[cold]
    #[inline(never)]
    fn exists(object: &Object) -> bool {
        Self::find(object).is_some()
    }

    #[cold]
    #[inline(never)]
    fn borrow(object: &Object) -> Result<Ref<'_, Base>, Exception> {
        (Self::find(object).ok_or(Fault::NullPointer)?.borrow)(object)
    }

    #[cold]
    #[inline(never)]
    fn borrow_mut(object: &Object) -> Result<RefMut<'_, Base>, Exception> {
        (Self::find(object).ok_or(Fault::NullPointer)?.borrow_mut)(object)
    }

    fn find(object: &Object) -> Option<Rc<Self>> {
        let (core, class) = (Core::of(object.runtime()).ok()?, object.class().type_id()?);
        let (registry, bound) = (core.runtime.registry(), core.bound.borrow());
        let upcast = |id: TypeId| bound.upcasts.get(&id).filter(|upcast| (***upcast).type_id() == RustId::of::<Self>());
        registry.lineage(class).find_map(upcast)?.clone().downcast().ok()
    }
}
