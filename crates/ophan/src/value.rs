//! Converts between typed Rust values and erased ones, once their types are seen to fit.

#![allow(unsafe_code)]

use ophan_runtime::{Array, Exception, Family, Fault, InRuntime, Object, TypeInfo, Value, ValueRef};
use ophan_types::{FuncDef, FuncId, Passing, Registry, TypeId};

use crate::bind::spec::{BoundTypes, Spec};
use crate::engine::Core;
use crate::glue::data::{from_value, to_value};
use crate::{Data, Error, HostType, Result};

type Convert = dyn FnOnce(&TypeInfo) -> Result<Value, Exception>;

/// A Rust value that waits for its script type.
pub(crate) struct Erase {
    spec: Spec,
    /// Only for a type that fits `spec`.
    convert: Box<Convert>,
}

impl Erase {
    pub fn new<T: Data + 'static>(data: T) -> Self {
        // SAFETY: `into_value` checks the type first.
        Self { spec: T::spec(), convert: Box::new(|ty| unsafe { to_value(data, ty) }) }
    }

    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    pub fn into_value(self, ty: &TypeInfo, bound: &BoundTypes) -> Result<Value, Exception> {
        let fits = bound.fits(&ty.runtime().registry(), &self.spec, ty.ty());
        if fits { (self.convert)(ty) } else { Err(Exception::new(format!("The value is not a '{}'", ty.name()))) }
    }
}

impl Core {
    fn check_fits<T: Data>(&self, ty: &TypeInfo) -> Result<()> {
        if self.bound.borrow().fits(&self.runtime.registry(), &T::spec(), ty.ty()) {
            return Ok(());
        }
        let rust_name = std::any::type_name::<T>();
        Err(Error::lookup(format!("the script's `{}` does not fit the Rust type `{rust_name}`", ty.name())))
    }

    /// `value` is of this engine.
    pub(crate) fn read<T: Data>(&self, value: ValueRef<'_>) -> Result<T> {
        self.check_fits::<T>(value.type_info())?;
        // SAFETY: just checked.
        unsafe { from_value(value) }.map_err(|exception| self.uncaught(exception))
    }

    /// Assigns to a variable, given its `current` value: an object through `opAssign`, all else through `store`.
    pub(crate) fn write<T: Data>(
        &self,
        current: &Value,
        data: T,
        store: impl FnOnce(ValueRef<'_>) -> Result<(), Exception>,
    ) -> Result<()> {
        let ty = current.type_info();
        self.check_fits::<T>(ty)?;
        if if ty.ty().is_handle { ty.ty().is_const_handle } else { ty.ty().is_const } {
            return Err(Error::lookup(format!("a `{}` cannot be changed", ty.name())));
        }
        let write = || {
            // SAFETY: just checked.
            let value = unsafe { to_value(data, ty) }?;
            if ty.family() != Family::Object {
                return store(value.view());
            }
            let (target, source) = current.view().object().zip(value.view().object()).ok_or(Fault::NullPointer)?;
            ty.assign(target, source)
        };
        write().map_err(|exception| self.uncaught(exception))
    }
}

/// Reads an erased value as a Rust type, if that fits.
pub fn read<T: Data>(value: ValueRef<'_>) -> Result<T> {
    Core::of(value.type_info().runtime())?.read(value)
}

/// Makes an erased value of type `ty` from a Rust value, if that fits.
pub fn make<T: Data>(ty: &TypeInfo, data: T) -> Result<Value> {
    let core = Core::of(ty.runtime())?;
    core.check_fits::<T>(ty)?;
    // SAFETY: just checked.
    unsafe { to_value(data, ty) }.map_err(|exception| core.uncaught(exception))
}

/// `cast<T>(object)` as a handle of type `ty`: the object itself, what its `opCast` or `opImplCast` gives, or null.
pub fn cast(object: Option<&Object>, ty: &TypeInfo) -> Result<Value, Exception> {
    let Some(object) = object.filter(|object| !ty.is_type_of(object)) else {
        return Value::from_object(ty, object.cloned());
    };
    let runtime = ty.runtime();
    let class = object.class().type_id().filter(|_| std::ptr::eq(object.runtime(), runtime));
    let method =
        class.filter(|_| ty.family() == Family::Handle).and_then(|id| cast_method(&runtime.registry(), id, ty));
    let Some((method, takes_any)) = method else { return Value::from_object(ty, None) };
    let mut slots = [object.bits(), if takes_any { std::ptr::from_ref(ty) as u64 } else { 0 }, 0];
    // SAFETY: it is a method of this object that returns a handle, or that writes one of type `ty` to a `?&out`.
    let result = unsafe {
        runtime.dispatch(object, method).call(&mut slots)?;
        Object::from_bits(slots[1 + usize::from(takes_any)])
    };
    Value::from_object(ty, result)
}

/// The method that casts to `ty`, and whether it is `void opCast(?&out)`.
fn cast_method(registry: &Registry, class: TypeId, ty: &TypeInfo) -> Option<(FuncId, bool)> {
    let def = &registry[class];
    let casts = |&id: &FuncId| {
        let FuncDef { name, signature, type_parameters, .. } = &registry[id];
        let is_ordinary = type_parameters.is_empty() && !signature.returns_reference && !signature.is_variadic;
        match &signature.params[..] {
            _ if !is_ordinary || name != "opCast" && name != "opImplCast" => None,
            [] if signature.result.is_handle && signature.result.id == ty.ty().id => Some((id, false)),
            [out] if out.ty.id == TypeId::ANY && out.passing == Passing::Out && signature.result.is_void() => {
                Some((id, true))
            }
            _ => None,
        }
    };
    def.vtable.iter().chain(&def.methods).filter_map(casts).min_by_key(|&(_, takes_any)| takes_any)
}

/// An empty `array<T>` of these elements, in which a bound container can keep values that scripts refer to.
pub fn new_array(element: &TypeInfo) -> Result<Array, Exception> {
    let core = Core::of(element.runtime())?;
    let template = core.bound.borrow().array().filter(|_| element.family() != Family::Nothing);
    let template = template.ok_or_else(|| Exception::new(format!("There are no arrays of '{}'", element.name())))?;
    let id = core.runtime.registry_mut().instantiate(template, &[element.ty()]);
    Array::new(core.runtime.class(id).ok_or(Fault::NullPointer)?)
}

/// Moves a Rust value to a new object of type `ty`, which must be bound as holding a `T`.
pub fn wrap<T: HostType>(ty: &TypeInfo, value: T) -> Result<Value, Exception> {
    let class = ty.class().filter(|class| class.holds::<T>());
    let class = class.ok_or_else(|| Exception::new(format!("A '{}' does not hold this Rust type", ty.name())))?;
    Value::from_object(ty, Some(class.wrap(value)?))
}
